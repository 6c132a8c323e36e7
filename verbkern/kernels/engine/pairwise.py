"""The self-kernels K(t, t) that normalisation divides by, one tree at a time and in float64."""

from __future__ import annotations

import numpy as np

from verbkern.kernels.engine.jit import entry_point, helper
from verbkern.kernels.engine.lanes import LANES, as_lanes, fill
from verbkern.kernels.engine.nodes import NOTHING, Nodes
from verbkern.kernels.engine.numbering import in_order, new_table
from verbkern.kernels.engine.pointers import Pointer, open_pool, pointer, zeros
from verbkern.kernels.engine.recurrence import Rule, Steps, walk
from verbkern.kernels.engine.sharing import share_subtrees


@helper
def _dot(ours: Pointer, theirs: Pointer, width: int, scale: float, space: Pointer) -> float:
    """Return the dot product of two vectors, times `scale`. `space` has room for a lane row."""
    sums, total = fill(as_lanes(ours), 0), 0.0
    for row in range(width // LANES):
        sums = sums + as_lanes(ours)[row] * as_lanes(theirs)[row]
    as_lanes(space)[0] = sums
    for lane in range(LANES):
        total += space[lane]
    for dimension in range(width // LANES * LANES, width):
        total += ours[dimension] * theirs[dimension]
    return total * scale


def space_needed(rule: Rule, nodes: int, widest: int) -> int:
    """Return the size of the `space` that `self_kernels` needs for the largest and widest tree."""
    return (max(rule.max_length, 1) + 1) * (widest + 1) ** 2 + nodes * (nodes + 1) // 2 + 1


@entry_point
def self_kernels(
    rule: Rule,
    nodes: Nodes,
    first: int,
    widest: int,
    memory: np.ndarray,
    lane_row: np.ndarray,
    space: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write K(t, t) to `out` for the trees from `first` on. No node has over `widest` children."""
    tree_start, key, word = (
        pointer(nodes.tree_start)[first:],
        pointer(nodes.key),
        pointer(nodes.word),
    )
    vectors, inverse, width = (
        pointer(nodes.vectors),
        pointer(nodes.inverse_length),
        nodes.vectors.shape[1],
    )
    values = pointer(space)
    matches = values[widest + 1 :]
    state = matches[widest * widest :]
    # Δ is symmetric: that of u with an earlier v is at u(u + 1)/2 + v.
    deltas = state[(max(rule.max_length, 1) * widest + 1) * (widest + 1) :]
    for tree in range(len(out)):
        pool, size = open_pool(memory), tree_start[tree + 1] - tree_start[tree]
        code, order = pointer(nodes.code)[tree_start[tree] :], in_order(min(widest, size), pool)
        shared = share_subtrees(rule, code, size, key, word, new_table(size, pool), True, pool)
        start, child, group, total = shared.child_start, shared.child, shared.group, 0.0
        # Each subtree links to the one before it in its group. The links count from 1.
        uses, latest, link = zeros(pool, size + 1), zeros(pool, size), zeros(pool, size)
        for node in range(size):
            uses[shared.subtree[node] + 1] += 1
        for u in range(shared.size):
            link[u], latest[group[u]], v = latest[group[u]], u + 1, u
            while v >= 0:
                arity, other = start[u + 1] - start[u], start[v + 1] - start[v]
                for i in range(arity):
                    for j in range(other):
                        a, b = child[start[u] + i], child[start[v] + j]
                        a, b = max(a, b), min(a, b)
                        nests = b != NOTHING and group[a] == group[b]
                        nests = nests and (rule.leaves_nest or shared.height[a] > 0)
                        matches[i * other + j] = deltas[a * (a + 1) // 2 + b] if nests else 0.0
                walk(rule, arity, Steps(other, order, order, other), matches, state, values)
                a, b, sigma = shared.word[u], shared.word[v], 1.0
                if a >= 0 and len(nodes.inverse_length) == 0:
                    sigma = float(vectors[a * width + b])
                elif a >= 0 and a != b:
                    scale = float(inverse[a]) * float(inverse[b])
                    sigma = _dot(
                        vectors[a * width :], vectors[b * width :], width, scale, pointer(lane_row)
                    )
                delta = values[other] * sigma if sigma >= rule.threshold else 0.0
                deltas[u * (u + 1) // 2 + v] = delta
                if arity or rule.leaves_count:
                    total += delta * uses[u + 1] * uses[v + 1] * (1 if u == v else 2)
                v = link[v] - 1
        pointer(out)[tree] = total / rule.unit
