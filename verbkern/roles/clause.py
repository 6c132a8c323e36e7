"""A predicate's surroundings: the phrases that could be its arguments, and the paths to them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from verbkern.syntax.enriched import understood_slots
from verbkern.syntax.sentence import NO_HEAD, Instance, Sentence
from verbkern.syntax.universal import as_universal

# These keep the work for one predicate the same in a sentence of any length.
_ANCESTORS, _DEPENDENTS_A_SIDE, _LONGEST_PATH, _MOST_PARTS = 5, 8, 6, 4
# Words that only complete a phrase. Nothing under them is a candidate.
_MINOR = frozenset(
    {"punct", "det", "case", "cc", "aux:pass", "cop", "fixed", "flat", "goeswith", "P"}
)
_PASSIVE = frozenset({"aux:pass", "nsubj:pass", "csubj:pass"})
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

    def near(self, head: int, token: int) -> list[int]:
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


class Clause:
    """A predicate in its parse, with its sense: a frame, a class, or "" for neither."""

    def __init__(self, parse: Parse, instance: Instance, sense: str) -> None:
        self.parse, self.instance, self.target, self.sense = parse, instance, instance.target, sense
        sentence, target = parse.sentence, instance.target
        relations, self.line = sentence.relations, [target]  # the target and its ancestors
        self._paths = {target: ""}
        while len(self.line) <= _ANCESTORS and sentence.heads[last := self.line[-1]] != NO_HEAD:
            self.line.append(sentence.heads[last])
            self._paths[self.line[-1]] = f"{self._paths[last]}{relations[last]}↑"
        below = parse.near(target, target)
        kinds = {relations[token] for token in below}
        has_auxiliary = "aux" in kinds
        self.voice = (
            "passive"
            if kinds & _PASSIVE
            else "participle"
            if parse.tags[target] == "VBN" and not has_auxiliary
            else "active"
        )
        self.has_subject = not kinds.isdisjoint(("nsubj", "nsubj:pass", "csubj", "SBJ"))
        self.valence = " ".join(sorted(kinds & {"obj", "iobj", "ccomp", "xcomp", "OBJ"}))
        self.verb = parse.lemmas[target] + "".join(
            f" {parse.lemmas[token]}" for token in below if relations[token] == "compound:prt"
        )
        self.slots = {head: role for role, head in understood_slots(sentence, target)}

    def path(self, token: int) -> str:
        """Return the relations from the predicate up to a common ancestor and down to a token."""
        if (path := self._paths.get(token)) is None:
            sentence, down, above = self.parse.sentence, "", token
            for _ in range(_LONGEST_PATH):
                down, above = f"↓{sentence.relations[above]}{down}", sentence.heads[above]
                if above == NO_HEAD or above in self.line:
                    break
            self._paths[token] = path = self._paths[above] + down if above in self.line else "far"
        return path

    def _heads(self) -> Iterator[int]:
        """Yield the predicate's ancestors, what hangs from it or them, and a little of the rest."""
        parse, relations = self.parse, self.parse.sentence.relations
        yield from self.line[1:]
        for height, above in enumerate(self.line):
            for token in parse.near(above, self.target):
                if token not in self.line and relations[token] not in _MINOR:
                    yield token
                    if height < 2 or token < self.target:
                        below = parse.near(token, token)
                        yield from (n for n in below if relations[n] not in _MINOR)

    def candidates(self, heads: bool, paths: Container[str] | None = None) -> list[Span]:
        """Return possible arguments, as heads or as spans, at the end of `paths` or of any."""
        parse, found = self.parse, dict.fromkeys(self._heads())
        for above in self.line[:2] if heads else ():  # "but" and "no" can be adjuncts
            found |= {n: None for n in parse.near(above, self.target) if not parse.is_mark[n]}
        tokens = [n for n in found if n != self.target and (paths is None or self.path(n) in paths)]
        return [Span(n, n + 1, n) for n in tokens] if heads else self._spans(tokens)

    def _spans(self, heads: Iterable[int]) -> list[Span]:
        """Return the heads' phrases, and the ones that a wrong attachment would have spoilt."""
        parse, target, found = self.parse, self.target, dict[tuple[int, int], int]()
        for head in heads:
            for start, stop in self._extents(head):
                start, stop = parse.trimmed(start, stop)
                if start <= head < stop and not start <= target < stop:
                    found.setdefault((start, stop), head)
        return [Span(start, stop, head) for (start, stop), head in found.items()]

    def phrase(self, head: int) -> tuple[int, int]:
        """Return a head's subtree, as far as it lies on the head's side of the predicate."""
        parse, target = self.parse, self.target
        start, stop = parse.first[head], parse.stop[head]
        if not start <= target < stop:
            return start, stop
        branch = self.line[self.line.index(head) - 1] if head in self.line[1:] else target
        if head < target:
            return start, max(parse.first[branch], head + 1)
        return min(parse.stop[branch], head), stop

    def parts(self, span: Span) -> tuple[int, ...]:
        """Return the first few words of a span that hang from its head."""
        (start, stop, head), is_mark = span, self.parse.is_mark
        inside = [n for n in self.parse.near(head, head) if start <= n < stop and not is_mark[n]]
        return tuple([token for token in inside if token not in self.line][:_MOST_PARTS])

    def _extents(self, head: int) -> Iterable[tuple[int, int]]:
        parse, relations = self.parse, self.parse.sentence.relations
        start, stop = self.phrase(head)
        below = [n for n in parse.near(head, head) if start <= n < stop and not parse.is_mark[n]]
        starts = [start]
        if head in self.line:  # of a governor, the noun phrase may be wanted without its clause
            starts += [parse.first[n] for n in below[1:] if n < head] + [head]
        elif below and below[0] < head and relations[below[0]] in ("case", "mark", "cc", "advmod"):
            starts.append(parse.stop[below[0]])
        stops = [stop, *(parse.first[token] for token in below if token > head)]
        extents = [(first, last) for first in starts for last in stops]
        if parse.sentence.heads[head] == self.target:  # one phrase, parsed as several
            later = [n for n in parse.near(self.target, head) if n > head and not parse.is_mark[n]]
            extents += [(start, parse.stop[token]) for token in later[:2] + later[-1:]]
        return extents


Phrase = tuple[Clause, Span]
Gold = dict[tuple[int, int], str]  # a predicate's roles, by the bounds of their spans


def clauses(instances: Iterable[Instance], senses: Iterable[str]) -> Iterator[Clause]:
    """Yield each instance's clause. Neighbours in one sentence share its parse."""
    sentence = None
    for instance, sense in zip(instances, senses, strict=True):
        if instance.sentence is not sentence:
            sentence, parse = instance.sentence, Parse(instance.sentence)
        yield Clause(parse, instance, sense)
