"""Semantic role labelling: sections 2 and 3 of the 2006 paper."""
