"""Choosing a predicate's arguments together, so that they make sense as a whole.

No two spans overlap, and a core role goes to one participant. That participant may be divided, as
in "[John] seems [to be happy]", and a relative pronoun may stand for it. As in PropBank, its later
pieces then have the prefix `C-`, and the pronoun `R-`.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from verbkern.formats.targets import Argument
from verbkern.roles.clause import Clause
from verbkern.roles.spans import RoleSpan, Thresholds, own_phrase
from verbkern.syntax.relations import MODIFIES_NOUN, base
from verbkern.syntax.sentence import NO_HEAD
from verbkern.syntax.tags import NOMINAL_TAGS, RELATIVE_PRONOUN_TAGS

CONTINUES, REFERS = "C-", "R-"
_OFTEN = 0.2
_MOST_OPTIONS = 12  # Every compatible set of this many is tried.
# A predicate may have several of these: PropBank's modifiers, and FrameNet's and VerbNet's.
_MODIFIER_PREFIXES = ("ARGM-", "AM-")
_MODIFIERS = frozenset(
    """Circumstances Degree Depictive Duration Explanation Frequency Location Manner Means Path
    Place Purpose Reason Time Trajectory""".split()  # noqa: SIM905
)


class Choices(NamedTuple):
    """A phrase with its likeliest role, and with the one it takes if another phrase has that."""

    first: RoleSpan
    second: RoleSpan


def main_role(role: str) -> str:
    """Return `ARG0` for `R-ARG0` and for `C-ARG0`."""
    return role.removeprefix(CONTINUES).removeprefix(REFERS)


def repeatable_roles(arguments: Iterable[Iterable[Argument]]) -> frozenset[str]:
    """Return the roles that often go to several arguments of one predicate."""
    given, repeated = Counter[str](), Counter[str]()
    for own in arguments:
        counts = Counter(each.role for each in own)
        given.update(counts.keys())
        repeated.update(role for role, count in counts.items() if count > 1)
    return frozenset(role for role in repeated if repeated[role] > _OFTEN * given[role])


def decode(
    clause: Clause,
    options: Iterable[Choices],
    least: Thresholds,
    repeatable: Container[str],
    heads: bool,
) -> list[RoleSpan]:
    """Return the most probable set of compatible spans, in order.

    `repeatable` holds the roles that often come twice in the training data. With `heads`, each span
    is one word.
    """
    ranked = sorted(options, key=lambda each: -each.first.confidence)[:_MOST_OPTIONS]
    ranked = [each for each in ranked if each.first.confidence >= least.role]
    likely = [
        each._replace(role=REFERS + main_role(each.role)) if _is_relative(clause, each) else each
        for each, _ in ranked
    ]

    _, chosen = _best(likely, clause, least, repeatable)
    for first, second in ranked:
        # A phrase that lost its role to another is judged on the probability that is left.
        is_likely = second.confidence > least.repeated_role * (1 - first.confidence) > 0
        is_free = (main_role(each.role) != main_role(second.role) for each in chosen)
        if is_likely and all(is_free) and all(_is_apart(second, each) for each in chosen):
            chosen.append(second)
    chosen = _with_antecedent(clause, chosen, heads)
    found: list[RoleSpan] = []
    for each in sorted(chosen, key=lambda each: each.start):
        name = each.role.removeprefix(CONTINUES)
        is_later = (each.role != name or _is_core(name, repeatable)) and any(
            o.role == name for o in found
        )
        found.append(each._replace(role=CONTINUES * is_later + name))
    return found


def _best(
    spans: Sequence[RoleSpan], clause: Clause, least: Thresholds, repeatable: Container[str]
) -> tuple[float, list[RoleSpan]]:
    """Return the compatible spans with the highest sum of log-odds, and that sum.

    As a closure this would refer to itself, and keep each clause alive until a garbage collection.
    """
    if not spans:
        return 0.0, []
    first, others, settings = spans[0], spans[1:], (clause, least, repeatable)
    left = [each for each in others if _are_compatible(clause, first, each, least, repeatable)]
    score, chosen = _best(left, *settings)
    taken = score + _odds(first.confidence) - _odds(least.role), [first, *chosen]
    if len(left) == len(others):
        return taken
    return max(taken, _best(others, *settings), key=lambda each: each[0])


def as_arguments(spans: Iterable[RoleSpan], separate: Container[str] = ()) -> list[Argument]:
    """Join the `C-` and `R-` spans to their arguments, except those whose roles are `separate`."""
    pieces: list[tuple[str, list[range]]] = []
    for each in sorted(spans, key=lambda each: each.role != main_role(each.role)):
        role = each.role if each.role in separate else main_role(each.role)
        own = next((p for name, p in pieces if name == role != each.role), None)
        if own is None:
            pieces.append((role, own := []))
        own.append(range(each.start, each.stop))
    found = [Argument(role, sorted(own, key=lambda piece: piece.start)) for role, own in pieces]
    return sorted(found, key=lambda each: each.pieces[0].start)


def _odds(probability: float) -> float:
    """Return the log-odds, kept finite."""
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))


def _is_core(role: str, repeatable: Container[str]) -> bool:
    is_modifier = role.startswith((*_MODIFIER_PREFIXES, REFERS)) or role in _MODIFIERS
    return not is_modifier and role not in repeatable


def _is_apart(one: RoleSpan, other: RoleSpan) -> bool:
    return one.stop <= other.start or other.stop <= one.start


def _are_compatible(
    clause: Clause, surer: RoleSpan, other: RoleSpan, least: Thresholds, repeatable: Container[str]
) -> bool:
    if not _is_apart(surer, other):
        return False
    if (role := surer.role.removeprefix(CONTINUES)) != other.role.removeprefix(CONTINUES):
        return True
    if surer.role == other.role and other.confidence < least.repeated_role:
        return False
    if not _is_core(role, repeatable) or surer.role != other.role:
        return not role.startswith(REFERS)
    if surer.stop == other.start or other.stop == surer.start:  # Nothing would divide the pieces.
        return False
    # Two noun phrases are two participants, unless one was moved out of the other.
    sentence = clause.parse.sentence
    first, second = (clause.parse.span(range(s.start, s.stop)).head for s in (surer, other))
    is_moved = sentence.heads[first] == second or sentence.heads[second] == first
    is_moved = is_moved and not {first, second} & set(clause.ancestors)
    return is_moved or not all(_is_participant(clause, head) for head in (first, second))


def _is_participant(clause: Clause, head: int) -> bool:
    """Tell a noun phrase from a clause or a predicative, which may complete another argument."""
    sentence = clause.parse.sentence
    is_predicative = head not in clause.ancestors and (
        base(sentence.relations[head]) in ("xcomp", "ccomp")
        or any(sentence.relations[each] == "cop" for each in clause.parse.dependents[head])
    )
    return sentence.universal_tag(head) in NOMINAL_TAGS and not is_predicative


def _antecedent(clause: Clause) -> int | None:
    """Return the noun that the predicate's relative clause modifies, if it is in one."""
    sentence = clause.parse.sentence
    for token in clause.ancestors:
        if base(sentence.relations[token]) in MODIFIES_NOUN and sentence.heads[token] != NO_HEAD:
            return sentence.heads[token]
        if base(sentence.relations[token]) not in ("xcomp", "conj", "cop"):
            break
    return None


def _is_relative(clause: Clause, span: RoleSpan) -> bool:
    """Tell whether a span is a relative pronoun, alone or after a preposition."""
    parse, last = clause.parse, span.stop - 1
    is_alone = last == span.start or (last == span.start + 1 and parse.marker[last])
    if not is_alone or parse.tags[last] not in RELATIVE_PRONOUN_TAGS:
        return False
    return (noun := _antecedent(clause)) is not None and noun < last < clause.target


def _with_antecedent(clause: Clause, chosen: list[RoleSpan], heads: bool) -> list[RoleSpan]:
    """Give a relative pronoun's role to its noun, if no span has that role."""
    roles = {each.role for each in chosen}
    for each in chosen:
        is_lone = each.role.startswith(REFERS) and main_role(each.role) not in roles
        if not is_lone or (noun := _antecedent(clause)) is None:
            continue
        start, stop = (noun, noun + 1) if heads else clause.parse.trimmed(*own_phrase(clause, noun))
        stop = min(stop, each.start)
        span = RoleSpan(main_role(each.role), start, stop, each.confidence)
        if start < stop and all(_is_apart(span, other) for other in chosen):
            return [*chosen, span]
    return chosen
