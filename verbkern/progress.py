"""Progress reports. The library is silent unless a caller, such as the command line, listens."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Advance = Callable[[float], None]
# A listener takes a task's description and total, and yields a function that adds to its progress.
Listener = Callable[[str, float | None], AbstractContextManager[Advance]]

_SILENT: AbstractContextManager[Advance] = nullcontext(lambda amount: None)
# New threads do not inherit a context variable, so workers report no tasks of their own.
_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send the tasks that start in this block to `listener`, or nowhere."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def task(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Report a piece of work. The context yields a function to call with each amount done."""
    listener = _listener.get()
    return listener(description, total) if listener else _SILENT


def slices(count: int, size: int, description: str) -> Iterator[slice]:
    """Yield slices of at most `size` that cover `count` items, and report the progress."""
    with task(description, count) as advance:
        for first in range(0, count, size):
            yield slice(first, first + size)
            advance(min(size, count - first))


def track(items: Iterable[Item], description: str, total: float | None = None) -> Iterator[Item]:
    """Yield `items`, and report one step of progress for each."""
    with task(description, total) as advance:
        for item in items:
            yield item
            advance(1)
