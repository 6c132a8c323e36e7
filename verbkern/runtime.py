"""Process-wide settings that are held while some work runs, and work on threads."""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import scipy.linalg  # noqa: F401 (the controller knows only the libraries that are loaded)
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_controller, _limit, _lock = ThreadpoolController(), ExitStack(), threading.Lock()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Its threads would fight ours for the cores, and their number changes how sums round.

    The limit is the whole process's, so the last thread to leave is the one to lift it.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller.limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@contextmanager
def gc_paused() -> Iterator[None]:
    """Otherwise Python walks the whole corpus again and again."""
    if was_enabled := gc.isenabled():  # or another thread could be left with it off
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def in_batches(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    """Map work that releases the GIL over threads, with at most one result waiting for each."""
    if threads == 1 or len(items) < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        for first in range(0, len(items), threads):
            yield from list(pool.map(work, items[first : first + threads]))
