"""The model file: its container, the parts that models share, and older formats."""
