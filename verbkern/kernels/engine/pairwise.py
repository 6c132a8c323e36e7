"""The self-kernels K(t, t) that normalisation divides by, one tree at a time and in float64."""

from __future__ import annotations

import numpy as np

from verbkern.kernels.engine.jit import entry_point, helper, zeros
from verbkern.kernels.engine.nodes import NOTHING, Nodes
from verbkern.kernels.engine.recurrence import Rule, Steps, state_rows, walk
from verbkern.kernels.engine.sharing import share_subtrees


@helper
def _cosine(vectors: np.ndarray, a: int, b: int) -> float:
    if a == b:
        return 1.0
    total = 0.0
    for dimension in range(vectors.shape[1]):
        total += vectors[a, dimension] * vectors[b, dimension]
    return total


def space_needed(rule: Rule, nodes: int, widest: int) -> int:
    """Return the size of the `space` that `self_kernels` needs for the largest and widest tree."""
    return (max(rule.max_length, 1) + 1) * (widest + 1) ** 2 + nodes * (nodes + 1) // 2 + 1


@entry_point
def self_kernels(
    rule: Rule,
    nodes: Nodes,
    vectors: np.ndarray,
    pool: np.ndarray,
    space: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write K(t, t) to `out` for each tree."""
    for tree in range(len(out)):
        pool[0] = 0
        shared = share_subtrees(nodes, nodes.tree_start[tree], nodes.tree_start[tree + 1], pool)
        count, start, child, widest = len(shared.example), shared.child_start, shared.child, 0
        uses, group = zeros(pool, count + 1), zeros(pool, count + 1)
        for subtree in shared.subtree:
            uses[subtree] += 1
        for u in range(count):
            group[u], widest = nodes.group[shared.example[u]], max(widest, start[u + 1] - start[u])
        group[NOTHING] = NOTHING
        in_order = zeros(pool, widest)
        for i in range(widest):
            in_order[i] = i
        # Δ is symmetric: that of u with an earlier v is at u(u + 1)/2 + v.
        values, matches = space[: widest + 1], space[widest + 1 :]
        state = matches[widest * widest :]
        deltas = state[state_rows(rule, widest, widest) :]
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
        out[tree] = total / rule.unit
