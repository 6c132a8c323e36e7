"""How well a verb classifier does, beside the most-frequent-class baseline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.formats.tables import percent
from verbkern.learning.scores import ClassScore, class_scores, score_table
from verbkern.learning.verb_classifier import VerbClassifier, labelled
from verbkern.markup import Displayable, Markup, join, table, tag
from verbkern.syntax.sentence import Instance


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
    if not isinstance(model, VerbClassifier):
        raise VerbkernError(f"this scores a VerbClassifier, not a {type(model).__name__}")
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
