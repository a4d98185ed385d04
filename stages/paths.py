"""Where the stages put their outputs. dvc.yaml declares the same."""

from pathlib import Path

SOURCE = Path("data/source")
BANK = SOURCE / "bank.parquet"
AUGMENTED = Path("data/augmented")
EXAMPLE_ROOM = AUGMENTED / "example.parquet"
TARGET_POINTS = Path("data/target_points")
TARGET_LABELS = Path("data/target_labels")
SELECTED_LABELS = Path("data/selected_labels.json")
MODELS = Path("data/models")
EVALUATION = Path("data/evaluation")
RESULTS = Path("data/results")
REPORT = Path("data/report.html")

MODEL_FILE = "model.safetensors"
PSEUDO_LABELS = "pseudo_labels"  # a folder beside the model, with a boxes file for each of a few steps
MODEL_NAMES = ("source_only", "adapted")
