"""A spaCy model's table of word vectors."""

from __future__ import annotations

from typing import Any

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.lexical.vectors import WordVectors


def vectors_from_spacy(nlp: Any) -> WordVectors:
    """Take the vectors that a lower-case lemma can reach. Words may share a row."""
    table, strings = nlp.vocab.vectors, nlp.vocab.strings
    rows: dict[str, int] = {}
    for key, row in table.key2row.items():
        word = strings[key]
        if word == word.lower() or word.lower() not in rows:
            rows[word.lower()] = row
    if not rows:
        raise VerbkernError("this spaCy model has no word vectors; those named _md and _lg do")
    used, row_of_word = np.unique(list(rows.values()), return_inverse=True)
    return WordVectors(list(rows), table.data[used], row_of_word)
