"""Sentences, trees, the representations built from them, and flat arrays."""
