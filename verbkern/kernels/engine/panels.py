"""The inner loop: compare a block's rows with one tile, a *panel* of LANES subtrees at a time.

Each lane holds one row subtree, and the loop runs over the tile's subtrees of the same group.
The lanes then do identical work, whatever the shapes of their trees.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.cosines import Cosines, RowWords
from verbkern.kernels.engine.jit import helper, inlined
from verbkern.kernels.engine.lanes import LANES, fill, flat, load, store, transpose
from verbkern.kernels.engine.recurrence import Rule, Steps, walk
from verbkern.kernels.engine.rows import Rows
from verbkern.kernels.engine.tiles import Tile


class Scratch(NamedTuple):
    """One thread's working memory for one tile. The first eight are lane arrays."""

    totals: np.ndarray  # the kernel values so far, at the row `tree * strips + strip`
    deltas: np.ndarray  # Δ of each finished row subtree with the tile's children of its group
    similarities: np.ndarray  # σ of each row word with the tile's subtrees of its group
    matches: np.ndarray  # Δ of the panel's children with the entries
    state: np.ndarray  # the recurrence's running sums
    values: np.ndarray  # the recurrence's result for each child list
    panel_deltas: np.ndarray  # Δ of the panel with each subtree of the group
    sums: np.ndarray  # `panel_deltas` added up for each tree of the tile
    delta_start: np.ndarray  # where each row subtree's values start in `deltas`
    similarity_start: np.ndarray  # where each group's values start in `similarities`
    # Where the entries of each child group start, among those of the current group.
    stretch_start: np.ndarray
    stretch_stop: np.ndarray  # where they stop; 0 for a child group that has none
    panel: np.ndarray  # the row subtree in each lane
    lane_rows: np.ndarray  # a row number for each lane, for `transpose`
    in_order: np.ndarray  # 0, 1, 2, ..., for `transpose`


@helper
def lane_rows_for(count: int) -> int:
    """Return how many rows of a lane array hold `count` numbers."""
    return (count + LANES - 1) // LANES


@helper
def select_similarities(
    words: RowWords, cosines: Cosines, tile: Tile, first_row: int, scratch: Scratch
) -> None:
    """Copy this tile's cosines, transposed so that those of each row word are contiguous."""
    for bundle in range(len(words.bundle_group)):
        group = words.bundle_group[bundle]
        if words.bundle_last_tree[bundle] < first_row:
            continue
        first = tile.subtrees.start[2 * group]
        width = lane_rows_for(tile.subtrees.start[2 * group + 2] - first)
        for lane in range(LANES):
            word = (bundle - words.bundle_start[group]) * LANES + lane
            scratch.lane_rows[lane] = scratch.similarity_start[group] + word * width
        for part in range(width):
            columns, source = (
                tile.subtrees.word[first + part * LANES :],
                cosines.table_start[bundle],
            )
            transpose(cosines.table, columns, source, scratch.similarities, scratch.lane_rows, part)


@inlined
def compare_panels(
    rule: Rule, rows: Rows, tile: Tile, first_row: int, strips: int, scratch: Scratch
) -> None:
    """Add Δ for every pair of nodes to `scratch.totals`, for the row trees from `first_row`."""
    lists, panel = tile.lists, scratch.panel
    # The first rows of `deltas` are a dump: `transpose` always writes all LANES lanes, and those
    # whose values no parent needs go there.
    free = lane_rows_for(len(tile.subtrees.order))
    # Runs come in order of height, so Δ of the children is known before their parents need it.
    for run in range(len(rows.run_group)):
        group = rows.run_group[run]
        if tile.subtrees.start[2 * group] == tile.subtrees.start[2 * group + 2]:
            continue
        first_entry, stop_entry = lists.entry_start[group], lists.entry_start[group + 1]
        for entry in range(first_entry + 1, stop_entry):
            if lists.entry_group[entry] != lists.entry_group[entry - 1]:
                scratch.stretch_start[lists.entry_group[entry]] = entry - first_entry
            scratch.stretch_stop[lists.entry_group[entry]] = entry - first_entry + 1
        span = slice(lists.step_start[group], lists.step_start[group + 1])
        steps = Steps(lists.step_depth[span], lists.step_entry[span], stop_entry - first_entry)

        subtree, stop = rows.run_start[run], rows.run_start[run + 1]
        while subtree < stop:
            # Fill the panel, skipping subtrees that occur only in trees before `first_row`.
            lanes = 0
            while subtree < stop and lanes < LANES:
                panel[lanes] = subtree
                lanes += rows.use_tree[rows.use_start[subtree + 1] - 1] >= first_row
                subtree += 1
            if lanes == 0:
                break
            arity = rows.child_start[panel[lanes - 1] + 1] - rows.child_start[panel[lanes - 1]]
            _gather_matches(rows, lists.entry_rank[first_entry:stop_entry], lanes, arity, scratch)
            walk(rule, arity, steps, scratch.matches, scratch.state, scratch.values)
            _apply_similarity(rows, tile, group, lanes, scratch)
            free = _keep_deltas(rows, tile, group, lanes, free, scratch)
            if arity or rule.leaves_count:
                _add_to_totals(rows, tile, group, lanes, first_row, strips, scratch)

        for entry in range(first_entry + 1, stop_entry):
            scratch.stretch_stop[lists.entry_group[entry]] = 0


@helper
def _gather_matches(
    rows: Rows, entry_rank: np.ndarray, lanes: int, arity: int, scratch: Scratch
) -> None:
    """Fill `scratch.matches` with Δ of each child of the panel with each of the group's entries.

    Only the stretch of entries in the child's own group is looked up. The rest are 0.
    """
    matches, entries = scratch.matches, len(entry_rank)
    deltas, zero = flat(scratch.deltas), fill(matches, 0)
    for i in range(arity):
        for entry in range(entries):
            store(matches, i * entries + entry, zero)
        for lane in range(lanes):
            slot = rows.child_start[scratch.panel[lane]] + i
            if slot >= rows.child_start[scratch.panel[lane] + 1]:
                continue
            group, source = rows.child_group[slot], scratch.delta_start[rows.child[slot]] * LANES
            target = flat(matches)[i * entries * LANES + lane :]
            for entry in range(scratch.stretch_start[group], scratch.stretch_stop[group]):
                store(target, entry * LANES, load(deltas, source + load(entry_rank, entry)))


@helper
def _apply_similarity(rows: Rows, tile: Tile, group: int, lanes: int, scratch: Scratch) -> None:
    """Turn the values of child lists into Δ for subtrees, by multiplying with σ."""
    last_step = tile.lists.last_step[tile.subtrees.start[2 * group] :]
    count = tile.subtrees.start[2 * group + 2] - tile.subtrees.start[2 * group]
    out, first = scratch.panel_deltas, scratch.similarity_start[group]
    if first == scratch.similarity_start[group + 1]:  # the group has no word vectors, so σ is 1
        for rank in range(count):
            store(out, rank, load(scratch.values, last_step[rank]))
        return
    width = lane_rows_for(count)
    for lane in range(LANES):
        scratch.lane_rows[lane] = first + rows.word[scratch.panel[min(lane, lanes - 1)]] * width
    for part in range(width):
        transpose(
            scratch.similarities, scratch.lane_rows, part, out, scratch.in_order, part * LANES
        )
    for rank in range(count):
        store(out, rank, load(out, rank) * load(scratch.values, last_step[rank]))


@helper
def _keep_deltas(
    rows: Rows, tile: Tile, group: int, lanes: int, free: int, scratch: Scratch
) -> int:
    """Save the Δ values that parents will need, and return the next free row of `deltas`."""
    width = lane_rows_for(tile.subtrees.start[2 * group + 1] - tile.subtrees.start[2 * group])
    first_free = free
    for lane in range(LANES):
        scratch.lane_rows[lane] = 0
        if lane < lanes and rows.is_child[scratch.panel[lane]]:
            scratch.lane_rows[lane] = scratch.delta_start[scratch.panel[lane]] = free
            free += width
    for part in range(width if free > first_free else 0):
        source, target = scratch.panel_deltas, scratch.deltas
        transpose(source, scratch.in_order, part * LANES, target, scratch.lane_rows, part)
    return free


@helper
def _add_to_totals(
    rows: Rows, tile: Tile, group: int, lanes: int, first_row: int, strips: int, scratch: Scratch
) -> None:
    """Equation 1: add each Δ to every pair of trees that holds its two subtrees."""
    uses, sums, totals = tile.uses, scratch.sums, scratch.totals
    strip = uses.strip[uses.strip_start[group] : uses.strip_start[group + 1]]
    for slot in range(len(strip) * LANES):
        store(sums, slot, fill(sums, 0))
    for use in range(uses.start[group], uses.start[group + 1]):
        slot = load(uses.slot, use)
        store(sums, slot, load(sums, slot) + load(scratch.panel_deltas, load(uses.rank, use)))
    for part in range(len(strip)):
        transpose(sums, scratch.in_order, part * LANES, sums, scratch.in_order, part * LANES)
    for lane in range(lanes):
        subtree = scratch.panel[lane]
        for use in range(rows.use_start[subtree + 1] - 1, rows.use_start[subtree] - 1, -1):
            tree = load(rows.use_tree, use)
            if tree < first_row:
                break
            for part in range(len(strip)):
                row = tree * strips + strip[part]
                store(totals, row, load(totals, row) + load(sums, part * LANES + lane))
