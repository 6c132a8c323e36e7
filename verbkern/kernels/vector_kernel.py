"""Kernels on feature vectors, to combine with tree kernels."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.utils.extmath import safe_sparse_dot

from verbkern.errors import VerbkernError, check_choice
from verbkern.kernels.base import Kernel

VECTOR_KINDS = ("linear", "poly", "rbf")


class VectorKernel(Kernel):
    """x·y, (gamma·x·y + coef0)^degree, or exp(−gamma·|x − y|²).

    A vector is an array, or a dictionary from feature to value. None is a vector of zeros.
    """

    def __init__(
        self,
        kind: str = "linear",
        *,
        gamma: float = 1.0,
        degree: int = 2,
        coef0: float = 1.0,
        normalize: bool = True,
    ) -> None:
        self.kind = kind
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.normalize = normalize

    def check(self) -> None:
        check_choice("a vector's kernel", self.kind, VECTOR_KINDS)
        if not (
            0 < self.gamma < np.inf and 0 <= self.coef0 < np.inf and self.degree in range(1, 100)
        ):
            raise VerbkernError("gamma must be above 0, coef0 at least 0, and the degree 1 to 99")

    def index(self, X: Iterable[Any]) -> IndexedVectors:
        self.check()
        return self._indexed(list(X), None)

    def index_like(self, reference: IndexedVectors, X: Iterable[Any]) -> IndexedVectors:
        return self._indexed(list(X), reference)

    def _indexed(self, vectors: list[Any], reference: IndexedVectors | None) -> IndexedVectors:
        given = [each for each in vectors if each is not None]
        names, width = (
            (reference.names, reference.matrix.shape[1]) if reference is not None else (None, None)
        )
        try:
            if names or (width is None and any(isinstance(each, Mapping) for each in given)):
                vectors = [
                    {name: float(value) for name, value in (each or {}).items()} for each in vectors
                ]
                names = names or DictVectorizer(dtype=np.float32).fit(vectors)
                matrix = sparse.csr_array(names.transform([*vectors, {}]))[:-1]
                # Features that the reference lacks match nothing, but still count in the length.
                squares = np.array(
                    [sum(value * value for value in each.values()) for each in vectors]
                )
            else:
                zeros = np.zeros(width if width is not None else len(given[0]) if given else 0)
                rows = [zeros if each is None else each for each in vectors]
                matrix = np.array(rows, np.float32).reshape(len(rows), len(zeros))
                squares = np.einsum("ij,ij->i", matrix, matrix)
        except (AttributeError, TypeError, ValueError):
            raise VerbkernError(
                "a view's vectors must all be sparse, or all be dense and equally long"
            ) from None
        if not np.isfinite(squares).all():
            raise VerbkernError("a vector holds a value that is not a finite number")
        return IndexedVectors(self, matrix, squares.astype(np.float32), names)


@dataclass(frozen=True)
class IndexedVectors:
    kernel: VectorKernel
    matrix: Any
    squares: np.ndarray  # of the lengths
    names: DictVectorizer | None

    def __len__(self) -> int:
        return len(self.squares)

    def take(self, examples: np.ndarray) -> IndexedVectors:
        return replace(self, matrix=self.matrix[examples], squares=self.squares[examples])

    def _values(self, products: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        """Turn dot products into kernel values, in place."""
        kernel = self.kernel
        if kernel.kind == "rbf":
            products *= 2 * kernel.gamma
            products -= kernel.gamma * ours
            products -= kernel.gamma * theirs
            return np.exp(products, out=products)
        if kernel.kind == "poly":
            products *= kernel.gamma
            products += kernel.coef0
            ours, theirs = (kernel.gamma * each + kernel.coef0 for each in (ours, theirs))
        for squares in (ours, theirs) if kernel.normalize else ():
            products /= np.sqrt(np.where(squares > 0, squares, np.inf))
        return (
            np.power(products, kernel.degree, out=products) if kernel.kind == "poly" else products
        )

    def diagonal(self) -> np.ndarray:
        return self._values(self.squares.astype(float), self.squares, self.squares)

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        return self.against(self)

    def against(self, columns: IndexedVectors, n_jobs: int | None = 1) -> np.ndarray:
        products = safe_sparse_dot(self.matrix, columns.matrix.T, dense_output=True)
        return self._values(products, self.squares[:, None], columns.squares)
