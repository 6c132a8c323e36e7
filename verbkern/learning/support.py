"""The support trees of several SVMs, and the margins that they give."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from verbkern.kernels.indexed import IndexedTrees
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning.svm import Machine
from verbkern.syntax.tree import Tree

# Bounds the Gram block of a prediction, in values.
_BLOCK_VALUES = 2**24


class SupportSet:
    """Machines whose `support` indexes `trees`, each tree being stored once."""

    def __init__(
        self, kernel: TreeKernel, trees: Sequence[Tree], machines: Mapping[str, Machine]
    ) -> None:
        self.kernel, self.trees, self.machines = kernel, trees, machines

    @staticmethod
    def renumber(machines: Mapping[str, Machine]) -> tuple[np.ndarray, dict[str, Machine]]:
        """Return the examples that support any machine, and machines that index only those."""
        supports = [Machine.constant(0).support] + [m.support for m in machines.values()]
        used = np.unique(np.concatenate(supports))
        return used, {
            name: machine._replace(support=used.searchsorted(machine.support))
            for name, machine in sorted(machines.items())
        }

    @cached_property
    def _indexed(self) -> tuple[IndexedTrees, dict[str, IndexedTrees]]:
        everything = self.kernel.index(self.trees, check_coverage=False)
        return everything, {name: everything.take(m.support) for name, m in self.machines.items()}

    def margins(
        self, trees: Sequence[Tree], wanted: Mapping[str, Sequence[int]]
    ) -> list[dict[str, float]]:
        """Return each tree's margins under the machines that list its position in `wanted`."""
        margins: list[dict[str, float]] = [{} for _ in trees]
        if not trees:
            return margins
        everything, supports = self._indexed
        indexed = everything.alike(self.kernel.forest(trees))
        for name, positions in wanted.items():
            machine = self.machines[name]
            step = max(_BLOCK_VALUES // max(len(machine.support), 1), 1)
            for first in range(0, len(positions), step):
                chosen = positions[first : first + step]
                values = np.full(len(chosen), machine.bias)
                if len(machine.support):
                    gram = supports[name].against(
                        indexed.take(np.array(chosen)), self.kernel.n_jobs
                    )
                    values = machine.margins(gram)
                for position, value in zip(chosen, values.tolist(), strict=True):
                    margins[position][name] = value
        return margins

    def __getstate__(self) -> dict[str, Any]:
        return {"kernel": self.kernel, "trees": self.trees, "machines": self.machines}
