"""How the engine's functions are compiled and cached."""

from __future__ import annotations

import logging
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_COMMON = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _CompileNotice(event.Listener):
    """Explains the pause of a first run. Numba sends no event for code that it finds cached."""

    def __init__(self) -> None:
        self._given = False

    def on_start(self, started: event.Event) -> None:
        if not self._given and started.data["dispatcher"].__module__.startswith("verbkern."):
            self._given = True
            logging.getLogger("verbkern").warning("Compiling the kernels; later runs skip this.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


@cache
def _source_digest() -> int:
    return zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def _cached(function: Function, **options: Any) -> Function:
    # Numba's cache overlooks edits to a callee in another file, so the name covers them all.
    function.__qualname__ += f"_{_source_digest():08x}"
    try:
        return cast(Function, numba.njit(cache=True, **_COMMON, **options)(function))
    except RuntimeError:  # no folder is writable
        return cast(Function, numba.njit(**_COMMON, **options)(function))


def entry_point(function: Function) -> Function:
    """Compile, on first use, a function that Python calls."""
    return _cached(function)


def threaded_entry_point(function: Function) -> Function:
    """Compile, on first use, a function with a `prange` loop."""
    return _cached(function, parallel=True)


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_COMMON)(function))


def hot(function: Function) -> Function:
    """Compile a helper that allocates nothing, so that it need not count references."""
    options = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options, **_COMMON)(function))
