"""Δ for two inner nodes, given Δ for their children.

PTK, SPTK and SK sum over subsequences of children (Equation 2 of the 2012 paper), and ST and SST
multiply over them. One side is a node with `arity` children, or a panel of such nodes in the lanes.
The other side is `Steps`, which spell out child lists one child at a time.
"""

from __future__ import annotations

from typing import NamedTuple

from verbkern.kernels.engine.jit import helper
from verbkern.kernels.engine.lanes import fill
from verbkern.kernels.engine.pointers import Pointer


class Rule(NamedTuple):
    """A kernel's constants. For inner nodes, Δ = σ · scale · (a sum or product over children)."""

    multiplies: bool  # a product over aligned children, not a sum over subsequences
    scale: float  # λ in ST and SST, and μ times `unit` in PTK
    constant: float  # added to the sum, or to each factor of the product
    gap_decay: float  # the factor for each child that a subsequence skips
    max_length: int  # the most children in a subsequence; 0 for no limit
    leaf_with_leaf: float  # Δ / σ for two leaves
    leaf_with_inner: float  # Δ / σ for a leaf and an inner node
    leaves_count: bool  # whether Δ for two leaves goes into the kernel's total
    leaves_nest: bool  # whether it goes into their parents' Δ
    threshold: float  # cosines under it count as 0
    unit: float  # the kernel is ΣΔ / unit; it is 1 except in the printed form

    def fits(self, least: float) -> bool:
        """Tell whether the smallest Δ of two matching nodes is at least `least`."""
        inner = self.scale * (self.constant or 1)  # A constant of 0 is exact, so it counts as 1.
        return min(inner or 1, self.leaf_with_leaf or 1, self.leaf_with_inner or 1) >= least


class Steps(NamedTuple):
    """Child lists as a trie in depth-first order, so that a shared start is computed once.

    Step s extends the latest list of `depth[s]` children by the child `entry[s]`. Its Δ with
    the other side's child i is `matches[i * entry_count + entry[s]]`.
    """

    size: int
    depth: Pointer
    entry: Pointer
    entry_count: int


@helper
def state_rows(rule: Rule, arity: int, deepest: int) -> int:
    """Return the size of the `state` that `walk` needs."""
    return (max(rule.max_length, 1) * arity + 1) * (deepest + 1)


@helper
def walk(
    rule: Rule, arity: int, steps: Steps, matches: Pointer, state: Pointer, out: Pointer
) -> None:
    """Write Δ / σ to `out[s + 1]` for the list that ends at step s, and to `out[0]` for a leaf.

    ST and SST only meet nodes with one production, whose children line up.

    The others compute Equation 2, in one pass for all lengths, or in one for each under a cap. The
    subsequence pairs that end at children (i, j) weigh Δ(i, j) · (1 + before), where `before` sums
    those that end before both, decayed by the gaps. For each depth, `state` holds the running total
    and, for each i, the decayed sum of the pairs that end at i.
    """
    decay, scale, constant = (
        fill(out, rule.gap_decay),
        fill(out, rule.scale),
        fill(out, rule.constant),
    )
    out[0], zero = fill(out, rule.leaf_with_inner if arity else rule.leaf_with_leaf), fill(out, 0)
    if arity == 0:
        for step in range(steps.size):
            out[step + 1] = fill(out, rule.leaf_with_inner)
        return
    if rule.multiplies:
        state[0] = scale
        for step in range(steps.size):
            depth = steps.depth[step]
            match = matches[depth * steps.entry_count + steps.entry[step]]
            out[step + 1] = state[depth + 1] = state[depth] * (constant + match)
        return
    stride, state[0] = max(rule.max_length, 1) * arity + 1, constant
    for place in range(1, stride):
        state[place] = zero
    for step in range(steps.size):
        old, column = state[steps.depth[step] * stride :], matches[steps.entry[step] :]
        new, total, before = old[stride:], old[0], zero
        if rule.max_length == 0:
            # Nothing ends before the first child, and nothing after the last needs its sums.
            ending = column[0]
            for i in range(1, arity):
                match, earlier = column[i * steps.entry_count], old[i]
                new[i], before = decay * earlier + ending, decay * before + earlier
                total, ending = total + ending, match * before + match
            total = total + ending
        for length in range(rule.max_length):
            before = zero if length else fill(out, 1)
            for i in range(arity):
                place = 1 + length * arity + i
                ending = column[i * steps.entry_count] * before
                if length:
                    before = decay * before + old[place - arity]
                new[place] = decay * old[place] + ending
                total = total + ending
        new[0], out[step + 1] = total, scale * total
