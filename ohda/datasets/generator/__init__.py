"""Furnished rooms made from nothing: the default source, and the demo's simulated target.

`rooms` picks one of the `kinds` and furnishes its `plan` with `openings`, `groups` and `clutter`. The
`catalogue` builds each `piece` from one of the `designs`, and `assembly` turns the plan into points.
"""
