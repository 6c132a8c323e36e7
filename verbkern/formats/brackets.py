"""Files of bracketed trees, one a line or spread over lines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verbkern.errors import VerbkernError, errors_at, file_error
from verbkern.formats.files import PathLike
from verbkern.syntax.tree import BracketParser, Tree


def parse_brackets(lines: Iterable[str], path: PathLike) -> Iterator[Tree]:
    parser, first_line = BracketParser(), 0
    for number, line in enumerate(lines, 1):
        if not parser.inside_tree:
            first_line = number
            if line.startswith("#"):
                continue
        try:
            for tree in parser.feed(line):
                first_line = number
                yield tree
        except VerbkernError as error:
            start = f" (the tree starts on line {first_line})" if first_line < number else ""
            raise file_error(path, number, f"{error}{start}") from None
    with errors_at(path, first_line):
        parser.finish()
