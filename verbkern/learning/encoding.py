"""The encoder that a model was fitted with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.learning import defaults
from verbkern.learning.archive import Archive, require
from verbkern.lexical.contexts import Context, contexts
from verbkern.lexical.encoder import load_encoder
from verbkern.syntax.sentence import Instance


@dataclass(frozen=True)
class Encoding:
    """An encoder, and the training data's mean and spread of each dimension of a target."""

    name: str
    fingerprint: str
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fitted(cls, name: object, instances: Sequence[Instance]) -> Encoding:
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


def store_encoding(encoding: Encoding | None) -> Archive:
    if encoding is None:
        return Archive({"encoder": None}, {})
    header = {"encoder": {"name": encoding.name, "fingerprint": encoding.fingerprint}}
    return Archive(header, {"centre": encoding.centre, "spread": encoding.spread})


def restore_encoding(archive: Archive) -> Encoding | None:
    if not (named := archive.header["encoder"]):
        return None
    centre, spread = (archive.array(name, np.float32) for name in ("centre", "spread"))
    require(centre.shape == spread.shape and (spread > 0).all(), "its encoder's scales are wrong")
    return Encoding(str(named["name"]), named["fingerprint"], centre, spread)
