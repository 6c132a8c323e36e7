"""An SVM classifier for any trees or examples with views, with no verbs or lexicon."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from verbkern import defaults, progress
from verbkern.errors import VerbkernError, check_choice
from verbkern.explain.explanation import Explanation
from verbkern.explain.fragments import Fragments, heaviest_fragments
from verbkern.kernels.base import Kernel
from verbkern.kernels.combined import with_all_views
from verbkern.storage.archive import Archive, require
from verbkern.svm import exact, explaining, solvers
from verbkern.svm.calibration import Answered, Calibration, Margins, calibrate
from verbkern.svm.estimators import KernelModel, class_labels, fit_on_landmarks, weighted
from verbkern.svm.solvers import DecisionFunction
from verbkern.syntax.adapters import EMPTY_TREE
from verbkern.syntax.classes import Spellings

# Calibration holds out a tenth of the examples, in up to three turns, until it has about this many.
# Least squares on landmarks hold all those out at once.
_HELD_OUT = 1_000


class TreeClassifier(ClassifierMixin, KernelModel):
    """An SVM classifier for any trees, or for examples with several views.

    It trains one SVM for each class against all the others, or a single one for two classes.
    The solution is exact at any size, in a few gigabytes at most, but time grows with the square of
    the number of examples unless `nystrom` is set.

    Parameters
    ----------
    kernel : Kernel, optional
        A `TreeKernel`, a `KernelSum` over views, a `PairKernel` or any other. The default is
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
        Picks the landmarks, and the examples that are held out to calibrate the probabilities.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    support_ : SupportSet
        The fitted kernel, copies of the support examples, and each class's decision function.
    calibration_ : Calibration
        Turns margins into probabilities.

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
        examples, labels, weights = weighted(X, class_labels(y), sample_weight)
        solvers.check_positive("the cost factor", self.cost_factor)
        if self.nystrom is not None and (self.balanced or self.cost_factor != 1):
            raise VerbkernError("Nyström's least squares take no balance and no cost factor")
        classes, found = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise VerbkernError("a classifier needs two classes or more")

        kernel, examples = self._prepared(examples)
        columns = np.arange(len(classes)) if len(classes) > 2 else np.array([1])
        positive, size = found[:, None] == columns, min(len(found) // 10, _HELD_OUT)
        turns = min(_HELD_OUT // size, 3) if size else 0
        held = np.random.default_rng(self.seed).permutation(len(found))[: size * turns]
        if self.nystrom is None:
            folds = list(held.reshape(turns, size))
            functions, margins = self._solved(kernel, examples, positive, weights, folds)
        else:
            data = examples, np.where(positive, np.int8(1), np.int8(-1)), weights
            functions, margins = fit_on_landmarks(
                kernel, *data, self.C, self.nystrom, self.seed, held
            )
        counts = Counter(map(str, found.tolist()))
        calibration = calibrate(
            [
                Answered(m, counts, str(n))
                for m, n in zip(_by_class(margins), found[held], strict=True)
            ]
        )
        self._keep(kernel, examples, functions)
        self.classes_, self.calibration_ = classes, calibration
        return self

    def _solved(
        self,
        kernel: Kernel,
        examples: Sequence[Any],
        positive: np.ndarray,
        weights: np.ndarray,
        folds: Sequence[np.ndarray],
    ) -> tuple[list[DecisionFunction], np.ndarray]:
        """Train an SVM for each column of `positive`, and find the folds' held-out margins."""
        gram, settings = (
            exact.GramMatrix(kernel.index(examples), kernel.n_jobs),
            (self.C, self.balanced),
        )
        problems = (
            exact.Problem.classification(each, weights, *settings, self.cost_factor)
            for each in positive.T
        )
        functions, margins = [], []
        solutions = exact.solve(gram, problems, kernel.n_jobs)
        for solution in progress.track(solutions, "Training", positive.shape[1]):
            functions.append(solution.function)
            margins.append(np.concatenate([[], *(solution.without(held, gram) for held in folds)]))
        return functions, np.array(margins).T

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

    def predict_proba(self, X: Iterable[Any]) -> np.ndarray:
        """Give each class a probability, as calibrated on examples that `fit` held out.

        With fewer than about 170 training examples, a fixed softmax of the margins is used.

        Parameters
        ----------
        X : iterable
            Examples of the kind that `fit` was given.

        Returns
        -------
        ndarray of shape (examples, classes)
            The probabilities, in the order of `classes_`. The largest is that of `predict`'s class.
        """
        rows = _by_class(self._margins(X))
        out = np.empty((len(rows), len(self.classes_)))
        for row, margins in zip(out, rows, strict=True):
            shares = self.calibration_.probabilities(margins, max(margins, key=margins.__getitem__))
            row[:] = [shares[name] for name in margins]
        return out / out.sum(axis=1, keepdims=True)

    def fragments(
        self, name: Any, versus: Any = None, *, view: str | None = None, **options: Any
    ) -> Fragments:
        """Find the tree fragments that weigh most for a class, and against it.

        Parameters
        ----------
        name : str or int
            The class.
        versus : str or int, optional
            Another class, whose weights are subtracted.
        view : str, optional
            Which tree of a `KernelSum` to search. The default is its first.
        **options : dict
            ``count``, ``words``, ``rank``, ``min_nodes`` and ``max_nodes``, as for
            `VerbClassifier.fragments`.

        Returns
        -------
        Fragments
            The fragments of each side, the heaviest first.

        Raises
        ------
        VerbkernError
            If the kernel is neither a tree kernel nor a sum with one.
        """
        names, signs = (
            [self._known(each) for each in (name, versus) if each is not None],
            Counter[str](),
        )
        for each, side in zip(names, (1, -1), strict=False):
            function, sign = self._function_of(each)
            signs[function] += side * sign
        if (part := explaining.tree_term(self.support_.kernel, view)) is None:
            raise VerbkernError("fragments need a TreeKernel, or a KernelSum that has one")
        source = explaining.weighted_trees(self.support_, part, signs)
        sides = heaviest_fragments(source, np.ones(len(source.trees), bool), **options)
        return Fragments(names[0], None if versus is None else names[1], *sides)

    def explain(self, x: Any, name: Any = None, *, view: str | None = None) -> Explanation:
        """Take one example's margin apart, into what each node and each fragment adds.

        Parameters
        ----------
        x : object
            One example, of the kind that `fit` was given.
        name : str or int, optional
            The class whose margin is explained. The default is the predicted one.
        view : str, optional
            The tree of a `KernelSum` whose nodes are shown. The default is its first. Each other
            view is reported as a whole, and so is a product or a kernel on pairs.

        Returns
        -------
        Explanation
            The parts of the margin, with a contribution for each node in preorder. It prints as
            tables, and draws itself in Jupyter.
        """
        (numbered,), names = _by_class(self._margins([x])), self.classes_.astype(str).tolist()
        margins = dict(zip(names, numbered.values(), strict=True))
        label = max(margins, key=margins.__getitem__)
        name = label if name is None else self._known(name)
        found = Explanation(None, label, "svm", margins, name, EMPTY_TREE, margins[name])
        (example,) = with_all_views([x], self.support_.kernel)
        return explaining.with_parts(found, self.support_, example, *self._function_of(name), view)

    def _known(self, name: Any) -> str:
        (spelt,) = self._class_names([name])
        check_choice("the class", spelt, self.classes_.astype(str).tolist())
        return spelt

    def _function_of(self, name: str) -> tuple[str, int]:
        """Return the name of a class's decision function, and the sign with which it counts."""
        place = self.classes_.astype(str).tolist().index(name)
        return (str(place), 1) if len(self.classes_) > 2 else ("0", 2 * place - 1)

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
        examples, labels, weights = weighted(X, self._class_names(y), sample_weight)
        return float(np.average(self.predict(examples).astype(str) == labels, weights=weights))

    def _class_names(self, y: Iterable[Any]) -> list[str]:
        """Return labels as text, spelt as this model spells its classes."""
        check_is_fitted(self)
        spellings = Spellings(self.classes_.astype(str).tolist())
        return [spellings.known(str(label)) for label in class_labels(y)]

    def _to_archive(self) -> Archive:
        header, arrays, _ = super()._to_archive()
        own = {"classes": self.classes_.tolist(), "calibration": self.calibration_._asdict()}
        return Archive(header | own, arrays)

    @classmethod
    def _from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        classes = archive.value("classes", list[str | int | float | bool])
        require(len(classes) > 1, "it lacks its classes")
        model = cls._restored(archive, n_jobs, len(classes) if len(classes) > 2 else 1)
        # A file with no calibration is of a model that was fitted without held-out margins.
        is_calibrated = "calibration" in archive.header
        model.calibration_ = (
            archive.record("calibration", Calibration) if is_calibrated else Calibration()
        )
        require(model.calibration_.candidate_recall, "its calibration is empty")
        model.classes_ = np.array(classes)
        return model


def _by_class(margins: np.ndarray) -> list[Margins]:
    """Name each example's margins by the numbers of their classes. Two classes share one SVM."""
    margins = np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins
    names = list(map(str, range(margins.shape[1])))
    return [dict(zip(names, row, strict=True)) for row in margins.tolist()]
