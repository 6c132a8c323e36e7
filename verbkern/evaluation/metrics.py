"""Precision, recall and F1, for each class or role."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from verbkern.display.tables import percent


@dataclass(frozen=True)
class ClassScore:
    name: str
    instances: int
    predicted: int
    precision: float
    recall: float
    f1: float


def f1(right: int, gold: int, predicted: int) -> float:
    return 2 * right / max(gold + predicted, 1)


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
            f1=f1(hits[name], truths[name], answers[name]),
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
