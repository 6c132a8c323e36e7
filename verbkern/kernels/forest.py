"""A kernel on examples that hold any number of trees, such as the sentences of a document."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from verbkern.errors import VerbkernError
from verbkern.kernels.base import Kernel, KernelEstimator
from verbkern.kernels.blocks import SIDE, Indexed
from verbkern.kernels.combined import trees_of
from verbkern.kernels.tree import TreeKernel
from verbkern.syntax.adapters import is_one_tree
from verbkern.syntax.forest import starts, take_spans

_TREES_FOR_DIAGONAL = 200  # Forests' own values come from Gram matrices of about this many trees.


class ForestKernel(KernelEstimator, Kernel):
    """The sum of a kernel over all pairs of two examples' trees, as SVM-Light-TK's ``-W A``.

    An example is a list of trees, which may be empty. It may also be a dictionary of views, as
    `read_examples` gives them, and then all its trees count.

    Parameters
    ----------
    kernel : Kernel, optional
        The kernel on trees. The default is ``TreeKernel("ptk")``.
    normalize : bool, default=False
        Scale the sum so that an example's kernel with itself is 1, however many trees it has.
    n_jobs : int, default=-1
        The number of threads; -1 uses all cores.

    Examples
    --------
    >>> kernel = vk.ForestKernel(vk.TreeKernel("sst"))
    >>> kernel([["(a(b))", "(c(d))"], ["(a(b))"], []]).round(3)
    array([[2., 1., 0.],
           [1., 1., 0.],
           [0., 0., 0.]], dtype=float32)
    """

    def __init__(
        self, kernel: Kernel | None = None, *, normalize: bool = False, n_jobs: int | None = -1
    ) -> None:
        self.kernel = kernel
        self.normalize = normalize
        self.n_jobs = n_jobs

    def _default_kernel(self) -> Kernel:
        return TreeKernel()

    def check(self) -> None:
        """Raise `VerbkernError` if the kernel on trees is unusable."""
        self._own_kernel()

    def snapshot(self, X: Iterable[Any]) -> list[Any]:
        """Return the forests in the form in which a model keeps them.

        Parameters
        ----------
        X : iterable
            The lists of trees.

        Returns
        -------
        list of list
            Copies of what the kernel on trees reads.
        """
        return list(map(self._own_kernel().snapshot, _forests(X)))

    def index(self, X: Iterable[Any]) -> IndexedForests:
        """Prepare forests once, so that they can be compared many times.

        Parameters
        ----------
        X : iterable
            The lists of trees.

        Returns
        -------
        IndexedForests
            The prepared forests. Its `gram` and `against` methods give kernel values.
        """
        forests = _forests(X)
        return self._indexed(self._own_kernel().index(list(chain(*forests))), forests)

    def index_like(self, reference: IndexedForests, X: Iterable[Any]) -> IndexedForests:
        """Prepare other forests, to be compared with `reference` or any part of it.

        Parameters
        ----------
        reference : IndexedForests
            What `index` returned.
        X : iterable
            The other lists of trees.

        Returns
        -------
        IndexedForests
            The prepared forests, for ``reference.against``.
        """
        forests = _forests(X)
        trees = self._own_kernel().index_like(reference.trees, list(chain(*forests)))
        return self._indexed(trees, forests)

    def _indexed(self, trees: Indexed, forests: list[list[Any]]) -> IndexedForests:
        start = starts(np.array([len(each) for each in forests], np.int64))
        plain = IndexedForests(trees, start, np.ones(len(forests)))
        if not self.normalize:
            return plain
        own = plain.diagonal()
        return replace(plain, scale=np.where(own > 0, own, np.inf) ** -0.5)


def _forests(X: Iterable[Any]) -> list[list[Any]]:
    forests = [trees_of(each) if isinstance(each, Mapping) else each for each in X]
    for number, each in enumerate(forests, 1):
        if each is not None and (is_one_tree(each) or not isinstance(each, Iterable)):
            raise VerbkernError(f"example {number} is not a list of trees; write [tree] for one")
    return [[] if each is None else list(each) for each in forests]


@dataclass(frozen=True)
class IndexedForests:
    """Forests, as one run of indexed trees. `ForestKernel.index` makes them."""

    trees: Indexed
    start: np.ndarray  # where each forest's trees start
    scale: np.ndarray  # the factor on each forest's values

    def __len__(self) -> int:
        return len(self.scale)

    def take(self, examples: np.ndarray) -> IndexedForests:
        trees, start = take_spans(self.start, examples)
        return IndexedForests(self.trees.take(trees), start, self.scale[examples])

    @cached_property
    def _parts(self) -> list[tuple[Indexed, slice, sparse.csr_array]]:
        """Runs of trees, with their forests and the matrix that adds them up into those."""
        owner, parts = np.arange(len(self)).repeat(np.diff(self.start)), []
        for first in range(0, len(owner), SIDE):
            own = owner[first : first + SIDE]
            adding = sparse.csr_array((self.scale[own], (own - own[0], np.arange(len(own)))))
            trees = self.trees.take(first + np.arange(len(own)))
            parts.append((trees, slice(own[0], own[-1] + 1), adding))
        return parts

    def diagonal(self) -> np.ndarray:
        cuts = np.flatnonzero(np.diff(self.start[:-1] // _TREES_FOR_DIAGONAL)) + 1
        groups = np.split(np.arange(len(self)), np.union1d(cuts, np.arange(0, len(self), 1000))[1:])
        return np.concatenate([self.take(each).gram().diagonal() for each in groups], dtype=float)

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        half = self._sums(self, n_jobs, symmetric=True)
        return half + half.T

    def against(self, columns: IndexedForests, n_jobs: int | None = 1) -> np.ndarray:
        return self._sums(columns, n_jobs, symmetric=False)

    def _sums(self, columns: IndexedForests, n_jobs: int | None, symmetric: bool) -> np.ndarray:
        """Add up the trees' values block by block. If `symmetric`, leave out the mirror image."""
        out: np.ndarray = np.zeros((len(self), len(columns)), np.float32)
        for number, (trees, rows, adding) in enumerate(self._parts):
            for others, places, their_adding in columns._parts[: number + 1 if symmetric else None]:
                is_square = symmetric and others is trees
                values = trees.gram(n_jobs) if is_square else trees.against(others, n_jobs)
                out = out.astype(np.result_type(out, values), copy=False)
                sums = adding.astype(values.dtype) @ values @ their_adding.T
                out[rows, places] += sums / 2 if is_square else sums
        return out
