"""Temporary limits on BLAS threads and garbage collection, and a map over threads."""

from __future__ import annotations

import gc
import multiprocessing
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import scipy.linalg  # noqa: F401 (the controller knows only the libraries that are loaded)
from joblib import cpu_count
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


def share_out(work: Callable[[Item, int], None], items: Sequence[Item], threads: int) -> None:
    """Call `work` with each item and the number of its thread. This thread is number 0.

    Each thread takes the next item when it is free. After an error, or Ctrl-C, none takes another.
    """
    if threads == 1 or len(items) < 2:
        for item in items:
            work(item, 0)
        return
    waiting = list(reversed(items))

    def take_turns(thread: int) -> None:
        try:
            while (item := _next_of(waiting)) is not None:
                work(item, thread)
        finally:
            waiting.clear()

    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(take_turns, thread) for thread in range(1, min(threads, len(items)))]
        take_turns(0)
    for other in others:
        other.result()


def _next_of(waiting: list[Item]) -> Item | None:
    try:
        return waiting.pop()
    except IndexError:
        return None


_cores = cache(cpu_count)  # It reads the container's limits from files, which is slow.


def thread_count(n_jobs: int | None) -> int:
    """Return how many threads to use. As in scikit-learn, -1 is all cores and -2 all but one."""
    if n_jobs is None or multiprocessing.parent_process() is not None:
        return 1  # Worker processes already share the cores among them.
    return min(n_jobs, _cores()) if n_jobs > 0 else max(_cores() + 1 + n_jobs, 1)
