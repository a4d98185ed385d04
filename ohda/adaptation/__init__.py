"""OHDA and its baselines."""
