"""The compiled main loop: each thread takes a tile of a Gram block and writes its values."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.cosines import Cosines, RowWords, fill_bundle
from verbkern.kernels.engine.jit import entry_point, helper, zeros
from verbkern.kernels.engine.lanes import (
    LANES,
    fetch_and_add,
    fill,
    flat,
    load,
    round_down,
    store,
    transpose,
)
from verbkern.kernels.engine.nodes import Nodes
from verbkern.kernels.engine.panels import (
    Scratch,
    compare_panels,
    lane_rows_for,
    select_similarities,
)
from verbkern.kernels.engine.recurrence import Rule, state_rows
from verbkern.kernels.engine.rows import Rows
from verbkern.kernels.engine.tiles import Tile, plan_tile


class Output(NamedTuple):
    """Where a block's values go, and the factors that normalise them."""

    matrix: np.ndarray
    first_row: int  # where the block starts in `matrix`
    first_column: int
    row_scale: np.ndarray
    column_scale: np.ndarray  # has LANES extra zeros, so that a whole strip can always be read
    symmetric: bool  # compute one triangle and mirror it
    rounding: float  # a value that passes 1 by less than this is written as 1


class Block(NamedTuple):
    """Some tiles of columns, to compare with one block of rows."""

    rule: Rule
    rows: Rows
    words: RowWords
    cosines: Cosines
    columns: Nodes
    tile_start: np.ndarray  # the first column tree of each tile, and the end of the last tile
    output: Output


class Memory(NamedTuple):
    """Each thread's arena (for floats) and pool (for integers), and their shared counters."""

    arenas: np.ndarray
    pools: np.ndarray
    counters: np.ndarray


# Places in `Memory.counters`. The first three hand out work to the threads. OVERFLOWS counts the
# tiles with a value that is not finite, and ROWS_LACKING the arena rows that were missing.
BUNDLES_TAKEN, BUNDLES_DONE, TILES_TAKEN, OVERFLOWS, ROWS_LACKING = COUNTERS = range(5)


@entry_point
def fill_block(block: Block, memory: Memory, thread: int) -> None:
    """Help to fill the cosine table, and then compute tiles until none is left.

    Every thread runs this function. If a tile does not fit in the thread's arena, the thread adds
    the shortfall to ROWS_LACKING and stops, and Python calls again with larger arenas.
    """
    rule, rows, words, cosines, columns, tile_start, output = block
    arena, pool, counters = memory.arenas[thread], memory.pools[thread], memory.counters
    bundles, height = len(words.bundle_group), len(output.row_scale)
    # Tiles read the whole cosine table, so wait here until every bundle is done.
    while fetch_and_add(counters, BUNDLES_DONE, 0) < bundles:
        bundle = fetch_and_add(counters, BUNDLES_TAKEN, 1)
        if bundle < bundles:
            fill_bundle(words, cosines, bundle, rule.threshold)
            fetch_and_add(counters, BUNDLES_DONE, 1)
    while True:
        number = fetch_and_add(counters, TILES_TAKEN, 1)
        if number >= len(tile_start) - 1:
            return
        # Setting pool[0] to 0 frees the previous tile's arrays.
        first, width, pool[0] = tile_start[number], tile_start[number + 1] - tile_start[number], 0
        tile = plan_tile(columns, first, first + width, len(rows.group_size), pool)
        strips = lane_rows_for(width)
        scratch, size = _lay_out(rule, rows, words, tile, height, strips, arena, pool)
        if size > len(arena):
            fetch_and_add(counters, ROWS_LACKING, size - len(arena))
            return
        # The row of the tile's first tree; negative when the tile lies left of the diagonal.
        diagonal = output.first_column + first - output.first_row if output.symmetric else -1
        first_row = max(diagonal, 0)
        for row in range(first_row * strips, height * strips):
            store(scratch.totals, row, fill(arena, 0))
        select_similarities(words, cosines, tile, first_row, scratch)
        compare_panels(rule, rows, tile, first_row, strips, scratch)
        if not _write_tile(output, first, width, diagonal, scratch):
            fetch_and_add(counters, OVERFLOWS, 1)


@helper
def _lay_out(
    rule: Rule,
    rows: Rows,
    words: RowWords,
    tile: Tile,
    height: int,
    strips: int,
    arena: np.ndarray,
    pool: np.ndarray,
) -> tuple[Scratch, int]:
    """Divide `arena` into a tile's working arrays, and return them and the rows that they need."""
    groups, start, lists = len(rows.group_size), tile.subtrees.start, tile.lists
    similarity_start, deltas = zeros(pool, groups + 1), lane_rows_for(len(tile.subtrees.order))
    matches = widest = steps = largest = 0
    for group in range(groups):
        count = start[2 * group + 2] - start[2 * group]
        children = start[2 * group + 1] - start[2 * group]
        bundles = words.bundle_start[group + 1] - words.bundle_start[group]
        similarity_start[group + 1] = similarity_start[group] + bundles * LANES * lane_rows_for(
            count
        )
        deltas += rows.group_children[group] * lane_rows_for(children)
        arity = rows.group_arity[group] + 0  # adding 0 widens int32 to int64 for Numba
        matches = max(matches, arity * (lists.entry_start[group + 1] - lists.entry_start[group]))
        steps = max(steps, lists.step_start[group + 1] - lists.step_start[group])
        widest, largest = max(widest, arity), max(largest, count)

    totals_end = (height + LANES) * strips
    deltas_end = totals_end + deltas
    similarities_end = deltas_end + similarity_start[groups]
    matches_end = similarities_end + matches
    state_end = matches_end + state_rows(rule, widest, lists.deepest)
    values_end = state_end + steps + 1
    panel_deltas_end = values_end + largest + LANES
    size = panel_deltas_end + max(strips, lane_rows_for(height)) * LANES
    lanes = zeros(pool, 3 * LANES).reshape(3, LANES)
    for lane in range(LANES):
        lanes[2, lane] = lane
    return Scratch(
        arena[:totals_end], arena[totals_end:deltas_end], arena[deltas_end:similarities_end],
        arena[similarities_end:matches_end], arena[matches_end:state_end],
        arena[state_end:values_end], arena[values_end:panel_deltas_end],
        arena[panel_deltas_end:size], zeros(pool, len(rows.word) + 1), similarity_start,
        zeros(pool, groups + 1), zeros(pool, groups + 1), lanes[0], lanes[1], lanes[2],
    ), size  # fmt: skip


@helper
def _write_tile(output: Output, first: int, width: int, diagonal: int, scratch: Scratch) -> bool:
    """Normalise a tile's totals, copy them to the matrix, and tell whether all are finite.

    In a symmetric matrix they are also copied to the other side of the diagonal.
    """
    totals, strips, height = scratch.totals, lane_rows_for(width), len(output.row_scale)
    numbers, first_row, left = flat(totals), max(diagonal, 0), output.first_column + first
    column_scale = output.column_scale[first : first + strips * LANES].reshape(-1, LANES)
    spoiled = zero = fill(totals, 0)
    one, nearly_one = fill(totals, 1), fill(totals, 1 + output.rounding)
    for row in range(first_row, height):
        for strip in range(strips):
            scale = load(column_scale, strip) * fill(totals, output.row_scale[row])
            value = round_down(load(totals, row * strips + strip) * scale, one, nearly_one)
            store(totals, row * strips + strip, value)
            spoiled = spoiled + value * zero  # NaN once any value is not finite
    for row in range(width if diagonal >= 0 else 0):
        for column in range(row):  # rounding must not break the symmetry
            value = numbers[(diagonal + row) * strips * LANES + column]
            numbers[(diagonal + column) * strips * LANES + row] = value
    for row in range(first_row, height):
        _copy(numbers[row * strips * LANES :], output.matrix[output.first_row + row][left:], width)

    # Write the mirror image, transposing one strip at a time.
    parts, turned = lane_rows_for(height - first_row), scratch.sums
    for lane in range(LANES):
        scratch.panel[lane], scratch.lane_rows[lane] = lane * strips, lane * parts
    for strip in range(strips if output.symmetric else 0):
        for part in range(parts):
            source = (first_row + part * LANES) * strips + strip
            transpose(totals, scratch.panel, source, turned, scratch.lane_rows, part)
        for lane in range(min(LANES, width - strip * LANES)):
            out = output.matrix[left + strip * LANES + lane][output.first_row + first_row :]
            _copy(flat(turned)[lane * parts * LANES :], out, height - first_row)

    # The lanes of `spoiled` add up to 0, or to NaN if any value was not finite.
    store(turned, 0, spoiled)
    for lane in range(1, LANES):
        turned[0, 0] += turned[0, lane]
    return turned[0, 0] == 0


@helper
def _copy(source: np.ndarray, out: np.ndarray, count: int) -> None:
    for place in range(count):
        out[place] = source[place]
