"""The stages of dvc.yaml. Each runs as `python -m stages.NAME`."""
