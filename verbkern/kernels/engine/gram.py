"""Cut a Gram matrix into blocks and tiles, and have the compiled core fill them on threads."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from verbkern import progress
from verbkern.errors import VerbkernError
from verbkern.kernels.engine.core import DONE, OVERFLOWED, Output, fill_tile
from verbkern.kernels.engine.cosines import fill_cosines, list_words
from verbkern.kernels.engine.lanes import LANES
from verbkern.kernels.engine.memory import Workspace, pool_size, this_thread
from verbkern.kernels.engine.nodes import Nodes
from verbkern.kernels.engine.pairwise import self_kernels, space_needed
from verbkern.kernels.engine.recurrence import Rule
from verbkern.kernels.engine.rows import GROUPS, SUBTREES, plan_rows
from verbkern.runtime import in_batches, share_out, thread_count
from verbkern.syntax.label_table import ARITY_BITS

_OVERFLOW = (
    "the kernel's values overflow float64 on these trees; lower lambda, mu or the leaf weight"
)
# If a self-kernel is outside this range, float32 could overflow or underflow, so float64 is used.
FLOAT32_RANGE = (1e-25, 1e30)
# Long sums drift in float32, so trees with more nodes or children than this are done in float64.
_FLOAT32_NODES, _FLOAT32_CHILDREN = 1_000, 64
_ROUNDING = 1e-4  # how far rounding can lift a normalised value over 1
_NO_WORDS, _NO_TREES = np.empty(0, np.int32), np.empty(0, np.int64)
_NODES_FOR_DIAGONAL = 8_000  # Threads take the self-kernels of this many nodes at a time.


class Tiling(NamedTuple):
    """How finely the work is cut. It changes speed and memory, and values only by rounding."""

    block_nodes: int = 340_000  # the nodes in a block; larger blocks share more subtrees
    block_words: int = 12_000  # the distinct words in a block, which bound the cosine table
    tile_nodes: int = 10_000  # the nodes in a tile, whose data should fit the CPU's L2 cache
    tile_trees: int = 1_024
    arena: int = 2**28  # a tile that needs more numbers than this is halved
    threaded_values: int = 2**18  # a block with fewer values is not worth starting threads for


class Side(NamedTuple):
    """The trees of the rows or of the columns, with their self-kernels if they are normalised."""

    nodes: Nodes
    diagonal: np.ndarray | None
    scale: np.ndarray  # the factor on each tree's values, which is 0 if its self-kernel is
    large: np.ndarray  # the places of the trees whose sums are too long for float32
    fits_float32: bool  # whether the self-kernels, where known, are in `FLOAT32_RANGE` or are 0

    @classmethod
    def of(cls, rule: Rule, nodes: Nodes, diagonal: np.ndarray | None) -> Side:
        large = _large_trees(nodes) if len(nodes.code) > _FLOAT32_CHILDREN else _NO_TREES
        if diagonal is None:
            (scale := np.empty(len(nodes.tree_start) - 1)).fill(rule.unit**-0.5)
            return cls(nodes, None, scale, large, True)
        positive, (low, high) = np.where(diagonal > 0, diagonal, np.inf), FLOAT32_RANGE
        fits = low <= positive.min(initial=1) and diagonal.max(initial=1) <= high
        return cls(nodes, diagonal, (positive * rule.unit) ** -0.5, large, bool(fits))

    @property
    def tree_count(self) -> int:
        return len(self.scale)

    def take(self, rule: Rule, trees: np.ndarray) -> Side:
        own = None if self.diagonal is None else self.diagonal[trees]
        return Side.of(rule, self.nodes.take(trees), own)


def _large_trees(nodes: Nodes) -> np.ndarray:
    sizes = nodes.tree_start[1:] - nodes.tree_start[:-1]
    if sizes.max() <= _FLOAT32_CHILDREN:
        return _NO_TREES
    is_large, wide_nodes = sizes > _FLOAT32_NODES, (nodes.arity > _FLOAT32_CHILDREN).nonzero()[0]
    is_large[nodes.tree_start.searchsorted(wide_nodes, "right") - 1] = True
    return is_large.nonzero()[0]


def diagonal(rule: Rule, nodes: Nodes, n_jobs: int | None = 1) -> np.ndarray:
    """Return the unnormalised K(t, t) of each tree."""
    out, start, memory = np.empty(nodes.tree_count), nodes.tree_start, this_thread.workspace

    def fill(span: tuple[int, int], thread: int) -> None:
        first, stop = span
        size = widest = int(start[stop] - start[first])
        if size > _FLOAT32_CHILDREN:  # Below that, the rough bounds cost less than finding these.
            size = int((start[first + 1 : stop + 1] - start[first:stop]).max())
            widest = int((nodes.code[start[first] : start[stop]] & (1 << ARITY_BITS) - 1).max())
        pool = memory.get("pool", pool_size(size), np.int32, thread)
        lane_row = memory.get("arena", LANES, np.float32, thread)
        space = memory.get("arena", space_needed(rule, size, widest), np.float64, thread)
        self_kernels(rule, nodes, first, widest, pool, lane_row, space, out[first:stop])

    spans = _spans(start, 0, len(out), _NODES_FOR_DIAGONAL, len(out))
    share_out(fill, spans, thread_count(n_jobs) if len(spans) > 2 else 1)
    memory.trim()
    if not np.isfinite(out).all():
        raise VerbkernError(_OVERFLOW)
    return out


def _spans(
    start: np.ndarray, first: int, stop: int, nodes: int, trees: int
) -> list[tuple[int, int]]:
    """Cut a range of trees into spans of at most so many nodes and trees, or else of one tree."""
    if stop - first <= trees and start[stop] - start[first] <= nodes:
        return [(first, stop)] if first < stop else []
    cuts = [first]
    while (first := cuts[-1]) < stop:
        fitting = int(start.searchsorted(start[first] + nodes, "right")) - 1
        cuts.append(max(min(fitting, first + trees, stop), first + 1))
    return list(pairwise(cuts))


class RowBlock(NamedTuple):
    """A range of row trees that is ready to be compared with any columns."""

    first: int
    stop: int
    plan: np.ndarray  # from `plan_rows`
    words: np.ndarray  # from `list_words`, or empty if the trees have no vectors
    own_cosines: int  # the lane rows that the words' cosines with each other take


class Engine(NamedTuple):
    """Computes Gram matrices of flat trees, for the kernel that `rule` describes."""

    rule: Rule
    n_jobs: int | None = 1
    tiling: Tiling = Tiling()

    def row_blocks(self, nodes: Nodes) -> Iterable[RowBlock]:
        """Cut the row trees into blocks, and prepare each for comparison with any columns."""

        def planned(span: tuple[int, int]) -> RowBlock:
            size = int(nodes.tree_start[span[1]] - nodes.tree_start[span[0]])
            pool = this_thread.workspace.get("pool", pool_size(size), np.int32)
            start, end = plan_rows(self.rule, nodes, *span, pool)
            plan = pool[start:end].copy()
            if not len(nodes.vectors):
                return RowBlock(*span, plan, _NO_WORDS, 0)
            start, end, cosines = list_words(plan, _NO_WORDS, nodes, *span, pool)
            return RowBlock(
                *span, plan, pool[start:end].copy() if pool[start] else _NO_WORDS, cosines
            )

        if len(spans := self._blocks(nodes)) == 1:
            return [planned(spans[0])]
        return in_batches(planned, spans, thread_count(self.n_jobs))

    def matrix(
        self, rows: Side, columns: Side | None = None, planned: Iterable[RowBlock] | None = None
    ) -> np.ndarray:
        """Return the Gram matrix, in float32 unless its values need float64.

        With no `columns` it is the symmetric matrix of `rows`. A caller that uses the same rows
        again can pass a list of their `row_blocks` as `planned`, so that they are prepared once.
        """
        other = columns or rows
        fits = rows.fits_float32 and other.fits_float32 and self.rule.fits(FLOAT32_RANGE[0])
        out = self._computed(np.float32, rows, columns, planned) if fits else None
        if out is None:
            out = self.in_float64(rows, columns, planned)
        elif len(rows.large) or len(other.large):
            self._refine(out, rows, columns)
        if columns is None and rows.diagonal is not None:
            np.fill_diagonal(out, rows.diagonal > 0)
        return out

    def in_float64(
        self, rows: Side, columns: Side | None, planned: Iterable[RowBlock] | None = None
    ) -> np.ndarray:
        """Return the matrix in float64, or raise `VerbkernError` if even that overflows."""
        if (out := self._computed(np.float64, rows, columns, planned)) is None:
            raise VerbkernError(_OVERFLOW)
        return out

    def _refine(self, out: np.ndarray, rows: Side, columns: Side | None) -> None:
        """Compute the rows and the columns of large trees again, in float64."""
        if len(large := rows.large):
            out[large] = self.in_float64(rows.take(self.rule, large), columns or rows)
            if columns is None:
                square = np.tril(out[np.ix_(large, large)])
                out[:, large] = out[large].T
                out[np.ix_(large, large)] = square + np.tril(square, -1).T
        if columns is not None and len(large := columns.large):
            out[:, large] = self.in_float64(rows, columns.take(self.rule, large))

    def _blocks(self, nodes: Nodes) -> list[tuple[int, int]]:
        """Cut trees into spans that keep to the limits on nodes and on distinct words."""
        start, blocks, first, limit = nodes.tree_start, [], 0, self.tiling.block_words
        if len(nodes.code) <= limit and len(nodes.code) <= self.tiling.block_nodes:
            return [(0, len(start) - 1)] if len(start) > 1 else []
        while first < nodes.tree_count:
            stop_node = min(start[first] + self.tiling.block_nodes, start[-1])
            word = (
                nodes.word[nodes.code[start[first] : stop_node] >> ARITY_BITS]
                if len(nodes.vectors) > limit
                else _NO_WORDS
            )
            if np.count_nonzero(word >= 0) > limit:
                has_word = np.flatnonzero(word >= 0)[::-1]
                first_use = np.full(max(word.max(), limit) + 1, len(word))
                first_use[word[has_word]] = has_word
                stop_node = start[first] + np.partition(first_use, limit)[limit]
            stop = max(int(start.searchsorted(stop_node, "right")) - 1, first + 1)
            blocks.append((first, stop))
            first = stop
        return blocks

    def _computed(
        self, dtype: type, rows: Side, columns: Side | None, planned: Iterable[RowBlock] | None
    ) -> np.ndarray | None:
        """Return the matrix in one precision, or None as soon as a value overflows it."""
        symmetric, columns, memory = columns is None, columns or rows, this_thread.workspace
        out: np.ndarray = np.empty((len(rows.scale), len(columns.scale)), dtype)
        rounding = 0.0 if rows.diagonal is None else _ROUNDING
        output = Output(out, rows.scale, columns.scale, symmetric, rounding)
        column_blocks = self._blocks(columns.nodes)
        try:
            with progress.task("Comparing trees", out.size) as advance:
                for block in planned or self.row_blocks(rows.nodes):
                    for span in column_blocks:
                        if symmetric and span[0] > block.first:
                            break
                        self._fill_block(
                            block, rows.nodes, columns.nodes, span, output, memory, advance
                        )
        except OverflowError:
            return None
        finally:
            memory.trim()
        return out

    def _fill_block(
        self,
        block: RowBlock,
        rows: Nodes,
        columns: Nodes,
        span: tuple[int, int],
        output: Output,
        memory: Workspace,
        advance: Callable[[float], None],
    ) -> None:
        """Compare a block of rows with a span of columns, or raise `OverflowError`.

        Each tile is one call to compiled code, so Python soon shows progress and sees Ctrl-C.
        """
        tiling, start, plan, height = (
            self.tiling,
            columns.tree_start,
            block.plan,
            block.stop - block.first,
        )
        tiles = _spans(start, *span, tiling.tile_nodes, tiling.tile_trees)
        is_large = height * (span[1] - span[0]) >= tiling.threaded_values
        threads, dtype = thread_count(self.n_jobs) if is_large else 1, output.matrix.dtype.type
        on_diagonal, cosines = (
            output.symmetric and span[0] == block.first,
            memory.get("cosines", 0, dtype),
        )
        words = block.words
        if len(words):
            words, cosines = self._cosines(
                block, rows, columns, None if on_diagonal else span, dtype, threads, memory
            )
        for_rows = pool_size(0, int(plan[GROUPS])) + 2 * int(plan[SUBTREES])

        def fill(tile: tuple[int, int], thread: int) -> None:
            size = for_rows + pool_size(int(start[tile[1]] - start[tile[0]]))
            pool, parts, needed = memory.get("pool", size, np.int32, thread), [tile], 0
            while parts:
                left, stop = parts.pop()
                where = block.first, columns, left, stop - left
                # The cut must not depend on how large earlier calls have left the arena.
                arena = memory.get("arena", needed, dtype, thread)[: max(needed, tiling.arena)]
                needed = fill_tile(
                    self.rule, plan, *where, block.words, words, cosines, output, arena, pool
                )
                if needed == OVERFLOWED:
                    raise OverflowError
                if needed > tiling.arena and stop - left > 1:
                    parts += ((left + stop) // 2, stop), (left, (left + stop) // 2)
                    needed = 0
                elif needed != DONE:
                    parts.append((left, stop))
            advance(
                (tile[1] - tile[0]) * height * (2 if output.symmetric and not on_diagonal else 1)
            )

        share_out(fill, tiles, threads)

    def _cosines(
        self,
        block: RowBlock,
        rows: Nodes,
        columns: Nodes,
        span: tuple[int, int] | None,
        dtype: type,
        threads: int,
        memory: Workspace,
    ) -> tuple[np.ndarray, np.ndarray]:
        """List the words of a span of columns, or of the rows again, and compute their cosines."""
        words, size, groups = block.words, block.own_cosines, int(block.plan[GROUPS])
        if span:
            nodes = int(columns.tree_start[span[1]] - columns.tree_start[span[0]])
            pool = memory.get("words", pool_size(min(nodes, len(columns.key)), groups), np.int32)
            start, end, size = list_words(block.plan, words, columns, *span, pool)
            words = pool[start:end]
        # A transposition reads LANES rows, of which the spare ones may be those of any word.
        cosines = memory.get("cosines", (size + int(words[0])) * LANES, dtype)
        # A matrix of similarities grows as labels are met, so the larger one has them all.
        if not len(rows.inverse_length) and len(columns.vectors) > len(rows.vectors):
            rows = columns
        arguments = block.plan, rows, block.words, columns, words, self.rule.threshold, not span

        def fill(part: int, thread: int) -> None:
            arena = memory.get("arena", rows.vectors.shape[1] * LANES, dtype, thread)
            pool = memory.get("pool", pool_size(0, groups), np.int32, thread)
            fill_cosines(*arguments, part, threads, cosines, arena, pool)

        share_out(fill, range(threads), threads)
        return words, cosines
