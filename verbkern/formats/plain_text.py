"""Plain text, cut into passages of a size that a parser can take."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.formats.suffixes import format_suffix

_PASSAGE_LENGTH = 5_000
_OPENING_LINES = 50
# How other formats begin, once each run of white space is a single space.
_NOT_PROSE = {
    "trees": re.compile(
        r"\|B(T|V|DV|SQ|G)[:|]|^\( ?[^()\s]* ?\([^()\s]+ ?\(|^\([^()\s]+\([^()\s]+\)[()]"
        r"|^\( ?[A-Z][^()\s]* ?\([A-Z][^()\sa-z]* [^()\s]+ ?\) ?[()]"
    ),
    "feature vectors": re.compile(r"^[-+.\d]+( \d+:[-+.\de]+){2} (\d+:|[-+\d])"),
    "JSON": re.compile(r'^(\[ ?)?\{ ?"[^"]*" ?:|^\[ ?"[^"]*" ?[],]'),
    "XML or HTML": re.compile(r"^<(\?xml|!doctype|html)\b", re.IGNORECASE),
    "a formatted document": re.compile(r"^(%PDF-|\{\\rtf)"),
}
_TOKEN_COLUMNS = re.compile(r"\S+(\t\S+)+|\S+ [A-Z$.,:]{1,4}( \S+)* (O|[BI]-\S+)")
_LAST_SENTENCE_END = re.compile(r""".*[.!?。]["'”’)]*\s""", re.DOTALL)
_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


def checked_prose(path: PathLike, lines: Iterable[str]) -> Iterator[str]:
    """Return the lines of a file of prose. Raise if they look like another format.

    A parser would take JSON, trees or a table for English, and give nonsense without complaint.
    """
    lines = iter(lines)
    opening = list(islice(lines, _OPENING_LINES))
    # Comments and the Penn Treebank's copyright notice may come before the content.
    content = [
        text
        for line in opening
        if (text := line[:_PASSAGE_LENGTH].strip()) and not text.startswith(("#", "*x*"))
    ]
    if any("\0" in text for text in content):
        raise file_error(path, None, "not UTF-8 text; save it as UTF-8")
    joined = " ".join(" ".join(content).split())
    found = [name for name, pattern in _NOT_PROSE.items() if pattern.search(joined)]
    if sum(bool(_TOKEN_COLUMNS.fullmatch(text)) for text in content) > max(len(content) / 2, 2):
        found.append("columns")
    if format_suffix(path) in (".csv", ".tsv"):
        found.append("a table")
    if found:
        raise file_error(path, None, f"this holds {found[0]}, but text or CoNLL-U is needed")
    return chain(opening, lines)


def passages(lines: Iterable[str]) -> Iterator[str]:
    """Yield each paragraph with single spaces. A long one is cut, after a sentence if possible."""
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
