"""Putting off garbage collection while many objects with no cycles are made."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collected_later() -> Iterator[None]:
    """Otherwise Python walks the whole corpus again and again."""
    if was_enabled := gc.isenabled():  # or another thread could be left with it off
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
