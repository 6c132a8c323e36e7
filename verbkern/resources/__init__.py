"""The published lexicons and corpora."""
