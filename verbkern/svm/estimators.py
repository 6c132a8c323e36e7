"""A classifier and a regressor for any trees or examples with views, with no verbs or lexicon."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from verbkern import defaults, progress
from verbkern.errors import VerbkernError
from verbkern.kernels.base import Kernel, KernelEstimator
from verbkern.kernels.blocks import whole_matrix
from verbkern.kernels.combined import with_all_views
from verbkern.kernels.tree import TreeKernel
from verbkern.storage import parts
from verbkern.storage.archive import Archive, require
from verbkern.storage.model import StoredModel
from verbkern.svm import solvers
from verbkern.svm.solvers import DecisionFunction
from verbkern.svm.support import SupportSet, restore_functions, store_functions
from verbkern.syntax.classes import Spellings, is_missing, one_spelling

# Trains on a Gram matrix, one column of targets and the examples' weights.
Solver = Callable[[np.ndarray, np.ndarray, np.ndarray], DecisionFunction]

# A regression target as KeLP writes it, such as `score:0.5`.
_KELP_TARGET = re.compile(r"\S+:[-+]?\d*\.\d+([eE][-+]?\d+)?")


class _KernelModel(KernelEstimator, StoredModel):
    """Training, prediction and storage for `TreeClassifier` and `TreeRegressor`.

    The targets are a matrix, and each of its columns gets one decision function.
    """

    C: float
    nystrom: int | None
    seed: int

    def _default_kernel(self) -> Kernel:
        return TreeKernel()

    def _fit(
        self, examples: Sequence[Any], targets: np.ndarray, weights: np.ndarray, solve: Solver
    ) -> None:
        """Set `support_`, by `solve` on the Gram matrix or, with `nystrom`, by least squares."""
        solvers.check_positive("C", self.C)
        kernel = self._own_kernel()
        examples = with_all_views(examples, kernel)
        if self.nystrom is None:
            solvers.check_memory(len(examples))
            gram = whole_matrix(kernel.index(examples), None, kernel.n_jobs)
            gram = gram.astype(float, copy=False)
            threads = Parallel(kernel.n_jobs, backend="threading", return_as="generator")
            trained = threads(delayed(solve)(gram, column, weights) for column in targets.T)
            functions = list(progress.track(trained, "Training", targets.shape[1]))
        else:
            chosen = solvers.pick_landmarks(len(examples), self.nystrom, self.seed)
            landmarks = kernel.index([examples[number] for number in chosen])

            def block(part: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
                others = kernel.index_like(landmarks, examples[part])
                return whole_matrix(landmarks, others, kernel.n_jobs), targets[part], weights[part]

            slices = list(solvers.chunks(len(examples), len(chosen)))
            blocks = map(block, progress.track(slices, "Training", len(slices)))
            found = solvers.least_squares(landmarks, blocks, self.C)
            functions = [each._replace(support=chosen) for each in found]
        used, numbered = SupportSet.renumber({str(n): each for n, each in enumerate(functions)})
        self.support_ = SupportSet(kernel, kernel.snapshot(examples[n] for n in used), numbered)
        self._fitted_params = self.get_params(deep=False)

    def _margins(self, X: Iterable[Any]) -> np.ndarray:
        """Return the margins, of shape (examples, decision functions)."""
        check_is_fitted(self)
        names = list(map(str, range(len(self.support_.functions))))
        return self.support_.all_margins(with_all_views(X, self.support_.kernel), names)

    def _to_archive(self) -> Archive:
        kernel, examples = self.support_.kernel, self.support_.examples
        stored = {
            "kernel": parts.store_kernels({"fitted": kernel}),
            "examples": parts.store_examples(
                examples if kernel.views() else [{"tree": each} for each in examples]
            ),
            "machines": store_functions(self.support_.functions),
        }
        settings = parts.store_settings(self._fitted_params, ["kernel"])
        return Archive({"settings": settings}, {}).with_parts(stored)

    @classmethod
    def _restored(cls, archive: Archive, n_jobs: int, function_count: int) -> Self:
        """Rebuild a fitted model from a file that must hold `function_count` functions."""
        (kernel,) = parts.restore_kernels(archive.part("kernel"), ["fitted"], n_jobs)
        require(kernel, "it lacks its kernel")
        examples: list[Any] = list(parts.restore_examples(archive.part("examples")))
        examples = examples if kernel.views() else [each.get("tree") for each in examples]
        functions = restore_functions(archive.part("machines"), len(examples))
        require(set(functions) == set(map(str, range(function_count))), "it lacks some SVMs")
        model = cls(kernel=clone(kernel), **parts.restore_settings(archive, cls, ["kernel"]))
        model.support_ = SupportSet(kernel, examples, functions)
        model._fitted_params = model.get_params(deep=False)
        # Prediction needs this index anyway, and building it checks each view against its kernel.
        require(len(model.support_.indexed_examples) == len(examples), "it lacks some examples")
        return model


class TreeClassifier(ClassifierMixin, _KernelModel):
    """An SVM classifier for any trees, or for examples with several views.

    It trains one SVM for each class against all the others, or a single one for two classes.
    Memory grows with the square of the number of examples, unless `nystrom` is set.

    Parameters
    ----------
    kernel : Kernel, optional
        A `TreeKernel`, or a `KernelSum` or `KernelProduct` over views. The default is
        ``TreeKernel("ptk")``.
    C : float, default=10.0
        The trade-off between the margin and training errors. A larger C fits the data closer.
    balanced : bool, default=False
        Weigh each class's examples by its ratio of negatives to positives.
    cost_factor : float, default=1.0
        Multiplies the weight of positive examples, as ``svm_learn -j`` does.
    nystrom : int, optional
        Fit least squares on this many random landmarks, in time linear in the examples. It
        excludes `balanced` and `cost_factor`.
    seed : int, default=0
        Picks the landmarks.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    support_ : SupportSet
        The fitted kernel, copies of the support examples, and each class's decision function.

    Examples
    --------
    >>> trees, labels = ["(Q (WP who))", "(Q (WRB where))"], ["HUM", "LOC"]
    >>> model = vk.TreeClassifier(vk.TreeKernel("sst")).fit(trees, labels)
    >>> model.predict(["(Q (WRB where) (VBZ is))"]).tolist()
    ['LOC']
    """

    ARCHIVE_KIND = "tree-classifier"

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        C: float = defaults.C,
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

    def fit(
        self, X: Iterable[Any], y: Iterable[Any], sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train the SVMs. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : iterable
            Trees, or dictionaries of views if the kernel is a sum or a product.
        y : iterable of str or int
            Each example's class. Every example needs one.
        sample_weight : array-like, optional
            Multiplies C for each example. A weight of 0 leaves the example out.

        Returns
        -------
        self
            The fitted classifier.
        """
        examples, labels, weights = _weighted(X, class_labels(y), sample_weight)
        solvers.check_positive("the cost factor", self.cost_factor)
        if self.nystrom is not None and (self.balanced or self.cost_factor != 1):
            raise VerbkernError("Nyström's least squares take no balance and no cost factor")
        classes, found = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise VerbkernError("a classifier needs two classes or more")

        def solve(gram: np.ndarray, signs: np.ndarray, weights: np.ndarray) -> DecisionFunction:
            settings = self.C, self.balanced, self.cost_factor
            return solvers.train_classifier(gram, signs > 0, weights, *settings)

        columns = np.arange(len(classes)) if len(classes) > 2 else [1]
        signs = np.where(found[:, None] == columns, np.int8(1), np.int8(-1))
        self._fit(examples, signs, weights, solve)
        self.classes_ = classes
        return self

    def decision_function(self, X: Iterable[Any]) -> np.ndarray:
        """Compute each example's margins.

        Parameters
        ----------
        X : iterable
            Examples of the kind that `fit` was given.

        Returns
        -------
        ndarray of shape (examples, classes) or (examples,)
            The margin of each class or, if there are two classes, of the second.
        """
        margins = self._margins(X)
        return margins if len(self.classes_) > 2 else margins[:, 0]

    def predict(self, X: Iterable[Any]) -> np.ndarray:
        """Give each example the class with the largest margin.

        Parameters
        ----------
        X : iterable
            Examples of the kind that `fit` was given.

        Returns
        -------
        ndarray of shape (examples,)
            The classes.
        """
        margins = self.decision_function(X)
        places = margins.argmax(axis=1) if margins.ndim == 2 else (margins > 0).astype(int)
        return self.classes_[places]

    def score(
        self, X: Iterable[Any], y: Iterable[Any], sample_weight: ArrayLike | None = None
    ) -> float:
        """Measure the accuracy.

        Parameters
        ----------
        X : iterable
            Examples of the kind that `fit` was given.
        y : iterable of str or int
            Their classes. A number may be spelt otherwise than in training, as ``+1`` for 1.
        sample_weight : array-like, optional
            The weight of each example.

        Returns
        -------
        float
            The share of right answers, from 0 to 1.
        """
        examples, labels, weights = _weighted(X, self._class_names(y), sample_weight)
        return float(np.average(self.predict(examples).astype(str) == labels, weights=weights))

    def _class_names(self, y: Iterable[Any]) -> list[str]:
        """Return labels as text, spelt as this model spells its classes."""
        check_is_fitted(self)
        spellings = Spellings(self.classes_.astype(str).tolist())
        return [spellings.known(str(label)) for label in class_labels(y)]

    def _to_archive(self) -> Archive:
        header, arrays, _ = super()._to_archive()
        return Archive(header | {"classes": self.classes_.tolist()}, arrays)

    @classmethod
    def _from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        classes = archive.value("classes", list[str | int | float | bool])
        require(len(classes) > 1, "it lacks its classes")
        model = cls._restored(archive, n_jobs, len(classes) if len(classes) > 2 else 1)
        model.classes_ = np.array(classes)
        return model


class TreeRegressor(RegressorMixin, _KernelModel):
    """Support vector regression for any trees, or for examples with several views.

    Parameters
    ----------
    kernel : Kernel, optional
        A `TreeKernel`, or a `KernelSum` or `KernelProduct` over views. The default is
        ``TreeKernel("ptk")``.
    C : float, default=10.0
        The trade-off between the margin and training errors. A larger C fits the data closer.
    epsilon : float, default=0.1
        Errors up to this size cost nothing. Least squares on landmarks do not use it.
    nystrom : int, optional
        Fit least squares on this many random landmarks, in time linear in the examples.
    seed : int, default=0
        Picks the landmarks.

    Attributes
    ----------
    support_ : SupportSet
        The fitted kernel, copies of the support examples, and the regression function.

    Examples
    --------
    >>> trees = ["(a(b))", "(c(d))"]
    >>> vk.TreeRegressor().fit(trees, [1, 3]).predict(trees).round(1).tolist()
    [1.1, 2.9]
    """

    ARCHIVE_KIND = "tree-regressor"

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        C: float = defaults.C,
        epsilon: float = 0.1,
        nystrom: int | None = None,
        seed: int = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.epsilon = epsilon
        self.nystrom = nystrom
        self.seed = seed

    def fit(
        self, X: Iterable[Any], y: Iterable[Any], sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train the regression. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : iterable
            Trees, or dictionaries of views if the kernel is a sum or a product.
        y : iterable of float or str
            Each example's target, as a number or as KeLP's ``name:value``.
        sample_weight : array-like, optional
            Multiplies C for each example. A weight of 0 leaves the example out.

        Returns
        -------
        self
            The fitted regressor.
        """
        if not isinstance(self.epsilon, Real) or not 0 <= float(self.epsilon) < math.inf:
            raise VerbkernError(f"epsilon must be 0 or more, not {self.epsilon!r}")
        examples, targets, weights = _weighted(X, as_numbers(y).tolist(), sample_weight)
        solve = partial(solvers.train_regressor, C=self.C, epsilon=self.epsilon)
        self._fit(examples, np.array(targets)[:, None], weights, solve)
        return self

    def predict(self, X: Iterable[Any]) -> np.ndarray:
        """Predict a number for each example.

        Parameters
        ----------
        X : iterable
            Examples of the kind that `fit` was given.

        Returns
        -------
        ndarray of shape (examples,)
            The predictions.
        """
        return self._margins(X)[:, 0]

    @classmethod
    def _from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        return cls._restored(archive, n_jobs, 1)


def _weighted(
    X: Iterable[Any], labels: list[Any], sample_weight: ArrayLike | None
) -> tuple[list[Any], list[Any], np.ndarray]:
    """Return the examples whose weight is above 0, with their labels and weights."""
    examples, weights = list(X), solvers.checked_weights(sample_weight, len(labels))
    if len(examples) != len(labels) or not weights.any():
        raise VerbkernError(f"got {len(examples)} examples and {np.count_nonzero(weights)} labels")
    kept = np.flatnonzero(weights).tolist()
    return [examples[n] for n in kept], [labels[n] for n in kept], weights[kept]


def class_labels(y: Iterable[Any]) -> list[Any]:
    """Return labels with one spelling for each class. Refuse missing or fractional labels."""
    labels = list(y)
    if not all(isinstance(label, Hashable) for label in labels):
        raise VerbkernError("each example needs one label, such as a string or a whole number")
    for label in dict.fromkeys(labels):
        if is_missing(label):
            place = next(n for n, each in enumerate(labels, 1) if each is label)
            raise VerbkernError(f"example {place} has no label")
        is_fraction = isinstance(label, Real) and not float(label).is_integer()
        if is_fraction or any(map(_KELP_TARGET.fullmatch, str(label).split())):
            raise VerbkernError(
                f"the label {label} is a number to predict, and not a class; "
                "use --regression (in Python, TreeRegressor)"
            )
    if len({isinstance(label, str) for label in labels}) > 1:
        labels = list(map(str, labels))
    return one_spelling(labels)


def as_numbers(y: Iterable[Any]) -> np.ndarray:
    """Return regression targets. KeLP writes one as `name:value`."""
    texts = list(map(str, y))
    if several := [text for text in texts if len(text.split()) > 1]:
        raise VerbkernError(
            f"regression needs one target for each example, not {several[0][:60]!r}"
        )
    if len(names := sorted({text.rpartition(":")[0] for text in texts})) > 1:
        raise VerbkernError(f"the targets are of different things: {names[0]!r} and {names[1]!r}")
    try:
        numbers = np.array([float(text.rpartition(":")[2]) for text in texts])
    except ValueError as error:
        raise VerbkernError(f"regression needs numbers as targets: {error}") from None
    if not np.isfinite(numbers).all():
        raise VerbkernError("regression needs finite numbers as targets")
    return numbers
