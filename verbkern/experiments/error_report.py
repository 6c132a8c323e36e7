"""Section 6's analysis of a classifier's errors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from verbkern.learning.verb_classifier import VerbClassifier, labelled
from verbkern.syntax.heads import argument_heads
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance


@dataclass(frozen=True)
class Confusion:
    gold: str
    predicted: str
    count: int
    example: str


@dataclass(frozen=True)
class Traits:
    """Shares of a set of answers. They are None for an empty set."""

    instances: int
    involve_none: float | None
    proper_noun_head: float | None  # some argument's head is a proper noun
    at_most_two_heads: float | None


@dataclass(frozen=True)
class ErrorReport:
    """A trait explains errors only if it is rarer in the right answers on ambiguous verbs."""

    errors: Traits
    right_answers: Traits
    confusions: list[Confusion]


def error_report(
    model: VerbClassifier, X: Iterable[Instance], y: Iterable[str | None]
) -> ErrorReport:
    instances, gold = labelled(X, y)
    answers = list(zip(instances, gold, model.predict(instances), strict=True))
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
    if not answers:
        return Traits(0, None, None, None)
    traits = []
    for instance, truth, answer in answers:
        heads = argument_heads(instance.sentence, instance.target)
        proper = any(instance.sentence.universal_tag(head) == "PROPN" for head in heads)
        traits.append((NONE in (truth, answer), proper, len(heads) <= 2))
    return Traits(len(answers), *np.mean(traits, axis=0).tolist())
