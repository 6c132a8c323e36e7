"""Importers that convert the published corpora to labelled CoNLL-U."""
