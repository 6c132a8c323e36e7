"""Many trees as flat arrays, the form that the kernel engine and model files use."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from verbkern.syntax.label_table import ARITY_BITS, LabelTable, current_table
from verbkern.syntax.tree import MAX_CHILDREN, MAX_NODES, Tree

_ARITY = (1 << ARITY_BITS) - 1


@dataclass(slots=True)
class PackedTrees:
    """The codes of all nodes, tree after tree and each in preorder, under one table of labels."""

    table: LabelTable
    code: np.ndarray
    tree_start: np.ndarray  # tree t is nodes tree_start[t] to tree_start[t + 1]

    @classmethod
    def of(cls, trees: Sequence[Tree] | PackedTrees) -> PackedTrees:
        if isinstance(trees, PackedTrees):
            return trees
        table = trees[0]._table if trees else current_table()
        codes = [tree._code for tree in trees if tree._table is table]
        is_mixed = len(codes) < len(trees)
        codes = [tree._code for tree in trees] if is_mixed else codes
        ends = array("q", accumulate([len(code) >> 3 for code in codes], initial=0))
        packed = cls(
            table, np.frombuffer(bytearray().join(codes), np.int64), np.frombuffer(ends, np.int64)
        )
        return packed._renumbered(trees) if is_mixed else packed

    def _renumbered(self, trees: Sequence[Tree]) -> PackedTrees:
        """Bring trees that were made under several tables to the current one."""
        table, by_table = current_table(), defaultdict(list)
        for place, tree in enumerate(trees):
            if tree._table is not table:
                by_table[id(tree._table)].append(place)
        for places in by_table.values():
            nodes, names = (
                take_spans(self.tree_start, np.array(places))[0],
                trees[places[0]]._table.names,
            )
            used, label = np.unique(self.code[nodes] >> ARITY_BITS, return_inverse=True)
            new = np.array([table[names[number]] for number in used.tolist()])
            self.code[nodes] = new[label] + (self.code[nodes] & _ARITY)
        return PackedTrees(table, self.code, self.tree_start)

    def __len__(self) -> int:
        return len(self.tree_start) - 1

    def __iter__(self) -> Iterator[Tree]:
        code, bounds = self.code.tobytes(), (8 * self.tree_start).tolist()
        return (Tree._from_code(self.table, code[first:stop]) for first, stop in pairwise(bounds))

    def __getitem__(self, chosen: Any) -> Any:
        """Return the tree at a place or, for an array of places, those trees still packed."""
        if isinstance(chosen, np.ndarray):
            nodes, tree_start = take_spans(self.tree_start, chosen)
            return PackedTrees(self.table, self.code[nodes], tree_start)
        span = slice(self.tree_start[chosen], self.tree_start[chosen + 1])
        return Tree._from_code(self.table, self.code[span].tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return Forest.packed, (self.forest(),)  # The table holds other trees' labels too.

    def forest(self) -> Forest:
        """Number the labels afresh, in the order in which these trees first have them."""
        used, first, label = np.unique(
            self.code >> ARITY_BITS, return_index=True, return_inverse=True
        )
        order = first.argsort()
        names = [self.table.names[number] for number in used[order].tolist()]
        arity = (self.code & _ARITY).astype(np.int32)
        return Forest(names, order.argsort().astype(np.int32)[label], arity, self.tree_start)


class Forest(NamedTuple):
    """The nodes of some trees with a list of their own labels, as a model file holds them."""

    names: list[str]  # the distinct labels
    label: np.ndarray  # each node's index into `names`
    arity: np.ndarray
    tree_start: np.ndarray

    @classmethod
    def from_trees(cls, trees: Sequence[Tree]) -> Forest:
        return PackedTrees.of(trees).forest()

    def codes(self) -> np.ndarray:
        """Return the nodes' codes, with the labels numbered as in `names`."""
        return (self.label.astype(np.int64) << ARITY_BITS) + self.arity

    def packed(self) -> PackedTrees:
        table = current_table()
        leaves = np.array(list(map(table.__getitem__, self.names)), np.int64)
        return PackedTrees(table, leaves[self.label] + self.arity, self.tree_start)

    def is_well_formed(self) -> bool:
        """Tell whether the arrays describe trees. Compiled code does not check this itself."""
        label, arity, tree_start = self.label, self.arity, self.tree_start
        sizes = np.diff(tree_start)
        if tree_start[:1].tolist() != [0] or not tree_start[-1] == len(label) == len(arity):
            return False
        if ((sizes < 1) | (sizes > MAX_NODES)).any() or (
            (arity < 0) | (arity > MAX_CHILDREN)
        ).any():
            return False
        if ((label < 0) | (label >= len(self.names))).any():
            return False
        # Each node adds its children to the count of nodes still expected, and takes one away for
        # itself. That count must reach 0 at each tree's last node, and nowhere else.
        to_come = np.cumsum(arity - 1) + np.repeat(np.arange(1, len(sizes) + 1), sizes)
        return np.array_equal(np.flatnonzero(to_come <= 0), tree_start[1:] - 1)


def starts(sizes: np.ndarray) -> np.ndarray:
    """Return the offsets of consecutive spans with these sizes, with the total at the end."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=bounds[1:])
    return bounds


def take_spans(start: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Select spans by number, from the offsets `start`.

    Return the indices of their items, in the order of `chosen`, and their offsets among those.
    """
    sizes = start[chosen + 1] - start[chosen]
    new_start = starts(sizes)
    return np.arange(new_start[-1]) + (start[chosen] - new_start[:-1]).repeat(sizes), new_start
