"""Run the serial core on several threads, where that is safe."""

from __future__ import annotations

import multiprocessing
import os
import threading
from typing import Any

import numba
import numpy as np
from joblib import effective_n_jobs

from verbkern.kernels.core import Target, fill_cosines, fill_tiles
from verbkern.kernels.cosines import Cosines, RowWords
from verbkern.kernels.jit import threaded_entry_point
from verbkern.kernels.nodes import Nodes
from verbkern.kernels.recurrence import Rule
from verbkern.kernels.rows import Rows

_importing_process = os.getpid()
_pool_in_use = threading.Lock()


def thread_count(n_jobs: int | None) -> int:
    """Return how many threads the engine may use in this process."""
    # GNU OpenMP kills a forked child that enters it, and worker processes share the cores anyway.
    if os.getpid() != _importing_process or multiprocessing.parent_process() is not None:
        return 1
    return min(effective_n_jobs(n_jobs), numba.config.NUMBA_NUM_THREADS)


def run_block(*arguments: Any, arenas: np.ndarray) -> bool:
    """Do what `_in_parallel` does, with a thread for each arena or else on this one alone."""
    rule, rows, words, cosines, columns, tile_start, target, counters = arguments
    # Numba's workqueue layer aborts when two threads enter it, so the second one works alone.
    if len(arenas) > 1 and _pool_in_use.acquire(blocking=False):
        try:
            finite = np.ones(len(arenas), np.bool_)
            _in_parallel(
                rule, rows, words, cosines, columns, tile_start, target, counters, arenas, finite
            )
            return bool(finite.all())
        finally:
            _pool_in_use.release()
    fill_cosines(words, cosines, rule.threshold, counters[0])
    return fill_tiles(
        rule, rows, words, cosines, columns, tile_start, target, arenas[0], counters[1]
    )


@threaded_entry_point
def _in_parallel(
    rule: Rule,
    rows: Rows,
    words: RowWords,
    cosines: Cosines,
    columns: Nodes,
    tile_start: np.ndarray,
    target: Target,
    counters: np.ndarray,
    arenas: np.ndarray,
    finite: np.ndarray,
) -> None:
    """Fill the rest of the cosine table, and then the tiles."""
    for _ in numba.prange(len(arenas)):
        fill_cosines(words, cosines, rule.threshold, counters[0])
    for thread in numba.prange(len(arenas)):
        finite[thread] = fill_tiles(
            rule, rows, words, cosines, columns, tile_start, target, arenas[thread], counters[1]
        )
