"""Word vector files: word2vec text and binary, GloVe, and fastText's `.vec`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from verbkern import progress
from verbkern.errors import VerbkernError, errors_at, file_error
from verbkern.formats import suffixes
from verbkern.formats.files import PathLike, as_text, read_bytes, write_text
from verbkern.parsing import load_spacy
from verbkern.vectors.word_vectors import WordVectors

_HEADER = re.compile(r"\s*(\d{1,12})\s+(\d{1,12})\s*")
_WORD = re.compile(r"[ \t]*([^ \t]+)[ \t]*")
_WORD_SPACE = re.compile(r"([^\t]+)\t[^\t]*\t[^\t]*\t([^\t]*,.*)", re.DOTALL)
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SPACY_NAME = re.compile(r"[a-z]{2,3}(_[a-z0-9]+){3,}")  # such as en_core_web_lg
_FASTTEXT_MODEL = b"\xba\x16\x4f\x2f"
_BATCH_LINES = 2_000


def load_vectors(source: Any) -> WordVectors:
    """Read word vectors from a file or a spaCy model.

    Parameters
    ----------
    source : str, path-like or spacy.Language
        A file of word2vec text or binary, GloVe, fastText's ``.vec`` or a KeLP word space, whose
        format is told from its content. Or a spaCy model: the loaded pipeline, its folder or its
        installed name.

    Returns
    -------
    WordVectors
        The vectors.

    Raises
    ------
    VerbkernError
        If the file is malformed, or the spaCy model has no vectors.
    """
    if hasattr(source, "vocab"):
        return vectors_from_spacy(source)
    if Path(source).is_dir() or (_SPACY_NAME.fullmatch(str(source)) and not Path(source).exists()):
        return vectors_from_spacy(load_spacy(str(source)))
    return _load_file(source)


def _load_file(path: PathLike) -> WordVectors:
    with read_bytes(path) as file:
        first_line, _, sample = file.peek(4096).partition(b"\n")
        if first_line.startswith(_FASTTEXT_MODEL):
            raise file_error(path, None, "this is a fastText model; give its .vec file instead")
        header = _HEADER.fullmatch(first_line.decode("latin-1"))
        if header and _CONTROL_BYTES.search(sample):
            words, matrix = _read_binary(path, file, int(header[1]), int(header[2]))
        else:
            with as_text(file) as text:
                words, matrix = _read_text(path, text)
    matrix.flags.writeable = False  # `WordVectors` does not copy a read-only array.
    with errors_at(path):
        return WordVectors(words, matrix)


def save_vectors(vectors: WordVectors, path: PathLike, word_space: bool = False) -> None:
    """Write word vectors as text, with six significant digits.

    Parameters
    ----------
    vectors : WordVectors
        The vectors.
    path : str or path-like
        The file to write.
    word_space : bool, default=False
        Write a KeLP word space, instead of word2vec's text format.

    Examples
    --------
    >>> vk.save_vectors(vk.WordVectors(["dog", "cat"], [[1, 0], [1, 1]]), "pets.txt")
    >>> vk.load_vectors("pets.txt")
    <WordVectors: 2 words, 2 dimensions>
    """
    suffixes.WORD_VECTORS.check(path)
    count, dimensions = len(vectors), vectors.matrix.shape[1]
    numbers = " %.6g" * dimensions + "\n"
    if word_space:
        numbers = "\t1.0\t0\t" + ",".join(["%.6g"] * dimensions) + "\n"
    with write_text(path) as out:
        out.write(f"{count} {dimensions}\n")
        for word, row in zip(vectors.words, vectors.rows, strict=True):
            out.write(word + numbers % tuple(vectors.matrix[row].tolist()))


def _read_binary(
    path: PathLike, file: IO[bytes], count: int, dimensions: int
) -> tuple[list[str], np.ndarray]:
    """Read word2vec's binary format, in which each word is followed by a space and its floats."""
    words: list[str] = []
    numbers, pending, start, size = bytearray(), b"", 0, 4 * dimensions
    file.readline()
    while len(words) < count:
        space = pending.find(b" ", start)
        if space < 0 or space + size >= len(pending):
            if not (more := file.read(max(2**20, len(pending) - start))):
                raise file_error(path, None, f"the file ends after {len(words)} of {count} vectors")
            pending, start = pending[start:] + more, 0
            continue
        # word2vec cuts long words at a fixed byte, even inside a character.
        words.append(pending[start:space].lstrip(b"\n").decode(errors="replace"))
        start = space + 1 + size
        numbers += pending[space + 1 : start]
    if not count or (pending[start:] + file.read(16)).strip():
        raise file_error(path, 1, f"the header's {count} vectors are not the whole file")
    return words, np.frombuffer(numbers, "<f4").reshape(count, dimensions)


def _read_text(path: PathLike, file: IO[str]) -> tuple[list[str], np.ndarray]:
    """Read a word and its numbers from each line, after an optional header of two counts."""
    words: list[str] = []
    numbers = bytearray()  # grows in place, where a list of batches would need joining
    with progress.task("Reading vectors") as advance:
        lines: Iterator[tuple[int, str]] = (
            (number, line) for number, line in enumerate(file, 1) if not line.isspace()
        )
        if (first := next(lines, None)) is None:
            raise file_error(path, None, "the file is empty")
        opening = [first, *islice(lines, 1)]
        lines = chain(opening[1:], lines)
        if _WORD_SPACE.match(opening[-1][1]):  # KeLP skips a line with no tab, such as its header
            rows = (
                (n, line) for n, line in chain([first], lines) if "\t" in line or n != opening[0][0]
            )
            lines = ((n, _plain_line(line)) for n, line in rows)
            first = next(lines)
        if header := _HEADER.fullmatch(first[1]):
            dimensions = int(header[2])
        else:
            dimensions, lines = len(first[1].split()) - 1, chain([first], lines)
        if dimensions < 1:
            raise file_error(path, first[0], "expected a word and its numbers, divided by spaces")
        while batch := list(islice(lines, _BATCH_LINES)):
            batch_words, matrix = _parse_batch(path, batch, dimensions)
            words += batch_words
            numbers += matrix.tobytes()
            advance(len(batch))
    if header and (len(words) != int(header[1]) or not words):
        cause = f"the header announces {header[1]} vectors, but the file has {len(words)}"
        raise file_error(path, first[0], cause)
    return words, np.frombuffer(numbers, np.float32).reshape(-1, dimensions)


def _plain_line(line: str) -> str:
    """Turn a line of a KeLP word space into one of GloVe."""
    found = _WORD_SPACE.match(line)
    return f"{found[1]} {found[2].replace(',', ' ')}" if found else line


def _parse_batch(
    path: PathLike, batch: list[tuple[int, str]], dimensions: int
) -> tuple[list[str], np.ndarray]:
    """Parse numbered lines quickly with NumPy or, if some line is irregular, one by one."""
    parts = [_WORD.split(line, maxsplit=1)[1:] for _, line in batch]
    if all(numbers.strip() for _, numbers in parts):
        try:
            matrix = np.loadtxt([numbers for _, numbers in parts], np.float32, None, ndmin=2)
        except ValueError:
            pass
        else:
            if matrix.shape == (len(batch), dimensions):
                return [word for word, _ in parts], matrix
    words, rows = zip(*(_parse_line(path, *line, dimensions) for line in batch), strict=True)
    with np.errstate(over="ignore"):
        return list(words), np.array(rows, np.float32)


def _parse_line(path: PathLike, number: int, line: str, dimensions: int) -> tuple[str, list[float]]:
    fields = re.split(r"[ \t]+", line.strip(" \t\n"))
    word, values = fields[:-dimensions], _numbers(fields[-dimensions:])
    # A word may hold spaces, as some of GloVe's do, but cannot end in a number.
    if not word or (len(word) > 1 and _numbers(word[-1:])):
        cause = f"{fields[0][:40]!r} has {len(fields) - 1} numbers, but a vector needs {dimensions}"
        raise file_error(path, number, cause)
    if not values:
        wrong = next(field for field in fields[-dimensions:] if not _numbers([field]))
        raise file_error(path, number, f"{wrong[:40]!r} is not a number")
    return " ".join(word), values


def _numbers(fields: Iterable[str]) -> list[float]:
    try:
        return list(map(float, fields))
    except ValueError:
        return []


def vectors_from_spacy(nlp: Any) -> WordVectors:
    """Take a spaCy model's vectors under lower-case words, since trees hold lower-case lemmas."""
    table, strings = nlp.vocab.vectors, nlp.vocab.strings
    rows: dict[str, int] = {}
    for key, row in table.key2row.items():
        word = strings[key]
        if word == word.lower() or word.lower() not in rows:
            rows[word.lower()] = row
    if not rows:
        raise VerbkernError("this spaCy model has no word vectors; those named _md and _lg do")
    used, row_of_word = np.unique(list(rows.values()), return_inverse=True)
    return WordVectors(list(rows), table.data[used], row_of_word)
