"""A log-linear model that chooses among candidates, for calibration and for frame mapping."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from verbkern.syntax.forest import starts

Weights = Mapping[str, float]


class Choice(NamedTuple):
    """Candidates, and their features as a matrix of shape (candidates, names)."""

    candidates: Sequence[str]
    names: Sequence[str]
    features: np.ndarray

    @classmethod
    def of(cls, features: Mapping[str, Mapping[str, float]]) -> Choice:
        """Build a choice from each candidate's features by name, all in the same order."""
        names = list(next(iter(features.values())))
        return cls(list(features), names, np.array([list(f.values()) for f in features.values()]))

    def utilities(self, weights: Weights) -> np.ndarray:
        """Return each candidate's score, which is the weighted sum of its features."""
        return self.features @ [weights.get(name, 0.0) for name in self.names]

    def shares(self, weights: Weights) -> dict[str, float]:
        """Return each candidate's probability, the likeliest first."""
        utilities = self.utilities(weights)
        odds = np.exp(utilities - utilities.max())
        ranked = zip(self.candidates, (odds / odds.sum()).tolist(), strict=True)
        return dict(sorted(ranked, key=lambda each: -each[1]))


def fit_weights(
    cases: Sequence[tuple[Choice, Collection[str]]],
    without: Collection[str] = (),
    shrinkage: float = 10.0,
) -> Weights:
    """Fit the weights that maximise the probability of choosing some right candidate.

    A case is a choice and its right answers. Every feature is evidence for its candidate, so no
    weight may be negative. `without` names groups of features to ignore, where a feature's group is
    its name up to the first dot. `shrinkage` is the L2 penalty on standardised features.
    """
    usable = [(choice, right) for choice, right in cases if set(right) & set(choice.candidates)]
    if not usable:
        return {}
    names, features = usable[0][0].names, np.concatenate([choice.features for choice, _ in usable])
    is_right = np.array([each in right for choice, right in usable for each in choice.candidates])
    sizes = np.array([len(choice.candidates) for choice, _ in usable])
    first, spread = starts(sizes)[:-1], features.std(axis=0)
    used = (spread > 1e-9) & [name.partition(".")[0] not in without for name in names]
    features = features[:, used] / spread[used]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        utility = np.einsum("cf,f->c", features, weights)
        odds = np.exp(utility - np.maximum.reduceat(utility, first).repeat(sizes)) + 1e-300
        total, right = np.add.reduceat(odds, first), np.add.reduceat(odds * is_right, first)
        slope = odds / total.repeat(sizes) - odds * is_right / right.repeat(sizes)
        value = np.log(total / right).sum() + shrinkage * weights @ weights
        return value, np.einsum("c,cf->f", slope, features) + 2 * shrinkage * weights

    found = (
        minimize(loss, np.zeros(used.sum()), jac=True, bounds=Bounds(0, np.inf)).x / spread[used]
    )
    return dict(zip(np.array(names)[used].tolist(), found.tolist(), strict=True))
