"""The verb classifier, its evaluation and its file."""
