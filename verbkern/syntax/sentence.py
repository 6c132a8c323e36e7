"""Parsed sentences, and the target words in them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from verbkern.errors import VerbkernError
from verbkern.syntax.labels import POS_SEPARATOR, normal_lemma
from verbkern.syntax.relations import AUXILIARIES, VERB_CHAIN, canonical
from verbkern.syntax.tags import (
    EMPTY,
    PENN_TO_UNIVERSAL,
    UNIVERSAL_TAGS,
    in_their_columns,
    pos_letter,
)

Dependents = Sequence[Sequence[int]]

NO_HEAD = -1


@lru_cache(2**16)
def word_of(lemma: str, upos: str, xpos: str) -> str:
    return normal_lemma(lemma) + POS_SEPARATOR + pos_letter(upos, xpos)


@lru_cache(8)  # a sentence's targets come one after another
def _dependents(heads: tuple[int, ...]) -> Dependents:
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for token, head in enumerate(heads):
        dependents[head].append(token)
    return dependents


@dataclass(frozen=True, slots=True, repr=False)
class Sentence:
    """A dependency parse, as one column for each kind of annotation. Tokens count from 0."""

    forms: Sequence[str]
    lemmas: Sequence[str]
    upos: Sequence[str]
    xpos: Sequence[str]
    heads: Sequence[int]  # NO_HEAD for a root
    relations: Sequence[str]
    misc: Sequence[str]  # as in CoNLL-U
    constituency: str | None = None  # a bracketed tree over the same tokens
    origin: str = "a sentence"  # where it was read, for error messages

    def __post_init__(self) -> None:
        if not UNIVERSAL_TAGS.issuperset(self.upos):
            upos, xpos = zip(*map(in_their_columns, self.upos, self.xpos), strict=True)
            object.__setattr__(self, "upos", upos)
            object.__setattr__(self, "xpos", xpos)

    def lemma(self, token: int) -> str:
        """Return the lower-case lemma, or the form if there is none."""
        lemma = self.lemmas[token]
        return normal_lemma(self.forms[token] if lemma == EMPTY else lemma)

    def has_lemmas(self) -> bool:
        return any(map(EMPTY.__ne__, self.lemmas)) or not any(map(str.isalpha, self.forms))

    def word(self, token: int) -> str:
        """Return the token as `lemma::pos`."""
        lemma = self.lemmas[token]
        return word_of(
            self.forms[token] if lemma == EMPTY else lemma, self.upos[token], self.xpos[token]
        )

    def words(self, part: slice = slice(None)) -> list[str]:
        if EMPTY in (lemmas := self.lemmas[part]):
            return list(map(self.word, range(len(self.forms))[part]))
        return list(map(word_of, lemmas, self.upos[part], self.xpos[part]))

    def tag(self, token: int) -> str:
        return self.upos[token] if self.xpos[token] == EMPTY else self.xpos[token]

    def universal_tag(self, token: int) -> str:
        upos = self.upos[token]
        return PENN_TO_UNIVERSAL.get(self.xpos[token], EMPTY) if upos == EMPTY else upos

    def text(self) -> str:
        spaces = ("" if "SpaceAfter=No" in misc else " " for misc in self.misc)
        return "".join(map(str.__add__, self.forms, spaces)).rstrip()

    def dependents(self) -> Dependents:
        """Return each token's dependents in order. The roots come last, at index NO_HEAD."""
        return _dependents(tuple(self.heads))

    def verbs(self) -> list[int]:
        """Return the tokens that are verbs, and not auxiliaries."""
        if set(self.upos) == set(self.xpos) == {EMPTY}:
            raise VerbkernError(f"{self.origin}: finding verbs needs tags in UPOS or XPOS")
        tags = list(map(self.universal_tag, range(len(self.forms))))
        if len(unknown := [tag for tag in tags if tag not in UNIVERSAL_TAGS]) > len(tags) / 2:
            cause = f"finding verbs needs universal or Penn tags in UPOS, not {unknown[0][:40]!r}"
            raise VerbkernError(f"{self.origin}: {cause}")
        arcs = zip(self.heads, self.relations, strict=True)
        chains = {head for head, name in arcs if name == VERB_CHAIN}
        return [
            token
            for token, (upos, xpos) in enumerate(zip(self.upos, self.xpos, strict=True))
            if (upos == "VERB" or (upos == EMPTY and xpos[:1] == "V"))
            and token not in chains
            and canonical(self.relations[token]) not in AUXILIARIES
        ]

    def __repr__(self) -> str:
        return f"<Sentence {' '.join(self.forms)!r}>"


def with_lemmas(sentence: Sentence, lemmas: Mapping[int, str]) -> Sentence:
    return replace(sentence, lemmas=[lemmas.get(*each) for each in enumerate(sentence.lemmas)])


@dataclass(frozen=True, slots=True, repr=False)
class Instance:
    """A target word in its sentence: what a classifier labels."""

    sentence: Sentence
    target: int
    key: str | None = None  # the MISC key that marked it

    @property
    def lemma(self) -> str:
        return self.sentence.lemma(self.target)

    def __str__(self) -> str:
        forms = list(self.sentence.forms)
        forms[self.target] = f"[{forms[self.target]}]"
        return " ".join(forms)

    def __repr__(self) -> str:
        return f"<Instance {str(self)!r}>"
