"""Training one SVM for each class, as in section 5.1 of the 2012 paper.

A class's SVM is trained and applied only on the verbs that have that class as a candidate.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, delayed

from verbkern import progress
from verbkern.kernels.blocks import Indexed, on_cluster, spread
from verbkern.runtime import one_blas_thread
from verbkern.svm import solvers
from verbkern.svm.solvers import DecisionFunction
from verbkern.syntax.labels import NONE
from verbkern.verbs.data import Split
from verbkern.verbs.inventory import Inventory

Result = TypeVar("Result")
NONE_RULES = ("class", "margin", "attested")

# These are the constant margins of classes that cannot have an SVM: one with no negative examples
# always applies, and one with no positive examples never does.
_UNOPPOSED, _UNATTESTED = 1.0, -math.inf

Margins = dict[str, float]


class Problem(NamedTuple):
    """The binary problem of one class against the other classes of its verbs.

    `examples` holds the positions of the instances, and `positive` marks those of the class.
    """

    name: str
    examples: np.ndarray
    positive: np.ndarray


def pose_problems(
    inventory: Inventory, verbs: Sequence[str], labels: np.ndarray, none_rule: str
) -> tuple[list[Problem], dict[str, DecisionFunction]]:
    """Return the problems to train, largest first, and constant functions for the other classes."""
    problems, settled, compatible = [], {}, inventory.compatible(verbs)
    for name in inventory.contested():
        # With a constant margin of 0, `none` wins exactly when all other margins are negative.
        if name == NONE and none_rule != "class":
            settled[name] = DecisionFunction.constant(0.0)
            continue
        examples = np.array(compatible.get(name, []), np.int64)
        positive = labels[examples] == name
        if positive.any() and not positive.all():
            problems.append(Problem(name, examples, positive))
        else:
            settled[name] = DecisionFunction.constant(_UNOPPOSED if positive.any() else _UNATTESTED)
    return sorted(problems, key=lambda problem: -len(problem.examples)), settled


def for_each_problem(
    solve: Callable[[Problem], Result], problems: Sequence[Problem], n_jobs: int | None
) -> dict[str, Result]:
    """Solve each problem, on a Dask cluster if one is connected and otherwise on threads.

    Threads run in parallel here because the kernel engine and the SVM solver release the GIL.
    """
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


class Answered(NamedTuple):
    """A held-out instance's margins, its verb's candidates in that fold, and its gold class."""

    margins: Margins
    counts: Mapping[str, int]  # each candidate's count in the fold's training data
    gold: str


def winner(margins: Margins, counts: Mapping[str, int]) -> str:
    """Return the class with the largest margin. A tie goes to the verb's more frequent class."""
    return max(counts, key=lambda name: margins.get(name, 0), default=NONE)


def accuracy(answers: Sequence[Answered]) -> float:
    return sum(winner(margins, counts) == gold for margins, counts, gold in answers) / len(answers)


class _ExactSolver:
    """Trains SVMs on subsets of a class's examples, with one Gram matrix for all folds and C."""

    def __init__(self, examples: Indexed, weights: np.ndarray, balanced: bool) -> None:
        self._gram, self._weights, self._balanced = examples.gram(), weights, balanced

    def train(
        self, chosen: np.ndarray, positive: np.ndarray, costs: Sequence[float]
    ) -> list[DecisionFunction]:
        gram = self._gram if len(chosen) == len(self._gram) else self._gram[chosen].take(chosen, 1)
        data = gram.astype(float, copy=False), positive, self._weights[chosen]
        functions = (solvers.train_classifier(*data, C, self._balanced) for C in costs)
        return [each._replace(support=chosen[each.support]) for each in functions]

    def margins(self, function: DecisionFunction, asked: np.ndarray) -> np.ndarray:
        return function.margins(self._gram[function.support].take(asked, 1))


class _NystromSolver(NamedTuple):
    """Stands in for `_ExactSolver` when a class has too many examples for a Gram matrix.

    It fits a least-squares SVM on the Nyström approximation, from a sample of landmark examples.
    """

    examples: Indexed
    weights: np.ndarray
    landmarks: int
    seed: int

    def train(
        self, chosen: np.ndarray, positive: np.ndarray, costs: Sequence[float]
    ) -> list[DecisionFunction]:
        support = chosen[solvers.pick_landmarks(len(chosen), self.landmarks, self.seed)]
        landmarks, signs = self.examples.take(support), np.where(positive, 1.0, -1.0)[:, None]

        def fitted(C: float) -> DecisionFunction:
            blocks = (
                (
                    landmarks.against(self.examples.take(chosen[p])),
                    signs[p],
                    self.weights[chosen[p]],
                )
                for p in solvers.chunks(len(chosen), len(support))
            )
            return solvers.least_squares(landmarks, blocks, C)[0]._replace(support=support)

        return list(map(fitted, costs))

    def margins(self, function: DecisionFunction, asked: np.ndarray) -> np.ndarray:
        support = self.examples.take(function.support)
        parts = (self.examples.take(asked[p]) for p in solvers.chunks(len(asked), self.landmarks))
        return np.concatenate([function.margins(support.against(part)) for part in parts])


class _Fold(NamedTuple):
    """One fold's problems, which are set up from its training part alone."""

    inventory: Inventory
    problems: dict[str, Problem]
    # The constant functions of the classes that need no SVM.
    settled: dict[str, DecisionFunction]
    held: np.ndarray
    queries: dict[str, np.ndarray]  # for each class, the held-out instances that need its margin


class Trainer:
    """Trains each class's SVM on every fold and on all the data.

    A class's examples in a fold are a subset of its examples in the whole data, so one Gram matrix
    for each class serves all folds and all values of C.

    `gather` builds an inventory from verbs and labels, and `parts` holds the folds. With
    `ambiguous_only`, verbs that have one candidate are not trained on. The attribute `needed` lists
    the instances that some SVM uses, and `solve` takes the examples of just those.
    """

    def __init__(
        self,
        verbs: Sequence[str],
        labels: np.ndarray,
        weights: np.ndarray,
        gather: Callable[[Sequence[str], np.ndarray], Inventory],
        parts: Sequence[Split],
        none_rule: str,
        ambiguous_only: bool,
        nystrom: int | None,
        seed: int,
    ) -> None:
        self.verbs, self.labels, self._none_rule = verbs, labels, none_rule
        self._weights, self._nystrom, self._seed = weights, nystrom, seed
        self.inventory = gather(verbs, labels)
        usable = np.array(
            [not ambiguous_only or self.inventory.is_ambiguous(verb) for verb in verbs]
        )
        self._blocks, self._settled = self._pose(self.inventory, np.flatnonzero(usable))
        self.needed = np.unique(np.concatenate([[], *(p.examples for p in self._blocks)])).astype(
            np.int64
        )
        self._folds = []
        for train, held in parts:
            inventory = gather([verbs[n] for n in train], labels[train])
            problems, settled = self._pose(inventory, train[usable[train]])
            asked = held[[inventory.is_ambiguous(verbs[n]) for n in held]]
            wanted = inventory.compatible([verbs[n] for n in asked])
            queries = {name: asked[places] for name, places in wanted.items()}
            self._folds.append(
                _Fold(inventory, {p.name: p for p in problems}, settled, held, queries)
            )

    def _pose(
        self, inventory: Inventory, chosen: np.ndarray
    ) -> tuple[list[Problem], dict[str, DecisionFunction]]:
        """Set up the problems of the `chosen` instances, with positions in the whole data."""
        verbs = [self.verbs[number] for number in chosen]
        problems, settled = pose_problems(inventory, verbs, self.labels[chosen], self._none_rule)
        return [each._replace(examples=chosen[each.examples]) for each in problems], settled

    def solve(
        self,
        examples: Indexed,
        costs: Sequence[float],
        balanced: bool,
        n_jobs: int | None,
        final: bool = False,
    ) -> tuple[list[list[Answered]], dict[str, DecisionFunction]]:
        """Return the held-out answers for each C in `costs`, and each class's decision function.

        The SVMs on all the data are trained only if `final` is true. They use the first C, and
        their `support` holds positions among all the instances.
        """

        def solve_block(
            block: Problem,
        ) -> tuple[dict[int, list[list[float]]], DecisionFunction | None]:
            """Return one class's held-out margins by fold and C, and any final function."""
            part, margins = examples.take(self.needed.searchsorted(block.examples)), {}
            learner = (
                _ExactSolver(part, self._weights[block.examples], balanced)
                if len(part) <= exact_up_to
                else _NystromSolver(part, self._weights[block.examples], exact_up_to, self._seed)
            )
            for number, fold in enumerate(self._folds):
                if (problem := fold.problems.get(block.name)) and block.name in fold.queries:
                    train, asked = map(
                        block.examples.searchsorted, (problem.examples, fold.queries[block.name])
                    )
                    functions = learner.train(train, problem.positive, costs)
                    margins[number] = [learner.margins(each, asked).tolist() for each in functions]
            if not final:
                return margins, None
            (function,) = learner.train(np.arange(len(part)), block.positive, costs[:1])
            return margins, function._replace(support=block.examples[function.support])

        exact_up_to = len(self.verbs) if self._nystrom is None else self._nystrom
        if self._nystrom is None and not on_cluster():
            solvers.check_memory(max((len(block.examples) for block in self._blocks), default=0))
        solved = for_each_problem(solve_block, self._blocks, n_jobs)
        answers: list[list[Answered]] = [[] for _ in costs]
        for number, fold in enumerate(self._folds):
            for cost, found in enumerate(answers):
                margins: dict[int, Margins] = {n: {} for n in fold.held.tolist()}
                for name, asked in fold.queries.items():
                    settled = fold.settled.get(name)
                    values = (
                        [settled.intercept] * len(asked)
                        if settled
                        else solved[name][0][number][cost]
                    )
                    for instance, value in zip(asked.tolist(), values, strict=True):
                        margins[instance][name] = value
                found += (
                    Answered(m, fold.inventory.candidates(self.verbs[n]), self.labels[n])
                    for n, m in margins.items()
                )
        return answers, self._settled | {
            name: function for name, (_, function) in solved.items() if function
        }
