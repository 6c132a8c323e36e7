"""A classifier and a regressor for any trees or examples with views, with no verbs or lexicon."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.svm import SVR
from sklearn.utils.validation import check_is_fitted

from verbkern import progress
from verbkern.errors import VerbkernError
from verbkern.formats.files import PathLike
from verbkern.kernels.base import Kernel
from verbkern.kernels.combined import check_views
from verbkern.kernels.squares import whole_matrix
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning import stored_kernels, stored_parts
from verbkern.learning.archive import Archive, require, write_archive
from verbkern.learning.nystrom import chunks, least_squares, pick_landmarks
from verbkern.learning.support import SupportSet
from verbkern.learning.svm import Machine, check_memory, train_machine
from verbkern.syntax.adapters import as_tree


class _KernelModel(BaseEstimator):
    """A machine for each column of targets: an exact SVM, or least squares on landmarks."""

    ARCHIVE_KIND: ClassVar[str]
    kernel: Kernel | None
    C: float
    nystrom: int | None
    seed: int

    def _train(self, gram: np.ndarray, targets: np.ndarray) -> Machine:
        raise NotImplementedError

    def _fit(self, X: Iterable[Any], targets: np.ndarray) -> Self:
        kernel, examples = clone(self.kernel or TreeKernel()), list(X)
        if len(examples) != len(targets) or not examples:
            raise VerbkernError(f"got {len(examples)} examples and {len(targets)} labels")
        if not 0 < self.C < math.inf:
            raise VerbkernError(f"C must be above 0, not {self.C!r}")
        if self.nystrom is None:
            check_memory(len(examples))
            gram = whole_matrix(kernel.index(examples), None, kernel.n_jobs).astype(
                float, copy=False
            )
            threads = Parallel(kernel.n_jobs, backend="threading", return_as="generator")
            trained = threads(delayed(self._train)(gram, column) for column in targets.T)
            machines = list(progress.track(trained, "Training", targets.shape[1]))
        else:
            chosen = pick_landmarks(len(examples), self.nystrom, self.seed)
            landmarks = kernel.index([examples[number] for number in chosen])
            parts = list(chunks(len(examples), len(chosen)))
            blocks = (
                (
                    whole_matrix(
                        landmarks, kernel.index_like(landmarks, examples[part]), kernel.n_jobs
                    ),
                    targets[part],
                )
                for part in progress.track(parts, "Training", len(parts))
            )
            machines = [
                each._replace(support=chosen) for each in least_squares(landmarks, blocks, self.C)
            ]
        used, numbered = SupportSet.renumber({str(n): each for n, each in enumerate(machines)})
        self.support_ = SupportSet(kernel, [examples[number] for number in used], numbered)
        return self

    def _margins(self, X: Iterable[Any]) -> np.ndarray:
        check_is_fitted(self)
        examples, names = list(X), list(map(str, range(len(self.support_.machines))))
        check_views(examples, stored_kernels.views_of(self.support_.kernel))
        return self.support_.all_margins(examples, names)

    def _header(self) -> dict[str, Any]:
        return {}

    def save(self, path: PathLike) -> None:
        """Write one file with everything that prediction needs. `load_model` reads it."""
        check_is_fitted(self)
        settings, support = self.get_params(deep=False), self.support_
        del settings["kernel"]
        views = stored_kernels.views_of(support.kernel)
        examples = (
            support.examples if views else [{"tree": as_tree(each)} for each in support.examples]
        )
        parts = {
            "kernel": stored_kernels.store_any_kernel(support.kernel),
            "examples": stored_parts.store_examples(examples, views or ["tree"]),
            "machines": stored_parts.store_machines(support.machines),
        }
        write_archive(
            path,
            self.ARCHIVE_KIND,
            Archive({"settings": settings, **self._header()}, {}).with_parts(parts),
        )

    @classmethod
    def from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        kernel = stored_kernels.restore_any_kernel(archive.part("kernel"), n_jobs)
        examples: Sequence[Any] = stored_parts.restore_examples(archive.part("examples"))
        examples = (
            examples if stored_kernels.views_of(kernel) else [each["tree"] for each in examples]
        )
        machines = stored_parts.restore_machines(archive.part("machines"), len(examples))
        classes = np.array(archive.header["classes"] if cls is TreeClassifier else [0, 1])
        require(classes.ndim == 1 and len(classes) > 1, "it lacks its classes")
        require(
            set(machines) == set(map(str, range(len(classes) if len(classes) > 2 else 1))),
            "it lacks some SVMs",
        )
        model = cls(kernel=kernel, **archive.header["settings"])
        model.support_ = SupportSet(kernel, examples, machines)
        if cls is TreeClassifier:
            model.classes_ = classes
        # Prediction needs this index anyway, and building it checks each view against its kernel.
        require(len(model.support_.indexed_examples) == len(examples), "it lacks some examples")
        return model


class TreeClassifier(ClassifierMixin, _KernelModel):
    """One SVM for each class against all others, or a single one for two classes.

    Parameters
    ----------
    kernel : a `TreeKernel`, by default PTK, or a `KernelSum` or `KernelProduct` over views.
    C : the trade-off between margin and training errors.
    balanced : weigh each class's examples by its ratio of negatives to positives.
    cost_factor : multiplies that weight, as `svm_learn -j` does.
    nystrom : a number of landmarks, for unweighted least squares in time linear in the examples.
    """

    ARCHIVE_KIND = "tree-classifier"

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        C: float = 10.0,
        balanced: bool = False,
        cost_factor: float = 1.0,
        nystrom: int | None = None,
        seed: int = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.balanced = balanced
        self.cost_factor = cost_factor
        self.nystrom = nystrom
        self.seed = seed

    def fit(self, X: Iterable[Any], y: Iterable[Any]) -> Self:
        if None in (labels := list(y)):
            raise VerbkernError(f"example {labels.index(None) + 1} has no label")
        self.classes_, found = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2 or not 0 < self.cost_factor < math.inf:
            raise VerbkernError("a classifier needs two classes or more, and a cost factor above 0")
        if self.nystrom is not None and (self.balanced or self.cost_factor != 1):
            raise VerbkernError("Nyström's least squares take no balance and no cost factor")
        columns = np.arange(len(self.classes_)) if len(self.classes_) > 2 else [1]
        return self._fit(X, np.where(found[:, None] == columns, np.int8(1), np.int8(-1)))

    def _train(self, gram: np.ndarray, targets: np.ndarray) -> Machine:
        return train_machine(gram, targets > 0, self.C, self.balanced, self.cost_factor)

    def decision_function(self, X: Iterable[Any]) -> np.ndarray:
        """Return margins of shape (examples, classes) or, for two classes, the second one's."""
        margins = self._margins(X)
        return margins if len(self.classes_) > 2 else margins[:, 0]

    def predict(self, X: Iterable[Any]) -> np.ndarray:
        margins = self.decision_function(X)
        return self.classes_[
            margins.argmax(axis=1) if margins.ndim == 2 else (margins > 0).astype(int)
        ]

    def _header(self) -> dict[str, Any]:
        return {"classes": self.classes_.tolist()}


class TreeRegressor(RegressorMixin, _KernelModel):
    """Support vector regression, where errors within `epsilon` are free. See `TreeClassifier`."""

    ARCHIVE_KIND = "tree-regressor"

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        C: float = 10.0,
        epsilon: float = 0.1,
        nystrom: int | None = None,
        seed: int = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.epsilon = epsilon
        self.nystrom = nystrom
        self.seed = seed

    def fit(self, X: Iterable[Any], y: Iterable[Any]) -> Self:
        if not 0 <= self.epsilon < math.inf:
            raise VerbkernError(f"epsilon must be 0 or more, not {self.epsilon!r}")
        return self._fit(X, as_numbers(y)[:, None])

    def _train(self, gram: np.ndarray, targets: np.ndarray) -> Machine:
        return Machine.of(
            SVR(kernel="precomputed", C=self.C, epsilon=self.epsilon).fit(gram, targets)
        )

    def predict(self, X: Iterable[Any]) -> np.ndarray:
        return self._margins(X)[:, 0]


def as_numbers(y: Iterable[Any]) -> np.ndarray:
    """Return regression targets. KeLP writes one as `name:value`."""
    try:
        numbers = np.array([float(str(target).rpartition(":")[2]) for target in y])
    except ValueError as error:
        raise VerbkernError(f"regression needs numbers as targets: {error}") from None
    if not np.isfinite(numbers).all():
        raise VerbkernError("regression needs finite numbers as targets")
    return numbers
