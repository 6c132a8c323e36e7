"""Which nodes of two trees matched, and by how much."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from verbkern.display.html import Displayable, Markup, join, table, tag
from verbkern.errors import VerbkernError
from verbkern.kernels.engine.gram import Engine
from verbkern.kernels.engine.indexed import IndexedTrees
from verbkern.kernels.engine.nodes import NOTHING
from verbkern.syntax.drawing import draw, shown
from verbkern.syntax.tree import Tree

MAX_NODES = 2_000
_SHOWN = 15


class NodeMatch(NamedTuple):
    """Two nodes, numbered in preorder, and what their match adds to the kernel's value."""

    first_node: int
    second_node: int
    first_label: str
    second_label: str
    value: float


@dataclass(frozen=True)
class NodeMatches(Displayable):
    """The pairs of nodes that make up the kernel of two trees.

    `TreeKernel.explain` returns it. In Jupyter it draws itself.

    Parameters
    ----------
    first, second : Tree
        The trees, as the kernel compares them. For SK and BOW they are rows of words.
    value : float
        The kernel's value, which is the sum of the matches.
    matches : list of NodeMatch
        The pairs that add to the kernel, the largest first. Each has `first_node` and `second_node`
        (numbers in preorder), `first_label`, `second_label` and its `value`.

    Examples
    --------
    >>> kernel = vk.TreeKernel("sst", lam=1, normalize=False)
    >>> found = kernel.explain("(NP (DT the) (NN dog))", "(NP (DT the) (NN cat))")
    >>> [(match.first_label, match.value) for match in found.matches]
    [('NP', 2.0), ('DT', 1.0)]
    """

    first: Tree
    second: Tree
    value: float
    matches: list[NodeMatch]

    def records(self) -> list[dict[str, Any]]:
        """List the matches as plain data, for a table or for JSON.

        Returns
        -------
        list of dict
            The fields of each match, the largest first.
        """
        return [match._asdict() for match in self.matches]

    def html(self) -> Markup:
        """Draw both trees, and mark and list the 15 largest matches.

        Returns
        -------
        Markup
            The HTML, as a string.
        """
        best = self.matches[:_SHOWN]
        drawings = (
            draw(tree.labels, tree.child_lists(), {match[:2][side] for match in best})
            for side, tree in enumerate((self.first, self.second))
        )
        rows = [(shown(m.first_label), shown(m.second_label), f"{m.value:.4f}") for m in best]
        total = tag("p", f"K = {self.value:.4f}, from {len(self.matches)} pairs of nodes")
        return join(
            [
                total,
                tag("div", *drawings, class_="beside"),
                table(("first", "second", "adds"), rows),
            ]
        )


def _less_children(tree: Tree) -> sparse.csr_array:
    """Return the matrix that subtracts from each node's value the values of its children."""
    edges = [(node, child) for node, below in enumerate(tree.child_lists()) for child in below]
    parents, children = np.array(edges, int).reshape(-1, 2).T
    below = sparse.csr_array((np.ones(len(edges)), (parents, children)), (tree.size, tree.size))
    return sparse.eye_array(tree.size, format="csr") - below


def match_nodes(
    first: Tree, second: Tree, index: Callable[[list[Tree]], IndexedTrees], normalize: bool
) -> NodeMatches:
    """Compute Δ for each pair of nodes, although the engine only gives kernels of whole trees.

    The kernel of two subtrees is the sum of Δ over all their pairs of nodes. Subtracting the
    kernels of the children's subtrees, on each side in turn, leaves Δ of the two top nodes.
    `index` prepares trees for the kernel, without normalising.
    """
    if max(first.size, second.size) > MAX_NODES:
        raise VerbkernError(f"explain takes trees of up to {MAX_NODES:,} nodes")
    subtrees = [tree.subtree(node) for tree in (first, second) for node in range(tree.size)]
    indexed = index(subtrees)
    # The subtraction below would leave little of float32's precision.
    gram = Engine(indexed.rule).in_float64(indexed.side, None)
    split = first.size
    deltas = _less_children(first) @ (_less_children(second) @ gram[split:, :split]).T
    group = indexed.groups()[indexed.side.nodes.tree_start[:-1]]
    if normalize:
        deltas /= np.sqrt(gram[0, 0]) * np.sqrt(gram[split, split]) or np.inf
    is_nonzero = abs(deltas) > 1e-9 * abs(deltas).max()
    matched = (group[:split, None] == group[split:]) & (group[split:] != NOTHING) & is_nonzero
    matches = [
        NodeMatch(u, v, first.labels[u], second.labels[v], float(deltas[u, v]))
        for u, v in np.argwhere(matched).tolist()
    ]
    return NodeMatches(
        first, second, float(deltas.sum()), sorted(matches, key=lambda match: -match.value)
    )
