"""Prepare the rows of a Gram block: their distinct subtrees, in the order that fills panels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.cosines import RowWords, pack_row_words
from verbkern.kernels.engine.jit import new_pool, pool_size
from verbkern.kernels.engine.nodes import NOTHING, FlatTrees
from verbkern.kernels.engine.recurrence import Rule
from verbkern.kernels.engine.sharing import share_subtrees, sort_by_key
from verbkern.syntax.forest import take_spans


class Rows(NamedTuple):
    """Distinct subtrees, sorted by height, match group and arity.

    Sorting by height puts children before parents. A *run* is the subtrees of one height and one
    group, any of which can share a panel. A panel costs as much as its widest subtree, so sorting
    by arity keeps the wasted work small.
    """

    run_start: np.ndarray  # the first subtree of each run
    run_group: np.ndarray
    child_start: np.ndarray  # where each subtree's children start in `child` and `child_group`
    child: np.ndarray
    child_group: np.ndarray  # NOTHING for a child that adds nothing to its parent
    is_child: np.ndarray  # whether a parent needs the subtree's Δ values, so that they must be kept
    word: np.ndarray  # the subtree's place among its group's words
    use_start: np.ndarray  # where each subtree's occurrences start in `use_tree`
    use_tree: np.ndarray  # the tree of each occurrence, in ascending order for each subtree
    group_size: np.ndarray  # distinct subtrees in each group
    group_children: np.ndarray  # how many of those are children
    group_arity: np.ndarray  # the greatest arity in each group


class RowBlock(NamedTuple):
    """Trees that are ready to be compared with any columns."""

    first_tree: int
    tree_count: int
    # The block's own number for each of the matcher's groups, or NOTHING if the block lacks it; the
    # last item stands for all higher groups.
    local_group: np.ndarray
    rows: Rows
    words: RowWords


def plan_rows(flat: FlatTrees, first_tree: int, stop_tree: int, rule: Rule) -> RowBlock:
    """Find the distinct subtrees and words of a range of trees, and sort them into runs."""
    nodes = flat.nodes.between(first_tree, stop_tree)
    pool = new_pool(pool_size(len(nodes.label)))
    shared = share_subtrees(nodes, 0, len(nodes.label), pool)
    groups, group = np.unique(nodes.group[shared.example], return_inverse=True)
    local_group = np.full(groups.max(initial=NOTHING) + 2, NOTHING, np.int32)
    local_group[groups] = np.arange(len(groups))

    arity = nodes.arity[shared.example]
    run = shared.height.astype(np.int64) * len(groups) + group
    order = np.argsort(run * (arity.max(initial=0) + 1) + arity)
    group, arity, run = group[order], arity[order], run[order]
    run_start = np.flatnonzero(np.diff(run, prepend=-1, append=-1))
    # The extra entry sends NOTHING, which indexes from the end, to itself.
    place = np.full(len(order) + 1, NOTHING, np.int32)
    place[order] = np.arange(len(order))

    slots, child_start = take_spans(shared.child_start, order)
    child = place[shared.child[slots]]
    nests = (child != NOTHING) & (rule.leaves_nest | (arity[child] > 0))
    is_child = np.zeros(len(order), np.int32)
    is_child[child[nests]] = 1
    group_arity = np.zeros(len(groups), np.int32)
    np.maximum.at(group_arity, group, arity)

    uses, use_start = sort_by_key(place[shared.subtree], len(order), pool)
    use_tree = np.arange(nodes.tree_count, dtype=np.int32).repeat(np.diff(nodes.tree_start))[uses]
    words, word = pack_row_words(
        flat.vectors,
        nodes.word[shared.example[order]],
        group,
        len(groups),
        last_tree=use_tree[use_start[1:] - 1],
    )
    arrays = Rows(
        run_start=run_start,
        run_group=group[run_start[:-1]],
        child_start=child_start,
        child=child,
        child_group=np.where(nests, group[child], NOTHING),
        is_child=is_child,
        word=word,
        use_start=use_start,
        use_tree=use_tree,
        group_size=np.bincount(group),
        group_children=np.bincount(group, is_child),
        group_arity=group_arity,
    )
    rows = Rows(*(array.astype(np.int32) for array in arrays))
    return RowBlock(first_tree, nodes.tree_count, local_group, rows, words)
