"""From margins to an answer and to probabilities, with a few numbers learned on held-out data."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from verbkern.learning.choices import Choice, fit_weights
from verbkern.learning.held_out import Answered, Margins

# Fewer held-out answers than this say too little, and the defaults stay.
_LEAST_ANSWERS = 50
_LEAST_SHARPNESS = 0.1


def _log_count(count: int) -> float:
    return math.log(count + 0.1)


class Calibration(NamedTuple):
    """A class's probability is `reach` times the softmax of `sharpness` times the margins."""

    sharpness: float = 2.0
    prior: float = 0.0  # adds to a margin this times the log of the verb's count in the class
    reach: float = 1.0  # how often an ambiguous verb's class is among its candidates
    sole_reach: float = 1.0  # how often a verb's only candidate is right
    unknown_reach: float = 0.0  # how often `none` is right for an unknown verb

    def prior_of(self, name: str, counts: Mapping[str, int]) -> float:
        """Return what a verb's counts add to a class's margin, which is 0 for its commonest."""
        return self.prior * (_log_count(counts[name]) - _log_count(max(counts.values())))

    def adjusted(self, margins: Margins, counts: Mapping[str, int]) -> Margins:
        """Return the margins with their priors, the verb's likeliest class first to settle ties."""
        return (
            {name: margins[name] + self.prior_of(name, counts) for name in counts}
            if margins
            else {}
        )

    def probabilities(self, margins: Margins) -> dict[str, float]:
        top = max(margins.values())
        odds = {
            name: math.exp(self.sharpness * (m - top)) if m < top else 1.0
            for name, m in margins.items()
        }
        scale = self.reach / sum(odds.values())
        return {name: value * scale for name, value in odds.items()}

    def accuracy(self, answers: Sequence[Answered], no_class: str) -> float:
        def label(answer: Answered) -> str:
            margins = self.adjusted(answer.margins, answer.counts)
            return (
                max(margins, key=margins.__getitem__)
                if margins
                else next(iter(answer.counts), no_class)
            )

        return sum(label(answer) == answer.gold for answer in answers) / len(answers)


def _share(hits: Sequence[bool], default: float) -> float:
    return (sum(hits) + default) / (len(hits) + 1)


def calibrate(answers: Sequence[Answered], no_class: str, with_prior: bool) -> Calibration:
    cases, reached = [], []
    for margins, counts, gold in answers:
        if margins and any(counts.values()):
            names = [name for name, margin in margins.items() if margin > -math.inf]
            features = np.array([(margins[name], _log_count(counts[name])) for name in names])
            cases.append((Choice(names, ("margin", "prior"), features), (gold,)))
            reached.append(gold in names)
    sole = [gold in counts for _, counts, gold in answers if len(counts) == 1]
    unknown = [gold == no_class for _, counts, gold in answers if not counts]
    found = Calibration(
        reach=_share(reached, 1), sole_reach=_share(sole, 1), unknown_reach=_share(unknown, 0)
    )
    if sum(reached) < _LEAST_ANSWERS:
        return found
    weights = fit_weights(cases, () if with_prior else ("prior",), shrinkage=1.0)
    sharpness = max(weights.get("margin", 0), _LEAST_SHARPNESS)
    return found._replace(sharpness=sharpness, prior=weights.get("prior", 0) / sharpness)
