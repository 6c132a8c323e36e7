"""The compiled main loop: compare a block's rows with one tile of columns, and write the values."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.cosines import Words, open_words, rank_of, table_starts
from verbkern.kernels.engine.jit import entry_point, helper
from verbkern.kernels.engine.lanes import (
    LANES,
    as_lanes,
    fill,
    flat,
    lane_rows_for,
    replace_between,
    transpose,
)
from verbkern.kernels.engine.nodes import Nodes
from verbkern.kernels.engine.numbering import in_order
from verbkern.kernels.engine.panels import Scratch, Similarities, compare_panels
from verbkern.kernels.engine.pointers import Pointer, open_pool, pointer, zeros
from verbkern.kernels.engine.recurrence import Rule, state_rows
from verbkern.kernels.engine.rows import COMMONS, GROUPS, SUBTREES, TREES, Rows, open_rows
from verbkern.kernels.engine.sharing import Shared, share_subtrees
from verbkern.kernels.engine.tiles import Tile, plan_tile

# What `fill_tile` returns, unless it returns the size of the arena that it needs.
DONE, OVERFLOWED = 0, -1


class Output(NamedTuple):
    """Where the values go, and the factors that normalise them."""

    matrix: np.ndarray
    row_scale: np.ndarray
    column_scale: np.ndarray
    symmetric: bool  # compute one triangle and mirror it
    rounding: float  # a value that passes 1 by less than this is written as 1


@entry_point
def fill_tile(
    rule: Rule,
    plan: np.ndarray,
    top: int,
    columns: Nodes,
    left: int,
    width: int,
    row_words: np.ndarray,
    column_words: np.ndarray,
    cosines: np.ndarray,
    output: Output,
    arena: np.ndarray,
    memory: np.ndarray,
) -> int:
    """Compare the rows of a `plan`, which start at `top`, with `width` columns from `left` on.

    `arena` is working memory for floats, and `memory` for integers. If the arena is too small,
    nothing is written.
    """
    pool, rows, start = (
        open_pool(memory),
        open_rows(pointer(plan)),
        pointer(columns.tree_start)[left:],
    )
    groups, height, strips = rows.counts[GROUPS], rows.counts[TREES], lane_rows_for(width)
    code, key, word = pointer(columns.code)[start[0] :], pointer(columns.key), pointer(columns.word)
    shared = share_subtrees(
        rule, code, start[width] - start[0], key, word, rows.groups, False, pool
    )
    tile = plan_tile(shared, start, width, groups, pool)

    ours = theirs = open_words(zeros(pool, LANES), 0)  # an empty list, for trees with no vectors
    if len(row_words):
        ours, theirs = (
            open_words(pointer(row_words), groups),
            open_words(pointer(column_words), groups),
        )
    table_start = table_starts(ours, theirs, groups if len(row_words) else 0, pool)
    sigma = Similarities(
        ours, as_lanes(pointer(cosines)), table_start, theirs.start,
        _column_words(shared, tile, theirs, pool), zeros(pool, ours.table.size[0]), zeros(pool, 1),
    )  # fmt: skip
    scratch, needed = _lay_out(
        rule, rows, ours, shared, tile, strips, as_lanes(pointer(arena)), pool
    )
    if needed > len(arena):
        return needed

    # In a symmetric matrix, the rows above the tile's first tree are left to their mirror image.
    first_row, totals = max(left - top, 0) if output.symmetric else 0, scratch.totals
    for row in range(first_row * strips, (height + rows.counts[COMMONS]) * strips):
        totals[row] = fill(totals, 0)
    compare_panels(rule, rows, tile, sigma, first_row, strips, scratch)
    row_scale, column_scale = pointer(output.row_scale)[top:], pointer(output.column_scale)[left:]
    is_finite = _normalise(
        rows, first_row, width, row_scale, column_scale, output.rounding, scratch
    )
    out, stride = pointer(output.matrix), output.matrix.shape[1]
    if output.symmetric:
        mirror, values = out[left * stride + top + first_row :], totals[first_row * strips :]
        _write_mirror(values, height - first_row, width, left >= top, mirror, stride, scratch)
    for row in range(first_row, height):
        _copy(flat(totals[row * strips :]), out[(top + row) * stride + left :], width)
    return DONE if is_finite else OVERFLOWED


@helper
def _column_words(shared: Shared, tile: Tile, words: Words, pool: Pointer) -> Pointer:
    """Return each subtree's place among its group's words, with room to read LANES from any."""
    ranks = zeros(pool, shared.size + LANES)
    for at in range(shared.size if words.table.size[0] else 0):
        subtree = tile.subtrees.order[at]
        if shared.word[subtree] >= 0:
            ranks[at] = rank_of(words, shared.group[subtree], shared.word[subtree])
    return ranks


@helper
def _lay_out(
    rule: Rule,
    rows: Rows,
    words: Words,
    shared: Shared,
    tile: Tile,
    strips: int,
    arena: Pointer,
    pool: Pointer,
) -> tuple[Scratch, int]:
    """Divide `arena` into a tile's working arrays. Return them, and the numbers that they need."""
    start, lists, height = tile.subtrees.start, tile.lists, rows.counts[TREES]
    kept = selected = matched = widest = steps = largest = at = 0
    while at < shared.size:
        subtree = tile.subtrees.order[at]
        group = shared.group[subtree]
        count, arity = start[2 * group + 2] - at, rows.group_arity[group]
        if shared.word[subtree] >= 0:
            bundles = lane_rows_for(words.start[group + 1] - words.start[group])
            selected += bundles * LANES * lane_rows_for(count)
        kept += rows.group_children[group] * lane_rows_for(start[2 * group + 1] - at)
        matched = max(matched, arity * (lists.entry_start[group + 1] - lists.entry_start[group]))
        steps = max(steps, lists.step_start[group + 1] - lists.step_start[group])
        widest, largest, at = max(widest, arity), max(largest, count), at + count
    totals_end = (height + rows.counts[COMMONS] + LANES) * strips
    deltas_end = totals_end + lane_rows_for(largest) + kept
    matches_end = deltas_end + selected + matched
    state_end = matches_end + state_rows(rule, widest, lists.deepest)
    scaled_end = state_end + steps + 1 + largest + LANES
    scratch = Scratch(
        totals=arena,
        deltas=arena[totals_end:],
        selected=arena[deltas_end:],
        matches=arena[deltas_end + selected :],
        state=arena[matches_end:],
        values=arena[state_end:],
        scaled=arena[state_end + steps + 1 :],
        sums=arena[scaled_end:],
        delta_start=zeros(pool, rows.counts[SUBTREES]),
        stretch=zeros(pool, 2 * rows.counts[GROUPS]),
        lanes=zeros(pool, LANES),
        lane_rows=zeros(pool, 2 * LANES),
        in_order=in_order(largest + LANES, pool),
        dump=lane_rows_for(largest),
    )
    return scratch, LANES * (scaled_end + LANES * max(strips, lane_rows_for(height)))


@helper
def _normalise(
    rows: Rows,
    first_row: int,
    width: int,
    row_scale: Pointer,
    column_scale: Pointer,
    rounding: float,
    scratch: Scratch,
) -> bool:
    """Add the common subtrees to each tree's totals, scale them, and tell if all are finite."""
    totals, scales, strips = scratch.totals, scratch.sums, lane_rows_for(width)
    spoiled = zero = fill(totals, 0)
    one, nearly_one = fill(totals, 1), fill(totals, 1 + rounding)
    for column in range(strips * LANES):
        flat(scales)[column] = column_scale[column] if column < width else 0.0
    for row in range(first_row, rows.counts[TREES]):
        own, factor = totals[row * strips :], fill(totals, row_scale[row])
        for strip in range(strips):
            value, common = own[strip], totals[strip:]
            for use in range(rows.common_start[row], rows.common_start[row + 1]):
                value = value + common[rows.use_tree[use] * strips]
            value = replace_between(value * (scales[strip] * factor), one, nearly_one, one)
            own[strip], spoiled = value, spoiled + value * zero  # NaN once any value is not finite
    scales[0], total = spoiled, 0.0
    for lane in range(LANES):
        total += flat(scales)[lane]
    return total == 0


@helper
def _write_mirror(
    values: Pointer,
    height: int,
    width: int,
    on_diagonal: bool,
    out: Pointer,
    stride: int,
    scratch: Scratch,
) -> None:
    """Copy a tile's values to the other side of the diagonal, transposing one strip at a time."""
    strips, parts, square = lane_rows_for(width), lane_rows_for(height), flat(values)
    for row in range(width if on_diagonal else 0):
        for column in range(row):  # rounding must not break the symmetry
            square[column * strips * LANES + row] = square[row * strips * LANES + column]
    turned, lane_rows = scratch.sums, scratch.lane_rows
    for lane in range(LANES):
        lane_rows[lane], lane_rows[LANES + lane] = lane * strips, lane * parts
    for strip in range(strips):
        for part in range(parts):
            transpose(
                values[part * LANES * strips + strip :], lane_rows, turned[part:], lane_rows[LANES:]
            )
        for lane in range(min(LANES, width - strip * LANES)):
            _copy(flat(turned[lane * parts :]), out[(strip * LANES + lane) * stride :], height)


@helper
def _copy(source: Pointer, out: Pointer, count: int) -> None:
    for row in range(count // LANES):
        as_lanes(out)[row] = as_lanes(source)[row]
    for place in range(count // LANES * LANES, count):
        out[place] = source[place]
