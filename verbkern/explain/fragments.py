"""The tree fragments that weigh most for and against a class (section 6 of the 2012 paper)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from verbkern.display.html import Displayable, Markup, join, table, tag
from verbkern.display.tables import text_table
from verbkern.errors import VerbkernError, check_choice
from verbkern.explain.search import Found, FragmentSpace, Query, Search
from verbkern.kernels.tree import TreeKernel
from verbkern.syntax import labels
from verbkern.syntax.drawing import draw
from verbkern.syntax.tree import Tree

RANKINGS = ("weight", "frequency")
_EXAMPLES = 3
_PATTERNS_FOR_ONE_TREE = 10_000
_MOST_FRAGMENTS = 100_000


class WeightedTrees(NamedTuple):
    """The function f(x) = Σ weights[i]·K(trees[i], x), such as one view's part of an SVM."""

    kernel: TreeKernel
    trees: Sequence[Tree]
    weights: np.ndarray
    sentences: Sequence[str]  # empty strings where the model keeps none


def _plain(label: str) -> str:
    """Return a label for display: without its type, and `target` for a target with no word."""
    name = labels.untyped(label)
    return "target" if name.startswith(labels.TARGET + labels.ANY_WORD) else name


def marked_sentence(sentence: str) -> Markup:
    """Highlight the target, which a stored sentence has in square brackets."""
    parts = re.split(r"(?:^|(?<= ))\[(\S+)\](?= |$)", sentence, maxsplit=1)
    return join([parts[0], tag("mark", parts[1]), parts[2]] if len(parts) == 3 else parts)


@dataclass(frozen=True)
class Fragment(Displayable):
    """A piece of a tree, and its weight in a model.

    ``str(fragment)`` gives it in bracket notation. In Jupyter it is drawn within an example.

    Parameters
    ----------
    tree : Tree
        The fragment itself.
    weight : float
        In `Fragments`, the SVM's coefficient for the fragment's feature. In an `Explanation`, what
        the fragment adds to that instance's margin.
    support : int
        The number of support trees that contain it.
    examples : list of str
        Up to three sentences that contain it, where the model keeps its sentences.
    example_tree : Tree
        A whole tree that contains it.
    example_nodes : list of int
        The nodes of `example_tree` that it covers, numbered in preorder.
    """

    tree: Tree
    weight: float
    support: int
    examples: list[str]
    example_tree: Tree
    example_nodes: list[int]

    def __str__(self) -> str:
        """Return the fragment in bracket notation, without the labels' types."""
        return str(Tree.from_preorder(list(map(_plain, self.tree.labels)), self.tree.arities))

    def records(self) -> list[dict[str, Any]]:
        """List the fragment as plain data, for a table or for JSON.

        Returns
        -------
        list of dict
            One row, with ``fragment``, ``weight``, ``support`` and ``examples``.
        """
        return [
            {
                "fragment": str(self),
                "weight": self.weight,
                "support": self.support,
                "examples": self.examples,
            }
        ]

    def html(self) -> Markup:
        """Show the example sentences, and draw the example tree with the fragment marked.

        Returns
        -------
        Markup
            The HTML, as a string.
        """
        tree = self.example_tree
        sentences = (tag("div", marked_sentence(each)) for each in self.examples)
        return join([*sentences, draw(tree.labels, tree.child_lists(), set(self.example_nodes))])


def fragment_table(title: str, fragments: Sequence[Fragment], number: str = "weight") -> Markup:
    """Return a table in which each fragment opens to show its example. `number` heads column 1."""
    rows = (
        (
            f"{each.weight:+.3f}",
            each.support,
            tag("details", tag("summary", tag("code", each)), each.html()),
        )
        for each in fragments
    )
    return tag("div", table((number, "support", title), rows), class_="scroll")


@dataclass(frozen=True)
class Fragments(Displayable, Sequence[Fragment]):
    """The fragments that weigh most for a class, and those that weigh most against it.

    `VerbClassifier.fragments` returns it. Print it for two tables; in Jupyter it draws itself. It
    is also a sequence of `Fragment`, with `in_favour` before `against`.

    Parameters
    ----------
    name : str
        The class.
    versus : str or None
        The class that it is contrasted with, if any.
    in_favour : list of Fragment
        The fragments that speak for `name`, the highest ranked first.
    against : list of Fragment
        Those that speak against it, or for `versus`, the highest ranked first.

    Examples
    --------
    >>> from verbkern import sample
    >>> model = vk.VerbClassifier().fit(*vk.read_instances(sample.TRAIN, "VerbNet"))
    >>> print(model.fragments("58.3", versus="13.5.1", count=2).in_favour[0])
    (to::t)
    """

    name: str
    versus: str | None
    in_favour: list[Fragment]
    against: list[Fragment]

    def __getitem__(self, index: Any) -> Any:
        return (self.in_favour + self.against)[index]

    def __len__(self) -> int:
        return len(self.in_favour) + len(self.against)

    def _sides(self) -> list[tuple[str, list[Fragment]]]:
        other = f"for {self.versus}" if self.versus else f"against {self.name}"
        return [(f"for {self.name}", self.in_favour), (other, self.against)]

    def records(self) -> list[dict[str, Any]]:
        """List all the fragments as plain data, for a table or for JSON.

        Returns
        -------
        list of dict
            A row for each, as in `Fragment.records`, and its ``side``, such as ``"for 58.3"``.
        """
        return [
            {"side": side, **each.records()[0]} for side, found in self._sides() for each in found
        ]

    def html(self) -> Markup:
        """Show the two lists side by side. Each fragment opens to show its examples.

        Returns
        -------
        Markup
            The HTML, as a string.
        """
        return tag("div", *(fragment_table(*side) for side in self._sides()), class_="beside")

    def __str__(self) -> str:
        tables = []
        for side, found in self._sides():
            rows = [
                (f"{f.weight:+.3f}", str(f.support), str(f), "".join(f.examples[:1])) for f in found
            ]
            header = "weight", "support", side, "example" * any(f.examples for f in found)
            tables.append(text_table(header, rows, slice(2)))
        return "\n\n".join(tables)


def describe(
    space: FragmentSpace, source: WeightedTrees, found: Found, priority: np.ndarray, weight: float
) -> Fragment:
    """Turn a search result into a `Fragment`, with examples from the trees of top `priority`."""
    holders = space.tree[found.occurrences[:, 0]]
    trees = sorted(set(holders.tolist()), key=lambda number: (-priority[number], number))
    covered = space.covered(found.occurrences[holders == trees[0]][0].tolist())
    first = int(space.forest.tree_start[trees[0]])
    return Fragment(
        space.fragment(covered),
        weight,
        support=int(np.count_nonzero(source.weights[trees])),
        examples=[*filter(None, dict.fromkeys(source.sentences[n] for n in trees))][:_EXAMPLES],
        example_tree=source.kernel._trees([source.trees[trees[0]]])[0],
        example_nodes=[node - first for node in covered],
    )


def heaviest_fragments(
    source: WeightedTrees,
    eligible: np.ndarray,
    count: int = 20,
    *,
    words: bool = True,
    rank: str = "weight",
    min_nodes: int = 1,
    max_nodes: int = 12,
    with_target: bool = False,
) -> tuple[list[Fragment], list[Fragment]]:
    """Return the top fragments of positive and of negative weight in the `eligible` trees."""
    check_choice("the ranking", rank, RANKINGS)
    if not 1 <= count <= _MOST_FRAGMENTS or not 1 <= min_nodes <= max_nodes:
        raise VerbkernError(
            f"ask for 1 to {_MOST_FRAGMENTS:,} fragments, with 1 ≤ min nodes ≤ max nodes"
        )
    space = FragmentSpace(source.kernel, source.trees, words)

    def side(sign: int) -> list[Fragment]:
        weights = sign * source.weights
        query = Query(
            weights, eligible, count, rank == "frequency", False, min_nodes, max_nodes, with_target
        )
        priority = np.where(eligible, weights, -np.inf)
        return [
            describe(space, source, each, priority, sign * each.weight)
            for each in Search(space, query).run()
        ]

    return side(1), side(-1)


def fired_fragments(
    source: WeightedTrees, tree: Tree, sentence: str, count: int, min_nodes: int = 1
) -> list[Fragment]:
    """Return a tree's fragments that move its margin most, with that amount as their weight."""
    source = WeightedTrees(
        source.kernel,
        [*source.trees, tree],
        np.append(source.weights, 0),
        [*source.sentences, sentence],
    )
    space, fired = FragmentSpace(source.kernel, source.trees), []
    eligible = np.arange(len(source.trees)) == len(source.trees) - 1
    for sign in (1, -1):
        weights = sign * source.weights
        query = Query(weights, eligible, count, times_value=True, min_nodes=min_nodes)
        for each in Search(space, query._replace(max_patterns=_PATTERNS_FOR_ONE_TREE)).run():
            amount = sign * each.score * float(space.tree_scale[-1])
            fired.append(describe(space, source, each, np.where(eligible, np.inf, weights), amount))
    return sorted(fired, key=lambda each: -each.weight)
