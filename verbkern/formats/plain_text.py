"""Plain text, cut into passages of a size that a parser can take."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from verbkern.errors import file_error
from verbkern.formats.files import PathLike

_PASSAGE_LENGTH = 5_000
_TREES = re.compile(r"\|BT[:|]|^\( ?[^()\s]* ?\([^()\s]+ ?\(|^\([^()\s]+\(.*\)\)$")
_LAST_SENTENCE_END = re.compile(r""".*[.!?。]["'”’)]*\s""", re.DOTALL)
_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


def check_prose(path: PathLike, first_line: str) -> None:
    """Refuse the files that a parser would silently take for English."""
    if "\0" in first_line:
        raise file_error(path, None, "not UTF-8 text; save it as UTF-8")
    if _TREES.search(first_line[:_PASSAGE_LENGTH]):
        raise file_error(path, None, "this holds trees, but text or CoNLL-U is needed")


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
