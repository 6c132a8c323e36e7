"""How the engine's functions are compiled and cached.

Compiled code allocates nothing: Python hands it all its memory. Numba's reference counting (`_nrt`)
can then be turned off, which makes the code quicker both to compile and to run. In place of
`np.zeros`, it calls `zeros`, which takes the next free part of a *pool*, an int32 array.
"""

from __future__ import annotations

import gc
import logging
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core import cgutils, event
from numba.extending import lower_builtin, type_callable

Function = TypeVar("Function", bound=Callable[..., Any])

_COMMON = {"nogil": True, "error_model": "numpy", "no_rewrites": True}
_SERIAL = {"_nrt": False, **_COMMON}

# The pool's size. Preparing rows or a tile takes at most about 40 integers for each node and 16 for
# each group, and these figures add a margin.
_FOR_EACH_NODE, _FOR_EACH_GROUP = 48, 20


class _WhileCompiling(event.Listener):
    """Tells the user why a first run pauses, and suspends garbage collection to compile faster.

    Numba sends no event for code that it finds cached, and compiles on one thread at a time.
    """

    def __init__(self) -> None:
        self._announced, self._collecting = False, False
        self._outermost: object = None

    def on_start(self, started: event.Event) -> None:
        dispatcher = started.data["dispatcher"]
        if self._outermost is None and str(dispatcher.__module__).startswith("verbkern."):
            if not self._announced:
                logging.getLogger("verbkern").warning(
                    "Compiling the kernels; later runs skip this."
                )
            self._announced, self._outermost, self._collecting = True, dispatcher, gc.isenabled()
            gc.disable()

    def on_end(self, ended: event.Event) -> None:
        if ended.data["dispatcher"] is self._outermost:
            self._outermost = None
            if self._collecting:
                gc.enable()


event.register("numba:compile", _WhileCompiling())


@cache
def _source_digest() -> int:
    """Return a checksum of all the engine's source files."""
    return zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def _cached(function: Function, **options: Any) -> Function:
    """Compile a function on first use, and cache it on disk if a folder is writable."""
    # Numba's cache misses edits to a called function in another file. With the checksum in the
    # name, any edit to the engine makes it compile again.
    function.__qualname__ += f"_{_source_digest():08x}"
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder is writable
        return cast(Function, numba.njit(**options)(function))


def entry_point(function: Function) -> Function:
    """Compile, on first use, a function that Python calls."""
    return _cached(function, **_SERIAL)


def array_entry_point(function: Function) -> Function:
    """Like `entry_point`, for a function that returns arrays from a pool to Python."""
    return _cached(function, _nrt=True, no_cfunc_wrapper=True, **_COMMON)


def threaded_entry_point(function: Function) -> Function:
    """Compile, on first use, a function with a `prange` loop."""
    return _cached(function, parallel=True, no_cfunc_wrapper=True, **_COMMON)


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **_SERIAL}
    return cast(Function, numba.njit(**options)(function))


def inlined(function: Function) -> Function:
    """Compile a helper into the body of its caller.

    Use it for a helper that calls other helpers. As a function of its own, it would make Numba
    optimise all of those once more, which slows compilation.
    """
    return cast(Function, numba.njit(inline="always", **_SERIAL)(function))


def compiles(function: Any, typer: Callable[..., Any], *arguments: Any) -> Any:
    """Return a decorator that registers the LLVM code generator for a plain Python `function`.

    `typer` maps the Numba types of the arguments to that of the result, and `arguments` are the
    types that the generator accepts.
    """
    type_callable(function)(lambda context: typer)
    return lower_builtin(function, *arguments)


def borrowed_array(context: Any, builder: Any, kind: Any, data: Any, count: Any) -> Any:
    """Generate a 1-D array over memory that it does not own."""
    array, size = context.make_array(kind)(context, builder), count.type(kind.dtype.bitwidth // 8)
    context.populate_array(
        array, data=data, shape=[count], strides=[size], itemsize=size, meminfo=None
    )
    return array._getvalue()


def pool_size(nodes: int, groups: int = 0) -> int:
    """Return how many integers a pool needs for this many nodes and match groups."""
    return _FOR_EACH_NODE * nodes + _FOR_EACH_GROUP * groups + 256


def new_pool(size: int) -> np.ndarray:
    """Return an empty pool. `pool[0]` counts the integers in use, so setting it to 0 frees all."""
    pool = np.empty(size, np.int32)
    pool[0] = 0
    return pool


def zeros(pool: np.ndarray, count: int) -> np.ndarray:
    """Take `count` zeros. They borrow the pool's memory, so they must not outlive it."""
    taken = pool[pool[0] + 1 :][:count].reshape(count)
    pool[0] += count
    taken[:] = 0
    return taken


@compiles(zeros, lambda pool, count: pool, types.Array, types.Integer)
def _zeros(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Generate `zeros` in LLVM, as Numba cannot return a slice without reference counting."""
    kind, count = signature.args[0], context.cast(builder, args[1], signature.args[1], types.intp)
    pool = context.make_array(kind)(context, builder, args[0])
    used = builder.sext(builder.load(pool.data), count.type)
    stop = builder.add(used, count)
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", stop, pool.nitems)):
        context.call_conv.return_user_exc(builder, MemoryError, ("the engine's pool is too small",))
    builder.store(builder.trunc(stop, pool.data.type.pointee), pool.data)
    data = builder.gep(pool.data, [builder.add(used, count.type(1))])
    cgutils.memset(builder, data, builder.mul(count, pool.itemsize), 0)
    return borrowed_array(context, builder, kind, data, count)
