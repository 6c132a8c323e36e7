"""A folder of finished steps, so that an interrupted run resumes."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from verbkern.formats.files import write_text


class Workspace:
    """A cache of steps. A file's name has a hash of its inputs, so stale ones are never used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "cache"
        self.folder.mkdir(parents=True, exist_ok=True)

    def path(self, name: str, *inputs: object) -> Path:
        described = json.dumps([version("verbkern"), *map(_fingerprint, inputs)])
        return self.folder / f"{hashlib.sha256(described.encode()).hexdigest()[:12]}-{name}"

    def file(self, name: str, inputs: tuple[object, ...], write: Callable[[Path], object]) -> Path:
        """Return a step's file, calling `write` to make it unless an earlier run did.

        `write` must leave no file if it is interrupted, because any file that exists is trusted.
        """
        if not (path := self.path(name, *inputs)).exists():
            write(path)
        return path

    def result(self, name: str, inputs: tuple[object, ...], compute: Callable[[], Any]) -> Any:
        """Return the result of `compute`, which is cached as JSON and read back from there."""

        def write(path: Path) -> None:
            text = json.dumps(compute())
            with write_text(path) as out:
                out.write(text)

        return json.loads(self.file(f"{name}.json", inputs, write).read_text())


def _fingerprint(given: object) -> str:
    """Identify an input: a file by its content, a folder by its path, and all else by its text."""
    if isinstance(given, Path) and given.is_file():
        with given.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return str(given.resolve() if isinstance(given, Path) else given)
