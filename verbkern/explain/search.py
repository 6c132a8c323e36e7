"""Branch-and-bound search for the fragments with the largest weights in an SVM.

A fragment's *feature value* in a tree sums, over the places where it occurs, a product of one
factor for each of its nodes and one decay for each gap. Two trees' kernel is the dot product of
those values, except that in SPTK a word also matches other words, by their cosine.

The search grows *patterns*: fragments whose nodes are match groups (see docs/engine.md). In SPTK
one pattern therefore stands for a fragment for each choice of its words. A pattern grows by one
node on its rightmost path, so that each is reached once. The pattern with the highest upper bound
on its score is grown first, and the search ends when no bound can beat the results.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.kernels.engine.indexed import IndexedTrees
from verbkern.kernels.engine.jit import entry_point
from verbkern.kernels.engine.matching import of_forest, with_unit_vectors
from verbkern.kernels.engine.nodes import NOTHING
from verbkern.kernels.tree import TreeKernel
from verbkern.syntax import labels
from verbkern.syntax.forest import Forest, starts
from verbkern.syntax.tree import Tree

_MAX_OCCURRENCES = 5_000_000
_TOO_MANY = "too many fragments are within reach of the top; ask for fewer, or lower --max-nodes"


class Shape(NamedTuple):
    """Links between the nodes. Node n's children are `child[child_start[n]:child_start[n + 1]]`."""

    child_start: np.ndarray
    child: np.ndarray
    slot: np.ndarray  # a node's own place in `child`
    stop: np.ndarray  # the node after its subtree


class FragmentSpace:
    """The nodes of some trees, with the factors that make up each fragment's feature value.

    In PTK a node of a pattern is a node of the tree. In SST it stands for a whole production, and
    in ST a pattern is a single node, which stands for its subtree. With `words` off, fragments that
    differ only in their words count as one.
    """

    def __init__(self, kernel: TreeKernel, trees: Sequence[Tree], words: bool = True) -> None:
        definition = kernel._definition()
        if kernel.printed_form and "printed_form" in definition.parameters:
            raise NoFragments("fragments are not defined for --printed-form kernels")
        if kernel.similarity is not None:
            raise NoFragments("fragments are not defined for a similarity of your own")
        forest, self.kind, self.rule = kernel._forest(trees), definition.fragments, kernel._rule()
        if self.kind is None:
            raise NoFragments(f"fragments are not defined for the kernel {kernel.kind}")
        self.tree_scale = kernel._index(kernel._trees(trees), kernel.normalize).side.scale
        if not words:
            forest = forest._replace(names=list(map(labels.anonymous, forest.names)))
        vectors = kernel._used_vectors() if words else None
        nodes = of_forest(forest) if vectors is None else with_unit_vectors(forest, vectors)
        self.forest, self.vectors = forest, nodes.vectors
        self.word = np.maximum(nodes.word[forest.label], NOTHING)
        self.tree = np.arange(nodes.tree_count).repeat(np.diff(nodes.tree_start))
        self.is_target = np.array([*map(labels.is_target, forest.names)], bool)[nodes.label]
        child_start = starts(nodes.arity)
        self.shape = Shape(
            child_start,
            np.empty(child_start[-1], np.int64),
            *np.zeros((2, len(self.tree)), np.int64),
        )
        _link(nodes.arity, self.shape, np.empty(len(self.tree), np.int64))

        self.group, is_leaf = IndexedTrees.of(self.rule, nodes, False).groups(), nodes.arity == 0
        self.gap_decay, self.first_child_factor = 1.0, 1.0
        if self.rule.multiplies:
            self._weigh_productions(forest)
        else:
            # A node with no children in the fragment has the factor λ√μ, and one with children has
            # √μ. So adding a node's first child also divides by λ.
            self.gap_decay, self.first_child_factor = kernel.lam, 1 / kernel.lam
            self.factor = (
                kernel.lam
                * math.sqrt(kernel.mu)
                * np.where(is_leaf, math.sqrt(kernel.leaf_weight), 1)
            )
            self.child_key = self.group
            if not words and not definition.is_flat:
                # A placeholder word that is the only child of its tag adds no information.
                anonymous = np.array([*map(labels.is_lexical, forest.names)], bool)[nodes.label]
                only_child = np.roll(nodes.arity, 1) == 1
                tagged = np.roll(~anonymous, 1) & only_child
                self.group[anonymous & is_leaf & tagged & ~self.is_target] = NOTHING
        self.growth, self.growth_after = np.ones((2, len(self.tree)))
        if not self.rule.multiplies:
            _bound_growth(
                self.shape, self.group, self.factor, kernel.lam, self.growth, self.growth_after
            )

    def _weigh_productions(self, nodes: Forest) -> None:
        """Set each node's factor, and the key by which it extends a pattern, for ST and SST."""
        shape, is_leaf = self.shape, nodes.arity == 0
        self.factor = np.sqrt(np.where(is_leaf, self.rule.leaf_with_leaf, self.rule.scale))
        self.group[(self.factor == 0) | (is_leaf & (not self.rule.leaves_count))] = NOTHING
        self.child_key = np.full(len(is_leaf), NOTHING)
        if self.kind == "subtree":
            inner = starts(~is_leaf)
            self.factor = self.factor ** (inner[shape.stop] - inner[:-1])
            symbols, numbers = list(map(labels.typed, self.forest.names)), dict[object, int]()
            for node in np.flatnonzero(~is_leaf)[::-1].tolist():
                below = shape.child[shape.child_start[node] : shape.child_start[node + 1]]
                key = (symbols[nodes.label[node]], self.group[node], *self.group[below].tolist())
                self.group[node] = numbers.setdefault(key, len(numbers))
        elif self.kind == "productions":  # the key includes which child is expanded
            position = np.arange(len(shape.child)) - shape.child_start[:-1].repeat(nodes.arity)
            keys = self.group[shape.child] * (nodes.arity.max(initial=0) + 1) + position
            self.child_key[shape.child] = np.where(is_leaf[shape.child], NOTHING, keys)

    @cached_property
    def most_negative(self) -> float:
        """The absolute value of the most negative cosine between two words that can match.

        Through such a cosine, a tree of negative weight can raise a fragment's weight, so the
        search's upper bounds must allow for it.
        """
        lowest, smoothed = 0.0, self.word != NOTHING
        for group in np.unique(self.group[smoothed]):
            vectors = self.vectors[np.unique(self.word[smoothed & (self.group == group)])]
            for first in range(0, len(vectors), 1000):
                lowest = min(
                    lowest, float((vectors[first : first + 1000] @ vectors[first:].T).min())
                )
        return -min(max(lowest, self.rule.threshold), 0)

    def covered(self, nodes: Sequence[int]) -> list[int]:
        """Return, in preorder, all the nodes that an occurrence of a fragment takes in."""
        shape = self.shape
        if self.kind == "subtree":
            return list(range(nodes[0], shape.stop[nodes[0]]))
        spans = [shape.child[shape.child_start[n] : shape.child_start[n + 1]] for n in nodes]
        return (
            sorted({*nodes, *np.concatenate(spans).tolist()})
            if self.kind == "productions"
            else list(nodes)
        )

    def fragment(self, covered: Sequence[int]) -> Tree:
        """Return the tree that the `covered` nodes form."""
        shape, inside, forest = self.shape, set(covered), self.forest
        below = (
            shape.child[shape.child_start[n] : shape.child_start[n + 1]].tolist() for n in covered
        )
        arities = [len(inside.intersection(children)) for children in below]
        return Tree.from_preorder([forest.names[forest.label[n]] for n in covered], arities)


@entry_point
def _link(arity: np.ndarray, shape: Shape, stack: np.ndarray) -> None:
    """Fill in `shape` from the arities of nodes in preorder."""
    top = 0
    for node in range(len(arity) - 1, -1, -1):
        shape.stop[node] = node + 1
        for slot in range(shape.child_start[node], shape.child_start[node + 1]):
            top -= 1
            child = shape.child[slot] = stack[top]
            shape.slot[child], shape.stop[node] = slot, shape.stop[child]
        stack[top] = node
        top += 1


@entry_point
def _bound_growth(
    shape: Shape,
    group: np.ndarray,
    factor: np.ndarray,
    decay: float,
    under: np.ndarray,
    after: np.ndarray,
) -> None:
    """Bound how much a feature value can grow by adding nodes under a node, or siblings after it.

    It can exceed 1, since one larger fragment may occur in several ways.
    """
    for node in range(len(group) - 1, -1, -1):
        first, stop = shape.child_start[node], shape.child_start[node + 1]
        for last in range(stop - 1, first - 2, -1):
            best = 1.0
            for slot in range(last + 1, stop):
                total, gaps = 0.0, decay ** (slot - last - 1) if last >= first else 1 / decay
                if gaps < 1e-12:
                    break
                for other in range(slot, stop):
                    child = shape.child[other]
                    if group[child] == group[shape.child[slot]]:
                        total += gaps * factor[child] * under[child] * after[child]
                    gaps *= decay if last >= first else 1.0
                best = max(best, total)
            if last >= first:
                after[shape.child[last]] = best
            else:
                under[node] = best


class NoFragments(VerbkernError):
    """The kernel has no fragments, or too many weigh nearly the same for the search to end."""


class Query(NamedTuple):
    """What to search for. A fragment's score is its weight, unless an option says otherwise."""

    weights: np.ndarray  # each tree's coefficient in the SVM
    eligible: np.ndarray  # a fragment must occur in one of the trees marked here
    top: int  # how many fragments to return
    by_frequency: bool = False  # score by the number of trees of positive weight that hold it
    times_value: bool = False  # multiply the score by the feature value in the eligible trees
    min_nodes: int = 1
    max_nodes: int = 12
    with_target: bool = False
    max_patterns: int = 100_000  # give up after growing this many patterns


class Found(NamedTuple):
    """A fragment that the search found."""

    score: float
    weight: float
    occurrences: np.ndarray  # the nodes of each place where it occurs with exactly its words


class _Pattern(NamedTuple):
    """A pattern and all the places where it occurs, with a row for each place."""

    nodes: np.ndarray  # of shape (occurrences, nodes), in preorder
    value: np.ndarray  # each occurrence's part of the feature value
    headroom: np.ndarray  # the most by which adding nodes can multiply that value
    path: tuple[int, ...]  # the columns of `nodes` that form the rightmost path, from the top down
    widths: tuple[int, ...]  # how many children each of those has so far

    def take(self, rows: np.ndarray) -> _Pattern:
        return _Pattern(
            self.nodes[rows], self.value[rows], self.headroom[rows], self.path, self.widths
        )


class Search:
    """One run of the search. `_best` is a heap of results, and `_frontier` of patterns to grow."""

    def __init__(self, space: FragmentSpace, query: Query) -> None:
        self.space, self.query = space, query
        self._weight = (query.weights * space.tree_scale)[space.tree]
        self._eligible = query.eligible[space.tree]
        self._target = np.full(len(query.weights), NOTHING)
        self._target[space.tree[space.is_target]] = np.flatnonzero(space.is_target)
        self._best: list[tuple[float, int, Found]] = []
        self._frontier: list[tuple[float, int, _Pattern, np.ndarray]] = []
        # A running number breaks ties in the heaps, which could not compare their arrays.
        self._ticket = count()

    @property
    def _bar(self) -> float:
        """The score that a fragment must beat."""
        return self._best[0][0] if len(self._best) == self.query.top else 1e-12

    def run(self) -> list[Found]:
        """Return the top fragments, the best first, or raise `NoFragments`."""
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
        raise NoFragments(_TOO_MANY)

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
                raise NoFragments(_TOO_MANY)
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
        """Score a pattern with each choice of words that occurs, and keep the best in `_best`."""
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
        """Return the weights of the `wanted` choices of words, including what similar words lend.

        `exact` is each choice's weight from its own occurrences. A choice gets that of every
        choice, times the product of their words' cosines.
        """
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
