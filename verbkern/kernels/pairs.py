"""Kernels on pairs of examples, such as a question with an answer, or two rival candidates."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from verbkern.errors import VerbkernError, check_choice
from verbkern.formats.examples import PAIR
from verbkern.kernels.base import Kernel, KernelEstimator
from verbkern.kernels.blocks import Indexed, paired_values
from verbkern.kernels.combined import with_all_views
from verbkern.kernels.tree import TreeKernel

PAIR_KINDS = ("sum", "product", "preference")
_ROUNDING = 1e-5  # of a kernel value, relative to the self-kernels


class PairKernel(KernelEstimator, Kernel):
    """A kernel on pairs (a, b), made from a kernel K on their members, as in KeLP.

    An example is a tuple of two members, or a dictionary that holds one as its view ``pair``, as
    `read_examples` gives them. A member is whatever `kernel` takes, which may be a pair again.

    Parameters
    ----------
    kernel : Kernel, optional
        The kernel on members. The default is ``TreeKernel("ptk")``.
    kind : {"sum", "product", "preference"}, default="sum"
        For the pairs (a, b) and (c, d), the sum is K(a, c) + K(b, d), and the product is
        K(a, c)·K(b, d). The preference kernel, for pairs in which one member should rank above the
        other, is K(a, c) + K(b, d) − K(a, d) − K(b, c).
    crossed : bool, default=False
        Add the same sum or product for (a, b) and (d, c), so that the order in a pair does not
        matter. That suits paraphrases, but not entailment or a question with its answer.
    within : bool, default=False
        Add K(a, b)·K(c, d), so that a model can learn from how alike a pair's two members are.
    normalize : bool, default=False
        Scale the whole so that a pair's kernel with itself is 1.
    n_jobs : int, default=-1
        The number of threads; -1 uses all cores.

    Examples
    --------
    >>> kernel = vk.PairKernel(vk.TreeKernel("sst"), "preference")
    >>> kernel([("(a(b))", "(c(d))"), ("(c(d))", "(a(b))")]).round(3)
    array([[ 2., -2.],
           [-2.,  2.]], dtype=float32)
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        kind: str = "sum",
        *,
        crossed: bool = False,
        within: bool = False,
        normalize: bool = False,
        n_jobs: int | None = -1,
    ) -> None:
        self.kernel = kernel
        self.kind = kind
        self.crossed = crossed
        self.within = within
        self.normalize = normalize
        self.n_jobs = n_jobs

    def _default_kernel(self) -> Kernel:
        return TreeKernel()

    def check(self) -> None:
        """Raise `VerbkernError` if the kind is unknown, or the members' kernel is unusable."""
        check_choice("the kernel on pairs", self.kind, PAIR_KINDS)
        if self.kind == "preference" and (self.crossed or self.within):
            raise VerbkernError("crossed and within are only for the sum and the product of pairs")
        self._own_kernel()

    def snapshot(self, X: Iterable[Any]) -> list[Any]:
        """Return the pairs in the form in which a model keeps them.

        Parameters
        ----------
        X : iterable
            The pairs.

        Returns
        -------
        list of tuple
            Copies of what the members' kernel reads.
        """
        kernel = self._own_kernel()
        members = kernel.snapshot(_members(X, kernel))
        return list(zip(members[::2], members[1::2], strict=True))

    def index(self, X: Iterable[Any]) -> IndexedPairs:
        """Prepare pairs once, so that they can be compared many times.

        Parameters
        ----------
        X : iterable
            The pairs.

        Returns
        -------
        IndexedPairs
            The prepared pairs. Its `gram` and `against` methods give kernel values.
        """
        self.check()
        kernel = self._own_kernel()
        return self._indexed(kernel.index(_members(X, kernel)))

    def index_like(self, reference: IndexedPairs, X: Iterable[Any]) -> IndexedPairs:
        """Prepare other pairs, to be compared with `reference` or any part of it.

        Parameters
        ----------
        reference : IndexedPairs
            What `index` returned.
        X : iterable
            The other pairs.

        Returns
        -------
        IndexedPairs
            The prepared pairs, for ``reference.against``.
        """
        kernel = self._own_kernel()
        return self._indexed(kernel.index_like(reference.first, _members(X, kernel)))

    def _indexed(self, members: Indexed) -> IndexedPairs:
        first, second = (members.take(np.arange(side, len(members), 2)) for side in (0, 1))
        inner = paired_values(first, second).astype(float)
        pairs = IndexedPairs(self.kind, self.crossed, self.within, first, second, inner, None)
        if not self.normalize:
            return pairs
        own = pairs.diagonal()
        return replace(pairs, scale=np.where(own > 0, own, np.inf) ** -0.5)


def _members(X: Iterable[Any], kernel: Kernel) -> list[Any]:
    """List each pair's first member and then its second."""
    members: list[Any] = []
    for number, example in enumerate(X, 1):
        pair: Any = example.get(PAIR) if isinstance(example, Mapping) else example
        is_listed = isinstance(pair, tuple | np.ndarray) or type(pair) is list
        if not is_listed or len(pair) != 2:
            found = f"has {len(pair)} members" if is_listed else "is not one"
            raise VerbkernError(f"a kernel on pairs takes (a, b), but example {number} {found}")
        members += list(pair)
    return with_all_views(members, kernel)


@dataclass(frozen=True)
class IndexedPairs:
    """Pairs, as the members' kernel has indexed their two sides. `PairKernel.index` makes them."""

    kind: str
    crossed: bool
    within: bool
    first: Indexed
    second: Indexed
    inner: np.ndarray  # K(a, b) of each pair (a, b)
    scale: np.ndarray | None  # the factors that normalise the values

    def __len__(self) -> int:
        return len(self.inner)

    def take(self, examples: np.ndarray) -> IndexedPairs:
        return replace(
            self,
            first=self.first.take(examples),
            second=self.second.take(examples),
            inner=self.inner[examples],
            scale=None if self.scale is None else self.scale[examples],
        )

    @property
    def _crosses(self) -> bool:
        return self.crossed or self.kind == "preference"

    def _joined(self, straight: Sequence[np.ndarray], across: Sequence[np.ndarray]) -> np.ndarray:
        """Combine K(a, c) and K(b, d) with K(a, d) and K(b, c), if those count."""
        operation = np.multiply if self.kind == "product" else np.add
        for dtype in (np.result_type(*straight, *across), np.float64):
            with np.errstate(over="ignore", invalid="ignore"):
                values = operation(*straight, dtype=dtype)
                if across:
                    values += (1 if self.crossed else -1) * operation(*across, dtype=dtype)
            if np.isfinite(values).all():
                return values
        raise VerbkernError("the kernel's values overflow float64; normalise the members' kernel")

    def diagonal(self) -> np.ndarray:
        if self.scale is not None:
            return (self.scale > 0).astype(float)
        own = [self.first.diagonal(), self.second.diagonal()]
        values = self._joined(own, [self.inner] * 2 * self._crosses) + self.within * self.inner**2
        if self.kind == "preference":  # Two equal members cancel, but for rounding.
            values[values < _ROUNDING * (own[0] + own[1])] = 0
        return values

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        across = [one := self.first.against(self.second, n_jobs), one.T] if self._crosses else []
        values = self._joined([self.first.gram(n_jobs), self.second.gram(n_jobs)], across)
        np.fill_diagonal(values := self._finished(values, self), self.diagonal())
        return values

    def against(self, columns: IndexedPairs, n_jobs: int | None = 1) -> np.ndarray:
        def compared(first: Indexed, second: Indexed) -> list[np.ndarray]:
            return [self.first.against(first, n_jobs), self.second.against(second, n_jobs)]

        across = compared(columns.second, columns.first) if self._crosses else []
        return self._finished(
            self._joined(compared(columns.first, columns.second), across), columns
        )

    def _finished(self, values: np.ndarray, columns: IndexedPairs) -> np.ndarray:
        """Add the term for similarity within pairs, and normalise."""
        if self.within:
            values += np.outer(self.inner, columns.inner)
        if self.scale is not None and columns.scale is not None:
            values *= np.outer(self.scale, columns.scale)
        return values
