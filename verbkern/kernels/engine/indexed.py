"""Trees that are ready for the engine, behind the interface that every kernel's examples have."""

from __future__ import annotations

from typing import Any

import numpy as np

from verbkern.kernels.engine.gram import Engine, RowBlock, Side, diagonal
from verbkern.kernels.engine.memory import pool_size
from verbkern.kernels.engine.nodes import Nodes
from verbkern.kernels.engine.recurrence import Rule
from verbkern.kernels.engine.sharing import list_groups


class IndexedTrees:
    """Trees in the engine's form. `TreeKernel.index` makes them.

    `lookup` finds labels in the user's own similarity, if the kernel has one.
    """

    __slots__ = ("_plan", "lookup", "rule", "side")

    def __init__(self, rule: Rule, side: Side, lookup: Any = None) -> None:
        self.rule, self.side, self.lookup = rule, side, lookup
        self._plan: list[RowBlock] | None = None

    @classmethod
    def of(
        cls, rule: Rule, nodes: Nodes, normalize: bool, n_jobs: int | None = 1, lookup: Any = None
    ) -> IndexedTrees:
        own = diagonal(rule, nodes, n_jobs) if normalize else None
        return cls(rule, Side.of(rule, nodes, own), lookup)

    def __len__(self) -> int:
        return self.side.tree_count

    @property
    def nbytes(self) -> int:
        plans = sum(block.plan.nbytes + block.words.nbytes for block in self._plan or ())
        return self.side.nodes.code.nbytes + 24 * len(self) + plans

    def take(self, trees: np.ndarray) -> IndexedTrees:
        return IndexedTrees(self.rule, self.side.take(self.rule, trees), self.lookup)

    def diagonal(self) -> np.ndarray:
        if self.side.diagonal is None:
            return diagonal(self.rule, self.side.nodes)
        return (self.side.diagonal > 0).astype(float)

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        """Return the symmetric matrix of these trees."""
        return Engine(self.rule, n_jobs).matrix(self.side)

    def against(self, columns: IndexedTrees, n_jobs: int | None = 1) -> np.ndarray:
        """Return the matrix of shape (len(self), len(columns)), and keep the prepared rows."""
        engine = Engine(self.rule, n_jobs)
        if self._plan is None:
            self._plan = list(engine.row_blocks(self.side.nodes))
        return engine.matrix(self.side, columns.side, self._plan)

    def groups(self) -> np.ndarray:
        """Return each node's match group, or NOTHING if it matches nothing."""
        out = np.empty(len(self.side.nodes.code), np.int64)
        list_groups(self.rule, self.side.nodes, np.empty(pool_size(len(out)), np.int32), out)
        return out
