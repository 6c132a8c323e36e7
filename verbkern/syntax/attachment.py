"""Arcs that spaCy's parser often gets wrong, and that cost a verb one of its participants."""

from __future__ import annotations

from collections.abc import Iterator

from verbkern.syntax.sentence import Sentence

# After one of these and its object, an infinitive is what the object does, and not a purpose.
_OBJECT_CONTROL = frozenset(
    """advise allow ask authorize beg challenge command compel convince direct enable encourage
    expect forbid force instruct invite oblige order permit persuade pressure remind require teach
    tell urge want warn""".split()  # noqa: SIM905
)
_CLOSING_QUOTES = ('"', "'", "”", "’", "''")
_NAMES = ("PROPN", "PRON")
Arc = tuple[int, int, str]  # a token, its head and its relation


def better_arcs(sentence: Sentence, verb: int) -> Iterator[Arc]:
    """Yield the arcs to change around a verb, if the parse is in spaCy's scheme."""
    names, dependents = sentence.relations, sentence.dependents()
    below = {names[token]: token for token in dependents[verb]}
    if (noun := below.get("dobj", -1)) < verb:
        return
    if _follows_quotation(sentence, verb):  # as in: "I will," said the hen.
        yield noun, verb, "nsubj"
        yield from [(below["nsubj"], verb, "ccomp")] if "nsubj" in below else ()
    if "auxpass" in below and "agent" not in below:  # as in: She was given a book by John.
        for token in (n for n in dependents[noun] if sentence.lemma(n) == "by"):
            if any(sentence.universal_tag(n) in _NAMES for n in dependents[token]):
                yield token, verb, "agent"
    if sentence.lemma(verb) in _OBJECT_CONTROL and not below.keys() & {"xcomp", "ccomp"}:
        for token in (*dependents[noun], *dependents[verb]):
            is_loose = token > noun and names[token] in ("advcl", "relcl", "acl")
            opening = min(dependents[token], default=token)
            if is_loose and sentence.xpos[opening] == "TO" and _can_act(sentence, noun):
                yield token, verb, "xcomp"
                break


def _follows_quotation(sentence: Sentence, verb: int) -> bool:
    before = list(sentence.forms[max(verb - 2, 0) : verb])
    is_closed = len(before) == 2 and before[0] in ",?!" and before[1] in _CLOSING_QUOTES
    return is_closed and sentence.xpos[verb] in ("VBD", "VBZ")


def _can_act(sentence: Sentence, noun: int) -> bool:
    """Guess that an object is a known party: "ordered the crowd to leave", not "a pizza to eat"."""
    words = {sentence.lemma(token) for token in sentence.dependents()[noun]}
    is_definite = "the" in words or any(
        sentence.xpos[n] == "PRP$" for n in sentence.dependents()[noun]
    )
    return sentence.universal_tag(noun) in _NAMES or is_definite or sentence.xpos[noun] == "NNS"
