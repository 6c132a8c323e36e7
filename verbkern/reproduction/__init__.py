"""The two papers' experiments, from the raw resources to their tables."""
