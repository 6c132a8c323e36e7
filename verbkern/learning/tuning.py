"""Held-out accuracy, for tuning and cross-validation. Each Gram block serves every C and fold."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from verbkern import progress
from verbkern.kernels.indexed import IndexedTrees
from verbkern.learning.one_against_all import Problem, decide, for_each_problem, pose_problems
from verbkern.learning.splits import Split, splits
from verbkern.learning.svm import train_machine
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


class _Folds:
    """The classification problems of some splits, over one set of trees."""

    def __init__(
        self,
        model: VerbClassifier,
        instances: list[Instance],
        labels: np.ndarray,
        parts: list[Split],
    ) -> None:
        self.model, self.labels, self.parts = model, labels, parts
        self.kernel = model.prepared_kernel(instances)
        self.trees = list(map(model.representation().build, instances))
        self.verbs = verbs = [instance.lemma for instance in instances]
        lexicon = model.checked_lexicon(labels)
        self.inventories = [
            model.inventory([verbs[n] for n in t], labels[t], lexicon) for t, _ in parts
        ]
        # Every fold's problem for a class is a part of the class's problem on all the data.
        whole = model.inventory(verbs, labels, lexicon)
        self.blocks, _ = pose_problems(whole, verbs, labels, model.none_rule)
        self.problems, self.settled, self.queries = [], [], []
        for inventory, (train, held) in zip(self.inventories, parts, strict=True):
            problems, settled = pose_problems(
                inventory, [verbs[n] for n in train], labels[train], model.none_rule
            )
            self.problems.append({p.name: p._replace(examples=train[p.examples]) for p in problems})
            self.settled.append(settled)
            asked = held[[inventory.is_ambiguous(verbs[n]) for n in held]]
            wanted = inventory.compatible([verbs[n] for n in asked])
            self.queries.append({name: asked[places] for name, places in wanted.items()})

    def right_answers(self, costs: Sequence[float]) -> np.ndarray:
        """Return the number of right held-out answers, of shape (costs, folds)."""
        trees = self.kernel.index(self.trees)
        found = for_each_problem(
            lambda block: self._margins(trees, block, costs), self.blocks, self.kernel.n_jobs
        )
        right = np.zeros((len(costs), len(self.parts)), int)
        for cost, fold in np.ndindex(right.shape):
            margins: dict[int, dict[str, float]] = {n: {} for n in self.parts[fold][1].tolist()}
            for name, asked in self.queries[fold].items():
                settled = self.settled[fold].get(name)
                values = [settled.bias] * len(asked) if settled else found[name][fold][cost]
                for number, value in zip(asked.tolist(), values, strict=True):
                    margins[number][name] = value
            right[cost, fold] = sum(
                decide(self.inventories[fold], self.verbs[n], each).label == self.labels[n]
                for n, each in margins.items()
            )
        return right

    def _margins(
        self, trees: IndexedTrees, block: Problem, costs: Sequence[float]
    ) -> dict[int, list[list[float]]]:
        """Return one class's held-out margins, for each fold and cost."""
        gram, margins = trees.take(block.examples).gram(), {}
        for fold, (problems, queries) in enumerate(zip(self.problems, self.queries, strict=True)):
            if block.name in problems and block.name in queries:
                problem = problems[block.name]
                train, asked = map(
                    block.examples.searchsorted, (problem.examples, queries[block.name])
                )
                square, across = (
                    gram[np.ix_(train, train)].astype(float),
                    gram[np.ix_(train, asked)],
                )
                machines = [
                    train_machine(square, problem.positive, C, self.model.balanced) for C in costs
                ]
                margins[fold] = [m.margins(across[m.support]).tolist() for m in machines]
        return margins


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
    held_out, trials = _Folds(model, instances, labels, parts), []
    kernel, size = held_out.kernel, sum(len(held) for _, held in parts)
    weights = leaf_weights if kernel.kind in ("ptk", "sptk", "sk") else [kernel.leaf_weight]
    for weight in progress.track(weights, "Tuning", len(weights)):
        kernel.leaf_weight = weight
        right = held_out.right_answers(costs).sum(axis=1).tolist()
        trials += [Trial(weight, C, count / size) for C, count in zip(costs, right, strict=True)]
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
    parts = splits(instances, folds, seed)
    held_out = _Folds(model, instances, labels, parts)
    (right,) = held_out.right_answers([model.C]).tolist()
    baseline = sum(
        inventory.most_frequent(held_out.verbs[number]) == labels[number]
        for inventory, (_, held) in zip(held_out.inventories, parts, strict=True)
        for number in held
    )
    shares = [count / len(held) for count, (_, held) in zip(right, parts, strict=True)]
    return CrossValidation(len(labels), sum(right) / len(labels), baseline / len(labels), shares)
