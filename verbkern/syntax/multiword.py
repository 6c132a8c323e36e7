"""Lexicon entries of several words, such as `give_up`, and finding their words in a sentence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verbkern.syntax import relations
from verbkern.syntax.labels import normal_lemma
from verbkern.syntax.relations import base, canonical
from verbkern.syntax.sentence import Sentence

EXISTENTIAL = "there_be"
_FURTHEST = 20  # An entry's words are looked for within this many tokens of its verb.
PARTICLES = frozenset(
    """about ahead along apart around aside away back by down forth forward in off on out over round
    through together under up""".split()  # noqa: SIM905
)
# In an entry such as `make_one's_way`, these stand for any possessive.
_POSSESSIVES = ("one's", "ones", "someone's", "somebody's")


def entry_name(name: str) -> str:
    """Spell an entry one way: `give_up` for "Give up" and "give-up", but "co-occur" as it is."""
    name = "_".join(normal_lemma(name).split())
    verb, hyphen, last = name.rpartition("-")
    return f"{verb}_{last}" if verb and hyphen and last.removesuffix(".v") in PARTICLES else name


def head_word(entry: str) -> str:
    """Return the word of an entry that is its target."""
    return "be" if entry == EXISTENTIAL else entry.partition("_")[0] or entry


def needed_words(entry: str) -> set[str]:
    """Return words that must be in `words_after` the target for an entry to match: a quick test."""
    return (
        set()
        if entry == EXISTENTIAL
        else set(entry.replace(" ", "_").split("_")[1:]) - {*_POSSESSIVES}
    )


def words_after(sentence: Sentence, target: int) -> set[str]:
    """Return the forms and lemmas that an entry's later words are looked for among."""
    reach = slice(target + 1, target + _FURTHEST)
    forms = sentence.forms[reach]
    return {
        *map(str.lower, forms),
        *map(normal_lemma, forms),
        *map(normal_lemma, sentence.lemmas[reach]),
    }


class Match(NamedTuple):
    """Where an entry's words stand in a sentence."""

    tokens: tuple[int, ...]
    # True if the words often meet by chance: the particle has an object, as in "go on a trip", or
    # the verb is the copula, as in "they are all here".
    is_doubtful: bool = False


def match_adjacent(sentence: Sentence, target: int, entry: str) -> Match | None:
    """Find an entry whose words must follow each other, as those of a compound noun do."""
    words = entry.split("_")[1:]
    tokens = range(target + 1, min(target + 1 + len(words), len(sentence.forms)))
    is_there = len(tokens) == len(words) and all(
        _spells(sentence, token, word) for token, word in zip(tokens, words, strict=True)
    )
    return Match((target, *tokens)) if is_there else None


def match_verb(sentence: Sentence, verb: int, entry: str) -> Match | None:
    """Find the other words of a verb's entry. They depend on the verb, and may stand apart."""
    if entry == EXISTENTIAL:
        there = _existential_there(sentence, verb)
        return None if there is None else Match(tuple(sorted((there, verb))))
    words, pieces, is_doubtful = entry.split("_")[1:], [verb], False
    for word in words:
        for token in range(pieces[-1] + 1, min(verb + _FURTHEST, len(sentence.forms))):
            if not (_spells(sentence, token, word) and _hangs_from(sentence, token, pieces)):
                continue
            is_preposition = _has_object(sentence, token)
            # A particle may follow the object, but a preposition or an object must come at once:
            # "take the place of" is not "take place". A longer entry is not matched by chance.
            is_free = not is_preposition and base(sentence.relations[token]) in relations.SEPARABLE
            if token == pieces[-1] + 1 or is_free or (len(words) > 1 and len(pieces) == 1):
                is_doubtful = is_preposition and word in PARTICLES and len(words) == 1
                pieces.append(token)
                break
        else:
            return None
    return Match(tuple(pieces), is_doubtful or head_word(entry) == "be")


def _spells(sentence: Sentence, token: int, word: str) -> bool:
    if word in _POSSESSIVES:
        return sentence.xpos[token] == "PRP$"
    return word == sentence.forms[token].lower() or word == sentence.lemma(token)


def _hangs_from(sentence: Sentence, token: int, pieces: Sequence[int]) -> bool:
    """Tell whether a token depends on a piece or, as a function word, on a dependent of one."""
    head, relation = sentence.heads[token], base(sentence.relations[token])
    if head in pieces:
        return relation not in relations.SUBJECTS
    return head >= 0 and relation in relations.LEADS_PHRASE and sentence.heads[head] in pieces


def _has_object(sentence: Sentence, token: int) -> bool:
    below = (canonical(sentence.relations[each]) for each in sentence.dependents()[token])
    return sentence.relations[token] == "case" or not relations.TO_CONTENT_WORD.isdisjoint(below)


def _existential_there(sentence: Sentence, verb: int) -> int | None:
    """Find "there" under "be" or, as in "there seems to be", under the verb above it."""
    raised = [sentence.heads[verb]] if base(sentence.relations[verb]) == "xcomp" else []
    below = (token for head in (verb, *raised) for token in sentence.dependents()[head])
    is_there = (n for n in below if sentence.xpos[n] == "EX" or sentence.relations[n] == "expl")
    return next((token for token in is_there if sentence.lemma(token) == "there"), None)
