"""Cosines between the words of a block's rows and those of its columns, group by group.

This is a matrix product, but it does not use BLAS. That way it obeys `n_jobs`, leaves no idle BLAS
threads to compete with the engine's, and gives identical values however the trees are cut into
blocks.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.jit import helper
from verbkern.kernels.engine.lanes import LANES, fill, lane_array, load, store, zero_below
from verbkern.kernels.engine.nodes import NOTHING
from verbkern.syntax.forest import starts

# How many column words are compared at once. Their sums fill 12 of AVX2's 16 registers.
_BATCH = 6


class RowWords(NamedTuple):
    """The distinct words of a block's rows, in *bundles* of LANES words from one match group."""

    packed: np.ndarray  # row bundle * dimensions + d is dimension d of the bundle's words
    bundle_start: np.ndarray  # the first bundle of each group
    bundle_group: np.ndarray
    # The last row tree that uses each bundle; in a symmetric block, tiles to the right of that tree
    # skip the bundle.
    bundle_last_tree: np.ndarray


class Cosines(NamedTuple):
    """`table[table_start[bundle] + k]` compares a bundle with its group's column word k."""

    table: np.ndarray
    table_start: np.ndarray
    vectors: np.ndarray
    word_start: np.ndarray  # where each group's column words start in `word`
    word: np.ndarray  # each column word's row in `vectors`


def _distinct_words(
    word: np.ndarray, group: np.ndarray, group_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """List the distinct words of some nodes or subtrees, sorted by group.

    Return the places of the items that have a word, each such item's place in the list, the list
    itself, and where each group starts in it.
    """
    items = np.flatnonzero((word != NOTHING) & (group != NOTHING))
    group_of = np.full(word.max(initial=0) + 1, NOTHING)
    group_of[word[items]] = group[items]
    words = np.flatnonzero(group_of != NOTHING)
    words = words[group_of[words].argsort(kind="stable")]
    word_start = starts(np.bincount(group_of[words], minlength=group_count))
    number = np.empty(len(group_of), np.int64)
    number[words] = np.arange(len(words))
    return items, number[word[items]], words, word_start


def pack_row_words(
    vectors: np.ndarray,
    word: np.ndarray,
    group: np.ndarray,
    group_count: int,
    last_tree: np.ndarray,
) -> tuple[RowWords, np.ndarray]:
    """Bundle the words of some subtrees. Also return each one's place among its group's words."""
    items, which, words, word_start = _distinct_words(word, group, group_count)
    sizes = np.diff(word_start)
    word_group = np.arange(group_count).repeat(sizes)
    last = np.zeros(len(words), np.int32)
    np.maximum.at(last, which, last_tree[items])
    rank = np.empty(len(words), np.int64)
    rank[np.lexsort((last, word_group))] = np.arange(len(words)) - word_start[word_group]

    bundle_start = starts(-(-sizes // LANES))
    bundles, dimensions = bundle_start[-1], vectors.shape[1]
    bundle, lane = np.divmod(bundle_start[word_group] * LANES + rank, LANES)
    members = np.zeros((bundles, LANES), np.int64)  # spare lanes hold any word
    members[bundle, lane] = words
    packed = lane_array(bundles * dimensions, np.float32)
    packed.reshape(bundles, dimensions, LANES)[:] = vectors[members].transpose(0, 2, 1)
    bundle_last_tree = np.zeros(bundles, np.int32)
    np.maximum.at(bundle_last_tree, bundle, last)
    bundle_group = np.arange(group_count).repeat(np.diff(bundle_start))
    place = np.zeros(len(word), np.int32)
    place[items] = rank[which]
    return RowWords(packed, bundle_start, bundle_group, bundle_last_tree), place


def plan_cosines(
    rows: RowWords, vectors: np.ndarray, word: np.ndarray, group: np.ndarray, dtype: np.dtype
) -> tuple[Cosines, np.ndarray]:
    """Allocate the cosine table. Also return each column node's place among its group's words."""
    items, which, words, word_start = _distinct_words(word, group, len(rows.bundle_start) - 1)
    place = np.zeros(len(word), np.int32)
    place[items] = which - word_start[group[items]]
    padded = -(-(word_start[1:] - word_start[:-1]) // _BATCH) * _BATCH
    table_start = starts(padded[rows.bundle_group])
    table = lane_array(table_start[-1], dtype)
    return Cosines(table, table_start, vectors, word_start, words), place


@helper
def fill_bundle(rows: RowWords, cosines: Cosines, bundle: int, threshold: float) -> None:
    """Compare one bundle of row words with all the column words of its group."""
    table, vectors, word = cosines.table, cosines.vectors, cosines.word
    group = rows.bundle_group[bundle]
    first, last = cosines.word_start[group], cosines.word_start[group + 1] - 1
    packed, dimensions, bound = rows.packed, vectors.shape[1], fill(table, threshold)
    for k in range(first, last + 1, _BATCH):
        a, b = vectors[word[k]], vectors[word[min(k + 1, last)]]
        c, d = vectors[word[min(k + 2, last)]], vectors[word[min(k + 3, last)]]
        e, f = vectors[word[min(k + 4, last)]], vectors[word[min(k + 5, last)]]
        sum_a = sum_b = sum_c = sum_d = sum_e = sum_f = fill(table, 0)
        for dimension in range(dimensions):
            lanes = load(packed, bundle * dimensions + dimension)
            sum_a = sum_a + lanes * fill(table, a[dimension])
            sum_b = sum_b + lanes * fill(table, b[dimension])
            sum_c = sum_c + lanes * fill(table, c[dimension])
            sum_d = sum_d + lanes * fill(table, d[dimension])
            sum_e = sum_e + lanes * fill(table, e[dimension])
            sum_f = sum_f + lanes * fill(table, f[dimension])
        row = cosines.table_start[bundle] + k - first
        for total in (sum_a, sum_b, sum_c, sum_d, sum_e, sum_f):
            store(table, row, zero_below(total, bound))
            row += 1
