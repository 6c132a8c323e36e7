"""Write a Gram matrix of any size to a `.npy` file, square by square, with resumption."""

from __future__ import annotations

import hashlib
import io
import json
import math
import os
import shutil
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

import numpy as np

from verbkern.errors import VerbkernError, file_error
from verbkern.formats import suffixes
from verbkern.formats.files import PathLike, is_stream, write_bytes, write_text
from verbkern.kernels.blocks import SIDE, Blocks, Corner, on_cluster, whole_matrix
from verbkern.kernels.engine.gram import FLOAT32_RANGE
from verbkern.kernels.engine.matching import with_unit_vectors
from verbkern.kernels.similarity import lookup_for
from verbkern.kernels.tree import TreeKernel
from verbkern.syntax.tree import Tree

_LEAST_MEMORY = 2**20
# The memory that each value of a square costs. It allows for two squares at once (one computed
# while one is written), a mirror image, and the engine's working memory.
_BYTES_FOR_EACH_VALUE = 32
_SECONDS_BETWEEN_RECORDS = 2.0


def write_gram(
    kernel: TreeKernel,
    X: Sequence[Tree],
    Y: Sequence[Tree] | None,
    path: PathLike,
    memory: float = 2**30,
) -> None:
    """Write a Gram matrix to a ``.npy`` file, even if it is too large for memory.

    A large matrix is written square by square to ``PATH.unfinished``, which is renamed when it is
    whole. If that is interrupted, a second call with the same trees and settings goes on from where
    the first one stopped.

    Parameters
    ----------
    kernel : TreeKernel
        The kernel.
    X : sequence of Tree or str
        The trees of the rows.
    Y : sequence of Tree or str, or None
        The trees of the columns. None gives the symmetric matrix of `X`.
    path : str or path-like
        The file to write. ``numpy.load(path, mmap_mode="r")`` reads it without loading it whole.
    memory : float, default=2**30
        About how many bytes to use, beyond the trees themselves; at least 2**20.

    Raises
    ------
    VerbkernError
        If an unfinished file was started with other trees or settings, or if a large matrix does
        not fit on the disk or is to go to a gzipped file or a stream.

    Examples
    --------
    >>> import numpy as np
    >>> vk.write_gram(vk.TreeKernel(), ["(a(b))", "(a(c))"], None, "gram.npy")
    >>> np.load("gram.npy").shape
    (2, 2)
    """
    suffixes.NPY.check(path)
    X, Y = kernel.snapshot(X), None if Y is None else kernel.snapshot(Y)
    if not memory >= _LEAST_MEMORY:
        raise VerbkernError("the memory must be at least 1M")
    rows = kernel.index(X)
    columns = None if Y is None else kernel.index_like(rows, Y)
    squares = Blocks(
        rows, columns, min(math.isqrt(int(min(memory, 2**40)) // _BYTES_FOR_EACH_VALUE), SIDE)
    )
    if (
        8 * math.prod(squares.shape) <= memory
        and not on_cluster()
        and not _growing(Path(path)).exists()
    ):
        matrix = whole_matrix(rows, columns, kernel.n_jobs)
        with write_bytes(path) as file:
            # np.save is avoided because its errors omit the cause, such as a full disk.
            file.write(_header(matrix.dtype, matrix.shape))
            file.write(np.ascontiguousarray(matrix).data)
        return
    if Path(path).suffix == ".gz" or is_stream(path):
        raise file_error(path, None, "a matrix this large needs a plain file; or raise --memory")
    largest = max(each.diagonal().max(initial=0) for each in (rows, columns or rows))
    dtype = np.dtype("<f4" if FLOAT32_RANGE[0] < (largest or 1) < FLOAT32_RANGE[1] else "<f8")
    _Unfinished(Path(path), squares, dtype, _fingerprint(kernel, X, Y)).finish(kernel.n_jobs)


def _growing(path: Path) -> Path:
    """Return the name that the file has until it is whole."""
    return Path(f"{path.resolve()}.unfinished")


def _header(dtype: np.dtype, shape: tuple[int, ...]) -> bytes:
    header, fields = io.BytesIO(), {"descr": dtype.str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue()


def _fingerprint(kernel: TreeKernel, *sides: Sequence[Tree] | None) -> str:
    """Hash the settings, trees and word vectors, so that only the same job resumes a file."""
    digest = hashlib.sha256(repr((kernel._rule(), kernel.kind, kernel.normalize)).encode())
    for trees in sides:
        digest.update(b"|")
        if trees is not None:
            names, *arrays = forest = kernel._forest(trees)
            digest.update(json.dumps(names).encode())
            if (vectors := kernel._used_vectors()) is not None:
                arrays.append(with_unit_vectors(forest, vectors).vectors)
            if kernel.similarity is not None:
                lookup = lookup_for(kernel.similarity)
                arrays += lookup.find(names)[0], lookup.values
            for array in arrays:
                digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class _Unfinished:
    """A matrix that is being written, with a `.progress` file that lists its finished squares.

    The `.npy` header is written last, so that a partial matrix cannot be loaded by mistake.
    """

    def __init__(self, path: Path, squares: Blocks, dtype: np.dtype, inputs: str) -> None:
        self.final, self.squares, self.dtype, self.inputs = path.resolve(), squares, dtype, inputs
        self.file = _growing(path)
        self.record = self.final.with_name(self.final.name + ".progress")
        self.header = _header(dtype, squares.shape)
        self.size = len(self.header) + math.prod(squares.shape) * dtype.itemsize
        self.done: list[Corner] = []

    def finish(self, n_jobs: int | None) -> None:
        """Compute and write the missing squares, and then give the file its final name."""
        self.file.touch()
        with self.file.open("r+b", buffering=0) as file, ThreadPoolExecutor(2) as helpers:
            self._lock(file)
            self._resume_or_start(file)
            done, noted = set(self.done), time.monotonic()
            writing = noting = helpers.submit(lambda: None)
            left = [corner for corner in self.squares.corners() if corner not in done]
            # Computing, writing and waiting for the disk go on at the same time.
            for corner, values in self.squares.compute(left, n_jobs):
                writing.result()
                if noting.done() and time.monotonic() - noted > _SECONDS_BETWEEN_RECORDS:
                    noting.result()
                    noting, noted = (
                        helpers.submit(self._note_progress, file, list(self.done)),
                        time.monotonic(),
                    )
                writing = helpers.submit(self._write, file, corner, values)
            writing.result()
            noting.result()
            self._note_progress(file, self.done)
            file.seek(0)
            file.write(self.header)
            os.fsync(file.fileno())
        self.file.replace(self.final)
        self.record.unlink()

    def _lock(self, file: IO[bytes]) -> None:
        if hasattr(os, "lockf"):
            try:
                os.lockf(file.fileno(), os.F_TLOCK, 0)
            except (BlockingIOError, PermissionError):
                raise file_error(self.final, None, "another run is writing it") from None

    def _resume_or_start(self, file: IO[bytes]) -> None:
        """Read which squares an earlier run finished, or else start an empty file of full size."""
        if self.record.exists() and self.file.stat().st_size == self.size:
            try:
                record: dict[str, Any] = json.loads(self.record.read_text())
                same = record["inputs"] == self.inputs
                side, self.done = int(record["side"]), [(top, left) for top, left in record["done"]]
            except (KeyError, TypeError, ValueError):
                same = False
            if not same:
                cause = "it was started with other trees or settings; delete it, or write elsewhere"
                raise file_error(self.file, None, cause)
            self.squares = self.squares._replace(side=side)
            return
        if self.record.exists() and self.file.stat().st_size:
            raise file_error(
                self.file, None, "it was started with other trees; delete it, or write elsewhere"
            )
        self.record.unlink(missing_ok=True)
        file.truncate(0)
        if self.size > (free := shutil.disk_usage(self.final.parent).free):
            self.file.unlink()
            raise file_error(
                self.final,
                None,
                f"it needs {self.size / 1e9:.1f} GB, but the disk has {free / 1e9:.1f} GB free",
            )
        file.truncate(self.size)
        self._note_progress(file, [])

    def _write(self, file: IO[bytes], corner: Corner, square: np.ndarray) -> None:
        """Write a square row by row. A memory map is avoided, as its pages count as used memory."""
        if (
            square.dtype.itemsize > self.dtype.itemsize
            and abs(square).max() > np.finfo(self.dtype).max
        ):
            raise VerbkernError("the kernel's values overflow; lower lambda or mu, or normalise")
        width = self.squares.shape[1]
        for (top, left), values in self.squares.places(corner, square):
            for number, row in enumerate(values.astype(self.dtype, copy=False), top):
                file.seek(len(self.header) + (number * width + left) * self.dtype.itemsize)
                data = row.data.cast("B")
                while data:
                    data = data[file.write(data) :]
        self.done.append(corner)

    def _note_progress(self, file: IO[bytes], done: list[Corner]) -> None:
        # Flush first, so that the record never lists a square that a crash could still lose.
        os.fsync(file.fileno())
        with write_text(self.record) as out:
            json.dump({"inputs": self.inputs, "side": self.squares.side, "done": done}, out)
