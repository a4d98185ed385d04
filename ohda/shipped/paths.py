from pathlib import Path

SHIPPED_MODEL = Path(__file__).with_name("model.safetensors")
