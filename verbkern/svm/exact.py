"""Exact SVMs of any size: scikit-learn solves a working set, and the engine finds the violators.

Most examples lie outside the margin, and do not change the solution. So the solver starts on a
sample, computes every example's margin, adds those that violate the optimality conditions, and
solves again. If even the support vectors are too many for one matrix, each round improves some of
them while the others keep their coefficients, as in SVM-Light.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.svm import SVC, SVR

from verbkern import progress
from verbkern.errors import VerbkernError
from verbkern.kernels.blocks import Indexed, whole_matrix
from verbkern.runtime import in_batches, thread_count
from verbkern.svm.solvers import DecisionFunction

MAX_EXAMPLES = 500_000  # Time grows at least with the square, and this many can take a day.
_TOLERANCE = 1e-3  # LIBSVM's own, on margins
# Rounding can keep the violations above the tolerance. The solver then stops after this many rounds
# in a row that do not improve the objective.
_PATIENCE = 10
_PROBLEMS_AT_ONCE = 32  # these share each block of kernel values
_BLOCK_VALUES = 2**25
_FAR = 1e4  # beyond any margin that the solver has to tell apart


class Sizes(NamedTuple):
    """How many examples are handled at once. They change time and memory, but not the solution."""

    first: int = 2_000  # the first working set; a smaller problem is solved in one step
    working_set: int = 12_000  # its matrix takes 8 bytes a pair, since scikit-learn needs float64
    whole: int = 20_000  # up to here the whole matrix is computed once and kept, in float32


class Problem(NamedTuple):
    """An SVM to train. An example whose cost is 0 is left out, but still gets a margin."""

    targets: np.ndarray  # +1 or -1 in classification
    costs: np.ndarray  # each example's own C
    epsilon: float | None = None  # None for classification
    has_intercept: bool = True  # without one, all targets must be +1

    @classmethod
    def classification(
        cls,
        positive: np.ndarray,
        weights: np.ndarray,
        C: float,
        balanced: bool,
        cost_factor: float = 1.0,
    ) -> Problem:
        """Pose a binary problem, which must have positive and negative examples.

        `cost_factor` multiplies C for the positive examples. `balanced` multiplies it again by the
        ratio of negatives to positives, as in section 5.1 of the 2012 paper.
        """
        cost_factor *= weights[~positive].sum() / weights[positive].sum() if balanced else 1.0
        return cls(np.where(positive, 1.0, -1.0), weights * np.where(positive, C * cost_factor, C))


class KernelValues(Protocol):
    """What the solver needs of a Gram matrix, which may be too large to hold."""

    sizes: Sizes

    def square(self, chosen: np.ndarray) -> np.ndarray:
        """Return the matrix of some examples, in ascending order, in float64."""

    def times(self, coefficients: sparse.csr_array) -> np.ndarray:
        """Return `coefficients @ K`."""


class GramMatrix:
    """The Gram matrix of some examples: held whole if it is small, or else computed in parts."""

    sizes = Sizes()

    def __init__(self, examples: Indexed, n_jobs: int | None = 1) -> None:
        if len(examples) > MAX_EXAMPLES:
            raise VerbkernError(
                f"an exact SVM on {len(examples):,} examples is over the limit of "
                f"{MAX_EXAMPLES:,}; use fewer, or `fit --nystrom 2000` (nystrom=2000)"
            )
        self._examples, self._n_jobs = examples, n_jobs
        is_small = len(examples) <= self.sizes.whole
        self._whole = whole_matrix(examples, None, n_jobs) if is_small else None

    def square(self, chosen: np.ndarray) -> np.ndarray:
        if self._whole is None:
            return whole_matrix(self._examples.take(chosen), None, self._n_jobs).astype(float)
        if len(chosen) == len(self._whole):
            return self._whole.astype(float)
        out = np.empty((len(chosen), len(chosen)))
        for first in range(0, len(chosen), 64):  # a few rows at a time stay in the CPU's cache
            out[first : first + 64] = self._whole[chosen[first : first + 64]].take(chosen, 1)
        return out

    def times(self, coefficients: sparse.csr_array) -> np.ndarray:
        used, out = np.unique(coefficients.indices), np.zeros(coefficients.shape)
        by_example = coefficients.tocsc()
        for rows, columns, values in self._blocks(used):
            weights = by_example[:, rows].toarray().astype(values.dtype)
            # Sums of a few hundred terms are exact enough in float32.
            for first in range(0, len(rows), 256):
                out[:, columns] += weights[:, first : first + 256] @ values[first : first + 256]
        return out

    def _blocks(self, used: np.ndarray) -> Iterator[tuple[np.ndarray, slice, np.ndarray]]:
        """Yield the matrix's rows `used`, as blocks with their rows and columns."""
        count, height = len(self._examples), 4096 if self._whole is None else 256
        for rows in np.split(used, range(height, len(used), height)) if len(used) else ():
            if self._whole is not None:
                yield rows, slice(None), self._whole[rows]
                continue
            trees, width = self._examples.take(rows), _BLOCK_VALUES // len(rows)
            for left in range(0, count, width):
                columns = self._examples.take(np.arange(left, min(left + width, count)))
                yield rows, slice(left, left + width), whole_matrix(trees, columns, self._n_jobs)


class Solution:
    """One problem's coefficients, and the sums that they give each example, as they improve."""

    def __init__(self, problem: Problem, sizes: Sizes) -> None:
        self.problem, self._sizes, self.intercept = problem, sizes, 0.0
        self.coefficients, self.sums = np.zeros((2, len(problem.targets)))
        self._solved = np.empty(0, np.int64)  # the last working set
        self._objectives: list[float] = []

    @cached_property
    def _random(self) -> np.random.Generator:
        return np.random.default_rng(0)

    @property
    def function(self) -> DecisionFunction:
        support = np.flatnonzero(self.coefficients)
        return DecisionFunction(support, self.coefficients[support], self.intercept)

    @property
    def margins(self) -> np.ndarray:
        return self.sums + self.intercept

    def _violations(self) -> np.ndarray:
        """Return how far each margin is from optimal. A negative value is room to spare."""
        (targets, costs, epsilon, _), coefficients = self.problem, self.coefficients
        residual, tube = targets - self.margins, epsilon or 0.0
        highest = costs * (targets > 0) if epsilon is None else costs
        lowest = -costs * (targets < 0) if epsilon is None else -costs
        rise = residual - np.where(coefficients >= 0, tube, -tube)
        fall = -residual - np.where(coefficients <= 0, tube, -tube)
        rise[coefficients >= highest] = fall[coefficients <= lowest] = -np.inf
        return np.maximum(rise, fall)

    def working_set(self) -> np.ndarray | None:
        """Choose the examples to solve next, or return None if the solution is optimal."""
        usable, most = np.flatnonzero(self.problem.costs), self._sizes.working_set
        if not len(self._solved):
            return self._sample(usable)
        if len(self._solved) == len(usable) or self._has_stalled():
            return None
        violations, support = self._violations(), np.flatnonzero(self.coefficients)
        # LIBSVM has just brought its own working set within the tolerance.
        violations[self._solved] = np.minimum(violations[self._solved], 0)
        if not (violators := int(np.count_nonzero(violations > _TOLERANCE))):
            return None
        if len(usable) <= min(most, 2 * (len(support) + violators)):
            return usable  # one large step is quicker than several that are nearly as large
        # At most double the size. Examples that nearly violate come too, as they soon might.
        size = len(support) + min(2 * violators, len(support)) + self._sizes.first // 4
        if size <= most:
            violations[support] = np.inf
        else:
            # The worst violators alone pull the function to and fro. Random support vectors, three
            # for each of them, hold it in place.
            worst = np.argsort(-violations, kind="stable")[: min(violators, most // 4)]
            violations[support] = _FAR + self._random.random(len(support))
            violations[worst] = np.inf
        return np.sort(usable[np.argsort(-violations[usable], kind="stable")[: min(size, most)]])

    def _sample(self, usable: np.ndarray) -> np.ndarray:
        """Draw the first working set, half of it from each sign as far as that is possible."""
        if len(usable) <= self._sizes.first:
            return usable
        shuffled = self._random.permutation(usable)
        is_positive = self.problem.targets[shuffled] > 0
        turn = np.where(is_positive, is_positive.cumsum(), (~is_positive).cumsum())
        return np.sort(shuffled[np.argsort(turn, kind="stable")[: self._sizes.first]])

    def _has_stalled(self) -> bool:
        """Record the dual objective, and tell whether it has stopped rising."""
        gains = self.problem.targets - self.sums / 2
        tube = (self.problem.epsilon or 0) * abs(self.coefficients).sum()
        self._objectives.append(float((self.coefficients * gains).sum() - tube))
        return int(np.argmax(self._objectives)) < len(self._objectives) - _PATIENCE

    def step(self, chosen: np.ndarray, gram: KernelValues) -> np.ndarray:
        """Solve for the `chosen` examples, and return the change in all the coefficients."""
        problem, old, matrix = self.problem, self.coefficients, gram.square(chosen)
        fixed = old * (problem.costs > 0)
        fixed[chosen] = 0
        own = problem._replace(targets=problem.targets[chosen], costs=problem.costs[chosen])
        if fixed.any() or not problem.has_intercept:
            offsets = self.sums[chosen] - np.einsum("ij,j->i", matrix, old[chosen])
            found, self.intercept = _solve_beside(own, matrix, offsets, float(fixed.sum()))
        else:
            found, self.intercept = _solve(own, matrix)
        fixed[chosen] = found
        self.coefficients, self._solved = fixed, chosen
        return fixed - old

    def without(self, held: np.ndarray, gram: KernelValues) -> np.ndarray:
        """Estimate the margins that some examples would get if they had not been trained on.

        The last working set is solved once more, with those examples left out.
        """
        other, costs = copy(self), self.problem.costs.copy()
        costs[held] = 0
        other.problem = self.problem._replace(costs=costs)
        removed = np.where(costs > 0, 0, self.coefficients)
        other.coefficients = self.coefficients - removed
        other.sums = self.sums - gram.times(sparse.csr_array(removed[None]))[0]
        chosen = np.setdiff1d(self._solved, held)
        if len(chosen) > self._sizes.first:  # the examples far outside the margin stay there
            chosen = chosen[(self._violations()[chosen] > -0.1) | (self.coefficients[chosen] != 0)]
        if len(set(self.problem.targets[chosen].tolist())) > 1:
            other.sums += gram.times(sparse.csr_array(other.step(chosen, gram)[None]))[0]
        return other.margins[held]


def solve(
    gram: KernelValues, problems: Iterable[Problem], n_jobs: int | None = 1
) -> Iterator[Solution]:
    """Yield the solution of each problem. They advance together, to share the kernel values."""
    waiting = iter(problems)
    while batch := [Solution(each, gram.sizes) for each in islice(waiting, _PROBLEMS_AT_ONCE)]:
        unfinished = batch
        with progress.task("Training, in rounds") as advance, progress.listening(None):
            while steps := [(s, c) for s in unfinished if (c := s.working_set()) is not None]:
                unfinished = [solution for solution, _ in steps]
                changes = sparse.csr_array(np.array(_run(steps, gram, n_jobs)))
                for solution, change in zip(unfinished, gram.times(changes), strict=True):
                    solution.sums += change
                advance(1)
        yield from batch


def _run(
    steps: Sequence[tuple[Solution, np.ndarray]], gram: KernelValues, n_jobs: int | None
) -> list[np.ndarray]:
    """Take the steps on as many threads as have room beside each other."""
    largest = max(len(chosen) for _, chosen in steps)
    room = max(int(1.5 * (gram.sizes.working_set / largest) ** 2), 1)
    threads = min(thread_count(n_jobs), room)
    return list(in_batches(lambda step: step[0].step(step[1], gram), steps, threads))


def _solve(problem: Problem, matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the coefficients and the intercept that scikit-learn finds for a whole problem."""
    # LIBSVM holds kernel values in float32, so those out of its range would become infinity or 0.
    largest, limits = matrix.diagonal().max(), np.finfo(np.float32)
    if largest > float(limits.max) or 0 < largest < float(limits.tiny):
        size = "large" if largest > 1 else "small"
        raise VerbkernError(f"the kernel's values are too {size} for the SVM; normalise the kernel")
    svm = SVC() if problem.epsilon is None else SVR(epsilon=problem.epsilon)
    svm.kernel, svm.tol, svm.cache_size = "precomputed", _TOLERANCE, 600  # megabytes: all its rows
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svm.fit(matrix, problem.targets, sample_weight=problem.costs)
    coefficients = np.zeros(len(matrix))
    coefficients[svm.support_] = svm.dual_coef_[0]
    return coefficients, float(svm.intercept_[0])


def _solve_beside(
    problem: Problem, matrix: np.ndarray, offsets: np.ndarray, fixed_total: float
) -> tuple[np.ndarray, float]:
    """Solve for some examples, while others keep their coefficients and add `offsets` to margins.

    `SVC` takes no offsets, but `SVR` does, as part of its targets. Classification is regression
    with a very wide tube, one edge of which lies at each example's margin.

    The coefficients must add up to 0 with the fixed ones. An extra example stands in for those: it
    is like no other, and its target is so far off that its coefficient is its cost. With no
    intercept it is instead free to take any value, and its target holds the intercept at 0.
    """
    tube = _FAR if problem.epsilon is None else problem.epsilon
    targets = (
        problem.targets * (tube + 1) if problem.epsilon is None else problem.targets
    ) - offsets
    if not problem.has_intercept:
        target, cost = -tube, 2 * problem.costs.sum()
    else:
        target, cost = np.sign(fixed_total) * (3 * abs(targets).max() + _FAR), abs(fixed_total)
    costs, count = problem.costs, len(matrix)
    if cost:
        targets, costs = np.append(targets, target), np.append(costs, cost)
        matrix = np.pad(matrix, (0, 1))
    coefficients, intercept = _solve(Problem(targets, costs, tube), matrix)
    return coefficients[:count], intercept if problem.has_intercept else 0.0
