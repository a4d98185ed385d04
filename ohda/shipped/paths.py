from pathlib import Path

SHIPPED_MODEL = Path(__file__).with_name("model.safetensors")
SHIPPED_CREDITS = Path(__file__).with_name("CREDITS.tsv")
