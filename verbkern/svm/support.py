"""The support examples of several SVMs, and the margins that they give."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import Any

import numpy as np
from cachetools import LRUCache

from verbkern import progress
from verbkern.kernels.base import Kernel
from verbkern.kernels.blocks import Indexed, own_bytes
from verbkern.kernels.combined import Columns
from verbkern.runtime import in_batches, thread_count
from verbkern.storage.archive import Archive, require
from verbkern.svm.solvers import DecisionFunction
from verbkern.syntax.forest import starts

# Prediction computes about this many kernel values at a time, at most.
_BLOCK_VALUES = 2**24
# The cost of setting up a Gram block, as a number of extra rows and of extra values.
_SETUP_ROWS, _SETUP_VALUES = 40, 20_000
# Up to _FEW examples are predicted one by one, and the merged support vectors of the latest sets of
# classes are cached for that, up to this many bytes.
_FEW, _MOST_MERGED_BYTES = 8, 2**27
_caching = threading.Lock()
_LARGE = 10_000  # Indexing this many support examples takes a noticeable part of a second.


class SupportSet:
    """A fitted kernel, named decision functions, and the support examples that they share.

    Each function's `support` holds places in `examples`, so an example that supports several
    functions is stored once.
    """

    def __init__(
        self, kernel: Kernel, examples: Sequence[Any], functions: Mapping[str, DecisionFunction]
    ) -> None:
        self.kernel, self.examples, self.functions = kernel, examples, functions

    _indexed_in_parts = 0  # how many support examples `_part_for` has handed out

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

    def _part_for(self, names: Iterable[str]) -> SupportSet:
        """Return a set with only some functions, if that is quicker than indexing all the support.

        Once the parts have cost half as much as the whole, the whole is indexed and kept.
        """
        if len(self.examples) < _LARGE or "indexed_examples" in vars(self):
            return self
        used, functions = self.renumber({name: self.functions[name] for name in names})
        self._indexed_in_parts += len(used)
        if self._indexed_in_parts > len(self.examples) / 2:
            return self
        if isinstance(self.examples, Columns):
            return SupportSet(self.kernel, self.examples.take(used), functions)
        return SupportSet(self.kernel, [self.examples[n] for n in used.tolist()], functions)

    @cached_property
    def _cache(self) -> LRUCache[tuple[str, ...], tuple[Indexed, np.ndarray, int]]:
        return LRUCache(_MOST_MERGED_BYTES, itemgetter(2))

    def _against_merged(self, names: tuple[str, ...], example: Indexed) -> np.ndarray:
        """Return the functions' kernel terms for one example, and keep their support prepared."""
        with _caching:
            known = self._cache.get(names)
        support, weights = known[:2] if known else self._merge(names)
        values = np.einsum("ms,s->m", weights, support.against(example)[:, 0])
        # The size is taken only now, as the comparison has added its plan to `support`.
        if not known and (size := own_bytes(support) + weights.nbytes) <= _MOST_MERGED_BYTES:
            with _caching:
                self._cache[names] = support, weights, size
        return values

    @cached_property
    def _all_merged(self) -> tuple[Indexed, np.ndarray]:
        return self._merge(tuple(map(str, range(len(self.functions)))))

    def _merge(self, names: tuple[str, ...]) -> tuple[Indexed, np.ndarray]:
        """Return the union of some functions' support, and weights of shape (functions, union)."""
        used, functions = self.renumber({name: self.functions[name] for name in names})
        weights = np.zeros((len(names), len(used)))
        for row, name in zip(weights, names, strict=True):
            row[functions[name].support] = functions[name].dual_coef
        return self.indexed_examples.take(used), weights

    def combined(self, signs: Mapping[str, int]) -> tuple[list[int], np.ndarray]:
        """Add up functions, each times its sign. Return the examples used, and their weights."""
        total = np.zeros(len(self.examples))
        for name, sign in signs.items():
            total[self.functions[name].support] += sign * self.functions[name].dual_coef
        return np.flatnonzero(total).tolist(), total[total != 0]

    def kernel_values(self, name: str, example: Any) -> np.ndarray:
        """Return the kernel between one example and a function's support."""
        support = self.indexed_examples.take(self.functions[name].support)
        return self.index([example]).against(support)[0]

    def index(self, examples: Sequence[Any]) -> Indexed:
        """Prepare new examples for comparison with the support examples."""
        return self.kernel.index_like(self.indexed_examples, examples)

    def margins(
        self, examples: Sequence[Any], wanted: Mapping[str, Sequence[int]]
    ) -> list[dict[str, float]]:
        """Return, for each example, its margin under each function that is wanted for it.

        `wanted` maps a function's name to positions in `examples`. A verb has few candidate
        classes, so this is far less work than `all_margins`.
        """
        margins: list[dict[str, float]] = [{} for _ in examples]
        for name, positions in wanted.items():
            for position in positions:
                margins[position][name] = self.functions[name].intercept
        if trained := {
            name: at for name, at in wanted.items() if len(self.functions[name].support)
        }:
            part = self._part_for(trained)
            add = part._add_for_few if len(examples) <= _FEW else part._add_for_many
            add(part.index(examples), trained, margins)
        return margins

    def _add_for_few(
        self, indexed: Indexed, wanted: Mapping[str, Sequence[int]], margins: list[dict[str, float]]
    ) -> None:
        """Add the kernel terms to `margins`, one example at a time.

        A verb's candidate classes share most of their support vectors. Their union is prepared once
        and cached, so the next example of that verb is quick.
        """
        for position, found in enumerate(margins):
            if names := tuple(name for name in sorted(found) if name in wanted):
                values = self._against_merged(names, indexed.take(np.array([position])))
                for name, value in zip(names, values.tolist(), strict=True):
                    found[name] += value

    def _add_for_many(
        self, indexed: Indexed, wanted: Mapping[str, Sequence[int]], margins: list[dict[str, float]]
    ) -> None:
        """Add the kernel terms to `margins`, with one Gram block for each batch of functions.

        The engine spends more on preparing a row than a column. The examples are usually fewer than
        the support vectors, so they are the rows.
        """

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

        list(in_batches(add, list(self._packed(wanted)), thread_count(self.kernel.n_jobs)))

    def _packed(self, wanted: Mapping[str, Sequence[int]]) -> Iterator[tuple[str, ...]]:
        """Batch functions together where one larger Gram block costs less than one for each."""
        names: list[str] = []
        rows: set[int] = set()
        columns: set[int] = set()
        for name, positions in wanted.items():  # a verb's candidates come one after another
            ours = set(positions), set(self.functions[name].support.tolist())
            joined = rows | ours[0], columns | ours[1]
            if names and _cost(*joined) > _cost(rows, columns) + _cost(*ours):
                yield tuple(names)
                names, joined = [], ours
            names.append(name)
            rows, columns = joined
        yield tuple(names)

    def all_margins(self, examples: Sequence[Any]) -> np.ndarray:
        """Return margins of shape (examples, functions), where those are named 0, 1, 2, ..."""
        intercepts = [self.functions[str(n)].intercept for n in range(len(self.functions))]
        margins = np.tile(intercepts, (len(examples), 1))
        if not self.examples:
            return margins
        support, weights = self._all_merged
        step = _BLOCK_VALUES // len(self.examples) + 1
        for part in progress.slices(len(examples), step, "Predicting"):
            margins[part] += (
                weights @ support.against(self.index(examples[part]), self.kernel.n_jobs)
            ).T
        return margins

    def __getstate__(self) -> dict[str, Any]:
        """Leave the caches out of a pickle. They are rebuilt on first use."""
        return {"kernel": self.kernel, "examples": self.examples, "functions": self.functions}


def _cost(rows: Sized, columns: Sized) -> int:
    """Estimate the work of a Gram block, in kernel values."""
    return (len(rows) + _SETUP_ROWS) * len(columns) + _SETUP_VALUES


def store_functions(functions: Mapping[str, DecisionFunction]) -> Archive:
    """Store decision functions, with their arrays joined end to end.

    A class that can never win has the intercept −∞. JSON has no infinity, so it is stored as null.
    """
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
    """Read what `store_functions` wrote, and check it against the number of support examples."""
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
