"""The phrases that could be a predicate's arguments."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator

from verbkern.roles.clause import Clause
from verbkern.roles.parse import Span

# Words that only complete a phrase. Nothing under them is a candidate.
_MINOR = frozenset(
    {"punct", "det", "case", "cc", "aux:pass", "cop", "fixed", "flat", "goeswith", "P"}
)
_OPENERS = ("case", "mark", "cc", "advmod")


def candidates(clause: Clause, heads: bool, paths: Container[str] | None = None) -> list[Span]:
    """Return possible arguments, as heads or as spans, at the end of `paths` or of any path."""
    parse, target, found = clause.parse, clause.target, dict.fromkeys(_heads(clause))
    for above in clause.line[:2] if heads else ():  # "but" and "no" can be adjuncts
        found |= {token: None for token in parse.near(above, target) if not parse.is_mark[token]}
    tokens = [n for n in found if n != target and (paths is None or clause.path(n) in paths)]
    return [Span(n, n + 1, n) for n in tokens] if heads else _spans(clause, tokens)


def _heads(clause: Clause) -> Iterator[int]:
    """Yield the predicate's ancestors, what hangs from it or them, and a little of the rest."""
    parse, relations = clause.parse, clause.parse.sentence.relations
    yield from clause.line[1:]
    for height, above in enumerate(clause.line):
        for token in parse.near(above, clause.target):
            if token not in clause.line and relations[token] not in _MINOR:
                yield token
                if height < 2 or token < clause.target:
                    yield from (n for n in parse.near(token, token) if relations[n] not in _MINOR)


def _spans(clause: Clause, heads: Iterable[int]) -> list[Span]:
    found: dict[tuple[int, int], int] = {}
    for head in heads:
        for start, stop in _extents(clause, head):
            start, stop = clause.parse.trimmed(start, stop)
            if start <= head < stop and not start <= clause.target < stop:
                found.setdefault((start, stop), head)
    return [Span(start, stop, head) for (start, stop), head in found.items()]


def _extents(clause: Clause, head: int) -> list[tuple[int, int]]:
    """Return a head's phrase, and the ones that a wrong attachment would have spoilt."""
    parse, (start, stop) = clause.parse, clause.phrase(head)
    below = [n for n in parse.near(head, head) if start <= n < stop and not parse.is_mark[n]]
    starts = [start]
    if head in clause.line:  # of a governor, the noun phrase may be wanted without its clause
        starts += [parse.first[token] for token in below[1:] if token < head] + [head]
    elif below and below[0] < head and parse.sentence.relations[below[0]] in _OPENERS:
        starts.append(parse.stop[below[0]])
    # What follows the head may belong to something else.
    stops = [stop, *(parse.first[token] for token in below if token > head)]
    extents = [(first, last) for first in starts for last in stops]
    # Or one phrase was parsed as several: it then ends with the next one or two, or the last.
    if parse.sentence.heads[head] == clause.target:
        later = [n for n in parse.near(clause.target, head) if n > head and not parse.is_mark[n]]
        extents += [(start, parse.stop[token]) for token in later[:2] + later[-1:]]
    return extents
