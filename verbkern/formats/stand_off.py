"""Reading Universal PropBank 2.0, which lists each predicate's arguments on its own row.

As distributed, its files have no words. Merged with their treebank, they have CoNLL-U's columns.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conllu.parser import DEFAULT_FIELDS, parse_pair_value

from verbkern.errors import file_error
from verbkern.formats.conllu import (
    BadRow,
    BadSentences,
    ConlluSentence,
    numbered_blocks,
    split_columns,
    word_columns,
)
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.role_brackets import joined
from verbkern.formats.targets import Argument
from verbkern.syntax.tags import EMPTY

_FIELDS = _, _ROLESET, _HEADS, _SPANS = "id", "up:pred", "up:argheads", "up:argspans"
_ITEM = re.compile(r"([^:\s]+):([0-9]{1,9})(?:-([0-9]{1,9}))?")


class StandOffPredicate(NamedTuple):
    token: int
    roleset: str
    heads: list[Argument]
    spans: list[Argument]


class StandOffSentence(NamedTuple):
    sent_id: str
    text: str  # It may be masked.
    length: int
    predicates: list[StandOffPredicate]
    parse: ConlluSentence | None  # Only a merged file has one.


def is_stand_off(first_line: str) -> bool:
    """Tell whether a file's first line declares the columns of Universal PropBank 2.0."""
    return "global.columns" in first_line and _SPANS in first_line.lower()


def read_stand_off(path: PathLike, skip_bad: bool) -> Iterator[StandOffSentence]:
    """Yield a file's sentences. With no `global.columns`, it has the four distributed columns."""
    fields: Sequence[str] = _FIELDS
    found, bad_sentences = 0, BadSentences(path, skip_bad)
    with peek_text(path) as (_, lines):
        for first_line, block in numbered_blocks(lines, path):
            comments = [line for line in block.split("\n") if line[0] == "#"]
            metadata = dict(parse_pair_value(line[1:]) for line in comments)
            if declared := metadata.get("global.columns"):
                # The project's website spells one name in the plural.
                fields = declared.lower().replace("up:preds", _ROLESET).split()
                if missing := [name.upper() for name in _FIELDS if name not in fields]:
                    raise file_error(path, first_line, f"global.columns lacks {', '.join(missing)}")
            numbered = [n for n in enumerate(block.split("\n"), first_line) if n[1][0] != "#"]
            if not numbered:
                continue
            try:
                rows = [_cells(n, line, fields) for n, (_, line) in enumerate(numbered)]
                length, predicates = _predicates(rows)
                parse = _parse(rows, comments) if "form" in fields else None
            except BadRow as bad:
                bad_sentences.meet(numbered[bad.args[0]][0], bad.args[1])
                continue
            sent_id, text = (metadata.get(key) or "" for key in ("sent_id", "text"))
            yield StandOffSentence(sent_id, text, length, predicates, parse)
            found += 1
    bad_sentences.finish(found)


def _cells(number: int, line: str, fields: Sequence[str]) -> dict[str, str]:
    if len(row := split_columns(line)) != len(fields):
        raise BadRow(number, f"expected {len(fields)} columns, but found {len(row)}")
    return {name: cell.strip() or EMPTY for name, cell in zip(fields, row, strict=True)}


def _predicates(rows: list[dict[str, str]]) -> tuple[int, list[StandOffPredicate]]:
    """Return a sentence's number of words, and its predicates."""
    # Multiword tokens and empty nodes are not words.
    words = [(n, row) for n, row in enumerate(rows) if not re.fullmatch(r"\d+[-.]\d+", row["id"])]
    predicates = []
    for token, (number, row) in enumerate(words):
        if row["id"] != str(token + 1):
            raise BadRow(number, f"expected the ID {token + 1}, but found {row['id'][:40]}")
        heads, spans = (_arguments(row[key], len(words), number) for key in (_HEADS, _SPANS))
        if row[_ROLESET] != EMPTY:
            predicates.append(StandOffPredicate(token, row[_ROLESET], heads, spans))
    return len(words), predicates


def _arguments(cell: str, length: int, number: int) -> list[Argument]:
    """Parse `A0:1-2|A1:4-4`. A span that is listed for each of several heads is kept once."""
    spans = []
    for item in cell.split("|") if cell != EMPTY else ():
        found = _ITEM.fullmatch(item.strip())
        if not found or not 0 < int(found[2]) <= (last := int(found[3] or found[2])) <= length:
            cause = f"is not an argument such as A0:1-2, within tokens 1 to {length}"
            raise BadRow(number, f"{item[:40]!r} {cause}")
        spans.append((found[1], range(int(found[2]) - 1, last)))
    return joined(dict.fromkeys(spans))


def _parse(rows: list[dict[str, str]], comments: list[str]) -> ConlluSentence:
    """Return the rows of a merged file as plain CoNLL-U."""
    lines = ["\t".join(row.get(name, EMPTY) for name in DEFAULT_FIELDS) for row in rows]
    kept = [line for line in comments if "global.columns" not in line]
    return ConlluSentence(*word_columns(lines, DEFAULT_FIELDS), block="\n".join([*kept, *lines]))
