"""Give each label a key and a word, which decide what its nodes can match.

Nodes of one key form a *match group*, and Δ is 0 for two nodes of different groups. PTK groups
nodes by label, and SPTK by Algorithm 1 of the 2012 paper. For ST and SST the compiled code goes on
to join the keys of a node and its children, which gives its production.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np

from verbkern.kernels.engine.nodes import (
    NOTHING,
    UNKNOWN_WORD,
    UNMATCHABLE,
    Nodes,
    with_frozen_vectors,
)
from verbkern.syntax import labels
from verbkern.syntax.adapters import EMPTY_TREE
from verbkern.syntax.forest import Forest, PackedTrees
from verbkern.syntax.label_table import ARITY_BITS, LabelTable
from verbkern.vectors.word_vectors import WordVectors

_COMPOSITION = re.compile(r"COMP##[^<]*<(.*?::[^,]*),(.*)>", re.DOTALL)
# In place of a word: the label's vector is not a row of the user's table, and has to be computed.
_COMPUTED = -4
_NO_VECTORS = np.frombuffer(b"", np.float32).reshape(0, 1), np.empty(0, np.float32)
_adding = threading.Lock()


def match_key(label: str, vectors: WordVectors | None) -> tuple[str, list[int]]:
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
        word = marked.removeprefix(labels.RELATED).removeprefix(labels.TARGET)
        if (row := vectors.find(word)) is not None:
            return f"word {marked.removesuffix(word)} {labels.split_word(word)[1]}", [row]
    pair = label.startswith(labels.COMPOSITIONAL) and _COMPOSITION.fullmatch(label)
    if pair and (rows := [row for row in map(vectors.find, pair.groups()) if row is not None]):
        is_marked = label.startswith(labels.COMPOSITIONAL + labels.RELATED)
        return f"pair {is_marked} {[labels.split_word(word)[1] for word in pair.groups()]}", rows
    return label, []


def hashed(keys: Iterable[str]) -> np.ndarray:
    """Hash keys to 64 bits, the same in every process.

    Among a million distinct keys, two collide with a probability of 3 in 100 million.
    """
    digests = [blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest() for key in keys]
    return np.frombuffer(bytearray().join(digests), np.uint64)


def _no_word(key: str) -> int:
    """Return what stands in place of the word of a label that has no vector."""
    if key == EMPTY_TREE.label:
        return UNMATCHABLE
    return UNKNOWN_WORD if key.startswith(labels.LEXICAL) else NOTHING


class _LabelCodes:
    """The key and the word of each label of a `LabelTable`, under one table of vectors or none."""

    def __init__(self) -> None:
        self.count, self.has_computed = 0, False
        self.key, self.word = np.zeros(0, np.uint64), np.zeros(0, np.int32)

    def extend(self, names: Sequence[str], vectors: WordVectors | None) -> None:
        found = [match_key(name, vectors) for name in names[self.count :]]
        most = 1 if vectors is None or vectors._inverse_lengths is not None else 0
        words = [_COMPUTED if len(r) > most else r[0] if r else _no_word(key) for key, r in found]
        new = slice(self.count, self.count + len(found))
        if new.stop > len(self.key):  # Spare room saves copying the arrays for every new label.
            self.key, self.word = np.pad(self.key, (0, new.stop)), np.pad(self.word, (0, new.stop))
        self.key[new], self.word[new] = hashed(key for key, _ in found), words
        self.has_computed, self.count = self.has_computed or _COMPUTED in words, new.stop


def _codes(table: LabelTable, vectors: WordVectors | None) -> _LabelCodes:
    """Return a table's codes. Each label is looked up once, however many calls meet it."""
    owner = _LabelCodes if vectors is None else vectors
    if (codes := table.derived.get(owner)) is None or codes.count < len(table.names):
        with _adding:
            codes = table.derived.setdefault(owner, _LabelCodes())
            codes.extend(table.names, vectors)
    return codes


def flatten(trees: PackedTrees, vectors: WordVectors | None) -> Nodes:
    """Put trees in the engine's form. Words match by their `vectors`, if those are given."""
    codes = _codes(trees.table, vectors)
    arrays = trees.code, trees.tree_start, codes.key, codes.word
    if vectors is None:
        return Nodes(*arrays, *_NO_VECTORS)
    inverse = vectors._inverse_lengths
    if inverse is None or (
        codes.has_computed and _COMPUTED in codes.word[trees.code >> ARITY_BITS]
    ):
        return with_unit_vectors(trees.forest(), vectors)
    return Nodes(*arrays, vectors.matrix, inverse)


def of_forest(forest: Forest) -> Nodes:
    """Put a forest in the engine's form, with no vectors, and its labels numbered as they are."""
    keys = list(map(labels.typed, forest.names))
    words = np.array(list(map(_no_word, keys)), np.int32)
    return Nodes(forest.codes(), forest.tree_start, hashed(keys), words, *_NO_VECTORS)


def with_vectors(nodes: Nodes, has_word: np.ndarray, units: np.ndarray) -> Nodes:
    """Give the labels that `has_word` marks the rows of `units`, which have length 1, in order."""
    word = np.where(has_word, has_word.cumsum() - 1, nodes.word).astype(np.int32)
    return with_frozen_vectors(*nodes[:3], word, units, np.ones(len(units), np.float32))


def with_unit_vectors(forest: Forest, vectors: WordVectors) -> Nodes:
    """Like `flatten`, with a vector of length 1 for each label: the sum of those of its words."""
    found = [match_key(name, vectors) for name in forest.names]
    rows = [each for _, each in found if each]
    units = vectors.unit_rows(np.array([each[0] for each in rows], np.int64))
    if pairs := [place for place, each in enumerate(rows) if len(each) > 1]:
        sums = units[pairs] + vectors.unit_rows(np.array([rows[place][1] for place in pairs]))
        units[pairs] = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    nodes = of_forest(forest)._replace(key=hashed(key for key, _ in found))
    return with_vectors(nodes, np.array([bool(each) for _, each in found], bool), units)


def with_similarities(
    forest: Forest, rows: np.ndarray, groups: np.ndarray, values: np.ndarray
) -> Nodes:
    """Let labels match by `values`, given each one's row and group there, or NOTHING."""
    nodes, is_listed = of_forest(forest), rows != NOTHING
    key = np.where(is_listed, hashed(f"group {group}" for group in groups.tolist()), nodes.key)
    word = np.where(is_listed, rows, nodes.word).astype(np.int32)
    return with_frozen_vectors(*nodes[:2], key, word, values, _NO_VECTORS[1])
