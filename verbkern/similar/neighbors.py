"""Exact nearest neighbours under a kernel's own distance, a block of the matrix at a time."""

from __future__ import annotations

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from verbkern import progress
from verbkern.errors import VerbkernError, check_choice
from verbkern.kernels.base import Kernel, KernelEstimator
from verbkern.kernels.blocks import SIDE, Indexed
from verbkern.kernels.combined import with_all_views
from verbkern.kernels.tree import TreeKernel
from verbkern.runtime import in_batches, thread_count
from verbkern.storage import parts
from verbkern.storage.archive import Archive, require
from verbkern.storage.model import StoredModel

_QUERIES_AT_ONCE = 1_000
# A squared distance under this share of the two self-kernels is rounding error, and counts as 0.
_ROUNDING = 1e-6

# The queries, the fitted examples and the squared distances of some pairs.
_Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]


class TreeNeighbors(TransformerMixin, KernelEstimator, StoredModel):
    """Find the nearest trees, by the kernel's distance √(K(x, x) + K(y, y) − 2·K(x, y)).

    It follows scikit-learn's `NearestNeighbors` and, in a pipeline, its `KNeighborsTransformer`.
    The search is exact, and never holds the whole Gram matrix. Of equally near examples, the one
    that was fitted first comes first.

    Parameters
    ----------
    kernel : Kernel, optional
        The kernel, which may also be one on views, pairs or forests. The default is
        ``TreeKernel("ptk")``, under which distances run from 0 to √2.
    n_neighbors : int, default=5
        How many neighbours to find, unless a call says otherwise.

    Attributes
    ----------
    kernel_ : Kernel
        A copy of the kernel, as it was fitted.
    examples_ : list
        Copies of the fitted examples, as far as the kernel reads them.
    n_samples_fit_ : int
        Their number.

    Examples
    --------
    >>> index = vk.TreeNeighbors(n_neighbors=2).fit(["(a(b))", "(c(d))", "(a(b)(c))"])
    >>> distances, places = index.kneighbors(["(a(b))"])
    >>> places.tolist(), distances[0, 0].item()
    ([[0, 2]], 0.0)
    """

    ARCHIVE_KIND = "tree-neighbors"

    def __init__(self, kernel: Kernel | None = None, n_neighbors: int = 5) -> None:
        self.kernel = kernel
        self.n_neighbors = n_neighbors

    def _default_kernel(self) -> Kernel:
        return TreeKernel()

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Index the examples to search among.

        Parameters
        ----------
        X : iterable
            Trees, or whatever examples the kernel takes.
        y : object, optional
            Ignored.

        Returns
        -------
        self
            The fitted index.
        """
        kernel = self._own_kernel()
        _check_count(self.n_neighbors, math.inf)
        return self._index(kernel, kernel.snapshot(with_all_views(X, kernel)))

    def _index(self, kernel: Kernel, examples: list[Any]) -> Self:
        if not examples:
            raise VerbkernError("there are no examples to search among")
        blocks = [first := kernel.index(examples[:SIDE])]
        for part in progress.slices(len(examples), SIDE, "Indexing"):
            blocks += [kernel.index_like(first, examples[part])] if part.start else []
        self._own = [block.diagonal() for block in blocks]
        self.kernel_, self.examples_, self._blocks = kernel, examples, blocks
        self.n_samples_fit_ = len(examples)
        return self

    def kneighbors(
        self,
        X: Iterable[Any] | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """Find each query's nearest examples.

        Parameters
        ----------
        X : iterable, optional
            The queries. By default they are the fitted examples, and none is its own neighbour.
        n_neighbors : int, optional
            How many to find, if not as many as the parameter says.
        return_distance : bool, default=True
            Return the distances too.

        Returns
        -------
        distances : ndarray of shape (queries, n_neighbors)
            The distances, in ascending order. They are left out unless `return_distance` is true.
        places : ndarray of shape (queries, n_neighbors)
            The neighbours' places among the fitted examples.

        Raises
        ------
        VerbkernError
            If more neighbours are asked for than there are.
        """
        graph = self.kneighbors_graph(X, n_neighbors, "distance")
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        places = graph.indices.astype(np.int64).reshape(-1, count)
        return (graph.data.reshape(-1, count), places) if return_distance else places

    def kneighbors_graph(
        self,
        X: Iterable[Any] | None = None,
        n_neighbors: int | None = None,
        mode: str = "connectivity",
    ) -> sparse.csr_matrix:
        """Link each query to its nearest examples, in a sparse matrix.

        Parameters
        ----------
        X : iterable, optional
            The queries, as for `kneighbors`.
        n_neighbors : int, optional
            How many to find, if not as many as the parameter says.
        mode : {"connectivity", "distance"}, default="connectivity"
            Whether an entry is 1 or the distance. A distance of 0 is stored too.

        Returns
        -------
        csr_matrix of shape (queries, fitted examples)
            The graph, with each row's entries in ascending order of distance.
        """
        check_is_fitted(self)
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        _check_count(count, self.n_samples_fit_ - (X is None))
        return self._graph(X, count, math.inf, mode)

    def radius_neighbors_graph(
        self, X: Iterable[Any] | None = None, radius: float = 1.0, mode: str = "connectivity"
    ) -> sparse.csr_matrix:
        """Link each query to all the examples within a distance, which is what DBSCAN needs.

        Parameters
        ----------
        X : iterable, optional
            The queries, as for `kneighbors`.
        radius : float, default=1.0
            The greatest distance. Memory grows with the number of pairs within it.
        mode : {"connectivity", "distance"}, default="connectivity"
            Whether an entry is 1 or the distance. A distance of 0 is stored too.

        Returns
        -------
        csr_matrix of shape (queries, fitted examples)
            The graph, with each row's entries in ascending order of distance.
        """
        check_is_fitted(self)
        if not isinstance(radius, Real) or not float(radius) >= 0:
            raise VerbkernError(f"the radius must be 0 or more, not {radius!r}")
        return self._graph(X, self.n_samples_fit_, radius, mode)

    def transform(self, X: Iterable[Any]) -> sparse.csr_matrix:
        """Give the graph of distances that estimators with ``metric="precomputed"`` take.

        Parameters
        ----------
        X : iterable
            The queries.

        Returns
        -------
        csr_matrix of shape (len(X), fitted examples)
            The distances to ``n_neighbors + 1`` examples, since a fitted example finds itself.
        """
        check_is_fitted(self)
        _check_count(self.n_neighbors, self.n_samples_fit_ - 1)
        return self.kneighbors_graph(X, self.n_neighbors + 1, "distance")

    def fit_transform(self, X: Iterable[Any], y: object = None) -> sparse.csr_matrix:
        """Index some examples, and give their own graph of distances.

        Parameters
        ----------
        X : iterable
            Trees, or whatever examples the kernel takes.
        y : object, optional
            Ignored.

        Returns
        -------
        csr_matrix of shape (len(X), len(X))
            As from `transform`.
        """
        return self.fit(X).transform(self.examples_)

    def _graph(
        self, X: Iterable[Any] | None, count: int, radius: float, mode: str
    ) -> sparse.csr_matrix:
        """Link each query to its `count` nearest examples among those within `radius`."""
        check_choice("the mode", mode, ("connectivity", "distance"))
        queries = self.examples_ if X is None else with_all_views(X, self.kernel_)
        found: list[_Pairs] = [(np.arange(0), np.arange(0), np.empty(0))]
        for part in progress.slices(len(queries), _QUERIES_AT_ONCE, "Searching"):
            indexed = self.kernel_.index_like(self._blocks[0], queries[part])
            with progress.listening(None):
                own_place = part.start if X is None else None
                rows, places, squares = self._nearest(indexed, own_place, count, radius**2)
            found.append((rows + part.start, places, squares))
        rows, places, squares = map(np.concatenate, zip(*found, strict=True))
        values = np.sqrt(squares) if mode == "distance" else np.ones(len(squares))
        bounds = rows.searchsorted(np.arange(len(queries) + 1))
        return sparse.csr_matrix((values, places, bounds), (len(queries), self.n_samples_fit_))

    def _nearest(self, queries: Indexed, own_place: int | None, count: int, most: float) -> _Pairs:
        """Return the nearest pairs, sorted by query, by squared distance and by place.

        `own_place` is where the queries start among the fitted examples, if they are those.
        """
        own, bounds = queries.diagonal(), np.full(len(queries), float(most))

        def candidates(number: int) -> _Pairs:
            first = number * SIDE
            values, theirs = self._blocks[number].against(queries), self._own[number]
            if own_place is not None:
                inside = np.arange(len(own)) + own_place - first
                is_here = (inside >= 0) & (inside < len(values))
                values[inside[is_here], is_here] = -np.inf
            return _within(values, theirs, own, bounds.copy(), count, first)

        kept: list[_Pairs] = []
        threads = thread_count(self.kernel_.n_jobs)
        for pairs in in_batches(candidates, range(len(self._blocks)), threads):
            kept.append(pairs)
            if sum(len(rows) for rows, _, _ in kept) >= 2 * count * len(own):
                rows, _, squares = (kept := [_best(kept, count)])[0]
                is_last = np.arange(len(rows)) - rows.searchsorted(rows) == count - 1
                bounds[rows[is_last]] = squares[is_last]
        return _best(kept, count)

    def _to_archive(self) -> Archive:
        settings = parts.store_settings(self.get_params(deep=False), ["kernel"])
        stored = parts.store_fitted(self.kernel_, self.examples_)
        return Archive({"settings": settings}, {}).with_parts(stored)

    @classmethod
    def _from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        kernel, examples = parts.restore_fitted(archive, n_jobs)
        index = cls(clone(kernel), **parts.restore_settings(archive, cls, ["kernel"]))
        require(isinstance(index.n_neighbors, int), "it has odd settings")
        return index._index(kernel, examples)


def _check_count(count: object, available: float) -> None:
    if not isinstance(count, Integral) or isinstance(count, bool) or count < 1:
        raise VerbkernError(f"the neighbours must number 1 or more, not {count!r}")
    if int(count) > available:
        raise VerbkernError(f"{count:,} neighbours are asked for, but there are only {available:,}")


def _within(
    values: np.ndarray,
    theirs: np.ndarray,
    own: np.ndarray,
    bounds: np.ndarray,
    count: int,
    first: int,
) -> _Pairs:
    """Return a block's pairs that may be among the nearest, given a bound for each query.

    `values` has a row for each fitted example, and `theirs` and `own` hold the self-kernels.
    """
    # A test in the values' own precision, with room for rounding, rules out nearly all pairs.
    nearness = values - (theirs / 2).astype(values.dtype)[:, None]
    room = 2 * _ROUNDING * (own + theirs.max())
    if count <= len(values) and np.isinf(bounds).any():
        last = np.partition(nearness, -count, axis=0)[-count]
        bounds = np.minimum(bounds, np.maximum(own - 2 * last, 0) + room)
    places, rows = np.nonzero(nearness >= ((own - bounds - room) / 2).astype(values.dtype))
    both = own[rows] + theirs[places]
    squares = both - 2 * values[places, rows].astype(float)
    squares[squares < _ROUNDING * both] = 0
    kept = (squares <= bounds[rows]) & (squares < np.inf)
    return rows[kept], places[kept] + first, squares[kept]


def _best(found: list[_Pairs], count: int) -> _Pairs:
    """Sort pairs by query, distance and place, and keep the first `count` of each query."""
    rows, places, squares = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((places, squares, rows))
    order = order[np.arange(len(order)) - rows[order].searchsorted(rows[order]) < count]
    return rows[order], places[order], squares[order]
