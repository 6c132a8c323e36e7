"""Training one decision function: exactly with scikit-learn's SVMs, or from Nyström landmarks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import NamedTuple

import numpy as np
import psutil
from numpy.typing import ArrayLike
from sklearn.svm import SVC, SVR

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


def check_memory(examples: int) -> None:
    """Refuse an exact SVM whose Gram matrix, in float32 and again in float64, cannot fit."""
    needed, available = 12 * examples**2, psutil.virtual_memory().available
    if needed > available:
        raise VerbkernError(
            f"an exact SVM on {examples:,} examples needs {needed / 1e9:.1f} GB, but "
            f"{available / 1e9:.1f} GB are free; use fewer, or `fit --nystrom 2000` (nystrom=2000)"
        )


def train_classifier(
    gram: np.ndarray,
    positive: np.ndarray,
    weights: np.ndarray,
    C: float,
    balanced: bool,
    cost_factor: float = 1.0,
) -> DecisionFunction:
    """Train a binary SVM on a Gram matrix. There must be positive and negative examples.

    `cost_factor` multiplies C for the positive examples. `balanced` multiplies it again by the
    ratio of negatives to positives, as in section 5.1 of the 2012 paper.
    """
    cost_factor *= weights[~positive].sum() / weights[positive].sum() if balanced else 1.0
    svm = SVC(C=C, kernel="precomputed", class_weight={0: 1.0, 1: cost_factor})
    return _solve(svm, gram, positive.astype(np.int8), weights)


def train_regressor(
    gram: np.ndarray, targets: np.ndarray, weights: np.ndarray, C: float, epsilon: float
) -> DecisionFunction:
    return _solve(SVR(C=C, kernel="precomputed", epsilon=epsilon), gram, targets, weights)


def _solve(
    svm: SVC | SVR, gram: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> DecisionFunction:
    """Fit a scikit-learn SVM, and keep only its support vectors and coefficients."""
    # LIBSVM holds kernel values in float32, so those out of its range would become infinity or 0.
    largest, limits = gram.diagonal().max(), np.finfo(np.float32)
    if largest > float(limits.max) or 0 < largest < float(limits.tiny):
        size = "large" if largest > 1 else "small"
        raise VerbkernError(f"the kernel's values are too {size} for the SVM; normalise the kernel")
    svm.fit(gram, y, sample_weight=weights)
    return DecisionFunction(
        svm.support_.astype(np.int64), svm.dual_coef_[0], float(svm.intercept_[0])
    )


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


def least_squares(
    landmarks: Indexed, blocks: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]], C: float
) -> list[DecisionFunction]:
    """Fit a least-squares SVM to each column of targets, on the Nyström features.

    Examples come in blocks, so memory depends only on the number of landmarks. A block holds some
    examples' Gram matrix of shape (landmarks, examples), their targets of shape (examples,
    columns), and their weights.
    """
    to_features, size = whitening(landmarks), len(landmarks)
    squares, products = np.zeros((size + 1, size + 1)), 0.0
    for gram, targets, weights in blocks:
        features = np.ones((size + 1, gram.shape[1]), gram.dtype)  # the last is for the intercept
        np.matmul(to_features.T.astype(gram.dtype), gram, out=features[:size])
        features *= (roots := np.sqrt(weights).astype(gram.dtype))
        squares += features @ features.T
        products += features @ (targets * roots[:, None]).astype(gram.dtype)
    squares[np.arange(size), np.arange(size)] += _RIDGE / C
    with one_blas_thread():
        solved = np.linalg.solve(squares, products)
    return [
        DecisionFunction(np.arange(size), to_features @ each[:size], float(each[size]))
        for each in solved.T
    ]
