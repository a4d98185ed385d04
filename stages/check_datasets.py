"""Checks params.yaml first. DVC would take a mistyped dataset for a missing manifest, and say only that."""

from stages.running import run

PARAMS = ("source.dataset", "target.dataset")

if __name__ == "__main__":
    run(lambda source, target: None, PARAMS)
