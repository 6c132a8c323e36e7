"""Semantic role labelling, as in sections 2 and 3 of Giuglea and Moschitti (2006).

A predicate's "sense" is its frame, its class or its roleset, and decides which roles it can have.
"""
