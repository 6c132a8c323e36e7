"""What a phrase resembles: landmark subtrees under the kernel, and words in a vector space."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from verbkern.kernels.indexed import IndexedTrees
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning.encoding import Encoding
from verbkern.learning.nystrom import whitening
from verbkern.lexical.contexts import WORD_WIDTH
from verbkern.roles.clause import Clause, Phrase
from verbkern.roles.features import argument_subtree
from verbkern.syntax.tree import Tree

# How much each kind of input counts at the start of training, beside a feature's 1.
_SUBTREE, _HEAD_WORD, _PREDICATE, _IN_CONTEXT = 5.0, 2.0, 1.0, 0.5
_WORDS_IN_CONTEXT = 6


@dataclass
class Likeness:
    """The dense inputs of role classification. With no landmarks and no encoder there are none."""

    kernel: TreeKernel
    landmarks: Sequence[Tree]
    components: np.ndarray  # Nyström's, from kernel values with the landmarks to features
    encoding: Encoding | None
    _indexed: IndexedTrees | None = field(default=None, init=False, repr=False)

    @classmethod
    def fitted(
        cls, sample: Sequence[Phrase], kernel: TreeKernel, encoding: Encoding | None
    ) -> Likeness:
        trees = [argument_subtree(clause, span.head, clause.parts(span)) for clause, span in sample]
        components = whitening(kernel.index(trees)) if trees else np.empty((0, 0))
        return cls(kernel, trees, components.astype(np.float32), encoding)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_indexed": None}

    @property
    def _word_width(self) -> int:
        is_smoothed = self.landmarks and self.kernel.kind == "sptk"
        return self.kernel.vectors.matrix.shape[1] if is_smoothed and self.kernel.vectors else 0

    @property
    def width(self) -> int:
        in_context = _WORDS_IN_CONTEXT * WORD_WIDTH if self.encoding else 0
        return len(self.landmarks) + 2 * self._word_width + in_context

    def of(self, phrases: Sequence[Phrase]) -> np.ndarray:
        """Return an array of shape (phrases, `width`)."""
        blocks = [np.empty((len(phrases), 0), np.float32)]
        if self.landmarks:
            blocks.append(_SUBTREE * self._subtrees(phrases))
        if self._word_width:
            heads = [clause.parse.sentence.word(span.head) for clause, span in phrases]
            verbs = [clause.parse.sentence.word(clause.target) for clause, _ in phrases]
            blocks += _HEAD_WORD * self._words(heads), _PREDICATE * self._words(verbs)
        if self.encoding:
            blocks.append(_IN_CONTEXT * _in_context(self.encoding, phrases))
        return np.concatenate(blocks, axis=1)

    def _subtrees(self, phrases: Sequence[Phrase]) -> np.ndarray:
        landmarks = self._indexed = self._indexed or self.kernel.index(self.landmarks)
        # Rival spans of one head often have the same subtree.
        numbers: dict[tuple[Clause, int, tuple[int, ...]], int] = {}
        keys = ((clause, span.head, clause.parts(span)) for clause, span in phrases)
        places = [numbers.setdefault(key, len(numbers)) for key in keys]
        trees = self.kernel.index_like(landmarks, [argument_subtree(*key) for key in numbers])
        values = landmarks.against(trees, self.kernel.n_jobs).astype(np.float32, copy=False)
        return (values.T @ self.components)[places]

    def _words(self, words: Sequence[str]) -> np.ndarray:
        vectors = self.kernel.vectors
        assert vectors is not None
        rows = np.array([-1 if (row := vectors.find(word)) is None else row for word in words], int)
        found = np.zeros((len(words), self._word_width), np.float32)
        found[rows >= 0] = vectors.unit_rows(rows[rows >= 0])
        return found


def _in_context(encoding: Encoding, phrases: Sequence[Phrase]) -> np.ndarray:
    """Join the vectors of the predicate, the head, and the words on both sides of both ends."""
    predicates = list(dict.fromkeys(clause for clause, _ in phrases))
    found = dict(zip(predicates, encoding.contexts([c.instance for c in predicates]), strict=True))
    rows = [
        found[clause].words.take(
            [clause.target, head, start - 1, start, stop - 1, stop], 0, mode="clip"
        )
        for clause, (start, stop, head) in phrases
    ]
    return np.array(rows, np.float32).reshape(len(rows), -1)
