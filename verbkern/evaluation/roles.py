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
from verbkern.roles.spans import role_spans
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.sentence import Instance


@dataclass(frozen=True)
class RoleScores(Displayable):
    """A role labeller's scores, from `evaluate_roles`. Shares run from 0 to 1.

    A span is right only if its role and both its ends are. Each piece of a discontinuous argument
    counts as a span.

    Parameters
    ----------
    predicates : int
        The number of test predicates.
    spans : int
        The number of gold spans.
    precision : float
        The share of the predicted spans that are right.
    recall : float
        The share of the gold spans that are found.
    f1 : float
        The harmonic mean of those two.
    unlabelled_f1 : float
        The F1 of the spans' ends alone, whatever their roles.
    accuracy : float
        The share of the gold spans that get the right role when the spans are given.
    ceiling : float
        The F1 of choosing perfectly among the candidate spans that the parses offer.
    sense_accuracy : float or None
        The accuracy of the frames or classes, if they were predicted and gold ones are known.
    roles : list of ClassScore
        Each role's precision, recall and F1.
    """

    predicates: int
    spans: int
    precision: float
    recall: float
    f1: float
    unlabelled_f1: float
    accuracy: float
    ceiling: float
    sense_accuracy: float | None
    roles: list[ClassScore]

    def summary_table(self) -> tuple[tuple[str, str], list[tuple[str, str]]]:
        """Tabulate the overall scores.

        Returns
        -------
        header : tuple of str
            The column headings, which give the size of the test data.
        rows : list of tuple of str
            Each measure's name and value, formatted for printing.
        """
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
        """Tabulate each role's precision, recall and F1.

        Returns
        -------
        header : tuple of str
            The names of the columns.
        rows : list of tuple of str
            A row for each role, the commonest first, formatted for printing.
        """
        return score_table("role", self.roles)

    def records(self) -> list[dict[str, Any]]:
        """List the rows of the table that `to_pandas` gives.

        Returns
        -------
        list of dict
            Each role's "name", "instances", "predicted", "precision", "recall" and "f1".
        """
        return list(map(asdict, self.roles))

    def html(self) -> Markup:
        """Render the overall scores and the table of roles.

        Returns
        -------
        str
            An HTML fragment.
        """
        roles = tag("details", tag("summary", "Each role"), table(*self.role_table()))
        return join([table(*self.summary_table()), roles])


def evaluate_roles(
    model: RoleLabeller,
    X: Iterable[Instance],
    y: Iterable[Sequence[Argument]],
    predict_senses: bool = False,
) -> RoleScores:
    """Score a role labeller on predicates whose arguments are known.

    Parameters
    ----------
    model : RoleLabeller
        The fitted labeller.
    X : iterable of Instance
        The test predicates, as `read_arguments` gives them.
    y : iterable of sequence of Argument
        Each predicate's gold arguments.
    predict_senses : bool, default=False
        Predict each predicate's frame or class, instead of using the one that `X` marks.

    Returns
    -------
    RoleScores
        The scores, overall and for each role.

    Raises
    ------
    VerbkernError
        If no predicate has an argument, if the model needs frames or classes and none is marked or
        predicted, or if `predict_senses` is set for a model that uses neither.
    """
    if not isinstance(model, RoleLabeller):
        raise VerbkernError(f"this scores a RoleLabeller, not a {type(model).__name__}")
    instances = as_instances(X)
    arguments, (senses, sense_accuracy) = (
        model.gold(instances, y),
        _senses(model, instances, predict_senses),
    )
    if not (gold := role_spans(arguments)):
        raise VerbkernError("no predicate has an argument")
    predicted = role_spans(model._arguments(model.label(instances, senses)))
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
    return len(gold & role_spans(model._arguments(model.label(instances, senses, spans)))) / len(
        gold
    )
