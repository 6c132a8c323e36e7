"""The inner loop: compare a block's rows with one tile, a *panel* of LANES subtrees at a time.

Each lane holds one row subtree, and the loop runs over the tile's subtrees of the same group.
The lanes then do identical work, whatever the shapes of their trees.
"""

from __future__ import annotations

from typing import NamedTuple

from verbkern.kernels.engine.cosines import Words, rank_of
from verbkern.kernels.engine.jit import helper
from verbkern.kernels.engine.lanes import LANES, fill, flat, lane_rows_for, transpose
from verbkern.kernels.engine.nodes import NOTHING
from verbkern.kernels.engine.pointers import Pointer, prefetch
from verbkern.kernels.engine.rows import SUBTREES, Rows
from verbkern.kernels.engine.tiles import Uses

# With fewer values than this for each transposition, they are quicker to move one by one.
_FEW = 24


class Panel(NamedTuple):
    """Up to LANES row subtrees of one group, and where their Δ values are once computed."""

    group: int
    size: int
    subtree: Pointer  # the subtree in each lane
    # Δ with the group's tile subtree of rank k is the lane row `values[value_row[k]]`.
    values: Pointer
    value_row: Pointer


class Deltas(NamedTuple):
    """Δ of each finished row subtree with the tile's children of its group, for its parents."""

    values: Pointer
    start: Pointer  # the lane row at which each row subtree's values start
    # Group g of the tile has children from tile_start[2g] up to tile_start[2g + 1].
    tile_start: Pointer


class Similarities(NamedTuple):
    """σ of a block's row words with a tile's subtrees, which is copied from the cosine table."""

    words: Words
    cosines: Pointer
    cosine_start: Pointer  # from `table_starts`
    column_start: Pointer  # where each group starts among the column words of the block
    column_word: Pointer  # each tile subtree's place among those of its group
    selected: Pointer  # the values of each row word in turn, with the tile's subtrees
    selected_start: Pointer  # for a bundle's first word, its lane row there plus 1; 0 until copied
    free: Pointer  # free[0] is the first lane row of `selected` that is not in use


@helper
def gather_matches(
    rows: Rows,
    panel: Panel,
    arity: int,
    deltas: Deltas,
    entry_rank: Pointer,
    entries: int,
    stretch: Pointer,
    out: Pointer,
) -> None:
    """Write Δ of each child of the panel with each of the group's entries.

    Only the stretch of entries in the child's own group g is looked up, which runs from
    `stretch[2g]` to `stretch[2g + 1]`. The rest are 0.
    """
    ahead, last = LANES * arity, rows.child_start[rows.counts[SUBTREES]] - 1
    for i in range(arity):
        own = out[i * entries :]
        for entry in range(entries):
            own[entry] = fill(own, 0)
        for lane in range(panel.size):
            slot = rows.child_start[panel.subtree[lane]] + i
            if (
                slot >= rows.child_start[panel.subtree[lane] + 1]
                or rows.child_group[slot] == NOTHING
            ):
                continue
            # The next panel's values lie far apart in memory, so they are asked for in advance.
            group, coming = (
                rows.child_group[min(slot + ahead, last)],
                rows.child[min(slot + ahead, last)],
            )
            if group != NOTHING and stretch[2 * group + 1]:
                for row in range(
                    entry_rank[stretch[2 * group]] // LANES,
                    entry_rank[stretch[2 * group + 1] - 1] // LANES + 1,
                ):
                    prefetch(deltas.values[deltas.start[coming] + row :])
            group, source = (
                rows.child_group[slot],
                flat(deltas.values[deltas.start[rows.child[slot]] :]),
            )
            target = flat(own)[lane:]
            for entry in range(stretch[2 * group], stretch[2 * group + 1]):
                target[entry * LANES] = source[entry_rank[entry]]


@helper
def apply_similarity(
    rows: Rows,
    panel: Panel,
    sigma: Similarities,
    first: int,
    count: int,
    lane_rows: Pointer,
    order: Pointer,
    out: Pointer,
) -> None:
    """Write to `out` the panel's values times σ with the `count` subtrees from `first` on."""
    group, width, column_word = panel.group, lane_rows_for(count), sigma.column_word[first:]
    length = LANES * lane_rows_for(sigma.column_start[group + 1] - sigma.column_start[group])
    table, ranks, is_bundle = (
        sigma.cosines[LANES * sigma.cosine_start[group] :],
        lane_rows[LANES:],
        True,
    )
    for lane in range(panel.size):
        ranks[lane] = rank_of(sigma.words, group, rows.word[panel.subtree[lane]])
        is_bundle &= ranks[lane] == ranks[0] // LANES * LANES + lane
    if is_bundle:  # This is usual for leaves: the table's lanes are already those of the panel.
        own = table[ranks[0] // LANES * length :]
        for rank in range(count):
            out[rank] = own[column_word[rank]] * panel.values[panel.value_row[rank]]
        return
    for lane in range(LANES):
        word = ranks[lane] if lane < panel.size else NOTHING
        if word == NOTHING:
            ranks[lane] = ranks[0]
            continue
        known = sigma.selected_start[sigma.words.start[group] + word // LANES * LANES :]
        if known[0] == 0:
            for other in range(LANES):
                lane_rows[other] = sigma.free[0] + other * width
            known[0], sigma.free[0] = sigma.free[0] + 1, sigma.free[0] + LANES * width
            for part in range(width):
                source = table[word // LANES * length :]
                transpose(source, column_word[part * LANES :], sigma.selected[part:], lane_rows)
        ranks[lane] = known[0] - 1 + word % LANES * width
    for part in range(width):
        transpose(sigma.selected[part:], ranks, out[part * LANES :], order)
        for rank in range(part * LANES, min(part * LANES + LANES, count)):
            out[rank] = out[rank] * panel.values[panel.value_row[rank]]


@helper
def keep_deltas(rows: Rows, panel: Panel, deltas: Deltas, free: int, lane_rows: Pointer) -> int:
    """Save the Δ values that parents will need, and return the next free row of `deltas`."""
    count = deltas.tile_start[2 * panel.group + 1] - deltas.tile_start[2 * panel.group]
    width, first_free = lane_rows_for(count), free
    is_few = count * panel.size < _FEW * width
    for lane in range(panel.size if is_few else LANES):
        # `transpose` writes all lanes, so those that no parent needs go to the first rows.
        lane_rows[lane] = 0
        if lane < panel.size and rows.is_child[panel.subtree[lane]]:
            lane_rows[lane] = deltas.start[panel.subtree[lane]] = free
            for rank in range(count if is_few else 0):
                flat(deltas.values[free:])[rank] = flat(panel.values[panel.value_row[rank] :])[lane]
            free += width
    for part in range(0 if is_few or free == first_free else width):
        transpose(panel.values, panel.value_row[part * LANES :], deltas.values[part:], lane_rows)
    return free


@helper
def add_to_totals(
    rows: Rows,
    panel: Panel,
    uses: Uses,
    first_row: int,
    strips: int,
    order: Pointer,
    sums: Pointer,
    totals: Pointer,
) -> None:
    """Equation 1: add each Δ to every pair of trees that holds its two subtrees."""
    first, stop, held = (
        uses.start[panel.group],
        uses.start[panel.group + 1],
        uses.strip_count[panel.group],
    )
    row_uses = rows.use_start[panel.subtree[panel.size - 1] + 1] - rows.use_start[panel.subtree[0]]
    strip, is_few = uses.strip[first:], row_uses * (stop - first) < _FEW * held
    if not is_few:
        for slot in range(held * LANES):
            sums[slot] = fill(sums, 0)
        for use in range(first, stop):
            sums[uses.slot[use]] = (
                sums[uses.slot[use]] + panel.values[panel.value_row[uses.rank[use]]]
            )
        for part in range(held):
            transpose(sums[part * LANES :], order, sums[part * LANES :], order)
    for lane in range(panel.size):
        for row_use in range(
            rows.use_start[panel.subtree[lane]], rows.use_start[panel.subtree[lane] + 1]
        ):
            if rows.use_tree[row_use] < first_row:
                break
            own = totals[rows.use_tree[row_use] * strips :]
            if is_few:
                for use in range(first, stop):
                    value = flat(panel.values[panel.value_row[uses.rank[use]] :])[lane]
                    flat(own[strip[uses.slot[use] // LANES] :])[uses.slot[use] % LANES] += value
            else:
                for part in range(held):
                    own[strip[part]] = own[strip[part]] + sums[part * LANES + lane]
