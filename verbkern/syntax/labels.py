"""Node labels: their types, `lemma::pos` words and the mark on a target.

As in KeLP, a label starts with its type: `LEX##` for a word, `POS##` for a part of speech, and
`SYNT##` for a relation or a phrase. SPTK compares only words by their vectors.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

NONE = "none"  # the class of a verb that no class fits

LEXICAL = "LEX##"
TAG = "POS##"
SYNTACTIC = "SYNT##"
TARGET = "TARGET-"
RELATED = "REL-"  # marks what the two trees of a pair share
COMPOSITIONAL = "COMP##"
# The roots that hold a sentence's words, and the items of a sequence.
DUMMY_ROOTS = WORDS, SEQUENCE = SYNTACTIC + "WORDS", SYNTACTIC + "SEQUENCE"
TYPE_SEPARATOR = "##"
POS_SEPARATOR = "::"
ANY_WORD = "*"
_NO_TYPE = "NOTYPE##"  # KeLP writes this before a label that it read with no type

# A corpus repeats its labels many times, so the functions on labels are cached.
_remembered = lru_cache(2**17)


@_remembered
def normal_lemma(lemma: str) -> str:
    """Return the spelling under which a lemma is compared: lower case, with composed accents."""
    return unicodedata.normalize("NFC", lemma.lower())


@_remembered
def typed(label: str) -> str:
    """Spell out a label's type as KeLP infers it, so that `dog::n` equals `LEX##dog::n`."""
    label = label.removeprefix(_NO_TYPE) or label
    kind, separator, name = label.partition(TYPE_SEPARATOR)
    if separator and name and kind.isalpha() and kind.isupper():
        return label
    return (LEXICAL if POS_SEPARATOR in label else SYNTACTIC) + label


def untyped(label: str) -> str:
    """Return a label without its type."""
    return typed(label).partition(TYPE_SEPARATOR)[2]


@_remembered
def is_lexical(label: str) -> bool:
    return typed(label).startswith(LEXICAL)


@_remembered
def is_target(label: str) -> bool:
    return untyped(label).startswith(TARGET)


def related(label: str) -> str:
    """Put the mark `REL-` on a label, after its type if it has one."""
    name = untyped(label)
    return label if name.startswith(RELATED) else label.removesuffix(name) + RELATED + name


def word_nodes(names: Sequence[str], arities: Sequence[int]) -> list[int]:
    """Return a tree's lexical nodes or, if it has none or is a sequence, its leaves."""
    words = [] if names[0] == SEQUENCE else [n for n, name in enumerate(names) if is_lexical(name)]
    return words or [node for node, arity in enumerate(arities) if not arity]


def split_word(word: str) -> tuple[str, str]:
    """Split `lemma::pos`. A plain word has an empty part of speech."""
    lemma, separator, pos = word.rpartition(POS_SEPARATOR)
    return (lemma, pos) if separator else (word, "")


@_remembered
def anonymous(label: str) -> str:
    """Return `LEX##*::n` for any noun, and `LEX##TARGET-*::v` for any target verb."""
    if not is_lexical(label):
        return label
    return LEXICAL + TARGET * is_target(label) + ANY_WORD + POS_SEPARATOR + split_word(label)[1]
