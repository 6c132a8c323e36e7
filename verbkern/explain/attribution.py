"""Each node's part in a margin, when every fragment's part is split evenly among its nodes."""

from __future__ import annotations

from typing import Any

import numpy as np

from verbkern.explain.fragments import WeightedTrees
from verbkern.kernels.engine.gram import Engine, Side
from verbkern.kernels.engine.nodes import NOTHING

# The quadrature is exact for fragments of up to twice as many nodes.
_MOST_POINTS = 16
# The work grows with the square of a tree's size. Real verbs' trees have far fewer nodes.
MAX_NODES = 750


def node_contributions(source: WeightedTrees, example: Any) -> np.ndarray:
    """Return each node's part in the value of `source` at one tree.

    Scale every node's factor by t, and a fragment of n nodes scales by tⁿ. Switching one node off
    removes the fragments that hold it, and the integral of tⁿ / t from 0 to 1 is 1 / n.
    """
    support, weights = source.kernel.index(source.trees), source.weights
    tree = source.kernel.index_like(support, [example])
    rule, size = support.rule, len(tree.side.flat.nodes.label)
    nodes = tree.side.flat.nodes
    gated = np.flatnonzero((nodes.group != NOTHING) & ((nodes.arity > 0) | rule.leaves_count))
    copies = tree.side.take(np.zeros(len(gated) + 1, np.int64))  # the last one stays whole
    copies.flat.nodes.group[np.arange(len(gated)) * size + gated] = NOTHING
    plan = list(Engine(rule).row_blocks(support.side))

    def margins(t: float, columns: Side) -> np.ndarray:
        leaf = t if rule.leaves_count else 1.0
        scaled = rule._replace(
            scale=rule.scale * t,
            leaf_with_leaf=rule.leaf_with_leaf * leaf,
            leaf_with_inner=rule.leaf_with_inner * leaf,
        )
        return np.einsum("s,st->t", weights, Engine(scaled).matrix(support.side, columns, plan))

    parts = np.zeros(size)
    points, shares = np.polynomial.legendre.leggauss(min(len(gated) // 2 + 1, _MOST_POINTS))
    for t, share in zip(((points + 1) / 2).tolist(), shares / 2, strict=True):
        values = margins(t, copies)
        parts[gated] += share * (values[-1] - values[:-1]) / t
    return parts
