"""Cut a Gram matrix into blocks and tiles, and have the compiled core fill them."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from verbkern import progress
from verbkern.errors import VerbkernError
from verbkern.kernels.engine.core import (
    COUNTERS,
    OVERFLOWS,
    ROWS_LACKING,
    TILES_TAKEN,
    Block,
    Memory,
    Output,
)
from verbkern.kernels.engine.cosines import plan_cosines
from verbkern.kernels.engine.jit import new_pool, pool_size
from verbkern.kernels.engine.lanes import LANES, lane_array
from verbkern.kernels.engine.matching import Matcher
from verbkern.kernels.engine.nodes import NOTHING, FlatTrees, Nodes
from verbkern.kernels.engine.pairwise import self_kernels, space_needed
from verbkern.kernels.engine.recurrence import Rule
from verbkern.kernels.engine.rows import RowBlock, plan_rows
from verbkern.kernels.engine.threads import run_block, thread_count
from verbkern.runtime import in_batches
from verbkern.syntax.forest import Forest, starts
from verbkern.vectors.word_vectors import WordVectors

_OVERFLOW = (
    "the kernel's values overflow float64 on these trees; lower lambda, mu or the leaf weight"
)
# If a self-kernel is outside this range, float32 could overflow or underflow, so float64 is used.
FLOAT32_RANGE = (1e-25, 1e30)
# Long sums drift in float32, so trees with more nodes or children than this are done in float64.
_FLOAT32_NODES, _FLOAT32_CHILDREN = 1_000, 64
_ROUNDING = 1e-4  # how far rounding can lift a normalised value over 1
# Each thread keeps its last arenas in `_recent` for its next call, unless they are larger than
# this.
_MOST_KEPT_BYTES = 2**27
_recent = threading.local()


class Tiling(NamedTuple):
    """How finely the work is cut. It changes speed and memory, and values only by rounding."""

    block_nodes: int = 170_000  # the nodes in a block; larger blocks share more subtrees
    block_words: int = 10_000  # the distinct words in a block, which bound the cosine table
    tile_nodes: int = 10_000  # the nodes in a tile, whose data should fit the CPU's L2 cache
    tile_pairs: int = 2**28  # the pairs of matching nodes in a tile, which bound a thread's memory
    # The pairs that a thread compares before Python can show progress or see Ctrl-C.
    call_pairs: int = 2**31
    threaded_values: int = 2**19  # a block with fewer values is not worth starting threads for


class Side(NamedTuple):
    """The trees of the rows or of the columns, with their self-kernels if they are normalised."""

    flat: FlatTrees
    diagonal: np.ndarray | None

    @property
    def tree_count(self) -> int:
        return self.flat.nodes.tree_count

    def take(self, trees: np.ndarray) -> Side:
        return Side(self.flat.take(trees), None if self.diagonal is None else self.diagonal[trees])

    def fits_float32(self) -> bool:
        """Tell whether the self-kernels, where known, are within `FLOAT32_RANGE` or are 0."""
        if self.diagonal is None:
            return True
        low, high = FLOAT32_RANGE
        return not ((self.diagonal > high) | ((self.diagonal < low) & (self.diagonal > 0))).any()

    def large_trees(self) -> np.ndarray:
        """Return the places of the trees whose sums are too long for float32."""
        nodes = self.flat.nodes
        is_large = nodes.tree_start[1:] - nodes.tree_start[:-1] > _FLOAT32_NODES
        wide_nodes = np.flatnonzero(nodes.arity > _FLOAT32_CHILDREN)
        is_large[nodes.tree_start.searchsorted(wide_nodes, "right") - 1] = True
        return np.flatnonzero(is_large)

    def scale(self, rule: Rule) -> np.ndarray:
        """Return the factor that normalises each tree's values, or 0 if its self-kernel is 0."""
        if self.diagonal is None:
            return np.full(self.tree_count, rule.unit**-0.5)
        return np.where(self.diagonal > 0, self.diagonal * rule.unit, np.inf) ** -0.5


def diagonal(rule: Rule, flat: FlatTrees, threads: int = 1) -> np.ndarray:
    """Return the unnormalised K(t, t) of each tree."""
    out = np.empty(flat.nodes.tree_count)

    def fill(span: tuple[int, int]) -> None:
        nodes = flat.nodes.between(*span)
        size, widest = int(np.diff(nodes.tree_start).max()), int(nodes.arity.max())
        pool, space = new_pool(pool_size(size)), np.empty(space_needed(rule, size, widest))
        self_kernels(rule, nodes, flat.vectors, pool, space, out[slice(*span)])

    list(in_batches(fill, list(pairwise(_cuts((flat.nodes.tree_start, 80_000)))), threads))
    if not np.isfinite(out).all():
        raise VerbkernError(_OVERFLOW)
    return out


def _cuts(*budgets: tuple[np.ndarray, float]) -> list[int]:
    """Return the boundaries that cut a sequence of items into spans.

    Each budget is a pair of the items' cumulative cost, starting at 0, and the most that one span
    may cost. A span keeps to every budget, but always has at least one item.
    """
    cuts, count = [0], len(budgets[0][0]) - 1
    while (first := cuts[-1]) < count:
        stop = min(cost.searchsorted(cost[first] + limit, "right") - 1 for cost, limit in budgets)
        cuts.append(max(int(stop), first + 1))
    return cuts


class Engine(NamedTuple):
    """Computes Gram matrices of flat trees, for the kernel that `rule` describes."""

    rule: Rule
    threads: int = 1
    tiling: Tiling = Tiling()

    def row_blocks(self, rows: Side) -> Iterator[RowBlock]:
        """Cut the row trees into blocks, and prepare each for comparison with any columns."""
        spans = self._blocks(rows.flat.nodes)
        return in_batches(lambda span: plan_rows(rows.flat, *span, self.rule), spans, self.threads)

    def matrix(
        self, rows: Side, columns: Side | None = None, planned: list[RowBlock] | None = None
    ) -> np.ndarray:
        """Return the Gram matrix, in float32 unless its values need float64.

        With no `columns` it is the symmetric matrix of `rows`. A caller that uses the same rows
        again can pass their `row_blocks` as `planned`, so that they are prepared only once.
        """
        other = columns or rows
        fits = self.rule.fits(FLOAT32_RANGE[0]) and rows.fits_float32() and other.fits_float32()
        out = self._computed(np.float32, rows, columns, planned) if fits else None
        if out is None:
            out = self.in_float64(rows, columns, planned)
        else:
            self._refine(out, rows, columns)
        if columns is None and rows.diagonal is not None:
            np.fill_diagonal(out, rows.diagonal > 0)
        return out

    def _computed(
        self, dtype: type, rows: Side, columns: Side | None, planned: list[RowBlock] | None
    ) -> np.ndarray | None:
        """Return the matrix in one precision, or None if a value overflows it."""
        out: np.ndarray = np.empty((rows.tree_count, (columns or rows).tree_count), dtype)
        return out if self._fill(out, rows, columns, planned or self.row_blocks(rows)) else None

    def in_float64(
        self, rows: Side, columns: Side | None, planned: list[RowBlock] | None = None
    ) -> np.ndarray:
        """Return the matrix in float64, or raise `VerbkernError` if even that overflows."""
        if (out := self._computed(np.float64, rows, columns, planned)) is None:
            raise VerbkernError(_OVERFLOW)
        return out

    def _refine(self, out: np.ndarray, rows: Side, columns: Side | None) -> None:
        """Compute the rows and the columns of large trees again, in float64."""
        if len(large := rows.large_trees()):
            out[large] = self.in_float64(rows.take(large), columns or rows)
            if columns is None:
                square = np.tril(out[np.ix_(large, large)])
                out[:, large] = out[large].T
                out[np.ix_(large, large)] = square + np.tril(square, -1).T
        if columns is not None and len(large := columns.large_trees()):
            out[:, large] = self.in_float64(rows, columns.take(large))

    def _blocks(self, nodes: Nodes) -> list[tuple[int, int]]:
        """Cut trees into spans that keep to the limits on nodes and on distinct words."""
        start, blocks, first = nodes.tree_start, [], 0
        while first < nodes.tree_count:
            stop_node = min(start[first] + self.tiling.block_nodes, start[-1])
            word = nodes.word[start[first] : stop_node]
            if len(word) > self.tiling.block_words:
                has_word = np.flatnonzero(word != NOTHING)[::-1]
                first_use = np.full(word.max() + 1, len(word))
                first_use[word[has_word]] = has_word
                if len(first_use) > (limit := self.tiling.block_words):
                    stop_node = start[first] + np.partition(first_use, limit)[limit]
            stop = max(int(start.searchsorted(stop_node, "right")) - 1, first + 1)
            blocks.append((first, stop))
            first = stop
        return blocks

    def _fill(
        self, out: np.ndarray, rows: Side, columns: Side | None, row_blocks: Iterable[RowBlock]
    ) -> bool:
        """Fill `out` block by block. Return False as soon as a value overflows its type."""
        symmetric, columns = columns is None, columns or rows
        row_scale, column_scale = rows.scale(self.rule), columns.scale(self.rule)
        column_scale = np.concatenate([column_scale, np.zeros(LANES)]).astype(out.dtype)
        column_blocks = self._blocks(columns.flat.nodes)
        rounding = 0.0 if rows.diagonal is None else _ROUNDING
        with progress.task("Comparing trees", out.size) as advance:
            for block in row_blocks:
                top, height = block.first_tree, block.tree_count
                for left, stop in column_blocks:
                    if symmetric and left > top:
                        break
                    scales = row_scale[top : top + height], column_scale[left:]
                    output = Output(out, top, left, *scales, symmetric, rounding)
                    nodes = columns.flat.nodes.between(left, stop)
                    for done, finite in self._fill_block(
                        block, nodes, columns.flat.vectors, output
                    ):
                        if not finite:
                            return False
                        advance(done * height * (2 if symmetric and left < top else 1))
        return True

    def _fill_block(
        self, block: RowBlock, nodes: Nodes, vectors: np.ndarray, output: Output
    ) -> Iterator[tuple[int, bool]]:
        """Compare one block of rows with one block of columns, in several calls to compiled code.

        After each call, yield how many columns it finished, and whether all values are finite.
        """
        rows, dtype, tiling = block.rows, output.matrix.dtype, self.tiling
        # Renumber the columns' groups as the rows do. Groups that no row has become NOTHING.
        group = block.local_group[np.minimum(nodes.group, len(block.local_group) - 1)]
        words = block.words._replace(packed=block.words.packed.astype(dtype, copy=False))
        cosines, word = plan_cosines(words, vectors, nodes.word, group, dtype)
        columns = nodes._replace(group=group, word=word)

        # A column tree's cost is the number of pairs of its nodes with row subtrees of their group.
        rows_met = np.append(rows.group_size, 0)[group]
        pairs = starts(np.add.reduceat(rows_met, nodes.tree_start[:-1], dtype=np.int64))
        tiles = np.array(
            _cuts(
                (pairs, tiling.tile_pairs),
                (nodes.tree_start, tiling.tile_nodes),
                (np.arange(len(pairs)), 1024),
            )
        )
        threads = (
            min(self.threads, len(tiles) - 1)
            if block.tree_count * nodes.tree_count >= tiling.threaded_values
            else 1
        )
        # Guess the arena's size generously, since untouched pages cost nothing. If it is still too
        # small, `fill_block` says so, and the loop below enlarges it.
        arena_rows = min(int(pairs[-1]) + 1024 * (block.tree_count + 64), 2**25) // LANES
        size = pool_size(np.diff(nodes.tree_start[tiles]).max(), len(rows.group_size))
        pools = np.empty((threads, size + len(rows.word)), np.int32)
        memory = Memory(
            _arenas(threads, arena_rows, dtype), pools, np.zeros(len(COUNTERS), np.int64)
        )
        for first, last in pairwise(_cuts((pairs[tiles], tiling.call_pairs * threads))):
            work = Block(self.rule, rows, words, cosines, columns, tiles[first : last + 1], output)
            while True:
                memory.counters[[TILES_TAKEN, ROWS_LACKING]] = 0
                run_block(work, memory)
                if not (lacking := memory.counters[ROWS_LACKING]):
                    break
                arena_rows = (arena_rows + lacking) * 5 // 4
                memory = memory._replace(arenas=_arenas(threads, arena_rows, dtype))
            yield tiles[last] - tiles[first], not memory.counters[OVERFLOWS]


def _arenas(threads: int, rows: int, dtype: np.dtype) -> np.ndarray:
    """Return an arena of `rows` lane rows for each thread.

    The last call's memory is reused if it is large enough, because getting fresh pages from the
    system takes longer than computing a small block.
    """
    kept = getattr(_recent, "lanes", None)
    if kept is None or kept.dtype != dtype or len(kept) < threads * rows:
        kept = lane_array(threads * rows, dtype)
        _recent.lanes = kept if kept.nbytes <= _MOST_KEPT_BYTES else None
    return kept[: threads * rows].reshape(threads, rows, LANES)


@dataclass(frozen=True)
class IndexedTrees:
    """Trees in the engine's form. `TreeKernel.index` makes them."""

    rule: Rule
    matcher: Matcher
    side: Side

    @classmethod
    def of(
        cls,
        forest: Forest,
        rule: Rule,
        vectors: WordVectors | None,
        normalize: bool,
        n_jobs: int | None = 1,
    ) -> IndexedTrees:
        """Index a forest as the reference, whose match groups `alike` applies to other trees."""
        matcher = Matcher(forest, rule, vectors)
        return cls(rule, matcher, _side(rule, matcher.reference, normalize, n_jobs))

    def __len__(self) -> int:
        return self.side.tree_count

    def alike(self, forest: Forest, n_jobs: int | None = 1) -> IndexedTrees:
        """Index other trees, to be compared with these or any part of them."""
        normalize = self.side.diagonal is not None
        return replace(self, side=_side(self.rule, self.matcher.flatten(forest), normalize, n_jobs))

    def take(self, trees: np.ndarray) -> IndexedTrees:
        return replace(self, side=self.side.take(trees))

    def diagonal(self) -> np.ndarray:
        if self.side.diagonal is None:
            return diagonal(self.rule, self.side.flat)
        return (self.side.diagonal > 0).astype(float)

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        """Return the symmetric matrix of these trees."""
        return Engine(self.rule, thread_count(n_jobs)).matrix(self.side)

    def against(self, columns: IndexedTrees, n_jobs: int | None = 1) -> np.ndarray:
        """Return the matrix of shape (len(self), len(columns)), and cache the prepared rows."""
        return Engine(self.rule, thread_count(n_jobs)).matrix(self.side, columns.side, self._plan)

    @cached_property
    def _plan(self) -> list[RowBlock]:
        return list(Engine(self.rule).row_blocks(self.side))


def _side(rule: Rule, flat: FlatTrees, normalize: bool, n_jobs: int | None) -> Side:
    return Side(flat, diagonal(rule, flat, thread_count(n_jobs)) if normalize else None)
