"""Training one SVM for each class, as in section 5.1 of the 2012 paper.

A class's SVM is trained and applied only on the verbs that have that class as a candidate.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from verbkern import progress
from verbkern.kernels.blocks import Indexed, on_cluster, spread
from verbkern.runtime import one_blas_thread
from verbkern.svm import exact, solvers
from verbkern.svm.calibration import Answered, Margins, winner
from verbkern.svm.solvers import DecisionFunction
from verbkern.syntax.labels import NONE
from verbkern.verbs.data import Split
from verbkern.verbs.inventory import Inventory

NONE_RULES = ("class", "margin", "attested")

# These are the constant margins of classes that cannot have an SVM: one with no negative examples
# always applies, and one with no positive examples never does.
_UNOPPOSED, _UNATTESTED = 1.0, -math.inf

# A class with more examples than this gets all the threads to itself.
_LARGE = 4_000

# A class's held-out margins, by fold and then by C, and its function on all the data if wanted.
_Trained = tuple[dict[int, list[list[float]]], DecisionFunction | None]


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


def _for_each_batch(
    train: Callable[[list[Problem], int], dict[str, _Trained]],
    problems: Sequence[Problem],
    n_jobs: int | None,
) -> dict[str, _Trained]:
    """Train on a Dask cluster if one is connected, and otherwise on threads.

    Classes with the same examples, such as the senses of one verb, form a batch and share a Gram
    matrix. `train` takes a batch and a number of threads. Threads run in parallel here because the
    kernel engine and the SVM solver release the GIL.
    """
    same_examples = defaultdict(list)
    for problem in problems:
        same_examples[problem.examples.tobytes()].append(problem)
    batches, results = list(same_examples.values()), dict[str, _Trained]()
    sizes = [len(batch[0].examples) ** 2 for batch in batches]
    with (
        progress.task("Training classes", sum(sizes)) as advance,
        progress.listening(None),
        one_blas_thread(),
    ):
        if on_cluster():
            trained: Iterable[tuple[int, dict[str, _Trained]]] = spread(
                lambda batch: train(batch, 1), batches
            )
        else:
            large = sum(size > _LARGE**2 for size in sizes)

            def in_turn() -> Iterator[dict[str, _Trained]]:
                yield from (train(batch, effective_n_jobs(n_jobs)) for batch in batches[:large])
                threads = Parallel(n_jobs, backend="threading", return_as="generator")
                yield from threads(delayed(train)(batch, 1) for batch in batches[large:])

            trained = enumerate(in_turn())
        for place, result in trained:
            results |= result
            advance(sizes[place])
    return results


def accuracy(answers: Sequence[Answered]) -> float:
    return sum(winner(margins, counts) == gold for margins, counts, gold in answers) / len(answers)


class _Task(NamedTuple):
    """One SVM to train on some of a batch's examples, and those whose margins are wanted."""

    name: str
    fold: int | None  # None for the final SVM
    chosen: np.ndarray
    positive: np.ndarray  # for each of `chosen`
    C: float
    asked: np.ndarray


def _train_exactly(
    examples: Indexed, weights: np.ndarray, tasks: Sequence[_Task], balanced: bool, threads: int
) -> Iterator[tuple[DecisionFunction, np.ndarray]]:
    """Yield each task's function and asked margins. One Gram matrix serves all the tasks."""

    def posed(task: _Task) -> exact.Problem:
        positive, own = np.zeros(len(weights), bool), np.zeros(len(weights))
        positive[task.chosen], own[task.chosen] = task.positive, weights[task.chosen]
        return exact.Problem.classification(positive, own, task.C, balanced)

    solutions = exact.solve(exact.GramMatrix(examples, threads), map(posed, tasks), threads)
    for task, solution in zip(tasks, solutions, strict=True):
        yield solution.function, solution.margins[task.asked]


def _train_on_landmarks(
    examples: Indexed, weights: np.ndarray, task: _Task, count: int, seed: int
) -> tuple[DecisionFunction, np.ndarray]:
    """Fit least squares on Nyström's approximation, from `count` landmark examples."""
    chosen, signs = task.chosen, np.where(task.positive, 1.0, -1.0)[:, None]
    support = chosen[solvers.pick_landmarks(len(chosen), count, seed)]
    squares = solvers.LeastSquares(landmarks := examples.take(support))
    for part in solvers.chunks(len(chosen), count):
        squares.add(
            landmarks.against(examples.take(chosen[part])), signs[part], weights[chosen[part]]
        )
    (function,) = squares.solve(task.C, support)
    parts = (examples.take(task.asked[part]) for part in solvers.chunks(len(task.asked), count))
    return function, np.concatenate([[], *(function.margins(landmarks.against(p)) for p in parts)])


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

    def _tasks(self, block: Problem, costs: Sequence[float], final: bool) -> Iterator[_Task]:
        """List a class's SVMs, with positions among the class's own examples."""
        name, place = block.name, block.examples.searchsorted
        for number, fold in enumerate(self._folds):
            if (problem := fold.problems.get(name)) and name in fold.queries:
                chosen, asked = place(problem.examples), place(fold.queries[name])
                yield from (_Task(name, number, chosen, problem.positive, C, asked) for C in costs)
        if final:
            everything = np.arange(len(block.examples))
            yield _Task(name, None, everything, block.positive, costs[0], everything[:0])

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

        def train(batch: list[Problem], threads: int) -> dict[str, _Trained]:
            members = batch[0].examples
            part, weights = examples.take(self.needed.searchsorted(members)), self._weights[members]
            tasks = [task for block in batch for task in self._tasks(block, costs, final)]
            if self._nystrom is None or len(part) <= self._nystrom:
                found = _train_exactly(part, weights, tasks, balanced, threads)
            else:
                settings = self._nystrom, self._seed
                found = (_train_on_landmarks(part, weights, task, *settings) for task in tasks)
            trained: dict[str, _Trained] = {block.name: ({}, None) for block in batch}
            for task, (function, margins) in zip(tasks, found, strict=True):
                by_fold, _ = trained[task.name]
                if task.fold is None:
                    trained[task.name] = (
                        by_fold,
                        function._replace(support=members[function.support]),
                    )
                else:
                    by_fold.setdefault(task.fold, []).append(margins.tolist())
            return trained

        solved = _for_each_batch(train, self._blocks, n_jobs)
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
