"""Section 5.1's scheme: one SVM for each class, trained and applied only on compatible verbs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, delayed

from verbkern import progress
from verbkern.blas import one_blas_thread
from verbkern.kernels.cluster import on_cluster, spread
from verbkern.learning.inventory import Inventory
from verbkern.learning.svm import Machine
from verbkern.syntax.labels import NONE

Result = TypeVar("Result")
NONE_RULES = ("class", "margin")

# A class whose verbs never have another is always right, and one with no example never is.
_UNOPPOSED, _UNATTESTED = 1.0, -math.inf


class Problem(NamedTuple):
    """One class against the other classes of its verbs."""

    name: str
    examples: np.ndarray
    positive: np.ndarray


def pose_problems(
    inventory: Inventory, verbs: Sequence[str], labels: np.ndarray, none_rule: str
) -> tuple[list[Problem], dict[str, Machine]]:
    """Return the classes to train, largest first, and the machines of those that need none."""
    problems, settled, compatible = [], {}, inventory.compatible(verbs)
    for name in inventory.contested():
        if name == NONE and none_rule == "margin":
            settled[name] = Machine.constant(0.0)  # wins when all other margins are negative
            continue
        examples = np.array(compatible.get(name, []), np.int64)
        positive = labels[examples] == name
        if positive.any() and not positive.all():
            problems.append(Problem(name, examples, positive))
        else:
            settled[name] = Machine.constant(_UNOPPOSED if positive.any() else _UNATTESTED)
    return sorted(problems, key=lambda problem: -len(problem.examples)), settled


def for_each_problem(
    solve: Callable[[Problem], Result], problems: Sequence[Problem], n_jobs: int | None
) -> dict[str, Result]:
    """Solve the problems on a cluster, or on threads: the engine and the SVM release the GIL."""
    results: dict[str, Result] = {}
    sizes = [len(problem.examples) ** 2 for problem in problems]
    with (
        progress.task("Training classes", sum(sizes)) as advance,
        progress.listening(None),
        one_blas_thread(),
    ):
        if on_cluster():
            solved = spread(solve, problems)
        else:
            threads = Parallel(n_jobs, backend="threading", return_as="generator")
            solved = enumerate(threads(map(delayed(solve), problems)))
        for place, result in solved:
            results[problems[place].name] = result
            advance(sizes[place])
    return results
