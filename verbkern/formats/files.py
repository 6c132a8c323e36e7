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
    """Open a file. A standard stream may be a socket, which only its descriptor reaches."""
    descriptor = {STANDARD_INPUT: 0, STANDARD_OUTPUT: 1}.get(Path(path))
    if descriptor is None:
        return Path(path).open(mode)
    return open(descriptor, mode, closefd=False)


@contextmanager
def read_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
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
    """Return the first line of content, or else the last comment, and all the lines."""
    lines, seen, first = iter(lines), [], ""
    for line in lines:
        seen.append(line)
        first = line.strip(" \t\r\n\ufeff") or first
        if first.strip() and not first.startswith(comment):
            break
    return first.strip(), chain(seen, lines)


@contextmanager
def peek_text(path: PathLike, comment: str = "\n") -> Iterator[tuple[str, Iterator[str]]]:
    """Yield what `peek` finds in a file that is not empty. A pipe cannot be read twice."""
    with read_text(path) as file:
        first, lines = peek(file, comment)
        if not first:
            raise file_error(path, None, "the file is empty")
        yield first, lines


def is_stream(path: PathLike) -> bool:
    """Tell a device or a pipe. /dev/stdout is one even where the shell has sent it to a file."""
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
    """Remove what is being written, before an exit that runs no `finally` block."""
    for partial in list(_partial_files):
        partial.unlink(missing_ok=True)


@contextmanager
def write_bytes(path: PathLike) -> Iterator[IO[bytes]]:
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
