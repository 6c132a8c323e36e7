"""How well a verb classifier does, beside the most-frequent-class baseline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from verbkern.learning.verb_classifier import VerbClassifier, labelled
from verbkern.syntax.sentence import Instance


@dataclass(frozen=True)
class ClassScore:
    name: str
    instances: int
    predicted: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Evaluation:
    """Shares run from 0 to 1. A share of no instances is None."""

    instances: int
    accuracy: float
    baseline_accuracy: float
    ambiguous_instances: int
    ambiguous_accuracy: float | None
    ambiguous_baseline_accuracy: float | None
    macro_f1: float  # over the classes of the gold labels
    bases: dict[str, int]  # how many answers rest on each `Basis`
    classes: list[ClassScore]


def evaluate(model: VerbClassifier, X: Iterable[Instance], y: Iterable[str | None]) -> Evaluation:
    """Score a model on the instances that have a label."""
    instances, gold = labelled(X, y)
    decisions, verbs = model.classify(instances), [instance.lemma for instance in instances]
    predicted = np.array([decision.label for decision in decisions], dtype=object)
    right = predicted == gold
    baseline = np.array(list(map(model.inventory_.most_frequent, verbs)), dtype=object) == gold
    ambiguous = np.array(list(map(model.inventory_.is_ambiguous, verbs)))
    classes = class_scores(gold, predicted)
    return Evaluation(
        instances=len(gold),
        accuracy=float(right.mean()),
        baseline_accuracy=float(baseline.mean()),
        ambiguous_instances=int(ambiguous.sum()),
        ambiguous_accuracy=float(right[ambiguous].mean()) if ambiguous.any() else None,
        ambiguous_baseline_accuracy=float(baseline[ambiguous].mean()) if ambiguous.any() else None,
        macro_f1=float(np.mean([score.f1 for score in classes if score.instances])),
        bases=dict(Counter(str(decision.basis) for decision in decisions).most_common()),
        classes=classes,
    )


def class_scores(gold: np.ndarray, predicted: np.ndarray) -> list[ClassScore]:
    """Return precision, recall and F1 for each class, the largest first."""
    truths, answers, hits = Counter(gold), Counter(predicted), Counter(gold[gold == predicted])
    return [
        ClassScore(
            name,
            instances=truths[name],
            predicted=answers[name],
            precision=hits[name] / max(answers[name], 1),
            recall=hits[name] / max(truths[name], 1),
            f1=2 * hits[name] / (truths[name] + answers[name]),
        )
        for name in sorted(truths | answers, key=lambda name: (-truths[name], name))
    ]
