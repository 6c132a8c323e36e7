"""A model file's container: a zip of versioned JSON and plain `.npy` arrays, never a pickle."""

from __future__ import annotations

import io
import json
import math
import zipfile
import zlib
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO, Annotated, Any, NamedTuple, NoReturn, TypeVar, get_type_hints

import msgspec
import numpy as np

from verbkern.errors import VerbkernError, file_error
from verbkern.formats.files import PathLike, is_gzipped, read_bytes, write_bytes

Record = TypeVar("Record")

# Types for the fields of a stored record. `Archive.value` checks their ranges.
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Weight = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=1e12)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Scalar = str | int | float | bool | None

FORMAT, VERSION = "verbkern-model", 2
_HEADER = "model.json"
_GZIP_MAGIC = b"\x1f\x8b"
# What zipfile, json and NumPy raise on bytes that are not what they should be.
_UNREADABLE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, KeyError, ValueError, RuntimeError,
    OverflowError, TokenError,
)  # fmt: skip


class Archive(NamedTuple):
    """A model, or a part of one, as a JSON header and named arrays.

    A file may be damaged, so the methods that read a value check it, and raise `VerbkernError`.
    """

    header: dict[str, Any]
    arrays: Mapping[str, np.ndarray]
    vectors: Any = None  # word vectors that an enclosing model has stored for all its parts

    def with_parts(self, parts: Mapping[str, Archive]) -> Archive:
        """Nest other archives in this one, each under its name."""
        header = self.header | {name: part.header for name, part in parts.items()}
        nested = {
            f"{name}/{key}": array
            for name, part in parts.items()
            for key, array in part.arrays.items()
        }
        return Archive(header, {**self.arrays, **nested})

    def part(self, name: str) -> Archive:
        """Return a nested archive. Its header is not a copy, so changes reach this one too."""
        require(isinstance(self.header.get(name), dict), f"it lacks the part {name}")
        inside = {key: array for key, array in self.arrays.items() if key.startswith(f"{name}/")}
        arrays = {key[len(name) + 1 :]: array for key, array in inside.items()}
        return Archive(self.header[name], arrays, self.vectors)

    def value(self, name: str, kind: Any) -> Any:
        """Return an item of the header, which must have the type `kind`."""
        require(name in self.header, f"it lacks {name}")
        try:
            return msgspec.convert(self.header[name], kind)
        except msgspec.ValidationError as error:
            raise VerbkernError(f"in {name}: {error}") from None

    def record(self, name: str, kind: type[Record]) -> Record:
        """Return a named tuple or dataclass. Every field must be stored, as defaults may change."""
        part, fields = self.part(name), get_type_hints(kind, include_extras=True)
        return kind(**{field: part.value(field, hint) for field, hint in fields.items()})

    def optional_record(self, name: str, kind: type[Record]) -> Record | None:
        """Return a record, or None where the file has null."""
        return None if self.value(name, Any) is None else self.record(name, kind)

    def array(self, name: str, *dtypes: type, ndim: int = 1) -> np.ndarray:
        """Return an array, which must be finite and have one of these types."""
        require(name in self.arrays, f"it lacks the array {name}")
        array = self.arrays[name]
        require(array.dtype in dtypes and array.ndim == ndim, f"{name} has the wrong type or shape")
        require(array.dtype.kind != "f" or _is_finite(array), f"{name} is not finite")
        return array


def _is_finite(array: np.ndarray) -> bool:
    if array.dtype != np.float16:
        return bool(np.isfinite(array).all())
    # NumPy is slow on float16. Apart from the sign, its bits are ordered as its size is.
    bits = array.view(np.int16).ravel()
    return all(
        (part & 0x7FFF).max(initial=0) < 0x7C00
        for part in np.array_split(bits, len(bits) // 2**17 + 1)
    )


def require(holds: object, cause: str) -> None:
    """Raise `VerbkernError(cause)` unless `holds`, which is true of every undamaged file."""
    if not holds:
        raise VerbkernError(cause)


@contextmanager
def reported_as_damage(path: PathLike) -> Iterator[None]:
    """Report any `VerbkernError` in this context as damage to the file at `path`.

    Other exceptions pass through, since they point to a bug and not to the file.
    """
    try:
        yield
    except VerbkernError as error:
        cause = f"the model is damaged ({str(error)[:200]}); copy or fit it again"
        raise file_error(path, None, cause) from None


@contextmanager
def _opened(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file that may be gzipped. A plain model may have a name that ends in `.gz`."""
    with Path(path).open("rb") as file:
        if not (is_gzipped(path) and file.peek(2).startswith(_GZIP_MAGIC)):
            yield file
            return
    with read_bytes(path) as unzipped:
        yield unzipped


def is_archive(path: PathLike) -> bool:
    """Tell whether a file is a model, even a truncated one, by its zip's first member's name."""
    with _opened(path) as file:
        # In a zip file, a member's name follows a header of 30 bytes.
        return file.read(30 + len(_HEADER))[30:] == _HEADER.encode()


def write_archive(path: PathLike, kind: str, archive: Archive) -> None:
    """Write a model file, whole or not at all. Equal models give equal files."""
    header = dict(format=FORMAT, version=VERSION, kind=kind, **archive.header)  # No key may repeat.
    text = json.dumps(header, allow_nan=False, default=np.generic.item)
    with write_bytes(path) as file, zipfile.ZipFile(_Unseekable(file), "w") as zipped:
        # A ZipInfo made from a name alone has a fixed date, which keeps the bytes reproducible.
        zipped.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in archive.arrays.items():
            with zipped.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), (1, 0), False)


class _Unseekable(io.BufferedIOBase):
    """Hides `seek`, so that zipfile writes strictly in order, as a pipe or a gzip stream needs."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, data: Any) -> int:
        return self._file.write(data)


def read_archive(path: PathLike, only: Container[str] | None = None) -> Archive:
    """Read a file of this format version or an older one, and check every member's CRC.

    `only` names the arrays to read, if not all are needed.
    """
    if not is_archive(path):
        cause = "models come before inputs, and `fit` or `roles fit` makes one"
        raise file_error(path, None, f"not a verbkern model; {cause}")
    with _opened(path) as file, reported_as_damage(path):
        try:
            size, zipped = file.seek(0, io.SEEK_END), zipfile.ZipFile(file)
            stored = all(member.compress_type == zipfile.ZIP_STORED for member in zipped.infolist())
            require(stored, "it was compressed again")
            header = json.loads(zipped.read(_HEADER), parse_constant=_refuse_constant)
            require(isinstance(header, dict) and header.get("format") == FORMAT, "unknown format")
            is_known = Archive(header, {}).value("version", Count) <= VERSION
            members = [name for name in zipped.namelist() if name != _HEADER and is_known]
            members = [name for name in members if only is None or name[:-4] in only]
            arrays = {name[:-4]: _read_array(zipped, name, size) for name in members}
        except _UNREADABLE as error:
            raise VerbkernError("it is cut short" if "not a zip" in str(error) else error) from None
    if not is_known:
        cause = f"the model has format version {header['version']}, and this verbkern reads"
        raise file_error(path, None, f"{cause} up to {VERSION}; upgrade verbkern")
    return Archive(header, arrays)


def _refuse_constant(name: str) -> NoReturn:
    """Refuse NaN and Infinity, which Python's JSON reader accepts but no model holds."""
    raise VerbkernError(f"it holds {name}")


def _read_array(zipped: zipfile.ZipFile, name: str, file_size: int) -> np.ndarray:
    """Read one `.npy` member of the zip.

    The bytes are read before the array's header is believed. That checks the CRC, and a damaged
    shape cannot cause a huge allocation.
    """
    with zipped.open(name) as member:
        content, size = np.empty(min(zipped.getinfo(name).file_size, file_size), np.uint8), 0
        while chunk := member.read(2**18):  # Pieces this small stay in the CPU's cache.
            content[size : (size := size + len(chunk))] = np.frombuffer(chunk, np.uint8)
    require(size == len(content), f"{name} is cut")
    opening = io.BytesIO(content[: 2**16 + 10].tobytes())
    np.lib.format.read_magic(opening)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(opening)
    size = len(content) - opening.tell()
    require(not fortran_order and size == math.prod(shape) * dtype.itemsize, f"{name} is cut")
    return np.frombuffer(content, dtype, offset=opening.tell()).reshape(shape)
