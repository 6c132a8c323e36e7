"""Prepare the columns of a Gram block, a *tile* at a time: few enough trees to stay in cache."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.jit import helper
from verbkern.kernels.engine.lanes import LANES
from verbkern.kernels.engine.nodes import NOTHING
from verbkern.kernels.engine.numbering import in_order, mix, new_table, number_of, sort_by_key
from verbkern.kernels.engine.pointers import Pointer, empty, zeros
from verbkern.kernels.engine.sharing import Shared


class Subtrees(NamedTuple):
    """A tile's distinct subtrees, sorted by group. In each, those that are children come first."""

    size: int
    # Group g runs from start[2g] to start[2g + 2], and its children end at start[2g + 1].
    start: Pointer
    order: Pointer  # their numbers in `Shared`
    place: Pointer  # the inverse of `order`


class Lists(NamedTuple):
    """Each group's child lists as `Steps`, and its *entries*: the distinct children in them.

    Entry 0 of a group stands for every child that matches nothing. The others are sorted by the
    child's own group, so the entries that a row's child can match are consecutive: a *stretch*.
    """

    step_start: Pointer  # where each group's steps start
    step_depth: Pointer
    step_entry: Pointer
    deepest: int  # the length of the longest list
    # The step that ends each subtree's list, counted from 1 in its group; 0 for a leaf.
    last_step: Pointer
    entry_start: Pointer  # where each group's entries start
    entry_group: Pointer  # the child's own group
    entry_rank: Pointer  # the child's place within its own group


class Uses(NamedTuple):
    """Where each group's subtrees occur. A *strip* is LANES consecutive trees of the tile.

    Only the strips that hold the group are listed, which keeps rare groups cheap.
    """

    start: Pointer  # where each group's occurrences start in the next three
    rank: Pointer  # the subtree's place within its group
    tree: Pointer  # the tree that it occurs in
    slot: Pointer  # the same, counting only the group's strips
    strip_count: Pointer  # how many strips hold each group
    strip: Pointer  # each group's strips, from the same start as its occurrences


class Tile(NamedTuple):
    """Some column trees, ready to be compared with a block of rows."""

    subtrees: Subtrees
    lists: Lists
    uses: Uses


@helper
def plan_tile(
    shared: Shared, tree_start: Pointer, trees: int, group_count: int, pool: Pointer
) -> Tile:
    """Prepare some column trees, whose distinct subtrees are `shared`, in arrays from `pool`."""
    subtrees = _sort_subtrees(shared, group_count, pool)
    uses = _list_uses(shared, subtrees, tree_start, trees, group_count, pool)
    return Tile(subtrees, _order_lists(shared, subtrees, group_count, pool), uses)


@helper
def _sort_subtrees(shared: Shared, group_count: int, pool: Pointer) -> Subtrees:
    count = shared.size
    key, place = empty(pool, count), empty(pool, count)
    for subtree in range(count):
        # The key is 2g for a subtree of group g that is some node's child, and otherwise 2g + 1.
        key[subtree] = 2 * shared.group[subtree] + 1
    for slot in range(shared.child_start[count]):
        if shared.child[slot] != NOTHING:
            key[shared.child[slot]] &= ~1
    order, start = sort_by_key(in_order(count, pool), count, key, 2 * group_count, pool)
    for at in range(count):
        place[order[at]] = at
    return Subtrees(count, start, order, place)


@helper
def _order_lists(shared: Shared, subtrees: Subtrees, group_count: int, pool: Pointer) -> Lists:
    """Put each group's child lists in depth-first order as a trie, and number their entries.

    Each list is a shorter list plus one child. Lists most often agree at their ends (tags,
    relations, full stops), which is why `Shared` gives the children from the last to the first.
    """
    most = shared.child_start[shared.size]
    table, before, key, group = (
        new_table(most, pool),
        empty(pool, most),
        empty(pool, most),
        empty(pool, most),
    )
    last_step = zeros(pool, subtrees.size + LANES)
    for at in range(subtrees.size):
        subtree = subtrees.order[at]
        this = -1 - shared.group[subtree]  # the group's empty list
        for slot in range(shared.child_start[subtree], shared.child_start[subtree + 1]):
            child = 0 if shared.child[slot] == NOTHING else subtrees.place[shared.child[slot]] + 1
            longer = number_of(table, mix(np.uint64(this + group_count), np.uint64(child)), True)
            before[longer], key[longer], group[longer], this = (
                this,
                child,
                shared.group[subtree],
                longer,
            )
        last_step[at] = this

    # A list is numbered after the one that it extends. So a backward pass finds the size of each
    # branch of the trie, and a forward pass gives each list its step.
    count, deepest, taken = table.size[0], 0, zeros(pool, group_count)
    depth, size, step, free = (
        zeros(pool, count),
        zeros(pool, count),
        zeros(pool, count),
        zeros(pool, count),
    )
    for this in range(count - 1, -1, -1):
        size[this] += 1
        if before[this] >= 0:
            size[before[this]] += size[this]
    for this in range(count):
        if before[this] < 0:
            step[this] = taken[group[this]]
            taken[group[this]] += size[this]
        else:
            depth[this], step[this] = depth[before[this]] + 1, free[before[this]]
            free[before[this]] += size[this]
        free[this], deepest = step[this] + 1, max(deepest, depth[this] + 1)
    for at in range(subtrees.size):
        last_step[at] = 0 if last_step[at] < 0 else step[last_step[at]] + 1

    # Sort the lists by group, and within it by their added child, to find the distinct entries.
    order, _ = sort_by_key(in_order(count, pool), count, key, subtrees.size + 1, pool)
    order, step_start = sort_by_key(order, count, group, group_count, pool)
    step_depth, step_entry, entry_start = (
        zeros(pool, count),
        zeros(pool, count),
        zeros(pool, group_count + 1),
    )
    entry_group, entry_rank = empty(pool, count + group_count), empty(pool, count + group_count)
    entries = 0
    for parent in range(group_count):
        first, latest, entry_group[entries] = step_start[parent], 0, NOTHING
        for at in range(first, step_start[parent + 1]):
            this = order[at]
            if key[this] != latest:
                entries, latest = entries + 1, key[this]
                entry_group[entries] = shared.group[subtrees.order[latest - 1]]
                entry_rank[entries] = latest - 1 - subtrees.start[2 * entry_group[entries]]
            step_depth[first + step[this]] = depth[this]
            step_entry[first + step[this]] = entries - entry_start[parent]
        entry_start[parent + 1] = entries = entries + 1
    return Lists(
        step_start, step_depth, step_entry, deepest, last_step, entry_start, entry_group, entry_rank
    )


@helper
def _list_uses(
    shared: Shared,
    subtrees: Subtrees,
    tree_start: Pointer,
    trees: int,
    group_count: int,
    pool: Pointer,
) -> Uses:
    """List, group by group, the tree in which each occurrence of a subtree lies."""
    size, start, strips = (
        tree_start[trees] - tree_start[0],
        zeros(pool, group_count + 2),
        zeros(pool, group_count),
    )
    rank, slot, strip, latest = (
        empty(pool, size),
        empty(pool, size),
        empty(pool, size),
        empty(pool, group_count),
    )
    trees_of = empty(pool, size)
    for node in range(size):
        if shared.subtree[node] != NOTHING:
            start[shared.group[shared.subtree[node]] + 2] += 1
    for group in range(group_count):
        start[group + 2] += start[group + 1]
        latest[group] = start[group + 1] - 1  # the place in `strip` before the group's first
    for tree in range(trees):
        for node in range(tree_start[tree] - tree_start[0], tree_start[tree + 1] - tree_start[0]):
            if shared.subtree[node] == NOTHING:
                continue
            group = shared.group[shared.subtree[node]]
            use, is_new = (
                start[group + 1],
                (strips[group] == 0) | (strip[latest[group]] != tree // LANES),
            )
            start[group + 1], strips[group], latest[group] = (
                use + 1,
                strips[group] + is_new,
                latest[group] + is_new,
            )
            strip[latest[group]] = tree // LANES
            rank[use] = subtrees.place[shared.subtree[node]] - subtrees.start[2 * group]
            trees_of[use], slot[use] = tree, (strips[group] - 1) * LANES + tree % LANES
    return Uses(start, rank, trees_of, slot, strips, strip)
