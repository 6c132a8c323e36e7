"""Treebank trees: their tokens and constituents, and the 2012 paper's constituency tree (CT)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from verbkern.errors import VerbkernError
from verbkern.syntax.labels import LEXICAL, SYNTACTIC, TAG
from verbkern.syntax.sentence import NO_HEAD, word_of
from verbkern.syntax.tags import EMPTY
from verbkern.syntax.tree import Tree

TRACE = "-NONE-"
_COINDEX = re.compile(r"(?<=.)[-=]\d+")
_CLAUSES = frozenset({"S", "SBAR", "SBARQ", "SINV", "SQ"})


class Phrases:
    """The structure of a Penn Treebank tree, with its nodes numbered in preorder.

    `terminals` lists all the leaf nodes, traces included, as PropBank counts them. `leaves` lists
    only those that are tokens of the sentence.
    """

    def __init__(self, tree: Tree) -> None:
        self.labels, self.children = tree.labels, tree.child_lists()
        self.parent = [NO_HEAD] * tree.size
        for node, below in enumerate(self.children):
            for child in below:
                self.parent[child] = node
        self.terminals = [node for node, below in enumerate(self.children) if not below]
        if tree.size == 1 or any(len(self.children[self.parent[n]]) > 1 for n in self.terminals):
            raise VerbkernError("a constituency tree needs a tag over each word, as in (NN dog)")
        self.leaves = [node for node in self.terminals if self.labels[node - 1] != TRACE]
        self.token_of = {node: token for token, node in enumerate(self.leaves)}
        self.tokens: list[range] = [range(0)] * tree.size  # those under each node
        for node in reversed(range(tree.size)):
            if node in self.token_of:
                self.tokens[node] = range(self.token_of[node], self.token_of[node] + 1)
            elif spans := [
                self.tokens[child] for child in self.children[node] if self.tokens[child]
            ]:
                self.tokens[node] = range(spans[0].start, spans[-1].stop)

    @property
    def forms(self) -> list[str]:
        return [self.labels[node] for node in self.leaves]

    @property
    def tags(self) -> list[str]:
        return [self.labels[node - 1] for node in self.leaves]

    def category(self, node: int) -> str:
        """Return a node's label without its function tags and indices: `NP` for `NP-SBJ-1`."""
        return re.split("[-=]", self.labels[node], maxsplit=1)[0]

    def pointed(self, terminal: int, height: int) -> range | None:
        """Return the tokens of PropBank's `terminal:height`, or None if there is no such node."""
        if terminal >= len(self.terminals):
            return None
        node = self.terminals[terminal]
        for _ in range(height + 1):
            if (node := self.parent[node]) == NO_HEAD:
                return None
        return self.tokens[node]


@lru_cache(8)  # A small cache is enough, since a sentence's targets come one after another.
def phrases_of(brackets: str) -> Phrases:
    return Phrases(Tree.from_string(brackets))


def constituency_tree(
    phrases: Phrases, words: Sequence[str], focus: int | None
) -> tuple[Tree, list[int]]:
    """Return the CT with `words` as its leaves, and each node's token. Traces are dropped.

    With a `focus` token, only its own clause is kept. A clause nested in that keeps just the
    labels of its parts, as in the paper's Figure 1 and Table 5.
    """
    if len(words) != len(phrases.leaves):
        cause = f"{len(phrases.leaves)} words, but the sentence has {len(words)}"
        raise VerbkernError(f"the constituency tree has {cause}")
    top = 0
    if focus is not None:
        top = phrases.leaves[focus] - 1
        while top and phrases.category(top) not in _CLAUSES:
            top = phrases.parent[top]
    nodes, pending = [], [(top, False)]
    while pending:
        node, is_stub = pending.pop()
        below = [child for child in phrases.children[node] if phrases.tokens[child] and not is_stub]
        if node in phrases.token_of:
            label, token = words[phrases.token_of[node]], phrases.token_of[node]
        elif node + 1 in phrases.token_of:
            label, token = TAG + phrases.labels[node], phrases.token_of[node + 1]
        else:
            label, token = SYNTACTIC + _COINDEX.sub("", phrases.labels[node]), NO_HEAD
        nodes.append((label, len(below), token))
        nested = focus is not None and node != top and phrases.category(node) in _CLAUSES
        pending += [(child, nested) for child in reversed(below)]
    labels, arities, tokens = zip(*nodes, strict=True)
    return Tree.from_preorder(labels, arities), list(tokens)


def treebank_to_ct(tree: Tree) -> Tree:
    """Turn a whole treebank tree into a CT. A treebank has no lemmas, so its forms are used."""
    if tree.label.startswith(SYNTACTIC):  # it is one already
        return tree
    phrases = Phrases(tree)
    pairs = zip(phrases.forms, phrases.tags, strict=True)
    words = [LEXICAL + word_of(form, EMPTY, tag) for form, tag in pairs]
    return constituency_tree(phrases, words, None)[0]
