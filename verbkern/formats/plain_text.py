"""Plain text, cut into passages of a size that a parser can take."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_PASSAGE_LENGTH = 5_000
_LAST_SENTENCE_END = re.compile(r""".*[.!?。]["'”’)]*\s""", re.DOTALL)
_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


def passages(lines: Iterable[str]) -> Iterator[str]:
    """Yield paragraphs with single spaces. A long one is cut after a sentence if it can be."""
    pending = ""
    for line in lines:
        if not (words := line.split()):
            yield from filter(None, [pending.strip()])
            pending = ""
            continue
        pending, start = pending + " ".join(words) + " ", 0
        while len(pending) - start > _PASSAGE_LENGTH:
            window = pending, start, start + _PASSAGE_LENGTH
            cut = _LAST_SENTENCE_END.match(*window) or _LAST_SPACE.match(*window)
            stop = cut.end() if cut else start + _PASSAGE_LENGTH
            yield from filter(None, [pending[start:stop].strip()])
            start = stop
        pending = pending[start:]
    yield from filter(None, [pending.strip()])
