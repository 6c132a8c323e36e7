"""Tables of text, for people to read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.2%}"


def _aligned(lines: Sequence[Sequence[str]], numeric: slice) -> list[list[str]]:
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
