"""How well a role labeller does. A span is right only if its role and both its ends are."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from verbkern.display.html import Displayable, Markup, join, table, tag
from verbkern.display.tables import percent
from verbkern.errors import VerbkernError, VerbkernWarning
from verbkern.evaluation.metrics import ClassScore, counted_scores, f1, score_table
from verbkern.formats.targets import Argument
from verbkern.roles.labeller import RoleLabeller
from verbkern.roles.spans import RoleSpan, role_spans
from verbkern.syntax.adapters import as_instances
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
    if not isinstance(model, RoleLabeller):
        raise VerbkernError(f"this scores a RoleLabeller, not a {type(model).__name__}")
    instances = as_instances(X)
    arguments, (senses, sense_accuracy) = (
        model.gold(instances, y),
        _senses(model, instances, predict_senses),
    )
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
        f1=f1(len(right), len(gold), len(predicted)),
        unlabelled_f1=f1(len(bounds[0] & bounds[1]), *map(len, bounds)),
        accuracy=role_accuracy(model, instances, arguments, senses),
        ceiling=f1(reach, len(gold), reach),
        sense_accuracy=sense_accuracy,
        roles=counted_scores(*(Counter(r[2] for r in side) for side in (gold, predicted, right))),
    )


def _senses(
    model: RoleLabeller, instances: Sequence[Instance], predicted: bool
) -> tuple[list[str], float | None]:
    """Return the senses to label with and, if they are predicted, their accuracy where known."""
    marked = model.senses_.marked(instances)
    if predicted and not model.given_:
        raise VerbkernError("this model's roles depend on no frame or class, so none is predicted")
    if not predicted and None in marked:
        cause = f"{marked.count(None):,} of the {len(marked):,} predicates have no {model.given_}="
        if not any(marked):
            raise VerbkernError(f"{cause}; --predicted (in Python, predict_senses) predicts it")
        warnings.warn(f"{cause}, so theirs is predicted", VerbkernWarning, stacklevel=3)
    senses = model.senses(instances, predicted)
    known = zip(senses, model.senses(instances), marked, strict=True)
    right = [ours == theirs for ours, theirs, is_marked in known if is_marked]
    return senses, sum(right) / len(right) if predicted and right else None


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


def _role_spans(found: Iterable[Iterable[RoleSpan]]) -> set[tuple[int, range, str]]:
    return role_spans(map(RoleSpan.argument, each) for each in found)
