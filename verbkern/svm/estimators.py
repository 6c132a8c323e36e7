"""What the SVMs on any trees share, and the regressor, which adds little to that."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin, clone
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
from verbkern.svm import exact, solvers
from verbkern.svm.solvers import DecisionFunction
from verbkern.svm.support import SupportSet, restore_functions, store_functions
from verbkern.syntax.classes import is_missing, one_spelling

# A regression target as KeLP writes it, such as `score:0.5`.
_KELP_TARGET = re.compile(r"\S+:[-+]?\d*\.\d+([eE][-+]?\d+)?")


class KernelModel(KernelEstimator, StoredModel):
    """Prediction and storage for `TreeClassifier`, `TreeRegressor` and `TreeRanker`."""

    C: float

    def _default_kernel(self) -> Kernel:
        return TreeKernel()

    def _prepared(self, examples: Iterable[Any]) -> tuple[Kernel, list[Any]]:
        """Check the settings, and return a copy of the kernel and the examples as it takes them."""
        solvers.check_positive("C", self.C)
        kernel = self._own_kernel()
        return kernel, with_all_views(examples, kernel)

    def _keep(
        self, kernel: Kernel, examples: Sequence[Any], functions: Sequence[DecisionFunction]
    ) -> None:
        """Set `support_`, with copies of the examples that the functions use."""
        used, numbered = SupportSet.renumber({str(n): each for n, each in enumerate(functions)})
        self.support_ = SupportSet(kernel, kernel.snapshot([examples[n] for n in used]), numbered)
        self._fitted_params = self.get_params(deep=False)

    def _margins(self, X: Iterable[Any]) -> np.ndarray:
        """Return the margins, of shape (examples, decision functions)."""
        check_is_fitted(self)
        return self.support_.all_margins(with_all_views(X, self.support_.kernel))

    def _to_archive(self) -> Archive:
        stored = parts.store_fitted(self.support_.kernel, self.support_.examples)
        stored["machines"] = store_functions(self.support_.functions)
        settings = parts.store_settings(self._fitted_params, ["kernel"])
        return Archive({"settings": settings}, {}).with_parts(stored)

    @classmethod
    def _restored(cls, archive: Archive, n_jobs: int, function_count: int) -> Self:
        """Rebuild a fitted model from a file that must hold `function_count` functions."""
        kernel, examples = parts.restore_fitted(archive, n_jobs)
        functions = restore_functions(archive.part("machines"), len(examples))
        require(set(functions) == set(map(str, range(function_count))), "it lacks some SVMs")
        model = cls(kernel=clone(kernel), **parts.restore_settings(archive, cls, ["kernel"]))
        model.support_ = SupportSet(kernel, examples, functions)
        model._fitted_params = model.get_params(deep=False)
        # Prediction needs this index anyway, and building it checks each view against its kernel.
        require(len(model.support_.indexed_examples) == len(examples), "it lacks some examples")
        return model


class TreeRegressor(RegressorMixin, KernelModel):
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
        examples, targets, weights = weighted(X, as_numbers(y).tolist(), sample_weight)
        kernel, examples = self._prepared(examples)
        if self.nystrom is None:
            problem = exact.Problem(np.array(targets), weights * self.C, self.epsilon)
            gram = exact.GramMatrix(kernel.index(examples), kernel.n_jobs)
            functions = [each.function for each in exact.solve(gram, [problem])]
        else:
            data = examples, np.array(targets)[:, None], weights
            functions, _ = fit_on_landmarks(kernel, *data, self.C, self.nystrom, self.seed)
        self._keep(kernel, examples, functions)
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


def fit_on_landmarks(
    kernel: Kernel,
    examples: Sequence[Any],
    targets: np.ndarray,
    weights: np.ndarray,
    C: float,
    count: int,
    seed: int,
    held: np.ndarray | None = None,
) -> tuple[list[DecisionFunction], np.ndarray]:
    """Fit least squares to each column of `targets`, on Nyström's features from `count` landmarks.

    Also return the margins that the examples `held` get before they are added.
    """
    chosen = solvers.pick_landmarks(len(examples), count, seed)
    landmarks = kernel.index([examples[number] for number in chosen])
    squares, held = solvers.LeastSquares(landmarks), np.arange(0) if held is None else held

    def compared(places: np.ndarray) -> np.ndarray:
        others = kernel.index_like(landmarks, [examples[n] for n in places.tolist()])
        return whole_matrix(landmarks, others, kernel.n_jobs)

    rest = np.setdiff1d(np.arange(len(examples)), held, assume_unique=True)
    slices = list(solvers.chunks(len(rest), len(chosen)))
    for part in progress.track(slices, "Training", len(slices)):
        squares.add(compared(rest[part]), targets[rest[part]], weights[rest[part]])
    margins = np.empty((0, targets.shape[1]))
    if len(held):
        gram = compared(held)
        margins = np.array([each.margins(gram) for each in squares.solve(C, chosen)]).T
        squares.add(gram, targets[held], weights[held])
    return squares.solve(C, chosen), margins


def weighted(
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
        raise VerbkernError("regression and ranking need finite numbers as targets")
    return numbers
