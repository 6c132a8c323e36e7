"""What commands show: results on standard output, and all else on standard error."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from verbkern.errors import VerbkernError, file_error
from verbkern.formats.files import write_text
from verbkern.progress import Advance, Listener

_RESOURCE_SUFFIXES = ("", ".xml", ".mrg", ".txt", ".json", ".s", ".sl", ".okay", ".instances")


def say(message: str) -> None:
    print(message, file=sys.stderr)


def progress_bars() -> Listener | None:
    """Return a listener that draws bars, if standard error is a terminal."""
    if not sys.stderr.isatty():
        return None
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )

    @contextmanager
    def bar(description: str, total: float | None) -> Iterator[Advance]:
        task = bars.add_task(description, total=total)
        bars.start()
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    return bar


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


def emit(texts: Iterable[str], output: Path | None) -> None:
    """Write a result to a file, whole or not at all, or else to standard output as UTF-8."""
    if output is not None:
        with write_text(output) as file:
            file.writelines(texts)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.writelines(texts)


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2, default=asdict, allow_nan=False))
