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

Model = TypeVar("Model")

_KINDS: dict[str, Any] = {
    each.ARCHIVE_KIND: each
    for each in (VerbClassifier, TreeClassifier, TreeRegressor, RoleLabeller)
}
_NAMES = {kind: name.replace("-", " ") for name, kind in _KINDS.items()}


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
    return use_encoder([model], encoder)[0]


def use_encoder(models: list[Any], encoder: str | None) -> list[Any]:
    """Tell those of the models that have an encoder where it now is."""
    encoded = [model for model in models if getattr(model, "encoder", None)]
    if encoder and not encoded:
        raise VerbkernError("an encoder is given, but no model was fitted with one")
    for model in encoded if encoder else ():
        model.use_encoder(encoder)
    return models


def load_kind(
    kinds: tuple[type[Model], ...], path: PathLike, encoder: str | None = None, n_jobs: int = -1
) -> Model:
    """Load a model that must be of some kinds. A role labeller can lend its verb classifier."""
    model = load_model(path, encoder, n_jobs)
    found = model if isinstance(model, kinds) else getattr(model, "classifier_", None)
    if not isinstance(found, kinds):
        wanted = " or ".join(_NAMES[kind] for kind in kinds)
        raise file_error(path, None, f"this needs a {wanted}, but it is a {_NAMES[type(model)]}")
    return found


def load_verb_classifier(
    path: PathLike, encoder: str | None = None, n_jobs: int = -1
) -> VerbClassifier:
    return load_kind((VerbClassifier,), path, encoder, n_jobs)
