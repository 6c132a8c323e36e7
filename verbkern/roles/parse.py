"""A sentence's phrases, as all its predicates need them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from verbkern.syntax.sentence import NO_HEAD, Sentence
from verbkern.syntax.universal import as_universal

_DEPENDENTS_A_SIDE = 8  # keeps a predicate's candidates few in a sentence of any length
_CLOSING = {")": "(", "]": "["}


class Span(NamedTuple):
    start: int
    stop: int
    head: int


class Parse:
    """A sentence in Universal Dependencies, with what all its predicates need to know of it."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence = as_universal(sentence)
        tokens = range(len(sentence.forms))
        self.dependents = sentence.dependents()
        self.lemmas, self.tags = list(map(sentence.lemma, tokens)), list(map(sentence.tag, tokens))
        self.is_mark = [tag == "PUNCT" for tag in map(sentence.universal_tag, tokens)]
        self.first, self.stop = list(tokens), [token + 1 for token in tokens]  # of each subtree
        self.depth, self.marker = [0] * len(tokens), [""] * len(tokens)
        downward = list(self.dependents[NO_HEAD])
        for token in downward:
            downward += self.dependents[token]
        for token in downward:
            if (head := sentence.heads[token]) != NO_HEAD:
                self.depth[token] = self.depth[head] + 1
                if sentence.relations[token] in ("case", "mark") and not self.marker[head]:
                    self.marker[head] = self.lemmas[token]
        for token in reversed(downward):
            if (head := sentence.heads[token]) != NO_HEAD:
                self.first[head] = min(self.first[head], self.first[token])
                self.stop[head] = max(self.stop[head], self.stop[token])

    def near(self, head: int, token: int) -> Sequence[int]:
        """Return those of a head's dependents that are nearest to a token."""
        below = self.dependents[head]
        place = bisect_left(below, token)
        return below[max(place - _DEPENDENTS_A_SIDE, 0) : place + _DEPENDENTS_A_SIDE]

    def trimmed(self, start: int, stop: int) -> tuple[int, int]:
        """Drop punctuation from both ends, but for a bracket that was opened inside."""
        is_mark, forms = self.is_mark, self.sentence.forms
        while start < stop and is_mark[start]:
            start += 1
        while start < stop and is_mark[stop - 1]:
            if forms[stop - 1] in _CLOSING and _CLOSING[forms[stop - 1]] in forms[start:stop]:
                break
            stop -= 1
        return start, stop

    def span(self, tokens: range) -> Span:
        """Return a given span with its head: the highest word, and of several the first."""
        head = min(tokens, key=lambda token: (self.is_mark[token], self.depth[token]))
        return Span(tokens.start, tokens.stop, head)
