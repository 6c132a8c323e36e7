"""Labelled spans, and how overlaps between them are resolved."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verbkern.formats.targets import Argument
from verbkern.roles.clause import Clause
from verbkern.storage.archive import Share
from verbkern.syntax.relations import OUTSIDE_NOUN_PHRASE, without_subtype


class Thresholds(NamedTuple):
    """The least probabilities for keeping a phrase. F1 is highest with most of them under 0.5."""

    candidate: Share = 0.1  # in argument identification, after which classification rejects more
    role: Share = 0.3
    repeated_role: Share = 0.5  # for a role that another span already has


class RoleSpan(NamedTuple):
    """An argument that `RoleLabeller.label` found, with its role.

    Parameters
    ----------
    role : str
        The name of the role.
    start : int
        The argument's first token, counted from 0.
    stop : int
        The token after its last one.
    confidence : float
        The probability of the role.
    """

    role: str
    start: int
    stop: int
    confidence: float


def role_spans(arguments: Iterable[Iterable[Argument]]) -> set[tuple[int, range, str]]:
    """Return a (predicate's number, span, role) triple for each piece of each argument."""
    return {
        (number, piece, role)
        for number, found in enumerate(arguments)
        for role, pieces in found
        for piece in pieces
    }


def widened(clause: Clause, heads: Sequence[RoleSpan]) -> list[RoleSpan]:
    """Widen one-word arguments, given in sentence order, to phrases that do not overlap."""
    phrases = {each: own_phrase(clause, each.start) for each in heads}

    def is_inside(head: RoleSpan, other: RoleSpan) -> bool:
        return other != head and phrases[other][0] <= head.start < phrases[other][1]

    # In "last year" both words may be marked, but the phrase is one argument.
    role = {each: each.role.removeprefix("C-") for each in heads}
    heads = [h for h in heads if not any(is_inside(h, o) and role[o] == role[h] for o in heads)]
    found: list[RoleSpan] = []
    for each, following in zip(heads, [*heads[1:], None], strict=False):
        start, stop = phrases[each]
        if found:
            start = max(start, found[-1].stop)
        if following:  # "the men" ends before "who", if that is an argument too
            next_start = phrases[following][0]
            stop = min(stop, next_start if next_start >= each.stop else following.start)
        start, stop = clause.parse.trimmed(start, stop)
        found.append(each._replace(start=min(start, each.start), stop=max(stop, each.stop)))
    names = {each.role for each in found}  # A piece that has absorbed its argument replaces it.
    return [e if (n := e.role.removeprefix("C-")) in names else e._replace(role=n) for e in found]


def own_phrase(clause: Clause, head: int) -> tuple[int, int]:
    """Return the bounds of a head's phrase, without what belongs to the clause above it."""
    parse, (start, stop) = clause.parse, clause.phrase(head)
    relations = parse.sentence.relations
    modifies_head = head in clause.ancestors[1:] and parse.sentence.universal_tag(head) != "VERB"
    for token in parse.dependents[head]:
        relation = without_subtype(relations[token])
        # A conjunction before the phrase joins it to something else.
        is_outside = relation in OUTSIDE_NOUN_PHRASE if modifies_head else relation == "cc"
        if is_outside and token < head:
            start = max(start, min(parse.stop[token], head))
        elif is_outside and modifies_head:
            stop = min(stop, max(parse.first[token], head + 1))
    return start, stop
