"""Writing a table row by row, as CSV, TSV or Parquet."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from verbkern.extras import need
from verbkern.formats.files import PathLike, write_bytes
from verbkern.formats.spreadsheet import as_text_cell

_ROWS_A_GROUP = 10_000
Rows = Iterable[Mapping[str, Any]]


class _Echo:
    """A file whose `write` returns the line, so that a CSV writer can feed a generator."""

    def write(self, line: str) -> str:
        return line


def table_lines(columns: Iterable[str], rows: Rows, separator: str) -> Iterator[str]:
    """Yield a header and the rows. A spreadsheet runs none of their text as a formula."""
    # With both characters as its line end, the writer quotes a cell that holds either.
    writer, header = csv.writer(_Echo(), delimiter=separator, lineterminator="\r\n"), list(columns)
    for cells in chain([header], ([row[name] for name in header] for row in rows)):
        line = writer.writerow([as_text_cell(c) if isinstance(c, str) else c for c in cells])
        yield line[:-2] + "\n"


def write_parquet(path: PathLike, columns: Mapping[str, type], rows: Rows) -> None:
    """Write a Parquet file, whole or not at all."""
    arrow, parquet = need("pyarrow", "parquet"), need("pyarrow.parquet", "parquet")
    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    schema, rows = arrow.schema([(name, types[kind]) for name, kind in columns.items()]), iter(rows)
    with write_bytes(path) as file, parquet.ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, _ROWS_A_GROUP)):
            writer.write_table(arrow.Table.from_pylist(group, schema))
