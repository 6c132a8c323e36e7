"""A verb classifier's training or test data, checked."""

from __future__ import annotations

from collections.abc import Iterable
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


class Labelled(NamedTuple):
    """The instances that have a label and a weight above 0."""

    instances: list[Instance]
    labels: np.ndarray  # all strings, or all whole numbers
    weights: np.ndarray

    def take(self, chosen: np.ndarray) -> Labelled:
        instances = [self.instances[number] for number in chosen]
        return Labelled(instances, self.labels[chosen], self.weights[chosen])

    def with_names(self) -> tuple[Labelled, dict[str, int] | None]:
        """Return the data with class names as labels and, if they were numbers, each name's.

        scikit-learn numbers the classes in `cross_val_predict`. A lexicon needs their names, which
        are still in MISC if the instances were read from a file.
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


def labelled(
    X: Iterable[Any], y: Iterable[Any], sample_weight: ArrayLike | None = None
) -> Labelled:
    """Check instances and their labels. Those with no label are left out."""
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
    return Labelled([instances[n] for n in kept], np.array(labels, dtype=object), weights[kept])
