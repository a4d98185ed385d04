"""The one training loop, and its supervised objective."""
