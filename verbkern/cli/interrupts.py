"""Stopping at once on Ctrl-C, even while compiled code or an SVM is at work."""

from __future__ import annotations

import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

from verbkern.formats.files import discard_partial_files

_GRACE_SECONDS = 0.3
_SHOW_CURSOR = b"\x1b[?25h\n"


def stop_promptly() -> None:
    """Python raises KeyboardInterrupt only between bytecodes, and then waits for its threads.

    A thread hears of the signal at once. It gives the program a moment to unwind, and then ends it.
    """
    listening, signalled = socket.socketpair()
    signalled.setblocking(False)
    signal.set_wakeup_fd(signalled.detach())
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    threading.Thread(target=_watch, args=[listening], daemon=True).start()


def _watch(listening: socket.socket) -> None:
    while (number := listening.recv(1)[0]) not in (signal.SIGINT, signal.SIGTERM):
        pass
    time.sleep(_GRACE_SECONDS)
    try:
        discard_partial_files()
        import psutil  # only now, or every command would pay for it at its start

        for worker in psutil.Process().children():  # such as the parser's
            with suppress(psutil.Error):
                worker.terminate()
        if os.isatty(2):  # a progress bar hides it
            os.write(2, _SHOW_CURSOR)
    finally:
        os._exit(128 + number)
