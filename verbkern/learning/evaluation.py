"""How well a model does, beside the most-frequent-class baseline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.formats.tables import percent
from verbkern.learning.tree_models import TreeClassifier, TreeRegressor, as_numbers
from verbkern.learning.verb_classifier import VerbClassifier, labelled
from verbkern.markup import Displayable, Markup, join, table, tag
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
class Evaluation(Displayable):
    """Shares run from 0 to 1. A share of no instances is None."""

    instances: int
    accuracy: float
    baseline_accuracy: float
    ambiguous_instances: int
    ambiguous_accuracy: float | None
    ambiguous_baseline_accuracy: float | None
    calibration_error: float | None  # expected, on ambiguous verbs, in ten bins of confidence
    macro_f1: float  # over the classes of the gold labels
    bases: dict[str, int]  # how many answers rest on each `Basis`
    classes: list[ClassScore]

    def accuracy_table(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        overall = self.accuracy, self.baseline_accuracy
        ambiguous = self.ambiguous_accuracy, self.ambiguous_baseline_accuracy
        return ("", "instances", "accuracy", "baseline"), [
            ("all verbs", f"{self.instances:,}", *map(percent, overall)),
            ("ambiguous verbs", f"{self.ambiguous_instances:,}", *map(percent, ambiguous)),
        ]

    def class_table(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        return score_table("class", self.classes)

    def records(self) -> list[dict[str, Any]]:
        return list(map(asdict, self.classes))

    def html(self) -> Markup:
        classes = tag("details", tag("summary", "Each class"), table(*self.class_table()))
        return join([table(*self.accuracy_table()), classes])


def evaluate(model: VerbClassifier, X: Iterable[Instance], y: Iterable[str | None]) -> Evaluation:
    """Score a model on the instances that have a label."""
    instances, gold = labelled(X, y)
    decisions, verbs = model.classify(instances), model.verbs(instances)
    predicted = np.array([decision.label for decision in decisions], dtype=object)
    right = predicted == gold
    baseline = np.array(list(map(model.inventory_.most_frequent, verbs)), dtype=object) == gold
    ambiguous = np.array(list(map(model.inventory_.is_ambiguous, verbs)))
    confidence = np.array([decision.confidence for decision in decisions])
    classes = class_scores(gold, predicted)
    return Evaluation(
        instances=len(gold),
        accuracy=float(right.mean()),
        baseline_accuracy=float(baseline.mean()),
        ambiguous_instances=int(ambiguous.sum()),
        ambiguous_accuracy=float(right[ambiguous].mean()) if ambiguous.any() else None,
        ambiguous_baseline_accuracy=float(baseline[ambiguous].mean()) if ambiguous.any() else None,
        calibration_error=calibration_error(confidence[ambiguous], right[ambiguous]),
        macro_f1=float(np.mean([score.f1 for score in classes if score.instances])),
        bases=dict(Counter(str(decision.basis) for decision in decisions).most_common()),
        classes=classes,
    )


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float | None:
    bins = np.minimum(10 * confidence, 9).astype(int)
    return (
        float(abs(np.bincount(bins, confidence - right)).sum() / len(bins)) if len(bins) else None
    )


def class_scores(gold: np.ndarray, predicted: np.ndarray) -> list[ClassScore]:
    return counted_scores(Counter(gold), Counter(predicted), Counter(gold[gold == predicted]))


def counted_scores(
    truths: Counter[str], answers: Counter[str], hits: Counter[str]
) -> list[ClassScore]:
    """Return precision, recall and F1 for each class, the largest first."""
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


def score_table(
    title: str, scores: Iterable[ClassScore]
) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    return (title, "instances", "precision", "recall", "F1"), [
        (row.name, f"{row.instances:,}", *map(percent, (row.precision, row.recall, row.f1)))
        for row in scores
    ]


def score_examples(
    model: TreeClassifier | TreeRegressor, X: Sequence[Any], y: np.ndarray
) -> dict[str, Any]:
    """Score a general model. A classifier's baseline is the commonest label of `y` itself."""
    if any(label is None for label in y):
        raise VerbkernError(f"example {list(y).index(None) + 1} has no label")
    if isinstance(model, TreeRegressor):
        errors = model.predict(X) - (gold := as_numbers(y))
        squared = float(np.mean(errors**2))
        explained = 1 - squared / gold.var() if gold.var() else 0.0
        return {
            "instances": len(y),
            "mean_squared_error": squared,
            "mean_absolute_error": float(abs(errors).mean()),
            "r2": float(explained),
        }
    predicted = model.predict(X).astype(str).astype(object)
    return {
        "instances": len(y),
        "accuracy": float(np.mean(predicted == y)),
        "baseline_accuracy": max(Counter(y).values()) / len(y),
        "classes": class_scores(y, predicted),
    }
