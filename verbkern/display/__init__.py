"""Results as HTML and as tables of text."""
