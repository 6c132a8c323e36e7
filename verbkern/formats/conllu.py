"""Reading and writing CoNLL-U.

The `conllu` library finds the sentences and parses IDs, heads and comments. It accepts wrong column
counts, stray IDs, bad heads and cycles in silence, so this module checks for those. It works a
column at a time, and parses each distinct head once, because that is several times faster than
building the library's token objects.
"""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import itemgetter
from typing import NoReturn, TextIO, cast

import conllu
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_id_value, parse_int_value, parse_pair_value

from verbkern import progress
from verbkern.errors import VerbkernError, VerbkernWarning, file_error
from verbkern.formats.files import PathLike, peek_text
from verbkern.syntax.sentence import NO_HEAD, Sentence
from verbkern.syntax.tags import EMPTY

# This limit keeps the tree of a whole sentence within the limit on a tree's nodes.
MAX_TOKENS = 5_000

_REQUIRED = ("id", "form", "head", "deprel")
_TOKEN_LINE = re.compile(r"\d[-.\d]*(\t[^\t]*){3}|1(-\d+)?( +\S+){5} +(\d+|_)( +\S+){3}$")
# A longer block is refused at once, so that a file with no blank lines cannot fill the memory.
_MOST_LINES = 20 * MAX_TOKENS
_USUAL_IDS = list(map(str, range(1, 1000)))

# For each token, the MISC keys to set. None removes a key.
Marks = Mapping[int, Mapping[str, str | None]]


class BadSentences:
    """Handles a file's malformed sentences: raises at the first, or skips and counts them."""

    def __init__(self, path: PathLike, skip: bool) -> None:
        self._path, self._skip = path, skip
        self._skipped, self._first = 0, ""

    def meet(self, line: int, cause: str) -> None:
        """Raise an error for the malformed sentence at `line`, or count it as skipped."""
        if not self._skip:
            raise file_error(self._path, line, cause) from None
        self._skipped, self._first = self._skipped + 1, self._first or f"line {line}: {cause}"

    def finish(self, good: int) -> None:
        """Warn of skipped sentences. Raise if they outnumber the `good` ones, or none is good."""
        if not good:
            cause = f"no sentence is well-formed ({self._first})" if self._skipped else None
            raise file_error(self._path, None, cause or "the file holds no sentence")
        counts = f"{self._skipped:,} of {self._skipped + good:,} sentences"
        if self._skipped > good:
            cause = f"{counts} are malformed, so the file has another format ({self._first})"
            raise file_error(self._path, None, cause)
        if self._skipped:
            message = f"{self._path}: skipped {counts}; the first is at {self._first}"
            warnings.warn(message, VerbkernWarning, stacklevel=3)


@dataclass(frozen=True, slots=True, repr=False)
class ConlluSentence(Sentence):
    """A sentence that keeps its own lines, so that it can be written back as it was."""

    block: str = ""
    fields: Sequence[str] = DEFAULT_FIELDS

    def comment(self, key: str) -> str | None:
        """Return the value of the comment ``# key = value``.

        Parameters
        ----------
        key : str
            The comment's key, such as ``"sent_id"``.

        Returns
        -------
        str or None
            The value, or None if the sentence has no such comment.
        """
        return _metadata(line for line in self.block.split("\n") if line[:1] == "#").get(key)


def _metadata(comments: Iterable[str]) -> dict[str, str | None]:
    return dict(parse_pair_value(line[1:]) for line in comments)


class BadRow(Exception):
    """A malformed token line. The arguments are its index among the token lines, and the cause."""


def looks_like_conllu(path: PathLike, first_line: str) -> bool:
    """Tell CoNLL-U, even if malformed, from plain text, by its name or its first token line."""
    return bool(
        re.search(r"\.conll\w*(\.gz)?$", str(path).lower()) or _TOKEN_LINE.match(first_line)
    )


def read_sentences(path: PathLike, *, skip_bad: bool = False) -> list[ConlluSentence]:
    """Read the sentences of a CoNLL-U file.

    Parameters
    ----------
    path : str or path-like
        A UTF-8 file of parsed sentences. It is gzipped if its name ends in ``.gz``.
    skip_bad : bool, default=False
        Leave out malformed sentences with a warning, and do not raise an error at the first.

    Returns
    -------
    list of Sentence
        The sentences. Multiword tokens and empty nodes do not count among their tokens.

    Raises
    ------
    VerbkernError
        If the file holds no sentence, or a malformed one; the message gives the line. With
        `skip_bad`, only if it holds no good sentence, or more bad ones than good.

    Examples
    --------
    >>> vk.read_sentences("train.conllu")[0].forms[:3]
    ('The', 'judge', 'ordered')
    """
    with peek_text(path) as (_, lines):
        return list(parse_conllu(lines, path, skip_bad))


def parse_conllu(
    lines: Iterable[str],
    path: PathLike,
    skip_bad: bool,
    check_misc: Callable[[str, int], object] | None = None,
) -> Iterator[ConlluSentence]:
    """Yield the sentences in some lines of CoNLL-U. `path` names the file in error messages.

    `check_misc` is called with each MISC value and the number of tokens in its sentence. If it
    raises `VerbkernError`, the sentence counts as malformed.
    """
    fields: Sequence[str] = DEFAULT_FIELDS
    found, held, bad_sentences = 0, "", BadSentences(path, skip_bad)
    for first_line, block in progress.track(numbered_blocks(lines, path), "Reading sentences"):
        block_lines = block.split("\n")
        comments = [line for line in block_lines if line[0] == "#"]
        metadata = _metadata(comments)
        if declared := metadata.get("global.columns"):
            fields = tuple(declared.lower().split())
            if missing := [name.upper() for name in _REQUIRED if name not in fields]:
                raise file_error(path, first_line, f"global.columns lacks {', '.join(missing)}")
        if len(comments) == len(block_lines):
            held += block + "\n\n"
            continue
        try:
            columns = word_columns(
                [line for line in block_lines if line[0] != "#"], fields, check_misc
            )
        except BadRow as bad:
            numbers = [n for n, line in enumerate(block_lines, first_line) if line[0] != "#"]
            bad_sentences.meet(numbers[bad.args[0]], bad.args[1])
            continue
        origin = f"{path}, line {first_line}"
        yield ConlluSentence(*columns, metadata.get("constituency"), origin, held + block, fields)
        found, held = found + 1, ""
    bad_sentences.finish(found)


def numbered_blocks(lines: Iterable[str], path: PathLike) -> Iterator[tuple[int, str]]:
    """Yield each block of lines between blank lines, as (number of its first line, text)."""
    last_filled = 0

    def trimmed() -> Iterator[str]:
        nonlocal last_filled
        last_blank = 0
        for number, line in enumerate(lines, 1):
            # A file that was joined from several can have byte order marks on any line.
            if text := line.strip(" \t\r\n\ufeff"):
                last_filled = number
            else:
                last_blank = number
            if number - last_blank > _MOST_LINES:
                cause = f"no blank line ends this sentence, and the limit is {MAX_TOKENS:,} tokens"
                raise file_error(path, last_blank + 1, cause)
            yield text + "\n"

    for block in conllu.parse_sentences(cast(TextIO, trimmed())):
        yield last_filled - block.count("\n"), block


def split_columns(line: str) -> list[str]:
    """Split at tabs or, in a line typed without any, at spaces."""
    return line.split("\t") if "\t" in line else line.split()


def word_columns(
    lines: list[str], fields: Sequence[str], check_misc: Callable[[str, int], object] | None = None
) -> tuple[
    Sequence[str], Sequence[str], Sequence[str], Sequence[str], Sequence[int], Sequence[str],
    Sequence[str],
]:  # fmt: skip
    """Check a sentence's token lines, and return the first seven fields of a `Sentence`."""
    if len(lines) > MAX_TOKENS:
        raise BadRow(0, f"the sentence has more than the limit of {MAX_TOKENS:,} tokens")
    width, joined = len(fields), "\t".join(lines)
    cells = joined.split("\t")
    columns = {name: cells[place::width] for place, name in enumerate(fields)}
    numbers: Sequence[int] = range(len(lines))
    # If slicing the cells gives the IDs 1, 2, 3, ..., every line has the right number of columns,
    # so the slower check of each line is not needed.
    is_usual = len(cells) == width * len(lines) and columns["id"] == _USUAL_IDS[: len(lines)]
    if not is_usual or " " in joined or "\t\t" in joined:
        rows = [_tidy_row(number, line, width) for number, line in enumerate(lines)]
        numbers = _word_rows([row[fields.index("id")] for row in rows])
        columns = {name: [rows[n][place] for n in numbers] for place, name in enumerate(fields)}
    heads = tuple(map(_head, columns["head"]))
    if min(heads) < NO_HEAD or max(heads) >= len(heads) or _never_rooted(heads):
        _refuse_heads(heads, columns["head"], numbers)
    absent = (EMPTY,) * len(heads)
    forms, lemmas, upos, xpos, relations, misc = (
        tuple(map(sys.intern, columns.get(name, absent)))
        for name in ("form", "lemma", "upos", "xpos", "deprel", "misc")
    )
    if check_misc:
        for number, value in zip(numbers, misc, strict=True):
            try:
                check_misc(value, len(forms))
            except VerbkernError as error:
                raise BadRow(number, str(error)) from None
    return forms, lemmas, upos, xpos, heads, relations, misc


def _tidy_row(number: int, line: str, width: int) -> list[str]:
    """Split a token line into `width` cells, with `_` for an empty one, or raise `BadRow`."""
    row = split_columns(line)
    if len(row) != width:
        hint = ""
        if not row[0][:1].isdigit():
            hint = "; this is not CoNLL-U, which `verbkern parse` makes from text"
        elif len(row) > width == 10:
            hint = "; `verbkern import propbank` converts columns of predicates"
        raise BadRow(
            number, f"expected {width} columns divided by tabs, but found {len(row)}{hint}"
        )
    return [value.strip(" ") or EMPTY for value in row]


def _word_rows(ids: list[str]) -> Sequence[int]:
    """Return the rows that are words, and not multiword tokens or empty nodes."""
    if ids == _USUAL_IDS[: len(ids)]:
        return range(len(ids))
    words: list[int] = []
    for number, text in enumerate(ids):
        try:
            parsed = parse_id_value(text[:20])
        except ParseException:
            raise BadRow(number, f"{text[:40]!r} is not a token ID") from None
        if isinstance(parsed, tuple):
            continue
        if parsed != len(words) + 1:
            hint = "; is a blank line missing before it?" if parsed == 1 else ""
            raise BadRow(number, f"expected the ID {len(words) + 1}, but found {text}{hint}")
        words.append(number)
    if not words:
        raise BadRow(0, "the sentence has no words")
    return words


@lru_cache(4096)
def _head(text: str) -> int:
    """Return a head counted from 0, or a number under NO_HEAD if there is no valid one."""
    try:
        head = parse_int_value(text[:20])
    except ParseException:
        head = None
    return NO_HEAD - 1 if head is None else head - 1


def _never_rooted(heads: Sequence[int]) -> Sequence[int]:
    """Return where following the heads leads from each token, or () if there is no cycle.

    A path leads to NO_HEAD or to a token on a cycle. Each round doubles the number of steps taken,
    so a sentence of n tokens needs only about log n rounds.
    """
    ahead = (*heads, NO_HEAD)
    for _ in range(len(heads).bit_length() + 1):
        ahead = itemgetter(*ahead)(ahead)
        if ahead.count(NO_HEAD) == len(ahead):
            return ()
    return ahead


def _refuse_heads(heads: Sequence[int], texts: Sequence[str], rows: Sequence[int]) -> NoReturn:
    """Raise `BadRow` for a head that is missing, out of range or part of a cycle."""
    for row, head, text in zip(rows, heads, texts, strict=True):
        if text == EMPTY:
            raise BadRow(row, "the token has no HEAD; verbkern needs parsed sentences")
        if not NO_HEAD <= head < len(heads):
            raise BadRow(row, f"HEAD is {text[:40]!r}, out of the range 0 to {len(heads)}")
    token = min(set(_never_rooted(heads)) - {NO_HEAD})
    raise BadRow(rows[token], f"token {token + 1} is its own ancestor: the heads form a cycle")


def marked_misc(misc: str, marks: Mapping[str, str | None]) -> str:
    """Set keys in a MISC value. Its other items keep their text and their order."""
    for key, value in marks.items():
        if "=" in key or any(character in f"{key}{value}" for character in "|\t\r\n"):
            raise VerbkernError(f"{key}={value!r} cannot be written in CoNLL-U's MISC column")
    items, left = [], dict(marks)
    for item in [] if misc.strip() in (EMPTY, "") else misc.split("|"):
        key = item.partition("=")[0].strip()
        if key not in marks:
            items.append(item)
        elif (value := left.pop(key, None)) is not None:
            items.append(f"{key}={value}")
    items += [f"{key}={value}" for key, value in left.items() if value is not None]
    return "|".join(items) or EMPTY


def format_sentence(sentence: Sentence, marks: Marks | None = None, **comments: str) -> str:
    """Return a sentence as CoNLL-U, with `marks` set in MISC and a blank line at the end.

    A sentence that was read from CoNLL-U keeps its own lines, and `comments` is then ignored.
    """
    marks = marks or {}
    if isinstance(sentence, ConlluSentence):
        return "\n".join(_marked_lines(sentence, marks) if marks else [sentence.block]) + "\n\n"
    comments.setdefault("text", sentence.text())
    if sentence.constituency:
        comments["constituency"] = sentence.constituency
    lines = [f"# {key} = {' '.join(value.split())}" for key, value in comments.items()]
    for token, form in enumerate(sentence.forms):
        misc = (
            marked_misc(sentence.misc[token], marks[token])
            if token in marks
            else sentence.misc[token]
        )
        lines.append(
            f"{token + 1}\t{form}\t{sentence.lemmas[token]}\t{sentence.upos[token]}\t"
            f"{sentence.xpos[token]}\t_\t{sentence.heads[token] + 1}\t"
            f"{sentence.relations[token]}\t_\t{misc}"
        )
    return "\n".join(lines) + "\n\n"


def with_comments(sentence: ConlluSentence, comments: Mapping[str, str]) -> ConlluSentence:
    """Return a copy of a sentence with these comments set. New ones go after the others."""
    lines, new = sentence.block.split("\n"), {k: f"# {k} = {v}" for k, v in comments.items()}
    kept = [new.pop(line[1:].partition("=")[0].strip(), line) for line in lines if line[:1] == "#"]
    tokens = [line for line in lines if line[:1] != "#"]
    return replace(sentence, block="\n".join([*kept, *new.values(), *tokens]))


def _marked_lines(sentence: ConlluSentence, marks: Marks) -> list[str]:
    """Return the sentence's own lines, with `marks` set in their MISC column."""
    if "misc" not in sentence.fields:
        raise VerbkernError(f"{sentence.origin}: global.columns has no MISC column for the labels")
    id_column, misc_column = sentence.fields.index("id"), sentence.fields.index("misc")
    by_id = {str(token + 1): values for token, values in marks.items()}
    lines = sentence.block.split("\n")
    for number, line in enumerate(lines):
        if line[:1] not in "#" and (row := split_columns(line))[id_column].strip() in by_id:
            row[misc_column] = marked_misc(row[misc_column], by_id[row[id_column].strip()])
            lines[number] = "\t".join(row)
    return lines
