"""What commands show: results on standard output, and all else on standard error."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from verbkern.display.tables import printable
from verbkern.formats.files import STANDARD_OUTPUT, write_text
from verbkern.progress import Advance, Listener


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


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


def emit(texts: Iterable[str], output: Path | None) -> None:
    """Write a result to a file, whole or not at all, or else to standard output."""
    if output and output != STANDARD_OUTPUT:
        with write_text(output) as file:
            file.writelines(texts)
        return
    # A pipe gets the data as it is, but a terminal would obey any escape codes in it.
    sys.stdout.writelines(map(printable, texts) if sys.stdout.isatty() else texts)


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2, default=asdict, allow_nan=False))
