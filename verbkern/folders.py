"""Where verbkern keeps a user's English model, and what it can fetch or compute again."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs

from verbkern.errors import VerbkernError


def data_folder() -> Path:
    """Return the folder of the English model, such as `~/.local/share/verbkern`."""
    return platformdirs.user_data_path("verbkern", appauthor=False)


def cache_folder() -> Path:
    """Return the folder of downloads and of an encoder's vectors."""
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "verbkern")
    return Path(os.environ.get("VERBKERN_CACHE") or base)


def stored_model() -> Path:
    """Return the file that `setup` writes unless it is given another."""
    return data_folder() / "english.vk"


def has_default_model() -> bool:
    return bool(os.environ.get("VERBKERN_MODEL")) or stored_model().is_file()


def default_model() -> Path:
    """Return the model to use when none is named, or say how to get one."""
    if named := os.environ.get("VERBKERN_MODEL"):
        if not Path(named).expanduser().is_file():
            raise VerbkernError(
                f"VERBKERN_MODEL names {named}, which is not a file; "
                "correct it, or unset it and run `verbkern setup`"
            )
        return Path(named).expanduser()
    if not stored_model().is_file():
        raise VerbkernError(
            "there is no English model yet; run `verbkern setup` once, or name a model file"
        )
    return stored_model()
