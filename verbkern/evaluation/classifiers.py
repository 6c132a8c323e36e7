"""How well a classifier or a regressor does, and what its errors have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from sklearn import metrics

from verbkern.display.html import Displayable, Markup, join, table, tag
from verbkern.display.tables import percent
from verbkern.errors import VerbkernError
from verbkern.evaluation.metrics import ClassScore, class_scores, score_table
from verbkern.svm.classifier import TreeClassifier
from verbkern.svm.estimators import TreeRegressor, as_numbers
from verbkern.svm.ranker import TreeRanker, kept_share, members_of_groups, preferences
from verbkern.syntax.arguments import argument_heads
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance
from verbkern.verbs.classifier import Decision, VerbClassifier
from verbkern.verbs.data import labelled


@dataclass(frozen=True)
class Evaluation(Displayable):
    """A classifier's scores, from `evaluate`. Shares run from 0 to 1, and are None for no cases.

    Parameters
    ----------
    instances : int
        The number of labelled instances.
    accuracy : float
        The share of them that are right.
    baseline_accuracy : float
        The same for each verb's most frequent class or, for a `TreeClassifier`, for the
        commonest label of the test data.
    ambiguous_instances : int
        The number of verbs with several candidates. It is 0 for a `TreeClassifier`.
    ambiguous_accuracy : float or None
        The accuracy on those.
    ambiguous_baseline_accuracy : float or None
        The baseline's accuracy on those.
    calibration_error : float or None
        The expected calibration error on those, in ten bins of confidence.
    macro_f1 : float
        The mean F1 of the classes among the labels.
    bases : dict of str to int
        How many answers rest on each `Basis`.
    classes : list of ClassScore
        Each class's precision, recall and F1.
    """

    instances: int
    accuracy: float
    baseline_accuracy: float
    ambiguous_instances: int
    ambiguous_accuracy: float | None
    ambiguous_baseline_accuracy: float | None
    calibration_error: float | None
    macro_f1: float
    bases: dict[str, int]
    classes: list[ClassScore]

    def accuracy_table(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        """Tabulate the accuracy and the baseline's, on all verbs and on the ambiguous ones.

        Returns
        -------
        header : tuple of str
            The names of the columns.
        rows : list of tuple of str
            The two rows, formatted for printing.
        """
        overall = self.accuracy, self.baseline_accuracy
        ambiguous = self.ambiguous_accuracy, self.ambiguous_baseline_accuracy
        return ("", "instances", "accuracy", "baseline"), [
            ("all verbs", f"{self.instances:,}", *map(percent, overall)),
            ("ambiguous verbs", f"{self.ambiguous_instances:,}", *map(percent, ambiguous)),
        ]

    def class_table(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        """Tabulate each class's precision, recall and F1.

        Returns
        -------
        header : tuple of str
            The names of the columns.
        rows : list of tuple of str
            A row for each class, the largest first, formatted for printing.
        """
        return score_table("class", self.classes)

    def records(self) -> list[dict[str, Any]]:
        """List the rows of the table that `to_pandas` gives.

        Returns
        -------
        list of dict
            Each class's "name", "instances", "predicted", "precision", "recall" and "f1".
        """
        return list(map(asdict, self.classes))

    def html(self) -> Markup:
        """Render the table of accuracy and the table of classes.

        Returns
        -------
        str
            An HTML fragment.
        """
        classes = tag("details", tag("summary", "Each class"), table(*self.class_table()))
        return join([table(*self.accuracy_table()), classes])


def evaluate(
    model: VerbClassifier | TreeClassifier, X: Iterable[Any], y: Iterable[Any]
) -> Evaluation:
    """Score a classifier, beside the most-frequent-class baseline.

    Parameters
    ----------
    model : VerbClassifier or TreeClassifier
        The fitted classifier.
    X : iterable
        The test instances or examples.
    y : iterable
        Their classes. A verb with no label is left out.

    Returns
    -------
    Evaluation
        The scores, overall and for each class.
    """
    decisions: list[Decision] = []
    if isinstance(model, VerbClassifier):
        instances, labels, _ = labelled(X, y)
        decisions, verbs = model.classify(instances), model.verbs(instances)
        gold = model._class_names(labels)
        predicted = np.array([decision.label for decision in decisions], dtype=object)
        baseline = np.array(list(map(model.inventory_.most_frequent, verbs)), dtype=object) == gold
        ambiguous = np.array(list(map(model.inventory_.is_ambiguous, verbs)))
    elif isinstance(model, TreeClassifier):
        gold = np.array(model._class_names(y), dtype=object)
        predicted = model.predict(X).astype(str).astype(object)
        if len(gold) != len(predicted) or not len(gold):
            raise VerbkernError(f"got {len(predicted)} examples and {len(gold)} labels")
        baseline, ambiguous = gold == Counter(gold).most_common(1)[0][0], np.zeros(len(gold), bool)
    else:
        raise VerbkernError(
            f"this scores a VerbClassifier or a TreeClassifier, not a {type(model).__name__}"
        )
    right, classes = predicted == gold, class_scores(gold, predicted)
    confidence = np.array([decisions[n].confidence for n in np.flatnonzero(ambiguous)])
    return Evaluation(
        instances=len(gold),
        accuracy=float(right.mean()),
        baseline_accuracy=float(baseline.mean()),
        ambiguous_instances=int(ambiguous.sum()),
        ambiguous_accuracy=float(right[ambiguous].mean()) if ambiguous.any() else None,
        ambiguous_baseline_accuracy=float(baseline[ambiguous].mean()) if ambiguous.any() else None,
        calibration_error=calibration_error(confidence, right[ambiguous]),
        macro_f1=float(np.mean([score.f1 for score in classes if score.instances])),
        bases=dict(Counter(str(decision.basis) for decision in decisions).most_common()),
        classes=classes,
    )


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float | None:
    """Return the expected calibration error over ten equal bins, or None for no answers."""
    bins = np.minimum(10 * confidence, 9).astype(int)
    return (
        float(abs(np.bincount(bins, confidence - right)).sum() / len(bins)) if len(bins) else None
    )


def regression_scores(model: TreeRegressor, X: Sequence[Any], y: np.ndarray) -> dict[str, float]:
    pair = as_numbers(y), model.predict(X)
    return {
        "instances": len(y),
        "mean_squared_error": float(metrics.mean_squared_error(*pair)),
        "mean_absolute_error": float(metrics.mean_absolute_error(*pair)),
        "r2": float(metrics.r2_score(*pair)) if len(y) > 1 else 0.0,
    }


def ranking_scores(model: TreeRanker, X: Sequence[Any], y: np.ndarray) -> dict[str, float]:
    """Score a ranker. The best of a group are its examples with the largest target."""
    (better, worse), targets, scores = preferences(X, y, None), as_numbers(y), model.predict(X)
    ranks = []
    for own in members_of_groups(X, None):
        if not (is_best := targets[own] == targets[own].max()).all():
            # A tie with a worse example counts against the ranker.
            ranks.append(1 + np.count_nonzero(scores[own][~is_best] >= scores[own][is_best].max()))
    return {
        "instances": len(y),
        "groups": len(ranks),
        "preferences_kept": kept_share(scores, better, worse),
        "best_comes_first": float(np.mean(np.equal(ranks, 1))),
        "mean_reciprocal_rank": float(np.mean(np.divide(1, ranks))),
    }


@dataclass(frozen=True)
class Confusion:
    """A gold class that was mistaken for another, with how often and the first such sentence."""

    gold: str
    predicted: str
    count: int
    example: str


@dataclass(frozen=True)
class Traits:
    """The shares of some answers that have each of three traits. They are None for no answers."""

    instances: int
    # `none` is the gold class or the predicted one.
    involve_none: float | None
    proper_noun_head: float | None  # The head of some argument is a proper noun.
    # The verb has at most two arguments, so its context says little.
    at_most_two_heads: float | None


@dataclass(frozen=True)
class ErrorReport:
    """What a verb classifier's errors have in common, from `error_report`.

    A trait explains errors only if it is commoner in `errors` than in `right_answers`.

    Parameters
    ----------
    errors : Traits
        The number of wrong answers (`instances`), and the shares of them in which the gold or
        predicted class is ``none`` (`involve_none`), some argument's head is a proper noun
        (`proper_noun_head`), and the verb has at most two arguments (`at_most_two_heads`).
    right_answers : Traits
        The same for the right answers on ambiguous verbs.
    confusions : list of Confusion
        Each pair of a `gold` and a `predicted` class, with its `count` and an `example` sentence.
        The commonest comes first.
    """

    errors: Traits
    right_answers: Traits
    confusions: list[Confusion]


def error_report(
    model: VerbClassifier, X: Iterable[Instance], y: Iterable[str | None]
) -> ErrorReport:
    """Find which classes a verb classifier confuses, and what its errors have in common.

    Parameters
    ----------
    model : VerbClassifier
        The fitted classifier.
    X : iterable of Instance
        The test verbs.
    y : iterable of str or None
        Their classes. A verb with no label is left out.

    Returns
    -------
    ErrorReport
        The confusions, and the traits of the wrong and the right answers.
    """
    instances, labels, _ = labelled(X, y)
    predicted = [decision.label for decision in model.classify(instances)]
    answers = list(zip(instances, model._class_names(labels), predicted, strict=True))
    wrong = [each for each in answers if each[1] != each[2]]
    right = [
        a for a in answers if a[1] == a[2] and model.inventory_.is_ambiguous(*model.verbs(a[:1]))
    ]
    example = {(truth, answer): instance for instance, truth, answer in reversed(wrong)}
    pairs = Counter((truth, answer) for _, truth, answer in wrong)
    confusions = [
        Confusion(*pair, count, str(example[pair])) for pair, count in pairs.most_common()
    ]
    return ErrorReport(_traits(wrong), _traits(right), confusions)


def _traits(answers: Sequence[tuple[Instance, str, str]]) -> Traits:
    """Measure the traits of answers that are given as (instance, gold, predicted)."""
    if not answers:
        return Traits(0, None, None, None)
    traits = []
    for instance, truth, answer in answers:
        heads = argument_heads(instance.sentence, instance.target)
        proper = any(instance.sentence.universal_tag(head) == "PROPN" for head in heads)
        traits.append((NONE in (truth, answer), proper, len(heads) <= 2))
    return Traits(len(answers), *np.mean(traits, axis=0).tolist())
