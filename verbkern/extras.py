"""Optional dependencies, imported on use."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

from verbkern.errors import VerbkernError


def need(module: str, extra: str) -> ModuleType:
    """Import a module, or say how to install the extra that has it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise VerbkernError(
            f'this needs {error.name}; in your clone of verbkern, run: pip install ".[{extra}]"'
        ) from None
