"""The words that head a verb's arguments, under UD's, spaCy's and CoNLL-2008's conventions."""

from __future__ import annotations

from verbkern.syntax.sentence import Dependents, Sentence

# Dependents that are neither arguments nor adjuncts.
_FUNCTION_RELATIONS = frozenset(
    {
        *("aux", "auxpass", "case", "cc", "compound", "conj", "cop", "det", "expl", "mark", "neg"),
        *("prt", "punct", "CONJ", "COORD", "P", "PRT", "VC"),
    }
)
# Where a preposition or an infinitive's "to" heads its phrase, these lead to the content word.
_CONTENT_RELATIONS = frozenset({"pobj", "pcomp", "PMOD", "IM", "SUB"})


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
