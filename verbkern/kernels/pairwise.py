"""Δ for all the nodes of one pair of trees, in float64: the self-kernels that normalise."""

from __future__ import annotations

import numpy as np

from verbkern.kernels.jit import entry_point, hot
from verbkern.kernels.nodes import NOTHING, Nodes
from verbkern.kernels.recurrence import Rule, Steps, state_rows, walk
from verbkern.kernels.sharing import share_subtrees


@hot
def _cosine(vectors: np.ndarray, a: int, b: int) -> float:
    if a == b:
        return 1.0
    total = 0.0
    for dimension in range(vectors.shape[1]):
        total += vectors[a, dimension] * vectors[b, dimension]
    return total


@entry_point
def self_kernels(
    rule: Rule, nodes: Nodes, vectors: np.ndarray, first_tree: int, out: np.ndarray
) -> None:
    """Write K(t, t) to `out` for consecutive trees."""
    for tree in range(first_tree, first_tree + len(out)):
        shared = share_subtrees(nodes, nodes.tree_start[tree], nodes.tree_start[tree + 1])
        count, start, child, widest = len(shared.example), shared.child_start, shared.child, 0
        uses, group = np.zeros(count + 1, np.int32), np.zeros(count + 1, np.int32)
        for subtree in shared.subtree:
            uses[subtree] += 1
        for u in range(count):
            group[u], widest = nodes.group[shared.example[u]], max(widest, start[u + 1] - start[u])
        group[NOTHING] = NOTHING
        in_order = np.zeros(widest, np.int32)
        for i in range(widest):
            in_order[i] = i
        # Δ is symmetric: that of u with an earlier v is at u(u + 1)/2 + v.
        deltas, matches = np.empty(count * (count + 1) // 2), np.empty(widest * widest)
        state, values = np.empty(state_rows(rule, widest, widest)), np.empty(widest + 1)
        total = 0.0
        for u in range(count):
            for v in range(u + 1):
                if group[u] != group[v]:
                    continue
                arity, other = start[u + 1] - start[u], start[v + 1] - start[v]
                for i in range(arity):
                    for j in range(other):
                        a, b = child[start[u] + i], child[start[v] + j]
                        a, b = max(a, b), min(a, b)
                        nests = b != NOTHING and group[a] == group[b]
                        nests = nests and (rule.leaves_nest or shared.height[a] > 0)
                        matches[i * other + j] = deltas[a * (a + 1) // 2 + b] if nests else 0
                steps = Steps(in_order[:other], in_order[:other], other)
                walk(rule, arity, steps, matches, state, values)
                sigma = _cosine(
                    vectors, nodes.word[shared.example[u]], nodes.word[shared.example[v]]
                )
                delta = values[other] * sigma if sigma >= rule.threshold else 0.0
                deltas[u * (u + 1) // 2 + v] = delta
                if arity or rule.leaves_count:
                    total += delta * uses[u] * uses[v] * (1 if u == v else 2)
        out[tree - first_tree] = total / rule.unit
