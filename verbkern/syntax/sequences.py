"""The paper's two baselines as flat trees: a dummy root over a tree's words."""

from __future__ import annotations

from verbkern.syntax import labels
from verbkern.syntax.tree import Tree

ROOT = labels.SYNTACTIC + "WORDS"
_WINDOW = 10


def flat_tree(words: list[str]) -> Tree:
    return Tree.from_preorder([ROOT, *words], [len(words)] + [0] * len(words))


def kept_words(tree: Tree, kind: str) -> list[int]:
    """Return the nodes that SK or BOW compares: the lexical ones or, if there are none, the leaves.

    BOW keeps each word once. SK keeps the ten on each side of the target, if one is marked.
    """
    names = tree.labels
    words = [node for node, label in enumerate(names) if labels.is_lexical(label)]
    words = words or [node for node, arity in enumerate(tree.arities) if not arity]
    if kind == "bow":
        distinct = {labels.typed(names[node]): node for node in words}
        return [distinct[word] for word in sorted(distinct)]  # so a model keeps no word order
    for place, node in enumerate(words):
        if labels.is_target(names[node]):
            return words[max(place - _WINDOW, 0) : place + _WINDOW + 1]
    return words
