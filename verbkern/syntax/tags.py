"""Parts of speech: Penn tags, universal tags, and the letter of a `lemma::pos` word."""

from __future__ import annotations

EMPTY = "_"

_PENN_BY_UNIVERSAL = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "TO POS",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ", . : `` '' -LRB- -RRB- ( ) HYPH NFP",
    "SYM": "SYM $ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW LS",
}
PENN_TO_UNIVERSAL = {
    penn: universal for universal, tags in _PENN_BY_UNIVERSAL.items() for penn in tags.split()
}
# A universal tag takes the letter of its commonest Penn tag, so one set of vectors serves both.
_UNIVERSAL_LETTERS = {
    **{"ADJ": "j", "ADP": "i", "ADV": "r", "AUX": "v", "CCONJ": "c", "CONJ": "c", "DET": "d"},
    **{"INTJ": "u", "NOUN": "n", "NUM": "c", "PART": "t", "PRON": "p", "PROPN": "n"},
    **{"PUNCT": "x", "SCONJ": "i", "SYM": "s", "VERB": "v", "X": "f"},
}
UNIVERSAL_TAGS = frozenset({*_UNIVERSAL_LETTERS, EMPTY})
NOMINAL_TAGS = frozenset({"NOUN", "PROPN", "PRON", "NUM", "SYM", "DET"})
RELATIVE_PRONOUN_TAGS = frozenset({"WDT", "WP"})
# How FrameNet ends the name of a lexical unit that is not a verb, as in `purchase.n`.
FRAMENET_POS = {"NOUN": "n", "PROPN": "n", "ADJ": "a", "ADV": "adv", "ADP": "prep", "NUM": "num"}
FRAMENET_POS |= {"SCONJ": "scon", "CCONJ": "c", "DET": "art", "PRON": "pron", "INTJ": "intj"}


def in_their_columns(upos: str, xpos: str) -> tuple[str, str]:
    """Repair a token's UPOS and XPOS, where UPOS is in lower case or holds another kind of tag."""
    if upos.upper() in UNIVERSAL_TAGS:
        return upos.upper(), xpos
    if xpos != EMPTY and xpos in UNIVERSAL_TAGS:  # the two columns are swapped
        return xpos, upos
    if upos in PENN_TO_UNIVERSAL:
        return PENN_TO_UNIVERSAL[upos], upos if xpos == EMPTY else xpos
    return upos, xpos


def pos_letter(upos: str, xpos: str) -> str:
    """Return a Penn tag's first letter or, for any other tag set, the universal tag's letter."""
    if xpos not in PENN_TO_UNIVERSAL and upos in _UNIVERSAL_LETTERS:
        return _UNIVERSAL_LETTERS[upos]
    letter = (upos if xpos == EMPTY else xpos)[:1].lower()
    return letter if letter.isalpha() else "x"
