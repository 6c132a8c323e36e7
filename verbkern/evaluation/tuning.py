"""Tuning and cross-validation of a verb classifier."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from verbkern import progress
from verbkern.evaluation.classifiers import evaluate
from verbkern.svm.solvers import check_positive
from verbkern.syntax.sentence import Instance
from verbkern.verbs.classifier import VerbClassifier
from verbkern.verbs.data import labelled, splits
from verbkern.verbs.training import accuracy
from verbkern.verbs.views import whole_kernel

COSTS = (1.0, 3.0, 10.0, 30.0)
LEAF_WEIGHTS = (0.1, 0.3, 1.0, 3.0, 8.0)


class Trial(NamedTuple):
    """One combination of settings that `tune` tried, and its held-out accuracy."""

    leaf_weight: float
    C: float
    accuracy: float


@dataclass(frozen=True)
class Tuning:
    """What `tune` found.

    Parameters
    ----------
    model : VerbClassifier
        A classifier with the best settings, fitted on all the instances.
    best : Trial
        Its `leaf_weight` and `C`, and their held-out `accuracy`.
    trials : list of Trial
        Every combination that was tried.
    """

    model: VerbClassifier
    best: Trial
    trials: list[Trial]


@dataclass(frozen=True)
class CrossValidation:
    """What `cross_validate` measured. Shares run from 0 to 1.

    Parameters
    ----------
    instances : int
        The number of labelled instances.
    accuracy : float
        The share of them that were right when held out.
    baseline_accuracy : float
        The same for each verb's most frequent class.
    fold_accuracies : list of float
        The accuracy on each fold.
    """

    instances: int
    accuracy: float
    baseline_accuracy: float
    fold_accuracies: list[float]


def tune(
    model: VerbClassifier,
    X: Iterable[Instance],
    y: Iterable[str | None],
    *,
    costs: Sequence[float] = COSTS,
    leaf_weights: Sequence[float] = LEAF_WEIGHTS,
    folds: int | None = None,
    seed: int = 0,
) -> Tuning:
    """Choose C and the leaf weight of a verb classifier on held-out sentences.

    One Gram matrix serves every C and fold, so this is much faster than a grid search.

    Parameters
    ----------
    model : VerbClassifier
        Gives the other settings. It is not changed.
    X : iterable of Instance
        The verbs.
    y : iterable of str
        Their classes.
    costs : sequence of float, default=(1, 3, 10, 30)
        The values of C to try.
    leaf_weights : sequence of float, default=(0.1, 0.3, 1, 3, 8)
        The leaf weights to try, if the kernel has one.
    folds : int, optional
        Cross-validate over this many folds. By default 30% of the sentences are held out, as in
        the 2012 paper.
    seed : int, default=0
        Picks the held-out sentences.

    Returns
    -------
    Tuning
        The best model, and the accuracy of each trial.
    """
    data, model = labelled(X, y), clone(model)
    model._check_params()
    for cost in costs:
        check_positive("C", cost)
    kernel, (named, codes) = model._kernel_with_vectors(data.instances), data.with_names()
    found = model._training_set(named, kernel, splits(data.instances, folds, seed), codes)
    has_leaves, trials = "leaf_weight" in kernel._definition().parameters, []
    weights = leaf_weights if has_leaves else [kernel.leaf_weight]
    for weight in progress.track(weights, "Tuning", len(weights)):
        whole = whole_kernel(kernel.set_params(leaf_weight=weight), found.views, found.tree_share)
        indexed = whole.index(found.examples)
        answers, _ = found.trainer.solve(indexed, costs, model.balanced, kernel.n_jobs)
        trials += [Trial(weight, C, accuracy(each)) for C, each in zip(costs, answers, strict=True)]
    best = max(trials, key=lambda trial: trial.accuracy)
    model.set_params(C=best.C, kernel__leaf_weight=best.leaf_weight)
    return Tuning(model._fit(data, kernel.set_params(leaf_weight=best.leaf_weight)), best, trials)


def cross_validate(
    model: VerbClassifier,
    X: Iterable[Instance],
    y: Iterable[str | None],
    folds: int = 5,
    seed: int = 0,
) -> CrossValidation:
    """Estimate a verb classifier's accuracy by cross-validation.

    A sentence is never on both sides. Each fold's model is fitted afresh, with any LSA too.

    Parameters
    ----------
    model : VerbClassifier
        Gives the settings. It is not changed.
    X : iterable of Instance
        The verbs.
    y : iterable of str
        Their classes.
    folds : int, default=5
        The number of folds.
    seed : int, default=0
        Deals the sentences into folds.

    Returns
    -------
    CrossValidation
        The accuracy, beside the most-frequent-class baseline.
    """
    data, model, results = labelled(X, y), clone(model), []
    for train, held in progress.track(splits(data.instances, folds, seed), "Folds", folds):
        results.append(evaluate(model.fit(*data.take(train)), *data.take(held)[:2]))
    shares = [(each.accuracy, each.baseline_accuracy) for each in results]
    overall, baseline = np.average(shares, 0, [each.instances for each in results]).tolist()
    return CrossValidation(len(data.labels), overall, baseline, [each.accuracy for each in results])
