"""The support examples of several SVMs, and the margins that they give."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from verbkern.kernels.base import Kernel
from verbkern.kernels.squares import Indexed
from verbkern.learning.svm import Machine

# Bounds the Gram block of a prediction, in values.
_BLOCK_VALUES = 2**24


class SupportSet:
    """Machines whose `support` indexes `examples`, each example being stored once."""

    def __init__(
        self, kernel: Kernel, examples: Sequence[Any], machines: Mapping[str, Machine]
    ) -> None:
        self.kernel, self.examples, self.machines = kernel, examples, machines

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
    def _everything(self) -> Indexed:
        return self.kernel.index(self.examples)

    @cached_property
    def _supports(self) -> dict[str, Indexed]:
        return {}

    def grams(
        self, name: str, indexed: Indexed, positions: Sequence[int], keep: bool
    ) -> Iterator[np.ndarray]:
        """Yield blocks of the kernel between a machine's support and some indexed examples.

        `keep` holds on to the support's plan, which pays when examples come a few at a time.
        """
        support = self._supports.get(name) or self._everything.take(self.machines[name].support)
        if keep:
            self._supports[name] = support
        step = max(_BLOCK_VALUES // len(support), 1)
        for first in range(0, len(positions), step):
            yield support.against(
                indexed.take(np.array(positions[first : first + step])), self.kernel.n_jobs
            )

    def index(self, examples: Sequence[Any]) -> Indexed:
        return self.kernel.index_like(self._everything, examples)

    def margins(
        self, examples: Sequence[Any], wanted: Mapping[str, Sequence[int]]
    ) -> list[dict[str, float]]:
        """Return each example's margins under the machines that list its position in `wanted`."""
        margins: list[dict[str, float]] = [{} for _ in examples]
        trained = {name for name in wanted if len(self.machines[name].support)}
        indexed = self.index(examples) if trained else None
        for name, positions in wanted.items():
            values = [self.machines[name].bias] * len(positions)
            if indexed and name in trained:
                grams = self.grams(name, indexed, positions, keep=len(examples) < 1000)
                values = np.concatenate(list(map(self.machines[name].margins, grams))).tolist()
            for position, value in zip(positions, values, strict=True):
                margins[position][name] = value
        return margins

    def all_margins(self, examples: Sequence[Any], names: Sequence[str]) -> np.ndarray:
        """Return margins of shape (examples, names), comparing with each support example once."""
        weights = np.zeros((len(self.examples), len(names)))
        for column, machine in enumerate(map(self.machines.__getitem__, names)):
            weights[machine.support, column] = machine.weights
        margins = np.tile([self.machines[name].bias for name in names], (len(examples), 1))
        step = max(_BLOCK_VALUES // max(len(self.examples), 1), 1)
        for first in range(0, len(examples) if self.examples else 0, step):
            indexed = self.index(examples[first : first + step])
            margins[first : first + step] += (
                self._everything.against(indexed, self.kernel.n_jobs).T @ weights
            )
        return margins

    def __getstate__(self) -> dict[str, Any]:
        return {"kernel": self.kernel, "examples": self.examples, "machines": self.machines}
