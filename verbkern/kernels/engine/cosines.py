"""Cosines between the words of a block's rows and those of its columns, group by group.

This is a matrix product, but it does not use BLAS. That way it obeys `n_jobs`, and leaves no idle
BLAS threads to compete with the engine's.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.jit import entry_point, helper
from verbkern.kernels.engine.lanes import (
    LANES,
    as_lanes,
    converted,
    fill,
    flat,
    lane_rows_for,
    replace_between,
    transpose,
)
from verbkern.kernels.engine.nodes import NOTHING, Nodes
from verbkern.kernels.engine.numbering import (
    Table,
    in_order,
    mix,
    new_table,
    number_of,
    sort_by_key,
    table_at,
    table_size,
)
from verbkern.kernels.engine.pointers import Pointer, open_pool, pointer, zeros
from verbkern.kernels.engine.rows import GROUPS, open_rows
from verbkern.syntax.label_table import ARITY_BITS

# How many column words are compared at once. The CPU needs about this many sums to stay busy.
_BATCH = 8


class Words(NamedTuple):
    """The distinct words of some trees, by the groups of a block's rows.

    Within a group they are in the order in which `Shared` meets them. A *bundle* is LANES
    consecutive row words of one group.
    """

    table: Table  # numbers the words, each with its group
    rank: Pointer  # by that number, the word's place in its group
    start: Pointer  # where each group's words start in `row`
    row: Pointer  # the word's row of the vectors


@helper
def open_words(listed: Pointer, group_count: int) -> Words:
    """Divide what `list_words` wrote, which starts with the number of words."""
    rank = listed[1 + table_size(listed[0]) :]
    return Words(
        table_at(listed[1:], listed[0]),
        rank,
        rank[listed[0] :],
        rank[listed[0] + group_count + 1 :],
    )


@helper
def rank_of(words: Words, group: int, word: int) -> int:
    """Return a word's place among those of its group."""
    return words.rank[number_of(words.table, mix(np.uint64(group), np.uint64(word)), False)]


@helper
def table_starts(ours: Words, theirs: Words, group_count: int, pool: Pointer) -> Pointer:
    """Return where each group starts in the cosine table, in squares of LANES by LANES.

    A group has a lane row for each bundle and each column word, bundle by bundle.
    """
    start = zeros(pool, group_count + 1)
    for group in range(group_count):
        bundles = lane_rows_for(ours.start[group + 1] - ours.start[group])
        start[group + 1] = start[group] + bundles * lane_rows_for(
            theirs.start[group + 1] - theirs.start[group]
        )
    return start


@entry_point
def list_words(
    plan: np.ndarray, row_words: np.ndarray, nodes: Nodes, first: int, stop: int, memory: np.ndarray
) -> tuple[int, int, int]:
    """List the words of a range of trees, and return where in `memory` the list starts and ends.

    Also return the lane rows of their cosines with `row_words` or, if that is empty, with
    themselves.
    """
    pool, rows, code = open_pool(memory), open_rows(pointer(plan)), pointer(nodes.code)
    tree_start, key, word = pointer(nodes.tree_start), pointer(nodes.key), pointer(nodes.word)
    most, groups = min(tree_start[stop] - tree_start[first], len(nodes.key)), rows.counts[GROUPS]
    seen, group, row = new_table(most, pool), zeros(pool, most), zeros(pool, most)
    for node in range(tree_start[stop] - 1, tree_start[first] - 1, -1):
        label = code[node] >> ARITY_BITS
        own = number_of(rows.groups, key[label], False) if word[label] >= 0 else NOTHING
        if own != NOTHING:
            number = number_of(seen, mix(np.uint64(own), np.uint64(word[label])), True)
            group[number], row[number] = own, word[label]
    count = seen.size[0]
    order, start = sort_by_key(in_order(count, pool), count, group, groups, pool)
    begin, listed = pool[0], zeros(pool, 2 + table_size(count) + 2 * count + groups + _BATCH)
    end, listed[0] = pool[0], count
    words = open_words(listed, groups)
    for at in range(count):
        number_of(words.table, seen.keys[order[at]], True)
        words.rank[at], words.row[at] = at - start[group[order[at]]], row[order[at]]
    for own in range(groups + 1):
        words.start[own] = start[own]
    ours = open_words(pointer(row_words), groups) if len(row_words) else words
    return begin, end, LANES * table_starts(ours, words, groups, pool)[groups]


@entry_point
def fill_cosines(
    plan: np.ndarray,
    rows: Nodes,
    row_words: np.ndarray,
    columns: Nodes,
    column_words: np.ndarray,
    threshold: float,
    is_symmetric: bool,
    part: int,
    parts: int,
    cosines: np.ndarray,
    arena: np.ndarray,
    memory: np.ndarray,
) -> None:
    """Fill one of the `parts` into which threads divide the cosine table.

    If it `is_symmetric`, each square under a group's diagonal is also copied to its mirror image.
    """
    pool, groups, packed = open_pool(memory), pointer(plan)[GROUPS], as_lanes(pointer(arena))
    ours, theirs = open_words(pointer(row_words), groups), open_words(pointer(column_words), groups)
    start, lanes, width = (
        table_starts(ours, theirs, groups, pool),
        in_order(LANES, pool),
        rows.vectors.shape[1],
    )
    source, vectors, turn = pointer(rows.vectors), pointer(columns.vectors), 0
    low, high = fill(packed, -math.inf), fill(packed, threshold)
    for group in range(groups):
        count, others = (
            ours.start[group + 1] - ours.start[group],
            theirs.start[group + 1] - theirs.start[group],
        )
        table, length = (
            as_lanes(pointer(cosines))[LANES * start[group] :],
            LANES * lane_rows_for(others),
        )
        for bundle in range(lane_rows_for(count) if others else 0):
            turn += 1
            if turn % parts != part:
                continue
            out, own = table[bundle * length :], ours.row[ours.start[group] + bundle * LANES :]
            words, needed = (
                theirs.row[theirs.start[group] :],
                min(others, (bundle + 1) * LANES) if is_symmetric else others,
            )
            size = min(count - bundle * LANES, LANES)
            if len(rows.inverse_length):
                _pack(source, pointer(rows.inverse_length), width, own, size, packed, lanes)
                _multiply(
                    packed, vectors, pointer(columns.inverse_length), width, words, needed, out
                )
            else:
                for at in range(needed * LANES):
                    flat(out)[at] = source[own[at % LANES % size] * width + words[at // LANES]]
            for at in range(needed):
                out[at] = replace_between(out[at], low, high, fill(out, 0))
            for earlier in range(bundle if is_symmetric else 0):
                transpose(
                    out[earlier * LANES :], lanes, table[earlier * length + bundle * LANES :], lanes
                )


@helper
def _pack(
    vectors: Pointer,
    inverse_length: Pointer,
    width: int,
    words: Pointer,
    count: int,
    out: Pointer,
    lanes: Pointer,
) -> None:
    """Scale a bundle's vectors to length 1, and put each dimension of them in one lane row."""
    whole = width // LANES
    for row in range(width):
        out[row] = fill(out, 0)
    for lane in range(count):
        vector, scale = vectors[words[lane] * width :], inverse_length[words[lane]]
        for part in range(whole):
            out[part * LANES + lane] = converted(as_lanes(vector)[part], out) * fill(out, scale)
        for dimension in range(whole * LANES, width):
            flat(out[dimension:])[lane] = vector[dimension] * scale
    for part in range(whole):
        transpose(out[part * LANES :], lanes, out[part * LANES :], lanes)


@helper
def _multiply(
    packed: Pointer,
    vectors: Pointer,
    inverse_length: Pointer,
    width: int,
    words: Pointer,
    count: int,
    out: Pointer,
) -> None:
    """Write a bundle's cosines with `count` words. Rows up to the next multiple of 8 get any."""
    last = count - 1
    for k in range(0, count, _BATCH):
        a, b = vectors[words[k] * width :], vectors[words[min(k + 1, last)] * width :]
        c, d = (
            vectors[words[min(k + 2, last)] * width :],
            vectors[words[min(k + 3, last)] * width :],
        )
        e, f = (
            vectors[words[min(k + 4, last)] * width :],
            vectors[words[min(k + 5, last)] * width :],
        )
        g, h = (
            vectors[words[min(k + 6, last)] * width :],
            vectors[words[min(k + 7, last)] * width :],
        )
        sum_a = sum_b = sum_c = sum_d = sum_e = sum_f = sum_g = sum_h = fill(out, 0)
        for dimension in range(width):
            lanes = packed[dimension]
            sum_a = sum_a + lanes * fill(out, a[dimension])
            sum_b = sum_b + lanes * fill(out, b[dimension])
            sum_c = sum_c + lanes * fill(out, c[dimension])
            sum_d = sum_d + lanes * fill(out, d[dimension])
            sum_e = sum_e + lanes * fill(out, e[dimension])
            sum_f = sum_f + lanes * fill(out, f[dimension])
            sum_g = sum_g + lanes * fill(out, g[dimension])
            sum_h = sum_h + lanes * fill(out, h[dimension])
        out[k], out[k + 1], out[k + 2], out[k + 3] = sum_a, sum_b, sum_c, sum_d
        out[k + 4], out[k + 5], out[k + 6], out[k + 7] = sum_e, sum_f, sum_g, sum_h
    for k in range(count):
        out[k] = out[k] * fill(out, inverse_length[words[k]])
