"""Sort nodes into *match groups*, such that Δ is 0 for any two nodes of different groups.

PTK groups nodes by label, SPTK by Algorithm 1 of the 2012 paper, and ST and SST by production.
"""

from __future__ import annotations

import re
from collections.abc import Hashable

import numpy as np

from verbkern.kernels.engine.jit import entry_point
from verbkern.kernels.engine.nodes import NOTHING, FlatTrees, Nodes
from verbkern.kernels.engine.recurrence import Rule
from verbkern.syntax import labels
from verbkern.syntax.adapters import EMPTY_TREE
from verbkern.syntax.forest import Forest
from verbkern.vectors.word_vectors import WordVectors

_COMPOSITION = re.compile(r"COMP##[^<]*<(.*?::[^,]*),(.*)>", re.DOTALL)


def match_key(label: str, vectors: WordVectors | None) -> tuple[Hashable, list[int]]:
    """Algorithm 1: return what a node must share with another to match, and its vectors' rows.

    Words with vectors match within a part of speech, by their cosine, and targets only match
    targets. KeLP's `COMP##relation<head,modifier>` has the sum of its two words' vectors, and
    matches within their two parts of speech. Every other node matches its own type and label.
    """
    label = labels.typed(label)
    if vectors is None:
        return label, []
    if label.startswith(labels.LEXICAL):
        marked = label.removeprefix(labels.LEXICAL)
        word = marked.removeprefix(labels.TARGET)
        if (row := vectors.find(word)) is not None:
            return (word != marked, labels.split_word(word)[1]), [row]
    pair = label.startswith("COMP##") and _COMPOSITION.fullmatch(label)
    if pair and (rows := [row for row in map(vectors.find, pair.groups()) if row is not None]):
        return tuple(labels.split_word(word)[1] for word in pair.groups()), rows
    return label, []


def _unit_sums(vectors: WordVectors, rows: list[list[int]]) -> np.ndarray:
    """Return a unit vector for each list of one or two rows, in the direction of their sum."""
    units = vectors.unit_rows(np.array([each[0] for each in rows], np.int64))
    if pairs := [place for place, each in enumerate(rows) if len(each) > 1]:
        sums = units[pairs] + vectors.unit_rows(np.array([rows[place][1] for place in pairs]))
        units[pairs] = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    return units


class Matcher:
    """Numbers the match groups of a reference forest, and finds other forests' nodes in them."""

    def __init__(self, reference: Forest, rule: Rule, vectors: WordVectors | None) -> None:
        self._rule, self._vectors = rule, vectors
        self._groups: dict[Hashable, int] = {}
        self._productions = np.empty(0, np.uint64)
        self.reference = self._flatten(reference, learn=True)

    def flatten(self, forest: Forest) -> FlatTrees:
        """Flatten trees that will be compared with the reference.

        Groups that the reference lacks get numbers of their own, which hold for this call only.
        """
        return self._flatten(forest, learn=False)

    def _flatten(self, forest: Forest, learn: bool) -> FlatTrees:
        """Give each node its group and word. With `learn`, remember the groups as the reference."""
        known = self._groups
        new, first_new = (known, 0) if learn else ({}, len(known))
        keys = [match_key(name, self._vectors) for name in forest.names]
        groups = [
            known[key] if key in known else new.setdefault(key, first_new + len(new))
            for key, _ in keys
        ]
        group = np.array(groups, np.int32)[forest.label]
        if self._rule.multiplies:
            group = self._production_groups(group, forest.arity, learn)

        if EMPTY_TREE.label in forest.names:
            group[forest.label == forest.names.index(EMPTY_TREE.label)] = NOTHING

        smoothed = np.array([bool(rows) for _, rows in keys], bool)
        word = np.where(smoothed, smoothed.cumsum() - 1, NOTHING).astype(np.int32)
        vectors = np.empty((0, 0), np.float32)
        if self._vectors is not None:
            vectors = _unit_sums(self._vectors, [rows for _, rows in keys if rows])
        nodes = Nodes(forest.label, forest.arity, group, word[forest.label], forest.tree_start)
        return FlatTrees(nodes, vectors)

    def _production_groups(self, symbol: np.ndarray, arity: np.ndarray, learn: bool) -> np.ndarray:
        """Group nodes by production, given the group of each node's own label as `symbol`."""
        leaves_matter = self._rule.leaves_count or self._rule.leaves_nest
        matchable = slice(None) if leaves_matter else np.flatnonzero(arity)
        fingerprints, hashes = np.empty((2, len(symbol)), np.uint64)
        _fingerprint_productions(symbol, arity, hashes, fingerprints)
        distinct, which = np.unique(fingerprints[matchable], return_inverse=True)
        if learn:
            self._productions = distinct
        known = self._productions
        number = known.searchsorted(distinct)
        unseen = number == known.searchsorted(distinct, "right")
        number[unseen] = len(known) + np.arange(unseen.sum())
        group = np.full(len(symbol), NOTHING, np.int32)
        group[matchable] = number[which]
        return group


@entry_point
def _fingerprint_productions(
    symbol: np.ndarray, arity: np.ndarray, stack: np.ndarray, out: np.ndarray
) -> None:
    """Hash each node's symbol and its children's to 64 bits, which two forests can compare.

    Among a million distinct productions, two collide with a probability of 3 in 100 million.
    """
    top = 0
    for node in range(len(symbol) - 1, -1, -1):
        stack[top] = symbol[node] + 1
        mixed = np.uint64(arity[node])
        for place in range(top - arity[node], top + 1):
            mixed = (mixed * np.uint64(0x9E3779B97F4A7C15)) ^ stack[place]
            mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
            mixed ^= mixed >> np.uint64(29)
        out[node] = mixed
        top -= arity[node]
        stack[top] = symbol[node] + 1
        top += 1
