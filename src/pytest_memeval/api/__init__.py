"""What users call from Python: `evaluate()`, and the `memeval` fixture's object."""
