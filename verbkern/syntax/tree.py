"""An immutable ordered tree, and its bracket notation."""

from __future__ import annotations

import re
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import add, itemgetter
from typing import Any

from verbkern.display.html import styled
from verbkern.errors import VerbkernError
from verbkern.syntax.drawing import draw
from verbkern.syntax.label_table import ARITY_BITS, LabelTable, current_table

# Comparing two trees takes memory in the product of their sizes, and of their widths.
MAX_NODES = 20_000
MAX_CHILDREN = 2_000
_TOO_LARGE = f"a tree has more than the limit of {MAX_NODES:,} nodes"
# This labels a treebank's unlabelled outer bracket, where that holds more than one tree.
UNLABELLED_ROOT = "ROOT"
_LONG_TEXT = 100_000  # Text of this length or more is tokenised lazily, to save memory.

# A bracket with the label that follows it, a closing bracket, or a Penn-style bare word.
_TOKEN = re.compile(r"\(\s*[^()\s]*|\)|[^()\s]+")
# A bare word that touches a bracket of another node, or a quoted one with a bracket inside.
_BRACKET_IN_WORD = re.compile(r'[^(\s]\s+(?:[^()\s]+|"[^"()\s][^"()]*)\(\S{0,20}|\)[^()\s]{1,20}')
_NEEDS_ESCAPE = re.compile(r"[()\s]|\\(?=u[0-9a-f]{4})")
_ESCAPE = re.compile(r"\\u((?!d[89a-f])[0-9a-f]{4})")


class Tree:
    """An immutable ordered tree with a label on each node: what a tree kernel compares.

    Nodes are numbered in preorder, so the root is 0 and each node comes before its children. They
    are stored flat in that order, so no method recurses, and a tree may be of any depth.

    Parameters
    ----------
    label : str
        The root's label, which must not be empty.
    children : iterable of Tree, default=()
        The subtrees under the root, from left to right.

    Attributes
    ----------
    labels : tuple of str
        Each node's label, in preorder.
    arities : tuple of int
        Each node's number of children, in preorder.

    Raises
    ------
    VerbkernError
        If the tree has more than 20,000 nodes, or a node has more than 2,000 children.

    Examples
    --------
    >>> tree = vk.Tree("NP", [vk.Tree("the"), vk.Tree("dog")])
    >>> print(tree)
    (NP(the)(dog))
    >>> tree.labels, tree.arities
    (('NP', 'the', 'dog'), (2, 0, 0))
    """

    # A tree is held as the kernels take it: 8 bytes a node, which `_table` turns back into labels.
    __slots__ = ("_code", "_table", "arities", "labels")
    _code: bytes
    _table: LabelTable
    labels: tuple[str, ...]
    arities: tuple[int, ...]

    def __init__(self, label: str, children: Iterable[Tree] = ()) -> None:
        if not isinstance(label, str) or not label:
            raise VerbkernError(f"a node's label must be a non-empty string, not {label!r}")
        below = list(children)
        self._set(
            [label, *chain.from_iterable(child.labels for child in below)],
            [len(below), *chain.from_iterable(child.arities for child in below)],
        )

    def _set(self, labels: Sequence[str], arities: Sequence[int]) -> None:
        if len(labels) > MAX_NODES:
            raise VerbkernError(_TOO_LARGE)
        if len(labels) > MAX_CHILDREN and max(arities) > MAX_CHILDREN:
            raise VerbkernError(f"a node has more than the limit of {MAX_CHILDREN:,} children")
        if (
            len(labels) != len(arities)
            or min(arities, default=-1) < 0
            or sum(arities) != len(labels) - 1
        ):
            raise VerbkernError("these labels and numbers of children do not form a tree")
        self._table = table = current_table()
        self._code = array("q", map(add, map(table.__getitem__, labels), arities)).tobytes()

    @classmethod
    def _from_code(cls, table: LabelTable, code: bytes) -> Tree:
        tree = cls.__new__(cls)
        tree._table, tree._code = table, code
        return tree

    def __getattr__(self, name: str) -> Any:
        """Fill in `labels` or `arities` on first use. Most trees only ever meet a kernel."""
        if name == "labels":
            names = self._table.names
            self.labels = tuple([names[code >> ARITY_BITS] for code in array("q", self._code)])
        elif name == "arities":
            self.arities = tuple([code & (1 << ARITY_BITS) - 1 for code in array("q", self._code)])
        return object.__getattribute__(self, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_preorder, (self.labels, self.arities)

    @classmethod
    def from_preorder(cls, labels: Sequence[str], arities: Sequence[int]) -> Tree:
        """Build a tree from its nodes in preorder.

        Parameters
        ----------
        labels : sequence of str
            Each node's label.
        arities : sequence of int
            Each node's number of children.

        Returns
        -------
        Tree
            The tree.
        """
        tree = cls.__new__(cls)
        tree._set(labels, arities)
        return tree

    @classmethod
    def from_string(cls, text: str) -> Tree:
        """Parse a tree in bracket notation.

        Parameters
        ----------
        text : str
            One tree, either with every node in brackets, as in ``(a(b)(c(d)))``, or in Penn style,
            as in ``(NP (DT the) (NN dog))``.

        Returns
        -------
        Tree
            The tree.

        Raises
        ------
        VerbkernError
            If the text is malformed, or does not hold exactly one tree.

        Examples
        --------
        >>> vk.Tree.from_string("(NP (DT the) (NN dog))")
        Tree.from_string('(NP(DT(the))(NN(dog)))')
        """
        parser = BracketParser()
        trees = list(parser.feed(text))
        parser.finish()
        if len(trees) != 1:
            raise VerbkernError(f"expected one bracketed tree, but found {len(trees)}")
        return trees[0]

    @property
    def label(self) -> str:
        """The root's label."""
        return self._table.names[array("q", self._code[:8])[0] >> ARITY_BITS]

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self._code) // 8

    @property
    def children(self) -> list[Tree]:
        """The subtrees under the root, from left to right."""
        return [self.subtree(node) for node in self.child_lists()[0]]

    def subtree(self, node: int) -> Tree:
        """Take a node with everything under it.

        Parameters
        ----------
        node : int
            The node's number in preorder, which is its index in `labels`.

        Returns
        -------
        Tree
            The tree whose root is that node.
        """
        stop, missing = node, 1
        while missing:
            missing += self.arities[stop] - 1
            stop += 1
        return Tree.from_preorder(self.labels[node:stop], self.arities[node:stop])

    def child_lists(self) -> list[list[int]]:
        """List the children of every node.

        Returns
        -------
        list of list of int
            For each node in preorder, the numbers of its children.

        Examples
        --------
        >>> vk.Tree.from_string("(a(b(c))(d))").child_lists()
        [[1, 3], [2], [], []]
        """
        children: list[list[int]] = [[] for _ in self.arities]
        waiting: list[int] = []
        for node, arity in enumerate(self.arities):
            if waiting:
                children[waiting.pop()].append(node)
            waiting += [node] * arity
        return children

    def __str__(self) -> str:
        parts: list[str] = []
        missing: list[int] = []
        for label, arity in zip(self.labels, self.arities, strict=True):
            parts.append("(" + _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", label))
            missing.append(arity)
            while missing and not missing[-1]:
                parts.append(")")
                missing.pop()
                if missing:
                    missing[-1] -= 1
        return "".join(parts)

    def _repr_html_(self) -> str:
        return styled(draw(self.labels, self.child_lists()))

    def __repr__(self) -> str:
        return f"Tree.from_string({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        if self._table is other._table or self.size != other.size:
            return self._code == other._code
        return self.labels == other.labels and self.arities == other.arities

    def __hash__(self) -> int:
        return hash((self.labels, self.arities))


def unescaped(text: str) -> str:
    """Turn the escapes of bracket notation back into the characters that they stand for."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)


class _Labels(dict[str, str]):
    """Maps a token of bracket notation to its label, so that each is decoded and stored once."""

    def __missing__(self, token: str) -> str:
        self[token] = label = sys.intern(unescaped(token.lstrip("(").lstrip()))
        return label


class BracketParser:
    """Reads trees from text that arrives a line at a time."""

    def __init__(self) -> None:
        self._known = _Labels()
        self._labels: list[str] = []
        self._arities: list[int] = []
        self._open: list[int] = []

    @property
    def inside_tree(self) -> bool:
        return bool(self._open)

    def feed(self, text: str) -> Iterator[Tree]:
        """Yield the trees that `text` completes."""
        known, labels, arities, unclosed = self._known, self._labels, self._arities, self._open
        if " " in text and (found := _BRACKET_IN_WORD.search(text)):
            raise VerbkernError(
                f"in {found[0][-40:]!r} a bracket may be part of a word; in a label, "
                r"write ( as \u0028, ) as \u0029 and a space as \u0020"
            )
        is_short = len(text) < _LONG_TEXT
        for token in (
            _TOKEN.findall(text) if is_short else map(itemgetter(0), _TOKEN.finditer(text))
        ):
            if token == ")":
                if not unclosed:
                    raise VerbkernError("unbalanced brackets: a ')' closes nothing")
                unclosed.pop()
                if not unclosed:
                    yield self._take_tree()
                continue
            if unclosed:
                arities[unclosed[-1]] += 1
            if token[0] == "(":
                unclosed.append(len(labels))
            elif not unclosed:
                raise VerbkernError(f"{token[:40]!r} stands outside the brackets of any tree")
            labels.append(known[token])
            arities.append(0)
            # One extra node is allowed, since a treebank's outer bracket is dropped later.
            if len(labels) > MAX_NODES + 1:
                raise VerbkernError(_TOO_LARGE)

    def finish(self) -> None:
        """Raise an error if the text ended inside a tree."""
        if self._open:
            raise VerbkernError(f"unbalanced brackets: the tree lacks {len(self._open)} ')'")

    def _take_tree(self) -> Tree:
        labels, arities = self._labels, self._arities
        # The Penn Treebank wraps each sentence in a bracket with no label.
        if not labels[0] and arities[0] == 1:
            del labels[0], arities[0]
        elif not labels[0] and arities[0]:
            labels[0] = UNLABELLED_ROOT
        if "" in labels:
            raise VerbkernError("a '(' has no label after it")
        tree = Tree.from_preorder(labels, arities)
        labels.clear()
        arities.clear()
        return tree
