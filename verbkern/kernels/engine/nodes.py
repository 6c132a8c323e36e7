"""Trees as the engine sees them: flat arrays, and for each label what it can match."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from verbkern.syntax.forest import take_spans
from verbkern.syntax.label_table import ARITY_BITS

# The group of a node that matches nothing, and the word of a label that has no vector.
NOTHING = -1
# These also stand in place of a word: for a lexical label that the vectors lack, and for a label
# whose nodes match nothing, not even each other.
UNKNOWN_WORD, UNMATCHABLE = -2, -3


class Nodes(NamedTuple):
    """The nodes of consecutive trees, each in preorder.

    Two nodes can match if their labels have the same key. Their similarity σ is then the cosine of
    their words' vectors, or 1 if they have none. Labels of one key all have words, or none has.
    """

    code: np.ndarray  # each node's label and number of children, as `LabelTable` packs them
    tree_start: np.ndarray  # tree t is the nodes from tree_start[t] up to tree_start[t + 1]
    key: np.ndarray  # for each label, a 64-bit hash of what it must share with another
    word: np.ndarray  # for each label, a row of `vectors`, or one of the negative values above
    vectors: np.ndarray  # It must be read-only, or Numba compiles the engine a second time.
    # One over each vector's length. If this is empty, `vectors` holds σ itself, word by word.
    inverse_length: np.ndarray

    @property
    def tree_count(self) -> int:
        return len(self.tree_start) - 1

    @property
    def label(self) -> np.ndarray:
        return self.code >> ARITY_BITS

    @property
    def arity(self) -> np.ndarray:
        return self.code & (1 << ARITY_BITS) - 1

    def take(self, trees: np.ndarray) -> Nodes:
        """Return copies of the trees at these places."""
        nodes, tree_start = take_spans(self.tree_start, trees)
        return Nodes(self.code[nodes], tree_start, *self[2:])

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the labels that these trees have, and not those of all trees ever made."""
        is_used = np.bincount(self.label, minlength=len(self.key)) > 0
        code = (is_used.cumsum()[self.label] - 1 << ARITY_BITS) + self.arity
        return with_frozen_vectors, (
            code,
            self.tree_start,
            self.key[is_used],
            self.word[is_used],
            *self[4:],
        )


def with_frozen_vectors(*arrays: np.ndarray) -> Nodes:
    """Make `Nodes` of arrays that may all be writable, as they are after unpickling."""
    nodes = Nodes(*arrays)
    frozen = nodes.vectors.view() if nodes.vectors.flags.writeable else nodes.vectors
    frozen.flags.writeable = False
    return nodes._replace(vectors=frozen)
