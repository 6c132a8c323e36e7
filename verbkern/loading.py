"""Open a model file of any kind."""

from __future__ import annotations

from typing import Any, TypeVar

from verbkern.english.model import EnglishModel
from verbkern.errors import VerbkernError, file_error
from verbkern.formats.files import PathLike
from verbkern.kernels.tree import TreeKernel
from verbkern.roles.labeller import RoleLabeller
from verbkern.runtime import gc_paused
from verbkern.similar.neighbors import TreeNeighbors
from verbkern.storage import parts
from verbkern.storage.archive import read_archive, reported_as_damage
from verbkern.storage.migration import upgraded
from verbkern.svm.classifier import TreeClassifier
from verbkern.svm.estimators import TreeRegressor
from verbkern.svm.ranker import TreeRanker
from verbkern.vectors.word_vectors import WordVectors
from verbkern.verbs.classifier import VerbClassifier

Model = TypeVar("Model")

# Every subclass of `StoredModel` that `load_model` can return, by the name in its files.
MODEL_KINDS: dict[str, Any] = {
    each.ARCHIVE_KIND: each
    for each in (
        VerbClassifier,
        TreeClassifier,
        TreeRegressor,
        TreeRanker,
        TreeNeighbors,
        RoleLabeller,
        EnglishModel,
    )
}


@gc_paused()
def load_model(path: PathLike, encoder: str | None = None, n_jobs: int = -1) -> Any:
    """Read and validate a file that a model's `save`, or a `fit` command, wrote.

    Parameters
    ----------
    path : str or path-like
        The model file. Loading runs no code from it.
    encoder : str, optional
        The name or folder of the model's encoder, if it has moved.
    n_jobs : int, default=-1
        The number of threads to predict with; -1 uses all cores.

    Returns
    -------
    estimator
        The fitted model, of the class that was saved and with the parameters of its last fit.

    Raises
    ------
    VerbkernError
        If the file is not a model, is damaged, or comes from a newer verbkern.
    """
    # Check `n_jobs` first, or a bad value would be reported as damage to the file.
    TreeKernel(n_jobs=n_jobs).check()
    archive = read_archive(path)
    if (kind := MODEL_KINDS.get(name := str(archive.header.get("kind")))) is None:
        cause = f"this verbkern knows no model of the kind {name[:40]!r}; upgrade it"
        raise file_error(path, None, cause)
    with reported_as_damage(path):
        model = kind._from_archive(upgraded(archive), n_jobs)
    return use_encoder([model], encoder)[0]


def load_vectors_of(path: PathLike) -> WordVectors:
    """Read only the word vectors of a model, which is far quicker than loading it."""
    archive = read_archive(path, only=[f"kernel/{name}" for name in parts.table_names(0)])
    with reported_as_damage(path):
        tables = parts.restore_vectors(archive.part("kernel")) if "kernel" in archive.header else []
    if not tables:
        raise file_error(path, None, "the model holds no word vectors of its own")
    return tables[0]


def use_encoder(models: list[Any], encoder: str | None) -> list[Any]:
    """Point each model that has an encoder to this name or folder, if one is given."""
    encoded = [model for model in models if getattr(model, "encoding_", None)]
    if encoder and not encoded:
        raise VerbkernError("an encoder is given, but no model was fitted with one")
    for model in encoded if encoder else ():
        model.use_encoder(encoder)
    return models


def load_kind(
    kinds: tuple[type[Model], ...], path: PathLike, encoder: str | None = None, n_jobs: int = -1
) -> Model:
    """Load a model that must be an instance of one of `kinds`.

    If a verb classifier is wanted and the file holds a role labeller, its classifier is returned.
    """
    model = load_model(path, encoder, n_jobs)
    found = model if isinstance(model, kinds) else getattr(model, "classifier_", None)
    if not isinstance(found, kinds):
        names = {kind: name.replace("-", " ") for name, kind in MODEL_KINDS.items()}
        wanted = " or ".join(names[kind] for kind in kinds)
        raise file_error(path, None, f"this needs a {wanted}, but it is a {names[type(model)]}")
    return found


def load_verb_classifier(
    path: PathLike, encoder: str | None = None, n_jobs: int = -1
) -> VerbClassifier:
    """Load a verb classifier, from its own file or from that of a role labeller.

    Parameters
    ----------
    path : str or path-like
        The model file.
    encoder : str, optional
        The name or folder of the model's encoder, if it has moved.
    n_jobs : int, default=-1
        The number of threads to predict with; -1 uses all cores.

    Returns
    -------
    VerbClassifier
        The fitted classifier.
    """
    return load_kind((VerbClassifier,), path, encoder, n_jobs)
