"""Precision, recall and F1, for each class or role."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from verbkern.display.tables import percent


@dataclass(frozen=True)
class ClassScore:
    """The scores of one class or role, with its number of gold `instances` and of predictions."""

    name: str
    instances: int
    predicted: int
    precision: float
    recall: float
    f1: float


def f1(right: int, gold: int, predicted: int) -> float:
    """Return F1 from the numbers of right answers, gold items and predicted items."""
    return 2 * right / max(gold + predicted, 1)


def class_scores(gold: np.ndarray, predicted: np.ndarray) -> list[ClassScore]:
    return counted_scores(Counter(gold), Counter(predicted), Counter(gold[gold == predicted]))


def counted_scores(
    truths: Counter[str], answers: Counter[str], hits: Counter[str]
) -> list[ClassScore]:
    """Score each class, the largest first, from its gold, predicted and right counts."""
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
    """Return a header and rows of text. `title` heads the column of names."""
    return (title, "instances", "precision", "recall", "F1"), [
        (row.name, f"{row.instances:,}", *map(percent, (row.precision, row.recall, row.f1)))
        for row in scores
    ]
