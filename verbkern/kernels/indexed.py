"""A set of trees that is flattened once and then compared many times, whole or in parts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from verbkern.kernels.gram import Engine, Side, diagonal
from verbkern.kernels.matching import Matcher
from verbkern.kernels.nodes import FlatTrees
from verbkern.kernels.recurrence import Rule
from verbkern.kernels.rows import RowBlock
from verbkern.kernels.threads import thread_count
from verbkern.lexical.vectors import WordVectors
from verbkern.syntax.forest import Forest


@dataclass(frozen=True)
class IndexedTrees:
    """Trees in the engine's form. `TreeKernel.index` makes them."""

    rule: Rule
    matcher: Matcher
    side: Side

    @classmethod
    def of(
        cls,
        forest: Forest,
        rule: Rule,
        vectors: WordVectors | None,
        normalize: bool,
        n_jobs: int | None = 1,
    ) -> IndexedTrees:
        matcher = Matcher(forest, rule, vectors)
        return cls(rule, matcher, _side(rule, matcher.reference, normalize, n_jobs))

    def __len__(self) -> int:
        return self.side.tree_count

    def alike(self, forest: Forest, n_jobs: int | None = 1) -> IndexedTrees:
        """Index other trees, to be compared with these or any part of them."""
        normalize = self.side.diagonal is not None
        return replace(self, side=_side(self.rule, self.matcher.flatten(forest), normalize, n_jobs))

    def take(self, trees: np.ndarray) -> IndexedTrees:
        return replace(self, side=self.side.take(trees))

    def diagonal(self) -> np.ndarray:
        if self.side.diagonal is None:
            return diagonal(self.rule, self.side.flat)
        return (self.side.diagonal > 0).astype(float)

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        """Return the symmetric matrix of these trees."""
        return Engine(self.rule, thread_count(n_jobs)).matrix(self.side)

    def against(self, columns: IndexedTrees, n_jobs: int | None = 1) -> np.ndarray:
        """Return the matrix of shape (len(self), len(columns)). The rows' plan is kept."""
        return Engine(self.rule, thread_count(n_jobs)).matrix(self.side, columns.side, self._plan)

    @cached_property
    def _plan(self) -> list[RowBlock]:
        return list(Engine(self.rule).row_blocks(self.side))


def _side(rule: Rule, flat: FlatTrees, normalize: bool, n_jobs: int | None) -> Side:
    return Side(flat, diagonal(rule, flat, thread_count(n_jobs)) if normalize else None)
