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
    """Each step's file is named by a hash of its inputs, so other inputs never reuse it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "cache"
        self.folder.mkdir(parents=True, exist_ok=True)

    def path(self, name: str, *inputs: object) -> Path:
        described = json.dumps([version("verbkern"), *map(_fingerprint, inputs)])
        return self.folder / f"{hashlib.sha256(described.encode()).hexdigest()[:12]}-{name}"

    def file(self, name: str, inputs: tuple[object, ...], write: Callable[[Path], object]) -> Path:
        """Return the file that `write` makes, all or nothing, unless an earlier run made it."""
        if not (path := self.path(name, *inputs)).exists():
            write(path)
        return path

    def result(self, name: str, inputs: tuple[object, ...], compute: Callable[[], Any]) -> Any:
        """Return what `compute` gives, by way of JSON."""

        def write(path: Path) -> None:
            text = json.dumps(compute())
            with write_text(path) as out:
                out.write(text)

        return json.loads(self.file(f"{name}.json", inputs, write).read_text())


def _fingerprint(given: object) -> str:
    if isinstance(given, Path) and given.is_file():
        with given.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return str(given.resolve() if isinstance(given, Path) else given)
