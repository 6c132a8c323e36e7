"""The compiled main loop: compare a block's rows with one tile of columns, and write the values."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.cosines import open_words, rank_of, table_starts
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
from verbkern.kernels.engine.panels import (
    Deltas,
    Panel,
    Similarities,
    add_to_totals,
    apply_similarity,
    gather_matches,
    keep_deltas,
)
from verbkern.kernels.engine.pointers import Pointer, open_pool, pointer, zeros
from verbkern.kernels.engine.recurrence import Rule, Steps, state_rows, walk
from verbkern.kernels.engine.rows import COMMONS, GROUPS, RUNS, SUBTREES, TREES, Rows, open_rows
from verbkern.kernels.engine.sharing import share_subtrees
from verbkern.kernels.engine.tiles import list_uses, order_lists, sort_subtrees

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
    pool, rows, tree_start = (
        open_pool(memory),
        open_rows(pointer(plan)),
        pointer(columns.tree_start)[left:],
    )
    groups, height, strips = rows.counts[GROUPS], rows.counts[TREES], lane_rows_for(width)
    code, size = pointer(columns.code)[tree_start[0] :], tree_start[width] - tree_start[0]
    shared = share_subtrees(
        rule, code, size, pointer(columns.key), pointer(columns.word), rows.groups, False, pool
    )
    subtrees = sort_subtrees(shared, groups, pool)
    lists, start = order_lists(shared, subtrees, groups, pool), subtrees.start
    uses = list_uses(shared, subtrees, tree_start, width, groups, pool)

    # Measure the working arrays, and divide the arena among them.
    has_words, column_word = len(row_words) > 0, zeros(pool, subtrees.size + LANES)
    ours = open_words(
        pointer(row_words) if has_words else zeros(pool, 16), groups if has_words else 0
    )
    theirs = open_words(pointer(column_words), groups) if has_words else ours
    kept = selected = matched = widest = most_steps = largest = at = 0
    while at < subtrees.size:
        group = shared.group[subtrees.order[at]]
        count, arity = start[2 * group + 2] - at, rows.group_arity[group]
        if shared.word[subtrees.order[at]] >= 0:
            selected += (
                LANES
                * lane_rows_for(ours.start[group + 1] - ours.start[group])
                * lane_rows_for(count)
            )
            for own in range(at, at + count):
                column_word[own] = rank_of(theirs, group, shared.word[subtrees.order[own]])
        kept += rows.group_children[group] * lane_rows_for(start[2 * group + 1] - at)
        matched = max(matched, arity * (lists.entry_start[group + 1] - lists.entry_start[group]))
        most_steps = max(most_steps, lists.step_start[group + 1] - lists.step_start[group])
        widest, largest, at = max(widest, arity), max(largest, count + LANES), at + count
    totals_end = (height + rows.counts[COMMONS] + LANES) * strips
    deltas_end = totals_end + lane_rows_for(largest) + kept
    state_start = deltas_end + selected + matched
    values_start = state_start + state_rows(rule, widest, lists.deepest)
    sums_start = values_start + most_steps + 1 + largest
    needed = LANES * (sums_start + LANES * max(strips, lane_rows_for(height)) + strips)
    if needed > len(arena):
        return needed
    totals = as_lanes(pointer(arena))
    matches, state, values = (
        totals[deltas_end + selected :],
        totals[state_start:],
        totals[values_start:],
    )
    scaled, sums = values[most_steps + 1 :], totals[sums_start:]
    deltas, free = (
        Deltas(totals[totals_end:], zeros(pool, rows.counts[SUBTREES]), start),
        lane_rows_for(largest),
    )
    sigma = Similarities(
        ours,
        as_lanes(pointer(cosines)),
        table_starts(ours, theirs, groups if has_words else 0, pool),
        theirs.start,
        column_word,
        totals[deltas_end:],
        zeros(pool, ours.table.size[0]),
        zeros(pool, 1),
    )
    order, lanes, lane_rows, stretch = (
        in_order(largest + LANES, pool),
        zeros(pool, LANES),
        zeros(pool, 2 * LANES),
        zeros(pool, 2 * groups),
    )

    # In a symmetric matrix, the rows above the tile's first tree are left to their mirror image.
    first_row = max(left - top, 0) if output.symmetric else 0
    for row in range(first_row * strips, totals_end):
        totals[row] = fill(totals, 0)
    # Runs come in order of height, so Δ of the children is known before their parents need it.
    for run in range(rows.counts[RUNS]):
        group = rows.run_group[run]
        first, count = start[2 * group], start[2 * group + 2] - start[2 * group]
        if count == 0:
            continue
        step, entry = lists.step_start[group], lists.entry_start[group]
        entries, entry_group = lists.entry_start[group + 1] - entry, lists.entry_group[entry:]
        steps = Steps(
            lists.step_start[group + 1] - step,
            lists.step_depth[step:],
            lists.step_entry[step:],
            entries,
        )
        subtree, stop = rows.run_start[run], rows.run_start[run + 1]
        listed = entries if rows.child_start[stop] > rows.child_start[subtree] else 0
        for at in range(1, listed):
            if entry_group[at] != entry_group[at - 1]:
                stretch[2 * entry_group[at]] = at
            stretch[2 * entry_group[at] + 1] = at + 1
        while subtree < stop:
            # Fill the panel, skipping subtrees that occur only in trees before `first_row`.
            filled = 0
            while subtree < stop and filled < LANES:
                lanes[filled] = subtree
                filled += rows.use_tree[rows.use_start[subtree]] >= first_row
                subtree += 1
            if filled == 0:
                break
            panel = Panel(group, filled, lanes, values, lists.last_step[first:])
            arity = rows.child_start[lanes[filled - 1] + 1] - rows.child_start[lanes[filled - 1]]
            gather_matches(
                rows, panel, arity, deltas, lists.entry_rank[entry:], entries, stretch, matches
            )
            walk(rule, arity, steps, matches, state, values)
            if rows.word[lanes[0]] >= 0:
                apply_similarity(rows, panel, sigma, first, count, lane_rows, order, scaled)
                panel = Panel(group, filled, lanes, scaled, order)
            free = keep_deltas(rows, panel, deltas, free, lane_rows)
            if arity or rule.leaves_count:
                add_to_totals(rows, panel, uses, first_row, strips, order, sums, totals)
        for at in range(1, listed):
            stretch[2 * entry_group[at] + 1] = 0

    scales = pointer(output.row_scale)[top:], pointer(output.column_scale)[left:]
    is_finite = _normalise(
        rows, first_row, width, scales[0], scales[1], output.rounding, totals, sums
    )
    out, stride = pointer(output.matrix), output.matrix.shape[1]
    if output.symmetric:
        _write_mirror(
            totals,
            first_row,
            height,
            width,
            left >= top,
            out[left * stride + top :],
            stride,
            sums,
            lane_rows,
        )
    for row in range(first_row, height):
        _copy(flat(totals[row * strips :]), out[(top + row) * stride + left :], width)
    return DONE if is_finite else OVERFLOWED


@helper
def _normalise(
    rows: Rows,
    first_row: int,
    width: int,
    row_scale: Pointer,
    column_scale: Pointer,
    rounding: float,
    totals: Pointer,
    scales: Pointer,
) -> bool:
    """Add the common subtrees to each tree's totals, scale them, and tell if all are finite."""
    strips, spoiled, zero = lane_rows_for(width), fill(totals, 0), fill(totals, 0)
    one, nearly_one = fill(totals, 1), fill(totals, 1 + rounding)
    for column in range(strips * LANES):
        flat(scales)[column] = column_scale[column] if column < width else 0.0
    for row in range(first_row, rows.counts[TREES]):
        own, factor = totals[row * strips :], fill(totals, row_scale[row])
        for strip in range(strips):
            value, common = own[strip], totals[strip:]
            for use in range(rows.common_start[row], rows.common_start[row + 1]):
                value = value + common[rows.use_tree[use] * strips]
            own[strip] = value = replace_between(
                value * (scales[strip] * factor), one, nearly_one, one
            )
            spoiled = spoiled + value * zero  # NaN once any value is not finite
    scales[0], total = spoiled, 0.0
    for lane in range(LANES):
        total += flat(scales)[lane]
    return total == 0


@helper
def _write_mirror(
    totals: Pointer,
    first_row: int,
    height: int,
    width: int,
    on_diagonal: bool,
    out: Pointer,
    stride: int,
    turned: Pointer,
    lane_rows: Pointer,
) -> None:
    """Copy a tile's values to the other side of the diagonal, transposing one strip at a time."""
    strips, parts, square = (
        lane_rows_for(width),
        lane_rows_for(height - first_row),
        flat(totals[first_row * lane_rows_for(width) :]),
    )
    for row in range(width if on_diagonal else 0):
        for column in range(row):  # rounding must not break the symmetry
            square[column * strips * LANES + row] = square[row * strips * LANES + column]
    for lane in range(LANES):
        lane_rows[lane], lane_rows[LANES + lane] = lane * strips, lane * parts
    for strip in range(strips):
        for part in range(parts):
            transpose(
                totals[(first_row + part * LANES) * strips + strip :],
                lane_rows,
                turned[part:],
                lane_rows[LANES:],
            )
        for lane in range(min(LANES, width - strip * LANES)):
            _copy(
                flat(turned[lane * parts :]),
                out[(strip * LANES + lane) * stride + first_row :],
                height - first_row,
            )


@helper
def _copy(source: Pointer, out: Pointer, count: int) -> None:
    for row in range(count // LANES):
        as_lanes(out)[row] = as_lanes(source)[row]
    for place in range(count // LANES * LANES, count):
        out[place] = source[place]
