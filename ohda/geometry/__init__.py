"""Boxes and scenes, in metres with +Z up."""
