"""Scores, tuning, learning curves and significance tests."""
