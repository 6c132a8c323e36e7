"""Gathering what the models and the parse say of a sentence's predicates into `Verb`s."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from verbkern.analysis.offsets import Located
from verbkern.analysis.results import Role, Verb
from verbkern.english.model import Proposition
from verbkern.english.roles import NamedSpan
from verbkern.english.semantics import event_semantics
from verbkern.formats.targets import ROLESET, VERB_CLASS, lexical_unit
from verbkern.roles.decoding import main_role
from verbkern.roles.spans import RoleSpan
from verbkern.syntax.arguments import OBJECT, understood_slots
from verbkern.syntax.conversion import as_universal
from verbkern.syntax.polarity import polarity
from verbkern.syntax.relations import LEADS_PHRASE, base
from verbkern.syntax.sentence import Instance, Sentence
from verbkern.verbs.predicates import first_token
from verbkern.verbs.reading import Reading

_LIGHT_VERBS = frozenset({"do", "get", "give", "have", "make", "pay", "take"})


Found = list[tuple[Instance, Proposition]]  # the predicates of one sentence


def gather_verbs(located: Located, found: Found) -> list[Verb]:
    """Return the predicates of one sentence, with character offsets in place of tokens."""
    if not found:
        return []
    universal, verbs = as_universal(found[0][0].sentence), []
    pos = {each.target: lexical_unit(each).rpartition(".")[2] for each, _ in found}
    nouns = {token for token in pos if pos[token] == "n"}
    for instance, (reading, spans, class_name, frame) in found:
        token = instance.target
        own = _word(located, instance, token)
        pieces = [
            (own["start"], own["end"]) if each == token else located.tokens[each]
            for each in reading.tokens
        ]
        noun = _event_noun(instance, reading, nouns) if nouns else None
        spans = spans and _outside_predicate(located, spans, pieces, own["start"], own["end"])
        roles = None if spans is None else _roles(located, universal, spans)
        negated, modal = polarity(universal, token)
        fillers = _fillers(located, universal, roles or ())
        verbs.append(
            Verb(
                own["text"],
                reading.lemma,
                own["start"],
                own["end"],
                token,
                reading.senses,
                roles,
                pieces,
                pos[token],
                negated,
                modal,
                None if noun is None else _word(located, instance, noun),
                class_name,
                event_semantics(frame, fillers, negated, modal) if frame else [],
            )
        )
    return verbs


def _word(located: Located, instance: Instance, token: int) -> dict[str, Any]:
    """Return a word's text and offsets, with the prefix that the finder has joined to it."""
    first = first_token(instance.sentence, token)
    is_joined = instance.sentence.upos[first] == "PUNCT" != located.sentence.upos[first]
    start, end = located.tokens[first if is_joined else token][0], located.tokens[token][1]
    return {"text": located.between(start, end), "start": start, "end": end}


def _outside_predicate(
    located: Located, spans: Sequence[NamedSpan], pieces: Sequence[tuple[int, int]], *word: int
) -> list[NamedSpan]:
    """Drop the spans that hold only words of the predicate itself, as those are no arguments."""

    def is_outside(span: RoleSpan) -> bool:
        tokens = located.tokens[span.start : span.stop]
        has_word = tokens[0][0] < word[1] and word[0] < tokens[-1][1]
        return not has_word and not all(own in pieces for own in tokens)

    return [each for each in spans if is_outside(each.span)]


def _roles(located: Located, universal: Sentence, spans: Sequence[NamedSpan]) -> list[Role]:
    names, roles = [each.names or {"": each.span.role} for each in spans], []
    for place, ((name, first, stop, confidence), own, confidences, description) in enumerate(spans):
        ends = located.tokens[first][0], located.tokens[stop - 1][1]
        mains = {(k, main_role(n)) for k, n in names[place].items() if n and main_role(n) != n}
        part_of = next((n for n, other in enumerate(names) if mains & other.items()), None)
        tokens = range(first, stop)
        head = universal.forms[_head(universal, tokens)]
        role = Role(name, located.between(*ends), *ends, confidence, tokens, part_of, head)
        roles.append(role._replace(names=own, confidences=confidences, description=description))
    return roles


def _head(universal: Sentence, tokens: range) -> int:
    """Return a span's first content word that depends on nothing inside it."""
    tops = [token for token in tokens if universal.heads[token] not in tokens]
    return min(tops, key=lambda token: base(universal.relations[token]) in LEADS_PHRASE | {"punct"})


def _fillers(located: Located, universal: Sentence, roles: Sequence[Role]) -> dict[str, str]:
    """Return the text of each thematic role, without the preposition that marks it."""
    found = {}
    for role in roles:
        if name := (role.names or {}).get(VERB_CLASS):
            words = (n for n in role.tokens if universal.relations[n] != "case")
            found[name] = located.between(located.tokens[next(words, role.tokens[0])][0], role.end)
    return found


def _event_noun(instance: Instance, reading: Reading, nouns: set[int]) -> int | None:
    """Return a light verb's object, if that is a predicate."""
    return (
        next((n for n in objects_of(instance) if n in nouns), None) if is_light(reading) else None
    )


def is_light(reading: Reading) -> bool:
    """Tell whether a verb is light: by its roleset, or without one by its lemma."""
    roleset = reading.senses.get(ROLESET)
    return roleset.label.endswith(".LV") if roleset else reading.lemma in _LIGHT_VERBS


def objects_of(instance: Instance) -> list[int]:
    slots = understood_slots(instance.sentence, instance.target)
    return [head for role, head in slots if role == OBJECT]
