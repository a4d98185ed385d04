"""The trained model that comes with ohda. docs/model.md is its card."""
