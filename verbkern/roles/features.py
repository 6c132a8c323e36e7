"""What the networks see of a phrase: symbolic features, kernel values and word vectors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress, count, islice, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from verbkern.kernels.tree import TreeKernel
from verbkern.roles.clause import Clause, Phrase, Span, remembered
from verbkern.storage.archive import Weight
from verbkern.svm.nystrom import whitening
from verbkern.syntax.arguments import OBJECT, SUBJECT
from verbkern.syntax.representation import dependency_nodes
from verbkern.syntax.sentence import NO_HEAD
from verbkern.syntax.tree import Tree
from verbkern.vectors.contexts import WORD_WIDTH, Encoding

Features = tuple[str, ...]  # a value for each kind of feature, always in the same order

_ROWS_AT_ONCE = 20_000

# The lengths of `shape_features` and `role_features`. A stored model depends on those features and
# on their order.
SHAPE_KINDS, ROLE_KINDS = 14, 31
# A clause that has a genre has this many more of each.
MORE_SHAPE_KINDS, MORE_ROLE_KINDS = 11, 14

# Indexing this by a count from 0 to 15 gives the count's bin. Larger counts share wider bins.
_ROUGHLY = "0123445555666666"
# The value of a feature whose word does not exist, as at the edge of the sentence.
_EDGE = "|"

_WORDS_IN_CONTEXT = 6


class Vocabulary:
    """Numbers the values of symbolic features, as rows of a network's embeddings.

    `values` lists the known values of each kind of feature. Each kind has one more number, its
    first, which stands for all its rare and unseen values.
    """

    def __init__(self, values: Sequence[Sequence[str]]) -> None:
        self.values = values
        self._numbers = [{value: n for n, value in enumerate(kind, 1)} for kind in values]
        self._first = np.cumsum([0, *(len(kind) + 1 for kind in values)], dtype=np.int32)

    @classmethod
    def learn(cls, rows: Iterable[Features], least_count: int) -> tuple[Vocabulary, np.ndarray]:
        """Learn a vocabulary, and number the rows, without holding all their strings in memory."""
        seen, numbers = _number_all(rows)
        values = []
        for column, found in zip(numbers.T, seen, strict=True):
            is_common = np.bincount(column) >= least_count
            values.append(list(compress(found, is_common)))
            new_numbers = np.where(is_common, is_common.cumsum(), 0)
            column[:] = new_numbers[column]
        vocabulary = cls(values)
        return vocabulary, numbers + vocabulary._first[:-1]

    def __len__(self) -> int:
        return int(self._first[-1])

    def number(self, rows: Sequence[Features]) -> np.ndarray:
        """Return the number of each feature's value, in an array of shape (rows, kinds)."""
        numbers = np.empty((len(self.values), len(rows)), np.int32)
        for kind, table in enumerate(self._numbers):  # One table at a time stays in the cache.
            found = map(table.get, map(itemgetter(kind), rows), repeat(0))
            numbers[kind] = np.fromiter(found, np.int32, len(rows))
        return np.ascontiguousarray(numbers.T) + self._first[:-1]


def _number_all(rows: Iterable[Features]) -> tuple[list[list[str]], np.ndarray]:
    """Return each kind's values in order of appearance, and the rows as indices into those."""
    rows, parts = iter(rows), []
    tables: list[dict[str, int]] = []
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        tables = tables or [defaultdict(count().__next__) for _ in batch[0]]
        columns = zip(tables, zip(*batch, strict=True), strict=True)
        parts.append(np.array([[table[v] for v in column] for table, column in columns], np.int32))
    return list(map(list, tables)), np.concatenate(parts, axis=1).T.copy()


def _compared(ours: int, theirs: int) -> str:
    return "=" if ours == theirs else "<" if ours < theirs else ">"


@remembered
def shape_features(clause: Clause, span: Span) -> Features:
    """Return the mostly syntactic features that tell an argument from other phrases."""
    parse, target, (start, stop, head) = clause.parse, clause.target, span
    tags, path = parse.tags, clause.path(head)
    side, gap = ("<", target - stop) if head < target else (">", max(start - target - 1, 0))
    first, last = parse.trimmed(*clause.phrase(head))
    cut = _compared(start, first) + _compared(stop, last)  # how it differs from the whole phrase
    before, after = tags[start - 1] if start else _EDGE, tags[stop] if stop < len(tags) else _EDGE
    return (
        path + side,  # path and position
        path + cut,
        f"{path}{clause.has_subject}",
        f"{path}{parse.marker[head]}",
        tags[head],  # phrase type
        parse.sentence.relations[head] + cut,  # governing category
        f"{clause.slots.get(head)}{side}",
        side + _ROUGHLY[max(min(gap, 15), 0)],
        _ROUGHLY[min(stop - start, 15)],
        f"{before} {tags[start]}",
        f"{tags[stop - 1]} {after}",
        cut + (parse.lemmas[stop] if stop < len(tags) else _EDGE),
        parse.lemmas[start] + side,
        f"{tags[target]} {clause.voice} {parse.sentence.relations[target]}",
        *(_surface_features(clause, span) if clause.genre else ()),
    )


def _surface_features(clause: Clause, span: Span) -> Features:
    """Return the genre, and features of the words' order that survive a wrong parse."""
    parse, target, (start, stop, head) = clause.parse, clause.target, span
    lemmas, tags, relation = parse.lemmas, parse.tags, parse.sentence.relations[head]
    side, first, last = ("<", stop, target) if head < target else (">", target + 1, start)
    coarse, links, linked, verbs, commas, brackets = parse.surface
    slots, between = clause.slots.values(), coarse[first:last]
    inside = min(verbs[stop] - verbs[start], 2), min(commas[stop] - commas[start], 2)
    after = lemmas[stop] if stop < len(lemmas) else _EDGE
    opening = lemmas[start] if tags[start] in ("IN", "TO", "RP", "RB") else tags[start][:2]
    return (
        str(clause.genre),
        side + _outline(between),
        side + _outline(links[linked[first] : linked[last]]) + relation,
        side + _outline(coarse[start:stop]),
        f"{side}{SUBJECT in slots}{OBJECT in slots}{clause.slots.get(head)}{relation}",
        f"{side}{min(len(between), 2)}{tags[start]}{tags[target]}",
        f"{side}{inside[0]}{inside[1]}{(brackets[stop] - brackets[start]) % 2}",
        f"{after} {tags[stop + 1] if stop + 1 < len(tags) else _EDGE}",
        side + (lemmas[start - 1] if start else _EDGE),
        f"{lemmas[target]}{side}{opening}",
        f"{lemmas[target]}{side}{after}",
    )


def _outline(items: Sequence[str]) -> str:
    return " ".join(items if len(items) < 4 else [items[0], "..", *items[-2:]])


def role_features(clause: Clause, span: Span) -> Features:
    """Return the features that tell roles apart: the shape features, the sense and the words."""
    parse, target, (start, stop, head) = clause.parse, clause.target, span
    lemmas, sentence, path = parse.lemmas, parse.sentence, clause.path(head)
    slot = clause.slots.get(head) or f"{path}{parse.marker[head]}"
    above, governor = sentence.heads[head], sentence.heads[target]
    by_sense = (
        lemmas[head],
        lemmas[start],
        f"{clause.valence} {clause.slots.get(head)}{head < target}",
    )
    return (
        *shape_features(clause, span),
        *([f"{clause.sense} {each}" for each in by_sense] if clause.genre else ()),
        clause.sense,
        clause.verb,  # predicate
        lemmas[head],  # head word
        parse.marker[head],
        f"{path} {clause.voice}",  # voice
        f"{clause.sense} {slot}",
        f"{clause.verb} {slot}",
        f"{clause.valence} {slot}",
        f"{parse.marker[head]} {lemmas[head]}",
        lemmas[head][-3:],
        lemmas[start - 1] if start else _EDGE,
        lemmas[min(start + 1, stop - 1)],
        lemmas[stop - 1],
        lemmas[above] if above not in (NO_HEAD, target) else _EDGE,
        lemmas[governor] if governor != NO_HEAD else _EDGE,
        lemmas[target + 1] if target + 1 < len(lemmas) else _EDGE,
        " ".join([sentence.relations[token] for token in parse.near(head, head)][:6]),
    )


@remembered
def argument_subtree(clause: Clause, head: int, parts: tuple[int, ...]) -> Tree:
    """Return the LCT that joins a predicate to an argument's head, with that head's `parts`.

    The label of the head's relation gets the suffix "-ARG", to show the kernel which is the
    argument.
    """
    parse, kept = clause.parse, defaultdict(list, {head: list(parts)})
    heads, top = parse.sentence.heads, head
    if clause.path(head) != "far":
        while top not in clause.ancestors:
            kept[heads[top]].append(top)
            top = heads[top]
        for token in clause.ancestors[: clause.ancestors.index(top)]:
            kept[heads[token]] = sorted([*kept[heads[token]], token])
    kept[NO_HEAD] = [top]
    names, arities, tokens = dependency_nodes(parse.sentence, "lct", kept, clause.target)
    labels = list(names)
    labels[len(tokens) - 1 - tokens[::-1].index(head)] += "-ARG"  # the head's relation
    return Tree.from_preorder(labels, arities)


class Scales(NamedTuple):
    """How much each kind of dense input counts at the start of training, beside a feature's 1."""

    subtree: Weight = 5.0
    head_word: Weight = 2.0
    predicate: Weight = 1.0
    in_context: Weight = 0.5


@dataclass
class DenseFeatures:
    """The real-valued inputs of role classification.

    With landmarks, they are the Nyström features of the argument's subtree and any word vectors of
    its head and its predicate. An encoder adds contextual vectors. With neither, there are none.
    """

    kernel: TreeKernel
    landmarks: Sequence[Tree]
    components: np.ndarray  # the Nyström map from kernel values with the landmarks to features
    encoding: Encoding | None
    scales: Scales
    _indexed: Any = field(default=None, init=False, repr=False)

    @classmethod
    def fitted(
        cls, sample: Sequence[Phrase], kernel: TreeKernel, encoding: Encoding | None
    ) -> DenseFeatures:
        trees = [argument_subtree(clause, span.head, clause.parts(span)) for clause, span in sample]
        components = whitening(kernel.index(trees)) if trees else np.empty((0, 0))
        return cls(kernel, trees, components.astype(np.float32), encoding, Scales())

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_indexed": None}

    @property
    def _word_width(self) -> int:
        vectors = self.kernel._used_vectors()
        return vectors.matrix.shape[1] if self.landmarks and vectors else 0

    @property
    def width(self) -> int:
        in_context = _WORDS_IN_CONTEXT * WORD_WIDTH if self.encoding else 0
        return len(self.landmarks) + 2 * self._word_width + in_context

    def of(self, phrases: Sequence[Phrase]) -> np.ndarray:
        """Return the inputs of some phrases, in an array of shape (phrases, `width`)."""
        blocks = [np.empty((len(phrases), 0), np.float32)]
        if self.landmarks:
            blocks.append(self.scales.subtree * self._subtrees(phrases))
        if self._word_width:
            heads = [clause.parse.sentence.word(span.head) for clause, span in phrases]
            verbs = [clause.parse.sentence.word(clause.target) for clause, _ in phrases]
            blocks += (
                self.scales.head_word * self._words(heads),
                self.scales.predicate * self._words(verbs),
            )
        if self.encoding:
            blocks.append(self.scales.in_context * _in_context(self.encoding, phrases))
        return np.concatenate(blocks, axis=1)

    def _subtrees(self, phrases: Sequence[Phrase]) -> np.ndarray:
        landmarks = self._indexed = self._indexed or self.kernel.index(self.landmarks)
        # Candidate spans with the same head often have the same subtree, which is compared once.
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
