"""Kernels on feature vectors and on names, to combine with tree kernels."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction import DictVectorizer
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from verbkern.errors import VerbkernError, check_choice
from verbkern.kernels.base import Kernel
from verbkern.kernels.engine.gram import FLOAT32_RANGE

VECTOR_KINDS = ("linear", "poly", "rbf")
_MIXED = "a view's vectors must all be dictionaries of numbers, or all be equally long arrays"
_OVERFLOW = "the kernel's values overflow float64 on these vectors; scale them down"


class VectorKernel(Kernel):
    """A kernel on feature vectors, usually a part of a `KernelSum` beside tree kernels.

    A vector is an array, or a dictionary from feature to value. None is a vector of zeros.

    Parameters
    ----------
    kind : {"linear", "poly", "rbf"}, default="linear"
        The kernel: x·y, (gamma·x·y + coef0)^degree, or exp(−gamma·‖x − y‖²).
    gamma : float, default=1.0
        The scale of the dot product in "poly", and of the squared distance in "rbf".
    degree : int, default=2
        The power in "poly", from 1 to 99.
    coef0 : float, default=1.0
        The constant in "poly".
    normalize : bool, default=True
        Divide by √(K(x, x)·K(y, y)).

    Examples
    --------
    >>> vk.VectorKernel("linear")([{"a": 3, "b": 4}], [{"a": 1}])
    array([[0.6]], dtype=float32)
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
        """Raise `VerbkernError` if the kind is unknown, or a numeric parameter is out of range."""
        check_choice("a vector's kernel", self.kind, VECTOR_KINDS)
        are_numbers = all(isinstance(each, Real) for each in (self.gamma, self.coef0, self.degree))
        if not are_numbers or not (
            0 < self.gamma < np.inf and 0 <= self.coef0 < np.inf and self.degree in range(1, 100)
        ):
            raise VerbkernError("gamma must be above 0, coef0 at least 0, and the degree 1 to 99")

    def snapshot(self, X: Iterable[Any]) -> list[Any]:
        """Return the vectors in the form in which a model keeps them.

        Parameters
        ----------
        X : iterable of array-like, dict or None
            The vectors.

        Returns
        -------
        list
            Copies of the vectors, with floats as values and strings as feature names.
        """
        return _copies(X)

    def index(self, X: Iterable[Any]) -> IndexedVectors:
        """Prepare vectors once, so that they can be compared many times.

        Parameters
        ----------
        X : iterable of array-like, dict or None
            The vectors.

        Returns
        -------
        IndexedVectors
            The prepared vectors. Its `gram` and `against` methods give kernel values.
        """
        self.check()
        if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind == "f":
            return _of_matrix(clone(self), X.astype(np.result_type(X, np.float32)))
        vectors = _copies(X)
        first: Any = next((each for each in vectors if each is not None), {})
        if isinstance(first, np.ndarray):
            return _dense(clone(self), vectors, first.size)
        names = DictVectorizer().fit([each for each in vectors if isinstance(each, dict)])
        return _sparse(clone(self), vectors, names)

    def index_like(self, reference: IndexedVectors, X: Iterable[Any]) -> IndexedVectors:
        """Prepare other vectors, to be compared with `reference` or any part of it.

        Parameters
        ----------
        reference : IndexedVectors
            What `index` returned.
        X : iterable of array-like, dict or None
            The other vectors.

        Returns
        -------
        IndexedVectors
            The prepared vectors, for ``reference.against``.
        """
        vectors = _copies(X)
        if reference.names is None:
            return _dense(reference.kernel, vectors, reference.matrix.shape[1])
        if not reference.names.vocabulary_:  # the reference is all zeros, so it may be dense too
            vectors = [dict(enumerate(v)) if isinstance(v, np.ndarray) else v for v in vectors]
        return _sparse(reference.kernel, vectors, reference.names)


def _copies(vectors: Iterable[Any]) -> list[Any]:
    """Copy vectors. Feature names become strings, as they are in a data file or a model file."""

    def copy(vector: Any) -> Any:
        if isinstance(vector, Mapping):
            return {str(name): float(value) for name, value in vector.items()}
        is_float = isinstance(vector, np.ndarray) and vector.dtype.kind == "f"
        return np.array(vector, None if is_float else float).ravel()

    try:
        return [None if each is None else copy(each) for each in vectors]
    except (TypeError, ValueError):
        raise VerbkernError(_MIXED) from None


def _dense(kernel: VectorKernel, vectors: list[Any], width: int) -> IndexedVectors:
    """Index arrays of `width` numbers each. None stands for zeros."""
    rows = [np.zeros(width, np.float32) if each is None else each for each in vectors]
    if not all(isinstance(row, np.ndarray) and row.size == width for row in rows):
        raise VerbkernError(_MIXED)
    is_single = all(row.itemsize <= 4 for row in rows)
    matrix = np.array(rows, np.float32 if is_single else float).reshape(len(rows), width)
    return _of_matrix(kernel, matrix)


def _of_matrix(kernel: VectorKernel, matrix: np.ndarray) -> IndexedVectors:
    squares = np.einsum("ij,ij->i", matrix, matrix, dtype=float)
    # Vectors that came as float32 are multiplied as such, which is twice as fast, where it is safe.
    low, high = FLOAT32_RANGE
    is_safe = ((squares == 0) | ((low < squares) & (squares < high))).all()
    if kernel.kind == "poly" or (kernel.kind == "rbf" and (kernel.gamma * squares > 1).any()):
        is_safe = np.False_
    matrix = matrix if is_safe else matrix.astype(float, copy=False)
    return IndexedVectors(kernel, matrix, squares, np.zeros(len(matrix)), None)


def _sparse(kernel: VectorKernel, vectors: list[Any], names: DictVectorizer) -> IndexedVectors:
    """Index dictionaries. Features that `names` lacks count only toward a vector's length."""
    rows: list[Any] = [{} if each is None else each for each in vectors]
    if not all(isinstance(row, dict) for row in rows):
        raise VerbkernError(_MIXED)
    matrix, known = sparse.csr_array(names.transform([*rows, {}]))[:-1], names.vocabulary_
    unknown = np.array(
        [sum(v * v for k, v in row.items() if k not in known) for row in rows], float
    )
    return IndexedVectors(kernel, matrix, row_norms(matrix, True) + unknown, unknown, names)


@dataclass(frozen=True)
class IndexedVectors:
    """Vectors as the rows of a matrix. `VectorKernel.index` makes them."""

    kernel: VectorKernel
    matrix: Any  # a NumPy array, or a sparse one if the vectors were dictionaries
    squares: np.ndarray  # each vector's squared length
    unknown: np.ndarray  # the part of that from features that the reference lacks
    names: DictVectorizer | None  # gives each feature its column; None for arrays

    def __post_init__(self) -> None:
        if not np.isfinite(self.squares).all():
            raise VerbkernError("a vector holds a value that is too large, or not a number")

    def __len__(self) -> int:
        return len(self.squares)

    @property
    def nbytes(self) -> int:
        return 16 * len(self) + (self.matrix.nbytes if self.names is None else 12 * self.matrix.nnz)

    def take(self, examples: np.ndarray) -> IndexedVectors:
        squares, unknown = self.squares[examples], self.unknown[examples]
        return replace(self, matrix=self.matrix[examples], squares=squares, unknown=unknown)

    def diagonal(self) -> np.ndarray:
        if self.kernel.kind == "rbf":
            return np.ones(len(self))
        values = self._from_products(self.squares.copy(), self.squares, self.squares)
        return values.round() if self.kernel.normalize else values

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        values = self.against(self)
        np.fill_diagonal(values, self.diagonal())
        return values

    def against(self, columns: IndexedVectors, n_jobs: int | None = 1) -> np.ndarray:
        products = safe_sparse_dot(self.matrix, columns.matrix.T, dense_output=True)
        if self.kernel.kind == "rbf":
            return self._rbf(products, columns).astype(np.float32, copy=False)
        values = self._from_products(products, self.squares[:, None], columns.squares)
        if not self.kernel.normalize:
            largest = max(values.max(initial=0), -values.min(initial=0))
            if largest and not FLOAT32_RANGE[0] < largest < FLOAT32_RANGE[1]:
                return values
        return values.astype(np.float32, copy=False)

    @np.errstate(over="ignore", invalid="ignore")
    def _from_products(
        self, values: np.ndarray, ours: np.ndarray, theirs: np.ndarray
    ) -> np.ndarray:
        """Turn dot products into linear or polynomial kernel values, in place."""
        kernel = self.kernel
        if kernel.kind == "poly":
            values *= kernel.gamma
            values += kernel.coef0
            ours, theirs = (kernel.gamma * each + kernel.coef0 for each in (ours, theirs))
        if kernel.normalize:
            for squares in (ours, theirs):
                values /= np.sqrt(np.where(squares > 0, squares, np.inf)).astype(values.dtype)
            values.clip(-1, 1, out=values)  # rounding can pass either bound
        if kernel.kind == "poly" and not np.isfinite(np.power(values, kernel.degree, values)).all():
            raise VerbkernError(_OVERFLOW)
        return values

    def _rbf(self, values: np.ndarray, columns: IndexedVectors) -> np.ndarray:
        """Turn dot products into RBF values, in place, by |x − y|² = |x|² + |y|² − 2x·y."""
        gamma = self.kernel.gamma
        values *= 2 * gamma
        values -= (gamma * self.squares[:, None]).astype(values.dtype)
        values -= (gamma * columns.squares).astype(values.dtype)
        # For long vectors that subtraction loses its precision, so the distances of close pairs are
        # computed directly.
        error = 1e-14 * gamma * (self.squares.max(initial=0) + columns.squares.max(initial=0))
        if error > 1e-7:
            rows, others = np.nonzero(~(values < -100 - error))
            batch = 2**22 // max(self.matrix.shape[1] if self.names is None else 100, 1) + 1
            for part in gen_batches(len(rows), batch) if len(rows) else ():
                i, j = rows[part], others[part]
                known = row_norms(self.matrix[i] - columns.matrix[j], squared=True)
                values[i, j] = -gamma * (known + self.unknown[i] + columns.unknown[j])
        return np.exp(np.minimum(values, 0, out=values), out=values)


class EqualityKernel(Kernel):
    """A kernel on strings, which is 1 for equal ones and `otherwise` for different ones.

    The verb classifier multiplies its kernel by this one on lemmas, so that examples of the same
    verb count for more than those of other verbs.
    """

    def __init__(self, otherwise: float = 0.0) -> None:
        self.otherwise = otherwise

    def check(self) -> None:
        if not isinstance(self.otherwise, int | float) or not 0 <= self.otherwise <= 1:
            raise VerbkernError(f"otherwise must be from 0 to 1, not {self.otherwise!r}")

    def snapshot(self, X: Iterable[str]) -> list[str]:
        return list(X)

    def index(self, X: Iterable[str]) -> IndexedNames:
        numbers: dict[str, int] = {}
        found = [numbers.setdefault(name, len(numbers)) for name in X]
        return IndexedNames(self.otherwise, numbers, np.array(found, np.int32))

    def index_like(self, reference: IndexedNames, X: Iterable[str]) -> IndexedNames:
        return replace(
            reference, found=np.array([reference.numbers.get(name, -1) for name in X], np.int32)
        )


@dataclass(frozen=True)
class IndexedNames:
    """Strings as numbers. `EqualityKernel.index` makes them."""

    otherwise: float
    numbers: dict[str, int]  # the number of each string in the reference
    found: np.ndarray  # each example's number, or -1 if the reference lacks its string

    def __len__(self) -> int:
        return len(self.found)

    @property
    def nbytes(self) -> int:
        return self.found.nbytes

    def take(self, examples: np.ndarray) -> IndexedNames:
        return replace(self, found=self.found[examples])

    def diagonal(self) -> np.ndarray:
        return np.ones(len(self))

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        return self.against(self)

    def against(self, columns: IndexedNames, n_jobs: int | None = 1) -> np.ndarray:
        return np.maximum(self.found[:, None] == columns.found, self.otherwise, dtype=np.float32)
