"""The paper's tables: their rows, running them as DVC experiments, and printing them."""
