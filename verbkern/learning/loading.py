"""Open a model file of any kind."""

from __future__ import annotations

from verbkern.formats.files import PathLike
from verbkern.learning.archive import read_archive, require
from verbkern.learning.verb_classifier import VerbClassifier


def load_model(path: PathLike, encoder: str | None = None) -> VerbClassifier:
    """Read and validate a file that a model's `save`, or `verbkern fit`, wrote.

    `encoder` is the name or folder of the model's encoder, if it has moved.
    """
    with read_archive(path) as archive:
        require(archive.header["kind"] == VerbClassifier.ARCHIVE_KIND, "unknown kind of model")
        model = VerbClassifier.from_archive(archive)
    return model.use_encoder(encoder) if encoder else model
