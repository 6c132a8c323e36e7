"""Best-first search for the heaviest fragments, which drops every branch that cannot win.

It grows *patterns*, which are fragments of match groups, by adding a node to the rightmost path,
so that each is reached once. In SPTK a pattern holds a fragment for each choice of its words.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.explain.space import FragmentSpace
from verbkern.kernels.engine.nodes import NOTHING

_MAX_OCCURRENCES = 5_000_000
_TOO_MANY = "too many fragments are within reach of the top; ask for fewer, or lower --max-nodes"


class TooManyFragments(VerbkernError):
    """The search gave up, because too many fragments weigh nearly the same."""


class Query(NamedTuple):
    """What to rank. The score is `weights` · feature values, or else a count of trees."""

    weights: np.ndarray  # of each tree
    eligible: np.ndarray  # the trees in which a fragment must occur
    top: int
    by_frequency: bool = False  # count the trees of positive weight
    times_value: bool = False  # multiply by the feature value in the eligible trees
    min_nodes: int = 1
    max_nodes: int = 12
    with_target: bool = False
    max_patterns: int = 100_000


class Found(NamedTuple):
    score: float
    weight: float
    occurrences: np.ndarray  # of shape (occurrences, nodes), with exactly the fragment's words


class _Pattern(NamedTuple):
    nodes: np.ndarray  # of shape (occurrences, nodes), in preorder
    value: np.ndarray  # each occurrence's part of the feature value
    headroom: np.ndarray  # what growing can multiply that by, at most
    path: tuple[int, ...]  # the columns on the rightmost path
    widths: tuple[int, ...]  # how many children each of those has so far

    def take(self, rows: np.ndarray) -> _Pattern:
        return _Pattern(
            self.nodes[rows], self.value[rows], self.headroom[rows], self.path, self.widths
        )


class Search:
    def __init__(self, space: FragmentSpace, query: Query) -> None:
        self.space, self.query = space, query
        self._weight = (query.weights * space.tree_scale)[space.tree]
        self._eligible = query.eligible[space.tree]
        self._target = np.full(len(query.weights), NOTHING)
        self._target[space.tree[space.is_target]] = np.flatnonzero(space.is_target)
        self._best: list[tuple[float, int, Found]] = []
        self._frontier: list[tuple[float, int, _Pattern, np.ndarray]] = []
        self._ticket = count()

    @property
    def _bar(self) -> float:
        """The score that a fragment must beat."""
        return self._best[0][0] if len(self._best) == self.query.top else 1e-12

    def run(self) -> list[Found]:
        space = self.space
        roots = np.flatnonzero(space.group != NOTHING)
        self._offer(
            _Pattern(roots[:, None], space.factor[roots], space.growth[roots], (0,), (0,)),
            space.group[roots],
        )
        for _ in range(self.query.max_patterns):
            if not self._frontier or -self._frontier[0][0] <= self._bar:
                return [found for _, _, found in sorted(self._best, reverse=True)]
            _, _, siblings, rows = heapq.heappop(self._frontier)
            pattern = siblings.take(rows)
            self._score(pattern)
            if pattern.nodes.shape[1] < self.query.max_nodes:
                for grown in self._grow(pattern):
                    self._offer(grown, space.child_key[grown.nodes[:, -1]])
        raise TooManyFragments(_TOO_MANY)

    def _grow(self, pattern: _Pattern) -> Iterator[_Pattern]:
        """Yield, for each node on the rightmost path, the occurrences with one more child of it."""
        space, shape, size = self.space, self.space.shape, pattern.nodes.shape[1]
        above = np.ones(len(pattern.value))
        for depth, column in enumerate(pattern.path):
            parent, is_first = pattern.nodes[:, column], depth + 1 == len(pattern.path)
            previous = parent if is_first else pattern.nodes[:, pattern.path[depth + 1]]
            first = shape.child_start[parent] if is_first else shape.slot[previous] + 1
            sizes = shape.child_start[parent + 1] - first
            if (total := sizes.sum()) > _MAX_OCCURRENCES:
                raise TooManyFragments(_TOO_MANY)
            if total and pattern.widths[depth] < (space.rule.max_length or np.inf):
                rows = np.arange(len(sizes)).repeat(sizes)
                gaps = np.arange(total) - (sizes.cumsum() - sizes)[rows]
                child = shape.child[first[rows] + gaps]
                decay = space.first_child_factor if is_first else space.gap_decay**gaps
                yield _Pattern(
                    np.column_stack([pattern.nodes[rows], child]),
                    pattern.value[rows] * space.factor[child] * decay,
                    above[rows] * space.growth[child] * space.growth_after[child],
                    (*pattern.path[: depth + 1], size),
                    (*pattern.widths[:depth], pattern.widths[depth] + 1, 0),
                )
            above = above * space.growth_after[previous]

    def _offer(self, siblings: _Pattern, keys: np.ndarray) -> None:
        """Split occurrences into patterns by their last node's key; queue those that can win."""
        space, query, root = self.space, self.query, siblings.nodes[:, 0]
        usable = keys != NOTHING
        if query.with_target:
            target = self._target[space.tree[root]]
            usable &= (root <= target) & (target < space.shape.stop[root])
            if not space.rule.multiplies:  # nodes are added in preorder, so a passed target is lost
                usable &= (siblings.nodes[:, -1] < target) | (
                    siblings.nodes == target[:, None]
                ).any(axis=1)
        if not len(rows := np.flatnonzero(usable)):
            return
        rows = rows[keys[rows].argsort(kind="stable")]
        keys, root = keys[rows], root[rows]
        first = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        weight, reach = self._weight[root], (siblings.value * siblings.headroom)[rows]
        if query.by_frequency:
            bounds = np.add.reduceat(1.0 * (weight > 0), first)
        else:
            mass = np.maximum(weight, -space.most_negative * weight)
            bounds = np.add.reduceat(reach * mass, first)
        own = np.add.reduceat(self._eligible[root] * reach, first)
        bounds *= own if query.times_value else own > 0
        stops = np.append(first[1:], len(rows))
        for number in np.flatnonzero(bounds > self._bar).tolist():
            entry = (
                -bounds[number],
                next(self._ticket),
                siblings,
                rows[first[number] : stops[number]],
            )
            heapq.heappush(self._frontier, entry)

    def _score(self, pattern: _Pattern) -> None:
        space, query, root = self.space, self.query, pattern.nodes[:, 0]
        if query.min_nodes > 1 or query.with_target or space.rule.multiplies:
            covered = space.covered(pattern.nodes[0].tolist())
            if not query.min_nodes <= len(covered) <= query.max_nodes:
                return
            if query.with_target and not space.is_target[covered].any():
                return
        words = space.word[pattern.nodes]
        words = words[:, words[0] != NOTHING]
        which = np.zeros(len(words), np.int64)
        for column in words.T:
            which = np.unique(which * len(space.vectors) + column, return_inverse=True)[1]
        choices = np.empty((which.max() + 1, words.shape[1]), np.int64)
        choices[which] = words
        own = np.bincount(which, self._eligible[root] * pattern.value)
        exact, wanted = np.bincount(which, self._weight[root] * pattern.value), np.flatnonzero(own)
        if query.by_frequency:
            pairs = np.unique(
                (which * len(query.weights) + space.tree[root])[self._weight[root] > 0]
            )
            scores = np.bincount(pairs // len(query.weights), minlength=len(own))[wanted]
            wanted, scores = wanted[scores > self._bar], scores[scores > self._bar]
            weights = self._smoothed(choices, exact, wanted)
        else:
            factor = own[wanted] if query.times_value else 1
            if np.maximum(exact, -space.most_negative * exact).sum() * np.max(factor) <= self._bar:
                return
            weights = self._smoothed(choices, exact, wanted)
            scores = weights * factor
        for place in np.argsort(-scores, kind="stable")[: query.top].tolist():
            if scores[place] <= self._bar:
                break
            found = Found(
                float(scores[place]), float(weights[place]), pattern.nodes[which == wanted[place]]
            )
            push = heapq.heapreplace if len(self._best) == query.top else heapq.heappush
            push(self._best, (found.score, -next(self._ticket), found))

    def _smoothed(self, choices: np.ndarray, exact: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Return the weight of some choices of words: each choice's own, times its cosines."""
        vectors, threshold = self.space.vectors, self.space.rule.threshold
        if not choices.shape[1] or not len(wanted):
            return exact[wanted]
        if choices.shape[1] == 1 and threshold == -np.inf:
            return vectors[choices[wanted, 0]] @ (exact.astype(np.float32) @ vectors[choices[:, 0]])
        weights = []
        for part in np.array_split(wanted, -(-len(wanted) * len(choices) // 2**22)):
            similarity = np.ones((len(part), len(choices)), np.float32)
            for column in choices.T:
                (ours, row), (theirs, place) = (
                    np.unique(each, return_inverse=True) for each in (column[part], column)
                )
                cosines = vectors[ours] @ vectors[theirs].T
                if threshold > -1:
                    cosines[cosines < threshold] = 0
                similarity *= cosines.take(place, axis=1).take(row, axis=0)
            weights.append(similarity @ exact.astype(np.float32))
        return np.concatenate(weights)
