"""Open a model file of any kind."""

from __future__ import annotations

from typing import Any

from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning.archive import read_archive
from verbkern.learning.tree_models import TreeClassifier, TreeRegressor
from verbkern.learning.verb_classifier import VerbClassifier

_KINDS: dict[str, Any] = {
    each.ARCHIVE_KIND: each for each in (VerbClassifier, TreeClassifier, TreeRegressor)
}


def load_model(path: PathLike, encoder: str | None = None, n_jobs: int = -1) -> Any:
    """Read and validate a file that a model's `save`, or `verbkern fit`, wrote.

    `encoder` is the name or folder of the model's encoder, if it has moved. `n_jobs` is the
    number of threads to predict with.
    """
    TreeKernel(n_jobs=n_jobs).rule()  # a bad number is not the file's fault
    with read_archive(path) as archive:
        kind = _KINDS.get(name := str(archive.header["kind"]))
        model: Any = kind and kind.from_archive(archive, n_jobs)
    if not kind:
        raise file_error(
            path, None, f"this verbkern knows no model of the kind {name!r}; upgrade it"
        )
    return model.use_encoder(encoder) if encoder and kind is VerbClassifier else model


def load_verb_classifier(path: PathLike) -> VerbClassifier:
    if not isinstance(model := load_model(path), VerbClassifier):
        raise file_error(
            path, None, f"this needs a verb classifier, but it is a {model.ARCHIVE_KIND}"
        )
    return model
