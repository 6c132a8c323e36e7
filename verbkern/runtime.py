"""Temporary limits on BLAS threads and garbage collection, and a map over threads."""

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
    """Limit BLAS to one thread in this block.

    BLAS's threads would compete with verbkern's own for the cores, and their number changes how
    sums are rounded. The limit applies to the whole process, so it is lifted only when the last
    thread leaves such a block.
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
    """Turn off Python's cyclic garbage collector in this block.

    Building many small objects triggers the collector often, and each full collection walks every
    object of the corpus in memory, although they form no cycles.
    """
    # Only the caller that turned the collector off turns it on, so overlapping blocks are safe.
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def in_batches(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    """Map `work` over threads, in order. This is faster only if `work` releases the GIL.

    Items are taken one batch at a time, so at most one result for each thread is held in memory.
    """
    if threads == 1 or len(items) < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        for first in range(0, len(items), threads):
            yield from list(pool.map(work, items[first : first + threads]))
