"""Take an SVM's margin apart: among the terms of its kernel, the nodes of a tree, and examples."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from verbkern.explain.attribution import MAX_NODES, node_contributions
from verbkern.explain.fragments import Fragment, WeightedTrees, fired_fragments
from verbkern.explain.search import NoFragments
from verbkern.kernels.tree import TreeKernel
from verbkern.syntax.tree import Tree

# An explanation shows this many fragments of each tree, and this many similar support examples.
_FRAGMENTS, _NEIGHBOURS = 4, 5


def whole_value(source: WeightedTrees, example: Any) -> float:
    """Return what one term of a kernel adds to an example's margin."""
    return float(source.weights @ source.kernel(source.trees, [example])[:, 0])


def node_values(source: WeightedTrees, example: Any, tree: Tree) -> list[tuple[int | None, float]]:
    """Divide a term's value among the nodes of `tree`, where None stands for a dummy root.

    The list is empty if the term is not a tree kernel, or the tree is too large to divide.
    """
    nodes = source.kernel._compared_nodes(tree) if isinstance(source.kernel, TreeKernel) else []
    if not 0 < len(nodes) <= MAX_NODES:
        return []
    return list(zip(nodes, node_contributions(source, example).tolist(), strict=True))


def top_fragments(source: WeightedTrees, tree: Tree, text: str) -> list[Fragment]:
    """Return the fragments of a tree that move its margin most, if they can be listed."""
    with suppress(NoFragments):
        return fired_fragments(source, tree, text, _FRAGMENTS, 2)
    return []


def nearest(values: np.ndarray) -> Sequence[int]:
    """Return the places of the largest kernel values."""
    return np.argsort(-values, kind="stable")[:_NEIGHBOURS].tolist()
