"""The verb classifier of the 2012 paper, and its extensions."""
