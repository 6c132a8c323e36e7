"""A kernel on names, such as a verb's lemma."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.kernels.base import Kernel


class EqualityKernel(Kernel):
    """1 for equal names and `otherwise` for others. As a factor, it favours equal ones."""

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
    otherwise: float
    numbers: dict[str, int]
    found: np.ndarray

    def __len__(self) -> int:
        return len(self.found)

    def take(self, examples: np.ndarray) -> IndexedNames:
        return replace(self, found=self.found[examples])

    def diagonal(self) -> np.ndarray:
        return np.ones(len(self))

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        return self.against(self)

    def against(self, columns: IndexedNames, n_jobs: int | None = 1) -> np.ndarray:
        return np.maximum(self.found[:, None] == columns.found, self.otherwise, dtype=np.float32)
