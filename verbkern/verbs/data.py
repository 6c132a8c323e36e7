"""A verb classifier's labelled data, and its division into folds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verbkern.errors import VerbkernError
from verbkern.formats.targets import labels_of
from verbkern.svm.solvers import checked_weights
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.classes import is_missing, one_spelling
from verbkern.syntax.sentence import Instance

HELD_OUT_SHARE = 0.3  # as in section 5.1 of the 2012 paper

# The positions of the training instances, and those of the held-out ones.
Split = tuple[np.ndarray, np.ndarray]


class Dataset(NamedTuple):
    """The instances that have a label and a weight above 0."""

    instances: list[Instance]
    labels: np.ndarray  # all strings, or all whole numbers
    weights: np.ndarray

    def take(self, chosen: np.ndarray) -> Dataset:
        instances = [self.instances[number] for number in chosen]
        return Dataset(instances, self.labels[chosen], self.weights[chosen])

    def with_names(self) -> tuple[Dataset, dict[str, int] | None]:
        """Return the data with class names as labels, and each name's number if they were numbers.

        scikit-learn numbers the classes in `cross_val_predict`. A lexicon needs their names, which
        are still in the MISC column if the instances were read from a file.
        """
        if isinstance(self.labels[0], str):
            return self, None
        key = self.instances[0].key
        names = labels_of(self.instances, key).tolist() if key else [None] * len(self.labels)
        pairs = set(zip(names := one_spelling(names), self.labels, strict=True))
        if None in names or not len(pairs) == len(set(names)) == len(set(self.labels)):
            names = list(map(str, self.labels))
        codes = dict(sorted(set(zip(map(str, names), self.labels, strict=True))))
        return self._replace(labels=np.array(names, dtype=object)), codes


def labelled(X: Iterable[Any], y: Iterable[Any], sample_weight: ArrayLike | None = None) -> Dataset:
    """Check instances and their labels, and leave out those with no label or a weight of 0."""
    instances, labels = as_instances(X), list(y)
    if len(instances) != len(labels):
        raise VerbkernError(f"got {len(instances)} instances, but {len(labels)} labels")
    weights = checked_weights(sample_weight, len(labels))
    kept = [n for n in np.flatnonzero(weights).tolist() if not is_missing(labels[n])]
    if not (labels := [labels[number] for number in kept]):
        raise VerbkernError("no instance has a label")
    if wrong := [label for label in labels if not isinstance(label, str)]:
        if not all(isinstance(n, Real | np.bool_) and float(n).is_integer() for n in labels):
            raise VerbkernError(
                f"labels are all strings or all whole numbers, but got {wrong[0]!r}"
            )
        labels = list(map(int, labels))
    else:
        labels = one_spelling(map(str, labels))
    return Dataset([instances[n] for n in kept], np.array(labels, dtype=object), weights[kept])


def shuffled_places(instances: Sequence[Instance], seed: int) -> np.ndarray:
    """Shuffle the distinct sentences, and give each instance its sentence's rank, in [0, 1).

    Splitting on this number keeps all the verbs of a sentence, and its duplicates, on one side.
    """
    numbers: dict[tuple[str, ...], int] = {}
    texts = (tuple(instance.sentence.forms) for instance in instances)
    sentence = [numbers.setdefault(text, len(numbers)) for text in texts]
    return np.random.default_rng(seed).permutation(len(numbers))[sentence] / len(numbers)


def splits(instances: Sequence[Instance], folds: int | None = None, seed: int = 0) -> list[Split]:
    """Split by sentence into `folds` folds or, by default, once into 70% and 30%."""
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
