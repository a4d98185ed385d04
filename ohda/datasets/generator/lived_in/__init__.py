"""Rooms as scanners find them in real buildings: `source.style: lived_in`.

They build on the plain rooms, which the simulated target shares and which therefore never change.
"""
