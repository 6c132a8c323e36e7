"""Labelled spans, and keeping them apart."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verbkern.formats.arguments import Argument
from verbkern.roles.clause import Clause

# F1 is best served by answers of under even odds. A role that is already taken needs more.
_LEAST_CONFIDENCE, _LEAST_TO_REPEAT = 0.3, 0.5


class Labelled(NamedTuple):
    """A role's span, from token `start` up to `stop`."""

    role: str
    start: int
    stop: int
    confidence: float

    def argument(self) -> Argument:
        return Argument(self.role, [range(self.start, self.stop)])


def role_spans(arguments: Iterable[Iterable[Argument]]) -> set[tuple[int, range, str]]:
    """Return each predicate's number with each of its spans and that span's role."""
    return {
        (number, piece, role)
        for number, found in enumerate(arguments)
        for role, pieces in found
        for piece in pieces
    }


def without_overlaps(options: Iterable[Labelled]) -> list[Labelled]:
    """Take the surest spans first."""
    taken: list[Labelled] = []
    for option in sorted(options, key=lambda each: -each.confidence):
        is_repeat = any(each.role == option.role for each in taken)
        if option.confidence >= (_LEAST_TO_REPEAT if is_repeat else _LEAST_CONFIDENCE) and all(
            each.stop <= option.start or option.stop <= each.start for each in taken
        ):
            taken.append(option)
    return sorted(taken, key=lambda each: each.start)


def widened(clause: Clause, heads: Sequence[Labelled]) -> list[Labelled]:
    """Widen heads, which are in order, to phrases that do not overlap."""
    found: list[Labelled] = []
    for each, following in zip(heads, [*heads[1:], None], strict=False):
        start, stop = clause.phrase(each.start)
        if found:
            start = max(start, found[-1].stop)
        if following:  # "the men" ends before "who", if that is an argument too
            next_start = clause.phrase(following.start)[0]
            stop = min(stop, next_start if next_start >= each.stop else following.start)
        start, stop = clause.parse.trimmed(start, stop)
        found.append(each._replace(start=min(start, each.start), stop=max(stop, each.stop)))
    return found
