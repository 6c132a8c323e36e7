"""Tuning, in which each Gram block serves every C and fold, and cross-validation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from verbkern import progress
from verbkern.learning.evaluation import evaluate
from verbkern.learning.held_out import accuracy
from verbkern.learning.splits import splits
from verbkern.learning.verb_classifier import VerbClassifier, labelled
from verbkern.syntax.sentence import Instance

COSTS = (1.0, 3.0, 10.0, 30.0)
LEAF_WEIGHTS = (0.1, 0.3, 1.0, 3.0, 8.0)


class Trial(NamedTuple):
    leaf_weight: float
    C: float
    accuracy: float


@dataclass(frozen=True)
class Tuning:
    """`model` has the best settings, and is fitted on all the instances."""

    model: VerbClassifier
    best: Trial
    trials: list[Trial]


@dataclass(frozen=True)
class CrossValidation:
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
    """Choose C and the leaf weight on a held-out 30% as in section 5.1, or over `folds` folds."""
    instances, labels = labelled(X, y)
    parts = splits(instances, folds, seed)
    trainer, views, examples = model.prepare(instances, labels, parts)
    kernel, trials = views.tree_kernel, []
    weights = leaf_weights if kernel.kind in ("ptk", "sptk", "sk") else [kernel.leaf_weight]
    for weight in progress.track(weights, "Tuning", len(weights)):
        kernel.leaf_weight = weight
        found, _ = trainer.solve(
            views.kernel().index(examples), costs, model.balanced, kernel.n_jobs
        )
        trials += [
            Trial(weight, C, accuracy(answers)) for C, answers in zip(costs, found, strict=True)
        ]
    best = max(trials, key=lambda trial: trial.accuracy)
    kernel.leaf_weight = best.leaf_weight
    return Tuning(
        clone(model).set_params(kernel=kernel, C=best.C).fit(instances, labels), best, trials
    )


def cross_validate(
    model: VerbClassifier,
    X: Iterable[Instance],
    y: Iterable[str | None],
    folds: int = 5,
    seed: int = 0,
) -> CrossValidation:
    """Score a model's settings on each fold, having trained on the others."""
    instances, labels = labelled(X, y)
    model, results = clone(model).set_params(kernel=model.prepared_kernel(instances)), []
    for train, held in progress.track(splits(instances, folds, seed), "Folds", folds):
        model.fit([instances[number] for number in train], labels[train])
        results.append(evaluate(model, [instances[number] for number in held], labels[held]))
    overall, baseline = np.average(
        [(each.accuracy, each.baseline_accuracy) for each in results],
        0,
        [each.instances for each in results],
    ).tolist()
    return CrossValidation(len(labels), overall, baseline, [each.accuracy for each in results])
