"""Malformed sentences: an error by default, or else skipped and counted."""

from __future__ import annotations

import warnings

from verbkern.errors import VerbkernWarning, file_error
from verbkern.formats.files import PathLike


class BadSentences:
    def __init__(self, path: PathLike, skip: bool) -> None:
        self._path, self._skip = path, skip
        self._skipped, self._first = 0, ""

    def meet(self, line: int, cause: str) -> None:
        if not self._skip:
            raise file_error(self._path, line, cause) from None
        self._skipped, self._first = self._skipped + 1, self._first or f"line {line}: {cause}"

    def finish(self, good: int) -> None:
        """Report at the end of a file that gave `good` sentences."""
        if not good:
            cause = f"no sentence is well-formed ({self._first})" if self._skipped else None
            raise file_error(self._path, None, cause or "the file holds no sentence")
        counts = f"{self._skipped:,} of {self._skipped + good:,} sentences"
        if self._skipped > good:
            cause = f"{counts} are malformed, so the file has another format ({self._first})"
            raise file_error(self._path, None, cause)
        if self._skipped:
            message = f"{self._path}: skipped {counts}; the first is at {self._first}"
            warnings.warn(message, VerbkernWarning, stacklevel=3)
