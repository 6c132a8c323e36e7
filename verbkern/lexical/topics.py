"""What a sentence is about: the mean vector of its content words, the nearest counting most."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from scipy import sparse

from verbkern.lexical.vectors import WordVectors
from verbkern.syntax.forest import starts
from verbkern.syntax.sentence import Instance

_DECAY = 0.9  # for each word between it and the target
_REACH = 200  # further words would weigh under a billionth
_CONTENT = ("::n", "::v", "::j", "::r")


def topic_vectors(instances: Sequence[Instance], vectors: WordVectors) -> np.ndarray:
    """Return a row of length 1 for each instance, or of zeros if no other content word is known."""

    @cache
    def row_of(word: str) -> int:
        row = vectors.find(word) if word.endswith(_CONTENT) else None
        return -1 if row is None else row

    reaches = [slice(max(each.target - _REACH, 0), each.target + _REACH) for each in instances]
    words = [each.sentence.words(reach) for each, reach in zip(instances, reaches, strict=True)]
    sizes = np.fromiter(map(len, words), np.int64, len(words))
    rows = np.fromiter(map(row_of, chain.from_iterable(words)), np.int64, sizes.sum())
    targets = starts(sizes)[:-1] + np.array(
        [min(each.target, _REACH) for each in instances], np.int64
    )
    distance = abs(np.arange(len(rows)) - targets.repeat(sizes))
    kept = (rows >= 0) & (distance > 0)
    used, columns = np.unique(rows[kept], return_inverse=True)
    places = np.arange(len(words)).repeat(sizes)[kept], columns
    weights = sparse.csr_array(
        (_DECAY ** distance[kept], places), (len(words), len(used)), np.float32
    )
    sums = weights @ vectors.unit_rows(used)
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
