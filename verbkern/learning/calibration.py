"""From margins to probabilities, with a few numbers learned on held-out data."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from verbkern.learning.choices import Choice, fit_weights
from verbkern.learning.held_out import Answered, Margins, winner
from verbkern.syntax.labels import NONE

# Fewer held-out answers than this say too little, and the default stays.
_LEAST_ANSWERS = 50
_LEAST_SHARPNESS = 0.1
_TINY = 1e-9


class Calibration(NamedTuple):
    """A class's probability is `reach` times the softmax of `sharpness` times the margins.

    The answer's own is then corrected, by `slope` and `shift` on its log-odds.
    """

    sharpness: float = 2.0
    reach: float = 1.0  # how often an ambiguous verb's class is among its candidates
    sole_reach: float = 1.0  # how often a verb's only candidate is right
    unknown_reach: float = 0.0  # how often `none` is right for an unknown verb
    slope: float = 1.0
    shift: float = 0.0

    def is_sound(self) -> bool:
        shares = self.reach, self.sole_reach, self.unknown_reach
        finite = all(map(math.isfinite, self))
        return finite and self.sharpness > 0 and all(0 <= share <= 1 for share in shares)

    def softmax(self, margins: Margins) -> dict[str, float]:
        top = max(margins.values())
        odds = {
            name: math.exp(self.sharpness * (m - top)) if m < top else 1.0
            for name, m in margins.items()
        }
        scale = self.reach / sum(odds.values())
        return {name: value * scale for name, value in odds.items()}

    def probabilities(self, margins: Margins, label: str) -> dict[str, float]:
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
    return (sum(hits) + default) / (len(hits) + 1)


def calibrate(answers: Sequence[Answered]) -> Calibration:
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
        reach=_share(reached, 1), sole_reach=_share(sole, 1), unknown_reach=_share(unknown, 0)
    )
    if sum(reached) < _LEAST_ANSWERS:
        return found
    sharpness = fit_weights(cases, shrinkage=1.0).get("margin", 0)
    found = found._replace(sharpness=max(sharpness, _LEAST_SHARPNESS))
    ranked = [each for each in answers if each.margins and any(each.counts.values())]
    right = [winner(margins, counts) == gold for margins, counts, gold in ranked]
    if min(sum(right), len(right) - sum(right)) < _LEAST_ANSWERS:
        return found
    logits = [[_logit(max(found.softmax(each.margins).values()))] for each in ranked]
    curve = LogisticRegression().fit(logits, right)
    return found._replace(slope=float(curve.coef_[0, 0]), shift=float(curve.intercept_[0]))
