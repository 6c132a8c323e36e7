"""A model file's container: a zip of versioned JSON and plain `.npy` arrays, never a pickle."""

from __future__ import annotations

import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from verbkern.errors import file_error
from verbkern.formats.files import PathLike, replacing

FORMAT, VERSION = "verbkern-model", 1
_HEADER = "model.json"


class Archive(NamedTuple):
    header: dict[str, Any]
    arrays: Mapping[str, np.ndarray]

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
        inside = {key: array for key, array in self.arrays.items() if key.startswith(f"{name}/")}
        return Archive(
            self.header[name], {key[len(name) + 1 :]: array for key, array in inside.items()}
        )

    def array(self, name: str, dtype: type, ndim: int = 1) -> np.ndarray:
        array = self.arrays[name]
        require(array.dtype == dtype and array.ndim == ndim, f"{name} has the wrong type or shape")
        require(array.dtype.kind != "f" or np.isfinite(array).all(), f"{name} is not finite")
        return array

    def strings(self, name: str) -> list[str]:
        values = self.header[name]
        require(isinstance(values, list) and set(map(type, values)) <= {str}, f"{name} is not text")
        return values


def require(holds: object, cause: str) -> None:
    """Check something that an undamaged file guarantees."""
    if not holds:
        raise ValueError(cause)


def is_archive(path: PathLike) -> bool:
    """Tell a model, even one cut short, by the name of its zip's first member."""
    with Path(path).open("rb") as file:
        return file.read(30 + len(_HEADER))[30:] == _HEADER.encode()


def write_archive(path: PathLike, kind: str, archive: Archive) -> None:
    header = {"format": FORMAT, "version": VERSION, "kind": kind, **archive.header}
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as zipped:
        # A bare ZipInfo has a fixed date, so that equal models are equal files.
        text = json.dumps(header, allow_nan=False, default=np.generic.item)
        zipped.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in archive.arrays.items():
            with zipped.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), (1, 0), False)


@contextmanager
def read_archive(path: PathLike) -> Iterator[Archive]:
    """Yield a file's contents. Whatever then proves missing or malformed is reported as damage."""
    if not is_archive(path):
        raise file_error(
            path,
            None,
            "not a verbkern model; models come before inputs, and `fit` or `roles fit` makes one",
        )
    with Path(path).open("rb") as file:
        with _as_damage(path):
            zipped = zipfile.ZipFile(file)
            stored = all(member.compress_type == zipfile.ZIP_STORED for member in zipped.infolist())
            require(stored, "it was compressed again")
            header = json.loads(zipped.read(_HEADER))
            require(header["format"] == FORMAT and header["version"] >= 1, "unknown format")
        if header["version"] > VERSION:
            cause = f"the model has format version {header['version']}, and this verbkern reads"
            raise file_error(path, None, f"{cause} up to {VERSION}; upgrade verbkern")
        with _as_damage(path):
            members = [name for name in zipped.namelist() if name != _HEADER]
            yield Archive(header, {name[:-4]: _read_array(zipped, name) for name in members})


def _read_array(zipped: zipfile.ZipFile, name: str) -> np.ndarray:
    """Read to the member's end, which checks its CRC, and allocate only what is really there."""
    with zipped.open(name) as member:
        np.lib.format.read_magic(member)
        shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(member)
        data = bytearray()
        while chunk := member.read(2**22):
            data += chunk
    require(not fortran_order and len(data) == math.prod(shape) * dtype.itemsize, f"{name} is cut")
    return np.frombuffer(data, dtype).reshape(shape)


@contextmanager
def _as_damage(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (
        ArithmeticError, AttributeError, EOFError, LookupError, OSError, RuntimeError, TypeError,
        ValueError, zipfile.BadZipFile, zlib.error,
    ) as error:  # fmt: skip
        cause = "it is cut short" if "not a zip" in str(error) else str(error)[:200]
        raise file_error(
            path, None, f"the model is damaged ({cause}); copy or fit it again"
        ) from None
