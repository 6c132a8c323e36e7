"""Approximate randomisation between two systems (Yeh, 2000)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from verbkern.errors import VerbkernError, file_error
from verbkern.formats.files import PathLike
from verbkern.formats.targets import read_instances
from verbkern.syntax.classes import Spellings
from verbkern.syntax.sentence import Instance
from verbkern.verbs.classifier import VerbClassifier

_MAX_SHUFFLES = 10_000_000


@dataclass(frozen=True)
class Comparison:
    instances: int
    first_accuracy: float
    second_accuracy: float
    only_first_right: int
    only_second_right: int
    p_value: float  # two-sided


def compare(
    gold: ArrayLike, first: ArrayLike, second: ArrayLike, shuffles: int = 10_000, seed: int = 0
) -> Comparison:
    """Test whether two systems' answers differ in accuracy by more than chance."""
    gold, first, second = (np.asarray(each, dtype=object) for each in (gold, first, second))
    if not gold.shape == first.shape == second.shape or not gold.size:
        raise VerbkernError("the gold labels and both systems' answers must be equally many")
    if not 1 <= shuffles <= _MAX_SHUFFLES:
        raise VerbkernError(f"the shuffles must number from 1 to {_MAX_SHUFFLES:,}")
    a, b = (_same_class(answers, gold) for answers in (first, second))
    only_a, only_b = int((a & ~b).sum()), int((b & ~a).sum())
    # Swapping two answers matters only where one is right, and then it is a coin's toss.
    to_first = np.random.default_rng(seed).binomial(only_a + only_b, 0.5, shuffles)
    as_far = int((abs(2 * to_first - only_a - only_b) >= abs(only_a - only_b)).sum())
    p_value = (as_far + 1) / (shuffles + 1)
    return Comparison(len(gold), float(a.mean()), float(b.mean()), only_a, only_b, p_value)


def _same_class(answers: np.ndarray, gold: np.ndarray) -> np.ndarray:
    spellings = Spellings(sorted(set(map(str, gold))))
    return np.array([spellings.known(str(answer)) for answer in answers]) == gold.astype(str)


def answers_of(
    system: VerbClassifier | PathLike, instances: list[Instance], key: str
) -> np.ndarray:
    """Return a model's predictions, or those in a CoNLL-U file with the same targets."""
    if isinstance(system, VerbClassifier):
        return system.predict(instances)
    answered, answers = read_instances(system, key)
    if len(answered) != len(instances):
        cause = f"it marks {len(answered):,} targets, but the gold file marks {len(instances):,}"
        raise file_error(system, None, cause)
    for ours, theirs in zip(instances, answered, strict=True):
        if str(ours) != str(theirs):
            cause = f"this is not the gold file's target at {ours.sentence.origin}"
            raise VerbkernError(f"{theirs.sentence.origin}: {cause}")
    return answers
