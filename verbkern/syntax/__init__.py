"""Parsed sentences, labelled trees, and the ways of turning a sentence into a tree."""
