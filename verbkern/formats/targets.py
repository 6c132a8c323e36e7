"""Targets and their annotations, as CoNLL-U's MISC column holds them.

A target is a token to classify. It is marked by a label such as ``Frame=Request``, and may list its
arguments, as in ``Args=Speaker:1-2,Addressee:4``.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

import numpy as np

from verbkern.errors import VerbkernError, file_error
from verbkern.formats.conllu import read_sentences
from verbkern.formats.files import PathLike
from verbkern.syntax.labels import normal_lemma
from verbkern.syntax.sentence import Instance, Sentence
from verbkern.syntax.tags import EMPTY, FRAMENET_POS

FRAME, VERB_CLASS, ROLESET = "Frame", "VerbNet", "Roleset"

_JOINED_ITEM = re.compile(r"[;,&\s]\w+\s*=")

# The MISC keys that can hold a target's arguments.
SPANS = "Args"  # frame elements, or PropBank's arguments
THEMATIC_SPANS = "ThematicArgs"  # VerbNet's roles
ELEMENT_SPANS = "FrameArgs"  # frame elements, where `Args` holds PropBank's arguments
HEADS = "ArgHeads"  # where a corpus marks only each argument's head
KEYS = SPANS, HEADS, THEMATIC_SPANS, ELEMENT_SPANS

_PIECE = r"[0-9]{1,9}(?:-[0-9]{1,9})?"
_ARGUMENT = re.compile(rf"([^:]+):({_PIECE}(?:\+{_PIECE})*)")


@lru_cache(2**14)
def misc_values(misc: str) -> Mapping[str, str | None]:
    """Parse a MISC value. `Key=_` gives None."""
    pairs = (item.partition("=") for item in misc.split("|") if item.strip() not in ("", EMPTY))
    stripped = ((key.strip(), value.strip()) for key, _, value in pairs)
    return {key: None if value in ("", EMPTY) else value for key, value in stripped}


@lru_cache(2**14)
def _mistake(misc: str, key: str) -> str | None:
    """Describe how the item `key` is mistyped in a MISC value, or return None if it is not."""
    values = misc_values(misc)
    if key in values:
        if len(re.findall(rf"(?:^|\|)\s*{re.escape(key)}\s*=", misc)) > 1:
            return f"{key}= is given twice"
        if _JOINED_ITEM.search(values[key] or ""):
            return "items are divided by |"
        return None
    if re.search(rf"[;,&\s]{re.escape(key)}\s*=", misc):
        return "items are divided by |"
    if any(re.match(rf"{re.escape(key)}[:\s]", name) for name in values):
        return f"a label is written {key}=VALUE"
    if near := [name for name in values if _is_misspelling(name, key)]:
        return f"is {near[0]}= meant to be {key}=?"
    return None


@lru_cache(2**10)
def _is_misspelling(name: str, key: str) -> bool:
    is_numbered = name.removeprefix(key).isdigit()  # Frame2 is a key of its own
    return not is_numbered and SequenceMatcher(None, name.lower(), key.lower()).ratio() >= 0.85


def _checked_values(sentence: Sentence, token: int, key: str) -> Mapping[str, str | None]:
    """Return a token's MISC items. Raise if a typing mistake would lose or corrupt `key`."""
    if cause := _mistake(misc := sentence.misc[token], key):
        raise VerbkernError(f"{sentence.origin}: token {token + 1} has {misc[:80]!r}; {cause}")
    return misc_values(misc)


def marked_instances(sentences: Iterable[Sentence], key: str) -> list[Instance]:
    """Return an instance for each token that has `key` in MISC."""
    return [
        Instance(sentence, token, key)
        for sentence in sentences
        for token, misc in enumerate(sentence.misc)
        if misc != EMPTY and key in _checked_values(sentence, token, key)
    ]


def required_instances(sentences: Sequence[Sentence], key: str, path: PathLike) -> list[Instance]:
    """Return the marked instances. If there are none, raise and list the keys in the file."""
    is_there = any(key in misc for sentence in sentences for misc in sentence.misc)
    if is_there and (instances := marked_instances(sentences, key)):
        return instances
    cause = f"no token has the label key {key!r} in MISC ({keys_there(sentences)})"
    raise file_error(path, None, cause)


def keys_there(sentences: Iterable[Sentence]) -> str:
    """List the commonest MISC keys of some sentences, for an error message."""
    keys = Counter(name for each in sentences for misc in each.misc for name in misc_values(misc))
    return f"keys there: {', '.join(name[:40] for name, _ in keys.most_common(8)) or 'none'}"


def labels_of(instances: Iterable[Instance], key: str) -> np.ndarray:
    labels = [_checked_values(each.sentence, each.target, key).get(key) for each in instances]
    return np.array(labels, dtype=object)


def read_instances(
    path: PathLike, label: str, *, skip_bad: bool = False
) -> tuple[list[Instance], np.ndarray]:
    """Read the labelled targets of a CoNLL-U file, as the `X` and `y` of a classifier.

    Parameters
    ----------
    path : str or path-like
        A CoNLL-U file, which may be gzipped.
    label : str
        The MISC key that marks a target and gives its class, such as ``"Frame"`` or ``"VerbNet"``.
    skip_bad : bool, default=False
        Leave out malformed sentences with a warning, and do not raise an error at the first.

    Returns
    -------
    instances : list of Instance
        One for each token that has the key.
    labels : ndarray of shape (n_instances,)
        The labels as strings, with None for an unlabelled target such as ``Frame=_``.

    Raises
    ------
    VerbkernError
        If the file is malformed, no token has the key, or a token seems to have it mistyped.

    Examples
    --------
    >>> instances, labels = vk.read_instances("train.conllu", "VerbNet")
    >>> instances[0].lemma, labels[0]
    ('order', '58.3')
    """
    instances = required_instances(read_sentences(path, skip_bad=skip_bad), label, path)
    return instances, labels_of(instances, label)


def lexical_unit(instance: Instance) -> str:
    """Return a target's `LU=`, such as `give_up.v`, or else its lemma and part of speech."""
    if unit := misc_values(instance.sentence.misc[instance.target]).get("LU"):
        return normal_lemma(unit)
    tag = instance.sentence.universal_tag(instance.target)
    return f"{instance.lemma}.{FRAMENET_POS.get(tag, 'v')}"


class Argument(NamedTuple):
    """An argument of a predicate: its role, and the tokens that it covers.

    Parameters
    ----------
    role : str
        A frame element, a thematic role, or a PropBank label such as ``"ARG0"``.
    pieces : sequence of range
        The tokens, counted from 0. A discontinuous argument has several ranges.

    Examples
    --------
    >>> instances, arguments = vk.read_arguments("train.conllu")
    >>> arguments[0][0]
    Argument(role='Agent', pieces=[range(0, 2)])
    """

    role: str
    pieces: Sequence[range]


def format_arguments(arguments: Iterable[Argument]) -> str:
    """Write arguments as `Agent:1-2,Theme:4+6-7`. IDs count from 1, and include both ends."""

    def ids(piece: range) -> str:
        return f"{piece.start + 1}-{piece.stop}" if len(piece) > 1 else str(piece.stop)

    written = (f"{quote(role, safe='')}:{'+'.join(map(ids, pieces))}" for role, pieces in arguments)
    return ",".join(written) or "_"


def parse_arguments(text: str | None, token_count: int) -> list[Argument]:
    """Parse what `format_arguments` writes, and check it against the sentence's length."""
    arguments = []
    for item in text.split(",") if text else ():
        if not (found := _ARGUMENT.fullmatch(item.strip())):
            raise VerbkernError(f"{item[:40]!r} is not an argument such as Agent:1-3")
        ends = [piece.split("-") for piece in found[2].split("+")]
        pieces = [range(int(each[0]) - 1, int(each[-1])) for each in ends]
        if not all(pieces):
            raise VerbkernError(f"the argument {item[:40]} ends before it starts")
        if not all(piece.start >= 0 and piece.stop <= token_count for piece in pieces):
            raise VerbkernError(f"the argument {item[:40]} lies outside tokens 1 to {token_count}")
        arguments.append(Argument(unquote(found[1]), pieces))
    return arguments
