"""Decision functions, and their approximate training by least squares on Nyström landmarks."""

from __future__ import annotations

import math
from collections.abc import Iterator
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verbkern.errors import VerbkernError
from verbkern.kernels.blocks import Indexed
from verbkern.runtime import one_blas_thread

MAX_LANDMARKS = 30_000
# The most kernel values with the landmarks that are held at once.
_CHUNK_VALUES = 2**24
# Least squares use a ridge penalty of _RIDGE / C. Unlike the hinge loss, a squared loss also
# penalises margins beyond 1, so it needs more regularisation at the same C.
_RIDGE = 2.5


class DecisionFunction(NamedTuple):
    """The margin of x is `intercept` plus the sum of `dual_coef` times K(`support`, x)."""

    support: np.ndarray  # the places of the support vectors among the examples
    dual_coef: np.ndarray
    intercept: float

    @classmethod
    def constant(cls, margin: float) -> DecisionFunction:
        """Return a function with no support vectors, which gives every example this margin."""
        return cls(np.empty(0, np.int64), np.empty(0), margin)

    def margins(self, gram: np.ndarray) -> np.ndarray:
        """Return the margins for a Gram matrix whose rows are the support vectors."""
        return np.einsum("s,st->t", self.dual_coef, gram) + self.intercept


def check_positive(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise VerbkernError(f"{name} must be above 0, not {value!r}")


def checked_weights(sample_weight: ArrayLike | None, count: int) -> np.ndarray:
    """Return a weight for each example. The caller must leave out those whose weight is 0."""
    weights = np.ones(count) if sample_weight is None else np.array(sample_weight, float)
    if weights.shape != (count,) or not ((weights >= 0) & (weights < math.inf)).all():
        raise VerbkernError(f"sample_weight needs a number, 0 or more, for all {count} examples")
    return weights


def pick_landmarks(size: int, count: int, seed: int) -> np.ndarray:
    """Return the places of `count` random examples among `size`, or of all if there are fewer."""
    if count not in range(1, MAX_LANDMARKS + 1):
        raise VerbkernError(f"the landmarks must number from 1 to {MAX_LANDMARKS:,}, not {count!r}")
    return np.sort(np.random.default_rng(seed).choice(size, min(count, size), replace=False))


def chunks(size: int, landmarks: int) -> Iterator[slice]:
    """Cut `size` examples into slices whose Gram matrix with the landmarks is small."""
    step = max(_CHUNK_VALUES // landmarks, 1)
    return (slice(first, first + step) for first in range(0, size, step))


@one_blas_thread()
def whitening(landmarks: Indexed) -> np.ndarray:
    """Return the matrix that turns kernel values with the landmarks into Nyström features."""
    # NumPy's solvers release the GIL, and SciPy's would hold up Ctrl-C.
    values, vectors = np.linalg.eigh(landmarks.gram().astype(float))
    # Eigenvalues near 0 are mostly rounding error, which dividing by their roots would magnify.
    kept = values > 1e-5 * max(values[-1], 1e-300) / len(values) ** 0.5
    return vectors * np.where(kept, 1 / np.sqrt(np.where(kept, values, 1)), 0)


class LeastSquares:
    """Fits a least-squares SVM to each column of targets, on the Nyström features.

    Examples are added in blocks, so memory depends only on the number of landmarks.
    """

    def __init__(self, landmarks: Indexed) -> None:
        self._to_features, size = whitening(landmarks), len(landmarks)
        self._squares = np.zeros((size + 1, size + 1))
        self._products: np.ndarray | float = 0.0

    def add(self, gram: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> None:
        """Add examples: `gram` has a column for each, and `targets` a row."""
        features = np.ones(
            (len(gram) + 1, gram.shape[1]), gram.dtype
        )  # the last is the intercept's
        np.matmul(self._to_features.T.astype(gram.dtype), gram, out=features[:-1])
        features *= (roots := np.sqrt(weights).astype(gram.dtype))
        self._squares += features @ features.T
        self._products += features @ (targets * roots[:, None]).astype(gram.dtype)

    def solve(self, C: float, support: np.ndarray) -> list[DecisionFunction]:
        """Return a function for each column. `support` holds the places of the landmarks."""
        squares, ridged = self._squares.copy(), np.arange(len(support))
        squares[ridged, ridged] += _RIDGE / C
        with one_blas_thread():
            solved = np.linalg.solve(squares, self._products)
        return [
            DecisionFunction(support, self._to_features @ each[:-1], float(each[-1]))
            for each in solved.T
        ]
