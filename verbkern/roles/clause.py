"""A predicate in its parse, and the phrases around it that could be its arguments."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Sequence, Set
from functools import cached_property, wraps
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from verbkern.syntax.arguments import understood_slots
from verbkern.syntax.conversion import as_universal, with_known_names
from verbkern.syntax.relations import (
    COMPLEMENTS,
    FUNCTION_WORDS,
    MARKERS,
    OPENS_PHRASE,
    PARTICLE,
    PASSIVE,
    SURFACE_SUBJECTS,
    canonical,
)
from verbkern.syntax.sentence import NO_HEAD, Instance, Sentence

# Only this many dependents on each side are looked at, so that a long sentence has few candidates.
_DEPENDENTS_A_SIDE = 8
_LINKING_TAGS = frozenset({"IN", "TO", "CC", ",", "WDT", "WP", ":"})
_CLOSING = {")": "(", "]": "["}

# These limit the steps up from a predicate, the steps down from an ancestor to an argument, and the
# dependents of an argument's head that its subtree includes.
_ANCESTORS, _LONGEST_PATH, _MOST_PARTS = 5, 6, 4


class Span(NamedTuple):
    """The tokens from `start` up to but not including `stop`, and the one that is their head."""

    start: int
    stop: int
    head: int


class Surface(NamedTuple):
    """A sentence's words in their order. The counts are of those before each place."""

    coarse_tags: list[str]
    links: list[str]  # the prepositions, conjunctions and commas, with V for each verb
    links_before: list[int]
    verbs_before: list[int]
    commas_before: list[int]
    brackets_before: list[int]  # with quotation marks


class Parse:
    """A sentence in Universal Dependencies, with facts that all its predicates share.

    For each token, `first` and `stop` bound its subtree, `depth` counts the steps to the root, and
    `marker` is the lemma of its preposition or subordinating word, or else "".
    """

    def __init__(self, sentence: Sentence, known_relations: Set[str] | None = None) -> None:
        self.sentence = sentence = with_known_names(as_universal(sentence), known_relations)
        tokens = range(len(sentence.forms))
        self.dependents = sentence.dependents()
        self.lemmas, self.tags = list(map(sentence.lemma, tokens)), list(map(sentence.tag, tokens))
        self.is_punctuation = [tag == "PUNCT" for tag in map(sentence.universal_tag, tokens)]
        self.is_function_word = [canonical(name) in FUNCTION_WORDS for name in sentence.relations]
        self.first, self.stop = list(tokens), [token + 1 for token in tokens]  # of each subtree
        self.depth, self.marker = [0] * len(tokens), [""] * len(tokens)
        downward = list(self.dependents[NO_HEAD])
        for token in downward:
            downward += self.dependents[token]
        for token in downward:
            if (head := sentence.heads[token]) != NO_HEAD:
                self.depth[token] = self.depth[head] + 1
                if sentence.relations[token] in MARKERS and not self.marker[head]:
                    self.marker[head] = self.lemmas[token]
        for token in reversed(downward):
            if (head := sentence.heads[token]) != NO_HEAD:
                self.first[head] = min(self.first[head], self.first[token])
                self.stop[head] = max(self.stop[head], self.stop[token])

    @cached_property
    def surface(self) -> Surface:
        tags, lemmas = self.tags, self.lemmas
        coarse = [tag[:2] for tag in tags]
        links = [
            lemma if tag in _LINKING_TAGS else "V" if tag[:2] == "VB" else None
            for tag, lemma in zip(tags, lemmas, strict=True)
        ]

        def counted(marks: Iterable[bool]) -> list[int]:
            return list(accumulate(marks, initial=0))

        return Surface(
            coarse,
            [link for link in links if link is not None],
            counted(link is not None for link in links),
            counted(tag == "VB" for tag in coarse),
            counted(lemma == "," for lemma in lemmas),
            counted(lemma in ("(", ")", '"') for lemma in lemmas),
        )

    def near(self, head: int, token: int) -> Sequence[int]:
        """Return those of a head's dependents that are nearest to a token."""
        below = self.dependents[head]
        place = bisect_left(below, token)
        return below[max(place - _DEPENDENTS_A_SIDE, 0) : place + _DEPENDENTS_A_SIDE]

    def trimmed(self, start: int, stop: int) -> tuple[int, int]:
        """Drop punctuation from both ends of a span, except a bracket that was opened inside it."""
        is_punctuation, forms = self.is_punctuation, self.sentence.forms
        while start < stop and is_punctuation[start]:
            start += 1
        while start < stop and is_punctuation[stop - 1]:
            if forms[stop - 1] in _CLOSING and _CLOSING[forms[stop - 1]] in forms[start:stop]:
                break
            stop -= 1
        return start, stop

    def span(self, tokens: range) -> Span:
        """Return a span with its head, which is its first word among those nearest to the root."""
        head = min(tokens, key=lambda token: (self.is_punctuation[token], self.depth[token]))
        return Span(tokens.start, tokens.stop, head)


class Clause:
    """A predicate in its parse, with its sense: a frame, a class, or `none`.

    `verb` is the lemma with any particle, `valence` lists the relations of its complements, and
    `slots` gives the understood function, such as "subject", of each word that has one.
    `genre` is set only by the English model, which trains on running text and on examples.
    """

    genre: str | None = None
    # If this is set, the functions marked `remembered` keep their results in it.
    memo: dict[Any, Any] | None = None

    def __init__(self, parse: Parse, instance: Instance, sense: str) -> None:
        self.parse, self.instance, self.target, self.sense = parse, instance, instance.target, sense
        sentence, target = parse.sentence, instance.target
        relations, self.ancestors = sentence.relations, [target]  # the target and its ancestors
        self._paths = {target: ""}
        while (
            len(self.ancestors) <= _ANCESTORS
            and sentence.heads[last := self.ancestors[-1]] != NO_HEAD
        ):
            self.ancestors.append(sentence.heads[last])
            self._paths[self.ancestors[-1]] = f"{self._paths[last]}{relations[last]}↑"
        below = parse.near(target, target)
        kinds = {relations[token] for token in below}
        self.voice = _voice(parse.tags[target], kinds)
        self.has_subject = not SURFACE_SUBJECTS.isdisjoint(map(canonical, kinds))
        self.valence = " ".join(sorted(kind for kind in kinds if canonical(kind) in COMPLEMENTS))
        self.verb = parse.lemmas[target] + "".join(
            f" {parse.lemmas[token]}" for token in below if relations[token] == PARTICLE
        )
        self.slots = {head: role for role, head in understood_slots(sentence, target)}

    def with_sense(self, sense: str) -> Clause:
        """Return a copy with another sense. It shares what has been worked out from the parse."""
        clause = object.__new__(Clause)
        vars(clause).update(vars(self), sense=sense)
        return clause

    def path(self, token: int) -> str:
        """Return the relations from the predicate up to a common ancestor and down to a token.

        A token that is too many steps away has the path "far".
        """
        if (path := self._paths.get(token)) is None:
            sentence, down, above = self.parse.sentence, "", token
            for _ in range(_LONGEST_PATH):
                down, above = f"↓{sentence.relations[above]}{down}", sentence.heads[above]
                if above == NO_HEAD or above in self.ancestors:
                    break
            self._paths[token] = path = (
                self._paths[above] + down if above in self.ancestors else "far"
            )
        return path

    def phrase(self, head: int) -> tuple[int, int]:
        """Return a head's subtree, as far as it lies on the head's side of the predicate."""
        parse, target = self.parse, self.target
        start, stop = parse.first[head], parse.stop[head]
        if not start <= target < stop:
            return start, stop
        branch = (
            self.ancestors[self.ancestors.index(head) - 1] if head in self.ancestors[1:] else target
        )
        if head < target:
            return start, max(parse.first[branch], head + 1)
        return min(parse.stop[branch], head), stop

    def parts(self, span: Span) -> tuple[int, ...]:
        """Return the first few dependents of a span's head that lie inside the span."""
        (start, stop, head), is_punctuation = span, self.parse.is_punctuation
        inside = [
            n for n in self.parse.near(head, head) if start <= n < stop and not is_punctuation[n]
        ]
        return tuple([token for token in inside if token not in self.ancestors][:_MOST_PARTS])


Result = TypeVar("Result")


def remembered(function: Callable[..., Result]) -> Callable[..., Result]:
    """Let labellers share a function's results, which must not depend on the clause's sense."""

    @wraps(function)
    def looked_up(clause: Clause, *others: Any) -> Result:
        if (memo := clause.memo) is None:
            return function(clause, *others)
        if (found := memo.get(key := (function, others))) is None:
            found = memo[key] = function(clause, *others)
        return found

    return looked_up


def _voice(tag: str, relations_below: set[str]) -> str:
    if relations_below & PASSIVE:
        return "passive"
    return "participle" if tag == "VBN" and "aux" not in relations_below else "active"


Phrase = tuple[Clause, Span]
Gold = dict[tuple[int, int], str]  # a predicate's roles, by the bounds of their spans


def clauses(
    instances: Iterable[Instance], senses: Iterable[str], known_relations: Set[str] | None = None
) -> Iterator[Clause]:
    """Yield each instance's clause. Consecutive instances of a sentence share one `Parse`.

    `known_relations` are those of a fitted model's training parses, and None during training.
    """
    sentence = None
    for instance, sense in zip(instances, senses, strict=True):
        if instance.sentence is not sentence:
            sentence, parse = instance.sentence, Parse(instance.sentence, known_relations)
        yield Clause(parse, instance, sense)


def candidates(clause: Clause, heads: bool, paths: Container[str] | None = None) -> list[Span]:
    """Return the phrases that could be a predicate's arguments.

    With `heads`, each is a single word and not a span. With `paths`, only those whose head is
    reached by one of these paths are kept.
    """
    parse, target, found = clause.parse, clause.target, dict.fromkeys(_head_list(clause))
    # Function words such as "but" and "no" can be adjuncts, so heads may be these too.
    for above in clause.ancestors[:2] if heads else ():
        found |= {
            token: None for token in parse.near(above, target) if not parse.is_punctuation[token]
        }
    tokens = [n for n in found if n != target and (paths is None or clause.path(n) in paths)]
    return [Span(n, n + 1, n) for n in tokens] if heads else _spans(clause, tokens)


@remembered
def _head_list(clause: Clause) -> list[int]:
    return list(_heads(clause))


def _heads(clause: Clause) -> Iterator[int]:
    """Yield the words that could head an argument.

    They are the predicate's ancestors, the content words that depend on it or on them, and the
    dependents of those words, unless they are both high in the tree and after the predicate.
    """
    parse, is_function_word = clause.parse, clause.parse.is_function_word
    yield from clause.ancestors[1:]
    for height, above in enumerate(clause.ancestors):
        for token in parse.near(above, clause.target):
            if token not in clause.ancestors and not is_function_word[token]:
                yield token
                if height < 2 or token < clause.target:
                    yield from (n for n in parse.near(token, token) if not is_function_word[n])


def _spans(clause: Clause, heads: Iterable[int]) -> list[Span]:
    """Return the distinct spans of these heads, except those that contain the predicate."""
    found: dict[tuple[int, int], Span] = {}
    for head in heads:
        for span in _spans_of(clause, head):
            found.setdefault(span[:2], span)
    return list(found.values())


@remembered
def _spans_of(clause: Clause, head: int) -> list[Span]:
    trimmed, target = (
        (clause.parse.trimmed(*each) for each in _extents(clause, head)),
        clause.target,
    )
    return [Span(a, b, head) for a, b in trimmed if a <= head < b and not a <= target < b]


def _extents(clause: Clause, head: int) -> list[tuple[int, int]]:
    """Return the bounds of a head's phrase, and others that undo common errors of attachment."""
    parse, (start, stop) = clause.parse, clause.phrase(head)
    below = [n for n in parse.near(head, head) if start <= n < stop and not parse.is_punctuation[n]]
    starts = [start]
    # If the head governs the predicate, the argument may be its noun phrase without the clause.
    if head in clause.ancestors:
        starts += [parse.first[token] for token in below[1:] if token < head] + [head]
    elif below and below[0] < head and parse.sentence.relations[below[0]] in OPENS_PHRASE:
        starts.append(parse.stop[below[0]])
    # A dependent after the head may be attached wrongly, so the phrase may end before any of them.
    stops = [stop, *(parse.first[token] for token in below if token > head)]
    extents = [(first, last) for first in starts for last in stops]
    # One phrase may also have been parsed as several dependents of the predicate. It then runs to
    # the end of the next one, the one after that, or the last.
    if parse.sentence.heads[head] == clause.target:
        later = [
            n for n in parse.near(clause.target, head) if n > head and not parse.is_punctuation[n]
        ]
        extents += [(start, parse.stop[token]) for token in later[:2] + later[-1:]]
    return extents
