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
    """The result of a significance test between two systems, from `compare`.

    Parameters
    ----------
    instances : int
        The number of test instances.
    first_accuracy, second_accuracy : float
        Each system's accuracy, from 0 to 1.
    only_first_right, only_second_right : int
        The number of instances that this system gets right and the other gets wrong.
    p_value : float
        The two-sided probability of so large a difference if the systems were equally good.
    """

    instances: int
    first_accuracy: float
    second_accuracy: float
    only_first_right: int
    only_second_right: int
    p_value: float


def compare(
    gold: ArrayLike, first: ArrayLike, second: ArrayLike, shuffles: int = 10_000, seed: int = 0
) -> Comparison:
    """Test whether two systems differ in accuracy by more than chance.

    The test is approximate randomisation (Yeh, 2000), which swaps the two systems' answers at
    random and counts how often the difference is at least as large as the observed one.

    Parameters
    ----------
    gold : array-like of shape (instances,)
        The right labels.
    first, second : array-like of shape (instances,)
        Each system's answers.
    shuffles : int, default=10000
        The number of random rounds, at most ten million.
    seed : int, default=0
        Seeds the swaps.

    Returns
    -------
    Comparison
        Both accuracies, and the p-value.

    Examples
    --------
    >>> gold = ["a", "b"] * 10
    >>> result = vk.compare(gold, gold, ["a"] * 20)
    >>> result.first_accuracy, result.second_accuracy, result.p_value < 0.05
    (1.0, 0.5, True)
    """
    gold, first, second = (np.asarray(each, dtype=object) for each in (gold, first, second))
    if not gold.shape == first.shape == second.shape or not gold.size:
        raise VerbkernError("the gold labels and both systems' answers must be equally many")
    if not 1 <= shuffles <= _MAX_SHUFFLES:
        raise VerbkernError(f"the shuffles must number from 1 to {_MAX_SHUFFLES:,}")
    a, b = (_same_class(answers, gold) for answers in (first, second))
    only_a, only_b = int((a & ~b).sum()), int((b & ~a).sum())
    # A swap matters only where exactly one system is right, and each such instance goes to either
    # system with equal chance. So one binomial draw stands for a whole shuffle.
    to_first = np.random.default_rng(seed).binomial(only_a + only_b, 0.5, shuffles)
    as_far = int((abs(2 * to_first - only_a - only_b) >= abs(only_a - only_b)).sum())
    p_value = (as_far + 1) / (shuffles + 1)
    return Comparison(len(gold), float(a.mean()), float(b.mean()), only_a, only_b, p_value)


def _same_class(answers: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Tell which answers are right, allowing other spellings of a class, such as its number."""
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
