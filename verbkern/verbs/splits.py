"""Dividing instances for training and testing. A sentence is never on both sides."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.syntax.sentence import Instance

HELD_OUT_SHARE = 0.3  # as in section 5.1

Split = tuple[np.ndarray, np.ndarray]


def shuffled_places(instances: Sequence[Instance], seed: int) -> np.ndarray:
    """Give each instance its sentence's place in a random order of the sentences, in [0, 1)."""
    numbers: dict[tuple[str, ...], int] = {}
    texts = (tuple(instance.sentence.forms) for instance in instances)
    sentence = [numbers.setdefault(text, len(numbers)) for text in texts]
    return np.random.default_rng(seed).permutation(len(numbers))[sentence] / len(numbers)


def splits(instances: Sequence[Instance], folds: int | None = None, seed: int = 0) -> list[Split]:
    """Return the training and held-out positions of each fold or, with no folds, of 70% and 30%."""
    if folds is not None and not 2 <= folds <= len(instances):
        raise VerbkernError(f"the folds must number from 2 to {len(instances)}, not {folds}")
    place = shuffled_places(instances, seed)
    if folds is None:
        held_out = [place < HELD_OUT_SHARE]
    else:
        held_out = [np.floor(place * folds + 1e-9) == fold for fold in range(folds)]
    if any(held.all() or not held.any() for held in held_out):
        raise VerbkernError("there are too few distinct sentences to hold some out")
    return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out]
