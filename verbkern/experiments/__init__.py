"""The 2012 paper's experiments."""
