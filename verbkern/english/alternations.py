"""Matching a clause to the VerbNet syntactic frame that fits it, which names its thematic roles."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from scipy.optimize import linear_sum_assignment

from verbkern.lexicons.verbnet import SyntacticFrame
from verbkern.roles.clause import Clause
from verbkern.syntax.arguments import OBJECT, PARTICLE, SUBJECT
from verbkern.syntax.relations import NO_ARGUMENT, base

SECOND_OBJECT, OBLIQUE, ADVERB, ADJECTIVE = "second object", "oblique", "adverb", "adjective"
FINITE, QUESTION, INFINITIVE, GERUND = CLAUSES = "finite", "question", "infinitive", "gerund"
# Where a frame names no preposition, it gives one of these kinds.
_SOURCE = frozenset({"from", "out", "off"})
_GOAL = frozenset({"to", "into", "onto", "toward", "towards", "for", "at", "on", "in"})
_PLACE = frozenset(
    """in on at under over near behind beside inside outside above below between among against
    around upon within beneath along across by throughout into onto""".split()  # noqa: SIM905
)
_PATH = _SOURCE | {"to", "into", "onto", "toward", "towards", "through", "past", "up", "down"}
_PATH |= {"across", "along", "around", "over"}
_PREPOSITIONS = {
    **{"src": _SOURCE, "dest": _GOAL, "gol": _GOAL, "loc": _PLACE, "at": _PLACE},
    **{"path": _PATH, "dir": _PATH, "spatial": _PATH | _PLACE},
}
# What a slot adds to a frame's fit: if a phrase of just its kind fills it, and if one of a similar
# kind does. A link for that phrase adds `_LINK` if it names the slot's role, and else takes it off.
_EXACT, _SIMILAR, _LINK = 2.0, 0.2, 0.3
_ANY_PREPOSITION = 0.5  # in place of `_EXACT`, where the frame names none
# What a frame loses for an empty slot, for a core argument that has no slot, and for an Agent that
# PropBank does not call ARG0. These weights were chosen on half of VerbNet's examples.
_EMPTY, _LEFT_OVER, _ODD_AGENT = 1.0, 1.0, 1.5


class Phrase(NamedTuple):
    """An argument or an adjunct, as it would stand in an active clause."""

    function: str
    preposition: str = ""
    is_core: bool = True
    linked: str | None = None  # the thematic role that another inventory's role is linked to
    may_be_agent: bool = True
    word: str = ""  # an adverb that some frame requires, such as "together"


class _Slot(NamedTuple):
    function: str
    prepositions: frozenset[str]  # empty where any will do
    role: str


@dataclass(eq=False)  # so that it is hashed quickly, by its identity
class _Slots:
    slots: list[_Slot]


class Fit(NamedTuple):
    """A syntactic frame, how well it fits, and the role of each phrase that has a slot in it."""

    frame: SyntacticFrame | None
    score: float
    roles: dict[int, str]


def phrases_of(clause: Clause, heads: Sequence[int]) -> list[Phrase]:
    """Describe the phrases with these heads, which must be in the order of the sentence."""
    parse, found = clause.parse, list[Phrase]()
    relations, tags = parse.sentence.relations, parse.tags
    for head in heads:
        slot, marker, relation = clause.slots.get(head), parse.marker[head], base(relations[head])
        below = {relations[n]: n for n in parse.near(head, head)}
        tag = parse.sentence.universal_tag(head)
        if slot in (SUBJECT, OBJECT):
            function, marker = slot, ""
        elif marker == "by" and clause.voice != "active" and tag != "VERB":
            function, marker = SUBJECT, ""
        elif head in clause.ancestors[1:] and tag != "VERB" and head < clause.target:
            function, marker = OBJECT if clause.has_subject else SUBJECT, ""
        elif (tag in ("VERB", "AUX") or "cop" in below) and relations[clause.target] != "cop":
            verb = tags[below.get("cop", head)]
            is_gerund = verb == "VBG" and "aux" not in below
            is_infinitive = verb == "VB" and (marker == "to" or "nsubj" not in below)
            function = GERUND if is_gerund else INFINITIVE if is_infinitive else FINITE
            opening = parse.first[head]
            if tags[opening] in ("WP", "WRB", "WDT") or parse.lemmas[opening] in ("whether", "if"):
                function = QUESTION
            marker = marker if is_gerund else ""
        elif marker and head not in clause.ancestors:
            function = OBLIQUE
        elif tag in ("ADV", "ADP", "ADJ"):
            function = ADJECTIVE if tag == "ADJ" else ADVERB
        else:
            is_first = head < clause.target and SUBJECT not in clause.slots.values()
            function = SUBJECT if is_first and clause.voice == "active" else OBJECT
        word = parse.lemmas[head] if parse.lemmas[head] in ("together", "apart") else ""
        if function == OBJECT and any(each.function == OBJECT for each in found):
            function = SECOND_OBJECT
        found.append(
            Phrase(function, marker, relation not in ("obl", "advmod", "advcl"), word=word)
        )
    return found


def syntactic_phrases(clause: Clause) -> tuple[Phrase, ...]:
    """Describe a verb's dependents, for when its roles are not yet known."""
    relations = clause.parse.sentence.relations
    slots = ((head, base(relations[head])) for head, own in clause.slots.items() if own != PARTICLE)
    return tuple(phrases_of(clause, sorted(n for n, name in slots if name not in NO_ARGUMENT)))


def best_fit(frames: Sequence[SyntacticFrame], phrases: Sequence[Phrase]) -> Fit:
    """Return the frame that fits best. Of equals the last wins, as subclasses come last."""
    fits = (_fit(frame, phrases) for frame in reversed(frames))
    return max(fits, key=lambda each: each.score, default=Fit(None, 0.0, {}))


def _fit(frame: SyntacticFrame, phrases: Sequence[Phrase]) -> Fit:
    """Put each phrase in at most one slot, so that the frame's score is highest."""
    known = _slots_of(frame.description, *frame.slots, *map(tuple, frame.restrictions))
    slots, gains = known.slots, [_gains(phrase, known) for phrase in phrases]
    pairs = [(row, column) for row, own in enumerate(gains) for column in own]
    if len(pairs) > min(len(dict(pairs)), len({column for _, column in pairs})):  # Some compete.
        table = [[own.get(column, 0.0) for column in range(len(slots))] for own in gains]
        rows, columns = (each.tolist() for each in linear_sum_assignment(table, maximize=True))
        pairs = [(row, n) for row, n in zip(rows, columns, strict=True) if n in gains[row]]
    left_over = _LEFT_OVER * sum(each.is_core for each in phrases)
    score = sum(gains[row][n] for row, n in pairs) - _EMPTY * len(slots) - left_over
    roles = {row: slots[column].role for row, column in pairs if slots[column].role}
    return Fit(frame, round(float(score), 3), roles)


@lru_cache(2**15)
def _gains(phrase: Phrase, frame: _Slots) -> dict[int, float]:
    """Return what a frame gains by a phrase, for each slot in which that is above 0."""
    gains = {}
    for column, slot in enumerate(frame.slots):
        if likeness := _likeness(phrase, slot):
            link = phrase.linked and (_LINK if phrase.linked == slot.role else -_LINK)
            is_odd = slot.role in ("Agent", "Causer") and not phrase.may_be_agent
            own = likeness + (link or 0) - _ODD_AGENT * is_odd
            gains[column] = own + _LEFT_OVER * phrase.is_core + _EMPTY
    return {column: gain for column, gain in gains.items() if gain > 0}


def _likeness(phrase: Phrase, slot: _Slot) -> float:
    if phrase.word and slot.function == phrase.word:
        return _EXACT
    if slot.function == OBLIQUE or phrase.preposition:
        is_listed = phrase.preposition in slot.prepositions
        if slot.function == OBLIQUE and phrase.preposition and (is_listed or not slot.prepositions):
            return _EXACT if is_listed else _ANY_PREPOSITION
        return _SIMILAR if phrase.linked == slot.role and slot.function != SUBJECT else 0.0
    if phrase.function == slot.function:
        return _EXACT
    if phrase.function in CLAUSES and slot.function in CLAUSES:
        return 2 * _SIMILAR
    # VerbNet writes many a clause and adjective as a plain NP.
    is_complement = phrase.function == ADJECTIVE or (phrase.function in CLAUSES and phrase.is_core)
    return _SIMILAR if is_complement and slot.function in (OBJECT, SECOND_OBJECT) else 0.0


@lru_cache(2**12)  # VerbNet has fewer distinct frames than this.
def _slots_of(description: str, *parts: Any) -> _Slots:
    """Take a frame's syntax, and then as many restrictions, as one key for the cache."""
    return _Slots(list(_slots(description, parts[: len(parts) // 2], parts[len(parts) // 2 :])))


def _slots(
    description: str, syntax: Sequence[tuple[str, str]], restrictions: Sequence[Sequence[str]]
) -> Iterator[_Slot]:
    """Yield the slots of a frame. A word that it requires is a slot of its own kind."""
    function, prepositions = SUBJECT, None
    for (category, value), marks in zip(syntax, restrictions, strict=True):
        words = {word.partition("_")[0] for word in re.split(r"[\s|?]+", value) if word}
        if category == "VERB":
            function = OBJECT
        elif category == "PREP" or (category == "LEX" and value in ("at", "as", "of", "to")):
            kinds = (_PREPOSITIONS.get(mark.partition("_")[0], ()) for mark in marks)
            prepositions = frozenset(words).union(*kinds)
        elif category != "NP":
            own = {"ADV": ADVERB, "ADJ": ADJECTIVE}.get(category, value)
            yield _Slot(own, frozenset(), value if category != "LEX" else "")
        elif prepositions is not None:
            yield _Slot(OBLIQUE, prepositions, value.lstrip("?"))
            prepositions = None
        else:
            kind = next(filter(None, map(_kind_of, marks)), None) if function != SUBJECT else None
            is_adjective = function == SECOND_OBJECT and "ADJ" in description
            kind = kind or (ADJECTIVE if is_adjective else None)
            yield _Slot(kind or function, frozenset(), value.lstrip("?"))
            function = SECOND_OBJECT if function == OBJECT and not kind else function


def _kind_of(restriction: str) -> str | None:
    """Return the kind of phrase that a restriction such as `oc_to_inf` asks for."""
    if restriction.startswith(("wh", "how")):
        return QUESTION
    if restriction.endswith(("_inf", "to_be")):
        return INFINITIVE
    if restriction.endswith(("_comp", "quotation", "sentential")):
        return FINITE
    return GERUND if restriction.endswith("_ing") else ADVERB if restriction == "adv_loc" else None
