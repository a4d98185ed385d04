"""Parametric objects. A design is a function that fills an empty piece of any plausible size with parts.

In all of them `x` and `y` are half the depth and half the width, and `h` is the height.
"""
