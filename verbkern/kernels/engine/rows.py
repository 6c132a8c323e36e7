"""Prepare the rows of a Gram block: their distinct subtrees, in the order that fills panels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.jit import entry_point, helper
from verbkern.kernels.engine.nodes import NOTHING, Nodes
from verbkern.kernels.engine.numbering import (
    Table,
    in_order,
    new_table,
    number_of,
    sort_by_key,
    table_at,
    table_size,
)
from verbkern.kernels.engine.pointers import Pointer, open_pool, pointer, zeros
from verbkern.kernels.engine.recurrence import Rule
from verbkern.kernels.engine.sharing import Shared, share_subtrees

# A subtree is *common* if it occurs at least this often, and once in this many trees.
_COMMON_USES, _COMMON_TREES = 8, 64
# The places of the counts with which a plan starts.
TREES, SUBTREES, CHILDREN, NODES, GROUPS, RUNS, COMMONS, _HEADER = range(8)


class Rows(NamedTuple):
    """Distinct subtrees, sorted by height, match group and arity.

    Sorting by height puts children before parents. A *run* is the subtrees of one height and one
    group, any of which can share a panel. A panel costs as much as its widest subtree, so sorting
    by arity keeps the wasted work small.

    A subtree's values are added to each tree that *uses* it. Those of a common subtree are instead
    added up once, as if it were a tree after the last, and each tree collects them at the end.
    """

    counts: Pointer
    groups: Table
    group_children: Pointer  # how many of each group's subtrees are children
    group_arity: Pointer  # the greatest arity in each group
    run_start: Pointer  # the first subtree of each run
    run_group: Pointer
    child_start: Pointer  # where each subtree's children start in `child` and `child_group`
    child: Pointer
    child_group: Pointer  # NOTHING for a child that adds nothing to its parent
    is_child: Pointer  # whether a parent needs the subtree's Δ values, so that they must be kept
    word: Pointer
    use_start: Pointer  # where each subtree's uses start in `use_tree`
    common_start: Pointer  # where each tree's common subtrees start in `use_tree`, after all those
    use_tree: Pointer  # the tree of each use, in descending order for each subtree


@helper
def open_rows(plan: Pointer) -> Rows:
    """Divide a plan, which is one array so that Python can keep it, by the counts at its start."""
    subtrees, groups = plan[SUBTREES], plan[GROUPS]
    group_children = plan[_HEADER + table_size(groups) :]
    run_start = group_children[2 * groups :]
    child_start = run_start[2 * subtrees + 1 :]
    child = child_start[subtrees + 1 :]
    is_child = child[2 * plan[CHILDREN] :]
    use_start = is_child[2 * subtrees :]
    common_start = use_start[subtrees + 2 :]
    return Rows(
        plan, table_at(plan[_HEADER:], groups), group_children, group_children[groups:],
        run_start, run_start[subtrees + 1 :], child_start, child, child[plan[CHILDREN] :],
        is_child, is_child[subtrees:], use_start, common_start, common_start[plan[TREES] + 1 :],
    )  # fmt: skip


@entry_point
def plan_rows(
    rule: Rule, nodes: Nodes, first: int, stop: int, memory: np.ndarray
) -> tuple[int, int]:
    """Plan the trees from `first` up to `stop`, and return the plan's span in `memory`."""
    pool, tree_start = open_pool(memory), pointer(nodes.tree_start)[first:]
    trees, size = stop - first, tree_start[stop - first] - tree_start[0]
    groups, code = new_table(size, pool), pointer(nodes.code)[tree_start[0] :]
    shared = share_subtrees(
        rule, code, size, pointer(nodes.key), pointer(nodes.word), groups, True, pool
    )
    count, group_count, children = shared.size, groups.size[0], shared.child_start[shared.size]
    arity, highest = zeros(pool, count), 0
    for subtree in range(count):
        arity[subtree] = shared.child_start[subtree + 1] - shared.child_start[subtree]
        highest = max(highest, arity[subtree], shared.height[subtree])
    order, _ = sort_by_key(in_order(count, pool), count, arity, highest + 1, pool)
    order, _ = sort_by_key(order, count, shared.group, group_count, pool)
    order, _ = sort_by_key(order, count, shared.height, highest + 1, pool)
    place, uses, start = zeros(pool, count), zeros(pool, count), pool[0]
    # This is the sum of the parts that `open_rows` divides it into, with room to read ahead.
    fixed = _HEADER + table_size(group_count) + 2 * group_count + 8
    plan = zeros(pool, fixed + 6 * count + 2 * children + trees + size + size // _COMMON_USES)
    plan[TREES], plan[SUBTREES], plan[CHILDREN], plan[NODES], plan[GROUPS] = (
        trees,
        count,
        children,
        size,
        group_count,
    )
    rows = open_rows(plan)
    for group in range(group_count):
        number_of(rows.groups, groups.keys[group], True)
    _list_subtrees(rule, shared, order, place, rows)
    _list_uses(shared, tree_start, place, uses, rows)
    return start, pool[0]


@helper
def _list_subtrees(rule: Rule, shared: Shared, order: Pointer, place: Pointer, rows: Rows) -> None:
    """Copy the subtrees in their new order, and note each one's new `place`."""
    runs = slot = 0
    for at in range(shared.size):
        subtree, before = order[at], order[max(at - 1, 0)]
        group, first = shared.group[subtree], shared.child_start[subtree]
        if (
            at == 0
            or group != shared.group[before]
            or shared.height[subtree] != shared.height[before]
        ):
            rows.run_start[runs], rows.run_group[runs] = at, group
            runs += 1
        for old in range(first, shared.child_start[subtree + 1]):
            below, rows.child_group[slot] = shared.child[old], NOTHING
            if below != NOTHING and (rule.leaves_nest or shared.height[below] > 0):
                rows.child[slot], rows.child_group[slot] = place[below], shared.group[below]
                rows.group_children[shared.group[below]] += 1 - rows.is_child[place[below]]
                rows.is_child[place[below]] = 1
            slot += 1
        place[subtree], rows.word[at], rows.child_start[at + 1] = at, shared.word[subtree], slot
        rows.group_arity[group] = max(rows.group_arity[group], slot - rows.child_start[at])
    rows.counts[RUNS], rows.run_start[runs] = runs, shared.size


@helper
def _list_uses(
    shared: Shared, tree_start: Pointer, place: Pointer, uses: Pointer, rows: Rows
) -> None:
    """List the trees that use each subtree, and the common subtrees of each tree."""
    trees, total, commons = rows.counts[TREES], 0, 0
    for node in range(rows.counts[NODES]):
        if shared.subtree[node] != NOTHING:
            uses[place[shared.subtree[node]]] += 1
    for at in range(shared.size):
        # From here on `uses` holds the end of the part still to fill, or 0 for a common subtree.
        if uses[at] >= _COMMON_USES and uses[at] * _COMMON_TREES >= trees:
            rows.use_tree[total], uses[at] = trees + commons, 0
            commons, total = commons + 1, total + 1
        else:
            total = uses[at] = total + uses[at]
        rows.use_start[at + 1] = total
    for tree in range(trees):
        rows.common_start[tree] = total
        for node in range(tree_start[tree] - tree_start[0], tree_start[tree + 1] - tree_start[0]):
            if shared.subtree[node] == NOTHING:
                continue
            at = place[shared.subtree[node]]
            if uses[at]:
                uses[at] -= 1
                rows.use_tree[uses[at]] = tree
            else:
                rows.use_tree[total] = rows.use_tree[rows.use_start[at]]
                total += 1
    rows.counts[COMMONS], rows.common_start[trees] = commons, total
