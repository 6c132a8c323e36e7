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
from verbkern.kernels.engine.recurrence import Rule, Steps, walk
from verbkern.kernels.engine.rows import CHILDREN, RUNS, Rows
from verbkern.kernels.engine.tiles import Tile, Uses

# With fewer values than this for each transposition, they are quicker to move one by one.
_FEW = 24


class Scratch(NamedTuple):
    """One thread's working memory for one tile. The first eight are lane arrays."""

    totals: Pointer  # the kernel values so far, at the row `tree * strips + strip`
    deltas: Pointer  # Δ of each finished row subtree with the tile's children of its group
    selected: Pointer  # σ of each row word with the tile's subtrees of its group
    matches: Pointer  # Δ of the panel's children with the entries
    state: Pointer  # the recurrence's running sums
    values: Pointer  # the recurrence's result for each child list
    scaled: Pointer  # those times σ, for each subtree of the group
    sums: Pointer  # the panel's Δ, added up for each tree of the tile
    delta_start: Pointer  # where each row subtree's values start in `deltas`
    # Among the current group's entries, those of group g run from stretch[2g] to stretch[2g + 1].
    stretch: Pointer
    lanes: Pointer  # the row subtree in each lane
    lane_rows: Pointer  # two row numbers for each lane, for `transpose`
    in_order: Pointer  # 0, 1, 2, ...
    # `transpose` writes all lanes, so this many first rows of `deltas` take the unwanted ones.
    dump: int


class Similarities(NamedTuple):
    """Where to find σ of a block's row words with a tile's subtrees."""

    words: Words
    cosines: Pointer
    cosine_start: Pointer  # from `table_starts`
    column_start: Pointer  # where each group starts among the column words of the block
    column_word: Pointer  # each tile subtree's place among those of its group
    selected_start: Pointer  # for a bundle's first word, its row of `selected` plus 1, or else 0
    free: Pointer  # free[0] is the first row of `selected` that is not in use


class Panel(NamedTuple):
    """The first `size` subtrees of `Scratch.lanes`, and where their Δ values are once computed."""

    group: int
    size: int
    # Δ with the group's tile subtree of rank k is the lane row `values[value_row[k]]`.
    values: Pointer
    value_row: Pointer


@helper
def compare_panels(
    rule: Rule,
    rows: Rows,
    tile: Tile,
    sigma: Similarities,
    first_row: int,
    strips: int,
    scratch: Scratch,
) -> None:
    """Add Δ for every pair of nodes to `scratch.totals`, for the row trees from `first_row`."""
    start, lists, lanes, stretch, free = (
        tile.subtrees.start,
        tile.lists,
        scratch.lanes,
        scratch.stretch,
        scratch.dump,
    )
    # Runs come in order of height, so Δ of the children is known before their parents need it.
    for run in range(rows.counts[RUNS]):
        group, subtree, stop = rows.run_group[run], rows.run_start[run], rows.run_start[run + 1]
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
        listed = entries if rows.child_start[stop] > rows.child_start[subtree] else 0
        for at in range(1, listed):
            if entry_group[at] != entry_group[at - 1]:
                stretch[2 * entry_group[at]] = at
            stretch[2 * entry_group[at] + 1] = at + 1

        while subtree < stop:
            # Fill the panel, skipping subtrees that occur only in trees before `first_row`.
            size = 0
            while subtree < stop and size < LANES:
                lanes[size] = subtree
                size += rows.use_tree[rows.use_start[subtree]] >= first_row
                subtree += 1
            if size == 0:
                break
            arity = rows.child_start[lanes[size - 1] + 1] - rows.child_start[lanes[size - 1]]
            _gather_matches(rows, size, arity, lists.entry_rank[entry:], entries, scratch)
            walk(rule, arity, steps, scratch.matches, scratch.state, scratch.values)
            panel = Panel(group, size, scratch.values, lists.last_step[first:])
            if rows.word[lanes[0]] >= 0:
                panel = _apply_similarity(rows, panel, sigma, first, count, scratch)
            free = _keep_deltas(rows, panel, start[2 * group + 1] - first, free, scratch)
            if arity or rule.leaves_count:
                _add_to_totals(rows, panel, tile.uses, first_row, strips, scratch)

        for at in range(1, listed):
            stretch[2 * entry_group[at] + 1] = 0


@helper
def _gather_matches(
    rows: Rows, size: int, arity: int, entry_rank: Pointer, entries: int, scratch: Scratch
) -> None:
    """Fill `scratch.matches` with Δ of each child of the panel with each of the group's entries.

    Only the stretch of entries in the child's own group is looked up. The rest are 0.
    """
    deltas, start, stretch = scratch.deltas, scratch.delta_start, scratch.stretch
    for i in range(arity):
        own = scratch.matches[i * entries :]
        for entry in range(entries):
            own[entry] = fill(own, 0)
        for lane in range(size):
            subtree = scratch.lanes[lane]
            slot = rows.child_start[subtree] + i
            if slot >= rows.child_start[subtree + 1] or rows.child_group[slot] == NOTHING:
                continue
            # The next panel's values lie far apart in memory, so they are asked for in advance.
            coming = min(slot + LANES * arity, rows.counts[CHILDREN] - 1)
            group = rows.child_group[coming]
            if size == LANES and group != NOTHING and stretch[2 * group + 1]:
                source = flat(deltas[start[rows.child[coming]] :])
                for rank in range(0, entry_rank[stretch[2 * group + 1] - 1] + 1, LANES):
                    prefetch(source[rank:])
            group, source, target = (
                rows.child_group[slot],
                flat(deltas[start[rows.child[slot]] :]),
                flat(own)[lane:],
            )
            for entry in range(stretch[2 * group], stretch[2 * group + 1]):
                target[entry * LANES] = source[entry_rank[entry]]


@helper
def _apply_similarity(
    rows: Rows, panel: Panel, sigma: Similarities, first: int, count: int, scratch: Scratch
) -> Panel:
    """Multiply the panel's values by σ with the `count` tile subtrees from `first` on.

    The cosine table has bundles of words in its lanes, and the panel has any words. So a bundle's
    values are first transposed into `selected`, once for the tile, and then each word's back.
    """
    group, width, column_word, out = (
        panel.group,
        lane_rows_for(count),
        sigma.column_word[first:],
        scratch.scaled,
    )
    length = LANES * lane_rows_for(sigma.column_start[group + 1] - sigma.column_start[group])
    table, ranks = sigma.cosines[LANES * sigma.cosine_start[group] :], scratch.lane_rows[LANES:]
    is_bundle = True
    for lane in range(panel.size):
        ranks[lane] = rank_of(sigma.words, group, rows.word[scratch.lanes[lane]])
        is_bundle &= ranks[lane] == ranks[0] // LANES * LANES + lane
    if is_bundle:  # This is usual for leaves, and needs no transposition.
        own = table[ranks[0] // LANES * length :]
        for rank in range(count):
            out[rank] = own[column_word[rank]] * panel.values[panel.value_row[rank]]
        return Panel(group, panel.size, out, scratch.in_order)
    for lane in range(panel.size):
        bundle = ranks[lane] // LANES
        known = sigma.selected_start[sigma.words.start[group] + bundle * LANES :]
        if known[0] == 0:
            for other in range(LANES):
                scratch.lane_rows[other] = sigma.free[0] + other * width
            known[0], sigma.free[0] = sigma.free[0] + 1, sigma.free[0] + LANES * width
            for part in range(width):
                source, target = table[bundle * length :], scratch.selected[part:]
                transpose(source, column_word[part * LANES :], target, scratch.lane_rows)
        ranks[lane] = known[0] - 1 + ranks[lane] % LANES * width
    for lane in range(panel.size, LANES):
        ranks[lane] = ranks[0]
    for part in range(width):
        transpose(scratch.selected[part:], ranks, out[part * LANES :], scratch.in_order)
        for rank in range(part * LANES, min(part * LANES + LANES, count)):
            out[rank] = out[rank] * panel.values[panel.value_row[rank]]
    return Panel(group, panel.size, out, scratch.in_order)


@helper
def _keep_deltas(rows: Rows, panel: Panel, count: int, free: int, scratch: Scratch) -> int:
    """Save Δ with the group's `count` children for the parents, and return the next free row."""
    width, first_free, deltas = lane_rows_for(count), free, scratch.deltas
    is_few = count * panel.size <= _FEW * width
    for lane in range(panel.size if is_few else LANES):
        scratch.lane_rows[lane] = 0
        if lane < panel.size and rows.is_child[scratch.lanes[lane]]:
            scratch.lane_rows[lane] = scratch.delta_start[scratch.lanes[lane]] = free
            for rank in range(count if is_few else 0):
                flat(deltas[free:])[rank] = flat(panel.values[panel.value_row[rank] :])[lane]
            free += width
    for part in range(0 if is_few or free == first_free else width):
        transpose(panel.values, panel.value_row[part * LANES :], deltas[part:], scratch.lane_rows)
    return free


@helper
def _add_to_totals(
    rows: Rows, panel: Panel, uses: Uses, first_row: int, strips: int, scratch: Scratch
) -> None:
    """Equation 1: add each Δ to every pair of trees that holds its two subtrees."""
    first, stop, held = (
        uses.start[panel.group],
        uses.start[panel.group + 1],
        uses.strip_count[panel.group],
    )
    lanes, sums, order, strip = scratch.lanes, scratch.sums, scratch.in_order, uses.strip[first:]
    row_uses = rows.use_start[lanes[panel.size - 1] + 1] - rows.use_start[lanes[0]]
    is_few = row_uses * (stop - first) < _FEW * held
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
        for row_use in range(rows.use_start[lanes[lane]], rows.use_start[lanes[lane] + 1]):
            if rows.use_tree[row_use] < first_row:
                break
            own = scratch.totals[rows.use_tree[row_use] * strips :]
            if is_few:
                for use in range(first, stop):
                    value = flat(panel.values[panel.value_row[uses.rank[use]] :])[lane]
                    flat(own)[uses.tree[use]] += value
            else:
                coming = scratch.totals[rows.use_tree[row_use + 2] * strips :]
                for part in range(held):
                    prefetch(coming[strip[part] :])
                    own[strip[part]] = own[strip[part]] + sums[part * LANES + lane]
