"""Opening files: plain or gzipped text to read, and all-or-nothing writing."""

from __future__ import annotations

import gzip
import io
import os
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, cast

from verbkern.errors import file_error

PathLike = str | os.PathLike[str]

STANDARD_INPUT, STANDARD_OUTPUT = Path("/dev/stdin"), Path("/dev/stdout")

_DESCRIPTOR_FOLDERS = Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd")
_partial_files: set[Path] = set()


def is_gzipped(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def _open(path: PathLike, mode: str) -> IO[bytes]:
    """Open a file. A standard stream is opened by its descriptor, as it may be a socket."""
    descriptor = {STANDARD_INPUT: 0, STANDARD_OUTPUT: 1}.get(Path(path))
    if descriptor is None:
        return Path(path).open(mode)
    return open(descriptor, mode, closefd=False)


@contextmanager
def read_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """Open a plain or gzipped file, and report bad gzip data or bad UTF-8 with its name."""
    try:
        with gzip.open(path) if is_gzipped(path) else _open(path, "rb") as file:
            yield cast(io.BufferedReader, file)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise file_error(path, None, f"damaged, or not a gzip file ({error})") from None
    except UnicodeDecodeError:
        raise file_error(path, None, "not UTF-8 text; save it as UTF-8") from None


def as_text(file: io.BufferedReader) -> IO[str]:
    return io.TextIOWrapper(file, encoding="utf-8-sig")


@contextmanager
def read_text(path: PathLike) -> Iterator[IO[str]]:
    with read_bytes(path) as file, as_text(file) as text:
        yield text


def peek(lines: Iterable[str], comment: str = "\n") -> tuple[str, Iterator[str]]:
    """Return the first line that is not blank or a comment, and an iterator over all the lines.

    If there are only comments, the last one stands for the first line. By default no line counts as
    a comment.
    """
    lines, seen, first = iter(lines), [], ""
    for line in lines:
        seen.append(line)
        first = line.strip(" \t\r\n\ufeff") or first
        if first.strip() and not first.startswith(comment):
            break
    return first.strip(), chain(seen, lines)


@contextmanager
def peek_text(path: PathLike, comment: str = "\n") -> Iterator[tuple[str, Iterator[str]]]:
    """Open a text file, and yield its first line of content and all its lines, as `peek` does.

    Readers use this to tell a file's format without opening it twice, which a pipe does not allow.
    An empty file is refused.
    """
    with read_text(path) as file:
        first, lines = peek(file, comment)
        if not first:
            raise file_error(path, None, "the file is empty")
        yield first, lines


def is_stream(path: PathLike) -> bool:
    """Tell whether a path is a device or a pipe. /dev/stdout counts even if it is redirected."""
    is_special = Path(path).exists() and not Path(path).is_file()
    return is_special or Path(path).absolute().parent in _DESCRIPTOR_FOLDERS


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds."""
    if is_stream(path):
        yield Path(path)
        return
    final = Path(path).resolve()
    partial = final.with_name(f".{final.name[:100]}.{secrets.token_hex(4)}.partial")
    _partial_files.add(partial)
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        if final.exists():
            shutil.copymode(final, partial)
        partial.replace(final)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
        _partial_files.discard(partial)


def discard_partial_files() -> None:
    """Delete the unfinished files of `replacing`, before an exit that skips `finally` blocks."""
    for partial in list(_partial_files):
        partial.unlink(missing_ok=True)


@contextmanager
def write_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file that appears only once it is complete. A name in `.gz` is compressed."""
    with replacing(path) as partial, _open(partial, "ab" if is_stream(path) else "wb") as file:
        if is_gzipped(path):
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as zipped:
                yield cast(IO[bytes], zipped)
        else:
            yield file


@contextmanager
def write_text(path: PathLike) -> Iterator[IO[str]]:
    with write_bytes(path) as file, io.TextIOWrapper(file, "utf-8", newline="\n") as text:
        yield text
