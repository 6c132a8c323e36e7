"""Keeping linear algebra to one thread."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import scipy.linalg  # noqa: F401 (the controller knows only the libraries that are loaded)
from threadpoolctl import ThreadpoolController

_controller, _limit, _lock = ThreadpoolController(), ExitStack(), threading.Lock()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Its threads would fight ours for the cores, and their number changes how sums round.

    The limit is the whole process's, so the last thread to leave is the one to lift it.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller.limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
