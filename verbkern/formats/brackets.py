"""Files of bracketed trees, one a line or spread over lines."""

from __future__ import annotations

from collections.abc import Iterator

from verbkern.errors import VerbkernError, file_error
from verbkern.formats.files import PathLike, read_text
from verbkern.syntax.tree import BracketParser, Tree


def iter_bracketed(path: PathLike) -> Iterator[Tree]:
    parser, first_line, found = BracketParser(), 0, False
    with read_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if not parser.inside_tree:
                first_line = number
            try:
                for tree in parser.feed(line):
                    found, first_line = True, number
                    yield tree
            except VerbkernError as error:
                raise file_error(path, number, error) from None
    try:
        parser.finish()
    except VerbkernError as error:
        raise file_error(path, first_line, error) from None
    if not found:
        raise file_error(path, None, "the file is empty")
