"""Trees as the engine sees them: flat arrays that say which nodes can match."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.syntax.forest import take_spans

# The group of a node that matches nothing, and the word of one that has no vector.
NOTHING = -1


class Nodes(NamedTuple):
    """The nodes of consecutive trees, each in preorder. Only nodes of one group can match."""

    label: np.ndarray  # a number for each distinct label
    arity: np.ndarray  # the number of children
    group: np.ndarray  # the match group, or NOTHING
    word: np.ndarray  # a row of the word vectors; a group has words for all its nodes or none
    tree_start: np.ndarray  # tree t is the nodes from tree_start[t] up to tree_start[t + 1]

    @property
    def tree_count(self) -> int:
        return len(self.tree_start) - 1

    def between(self, first_tree: int, stop_tree: int) -> Nodes:
        """Return a range of trees, sharing the nodes' memory."""
        bounds = self.tree_start[first_tree : stop_tree + 1]
        return self._select(slice(bounds[0], bounds[-1]), bounds - bounds[0])

    def take(self, trees: np.ndarray) -> Nodes:
        """Return copies of the trees at these places."""
        return self._select(*take_spans(self.tree_start, trees))

    def _select(self, nodes: slice | np.ndarray, tree_start: np.ndarray) -> Nodes:
        return Nodes(
            self.label[nodes], self.arity[nodes], self.group[nodes], self.word[nodes], tree_start
        )


class FlatTrees(NamedTuple):
    """Nodes, with the unit-length vectors that their words point to."""

    nodes: Nodes
    vectors: np.ndarray

    def take(self, trees: np.ndarray) -> FlatTrees:
        return FlatTrees(self.nodes.take(trees), self.vectors)
