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
    """Return `lemma::pos`, such as `order::v`, the form in which trees and vectors hold words."""
    return normal_lemma(lemma) + POS_SEPARATOR + pos_letter(upos, xpos)


@lru_cache(8)  # A small cache is enough, since a sentence's targets come one after another.
def _dependents(heads: tuple[int, ...]) -> Dependents:
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for token, head in enumerate(heads):
        dependents[head].append(token)
    return dependents


@dataclass(frozen=True, slots=True, repr=False)
class Sentence:
    """A dependency parse, with one sequence for each of CoNLL-U's columns.

    Tokens are counted from 0, and ``_`` marks a missing value. Sentences usually come from
    `read_sentences` or `parse`.

    Parameters
    ----------
    forms : sequence of str
        Each token as it is written.
    lemmas : sequence of str
        Each token's lemma.
    upos : sequence of str
        Each token's universal part-of-speech tag. Penn tags and lower-case tags are converted.
    xpos : sequence of str
        Each token's language-specific tag, such as a Penn tag.
    heads : sequence of int
        Each token's head, or -1 for a root.
    relations : sequence of str
        Each token's dependency relation to its head.
    misc : sequence of str
        Each token's MISC column, such as ``VerbNet=58.3|SpaceAfter=No``.
    constituency : str, optional
        A bracketed constituency tree over the same tokens, which the tree "ct" needs.
    origin : str, default="a sentence"
        Where the sentence was read, for error messages.

    Examples
    --------
    >>> sentence = next(iter(vk.read_sentences("train.conllu")))
    >>> sentence.text()
    'The judge ordered the company to repay its customers.'
    >>> [sentence.word(token) for token in sentence.verbs()]
    ['order::v', 'repay::v']
    """

    forms: Sequence[str]
    lemmas: Sequence[str]
    upos: Sequence[str]
    xpos: Sequence[str]
    heads: Sequence[int]
    relations: Sequence[str]
    misc: Sequence[str]
    constituency: str | None = None
    origin: str = "a sentence"

    def __post_init__(self) -> None:
        if not UNIVERSAL_TAGS.issuperset(self.upos):
            upos, xpos = zip(*map(in_their_columns, self.upos, self.xpos), strict=True)
            object.__setattr__(self, "upos", upos)
            object.__setattr__(self, "xpos", xpos)

    def lemma(self, token: int) -> str:
        """Give a token's lemma in lower case.

        Parameters
        ----------
        token : int
            The token, counted from 0.

        Returns
        -------
        str
            The lemma or, if the token has none, its form in lower case.
        """
        lemma = self.lemmas[token]
        return normal_lemma(self.forms[token] if lemma == EMPTY else lemma)

    def has_lemmas(self) -> bool:
        """Tell whether the sentence has been lemmatised.

        Returns
        -------
        bool
            True if some token has a lemma, or if no token is a word of letters that would need one.
        """
        return any(map(EMPTY.__ne__, self.lemmas)) or not any(map(str.isalpha, self.forms))

    def word(self, token: int) -> str:
        """Give a token in the form that trees and word vectors use.

        Parameters
        ----------
        token : int
            The token, counted from 0.

        Returns
        -------
        str
            The lemma and a letter for the part of speech, such as ``order::v``.
        """
        lemma = self.lemmas[token]
        return word_of(
            self.forms[token] if lemma == EMPTY else lemma, self.upos[token], self.xpos[token]
        )

    def words(self, part: slice = slice(None)) -> list[str]:
        """Give the tokens in the form that trees and word vectors use.

        Parameters
        ----------
        part : slice, optional
            The tokens to give. The default is all of them.

        Returns
        -------
        list of str
            Each token as ``lemma::pos``; see `word`.
        """
        if EMPTY in (lemmas := self.lemmas[part]):
            return list(map(self.word, range(len(self.forms))[part]))
        return list(map(word_of, lemmas, self.upos[part], self.xpos[part]))

    def tag(self, token: int) -> str:
        """Give a token's most specific part-of-speech tag.

        Parameters
        ----------
        token : int
            The token, counted from 0.

        Returns
        -------
        str
            Its `xpos` or, if it has none, its `upos`.
        """
        return self.upos[token] if self.xpos[token] == EMPTY else self.xpos[token]

    def universal_tag(self, token: int) -> str:
        """Give a token's universal part-of-speech tag.

        Parameters
        ----------
        token : int
            The token, counted from 0.

        Returns
        -------
        str
            Its `upos` or, if it has none, the equivalent of its Penn tag, or else ``_``.
        """
        upos = self.upos[token]
        return PENN_TO_UNIVERSAL.get(self.xpos[token], EMPTY) if upos == EMPTY else upos

    def text(self) -> str:
        """Join the forms into running text.

        Returns
        -------
        str
            The forms, with a space after each unless its MISC has ``SpaceAfter=No``.
        """
        spaces = ("" if "SpaceAfter=No" in misc else " " for misc in self.misc)
        return "".join(map(str.__add__, self.forms, spaces)).rstrip()

    def dependents(self) -> Dependents:
        """List the dependents of every token.

        Returns
        -------
        sequence of sequence of int
            Each token's dependents, in order. One more entry, at index -1, lists the roots. The
            lists are shared between calls, so do not change them.
        """
        return _dependents(tuple(self.heads))

    def verbs(self) -> list[int]:
        """Find the verbs that are not auxiliaries or copulas.

        Returns
        -------
        list of int
            Their tokens, in order.

        Raises
        ------
        VerbkernError
            If the sentence has neither universal nor Penn part-of-speech tags.
        """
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
    """Return a copy of a sentence in which some tokens have new lemmas."""
    return replace(sentence, lemmas=[lemmas.get(*each) for each in enumerate(sentence.lemmas)])


@dataclass(frozen=True, slots=True, repr=False)
class Instance:
    """A target word in its sentence, which is what a classifier labels.

    It prints as the sentence with the target in square brackets.

    Parameters
    ----------
    sentence : Sentence
        The parsed sentence.
    target : int
        The target's token, counted from 0.
    key : str, optional
        The MISC key that marked the target, such as "VerbNet", if it was read from a file.

    Examples
    --------
    >>> sentence = next(iter(vk.read_sentences("train.conllu")))
    >>> print(vk.Instance(sentence, 2))
    The judge [ordered] the company to repay its customers .
    """

    sentence: Sentence
    target: int
    key: str | None = None

    @property
    def lemma(self) -> str:
        """The target's lemma, in lower case."""
        return self.sentence.lemma(self.target)

    def __str__(self) -> str:
        forms = list(self.sentence.forms)
        forms[self.target] = f"[{forms[self.target]}]"
        return " ".join(forms)

    def __repr__(self) -> str:
        return f"<Instance {str(self)!r}>"
