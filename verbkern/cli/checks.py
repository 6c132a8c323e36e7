"""What commands refuse before they start work."""

from __future__ import annotations

import os
from pathlib import Path

from verbkern.errors import VerbkernError, file_error

_RESOURCE_SUFFIXES = ("", ".xml", ".mrg", ".txt", ".json", ".s", ".sl", ".okay", ".instances")


def refuse_options(purpose: str, **given: object) -> None:
    """Refuse options that were given where they would have no effect."""
    if names := [f"--{name.replace('_', '-')}" for name, value in given.items() if value]:
        raise VerbkernError(f"{', '.join(names)}: only for {purpose}")


def check_output(output: Path | None, *inputs: Path | str | None) -> None:
    """Refuse, before any work is done, an output that cannot be written or is also an input."""
    if output is None:
        return
    if output.is_dir():
        raise file_error(output, None, "this is a folder; name a file to write")
    if not output.parent.is_dir():
        raise file_error(output, None, f"there is no folder {output.parent}")
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise file_error(output, None, "no permission to write it")
    if output.is_file() and any(_is_read_from(output, Path(each)) for each in inputs if each):
        raise file_error(output, None, "the output would replace an input; choose another name")


def _is_read_from(file: Path, source: Path) -> bool:
    if source.is_dir():  # a resource's folder may also hold earlier outputs
        return file.resolve().is_relative_to(source.resolve()) and file.suffix in _RESOURCE_SUFFIXES
    return source.exists() and file.samefile(source)
