"""The stages of dvc.yaml. Each runs as `python -m stages.NAME`."""

import time

STARTED = time.time()
"""Before any of a stage's code was read."""
