"""Which classes each verb can have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from verbkern.errors import file_error
from verbkern.formats.files import PathLike, peek_text

Lexicon = Mapping[str, Iterable[str]]

_HEADER_WORDS = ("lemma", "verb"), ("class", "frame", "label")


def read_lexicon(path: PathLike) -> dict[str, list[str]]:
    """Read a file of `lemma<TAB>class` lines."""
    classes: dict[str, set[str]] = {}
    for lemma, name in _table_pairs(path):
        classes.setdefault(lemma.lower(), set()).add(name)
    if not classes:
        raise file_error(path, None, "the lexicon lists no verb")
    return {lemma: sorted(names) for lemma, names in classes.items()}


def _table_pairs(path: PathLike) -> Iterator[tuple[str, str]]:
    with peek_text(path) as (_, lines):
        for number, line in enumerate(lines, 1):
            text = line.strip()
            if not text or text.startswith("#"):
                continue
            fields = [
                _unquoted(field.strip()) for field in text.split("\t" if "\t" in text else None)
            ]
            fields = [field for field in fields if field]
            if len(fields) != 2:
                cause = f"expected a lemma, a tab and a class, but found {text[:60]!r}"
                raise file_error(path, number, cause)
            if not all(
                field.lower() in names for field, names in zip(fields, _HEADER_WORDS, strict=True)
            ):
                yield fields[0], fields[1]


def _unquoted(field: str) -> str:
    """Undo a spreadsheet's quoting."""
    quoted = len(field) > 1 and field[0] == field[-1] == '"'
    return field[1:-1].replace('""', '"').strip() if quoted else field
