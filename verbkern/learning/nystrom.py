"""Nyström's approximation: each example is described by its kernel with a few landmarks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from verbkern import progress
from verbkern.blas import one_blas_thread
from verbkern.errors import VerbkernError
from verbkern.kernels.base import Kernel
from verbkern.kernels.squares import Indexed
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning.svm import Machine

MAX_LANDMARKS = 30_000
_CHUNK_VALUES = 2**24
# A squared loss punishes right answers too, so the same C must regularise it more than a hinge.
_RIDGE = 2.5


def pick_landmarks(size: int, count: int, seed: int) -> np.ndarray:
    if count not in range(1, MAX_LANDMARKS + 1):
        raise VerbkernError(f"the landmarks must number from 1 to {MAX_LANDMARKS:,}, not {count!r}")
    return np.sort(np.random.default_rng(seed).choice(size, min(count, size), replace=False))


def chunks(size: int, landmarks: int) -> Iterator[slice]:
    step = max(_CHUNK_VALUES // landmarks, 1)
    return (slice(first, first + step) for first in range(0, size, step))


@one_blas_thread()
def whitening(landmarks: Indexed) -> np.ndarray:
    """Return the matrix that turns kernel values with the landmarks into features."""
    # NumPy's solvers release the GIL, and SciPy's would hold up Ctrl-C.
    values, vectors = np.linalg.eigh(landmarks.gram().astype(float))
    kept = values > 1e-5 * max(values[-1], 1e-300) / len(values) ** 0.5
    return vectors * np.where(kept, 1 / np.sqrt(np.where(kept, values, 1)), 0)


def least_squares(
    landmarks: Indexed, blocks: Iterable[tuple[np.ndarray, np.ndarray]], C: float
) -> list[Machine]:
    """Fit a least-squares SVM to each column of targets, in memory set by the landmarks alone.

    A block is a Gram matrix (landmarks, examples) with its targets (examples, columns).
    """
    to_features, size = whitening(landmarks), len(landmarks)
    squares, products, single = (
        np.zeros((size + 1, size + 1)),
        0.0,
        to_features.T.astype(np.float32),
    )
    for gram, targets in blocks:
        features = np.ones((size + 1, gram.shape[1]), gram.dtype)  # the last is for the bias
        np.matmul(single, gram, out=features[:size])
        squares += features @ features.T
        products += features @ targets.astype(features.dtype)
    squares[np.arange(size), np.arange(size)] += _RIDGE / C
    with one_blas_thread():
        solved = np.linalg.solve(squares, products)
    return [
        Machine(np.arange(size), to_features @ each[:size], float(each[size])) for each in solved.T
    ]


class Nystrom(TransformerMixin, BaseEstimator):
    """Maps trees to `n_components` dense features, whose dot products approximate the kernel."""

    def __init__(
        self, kernel: Kernel | None = None, n_components: int = 1000, *, seed: int = 0
    ) -> None:
        self.kernel = kernel
        self.n_components = n_components
        self.seed = seed

    def fit(self, X: Sequence[Any], y: object = None) -> Self:
        if not len(examples := list(X)):
            raise VerbkernError("there are no examples to fit on")
        self.kernel_ = self.kernel or TreeKernel()
        chosen = pick_landmarks(len(examples), self.n_components, self.seed)
        self.landmarks_ = self.kernel_.index([examples[number] for number in chosen])
        self.components_ = whitening(self.landmarks_)
        return self

    def transform(self, X: Sequence[Any]) -> np.ndarray:
        """Return float32 features of shape (len(X), landmarks)."""
        check_is_fitted(self)
        examples, kernel, landmarks = list(X), self.kernel_, self.landmarks_
        features = np.empty((len(examples), len(landmarks)), np.float32)
        for part in progress.track(
            chunks(len(examples), len(landmarks)), "Comparing with landmarks"
        ):
            gram = landmarks.against(kernel.index_like(landmarks, examples[part]), kernel.n_jobs)
            features[part] = gram.T @ self.components_.astype(gram.dtype)
        return features
