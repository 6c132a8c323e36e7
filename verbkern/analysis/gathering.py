"""Gathering what the models and the parse say of a sentence's predicates into `Verb`s."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from verbkern.analysis.annotation import Answer
from verbkern.analysis.offsets import Located
from verbkern.analysis.predicates import first_token
from verbkern.analysis.results import Role, Verb
from verbkern.formats.targets import ROLESET, lexical_unit
from verbkern.roles.decoding import main_role
from verbkern.roles.spans import RoleSpan
from verbkern.syntax.arguments import OBJECT, understood_slots
from verbkern.syntax.conversion import as_universal
from verbkern.syntax.polarity import polarity
from verbkern.syntax.sentence import Instance

_LIGHT_VERBS = frozenset({"do", "get", "give", "have", "make", "pay", "take"})


class Reading(NamedTuple):
    """A predicate's lemma and tokens, which are several in a multiword entry, and its senses."""

    lemma: str
    tokens: tuple[int, ...]
    senses: dict[str, Answer]


def gather_verbs(
    located: Located, found: Sequence[tuple[Instance, Reading, list[RoleSpan] | None]]
) -> list[Verb]:
    """Return the predicates of one sentence, with character offsets in place of tokens."""
    if not found:
        return []
    universal, verbs = as_universal(found[0][0].sentence), []
    pos = {each.target: lexical_unit(each).rpartition(".")[2] for each, _, _ in found}
    nouns = {token for token in pos if pos[token] == "n"}
    for instance, reading, spans in found:
        token = instance.target
        own = _word(located, instance, token)
        pieces = [
            (own["start"], own["end"]) if each == token else located.tokens[each]
            for each in reading.tokens
        ]
        noun = _event_noun(instance, reading, nouns) if nouns else None
        verbs.append(
            Verb(
                own["text"],
                reading.lemma,
                own["start"],
                own["end"],
                token,
                reading.senses,
                None if spans is None else _roles(located, spans, pieces, own["start"], own["end"]),
                pieces,
                pos[token],
                *polarity(universal, token),
                None if noun is None else _word(located, instance, noun),
            )
        )
    return verbs


def _word(located: Located, instance: Instance, token: int) -> dict[str, Any]:
    """Return a word's text and offsets, with the prefix that the finder has joined to it."""
    first = first_token(instance.sentence, token)
    is_joined = instance.sentence.upos[first] == "PUNCT" != located.sentence.upos[first]
    start, end = located.tokens[first if is_joined else token][0], located.tokens[token][1]
    return {"text": located.between(start, end), "start": start, "end": end}


def _roles(
    located: Located, spans: Sequence[RoleSpan], pieces: Sequence[tuple[int, int]], *word: int
) -> list[Role]:
    """Convert spans to roles. One that holds only words of the predicate itself is no argument."""
    spans = [
        span
        for span in spans
        if not all(own in pieces for own in located.tokens[span.start : span.stop])
        and not (
            located.tokens[span.start][0] < word[1] and word[0] < located.tokens[span.stop - 1][1]
        )
    ]
    names, roles = [span.role for span in spans], []
    for name, first, stop, confidence in spans:
        ends, main = (located.tokens[first][0], located.tokens[stop - 1][1]), main_role(name)
        part_of = names.index(main) if main != name and main in names else None
        roles.append(
            Role(name, located.between(*ends), *ends, confidence, range(first, stop), part_of)
        )
    return roles


def _event_noun(instance: Instance, reading: Reading, nouns: set[int]) -> int | None:
    """Return a light verb's object, if that is a predicate. A roleset says whether it is light."""
    roleset = reading.senses.get(ROLESET)
    if not (roleset.label.endswith(".LV") if roleset else reading.lemma in _LIGHT_VERBS):
        return None
    slots = understood_slots(instance.sentence, instance.target)
    return next((head for role, head in slots if role == OBJECT and head in nouns), None)
