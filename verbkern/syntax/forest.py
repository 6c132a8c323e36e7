"""Many trees as flat arrays, the form that the kernel engine and model files use."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from verbkern.syntax.tree import Tree


class Forest(NamedTuple):
    """The nodes of all trees, tree after tree and each in preorder."""

    names: list[str]  # the distinct labels
    label: np.ndarray  # each node's index into `names`
    arity: np.ndarray
    tree_start: np.ndarray  # tree t is nodes tree_start[t] to tree_start[t + 1]

    @classmethod
    def from_trees(cls, trees: Sequence[Tree]) -> Forest:
        labels = [tree.labels for tree in trees]
        tree_start = starts(np.fromiter(map(len, labels), np.int64, len(labels)))
        numbers: dict[str, int] = defaultdict(count().__next__)
        numbered = map(numbers.__getitem__, chain.from_iterable(labels))
        label = np.fromiter(numbered, np.int32, tree_start[-1])
        arities = chain.from_iterable([tree.arities for tree in trees])
        return cls(list(numbers), label, np.fromiter(arities, np.int32, len(label)), tree_start)

    def tree(self, number: int) -> Tree:
        span = slice(*self.tree_start[number : number + 2].tolist())
        labels = list(map(self.names.__getitem__, self.label[span].tolist()))
        return Tree.from_preorder(labels, self.arity[span].tolist())

    def trees(self) -> list[Tree]:
        labels = np.array(self.names, dtype=object)[self.label].tolist()
        arities, bounds = self.arity.tolist(), self.tree_start.tolist()
        spans = map(slice, bounds, bounds[1:])
        return [Tree.from_preorder(labels[span], arities[span]) for span in spans]

    def is_well_formed(self) -> bool:
        """Tell whether the arrays describe trees. Compiled code does not check this itself."""
        label, arity, tree_start = self.label, self.arity, self.tree_start
        sizes = np.diff(tree_start)
        if tree_start[:1].tolist() != [0] or not tree_start[-1] == len(label) == len(arity):
            return False
        if (sizes < 1).any() or (arity < 0).any():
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
