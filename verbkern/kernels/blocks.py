"""A Gram matrix as large square blocks, computed on this machine or on a Dask cluster."""

from __future__ import annotations

import logging
import pickle
import secrets
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend

from verbkern import progress
from verbkern.errors import VerbkernError
from verbkern.extras import need

Item = TypeVar("Item")
Result = TypeVar("Result")

# How often work is sent to a cluster that loses it, before giving up.
_ATTEMPTS = 3
_unpacked: dict[str, Callable[[Any], Any]] = {}  # a worker keeps the latest job's function here
_unpacking = threading.Lock()

# The side of a square, in examples. The engine reaches its full speed at about this size.
SIDE = 5_000
_SIDE_ON_CLUSTER = 2_500
# A square is transposed this many columns at a time, so that they stay in the CPU's cache.
_BAND = 24
# `paired_values` takes diagonals of squares of this side. Smaller ones would cost more in calls.
_PAIRED = 64


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Within this context, work on the Dask scheduler at `address`, if given."""
    if address is None:
        yield
        return
    distributed = need("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError):
        raise VerbkernError(
            f"no Dask scheduler answers at {address}; start one with: dask scheduler"
        ) from None
    with client, parallel_config(backend="dask"):
        yield


def on_cluster() -> bool:
    """Tell whether joblib's active backend is Dask."""
    # Asking joblib takes as long as comparing two trees, so it is asked only if Dask is in use.
    return (
        "distributed" in sys.modules
        and type(get_active_backend()[0]).__name__ == "DaskDistributedBackend"
    )


def spread(
    function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[tuple[int, Result]]:
    """Yield each item's place and result, as the cluster's workers finish them.

    The function, with the trees and vectors that it holds, travels as one array: joblib sends an
    array to each worker once. If that is lost with a worker, it is sent again.
    """
    packed, left = need("cloudpickle", "dask").dumps(function), dict(enumerate(items))
    distributed = need("distributed", "dask")
    for attempt in range(1, _ATTEMPTS + 1):
        job, payload = secrets.token_hex(8), np.frombuffer(packed, np.uint8).copy()
        tasks = [delayed(_run)(job, payload, place, item) for place, item in left.items()]
        try:
            for place, result in Parallel(-1, return_as="generator_unordered", batch_size=1)(tasks):
                del left[place]
                yield place, result
            return
        except (CancelledError, distributed.KilledWorker) as error:
            if attempt == _ATTEMPTS:
                raise VerbkernError(
                    f"the cluster keeps losing this work: {str(error)[:200]}"
                ) from None
            logging.getLogger("verbkern").warning(
                "The cluster lost some work, which is sent again."
            )


def _run(job: str, payload: np.ndarray, place: int, item: Any) -> tuple[int, Any]:
    """Run one item on a worker, which unpickles the job's function only the first time."""
    with _unpacking:
        if job not in _unpacked:
            _unpacked.clear()
            _unpacked[job] = pickle.loads(payload.data)
        function = _unpacked[job]
    return place, function(item)


class Indexed(Protocol):
    """Examples that are prepared once and then compared many times, whole or in parts."""

    def __len__(self) -> int: ...

    def take(self, examples: np.ndarray, /) -> Self:
        """Return the examples at these places, without preparing them again."""

    def diagonal(self) -> np.ndarray:
        """Return K(x, x) for each example."""

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        """Return the symmetric Gram matrix of these examples."""

    def against(self, columns: Self, n_jobs: int | None = 1) -> np.ndarray:
        """Return the Gram matrix of shape (len(self), len(columns))."""


def own_bytes(examples: Indexed) -> int:
    """Return the memory that some taken examples hold beyond what they were taken from.

    Indexed examples may tell it as `nbytes`. For those that do not, a kilobyte each is assumed.
    """
    return getattr(examples, "nbytes", None) or 1024 * len(examples)


def paired_values(rows: Indexed, columns: Indexed) -> np.ndarray:
    """Return the kernel of each row with the column at the same place."""
    places = np.split(np.arange(len(rows)), range(_PAIRED, len(rows), _PAIRED))
    return np.concatenate([rows.take(at).against(columns.take(at)).diagonal() for at in places])


# The row and column of a square's top left value.
Corner = tuple[int, int]


class Blocks(NamedTuple):
    """A Gram matrix cut into squares of `side` examples each way.

    With no `columns` the matrix is symmetric, and only the squares on and below the diagonal are
    computed.
    """

    rows: Indexed
    columns: Indexed | None
    side: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows if self.columns is None else self.columns)

    def corners(self) -> list[Corner]:
        """List the squares that must be computed, row by row."""
        tops, lefts = (range(0, size, self.side) for size in self.shape)
        return [
            (top, left) for top in tops for left in lefts if self.columns is not None or left <= top
        ]

    def _part(self, examples: Indexed, first: int) -> Indexed:
        return examples.take(np.arange(first, min(first + self.side, len(examples))))

    def compute(
        self, corners: Sequence[Corner], n_jobs: int | None
    ) -> Iterator[tuple[Corner, np.ndarray]]:
        """Yield the squares at some corners, from the cluster if one is in use."""

        def square(rows: Indexed, corner: Corner, threads: int | None) -> np.ndarray:
            if self.columns is None and corner[0] == corner[1]:
                return rows.gram(threads)
            others = self.rows if self.columns is None else self.columns
            return rows.against(self._part(others, corner[1]), threads)

        with progress.task("Comparing", len(corners)) as advance:
            if on_cluster():
                found = spread(lambda at: square(self._part(self.rows, at[0]), at, 1), corners)
            else:
                band = lru_cache(1)(lambda top: self._part(self.rows, top))
                found = enumerate(square(band(at[0]), at, n_jobs) for at in corners)
            for _ in corners:
                with progress.listening(None):
                    place, values = next(found)
                yield corners[place], values
                advance(1)
            next(found, None)

    def places(self, corner: Corner, values: np.ndarray) -> Iterator[tuple[Corner, np.ndarray]]:
        """Yield where to write what: the square and, if it has one, its mirror image in bands."""
        yield corner, values
        if self.columns is None and corner[0] != corner[1]:
            for first in range(0, values.shape[1], _BAND):
                yield (
                    (corner[1] + first, corner[0]),
                    values[:, first : first + _BAND].copy().T.copy(),
                )


def whole_matrix(rows: Indexed, columns: Indexed | None, n_jobs: int | None) -> np.ndarray:
    """Return the Gram matrix, from this machine's threads or from the cluster in use."""
    if not on_cluster():
        return rows.gram(n_jobs) if columns is None else rows.against(columns, n_jobs)
    squares = Blocks(rows, columns, _SIDE_ON_CLUSTER)
    matrix: np.ndarray = np.empty(squares.shape, np.float32)
    for corner, square in squares.compute(squares.corners(), n_jobs):
        matrix = matrix.astype(np.result_type(matrix, square), copy=False)
        for (top, left), values in squares.places(corner, square):
            matrix[top : top + values.shape[0], left : left + values.shape[1]] = values
    return matrix
