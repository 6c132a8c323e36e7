"""The terminal: results on standard output, all else on standard error, and Ctrl-C."""

from __future__ import annotations

import json
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from verbkern.display.tables import printable
from verbkern.formats.files import STANDARD_OUTPUT, discard_partial_files, write_text
from verbkern.progress import Advance, Listener

_GRACE_SECONDS = 0.3
_SHOW_CURSOR = b"\x1b[?25h\n"


def say(message: str) -> None:
    """Print a message on standard error, so that it does not mix with the results."""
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


def stop_promptly() -> None:
    """Make Ctrl-C and SIGTERM end the program even while compiled code is running.

    Python handles a signal only between bytecodes, and then waits for its threads. So a watcher
    thread is woken by the signal, gives the program a moment to clean up, and then ends it.
    """
    listening, signalled = socket.socketpair()
    signalled.setblocking(False)
    signal.set_wakeup_fd(signalled.detach())
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    threading.Thread(target=_watch, args=[listening], daemon=True).start()


def _watch(listening: socket.socket) -> None:
    """Wait for a signal, then remove partial files, stop the worker processes and exit."""
    while (number := listening.recv(1)[0]) not in (signal.SIGINT, signal.SIGTERM):
        pass
    time.sleep(_GRACE_SECONDS)
    try:
        discard_partial_files()
        import psutil  # imported late, since it would slow the start of every command

        for worker in psutil.Process().children():  # such as the parser's
            with suppress(psutil.Error):
                worker.terminate()
        if os.isatty(2):  # a progress bar may have hidden the cursor
            os.write(2, _SHOW_CURSOR)
    finally:
        os._exit(128 + number)
