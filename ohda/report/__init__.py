"""The files that a lab commits: metrics and curves."""
