"""A kernel's feature space over some trees: how fragments grow, and what each step weighs.

A fragment's *feature value* in a tree sums, over the places where it occurs, a product of one
factor for each of its nodes and one decay for each gap. Two trees' kernel is the dot product of
those values, where in SPTK a word also meets other words, by their cosine.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.kernels.engine.jit import entry_point
from verbkern.kernels.engine.nodes import NOTHING, Nodes
from verbkern.kernels.tree import TreeKernel
from verbkern.syntax import labels
from verbkern.syntax.forest import starts
from verbkern.syntax.tree import Tree


class Shape(NamedTuple):
    """Arrays over all nodes. Node n has the children `child[child_start[n]:child_start[n + 1]]`."""

    child_start: np.ndarray
    child: np.ndarray
    slot: np.ndarray  # a node's own place in `child`
    stop: np.ndarray  # the node after its subtree


class FragmentSpace:
    """For ST, a fragment is one node, which stands for its subtree. For SST its nodes stand for
    productions. With `words` off, fragments that differ only in their words are one.
    """

    def __init__(self, kernel: TreeKernel, trees: Sequence[Tree], words: bool = True) -> None:
        definition = kernel._definition()
        if kernel.printed_form and "printed_form" in definition.parameters:
            raise VerbkernError("fragments are not defined for --printed-form kernels")
        forest, self.kind, self.rule = kernel._forest(trees), definition.fragments, kernel._rule()
        indexed = kernel._index_forest(forest)
        self.tree_scale = indexed.side.scale(self.rule)
        if not words:
            forest = forest._replace(names=list(map(labels.anonymous, forest.names)))
            indexed = kernel._index_forest(forest, smoothed=False, normalize=False)
        nodes, self.vectors = indexed.side.flat
        self.forest, self.word = forest, nodes.word
        self.tree = np.arange(nodes.tree_count).repeat(np.diff(nodes.tree_start))
        self.is_target = np.array([*map(labels.is_target, forest.names)], bool)[nodes.label]
        child_start = starts(nodes.arity)
        self.shape = Shape(
            child_start,
            np.empty(child_start[-1], np.int64),
            *np.zeros((2, len(self.tree)), np.int64),
        )
        _link(nodes.arity, self.shape, np.empty(len(self.tree), np.int64))

        self.group, is_leaf = nodes.group.astype(np.int64), nodes.arity == 0
        self.gap_decay, self.first_child_factor = 1.0, 1.0
        if self.rule.multiplies:
            self._weigh_productions(nodes)
        else:
            # Alone a node has λ√μ. Its first child takes the place of that λ.
            self.gap_decay, self.first_child_factor = kernel.lam, 1 / kernel.lam
            self.factor = (
                kernel.lam
                * math.sqrt(kernel.mu)
                * np.where(is_leaf, math.sqrt(kernel.leaf_weight), 1)
            )
            self.child_key = self.group
            if not words and not definition.is_flat:  # under its tag, `*` says nothing
                anonymous = np.array([*map(labels.is_lexical, forest.names)], bool)[nodes.label]
                only_child = np.roll(nodes.arity, 1) == 1
                tagged = np.roll(~anonymous, 1) & only_child
                self.group[anonymous & is_leaf & tagged & ~self.is_target] = NOTHING
        self.growth, self.growth_after = np.ones((2, len(self.tree)))
        if not self.rule.multiplies:
            _bound_growth(
                self.shape, self.group, self.factor, kernel.lam, self.growth, self.growth_after
            )

    def _weigh_productions(self, nodes: Nodes) -> None:
        shape, is_leaf = self.shape, nodes.arity == 0
        self.factor = np.sqrt(np.where(is_leaf, self.rule.leaf_with_leaf, self.rule.scale))
        self.group[(self.factor == 0) | (is_leaf & (not self.rule.leaves_count))] = NOTHING
        self.child_key = np.full(len(is_leaf), NOTHING)
        if self.kind == "subtree":
            inner = starts(~is_leaf)
            self.factor = self.factor ** (inner[shape.stop] - inner[:-1])
            symbols, numbers = list(map(labels.typed, self.forest.names)), dict[object, int]()
            for node in np.flatnonzero(~is_leaf)[::-1].tolist():
                below = shape.child[shape.child_start[node] : shape.child_start[node + 1]]
                key = (symbols[nodes.label[node]], nodes.group[node], *self.group[below].tolist())
                self.group[node] = numbers.setdefault(key, len(numbers))
        elif self.kind == "productions":  # a production grows at a given child
            position = np.arange(len(shape.child)) - shape.child_start[:-1].repeat(nodes.arity)
            keys = self.group[shape.child] * (nodes.arity.max(initial=0) + 1) + position
            self.child_key[shape.child] = np.where(is_leaf[shape.child], NOTHING, keys)

    @cached_property
    def most_negative(self) -> float:
        """The size of the most negative σ, by which a tree can count against its own sign."""
        lowest, smoothed = 0.0, self.word != NOTHING
        for group in np.unique(self.group[smoothed]):
            vectors = self.vectors[np.unique(self.word[smoothed & (self.group == group)])]
            for first in range(0, len(vectors), 1000):
                lowest = min(
                    lowest, float((vectors[first : first + 1000] @ vectors[first:].T).min())
                )
        return -min(max(lowest, self.rule.threshold), 0)

    def covered(self, nodes: Sequence[int]) -> list[int]:
        """Return, in preorder, all the nodes that an occurrence of a fragment takes in."""
        shape = self.shape
        if self.kind == "subtree":
            return list(range(nodes[0], shape.stop[nodes[0]]))
        spans = [shape.child[shape.child_start[n] : shape.child_start[n + 1]] for n in nodes]
        return (
            sorted({*nodes, *np.concatenate(spans).tolist()})
            if self.kind == "productions"
            else list(nodes)
        )

    def fragment(self, covered: Sequence[int]) -> Tree:
        shape, inside, forest = self.shape, set(covered), self.forest
        below = (
            shape.child[shape.child_start[n] : shape.child_start[n + 1]].tolist() for n in covered
        )
        arities = [len(inside.intersection(children)) for children in below]
        return Tree.from_preorder([forest.names[forest.label[n]] for n in covered], arities)


@entry_point
def _link(arity: np.ndarray, shape: Shape, stack: np.ndarray) -> None:
    top = 0
    for node in range(len(arity) - 1, -1, -1):
        shape.stop[node] = node + 1
        for slot in range(shape.child_start[node], shape.child_start[node + 1]):
            top -= 1
            child = shape.child[slot] = stack[top]
            shape.slot[child], shape.stop[node] = slot, shape.stop[child]
        stack[top] = node
        top += 1


@entry_point
def _bound_growth(
    shape: Shape,
    group: np.ndarray,
    factor: np.ndarray,
    decay: float,
    under: np.ndarray,
    after: np.ndarray,
) -> None:
    """Bound how much a feature value can grow by adding nodes under a node, or siblings after it.

    It can exceed 1, since one larger fragment may occur in several ways.
    """
    for node in range(len(group) - 1, -1, -1):
        first, stop = shape.child_start[node], shape.child_start[node + 1]
        for last in range(stop - 1, first - 2, -1):
            best = 1.0
            for slot in range(last + 1, stop):
                total, gaps = 0.0, decay ** (slot - last - 1) if last >= first else 1 / decay
                if gaps < 1e-12:
                    break
                for other in range(slot, stop):
                    child = shape.child[other]
                    if group[child] == group[shape.child[slot]]:
                        total += gaps * factor[child] * under[child] * after[child]
                    gaps *= decay if last >= first else 1.0
                best = max(best, total)
            if last >= first:
                after[shape.child[last]] = best
            else:
                under[node] = best
