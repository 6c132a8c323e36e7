"""Telling which of PropBank's many formats a file or a folder has."""

from __future__ import annotations

from enum import Enum, auto
from pathlib import Path

from verbkern.formats.files import is_stream, peek, peek_text
from verbkern.formats.role_brackets import has_role_brackets
from verbkern.formats.stand_off import is_stand_off
from verbkern.lexicons.locations import files_in

_BRACKET_ENDINGS = "_conll", "_skel", "_conll.gz", "_skel.gz"


class Layout(Enum):
    POINTERS = auto()  # prop.txt, which points into the Penn Treebank
    BRACKETS = auto()  # CoNLL-2012 and .gold_skel
    STAND_OFF = auto()  # Universal PropBank 2.0
    HEADS = auto()  # CoNLL-2008, CoNLL-2009 and Universal PropBank 1.0


def layout_of(path: Path | None) -> Layout:
    """Tell a folder's layout by its files' names, and a file's by its name or its first lines."""
    if path is None or path.name.endswith(("prop.txt", ".zip")):
        return Layout.POINTERS
    if path.is_dir():
        has_brackets = next(files_in(path, *_BRACKET_ENDINGS, recursive=True), None)
        return Layout.BRACKETS if has_brackets else Layout.POINTERS
    if is_stream(path):  # A pipe cannot be read twice.
        return Layout.HEADS
    with peek_text(path) as (first_line, lines):
        first_row = peek(lines, comment="#")[0]
    cells = first_row.split()
    if is_stand_off(first_line) or (len(cells) == 4 and first_row[0] == "1"):
        return Layout.STAND_OFF
    # A file of another layout may be named train_conll, so its rows count for more than its name.
    is_named = path.name.lower().endswith(_BRACKET_ENDINGS) and not cells[0].isdigit()
    return Layout.BRACKETS if has_role_brackets(first_row) or is_named else Layout.HEADS
