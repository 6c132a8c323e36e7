"""Collections of documents: a folder of text files, a table, JSON Lines, or texts in Python."""

from __future__ import annotations

import csv
import json
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from verbkern.errors import VerbkernError, VerbkernWarning, file_error
from verbkern.formats.files import PathLike, read_text
from verbkern.formats.plain_text import checked_prose
from verbkern.formats.suffixes import format_suffix
from verbkern.syntax.classes import is_missing

_TABLES, _JSON_LINES = (".csv", ".tsv"), (".jsonl", ".ndjson")
_TEXT_FILES = (".txt", ".text", ".md", "")
_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"  # In a table of one column, no character divides a line.
_HEADER_WITHIN = 20  # lines, since a title and notes may stand above it
_LONGEST_CELL = 50_000_000


class Document(NamedTuple):
    """A text in parts, such as its lines. A text that is not one of a collection has no id."""

    id: Any
    parts: Iterable[str]


def is_collection(path: PathLike) -> bool:
    return Path(path).is_dir() or has_columns(path)


def has_columns(path: PathLike) -> bool:
    return format_suffix(path) in (*_TABLES, *_JSON_LINES) and not Path(path).is_dir()


def read_documents(
    path: PathLike, text_column: str | None, id_column: str | None, skip_bad: bool = False
) -> Iterator[Document]:
    """Yield the documents of a folder, a table or JSON Lines. Without ids, they count from 1."""
    if Path(path).is_dir():
        yield from _in_folder(Path(path), skip_bad)
        return
    with read_text(path) as lines:
        read = _in_json_lines if format_suffix(path) in _JSON_LINES else _in_table
        for number, (name, text) in enumerate(read(path, lines, text_column, id_column), 1):
            yield Document(str(number) if name is None else name, [text])


def as_documents(texts: Any) -> Iterator[Document]:
    """Yield texts by their keys in a mapping or a pandas Series, or else by their places."""
    for name, text in texts.items() if hasattr(texts, "items") else enumerate(texts):
        if not isinstance(text, str) and not is_missing(text):
            raise VerbkernError(f"the document {name!r} is not a string, but {text!r:.40}")
        yield Document("" if is_missing(name) else name, [text] if isinstance(text, str) else [])


def _in_folder(folder: Path, skip_bad: bool) -> Iterator[Document]:
    """Yield the text files under a folder. Each one's id is its path there."""
    entries = list(folder.rglob("*"))
    names = sorted(each.relative_to(folder).as_posix() for each in entries if each.is_file())
    names = [name for name in names if "/." not in f"/{name}" and "__MACOSX/" not in name]
    others = Counter(suffix for name in names if (suffix := format_suffix(name)) not in _TEXT_FILES)
    if linked := [each for each in entries if each.is_symlink() and each.is_dir()]:
        _warn(f"links to folders are not followed, such as {linked[0]}")
    listed = ", ".join(f"{count:,} {suffix}" for suffix, count in others.most_common(4))
    if len(names) == others.total():
        raise file_error(folder, None, f"it has no text file (.txt){listed and ', only '}{listed}")
    if others:
        _warn(f"{folder}: only text files are read, and not these: {listed}")
    for name in (name for name in names if format_suffix(name) in _TEXT_FILES):
        try:
            with read_text(folder / name) as lines:
                parts = list(checked_prose(folder / name, lines))
        except VerbkernError as error:
            if not skip_bad:
                raise VerbkernError(f"{error}, or leave such files out with --skip-bad") from None
            _warn(f"left out {error}")
            continue
        yield Document(name, parts)


def _warn(message: str) -> None:
    warnings.warn(message, VerbkernWarning, stacklevel=2)


def _in_json_lines(
    path: PathLike, lines: Iterable[str], text_column: str | None, id_column: str | None
) -> Iterator[tuple[str | None, str]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            # Numbers stay as they are written, so that an id is not altered.
            record = json.loads(line, parse_int=str, parse_float=str, parse_constant=lambda _: None)
        except (ValueError, RecursionError) as error:
            cause = f"not one JSON object a line ({getattr(error, 'msg', 'too deep')})"
            raise file_error(path, number, cause) from None
        if not isinstance(record, dict):
            raise file_error(path, number, "not one JSON object a line")
        values = list(record.values())
        text, name = column_places(path, number, list(record), text_column, id_column)
        if not all(isinstance(values[n], str | None) for n in (text, name) if n is not None):
            raise file_error(path, number, "the text and the id must be strings or numbers")
        yield None if name is None else values[name] or "", values[text] or ""


def _in_table(
    path: PathLike, lines: Iterable[str], text_column: str | None, id_column: str | None
) -> Iterator[tuple[str | None, str]]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    opening = list(islice(lines := iter(lines), _HEADER_WITHIN))
    if any("\0" in line for line in opening):
        raise file_error(path, None, "not UTF-8 text; save it as UTF-8")
    if not any(map(str.strip, opening)):
        return
    above, separator, header = _header(opening, text_column or "text")
    text, name = column_places(path, above, header, text_column, id_column)
    while not header[-1].strip():  # A spreadsheet pads every row to the widest.
        header.pop()
    for line, cells in _records(
        path, chain(opening[above:], lines), above + 1, separator, len(header)
    ):
        if any(map(str.strip, cells[len(header) :])):
            cause = f"it has more cells than the header; quote each text that holds {separator!r}"
            raise file_error(path, line, f"{cause}, and name every column")
        if any(map(str.strip, cells)):
            cells += [""] * (len(header) - len(cells))
            yield None if name is None else cells[name].strip(), cells[text]


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=separator != "\t")


def _records(
    path: PathLike, lines: Iterator[str], line: int, separator: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's first line number and its cells.

    Many programs write TSV with no quoting. So there a line stands as it is if its quotation marks
    are malformed, or if they would join lines that are each a whole row.
    """
    again, taken = deque[str](), list[str]()

    def take() -> str:
        taken.append(again.popleft() if again else next(lines, ""))
        return taken[-1]

    while True:
        taken.clear()
        try:
            cells = next(_reader(iter(take, ""), separator, True), None)
        except csv.Error as error:
            if separator != "\t":
                cause = f"a cell that opens with a quotation mark is malformed ({error})"
                remedy = "quote it whole, and double those inside"
                raise file_error(path, line, f"{cause}; {remedy}") from None
            is_unquoted = True
        else:
            is_unquoted = len(taken) > 1 < width and all(n.count("\t") >= width - 1 for n in taken)
        if is_unquoted and separator == "\t":
            again.extendleft(filter(None, reversed(taken[1:])))
            cells, taken[1:] = taken[0].rstrip("\n").split("\t"), []
        if cells is None:
            return
        yield line, cells
        line += len(taken)


def _header(opening: Sequence[str], column: str) -> tuple[int, str, list[str]]:
    """Find the header, under any title: the line on which it ends, its separator and its cells.

    It is the widest row that has the text's column. If none has, the first that has the most names
    is returned, for an error message.
    """
    readings = []
    for separator in _SEPARATORS:
        reader, above = _reader(opening, separator, False), list[str]()
        for cells in reader:
            filled = [cell for cell in cells if cell.strip()]
            # Under a row of names that is just as full, the word is a value and no heading.
            is_value = len(above) >= max(len(filled), 3) and not any(
                map(str.isdigit, "".join(above))
            )
            has_column = _plain(column) in map(_plain, cells) and not is_value
            used = max((n for n, cell in enumerate(cells, 1) if cell.strip()), default=0)
            size = used if has_column else sum(len(cell.split()) <= 4 for cell in filled)
            readings.append((has_column, size, -reader.line_num, len(cells), separator, cells))
            above = filled
    _, _, line, width, separator, cells = max(readings)
    return -line, separator if width > 1 else _NO_SEPARATOR, cells


def _plain(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").split())


def column_places(
    path: PathLike,
    line: int | None,
    names: Sequence[str],
    text_column: str | None,
    id_column: str | None,
) -> tuple[int, int | None]:
    """Return the places of the text and of the id. By default they are named `text` and `id`."""

    def place(option: str, given: str | None, is_needed: bool) -> int | None:
        exact = [n for n, name in enumerate(names) if name == (given or option)]
        found = exact or [
            n for n, name in enumerate(names) if _plain(name) == _plain(given or option)
        ]
        if len(found) > 1:
            raise file_error(path, line, f"two columns are named {given or option!r}")
        if not found and is_needed:
            listed = ", ".join(repr(name[:30]) for name in names[:12])
            cause = f"there is no column {given or option!r}, only {listed}"
            raise file_error(path, line, f"{cause}; name one with --{option}-column")
        return found[0] if found else None

    return place("text", text_column, True) or 0, place("id", id_column, bool(id_column))
