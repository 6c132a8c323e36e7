"""Δ for two inner nodes, given Δ for their children.

PTK, SPTK and SK sum over subsequences of children (Equation 2 of the 2012 paper), and ST and SST
multiply over them. One side is a node with `arity` children, or a panel of such nodes in the lanes.
The other side is `Steps`, which spell out child lists one child at a time.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.jit import helper, inlined
from verbkern.kernels.engine.lanes import fill, load, store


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
        smallest = self.scale * (self.constant or 1), self.leaf_with_leaf, self.leaf_with_inner
        return all(value >= least for value in smallest if value)


class Steps(NamedTuple):
    """Child lists as a trie in depth-first order, so that a shared start is computed once.

    Step s extends the latest list of `depth[s]` children by the child `entry[s]`. Its Δ with
    the other side's child i is `matches[i * entry_count + entry[s]]`.
    """

    depth: np.ndarray
    entry: np.ndarray
    entry_count: int


@helper
def state_rows(rule: Rule, arity: int, deepest: int) -> int:
    """Return the size of the `state` that `walk` needs."""
    return (max(rule.max_length, 1) * arity + 1) * (deepest + 1)


@inlined
def walk(
    rule: Rule, arity: int, steps: Steps, matches: np.ndarray, state: np.ndarray, out: np.ndarray
) -> None:
    """Write Δ / σ to `out[s + 1]` for the list that ends at step s, and to `out[0]` for a leaf."""
    store(out, 0, fill(out, rule.leaf_with_inner if arity else rule.leaf_with_leaf))
    if arity == 0:
        for step in range(len(steps.depth)):
            store(out, step + 1, fill(out, rule.leaf_with_inner))
    elif rule.multiplies:
        _multiply_children(rule, steps, matches, state, out)
    else:
        _sum_subsequences(rule, arity, steps, matches, state, out)


@helper
def _multiply_children(
    rule: Rule, steps: Steps, matches: np.ndarray, state: np.ndarray, out: np.ndarray
) -> None:
    """ST and SST. Only nodes with one production meet here, so their children line up."""
    constant = fill(out, rule.constant)
    store(state, 0, fill(out, rule.scale))
    for step in range(len(steps.depth)):
        depth = steps.depth[step]
        match = load(matches, depth * steps.entry_count + steps.entry[step])
        product = load(state, depth) * (constant + match)
        store(state, depth + 1, product)
        store(out, step + 1, product)


@helper
def _sum_subsequences(
    rule: Rule, arity: int, steps: Steps, matches: np.ndarray, state: np.ndarray, out: np.ndarray
) -> None:
    """Equation 2, in one pass for all lengths, or in one pass for each length under a cap.

    The subsequence pairs that end at children (i, j) weigh Δ(i, j) · (1 + before), where
    `before` sums those that end before both, decayed by the gaps. For each depth, `state` holds
    the running total and, for each i, the decayed sum of the pairs that end at i.
    """
    decay, scale, zero = fill(out, rule.gap_decay), fill(out, rule.scale), fill(out, 0)
    stride = state_rows(rule, arity, 0)
    store(state, 0, fill(out, rule.constant))
    for place in range(1, stride):
        store(state, place, zero)
    for step in range(len(steps.depth)):
        old, entry = steps.depth[step] * stride, steps.entry[step]
        new, total = old + stride, load(state, old)
        if rule.max_length == 0:
            before = zero
            for i in range(arity):
                match = load(matches, i * steps.entry_count + entry)
                earlier = load(state, old + 1 + i)
                ending = match * before + match
                before = decay * before + earlier
                store(state, new + 1 + i, decay * earlier + ending)
                total = total + ending
        for length in range(rule.max_length):
            before = zero if length else fill(out, 1)
            for i in range(arity):
                place = 1 + length * arity + i
                ending = load(matches, i * steps.entry_count + entry) * before
                if length:
                    before = decay * before + load(state, old + place - arity)
                store(state, new + place, decay * load(state, old + place) + ending)
                total = total + ending
        store(state, new, total)
        store(out, step + 1, scale * total)
