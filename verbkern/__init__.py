"""Fast tree kernels, and verb classification for VerbNet and FrameNet."""

from __future__ import annotations

from importlib import import_module
from typing import Any

# Names load on first use, so that importing verbkern loads neither Numba nor scikit-learn.
_HOMES = {
    "Tree": "syntax.tree",
    "TreeKernel": "kernels.tree_kernel",
    "load_vectors": "lexical.vector_files",
    "read_trees": "formats.trees",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'verbkern' has no attribute {name!r}")
    return getattr(import_module(f"verbkern.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
