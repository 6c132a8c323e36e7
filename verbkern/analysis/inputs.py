"""Telling apart the kinds of input that `analyze` takes."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from verbkern.analysis.offsets import Located, in_own_text, located_parses
from verbkern.errors import VerbkernError
from verbkern.formats import documents
from verbkern.formats.conllu import looks_like_conllu, parse_conllu
from verbkern.formats.documents import Document, as_documents, read_documents
from verbkern.formats.files import PathLike, peek, read_text
from verbkern.formats.plain_text import checked_prose
from verbkern.parsing import as_token_lists
from verbkern.syntax.adapters import is_from
from verbkern.syntax.classes import is_missing

_FILE_NAME = re.compile(r"[\w./-]{1,200}\.\w{1,7}")


class Input(NamedTuple):
    """Raw documents, or else sentences that are split into tokens, or else parsed ones."""

    documents: Iterable[Document] | None = None
    tokens: Sequence[Sequence[str]] | None = None
    sentences: Iterable[Located] = ()


def read_input(
    source: Any, stack: ExitStack, skip_bad: bool, text_column: str | None, id_column: str | None
) -> Input:
    """Start to read an input. A file stays open until `stack` closes."""
    if is_from(source, "pandas", "DataFrame"):
        return Input(as_documents(_column(source, text_column, id_column)))
    is_path = isinstance(source, os.PathLike)
    if (text_column or id_column) and not (is_path and documents.has_columns(source)):
        raise VerbkernError("columns are only for a table: .csv, .tsv, .jsonl or a data frame")
    if is_path and documents.is_collection(source):
        return Input(read_documents(source, text_column, id_column, skip_bad))
    if is_path:
        return _text(stack.enter_context(read_text(source)), source, skip_bad)
    if isinstance(source, str):
        if _FILE_NAME.fullmatch(source) and Path(source).is_file():
            raise VerbkernError(f"a string is the text itself; for the file, give Path({source!r})")
        source = io.StringIO(source, newline="")
    if isinstance(source, io.TextIOBase):
        return _text(source, str(getattr(source, "name", "the text")), skip_bad)
    if isinstance(source, Mapping) or is_from(source, "pandas", "Series"):
        return Input(as_documents(source))
    if isinstance(source, Iterable) and not is_from(source, "spacy", "Doc", "Span"):
        first = list(islice(items := iter(source), 1))
        if first and (isinstance(first[0], str) or is_missing(first[0])):
            return Input(as_documents(chain(first, items)))
        source = source if isinstance(source, list | tuple) else chain(first, items)
    if (tokens := as_token_lists(source)) is not None:
        return Input(tokens=tokens)
    return Input(sentences=located_parses(source))


def _text(lines: Iterable[str], name: PathLike, skip_bad: bool) -> Input:
    first_line, lines = peek(lines, comment="#")
    if first_line and looks_like_conllu(name, first_line):
        return Input(sentences=map(in_own_text, parse_conllu(lines, name, skip_bad)))
    return Input([Document(None, checked_prose(name, lines))])


def _column(frame: Any, text_column: str | None, id_column: str | None) -> Any:
    """Return a data frame's texts, with their ids as the index."""
    wanted = (None if each is None else str(each) for each in (text_column, id_column))
    text, name = documents.column_places(
        "the data frame", None, [*map(str, frame.columns)], *wanted
    )
    texts = frame.iloc[:, text]
    return texts if name is None else texts.set_axis(frame.iloc[:, name])
