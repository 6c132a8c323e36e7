"""The compiled entry points: threads take tiles of a Gram block and write their values."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.cosines import Cosines, RowWords, fill_bundle
from verbkern.kernels.jit import entry_point, helper, hot
from verbkern.kernels.lanes import LANES, claim, fill, load, store, transpose
from verbkern.kernels.nodes import Nodes
from verbkern.kernels.panels import Scratch, compare_panels, lane_rows_for, select_similarities
from verbkern.kernels.recurrence import Rule, state_rows
from verbkern.kernels.rows import Rows
from verbkern.kernels.tiles import Tile, plan_tile


class Target(NamedTuple):
    """Where a block's values go, and the factors that normalise them."""

    matrix: np.ndarray
    first_row: int
    first_column: int
    row_scale: np.ndarray
    column_scale: np.ndarray  # padded by LANES
    symmetric: bool  # compute one triangle and mirror it


@entry_point
def fill_cosines(words: RowWords, cosines: Cosines, threshold: float, counter: np.ndarray) -> None:
    """Fill bundles of the cosine table until none is left."""
    while True:
        bundle = claim(counter)
        if bundle >= len(words.bundle_group):
            return
        fill_bundle(words, cosines, bundle, threshold)


@entry_point
def fill_tiles(
    rule: Rule,
    rows: Rows,
    words: RowWords,
    cosines: Cosines,
    columns: Nodes,
    tile_start: np.ndarray,
    target: Target,
    arena: np.ndarray,
    counter: np.ndarray,
) -> bool:
    """Compute tiles until none is left, and tell whether all their values were finite."""
    finite, height = True, len(target.row_scale)
    while True:
        number = claim(counter)
        if number >= len(tile_start) - 1:
            return finite
        first, stop = tile_start[number], tile_start[number + 1]
        tile, strips = (
            plan_tile(columns, first, stop, len(rows.group_size)),
            lane_rows_for(stop - first),
        )
        scratch = _lay_out(rule, rows, words, tile, height, strips, arena)
        # The row of the tile's first tree; negative when the tile lies left of the diagonal.
        diagonal = target.first_column + first - target.first_row if target.symmetric else -1
        first_row = max(diagonal, 0)
        for row in range(first_row * strips, height * strips):
            store(scratch.totals, row, fill(arena, 0))
        select_similarities(words, cosines, tile, first_row, scratch)
        compare_panels(rule, rows, tile, first_row, strips, scratch)
        finite &= _write_tile(target, first, stop - first, diagonal, scratch)


@helper
def _lay_out(
    rule: Rule, rows: Rows, words: RowWords, tile: Tile, height: int, strips: int, arena: np.ndarray
) -> Scratch:
    """Cut a tile's working memory from `arena`, or from a new one if that is too small."""
    groups, start, lists = len(rows.group_size), tile.subtrees.start, tile.lists
    similarity_start = np.zeros(groups + 1, np.int32)
    deltas, subtrees = lane_rows_for(len(tile.subtrees.order)), 0
    matches = widest = steps = largest = 0
    for group in range(groups):
        count = start[2 * group + 2] - start[2 * group]
        bundles = words.bundle_start[group + 1] - words.bundle_start[group]
        similarities = bundles * LANES * lane_rows_for(count)
        similarity_start[group + 1] = similarity_start[group] + similarities
        deltas += rows.group_children[group] * lane_rows_for(
            start[2 * group + 1] - start[2 * group]
        )
        entries = lists.entry_start[group + 1] - lists.entry_start[group]
        matches = max(matches, rows.group_arity[group] * entries)
        widest = max(widest, rows.group_arity[group])
        steps = max(steps, lists.step_start[group + 1] - lists.step_start[group])
        largest, subtrees = max(largest, count), subtrees + rows.group_size[group]

    a = (height + LANES) * strips
    b = a + deltas
    c = b + similarity_start[groups]
    d = c + matches
    e = d + state_rows(rule, widest, lists.deepest)
    f = e + steps + 1
    g = f + largest + LANES
    size = g + max(strips, lane_rows_for(height)) * LANES
    if size > len(arena):
        arena = np.empty((size, LANES), arena.dtype)
    lanes = np.zeros((3, LANES), np.int32)
    for lane in range(LANES):
        lanes[2, lane] = lane
    return Scratch(
        arena[:a], arena[a:b], arena[b:c], arena[c:d], arena[d:e], arena[e:f], arena[f:g],
        arena[g:size], np.zeros(subtrees + 1, np.int32), similarity_start,
        np.zeros(groups + 1, np.int32), np.zeros(groups + 1, np.int32),
        lanes[0], lanes[1], lanes[2],
    )  # fmt: skip


@hot
def _write_tile(target: Target, first: int, width: int, diagonal: int, scratch: Scratch) -> bool:
    """Scale a tile's totals and copy them out, mirrored too if the matrix is symmetric."""
    totals, strips, height = scratch.totals, lane_rows_for(width), len(target.row_scale)
    flat, first_row, left = totals.reshape(-1), max(diagonal, 0), target.first_column + first
    column_scale = target.column_scale[first : first + strips * LANES].reshape(-1, LANES)
    spoiled = zero = fill(totals, 0)
    for row in range(first_row, height):
        for strip in range(strips):
            scale = load(column_scale, strip) * fill(totals, target.row_scale[row])
            value = load(totals, row * strips + strip) * scale
            store(totals, row * strips + strip, value)
            spoiled = spoiled + value * zero  # NaN once any value is not finite
    for row in range(width if diagonal >= 0 else 0):
        for column in range(row):  # rounding must not break the symmetry
            value = flat[(diagonal + row) * strips * LANES + column]
            flat[(diagonal + column) * strips * LANES + row] = value
    for row in range(first_row, height):
        _copy(flat[row * strips * LANES :], target.matrix[target.first_row + row][left:], width)

    parts, turned = lane_rows_for(height - first_row), scratch.sums
    for lane in range(LANES):
        scratch.panel[lane], scratch.lane_rows[lane] = lane * strips, lane * parts
    for strip in range(strips if target.symmetric else 0):
        for part in range(parts):
            source = (first_row + part * LANES) * strips + strip
            transpose(totals, scratch.panel, source, turned, scratch.lane_rows, part)
        for lane in range(min(LANES, width - strip * LANES)):
            out = target.matrix[left + strip * LANES + lane][target.first_row + first_row :]
            _copy(turned.reshape(-1)[lane * parts * LANES :], out, height - first_row)

    store(turned, 0, spoiled)
    for lane in range(1, LANES):
        turned[0, 0] += turned[0, lane]
    return turned[0, 0] == 0


@hot
def _copy(source: np.ndarray, out: np.ndarray, count: int) -> None:
    for place in range(count):
        out[place] = source[place]
