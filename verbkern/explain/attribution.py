"""Each node's part in a margin, when every fragment's part is split evenly among its nodes."""

from __future__ import annotations

from typing import Any

import numpy as np

from verbkern.explain.fragments import WeightedTrees
from verbkern.kernels.engine.gram import Engine, Side
from verbkern.kernels.engine.nodes import NOTHING, UNMATCHABLE
from verbkern.syntax.label_table import ARITY_BITS

# The most points of Gauss-Legendre quadrature. It is exact for fragments of up to twice as many
# nodes.
_MOST_POINTS = 16
# Callers do not divide larger trees among their nodes, since the work grows with the square of a
# tree's size. Real verbs' trees have far fewer nodes.
MAX_NODES = 750


def node_contributions(source: WeightedTrees, example: Any) -> np.ndarray:
    """Return each node's share of the value that `source` gives to one tree.

    A fragment of n nodes should give 1 / n of its value to each, but fragments are too many to
    list. Instead, every node's factor in the kernel is multiplied by t, which multiplies such a
    fragment by tⁿ. Making one node unmatchable removes exactly the fragments that contain it. That
    loss, divided by t and integrated from 0 to 1, is the node's share, since tⁿ / t integrates to 1
    / n.
    """
    support, weights = source.kernel.index(source.trees), source.weights
    tree = source.kernel.index_like(support, [example])
    rule, nodes, size = support.rule, tree.side.nodes, len(tree.side.nodes.code)
    gated = np.flatnonzero((tree.groups() != NOTHING) & ((nodes.arity > 0) | rule.leaves_count))
    # Make a copy of the tree for each node, with that node unmatchable, and a last one intact. The
    # node gets a twin of its label with the same key, so that its parent's production stays.
    copies = tree.side.take(rule, np.zeros(len(gated) + 1, np.int64))
    twins = len(nodes.key) + np.arange(len(gated))
    copies.nodes.code[np.arange(len(gated)) * size + gated] = (twins << ARITY_BITS) + nodes.arity[
        gated
    ]
    key = np.concatenate([nodes.key, nodes.key[nodes.label[gated]]])
    word = np.pad(nodes.word, (0, len(gated)), constant_values=UNMATCHABLE)
    copies = copies._replace(nodes=copies.nodes._replace(key=key, word=word))
    plan = list(Engine(rule).row_blocks(support.side.nodes))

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
