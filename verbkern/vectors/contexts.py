"""Contextual vectors from an encoder, and their caches in memory and on disk.

A target gets its full vector. Every word of its sentence also gets a short one, which the tree
kernel uses for the similarity of words.
"""

from __future__ import annotations

import hashlib
import json
import sqlite3
import threading
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from verbkern import defaults, progress
from verbkern.errors import VerbkernError, VerbkernWarning, file_error
from verbkern.folders import cache_folder
from verbkern.syntax.sentence import Instance
from verbkern.vectors.encoder import Encoder, load_encoder

# The length of the short vectors, which are a random projection of one of the encoder's layers.
WORD_WIDTH = 128
_SENTENCES_AT_ONCE = 512
_DISK_BYTES, _MEMORY_BYTES = 2**31, 2**28
_is_training = ContextVar("is_training", default=False)
# A few of an encoder's dimensions dwarf the others, so each dimension is standardised. These fixed
# sentences give its mean and spread, so that cached vectors do not depend on any training data.
_PROBE = (
    "The old ferry left the harbour before dawn , carrying mail and two doctors to the islands .",
    "Prices rose sharply in March because nobody had expected the strike to last so long .",
    "She told me that her brother wants to study music , but their parents will not allow it .",
    "If you heat the mixture slowly , it turns green and gives off a faint smell of apples .",
    "Why did the committee reject our proposal after praising it in public last week ?",
    "Children ran laughing through the wet streets while a tired policeman watched from his car .",
)


Words = tuple[str, ...]


class Context(NamedTuple):
    """The contextual vectors of one instance: the target's, and each word's short one."""

    target: np.ndarray  # the encoder's layers, joined
    words: np.ndarray  # of shape (words, WORD_WIDTH)


def cache_file() -> Path:
    return cache_folder() / "contexts.sqlite"


@contextmanager
def caching_on_disk() -> Iterator[None]:
    """Cache the vectors that are computed in this block on disk, and not only in memory.

    Training uses this, because tuning and refitting encode the same sentences many times.
    """
    token = _is_training.set(True)
    try:
        yield
    finally:
        _is_training.reset(token)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """Open the cache. If its file cannot be created, warn and use a temporary one in memory."""
    path: Path | str = cache_file()
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).touch(0o600)
    except OSError as error:
        warnings.warn(
            f"no cache in {path} ({error.strerror}); set VERBKERN_CACHE",
            VerbkernWarning,
            stacklevel=2,
        )
        path = ":memory:"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute(
                "create table if not exists contexts (key blob primary key, crc, data)"
            )
            yield database
    except sqlite3.OperationalError as error:
        raise file_error(
            path, None, f"the cache cannot be used ({error}); VERBKERN_CACHE moves it"
        ) from None
    except sqlite3.DatabaseError as error:
        raise file_error(path, None, f"the cache is damaged ({error}); delete it") from None


@cache
def _projection(encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean to subtract from a word's vector, and the matrix that shortens it."""
    probe = np.concatenate(
        [_middle(each) for each in encoder.encode([text.split() for text in _PROBE])]
    )
    spread = probe.std(axis=0) + 1e-6
    # RandomState's stream, unlike a Generator's, is the same in every NumPy release.
    directions = (
        np.random.RandomState(0).choice([-1, 1], (len(spread), WORD_WIDTH)) / len(spread) ** 0.5
    )
    return probe.mean(axis=0), (directions / spread[:, None]).astype(np.float32)


def _middle(vectors: np.ndarray) -> np.ndarray:
    """Return each word's vector in the middle one of the layers that the encoder gives."""
    return vectors[:, vectors.shape[1] // 2]


class _DiskCache:
    """Stores records by key in SQLite, and deletes the oldest when the file grows too large."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, key: bytes) -> bytes | None:
        query = "select crc, data from contexts where key = ?"
        crc, data = self._database.execute(query, (key,)).fetchone() or (None, None)
        if data is not None and (not isinstance(data, bytes) or zlib.crc32(data) != crc):
            raise sqlite3.DatabaseError("a record fails its check")
        return data

    def update(self, records: Mapping[bytes, bytes]) -> None:
        rows = [(key, zlib.crc32(data), data) for key, data in records.items()]
        oldest = "select rowid from contexts order by rowid limit 256"
        with self._database as database:
            database.executemany("insert or replace into contexts values (?, ?, ?)", rows)
            while self._bytes("page_count") - self._bytes("freelist_count") > _DISK_BYTES:
                if not database.execute(f"delete from contexts where rowid in ({oldest})").rowcount:
                    break
        if self._bytes("page_count") > 1.25 * _DISK_BYTES:  # SQLite never shrinks a file unasked
            self._database.execute("vacuum")

    def _bytes(self, pages: str) -> int:
        count, size = (
            self._database.execute(f"pragma {p}").fetchone() for p in (pages, "page_size")
        )
        return count[0] * size[0]


class _MemoryCache:
    """Keeps the latest records, so that a text is encoded once however many models label it."""

    def __init__(self) -> None:
        self._records: LRUCache[bytes, bytes] = LRUCache(_MEMORY_BYTES, getsizeof=len)
        self._lock = threading.Lock()

    def get(self, key: bytes) -> bytes | None:
        with self._lock:
            return self._records.get(key)

    def update(self, records: Mapping[bytes, bytes]) -> None:
        with self._lock:
            self._records.update(records)


_recent = _MemoryCache()


@contextmanager
def _cache() -> Iterator[_DiskCache | _MemoryCache]:
    if not _is_training.get():
        yield _recent
        return
    with _database() as database:
        yield _DiskCache(database)


def contexts(encoder: Encoder, instances: Sequence[Instance]) -> list[Context]:
    """Return each instance's context. Sentences that the cache lacks are encoded once each.

    A record holds the words' short vectors and then the target's vector, as float16 bytes.
    """
    keys = [_key(encoder, each) for each in instances]
    with _cache() as cached:
        records = {key: record for key in keys if (record := cached.get(key)) is not None}
        missing = [each for key, each in zip(keys, instances, strict=True) if key not in records]
        for _, new in _encoded(encoder, (), missing):
            cached.update(new)
            records |= new
    return [
        _context(records[key], len(each.sentence.forms))
        for key, each in zip(keys, instances, strict=True)
    ]


def _key(encoder: Encoder, instance: Instance) -> bytes:
    described = [encoder.cache_key, list(instance.sentence.forms), int(instance.target)]
    return hashlib.sha256(json.dumps(described).encode()).digest()


def _encoded(
    encoder: Encoder, sentences: Iterable[Words], instances: Iterable[Instance]
) -> Iterator[tuple[dict[Words, np.ndarray], dict[bytes, bytes]]]:
    """Encode some sentences and those of some instances. Yield their vectors, and the records."""
    wanted: dict[Words, list[Instance]] = {words: [] for words in sentences}
    for instance in instances:
        wanted.setdefault(tuple(instance.sentence.forms), []).append(instance)
    ordered = sorted(wanted, key=len)
    for part in progress.slices(len(ordered), _SENTENCES_AT_ONCE, "Encoding"):
        (centre, matrix), records = _projection(encoder), {}
        encoded = dict(zip(ordered[part], encoder.encode(ordered[part]), strict=True))
        for words, vectors in encoded.items():
            small = np.einsum("wd,ds->ws", _middle(vectors) - centre, matrix).ravel()
            for instance in wanted[words]:
                joined = np.concatenate([small, vectors[instance.target].ravel()])
                records[_key(encoder, instance)] = _half(joined).tobytes()
        yield encoded, records


def _half(vectors: np.ndarray) -> np.ndarray:
    return vectors.clip(-6e4, 6e4).astype("<f2")


def _context(record: bytes, word_count: int) -> Context:
    words, target = np.split(np.frombuffer(record, "<f2"), [word_count * WORD_WIDTH])
    return Context(target, words.reshape(word_count, WORD_WIDTH))


@dataclass(frozen=True)
class Encoding:
    """What a model keeps of its encoder, whose weights it does not store.

    `fingerprint` identifies the weights. `centre` and `spread` are the mean and the standard
    deviation of each dimension of the training targets' vectors.
    """

    name: str
    fingerprint: str
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fitted(cls, name: object, instances: Sequence[Instance]) -> Encoding:
        """Load the named encoder, and measure its target vectors on at most 5,000 instances."""
        name = defaults.ENCODER if name == "default" else str(name)
        name = str(Path(name).resolve()) if Path(name).is_dir() else name
        encoder = load_encoder(name)
        sample = instances[:: len(instances) // 5000 + 1]
        targets = np.array([each.target for each in contexts(encoder, sample)], np.float32)
        return cls(name, encoder.fingerprint, targets.mean(axis=0), targets.std(axis=0) + 1e-3)

    def moved_to(self, name: str) -> Encoding:
        """Use the same encoder from another name or folder. Another encoder is refused."""
        if load_encoder(name).fingerprint != self.fingerprint:
            raise VerbkernError(
                f"the model needs the encoder {self.name!r} that it was fitted with, "
                f"and {name!r} has other weights"
            )
        return replace(self, name=name)

    def contexts(self, instances: Sequence[Instance]) -> list[Context]:
        return contexts(load_encoder(self.moved_to(self.name).name), instances)

    def word_vectors(
        self, sentences: Iterable[Words], instances: Iterable[Instance]
    ) -> dict[Words, np.ndarray]:
        """Return the mean of the encoder's layers for each word of these sentences.

        The contexts of `instances`, which are among them, are cached in the same pass.
        """
        found: dict[Words, np.ndarray] = {}
        with _cache() as cached:
            encoder = load_encoder(self.moved_to(self.name).name)
            for encoded, records in _encoded(encoder, sentences, instances):
                cached.update(records)
                found |= {words: _half(vectors.mean(axis=1)) for words, vectors in encoded.items()}
        return found
