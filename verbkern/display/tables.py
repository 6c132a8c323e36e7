"""Tables of text, for people to read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

# Control characters, and those that reverse the direction of the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey, such as the escape code."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def percent(share: float | None) -> str:
    """Format a share from 0 to 1 as a percentage, and None as a dash."""
    return "-" if share is None else f"{share:.2%}"


def _aligned(lines: Sequence[Sequence[str]], numeric: slice) -> list[list[str]]:
    lines = [list(map(printable, line)) for line in lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    right = range(len(widths))[numeric]
    return [
        [(cell.rjust if n in right else cell.ljust)(widths[n]) for n, cell in enumerate(line)]
        for line in lines
    ]


def text_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], numeric: slice = slice(1, None)
) -> str:
    """Align columns, the `numeric` ones to the right. No cell is cut or styled."""
    return "\n".join("  ".join(line).rstrip() for line in _aligned([header, *rows], numeric))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    escaped = [[cell.replace("|", "\\|") for cell in line] for line in (header, *rows)]
    first, *rest = _aligned(escaped, slice(0))
    lines = [first, ["-" * len(cell) for cell in first], *rest]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
