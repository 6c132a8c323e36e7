"""Mark the words that two trees share, so that a kernel on pairs can see how they relate."""

from __future__ import annotations

from typing import Any

from verbkern.errors import VerbkernError
from verbkern.syntax import labels
from verbkern.syntax.adapters import EMPTY_TREE, as_tree
from verbkern.syntax.representation import sequence_tree
from verbkern.syntax.tags import PENN_TO_UNIVERSAL
from verbkern.syntax.tree import Tree

_CONTENT = ("n", "v", "j", "r", "c")  # nouns, verbs, adjectives, adverbs and numbers
_CONJUNCTIONS = ("and::c", "or::c", "but::c")  # Their tag, CC, starts as that of numbers does.


def mark_shared(
    first: Any, second: Any, *, levels: int = 2, all_words: bool = False
) -> tuple[Tree, Tree]:
    """Put ``REL-`` on the nodes that stand for the words which two trees share.

    A kernel on pairs never compares a question with its own answer. With the marks it can learn,
    say, that an answer is right when the question's subject is also its subject.

    The mark goes on a word's tag and on its relation or phrase, so that it generalises over words.
    A word is marked itself only if it has no such node, as in a sequence.

    Parameters
    ----------
    first, second : Tree or str
        The trees. Their words are the nodes such as ``dog::n`` or, if there are none, the leaves. A
        list of strings is a sequence of words.
    levels : int, default=2
        How many nodes to mark above a word that is a leaf.
    all_words : bool, default=False
        Also count function words and punctuation, where ``::pos`` or a Penn tag tells them apart.

    Returns
    -------
    tuple of Tree
        The two marked trees, which form an example for `PairKernel`.

    Examples
    --------
    >>> a, b = vk.mark_shared("(S (NP (N dogs)) (V bark))", "(S (N cats) (V chase) (N dogs))")
    >>> print(a)
    (S(REL-NP(REL-N(dogs)))(V(bark)))
    """
    if not isinstance(levels, int) or levels < 1:
        raise VerbkernError(f"levels must be a whole number, 1 or more, not {levels!r}")
    trees = [
        as_tree(
            sequence_tree(each)
            if type(each) is list and all(isinstance(w, str) for w in each)
            else each
        )
        for each in (first, second)
    ]
    words = [_words(tree, all_words) for tree in trees]
    shared = set(words[0].values()) & set(words[1].values())
    one, other = (
        _marked(tree, [node for node, word in own.items() if word in shared], levels)
        for tree, own in zip(trees, words, strict=True)
    )
    return one, other


def _words(tree: Tree, all_words: bool) -> dict[int, str]:
    """Return the words that may be shared, by their nodes."""

    def counts(node: int, word: str) -> bool:
        lemma, pos = labels.split_word(word)
        tag = labels.untyped(tree.labels[node - 1]).removeprefix(labels.RELATED)
        if not pos and tree.arities[node - 1] == 1 and tag in PENN_TO_UNIVERSAL:
            pos = "x" if tag == "CC" else tag[0].lower()
        is_content = pos in _CONTENT and word not in _CONJUNCTIONS
        return all_words or (is_content if pos else any(map(str.isalnum, lemma)))

    nodes = [] if tree == EMPTY_TREE else labels.word_nodes(tree.labels, tree.arities)
    words = (labels.untyped(tree.labels[n]).removeprefix(labels.TARGET).lower() for n in nodes)
    return {node: word for node, word in zip(nodes, words, strict=True) if counts(node, word)}


def _marked(tree: Tree, words: list[int], levels: int) -> Tree:
    names, children = tree.labels, tree.child_lists()
    parent = {child: node for node, below in enumerate(children) for child in below}
    chosen: set[int] = set()
    for word in words:
        # In an LCT the tag and the relation are leaves under the word.
        own = [n for n in children[word] if not children[n] and not labels.is_lexical(names[n])]
        node = word
        while not children[word] and node in parent and len(own) < levels:
            node = parent[node]
            if labels.is_lexical(names[node]) or names[node] in labels.DUMMY_ROOTS:
                break
            own.append(node)
        chosen.update(own or [word])
    marked = [labels.related(name) if n in chosen else name for n, name in enumerate(names)]
    return Tree.from_preorder(marked, tree.arities)
