"""Respelling text as the ordinary prose that a parser was trained on.

A parser takes most words of a headline for names, and cuts "re-entered" into three verbs. So it is
given "Police arrest man" for "Police Arrest Man", and "entered" for "re-entered". The tokens then
get their own spelling back.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

_WORD = re.compile(r"[A-Za-z][A-Za-z'’]*")
_CLAUSE = re.compile(r"[^.!?:\"“”]+")
_PREFIX = re.compile(r"(?<![\w-])(?:co|de|dis|mis|pre|re|un)-(?=[a-z]{2,}(?![\w-]))", re.IGNORECASE)
# What hasty typing leaves out, and where: an apostrophe in "its not", and a space in "day,I".
_NO_NOUN = r"(?= (?:an?|the|not|so|too|my|your|his|her|our|their) )"
_MISSING = [
    (re.compile(rf"\b[Ii]t(?=s{_NO_NOUN})"), "'"),
    (re.compile(r"\)(?=\()|(?<=[a-z]),(?=[A-Za-z])"), " "),
]
_SHORT = 3  # Words up to this long, such as "the", stay in lower case in a headline.


def as_ordinary(text: str, is_tokenized: bool = False) -> tuple[str, Sequence[int]]:
    """Return the respelt text, and the original offset of each of its characters and of its end.

    The first character after a dropped prefix has the prefix's offset. Text that
    `is_tokenized` is not divided further.
    """
    words = _WORD.findall(text)
    is_headline = sum(word.istitle() for word in words) >= 3 and not any(
        word.islower() and len(word) > _SHORT for word in words
    )
    if is_headline:
        start = text.index(words[0]) + len(words[0])
        rest = _WORD.sub(lambda m: _lower(m[0]) if m[0][1:].islower() else m[0], text[start:])
        text = text[:start] + rest
    text = _CLAUSE.sub(lambda found: _without_capitals(found[0]), text)
    edits = [(found.start(), found.end(), "") for found in _PREFIX.finditer(text)]
    for pattern, mark in () if is_tokenized else _MISSING:
        edits += [(found.end(), found.end(), mark) for found in pattern.finditer(text)]
    if not edits:
        return text, range(len(text) + 1)
    pieces, places, done = list[str](), [0], 0
    for start, stop, mark in sorted(edits):
        pieces += text[done:start], mark
        places += [*range(done + 1, start + 1), *[start] * len(mark)]
        done = max(done, stop)
    return "".join(pieces) + text[done:], [*places, *range(done + 1, len(text) + 1)]


def with_prefix(form: str, lemma: str) -> str:
    """Return "re-enter" for the form "re-entered" and the parser's lemma "enter"."""
    return found[0].lower() + lemma if (found := _PREFIX.match(form)) else lemma


def _without_capitals(clause: str) -> str:
    """Put a clause of several words that is all in capitals into lower case, but for its start."""
    if not clause.isupper() or sum(len(word) > 1 for word in _WORD.findall(clause)) < 2:
        return clause
    lowered = _WORD.sub(lambda found: _lower(found[0]), clause)
    return _WORD.sub(lambda found: found[0].capitalize(), lowered, count=1)


def _lower(word: str) -> str:
    return word.capitalize() if re.match(r"I($|['’])", word) else word.lower()
