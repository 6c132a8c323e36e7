"""Labelled verbs: the tokens of a CoNLL-U file whose MISC column has the label key."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from conllu.parser import parse_dict_value

from verbkern.errors import file_error
from verbkern.formats.conllu_reader import read_sentences
from verbkern.formats.files import PathLike
from verbkern.syntax.labels import normal_lemma
from verbkern.syntax.sentence import Instance, Sentence
from verbkern.syntax.tags import EMPTY

_UNIT_TAGS = {"NOUN": "n", "PROPN": "n", "ADJ": "a", "ADV": "adv", "ADP": "prep", "NUM": "num"}


@lru_cache(2**14)
def misc_values(misc: str) -> Mapping[str, str | None]:
    """Parse a MISC value. `Key=_` gives None."""
    pairs = (parse_dict_value(misc) or {}).items()
    stripped = ((key.strip(), (value or "").strip()) for key, value in pairs)
    return {key: None if value in ("", EMPTY) else value for key, value in stripped}


def marked_instances(sentences: Iterable[Sentence], key: str) -> list[Instance]:
    return [
        Instance(sentence, token, key)
        for sentence in sentences
        for token, misc in enumerate(sentence.misc)
        if key in misc and key in misc_values(misc)
    ]


def required_instances(sentences: Sequence[Sentence], key: str, path: PathLike) -> list[Instance]:
    """Return the marked instances, or say which keys the file has instead."""
    if instances := marked_instances(sentences, key):
        return instances
    cause = f"no token has the label key {key!r} in MISC ({keys_there(sentences)})"
    raise file_error(path, None, cause)


def keys_there(sentences: Iterable[Sentence]) -> str:
    keys = Counter(name for each in sentences for misc in each.misc for name in misc_values(misc))
    return f"keys there: {', '.join(name[:40] for name, _ in keys.most_common(8)) or 'none'}"


def labels_of(instances: Iterable[Instance], key: str) -> np.ndarray:
    misc = (instance.sentence.misc[instance.target] for instance in instances)
    return np.array([misc_values(text).get(key) for text in misc], dtype=object)


def read_instances(
    path: PathLike, label: str, *, skip_bad: bool = False
) -> tuple[list[Instance], np.ndarray]:
    """Read the targets that the MISC key `label` marks, and their labels; None for `Key=_`."""
    instances = required_instances(read_sentences(path, skip_bad=skip_bad), label, path)
    return instances, labels_of(instances, label)


def lexical_unit(instance: Instance) -> str:
    """Return a target's `LU=`, such as `give_up.v`, or else its lemma and part of speech."""
    if unit := misc_values(instance.sentence.misc[instance.target]).get("LU"):
        return normal_lemma(unit)
    return (
        f"{instance.lemma}.{_UNIT_TAGS.get(instance.sentence.universal_tag(instance.target), 'v')}"
    )
