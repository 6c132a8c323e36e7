"""How the engine's functions are compiled and cached.

Compiled code allocates nothing: Python hands it all its memory. Numba's reference counting (`_nrt`)
can then be turned off, which makes the code quicker both to compile and to run.
"""

from __future__ import annotations

import gc
import logging
import zlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import codegen, compiler, event, registry
from numba.extending import lower_builtin, type_callable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_rewrites": True, "no_cfunc_wrapper": True}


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


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, on first use, and cache it if a folder is writable.

    It releases the GIL, so that several threads can run it.
    """
    # Numba's cache misses edits to a called function in another file. With the checksum in the
    # name, any edit to the engine makes it compile again.
    function.__qualname__ += f"_{_source_digest():08x}"
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # no folder is writable
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


class _Linkable(codegen.JITCodeLibrary):
    """A helper's LLVM code, which is only optimised and turned into machine code in its caller."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def helper(function: Function) -> Function:
    """Let compiled code call a function. To Python it stays as it is.

    `numba.njit` would make machine code for it that nothing runs, and do so again for each
    constant that it is called with. That doubles the time of a first run.
    """

    @cache
    def compiled(arguments: tuple[Any, ...]) -> Any:
        flags, target = compiler.Flags(), registry.cpu_target.target_context
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = (
            True
        )
        flags.error_model, library = "numpy", _Linkable(target.codegen(), function.__name__)
        return compiler.compile_extra(
            target.typing_context, target, function, arguments, None, flags, {}, library
        )

    @wraps(function)
    def typer(*arguments: Any) -> Any:
        return compiled(tuple(map(types.unliteral, arguments))).signature

    @compiles(function, typer, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = compiled(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, args)

    return function


def compiles(function: Any, typer: Callable[..., Any], *arguments: Any) -> Any:
    """Return a decorator that registers the LLVM code generator for a plain Python `function`.

    `typer` maps the Numba types of the arguments to that of the result, and `arguments` are the
    types that the generator accepts.
    """
    type_callable(function)(lambda context: typer)
    return lower_builtin(function, *arguments)
