"""From margins to probabilities, with a few numbers learned on held-out data."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from verbkern.storage.archive import Positive, Share, Weight
from verbkern.svm.loglinear import Choice, fit_weights
from verbkern.syntax.labels import NONE

# With fewer held-out answers than this, an estimate is too noisy and the default is kept.
_LEAST_ANSWERS = 50
_LEAST_INVERSE_TEMPERATURE = 0.1
_TINY = 1e-9

Margins = dict[str, float]


class Answered(NamedTuple):
    """A held-out example's margins, its candidate classes in that fold, and its gold class."""

    margins: Margins
    counts: Mapping[str, int]  # each candidate's count in the fold's training data
    gold: str


def winner(margins: Margins, counts: Mapping[str, int]) -> str:
    """Return the class with the largest margin. A tie goes to the more frequent class."""
    return max(counts, key=lambda name: margins.get(name, 0), default=NONE)


class Calibration(NamedTuple):
    """Turns margins into probabilities.

    A class's probability is `candidate_recall` times the softmax of the margins. The answer's own
    probability is then corrected, by `slope` and `shift` on its log-odds.
    """

    inverse_temperature: Positive = 2.0
    candidate_recall: Share = 1.0  # how often an ambiguous verb's class is among its candidates
    only_candidate_accuracy: Share = 1.0  # how often a verb's only candidate is right
    unknown_verb_accuracy: Share = 0.0  # how often `none` is right for an unknown verb
    slope: Weight = 1.0
    shift: Weight = 0.0

    def softmax(self, margins: Margins) -> dict[str, float]:
        """Return each candidate's probability before the answer's own is corrected."""
        top = max(margins.values())
        odds = {
            name: math.exp(self.inverse_temperature * (m - top)) if m < top else 1.0
            for name, m in margins.items()
        }
        scale = self.candidate_recall / sum(odds.values())
        return {name: value * scale for name, value in odds.items()}

    def probabilities(self, margins: Margins, label: str) -> dict[str, float]:
        """Return each candidate's probability, where `label` is the predicted one."""
        shares = self.softmax(margins)
        rest = max(1 - shares[label], _TINY)
        others = {name: share / rest for name, share in shares.items() if name != label}
        rival = max(others.values())
        confidence = 1 / (1 + math.exp(min(-self.slope * _logit(shares[label]) - self.shift, 50)))
        confidence = max(confidence, rival / (1 + rival) + _TINY)  # the answer stays the likeliest
        return {label: confidence} | {
            name: (1 - confidence) * share for name, share in others.items()
        }


def _logit(share: float) -> float:
    return math.log(max(share, _TINY) / (1 - share + 1e-4))


def _share(hits: Sequence[bool], default: float) -> float:
    """Return the share of hits, smoothed by one imagined case with the value `default`."""
    return (sum(hits) + default) / (len(hits) + 1)


def calibrate(answers: Sequence[Answered]) -> Calibration:
    """Fit a calibration to held-out answers.

    The shares are counted first, the softmax's temperature is fitted next, and a logistic
    regression then corrects the answer's confidence. The last two steps need enough answers.
    """
    cases, reached = [], []
    for margins, counts, gold in answers:
        if any(counts.values()) and (finite := {n: m for n, m in margins.items() if m > -math.inf}):
            cases.append(
                (Choice(list(finite), ["margin"], np.array([*finite.values()])[:, None]), [gold])
            )
            reached.append(gold in finite)
    sole = [gold in counts for _, counts, gold in answers if len(counts) == 1]
    unknown = [gold == NONE for _, counts, gold in answers if not counts]
    found = Calibration(
        candidate_recall=_share(reached, 1),
        only_candidate_accuracy=_share(sole, 1),
        unknown_verb_accuracy=_share(unknown, 0),
    )
    if sum(reached) < _LEAST_ANSWERS:
        return found
    learned = fit_weights(cases, shrinkage=1.0).get("margin", 0)
    found = found._replace(inverse_temperature=max(learned, _LEAST_INVERSE_TEMPERATURE))
    ranked = [each for each in answers if each.margins and any(each.counts.values())]
    right = [winner(margins, counts) == gold for margins, counts, gold in ranked]
    if min(sum(right), len(right) - sum(right)) < _LEAST_ANSWERS:
        return found
    logits = [[_logit(max(found.softmax(each.margins).values()))] for each in ranked]
    curve = LogisticRegression().fit(logits, right)
    return found._replace(slope=float(curve.coef_[0, 0]), shift=float(curve.intercept_[0]))
