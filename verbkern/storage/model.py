"""The base class of the estimators that can be saved to a model file."""

from __future__ import annotations

from typing import ClassVar, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from verbkern.errors import VerbkernError
from verbkern.formats.files import PathLike
from verbkern.storage.archive import Archive, write_archive


class StoredModel(BaseEstimator):
    """An estimator that `save` writes to a model file, and `load_model` reads back.

    To add one, subclass this, give it a unique `ARCHIVE_KIND`, implement `_to_archive` and
    `_from_archive`, and list the class in `MODEL_KINDS` in `loading.py`.
    """

    ARCHIVE_KIND: ClassVar[str]

    def save(self, path: PathLike) -> None:
        """Write the model as it was fitted, for `load_model` to read.

        The file holds everything that prediction needs, except for an encoder's weights.

        Parameters
        ----------
        path : str or path-like
            The file to write, usually named ``*.vk``. It is gzipped if its name ends in ``.gz``.
        """
        if hasattr(self, "fit"):  # The English model has none, as `setup` builds it.
            check_is_fitted(self)
        if "ARCHIVE_KIND" not in vars(type(self)):
            name = type(self).__name__
            raise VerbkernError(
                f"a model file holds no code, so it cannot hold a {name}; use pickle"
            )
        write_archive(path, self.ARCHIVE_KIND, self._to_archive())

    def _to_archive(self) -> Archive:
        """Return the fitted state, and the parameters as they were when `fit` ran."""
        raise NotImplementedError

    @classmethod
    def _from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        """Rebuild the model. Check the file with `require`, so that faults show as damage to it."""
        raise NotImplementedError
