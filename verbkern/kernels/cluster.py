"""Work on a Dask cluster, through joblib."""

from __future__ import annotations

import logging
import pickle
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend

from verbkern.errors import VerbkernError
from verbkern.extras import need

Item = TypeVar("Item")
Result = TypeVar("Result")

_ATTEMPTS = 3
_unpacked: dict[str, Callable[[Any], Any]] = {}  # on a worker: the latest job's function
_unpacking = threading.Lock()


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Send the work of this block to the Dask scheduler at `address`, if there is one."""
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
    return type(get_active_backend()[0]).__name__ == "DaskDistributedBackend"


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
    with _unpacking:
        if job not in _unpacked:
            _unpacked.clear()
            _unpacked[job] = pickle.loads(payload.data)
        function = _unpacked[job]
    return place, function(item)
