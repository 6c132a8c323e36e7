"""Numbers for node labels, so that a tree is an array of integers from the moment it is made."""

from __future__ import annotations

import sys
import threading
from typing import Any
from weakref import WeakKeyDictionary

# A node's code is its label's number, shifted by this many bits, plus its number of children.
ARITY_BITS = 16
# A table that has grown past this is left to the trees that use it, and new trees start another.
_MOST_BYTES = 2**26
_BYTES_FOR_EACH_LABEL = 120  # beside its string: its entries here, and in what is derived from it

_adding = threading.Lock()


class LabelTable(dict[str, int]):
    """Maps a label to the code of a leaf with that label, and numbers new labels as they come.

    `derived` lets the kernels keep what they have worked out about each label, for as long as the
    table and their key both live.
    """

    def __init__(self) -> None:
        self.names: list[str] = []
        self.derived: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()
        self.size = 0

    def __missing__(self, label: str) -> int:
        with _adding:
            if label not in self:
                self.names.append(label)
                self[label] = len(self.names) - 1 << ARITY_BITS
                self.size += sys.getsizeof(label) + _BYTES_FOR_EACH_LABEL
        return self[label]


_current = LabelTable()


def current_table() -> LabelTable:
    """Return the table that new trees use."""
    global _current
    if _current.size > _MOST_BYTES:
        _current = LabelTable()
    return _current
