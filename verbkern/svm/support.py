"""The support examples of several SVMs, and the margins that they give."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from verbkern import progress
from verbkern.kernels.base import Kernel
from verbkern.kernels.blocks import Indexed
from verbkern.runtime import in_batches
from verbkern.storage.archive import Archive, require
from verbkern.svm.solvers import DecisionFunction
from verbkern.syntax.forest import starts

# Bounds the Gram block of a prediction, in values.
_BLOCK_VALUES = 2**24
# Beyond its values, a block costs about as much as this many more rows, and values.
_SETUP_ROWS, _SETUP_VALUES = 40, 20_000
_FEW, _MOST_MERGED = 8, 128


class SupportSet:
    """Decision functions whose `support` indexes `examples`, each example being stored once."""

    def __init__(
        self, kernel: Kernel, examples: Sequence[Any], functions: Mapping[str, DecisionFunction]
    ) -> None:
        self.kernel, self.examples, self.functions = kernel, examples, functions

    @staticmethod
    def renumber(
        functions: Mapping[str, DecisionFunction],
    ) -> tuple[np.ndarray, dict[str, DecisionFunction]]:
        """Return the examples that support any function, and functions that index only those."""
        supports = [DecisionFunction.constant(0).support] + [m.support for m in functions.values()]
        used = np.unique(np.concatenate(supports))
        return used, {
            name: function._replace(support=used.searchsorted(function.support))
            for name, function in sorted(functions.items())
        }

    @cached_property
    def indexed_examples(self) -> Indexed:
        return self.kernel.index(self.examples)

    @cached_property
    def _merged(self) -> Callable[[tuple[str, ...]], tuple[Indexed, np.ndarray]]:
        return lru_cache(_MOST_MERGED)(self._merge)

    def _merge(self, names: tuple[str, ...]) -> tuple[Indexed, np.ndarray]:
        """Return the union of some functions' support, and weights of shape (functions, union)."""
        used, functions = self.renumber({name: self.functions[name] for name in names})
        weights = np.zeros((len(names), len(used)))
        for row, name in zip(weights, names, strict=True):
            row[functions[name].support] = functions[name].dual_coef
        return self.indexed_examples.take(used), weights

    def kernel_values(self, name: str, example: Any) -> np.ndarray:
        """Return the kernel between one example and a function's support."""
        support = self.indexed_examples.take(self.functions[name].support)
        return self.index([example]).against(support)[0]

    def index(self, examples: Sequence[Any]) -> Indexed:
        return self.kernel.index_like(self.indexed_examples, examples)

    def margins(
        self, examples: Sequence[Any], wanted: Mapping[str, Sequence[int]]
    ) -> list[dict[str, float]]:
        """Return each example's margins under the functions that list its position in `wanted`."""
        margins: list[dict[str, float]] = [{} for _ in examples]
        for name, positions in wanted.items():
            for position in positions:
                margins[position][name] = self.functions[name].intercept
        if trained := {
            name: at for name, at in wanted.items() if len(self.functions[name].support)
        }:
            add = self._add_for_few if len(examples) <= _FEW else self._add_for_many
            add(self.index(examples), trained, margins)
        return margins

    def _add_for_few(
        self, indexed: Indexed, wanted: Mapping[str, Sequence[int]], margins: list[dict[str, float]]
    ) -> None:
        """Rival classes share most of their support, whose plan is kept for the verb's next use."""
        for position, found in enumerate(margins):
            if names := tuple(name for name in sorted(found) if name in wanted):
                support, weights = self._merged(names)
                values = support.against(indexed.take(np.array([position])))[:, 0]
                for name, value in zip(
                    names, np.einsum("ms,s->m", weights, values).tolist(), strict=True
                ):
                    found[name] += value

    def _add_for_many(
        self, indexed: Indexed, wanted: Mapping[str, Sequence[int]], margins: list[dict[str, float]]
    ) -> None:
        """The examples are the rows, which cost more to plan, since they are usually the fewer."""

        def add(names: tuple[str, ...]) -> None:
            support, weights = self._merge(names)
            positions = np.unique(np.concatenate([wanted[name] for name in names]))
            for part in np.array_split(
                positions, len(positions) * len(support) // _BLOCK_VALUES + 1
            ):
                values = np.einsum("es,ms->em", indexed.take(part).against(support), weights)
                for position, row in zip(part.tolist(), values.tolist(), strict=True):
                    for name, value in zip(names, row, strict=True):
                        if name in margins[position]:
                            margins[position][name] += value

        list(in_batches(add, list(self._packed(wanted)), effective_n_jobs(self.kernel.n_jobs)))

    def _packed(self, wanted: Mapping[str, Sequence[int]]) -> Iterator[tuple[str, ...]]:
        """Join functions where one larger Gram block costs less than a block for each."""
        names: list[str] = []
        rows: set[int] = set()
        columns: set[int] = set()
        for name, positions in wanted.items():  # rival classes come one after another
            ours = set(positions), set(self.functions[name].support.tolist())
            joined = rows | ours[0], columns | ours[1]
            if names and _cost(*joined) > _cost(rows, columns) + _cost(*ours):
                yield tuple(names)
                names, joined = [], ours
            names.append(name)
            rows, columns = joined
        yield tuple(names)

    def all_margins(self, examples: Sequence[Any], names: Sequence[str]) -> np.ndarray:
        """Return margins of shape (examples, names), comparing with each support example once."""
        margins = np.tile([self.functions[name].intercept for name in names], (len(examples), 1))
        if not self.examples:
            return margins
        support, weights = self._merged(tuple(names))
        step = _BLOCK_VALUES // len(self.examples) + 1
        for part in progress.slices(len(examples), step, "Predicting"):
            margins[part] += (
                weights @ support.against(self.index(examples[part]), self.kernel.n_jobs)
            ).T
        return margins

    def __getstate__(self) -> dict[str, Any]:
        return {"kernel": self.kernel, "examples": self.examples, "functions": self.functions}


def _cost(rows: Sized, columns: Sized) -> int:
    return (len(rows) + _SETUP_ROWS) * len(columns) + _SETUP_VALUES


def store_functions(functions: Mapping[str, DecisionFunction]) -> Archive:
    """JSON has no infinity, so a class that can never win has the intercept null."""
    parts = [DecisionFunction.constant(0), *functions.values()]
    intercepts = {
        n: f.intercept if math.isfinite(f.intercept) else None for n, f in functions.items()
    }
    arrays = {
        "support": np.concatenate([each.support for each in parts]),
        "weights": np.concatenate([each.dual_coef for each in parts]),
        "support_start": starts(np.array([len(f.support) for f in functions.values()], np.int64)),
    }
    return Archive({"biases": intercepts}, arrays)


def restore_functions(archive: Archive, example_count: int) -> dict[str, DecisionFunction]:
    support, weights = archive.array("support", np.int64), archive.array("weights", np.float64)
    start = archive.array("support_start", np.int64)
    intercepts = archive.value("biases", dict[str, float | None])
    require(len(start) == len(intercepts) + 1, "it lacks some SVMs")
    require(start[0] == 0 and start[-1] == len(support) == len(weights), "its SVMs are cut short")
    require((np.diff(start) >= 0).all(), "its SVMs overlap")
    require(((support >= 0) & (support < example_count)).all(), "a support vector is missing")
    return {
        name: DecisionFunction(
            support[first:stop], weights[first:stop], -math.inf if intercept is None else intercept
        )
        for (name, intercept), (first, stop) in zip(
            intercepts.items(), pairwise(start), strict=True
        )
    }
