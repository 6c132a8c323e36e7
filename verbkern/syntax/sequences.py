"""The paper's two baselines as flat trees: a dummy root over a tree's words."""

from __future__ import annotations

from functools import lru_cache

from verbkern.syntax import labels
from verbkern.syntax.tree import Tree

ROOT = labels.SYNTACTIC + "WORDS"
_WINDOW = 10

_is_lexical = lru_cache(2**16)(labels.is_lexical)
_is_target = lru_cache(2**16)(labels.is_target)


def flat_tree(words: list[str]) -> Tree:
    return Tree.from_preorder([ROOT, *words], [len(words)] + [0] * len(words))


def _words(tree: Tree) -> list[str]:
    """Return a tree's lexical nodes or, if it has none, its leaves."""
    words = list(filter(_is_lexical, tree.labels))
    return words or [
        word for word, below in zip(tree.labels, tree.arities, strict=True) if not below
    ]


def word_sequence(tree: Tree) -> Tree:
    """Keep the ten words on each side of the target, or all words if none is marked."""
    words = _words(tree)
    for place, word in enumerate(words):
        if _is_target(word):
            return flat_tree(words[max(place - _WINDOW, 0) : place + _WINDOW + 1])
    return flat_tree(words)


def bag_of_words(tree: Tree) -> Tree:
    """Keep each word once. The target, being marked, is a feature of its own."""
    return flat_tree(list(dict.fromkeys(map(labels.typed, _words(tree)))))
