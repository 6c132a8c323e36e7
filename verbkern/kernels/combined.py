"""Weighted sums and products of kernels, over examples with several named views."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.kernels.base import Kernel
from verbkern.kernels.squares import Indexed


class Part(NamedTuple):
    """A kernel on one view of each example or, with no view, on the whole example."""

    view: str | None
    kernel: Kernel
    weight: float = 1.0


class _Combination(Kernel):
    operation: ClassVar[np.ufunc]

    def __init__(self, parts: Sequence[tuple[Any, ...]], *, n_jobs: int | None = -1) -> None:
        self.parts = parts
        self.n_jobs = n_jobs

    def checked_parts(self) -> list[Part]:
        parts = [Part(*each) for each in self.parts]
        if not parts or not all(
            isinstance(p.view, str | None)
            and isinstance(p.kernel, Kernel)
            and 0 <= p.weight < math.inf
            for p in parts
        ):
            raise VerbkernError(
                "the parts must be (view, kernel) or (view, kernel, weight of 0 or more)"
            )
        return parts

    def index(self, X: Iterable[Any]) -> IndexedParts:
        examples, parts = list(X), self.checked_parts()
        check_views(examples, [part.view for part in parts if part.view])
        indexed = [part.kernel.index(_view(examples, part.view)) for part in parts]
        return IndexedParts(self.operation, indexed, [part.weight for part in parts])

    def index_like(self, reference: IndexedParts, X: Iterable[Any]) -> IndexedParts:
        examples, pairs = list(X), zip(self.checked_parts(), reference.parts, strict=True)
        return replace(
            reference, parts=[p.kernel.index_like(r, _view(examples, p.view)) for p, r in pairs]
        )

    def __sklearn_clone__(self) -> _Combination:
        parts = [(p.view, p.kernel.__sklearn_clone__(), p.weight) for p in self.checked_parts()]
        return type(self)(parts, n_jobs=self.n_jobs)


class KernelSum(_Combination):
    """The weighted sum of its `parts`, each `(view, kernel)` or `(view, kernel, weight)`."""

    operation = np.add


class KernelProduct(_Combination):
    """The product of its `parts`. A part with the view None can be a whole `KernelSum`."""

    operation = np.multiply


def check_views(examples: list[Any], views: Iterable[str]) -> None:
    """Refuse a view that no example has. Only a whole data set tells: a part of it may lack one."""
    for view in views:
        if examples and not any(view in example for example in _as_dictionaries(examples)):
            cause = f"no example has the view {view!r}; the first has {', '.join(examples[0])}"
            raise VerbkernError(cause)


def _view(examples: list[Any], view: str | None) -> list[Any]:
    """Return one view of each example, which is None where an example lacks it."""
    return examples if view is None else [each.get(view) for each in _as_dictionaries(examples)]


def _as_dictionaries(examples: list[Any]) -> list[Mapping[str, Any]]:
    if not all(isinstance(example, Mapping) for example in examples):
        raise VerbkernError(
            "a sum or product of kernels takes dictionaries from view to tree or vector"
        )
    return examples


@dataclass(frozen=True)
class IndexedParts:
    operation: np.ufunc
    parts: Sequence[Indexed]
    weights: Sequence[float]

    def __len__(self) -> int:
        return len(self.parts[0])

    def take(self, examples: np.ndarray) -> IndexedParts:
        return replace(self, parts=[part.take(examples) for part in self.parts])

    def _combine(self, values: Iterable[np.ndarray]) -> np.ndarray:
        """Combine in place, so that no more than two matrices exist at once."""
        total = None
        for matrix, weight in zip(values, self.weights, strict=True):
            if weight != 1:
                matrix *= weight
            fits = total is not None and total.dtype == matrix.dtype
            total = (
                matrix
                if total is None
                else self.operation(total, matrix, out=total if fits else None)
            )
        assert total is not None
        return total

    def diagonal(self) -> np.ndarray:
        return self._combine(part.diagonal() for part in self.parts)

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        return self._combine(part.gram(n_jobs) for part in self.parts)

    def against(self, columns: IndexedParts, n_jobs: int | None = 1) -> np.ndarray:
        pairs = zip(self.parts, columns.parts, strict=True)
        return self._combine(ours.against(theirs, n_jobs) for ours, theirs in pairs)
