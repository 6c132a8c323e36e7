"""What every kernel offers, given its way of indexing examples."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from verbkern.kernels.squares import Indexed, whole_matrix


class Kernel(TransformerMixin, BaseEstimator):
    """Call a kernel on examples to get their Gram matrix.

    As a scikit-learn transformer it maps examples to their kernel values with the fitted ones,
    which is what `SVC(kernel="precomputed")` takes.
    """

    n_jobs: int | None = -1

    def index(self, X: Iterable[Any]) -> Indexed:
        raise NotImplementedError

    def index_like(self, reference: Any, X: Iterable[Any]) -> Indexed:
        """Index other examples, to be compared with `reference` or any part of it."""
        raise NotImplementedError

    def __call__(self, X: Iterable[Any], Y: Iterable[Any] | None = None) -> np.ndarray:
        """Return the matrix of shape (len(X), len(Y)), or (len(X), len(X)) with no Y.

        It is float32, unless its values need the range of float64.
        """
        rows = self.index(X)
        return whole_matrix(
            rows, None if Y is None or Y is X else self.index_like(rows, Y), self.n_jobs
        )

    def diag(self, X: Iterable[Any]) -> np.ndarray:
        """Return K(x, x) for each example, of shape (len(X),)."""
        return self.index(X).diagonal()

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        self.fitted_ = self.index(X)
        return self

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        """Return the matrix of shape (len(X), number of fitted examples)."""
        check_is_fitted(self)
        return whole_matrix(self.fitted_, self.index_like(self.fitted_, X), self.n_jobs).T

    def fit_transform(self, X: Iterable[Any], y: object = None) -> np.ndarray:
        return whole_matrix(self.fit(X).fitted_, None, self.n_jobs)
