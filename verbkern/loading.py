"""Open a model file of any kind."""

from __future__ import annotations

from typing import Any, TypeVar

from verbkern.errors import VerbkernError, file_error
from verbkern.formats.files import PathLike
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning.archive import read_archive
from verbkern.learning.tree_models import TreeClassifier, TreeRegressor
from verbkern.learning.verb_classifier import VerbClassifier
from verbkern.roles.labeller import RoleLabeller

Model = TypeVar("Model", VerbClassifier, RoleLabeller)

_KINDS: dict[str, Any] = {
    each.ARCHIVE_KIND: each
    for each in (VerbClassifier, TreeClassifier, TreeRegressor, RoleLabeller)
}


def load_model(path: PathLike, encoder: str | None = None, n_jobs: int = -1) -> Any:
    """Read and validate a file that a model's `save`, or a `fit` command, wrote.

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
    if encoder and not getattr(model, "encoder", None):
        raise VerbkernError(f"{path} was fitted with no encoder")
    return model.use_encoder(encoder) if encoder else model


def load_kind(
    kind: type[Model], path: PathLike, encoder: str | None = None, n_jobs: int = -1
) -> Model:
    """Load a model that must be of one kind. A role labeller can lend its verb classifier."""
    model = load_model(path, encoder, n_jobs)
    found = model if isinstance(model, kind) else getattr(model, "classifier_", None)
    if not isinstance(found, kind):
        cause = f"this needs a {kind.ARCHIVE_KIND}, but it is a {model.ARCHIVE_KIND}"
        raise file_error(path, None, cause.replace("-", " "))
    return found


def load_verb_classifier(
    path: PathLike, encoder: str | None = None, n_jobs: int = -1
) -> VerbClassifier:
    return load_kind(VerbClassifier, path, encoder, n_jobs)
