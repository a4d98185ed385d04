"""The typed sections of params.yaml, one to a file, and the presets."""
