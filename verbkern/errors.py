"""The errors and warnings that are meant for users."""

from __future__ import annotations

from collections.abc import Collection
from os import PathLike


class VerbkernError(ValueError):
    """Something the user can put right. The commands print it with no traceback."""


class VerbkernWarning(UserWarning):
    """The result stands, but is probably not what the user meant to get."""


def file_error(path: str | PathLike[str], line: int | None, cause: object) -> VerbkernError:
    """Return an error that starts with the file and, if it is known, the line."""
    return VerbkernError(f"{path}, line {line}: {cause}" if line else f"{path}: {cause}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a setting that is not one of `choices`."""
    if value not in tuple(choices):
        raise VerbkernError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
