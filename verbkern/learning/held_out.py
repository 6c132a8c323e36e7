"""Training on some splits of the same examples, with one Gram block for each class."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from verbkern.kernels.cluster import on_cluster
from verbkern.kernels.squares import Indexed
from verbkern.learning.inventory import Inventory
from verbkern.learning.learners import Approximate, Exact
from verbkern.learning.one_against_all import Problem, for_each_problem, pose_problems
from verbkern.learning.splits import Split
from verbkern.learning.svm import Machine, check_memory
from verbkern.syntax.labels import NONE

Margins = dict[str, float]


class Answered(NamedTuple):
    """A held-out instance: its margins, and what its training part knew of its verb."""

    margins: Margins
    counts: Mapping[str, int]  # of the verb's candidates
    gold: str


def winner(margins: Margins, counts: Mapping[str, int]) -> str:
    """Return the class of the largest margin. A tie goes to the verb's likelier class."""
    return max(counts, key=lambda name: margins.get(name, 0), default=NONE)


def accuracy(answers: Sequence[Answered]) -> float:
    return sum(winner(margins, counts) == gold for margins, counts, gold in answers) / len(answers)


class _Fold(NamedTuple):
    inventory: Inventory
    problems: dict[str, Problem]
    settled: dict[str, Machine]
    held: np.ndarray
    queries: dict[str, np.ndarray]  # the held-out instances that each class is asked about


class Trainer:
    """Every fold's problem for a class is a part of the class's problem on all the data.

    `needed` lists the instances that some SVM sees. The examples passed to `solve` are those.
    """

    def __init__(
        self,
        verbs: Sequence[str],
        labels: np.ndarray,
        gather: Callable[[Sequence[str], np.ndarray], Inventory],
        parts: Sequence[Split],
        none_rule: str,
        ambiguous_only: bool,
        nystrom: int | None,
        seed: int,
    ) -> None:
        self.verbs, self.labels, self._none_rule = verbs, labels, none_rule
        self._nystrom, self._seed = nystrom, seed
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
    ) -> tuple[list[Problem], dict[str, Machine]]:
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
    ) -> tuple[list[list[Answered]], dict[str, Machine]]:
        """Return the held-out answers for each cost and, if `final`, machines on all the data.

        Those have the first cost, and their support indexes the instances.
        """

        def solve_block(block: Problem) -> tuple[dict[int, list[list[float]]], Machine | None]:
            part, margins = examples.take(self.needed.searchsorted(block.examples)), {}
            learner = (
                Exact(part, balanced)
                if len(part) <= exact_up_to
                else Approximate(part, exact_up_to, self._seed)
            )
            for number, fold in enumerate(self._folds):
                if (problem := fold.problems.get(block.name)) and block.name in fold.queries:
                    train, asked = map(
                        block.examples.searchsorted, (problem.examples, fold.queries[block.name])
                    )
                    machines = learner.train(train, problem.positive, costs)
                    margins[number] = [learner.margins(each, asked).tolist() for each in machines]
            if not final:
                return margins, None
            (machine,) = learner.train(np.arange(len(part)), block.positive, costs[:1])
            return margins, machine._replace(support=block.examples[machine.support])

        exact_up_to = len(self.verbs) if self._nystrom is None else self._nystrom
        if self._nystrom is None and not on_cluster():
            check_memory(max((len(block.examples) for block in self._blocks), default=0))
        solved = for_each_problem(solve_block, self._blocks, n_jobs)
        answers: list[list[Answered]] = [[] for _ in costs]
        for number, fold in enumerate(self._folds):
            for cost, found in enumerate(answers):
                margins: dict[int, Margins] = {n: {} for n in fold.held.tolist()}
                for name, asked in fold.queries.items():
                    settled = fold.settled.get(name)
                    values = (
                        [settled.bias] * len(asked) if settled else solved[name][0][number][cost]
                    )
                    for instance, value in zip(asked.tolist(), values, strict=True):
                        margins[instance][name] = value
                found += (
                    Answered(m, fold.inventory.candidates(self.verbs[n]), self.labels[n])
                    for n, m in margins.items()
                )
        return answers, self._settled | {
            name: machine for name, (_, machine) in solved.items() if machine
        }
