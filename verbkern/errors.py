"""The errors and warnings that are meant for users."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from os import PathLike


class VerbkernError(ValueError):
    """An error that the user can put right, such as a malformed file or a bad setting.

    It is a `ValueError`. The commands print its message in one line, with no traceback.
    """


class VerbkernWarning(UserWarning):
    """A warning that a result is usable, but probably not what the user meant to get."""


def file_error(path: str | PathLike[str], line: int | None, cause: object) -> VerbkernError:
    """Return an error that starts with the file and, if it is known, the line."""
    return VerbkernError(f"{path}, line {line}: {cause}" if line else f"{path}: {cause}")


@contextmanager
def errors_at(path: str | PathLike[str], line: int | None = None) -> Iterator[None]:
    """Prefix the file and the line to the message of any `VerbkernError` raised in this block."""
    try:
        yield
    except VerbkernError as error:
        raise file_error(path, line, error) from None


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a setting that is not one of `choices`."""
    if value not in tuple(choices):
        raise VerbkernError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def nearest(name: str, names: Iterable[str], cutoff: float = 0.4) -> str:
    """Return a hint to append to an error message: up to three names like `name`, or ""."""
    by_lower = {each.lower(): each for each in names}
    close = difflib.get_close_matches(name.lower(), by_lower, 3, cutoff)
    return f"; the nearest are {', '.join(by_lower[each] for each in close)}" if close else ""
