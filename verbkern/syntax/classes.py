"""The names of classes, and the several ways in which people spell one class."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from numbers import Real
from typing import Any

_NAME = re.compile(r"^\D*?-(?=\d)")
# VerbNet follows Levin's numbering, which starts at 9.
_VERBNET_CLASS = re.compile(r"([A-Za-z][A-Za-z_-]*-)?(9|[1-9]\d|1\d\d)(\.\d+)*(-\d)*")
_ENDS_IN_TENS = re.compile(r"\.[1-9]\d*0$")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")


def is_verbnet_class(name: str) -> bool:
    """Tell whether a name has the form of `13.5.1`, `get-13.5.1` or `get-13.5.1-1`."""
    return bool(_VERBNET_CLASS.fullmatch(name))


def class_number(class_id: str) -> str:
    """Return `22.1-2-1` for `mix-22.1-2-1`."""
    return _NAME.sub("", class_id)


def top_class(class_id: str) -> str:
    """Return `22.1` for `mix-22.1-2-1`, or for `22.1-2`."""
    return class_number(class_id).partition("-")[0]


def is_missing(label: object) -> bool:
    """Tell whether a label is missing: None, a blank string, NaN or pandas' NA."""
    if isinstance(label, str):
        return not label.strip()
    is_nan = isinstance(label, Real) and math.isnan(label)
    return label is None or is_nan or type(label).__name__ in ("NAType", "NaTType")


def label_number(label: str) -> float | None:
    """Return the number that a label spells, if any.

    A VerbNet class such as 10.10 counts as no number, since it would then equal the class 10.1.
    """
    is_class = _ENDS_IN_TENS.search(label) and is_verbnet_class(label)
    return float(label) if _NUMBER.fullmatch(label) and not is_class else None


class Spellings:
    """Finds which of some known classes a name means.

    `13.5.1` and `get-13.5.1` are one class, and so are `+1`, `1` and `1.0`.
    """

    def __init__(self, known: Iterable[str]) -> None:
        self._known = dict.fromkeys(known)
        self._by_value: dict[float | None, str] = {}
        self._by_number: dict[str, list[str]] = defaultdict(list)
        for name in self._known:
            self._by_value.setdefault(label_number(name), name)
            if is_verbnet_class(name):
                self._by_number[class_number(name)].append(name)
        self._by_value.pop(None, None)

    def first(self, name: str) -> str:
        """Return the spelling that stands for all those of this class, or else `name` itself."""
        if is_verbnet_class(name) and class_number(name) in self._known:
            name = class_number(name)
        return self._by_value.get(label_number(name), name)

    def known(self, name: str) -> str:
        """Return the known spelling of a class, or else `name` itself.

        Where all the known classes are top-level ones, a subclass stands for its top class.
        """
        if name in self._known or not is_verbnet_class(name):
            return name if name in self._known else self.first(name)
        number = class_number(name)
        if self._by_number and not any("-" in each for each in self._by_number):
            number = top_class(number)
        alike = self._by_number.get(number, [])
        # Two different names with one number are two classes.
        if len(alike) == 1 and (
            name[0].isdigit() or alike[0] == number or name.startswith(alike[0])
        ):
            return alike[0]
        return self.first(number if self._by_number and name[0].isdigit() else name)


def one_spelling(labels: Iterable[Any]) -> list[Any]:
    """Spell each class one way. Labels that are not strings pass unchanged."""
    labels = list(labels)
    distinct = [label for label in dict.fromkeys(labels) if isinstance(label, str)]
    spellings = Spellings(distinct)
    first = {label: spellings.first(label) for label in distinct}
    return [first.get(label, label) for label in labels]
