"""A verb's syntactic arguments, and the trees made of them and of the words around it."""

from __future__ import annotations

from typing import NamedTuple

from verbkern.syntax.labels import LEXICAL, SYNTACTIC, TAG
from verbkern.syntax.representation import flat_tree, word_label
from verbkern.syntax.sentence import NO_HEAD, Dependents, Sentence
from verbkern.syntax.tree import Tree

# Dependents that are neither arguments nor adjuncts.
_FUNCTION_RELATIONS = frozenset(
    {
        *("aux", "auxpass", "case", "cc", "compound", "conj", "cop", "det", "expl", "mark", "neg"),
        *("prt", "punct", "CONJ", "COORD", "P", "PRT", "VC"),
    }
)
# Where a preposition or an infinitive's "to" heads its phrase, these lead to the content word.
_CONTENT_RELATIONS = frozenset({"pobj", "pcomp", "PMOD", "IM", "SUB"})

SUBJECT, OBJECT, PARTICLE = "subject", "object", "particle"
_SUBJECTS = frozenset({"nsubj", "SBJ"})
_OBJECTS = frozenset({"obj", "dobj", "OBJ", "nsubjpass", "nsubj:pass"})
_PARTICLES = frozenset({"prt", "compound:prt", "PRT"})
_AGENTS = frozenset({"agent", "obl:agent", "LGS"})
_SILENT = frozenset(
    {"punct", "P", "cc", "det", "aux", "auxpass", "conj", "COORD", "CONJ", "parataxis", "discourse"}
)
# A verb in one of these relations with no subject of its own takes one from its head.
_SHARES_SUBJECT = frozenset(
    {"conj", "xcomp", "advcl", "pcomp", "prep", "VC", "IM", "OPRD", "CONJ", "COORD"}
)
_MODIFIES_NOUN = frozenset({"acl", "relcl", "amod", "APPO", "NMOD"})
_RELATIVE_TAGS = frozenset({"WDT", "WP"})
_LONGEST_CHAIN = 30  # of verbs that share one subject
_PERSONAL = frozenset({"i", "you", "he", "she", "we", "me", "him", "her", "us", "who"})


def base_relation(sentence: Sentence, token: int) -> str:
    """Return `obl` for `obl:tmod`."""
    return sentence.relations[token].partition(":")[0]


def content_head(sentence: Sentence, dependents: Dependents, token: int) -> int:
    """Go down from a preposition to its object."""
    while below := [n for n in dependents[token] if sentence.relations[n] in _CONTENT_RELATIONS]:
        token = below[0]
    return token


def argument_heads(sentence: Sentence, verb: int) -> list[int]:
    dependents = sentence.dependents()
    return [
        content_head(sentence, dependents, token)
        for token in dependents[verb]
        if base_relation(sentence, token) not in _FUNCTION_RELATIONS
    ]


class Slot(NamedTuple):
    role: str  # subject, object, particle, a preposition, or else the relation
    head: int


def _preposition(sentence: Sentence, dependents: Dependents, token: int) -> str | None:
    if content_head(sentence, dependents, token) != token:
        return sentence.lemma(token)
    markers = [n for n in dependents[token] if sentence.relations[n] == "case" and n < token]
    return sentence.lemma(markers[0]) if markers else None


def understood_slots(sentence: Sentence, verb: int) -> list[Slot]:
    """Undo passives, reach prepositions' objects, and find the subjects that a verb shares."""
    dependents, relations, slots = sentence.dependents(), sentence.relations, []
    governor, own = sentence.heads[verb], base_relation(sentence, verb)
    for token in dependents[verb]:
        relation, head = relations[token], content_head(sentence, dependents, token)
        if sentence.xpos[head] in _RELATIVE_TAGS and own in _MODIFIES_NOUN and governor != NO_HEAD:
            head = governor
        if relation in _SUBJECTS or relation in _AGENTS:
            slots.append(Slot(SUBJECT, head))
        elif relation in _OBJECTS or relation in _PARTICLES:
            slots.append(Slot(OBJECT if relation in _OBJECTS else PARTICLE, head))
        elif base_relation(sentence, token) not in _SILENT:
            slots.append(Slot(_preposition(sentence, dependents, token) or relation, head))
    roles = {slot.role for slot in slots}
    has_perfect = any(
        sentence.lemma(n) == "have" and relations[n] == "aux" for n in dependents[verb]
    )
    missing = (
        OBJECT
        if sentence.xpos[verb] == "VBN" and not has_perfect and OBJECT not in roles
        else SUBJECT
    )
    has_own = any(relations[n].startswith(("nsubj", "csubj", "SBJ")) for n in dependents[verb])
    if not has_own and (shared := _shared_subject(sentence, dependents, verb)) is not None:
        slots.append(Slot(missing, shared))
    elif own in _MODIFIES_NOUN and governor != NO_HEAD and all(s.head != governor for s in slots):
        slots.append(Slot("antecedent" if OBJECT in roles else OBJECT, governor))
    order = {SUBJECT: 0, PARTICLE: 1, OBJECT: 2}
    return sorted(slots, key=lambda slot: order.get(slot.role, 3))


def _shared_subject(sentence: Sentence, dependents: Dependents, verb: int) -> int | None:
    for _ in range(_LONGEST_CHAIN):
        if (above := sentence.heads[verb]) == NO_HEAD:
            return None
        relation = base_relation(sentence, verb)
        if relation in _MODIFIES_NOUN:
            return above
        if relation not in _SHARES_SUBJECT:
            return None
        wanted = ("obj", "dobj", "OBJ") if relation in ("xcomp", "OPRD") else ()
        found = [n for n in dependents[above] if sentence.relations[n] in wanted]
        found += [
            n
            for n in dependents[above]
            if base_relation(sentence, n) in ("nsubj", "nsubjpass", "SBJ")
        ]
        if found:
            return found[0]
        verb = above
    return None


def argument_tree(sentence: Sentence, verb: int) -> tuple[Tree, list[int]]:
    """Return the verb over its slots, each over its word and its kind, and each node's token.

    A personal pronoun counts as the noun "person". Pronouns and names also match by their tags.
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
    """Return the words around the verb, which survive a wrong parse, and each node's token."""
    tokens = range(max(verb - before, 0), min(verb + after + 1, len(sentence.forms)))
    return flat_tree([word_label(sentence, token, verb) for token in tokens]), [NO_HEAD, *tokens]
