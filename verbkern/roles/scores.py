"""How well a role labeller does. A span is right only if its role and both its ends are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from verbkern.errors import VerbkernError
from verbkern.formats.arguments import Argument
from verbkern.formats.tables import percent
from verbkern.learning.evaluation import ClassScore, counted_scores, score_table
from verbkern.markup import Displayable, Markup, join, table, tag
from verbkern.roles.classification import Labelled
from verbkern.roles.labeller import RoleLabeller, role_spans
from verbkern.syntax.sentence import Instance


@dataclass(frozen=True)
class RoleScores(Displayable):
    """Shares run from 0 to 1. Each piece of an argument counts as a span."""

    predicates: int
    spans: int
    precision: float
    recall: float
    f1: float
    unlabelled_f1: float
    accuracy: float  # of the roles, when the spans are given
    ceiling: float  # the F1 of choosing perfectly among the candidates that the parses offer
    sense_accuracy: float | None  # if the frames or classes were predicted
    roles: list[ClassScore]

    def summary_table(self) -> tuple[tuple[str, str], list[tuple[str, str]]]:
        shares = {
            "precision": self.precision,
            "recall": self.recall,
            "F1": self.f1,
            "unlabelled F1": self.unlabelled_f1,
            "the parses' ceiling on F1": self.ceiling,
            "role accuracy on the given spans": self.accuracy,
            "frame or class accuracy": self.sense_accuracy,
        }
        rows = [(name, percent(share)) for name, share in shares.items() if share is not None]
        return (f"{self.predicates:,} predicates, {self.spans:,} spans", ""), rows

    def role_table(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        return score_table("role", self.roles)

    def records(self) -> list[dict[str, Any]]:
        return list(map(asdict, self.roles))

    def html(self) -> Markup:
        roles = tag("details", tag("summary", "Each role"), table(*self.role_table()))
        return join([table(*self.summary_table()), roles])


def evaluate_roles(
    model: RoleLabeller,
    X: Iterable[Instance],
    y: Iterable[Sequence[Argument]],
    predict_senses: bool = False,
) -> RoleScores:
    """Score a labeller with the frames or classes that `X` has, or with those that it predicts."""
    instances, sense_accuracy = list(X), None
    arguments, senses = model.gold(instances, y), model.senses(instances)
    if predict_senses and model.given_:
        known, senses = senses, model.senses(instances, predicted=True)
        sense_accuracy = sum(map(str.__eq__, known, senses)) / max(len(senses), 1)
    if not (gold := role_spans(arguments)):
        raise VerbkernError("no predicate has an argument")
    predicted = _role_spans(model.label(instances, senses))
    offered = model.candidates(instances)
    reach = sum(span in offered[number] for number, span, _ in gold)
    right, bounds = gold & predicted, [{each[:2] for each in side} for side in (gold, predicted)]
    return RoleScores(
        predicates=len(instances),
        spans=len(gold),
        precision=len(right) / max(len(predicted), 1),
        recall=len(right) / len(gold),
        f1=2 * len(right) / (len(gold) + len(predicted)),
        unlabelled_f1=2 * len(bounds[0] & bounds[1]) / sum(map(len, bounds)),
        accuracy=role_accuracy(model, instances, arguments, senses),
        ceiling=2 * reach / (len(gold) + reach),
        sense_accuracy=sense_accuracy,
        roles=counted_scores(*(Counter(r[2] for r in side) for side in (gold, predicted, right))),
    )


def role_accuracy(
    model: RoleLabeller,
    instances: Sequence[Instance],
    arguments: Sequence[Sequence[Argument]],
    senses: Sequence[str],
) -> float:
    """Return the share of the given spans that get their own role."""
    spans = [sorted({p for each in found for p in each.pieces}, key=min) for found in arguments]
    gold = role_spans(arguments)
    return len(gold & _role_spans(model.label(instances, senses, spans))) / len(gold)


def _role_spans(found: Iterable[Iterable[Labelled]]) -> set[tuple[int, range, str]]:
    return role_spans(map(Labelled.argument, each) for each in found)
