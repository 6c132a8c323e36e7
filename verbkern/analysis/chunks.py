"""Working through raw text in chunks: on several cores or a cluster, in order, and resumably.

The chunks depend on the text alone, so the results do not depend on who works on them.
"""

from __future__ import annotations

import gc
import hashlib
import os
import pickle
import re
import secrets
import threading
import time
import warnings
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from joblib import effective_n_jobs, parallel_config
from joblib.externals.loky import ProcessPoolExecutor
from joblib.parallel import get_active_backend

from verbkern import progress
from verbkern.errors import VerbkernError
from verbkern.extras import need
from verbkern.formats.documents import Document
from verbkern.formats.files import write_bytes
from verbkern.kernels.blocks import on_cluster
from verbkern.runtime import gc_paused

# A chunk is large, because each is compared with most of a classifier's support examples.
_CHUNK_CHARACTERS = 400_000
# A worker takes as long to start as a chunk takes, so a shorter text has none.
_CHUNKS_FOR_WORKERS = 3
_WORKER_BYTES = 2e9
# Where a long text is cut, by preference: after a paragraph, a sentence, or a word.
_CUTS = [re.compile(rf".*{end}", re.DOTALL) for end in (r"\n\s*\n", r"[.!?][\"'”’)]*\s", r"\s")]
_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_END = re.compile(r".*[\n\r]", re.DOTALL)


class Piece(NamedTuple):
    """A document, or a part of a long one."""

    document: Any  # its id
    number: int  # its place in the collection, from 1
    start: int  # the offset of the text in the document
    text: str


Chunk = list[Piece]
Work = Callable[[Chunk], Any]
_works: dict[str, Work] = {}  # in a worker, what it was sent for each job
_lock = threading.Lock()


def chunks_of(documents: Iterable[Document], by_line: bool) -> Iterator[Chunk]:
    """Group short documents, and cut long ones. With `by_line`, no line is cut."""
    chunk, size = Chunk(), 0
    for number, (name, parts) in enumerate(documents, 1):
        for start, text in _cut(parts, [_LINE_END] if by_line else _CUTS):
            name = _whole(name) if isinstance(name, str) else name
            chunk.append(Piece(name, number, start, _whole(text)))
            if (size := size + len(text) + 20) >= _CHUNK_CHARACTERS:
                yield chunk
                chunk, size = [], 0
    yield from filter(None, [chunk])


def _whole(text: str) -> str:
    """Replace half of a character, as in a text that was cut inside an emoji. Offsets stay."""
    return _SURROGATE.sub("\ufffd", text)


def _cut(parts: Iterable[str], cuts: list[re.Pattern[str]]) -> Iterator[tuple[int, str]]:
    """Yield a text in pieces of at most about twice a chunk's size, each with its offset."""
    waiting, size, offset = list[str](), 0, 0
    for part in parts:
        waiting.append(part)
        if (size := size + len(part)) > 2 * _CHUNK_CHARACTERS:
            text, start = "".join(waiting), 0
            while len(text) - start > 2 * _CHUNK_CHARACTERS:
                window = text, start + _CHUNK_CHARACTERS, start + 2 * _CHUNK_CHARACTERS
                found = next(filter(None, (cut.match(*window) for cut in cuts)), None)
                stop = found.end() if found else window[2]
                yield offset + start, text[start:stop]
                start = stop
            waiting, size, offset = [text[start:]], len(text) - start, offset + start
    if (text := "".join(waiting)).strip():
        yield offset, text


def results_of(
    work: Work, chunks: Iterable[Chunk], n_jobs: int, checkpoint: Path | None
) -> Iterator[Any]:
    """Yield each chunk's result in order. A `checkpoint` folder keeps them for another run."""
    first = list(islice(chunks := iter(chunks), _CHUNKS_FOR_WORKERS))
    is_long = len(first) == _CHUNKS_FOR_WORKERS
    waiting: deque[tuple[Path | None, int, Any]] = deque()
    with ExitStack() as stack:
        submit, workers = stack.enter_context(_workers(work, n_jobs if is_long else 1))
        advance = stack.enter_context(progress.task("Analysing characters"))

        def finished() -> Any:
            file, size, future = waiting.popleft()
            result = file.read_bytes() if file and not future else future.result()
            if file and future:
                with write_bytes(file) as out:
                    out.write(result if isinstance(result, bytes) else _packed(result))
            advance(size)
            with gc_paused():
                return (
                    pickle.loads(zlib.decompress(result)) if isinstance(result, bytes) else result
                )

        for chunk in chain(first, chunks):
            file = _file(checkpoint, chunk) if checkpoint and is_long else None
            future = None if file and file.exists() else submit(chunk)
            waiting.append((file, sum(len(each.text) for each in chunk), future))
            # Workers stay only a little ahead of the reader, so that memory does not grow.
            if len(waiting) >= 2 * workers - (workers == 1):
                yield finished()
        while waiting:
            yield finished()


def _file(checkpoint: Path, chunk: Chunk) -> Path:
    checkpoint.mkdir(0o700, parents=True, exist_ok=True)
    return checkpoint / hashlib.sha256(repr(chunk).encode()).hexdigest()[:32]


@contextmanager
def _workers(work: Work, n_jobs: int) -> Iterator[tuple[Callable[[Chunk], Any], int]]:
    """Yield a function that starts on a chunk and returns its future, and the number of workers."""
    job, room = secrets.token_hex(8), int(psutil.virtual_memory().available // _WORKER_BYTES)
    if on_cluster():
        client = get_active_backend()[0].client
        client.register_plugin(_plugin(job, work), name=job)
        try:
            workers = max(len(client.nthreads()), 1)
            # Dask would take a chunk's tuples for tasks, so it travels as bytes.
            yield lambda chunk: client.submit(_run, job, pickle.dumps(chunk), pure=False), workers
        finally:
            client.unregister_worker_plugin(job)
    elif (workers := min(effective_n_jobs(n_jobs), room)) > 1:
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        start = job, work, os.getpid()
        pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=start, env=threads)
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "A worker stopped")  # Another takes its place.
                yield lambda chunk: pool.submit(_run, job, pickle.dumps(chunk)), workers
        except BrokenExecutor:
            raise VerbkernError(
                "a worker was killed, perhaps for memory; try fewer --jobs"
            ) from None
        finally:
            pool.shutdown(kill_workers=True)
    else:

        def here(chunk: Chunk) -> Future[Any]:
            (future := Future[Any]()).set_result(_quietly(work, chunk))
            return future

        yield here, 1


def _plugin(job: str, work: Work) -> Any:
    """Make the plugin by which Dask sends the work, with its model, to each worker once."""

    class Sender(need("distributed", "dask").WorkerPlugin):  # type: ignore[misc]
        def setup(self, worker: object) -> None:
            _receive(job, work)

        def teardown(self, worker: object) -> None:
            _receive(job, None)

    return Sender()


def _start_worker(job: str, work: Work, parent: int) -> None:
    """Keep the work, and end with the parent, which cannot stop its workers if it is killed."""

    def watch(process: psutil.Process) -> None:
        with suppress(psutil.Error):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, args=[psutil.Process(parent)], daemon=True).start()
    gc.freeze()  # The collector need not walk the model again.
    _receive(job, work)


def _receive(job: str, work: Work | None) -> None:
    if work:
        _works[job] = work
    else:
        _works.pop(job, None)


def _run(job: str, chunk: bytes) -> bytes:
    # The work is Python's, so a worker's threads would gain nothing by running at once.
    with _lock, parallel_config(backend="sequential"):
        return _packed(_quietly(_works[job], pickle.loads(chunk)))


def _quietly(work: Work, chunk: Chunk) -> Any:
    with progress.listening(None), gc_paused():
        return work(chunk)


def _packed(result: Any) -> bytes:
    with gc_paused():
        return zlib.compress(pickle.dumps(result), 1)
