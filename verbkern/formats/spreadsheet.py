"""Tables that people edit in a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from verbkern.errors import file_error
from verbkern.formats import suffixes
from verbkern.formats.files import PathLike, read_text, write_text

_FORMULA = re.compile(r"'*\s*[=+\-@]")


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


def write_sheet(
    path: PathLike, rows: Sequence[Mapping[str, str]], columns: Sequence[str] = ()
) -> None:
    """Write a table with tabs, or with commas if its name ends in `.csv`.

    `columns` come first, and then any others that the rows have. A cell that a spreadsheet would
    run as a formula gets a leading apostrophe.
    """
    suffixes.TABLE.check(path)
    header = list(dict.fromkeys([*columns, *(name for row in rows for name in row)]))
    with write_text(path) as out:
        writer = csv.writer(
            out,
            delimiter="," if suffixes.format_suffix(path) == ".csv" else "\t",
            lineterminator="\n",
        )
        for cells in [header, *([row.get(name, "") for name in header] for row in rows)]:
            writer.writerow(map(as_text_cell, cells))


def as_text_cell(cell: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def read_sheet(path: PathLike, known: Sequence[str], required: Sequence[str]) -> list[Row]:
    """Read the rows under the header, however a spreadsheet has saved them.

    Tabs, commas or semicolons may divide the cells. The header is the first row that has all the
    `required` columns, so a title may stand above it. The `known` columns may be in any case, with
    spaces for `_`. Other columns are kept too, even unnamed ones.
    """
    with read_text(path) as file:
        text = file.read()
    for delimiter in "\t,;":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
        header: list[str] = []
        rows = []
        try:
            for raw in reader:
                cells = [_as_typed(cell) for cell in raw]
                names = [cell.lower().replace(" ", "_") for cell in cells]
                if not header and set(required) <= set(names):
                    header = [n if n in known else c for n, c in zip(names, cells, strict=True)]
                    if twice := [name for name in header if name and header.count(name) > 1]:
                        raise file_error(
                            path, reader.line_num, f"two columns are named {twice[0]!r}"
                        )
                elif header and any(cells):
                    rows.append(Row(reader.line_num, _named(header, cells)))
        except csv.Error as error:
            if header:
                raise file_error(
                    path, reader.line_num, f"a quoted cell is malformed: {error}"
                ) from None
        if header:
            return rows
    raise file_error(path, None, f"no header row has the columns {', '.join(required)}")


def _as_typed(cell: str) -> str:
    """Strip a cell, and remove the apostrophe that `write_sheet` puts before a formula."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _named(header: list[str], cells: list[str]) -> dict[str, str]:
    """Return a row's cells by column name. An unnamed column is called `column N`."""
    named = dict.fromkeys(filter(None, header), "")
    for place, cell in enumerate(cells):
        if cell:
            named["".join(header[place : place + 1]) or f"column {place + 1}"] = cell
    return named


def checksum(cells: Iterable[str]) -> str:
    """Return a check value that shows later whether a person changed these cells.

    It starts with a letter, so that no spreadsheet takes it for a number.
    """
    return f"k{zlib.crc32('|'.join(cells).encode()):08x}"
