"""Prepare the columns of a Gram block, a *tile* at a time: few enough trees to stay in cache."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.jit import helper, inlined, zeros
from verbkern.kernels.engine.lanes import LANES
from verbkern.kernels.engine.nodes import NOTHING, Nodes
from verbkern.kernels.engine.sharing import Shared, share_subtrees, sort_by_key


class Subtrees(NamedTuple):
    """A tile's distinct subtrees, sorted by group. In each, those that are children come first."""

    # Group g runs from start[2g] to start[2g + 2], and its children end at start[2g + 1].
    start: np.ndarray
    order: np.ndarray  # their numbers in `Shared`
    place: np.ndarray  # the inverse of `order`
    group: np.ndarray
    word: np.ndarray  # padded, so that LANES words can be read from any place


class Lists(NamedTuple):
    """Each group's child lists as `Steps`, and its *entries*: the distinct children in them.

    Entry 0 of a group stands for every child that matches nothing. The others are sorted by the
    child's own group, so the entries that a row's child can match are consecutive: a *stretch*.
    """

    step_start: np.ndarray  # where each group's steps start
    step_depth: np.ndarray
    step_entry: np.ndarray
    deepest: int  # the length of the longest list
    # The step that ends each subtree's list, counted from 1 in its group; 0 for a leaf.
    last_step: np.ndarray
    entry_start: np.ndarray  # where each group's entries start
    entry_group: np.ndarray  # the child's own group
    entry_rank: np.ndarray  # the child's place within its own group


class Uses(NamedTuple):
    """Where each group's subtrees occur. A *strip* is LANES consecutive trees of the tile.

    Only the strips that hold the group are listed, which keeps rare groups cheap.
    """

    start: np.ndarray  # where each group's occurrences start in `rank` and `slot`
    rank: np.ndarray  # the subtree's place within its group
    slot: np.ndarray  # the tree that it occurs in, counting only the group's strips
    strip_start: np.ndarray  # where each group's strips start in `strip`
    strip: np.ndarray


class Tile(NamedTuple):
    """Some column trees, ready to be compared with a block of rows."""

    subtrees: Subtrees
    lists: Lists
    uses: Uses


@inlined
def plan_tile(
    nodes: Nodes, first_tree: int, stop_tree: int, group_count: int, pool: np.ndarray
) -> Tile:
    """Prepare a range of column trees, in arrays taken from `pool`."""
    shared = share_subtrees(nodes, nodes.tree_start[first_tree], nodes.tree_start[stop_tree], pool)
    subtrees = _sort_subtrees(nodes, shared, group_count, pool)
    uses = _list_uses(nodes, first_tree, shared, subtrees, group_count, pool)
    return Tile(subtrees, _order_lists(shared, subtrees, group_count, pool), uses)


@helper
def _sort_subtrees(nodes: Nodes, shared: Shared, group_count: int, pool: np.ndarray) -> Subtrees:
    count = len(shared.example)
    key, place = zeros(pool, count), zeros(pool, count)
    group, word = zeros(pool, count), zeros(pool, count + LANES)
    for subtree in range(count):
        # The key is 2g for a subtree of group g that is some node's child, and otherwise 2g + 1.
        key[subtree] = 2 * nodes.group[shared.example[subtree]] + 1
    for child in shared.list_child:
        if child != NOTHING:
            key[child] &= ~1
    order, start = sort_by_key(key, 2 * group_count, pool)
    for at in range(count):
        node = shared.example[order[at]]
        place[order[at]], group[at], word[at] = at, nodes.group[node], nodes.word[node]
    return Subtrees(start, order, place, group, word)


@helper
def _order_lists(shared: Shared, subtrees: Subtrees, group_count: int, pool: np.ndarray) -> Lists:
    """Put each group's child lists in depth-first order as a trie, and number their entries."""
    before, count = shared.list_before, len(shared.list_before)
    space = zeros(pool, 8 * count).reshape(8, count)
    group, depth, size, step, free, key = space[0], space[1], space[2], space[3], space[4], space[5]
    step_depth, step_entry = space[6], space[7]
    # A list is numbered after the one that it extends. So a backward pass finds the size of each
    # branch of the trie, and a forward pass gives each list its step.
    for this in range(count - 1, -1, -1):
        size[this] += 1
        if before[this] >= 0:
            size[before[this]] += size[this]
    taken, deepest = zeros(pool, group_count), 0
    for this in range(count):
        parent, child = before[this], shared.list_child[this]
        if parent < 0:
            group[this] = -1 - parent
            step[this] = taken[group[this]]
            taken[group[this]] += size[this]
        else:
            group[this], depth[this], step[this] = group[parent], depth[parent] + 1, free[parent]
            free[parent] += size[this]
        free[this], deepest = step[this] + 1, max(deepest, depth[this] + 1)
        key[this] = 0 if child == NOTHING else subtrees.place[child] + 1

    # Sort the lists by group, and within it by their added child, to find the distinct entries.
    by_child, _ = sort_by_key(key, len(subtrees.order) + 1, pool)
    for at in range(count):
        free[at] = group[by_child[at]]
    by_group, step_start = sort_by_key(free, group_count, pool)
    entry_start, entries = zeros(pool, group_count + 1), 0
    entry_group = zeros(pool, count + group_count)
    entry_rank = zeros(pool, count + group_count)
    for parent in range(group_count):
        first, latest = step_start[parent], 0
        entry_group[entries] = NOTHING
        for at in range(first, step_start[parent + 1]):
            this = by_child[by_group[at]]
            if key[this] != latest:
                entries, latest = entries + 1, key[this]
                entry_group[entries] = subtrees.group[latest - 1]
                entry_rank[entries] = latest - 1 - subtrees.start[2 * entry_group[entries]]
            step_depth[first + step[this]] = depth[this]
            step_entry[first + step[this]] = entries - entry_start[parent]
        entry_start[parent + 1] = entries = entries + 1

    last_step = zeros(pool, len(subtrees.order))
    for at in range(len(last_step)):
        this = shared.child_list[subtrees.order[at]]
        last_step[at] = 0 if this < 0 else step[this] + 1
    return Lists(
        step_start, step_depth, step_entry, deepest, last_step, entry_start, entry_group, entry_rank
    )


@helper
def _list_uses(
    nodes: Nodes,
    first_tree: int,
    shared: Shared,
    subtrees: Subtrees,
    group_count: int,
    pool: np.ndarray,
) -> Uses:
    """List, group by group, the tree in which each occurrence of a subtree lies."""
    first_node, count = nodes.tree_start[first_tree], len(shared.subtree)
    order, start = sort_by_key(nodes.group[first_node : first_node + count], group_count, pool)
    space = zeros(pool, 4 * count).reshape(4, count)
    tree, rank, slot, strip = space[0], space[1], space[2], space[3]
    current = 0
    for node in range(count):
        current += first_node + node == nodes.tree_start[first_tree + current + 1]
        tree[node] = current
    strip_start, strips = zeros(pool, group_count + 1), 0
    for group in range(group_count):
        for use in range(start[group], start[group + 1]):
            node = order[use]
            if use == start[group] or strip[strips - 1] != tree[node] // LANES:
                strip[strips] = tree[node] // LANES
                strips += 1
            rank[use] = subtrees.place[shared.subtree[node]] - subtrees.start[2 * group]
            slot[use] = (strips - 1 - strip_start[group]) * LANES + tree[node] % LANES
        strip_start[group + 1] = strips
    return Uses(start, rank, slot, strip_start, strip)
