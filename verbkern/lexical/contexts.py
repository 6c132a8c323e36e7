"""Each target's vector in its sentence, and small ones for the other words, cached on disk."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from verbkern import progress
from verbkern.errors import VerbkernWarning, file_error
from verbkern.lexical.encoder import Encoder
from verbkern.syntax.sentence import Instance

WORD_WIDTH = 128
_SENTENCES_AT_ONCE = 512
# A few of an encoder's dimensions dwarf the others. This text measures each one's usual spread.
_PROBE = (
    "The old ferry left the harbour before dawn , carrying mail and two doctors to the islands .",
    "Prices rose sharply in March because nobody had expected the strike to last so long .",
    "She told me that her brother wants to study music , but their parents will not allow it .",
    "If you heat the mixture slowly , it turns green and gives off a faint smell of apples .",
    "Why did the committee reject our proposal after praising it in public last week ?",
    "Children ran laughing through the wet streets while a tired policeman watched from his car .",
)


class Context(NamedTuple):
    target: np.ndarray  # the encoder's layers, joined
    words: np.ndarray  # of shape (words, WORD_WIDTH)


def cache_file() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "verbkern")
    return Path(os.environ.get("VERBKERN_CACHE") or base, "contexts.sqlite")


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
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
    """Return the centre and the matrix that standardise and shrink a word's middle layer."""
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
    return vectors[:, vectors.shape[1] // 2]


def contexts(encoder: Encoder, instances: Sequence[Instance]) -> list[Context]:
    """Return each instance's context. Sentences that the cache lacks are encoded once each."""
    described = (
        [encoder.fingerprint, list(each.sentence.forms), int(each.target)] for each in instances
    )
    keys = [hashlib.sha256(json.dumps(each).encode()).digest() for each in described]
    records: dict[bytes, bytes] = {}
    missing: dict[tuple[str, ...], dict[bytes, int]] = {}
    with _database() as database:
        for key, instance in zip(keys, instances, strict=True):
            row = database.execute(
                "select crc, data from contexts where key = ?", (key,)
            ).fetchone()
            if row is None:
                missing.setdefault(tuple(instance.sentence.forms), {})[key] = instance.target
            elif not isinstance(row[1], bytes) or zlib.crc32(row[1]) != row[0]:
                raise sqlite3.DatabaseError("a record fails its check")
            else:
                records[key] = row[1]
        sentences = sorted(missing, key=len)
        with progress.task("Encoding", len(sentences)) as advance:
            for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
                batch, new = sentences[first : first + _SENTENCES_AT_ONCE], {}
                centre, matrix = _projection(encoder)
                for words, vectors in zip(batch, encoder.encode(batch), strict=True):
                    small = np.einsum("wd,ds->ws", _middle(vectors) - centre, matrix).ravel()
                    for key, target in missing[words].items():
                        joined = np.concatenate([small, vectors[target].ravel()])
                        new[key] = joined.clip(-6e4, 6e4).astype("<f2").tobytes()
                with database:
                    rows = [(key, zlib.crc32(data), data) for key, data in new.items()]
                    database.executemany("insert or replace into contexts values (?, ?, ?)", rows)
                records |= new
                advance(len(batch))
    return [
        _context(records[key], len(each.sentence.forms))
        for key, each in zip(keys, instances, strict=True)
    ]


def _context(record: bytes, word_count: int) -> Context:
    words, target = np.split(np.frombuffer(record, "<f2"), [word_count * WORD_WIDTH])
    return Context(target, words.reshape(word_count, WORD_WIDTH))
