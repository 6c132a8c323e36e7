"""From the published corpora to labelled CoNLL-U."""
