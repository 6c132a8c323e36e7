"""Run `core.fill_block` on several threads at once, where that is safe."""

from __future__ import annotations

import multiprocessing
import os
import threading
from typing import Any, cast

import numba
import numpy as np
from joblib import effective_n_jobs
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.types.function_type import CompileResultWAP

from verbkern.kernels.engine.core import Block, Memory, fill_block
from verbkern.kernels.engine.jit import compiles, threaded_entry_point

_importing_process = os.getpid()
_pool_in_use = threading.Lock()


def thread_count(n_jobs: int | None) -> int:
    """Return how many threads the engine may use in this process."""
    # GNU OpenMP kills a forked child that enters it, and worker processes share the cores anyway.
    if os.getpid() != _importing_process or multiprocessing.parent_process() is not None:
        return 1
    return min(effective_n_jobs(n_jobs), numba.config.NUMBA_NUM_THREADS)


def run_block(block: Block, memory: Memory) -> None:
    """Call `fill_block` on a thread for each of `memory`'s arenas, or else on this one alone."""
    threads = len(memory.arenas)
    # Numba's workqueue layer aborts when two threads enter it, so the second one works alone.
    if threads == 1 or numba.config.DISABLE_JIT or not _pool_in_use.acquire(blocking=False):
        fill_block(block, memory, 0)
        return
    try:
        # Passed by its address, the core is not compiled a second time inside the loop.
        compiled = cast(Any, fill_block).get_compile_result(
            numba.none(numba.typeof(block), numba.typeof(memory), numba.int64)
        )
        _in_parallel(CompileResultWAP(compiled), block, memory, threads)
    finally:
        _pool_in_use.release()


@threaded_entry_point
def _in_parallel(core: Any, block: Block, memory: Memory, threads: int) -> None:
    """Call `core`, which is the compiled `fill_block`, once on each of Numba's threads."""
    shared_block, shared_memory = _pointer_to(block), _pointer_to(memory)
    for thread in numba.prange(threads):
        core(_follow(shared_block), _follow(shared_memory), np.int64(thread))


def _pointer_to(value: Any) -> list[Any]:
    """Wrap a value in a pointer, since a `prange` loop cannot capture nested tuples directly."""
    return [value]


def _follow(pointer: list[Any]) -> Any:
    """Return the value that `_pointer_to` wrapped."""
    return pointer[0]


@compiles(_follow, lambda pointer: pointer.dtype, numba.types.CPointer)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value = context.unpack_value(builder, signature.return_type, args[0])
    return impl_ret_borrowed(context, builder, signature.return_type, value)


@compiles(_pointer_to, lambda value: numba.types.CPointer(value), numba.types.Any)
def _store_on_stack(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    model = context.data_model_manager[signature.args[0]]
    return cgutils.alloca_once_value(builder, model.as_data(builder, args[0]))
