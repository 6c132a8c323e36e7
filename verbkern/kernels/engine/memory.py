"""The working memory that compiled code is handed, which each thread keeps for its next call.

Getting fresh pages from the system takes longer than computing a small block.
"""

from __future__ import annotations

import threading

import numpy as np

_MOST_KEPT_BYTES = 2**27
# Preparing rows or a tile takes at most about 50 integers for each node and 16 for each group of
# the rows. These figures add a margin.
_FOR_EACH_NODE, _FOR_EACH_GROUP = 56, 20
_LEAST = 2**16


def pool_size(nodes: int, groups: int = 0) -> int:
    """Return how many integers a pool needs for this many nodes and match groups."""
    return _FOR_EACH_NODE * nodes + _FOR_EACH_GROUP * groups + 512


class Workspace:
    """Arrays by name and type, which grow as needed and hold whatever their last use left."""

    def __init__(self) -> None:
        self._arrays: dict[tuple[str, int, type], np.ndarray] = {}
        self._bytes = 0

    def get(self, name: str, size: int, dtype: type, thread: int = 0) -> np.ndarray:
        """Return an array of at least `size` numbers, which starts at a cache line."""
        array = self._arrays.get((name, thread, dtype))
        if array is None or len(array) < size:
            # Pages that are never touched cost nothing, so the array is made generously.
            space: np.ndarray = np.empty(size + size // 4 + _LEAST, dtype)
            array = self._arrays[name, thread, dtype] = space[
                -space.ctypes.data % 64 // space.itemsize :
            ]
            self._bytes = sum(each.nbytes for each in list(self._arrays.values()))
        return array

    def trim(self) -> None:
        """Free everything, if it is too much to keep between calls."""
        if self._bytes > _MOST_KEPT_BYTES:
            self._arrays, self._bytes = {}, 0


class _OwnWorkspace(threading.local):
    def __init__(self) -> None:
        self.workspace = Workspace()


this_thread = _OwnWorkspace()
