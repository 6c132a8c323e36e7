"""A verb's syntactic arguments, and the trees made of them and of the words around it."""

from __future__ import annotations

from typing import NamedTuple

from verbkern.syntax import relations
from verbkern.syntax.labels import LEXICAL, SYNTACTIC, TAG
from verbkern.syntax.relations import base, canonical
from verbkern.syntax.representation import flat_tree, word_label
from verbkern.syntax.sentence import NO_HEAD, Dependents, Sentence
from verbkern.syntax.tags import RELATIVE_PRONOUN_TAGS
from verbkern.syntax.tree import Tree

SUBJECT, OBJECT, PARTICLE = "subject", "object", "particle"
_LONGEST_CHAIN = 30  # The search for a shared subject climbs through at most this many verbs.
# Whoever promises someone to go is the one who goes.
_SUBJECT_CONTROL = frozenset({"promise", "vow", "swear", "pledge", "threaten"})
_PERSONAL = frozenset({"i", "you", "he", "she", "we", "me", "him", "her", "us", "who"})


class Slot(NamedTuple):
    """A place beside a verb, and the word that fills it."""

    role: str  # This is subject, object, particle, a preposition, or else the relation.
    head: int


def understood_slots(sentence: Sentence, verb: int) -> list[Slot]:
    """Return a verb's slots as a reader understands them, with the subject first.

    Passives are undone, a preposition stands for its object, a relative pronoun for its
    antecedent, and a verb with no subject of its own gets the one that it shares.
    """
    dependents, names, slots = sentence.dependents(), sentence.relations, []
    governor = sentence.heads[verb]
    modifies_noun = base(names[verb]) in relations.MODIFIES_NOUN and governor != NO_HEAD
    for token in dependents[verb]:
        relation, head = canonical(names[token]), _content_head(sentence, dependents, token)
        if modifies_noun and sentence.xpos[head] in RELATIVE_PRONOUN_TAGS:
            head = governor
        if relation in relations.DEEP_SUBJECTS:
            slots.append(Slot(SUBJECT, head))
        elif relation in relations.DEEP_OBJECTS:
            slots.append(Slot(OBJECT, head))
        elif relation == relations.PARTICLE:
            slots.append(Slot(PARTICLE, head))
        elif base(relation) not in relations.NO_SLOT:
            slots.append(Slot(_preposition(sentence, dependents, token) or names[token], head))
    has_object = any(slot.role == OBJECT for slot in slots)
    is_perfect = any(sentence.lemma(n) == "have" and names[n] == "aux" for n in dependents[verb])
    is_passive = sentence.xpos[verb] == "VBN" and not is_perfect and not has_object
    has_subject = any(base(names[n]) in relations.SUBJECTS for n in dependents[verb])
    if not has_subject and (shared := _shared_subject(sentence, dependents, verb)) is not None:
        slots.append(Slot(OBJECT if is_passive else SUBJECT, shared))
    elif modifies_noun and all(slot.head != governor for slot in slots):
        slots.append(Slot("antecedent" if has_object else OBJECT, governor))
    order = {SUBJECT: 0, PARTICLE: 1, OBJECT: 2}
    return sorted(slots, key=lambda slot: order.get(slot.role, 3))


def argument_heads(sentence: Sentence, verb: int) -> list[int]:
    """Return the words in a verb's slots that are arguments or adjuncts, not function words."""
    heads = [slot.head for slot in understood_slots(sentence, verb)]
    return [head for head in heads if base(sentence.relations[head]) not in relations.NO_ARGUMENT]


def _content_head(sentence: Sentence, dependents: Dependents, token: int) -> int:
    """Go down from a preposition to its object."""
    names, leading = sentence.relations, relations.TO_CONTENT_WORD
    while below := [n for n in dependents[token] if canonical(names[n]) in leading]:
        token = below[0]
    return token


def _preposition(sentence: Sentence, dependents: Dependents, token: int) -> str | None:
    """Return the preposition of a dependent, whether that is its head or its `case` marker."""
    if _content_head(sentence, dependents, token) != token:
        return sentence.lemma(token)
    markers = [n for n in dependents[token] if sentence.relations[n] == "case" and n < token]
    return sentence.lemma(markers[0]) if markers else None


def _shared_subject(sentence: Sentence, dependents: Dependents, verb: int) -> int | None:
    """Find the subject that a verb takes from a governing verb, or the noun that it modifies."""
    names = sentence.relations
    for _ in range(_LONGEST_CHAIN):
        if (above := sentence.heads[verb]) == NO_HEAD:
            return None
        relation = base(names[verb])
        if relation in relations.MODIFIES_NOUN:
            return above
        if relation not in relations.SHARES_SUBJECT:
            return None
        found = [n for n in dependents[above] if base(names[n]) == "nsubj"]
        if relation in relations.CONTROLLED and sentence.lemma(above) not in _SUBJECT_CONTROL:
            found = [n for n in dependents[above] if canonical(names[n]) == "obj"] or found
        if found:
            return found[0]
        verb = above
    return None


def argument_tree(sentence: Sentence, verb: int) -> tuple[Tree, list[int]]:
    """Return the tree of a verb's arguments, and the token of each of its nodes.

    The verb is the root, with a child for each slot and one for its own tag. A slot is over its
    word and that word's universal tag, so pronouns and names can match by tag alone. A personal
    pronoun counts as the noun "person".
    """
    slots = understood_slots(sentence, verb)
    nodes = [(word_label(sentence, verb, verb), len(slots) + 1, verb)]
    for role, head in slots:
        word = word_label(sentence, head, None)
        if sentence.lemma(head) in _PERSONAL and sentence.universal_tag(head) == "PRON":
            word = f"{LEXICAL}person::n"
        nodes += [
            (SYNTACTIC + role, 2, head),
            (word, 0, head),
            (TAG + sentence.universal_tag(head), 0, head),
        ]
    nodes.append((TAG + sentence.tag(verb), 0, verb))
    labels, arities, tokens = zip(*nodes, strict=True)
    return Tree.from_preorder(labels, arities), list(tokens)


def window_tree(sentence: Sentence, verb: int, before: int, after: int) -> tuple[Tree, list[int]]:
    """Return a flat tree of the words around a verb, and the token of each of its nodes.

    It uses no dependencies, so it still helps when the parse is wrong.
    """
    tokens = range(max(verb - before, 0), min(verb + after + 1, len(sentence.forms)))
    return flat_tree([word_label(sentence, token, verb) for token in tokens]), [NO_HEAD, *tokens]
