"""Boxes and scenes, in metres with +Z up, and bringing other people's scans into that frame."""
