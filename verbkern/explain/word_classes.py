"""Groups of similar words that, as an argument of a verb, favour each of its classes.

Section 6 of the 2012 paper proposes this as future work.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fclusterdata

from verbkern.display.html import Displayable, Markup, table
from verbkern.display.tables import text_table
from verbkern.errors import VerbkernError
from verbkern.syntax import labels
from verbkern.syntax.tree import Tree
from verbkern.vectors.word_vectors import WordVectors

_CONTEXTS = 10  # the most places in the verb's trees in which each word is tried
_CANDIDATES = 400  # the most words that are tried
_WORDS_A_CLASS, _GROUPS_A_CLASS = 24, 6  # the most words and groups reported for each class


@dataclass(frozen=True)
class WordGroup:
    """Similar words that favour one class."""

    name: str  # the class that it pulls toward
    pull: float  # how far its words move that class's margin ahead of the next, on average
    words: list[str]


@dataclass(frozen=True)
class WordClasses(Displayable):
    """Groups of words that, in one slot of a verb, favour each of the verb's classes.

    `VerbClassifier.word_classes` returns it. Print it for a table; in Jupyter it draws itself.

    Parameters
    ----------
    verb : str
        The verb's lemma.
    slot : str
        The relation or category that the words fill, such as ``"dobj"``.
    groups : list of WordGroup
        The groups, class by class and the strongest first. Each has the `name` of its class, its
        `words`, and its `pull`: how far those words move the class's margin ahead of its strongest
        rival's, on average.

    Examples
    --------
    >>> from verbkern import sample
    >>> model = vk.VerbClassifier().fit(*vk.read_instances(sample.TRAIN, "VerbNet"))
    >>> groups = model.word_classes("order", "dobj").groups
    >>> [group.name for group in groups if "pizza" in group.words]
    ['13.5.1']
    """

    verb: str
    slot: str
    groups: list[WordGroup]

    def _table(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        rows: list[tuple[str, ...]] = [
            (g.name, f"{g.pull:+.3f}", ", ".join(g.words)) for g in self.groups
        ]
        return ("class", "pull", f"{self.slot} of {self.verb}"), rows

    def records(self) -> list[dict[str, Any]]:
        """List the groups as plain data, for a table or for JSON.

        Returns
        -------
        list of dict
            The ``name``, ``pull`` and ``words`` of each group.
        """
        return list(map(asdict, self.groups))

    def html(self) -> Markup:
        """Show the groups as a table.

        Returns
        -------
        Markup
            The HTML, as a string.
        """
        return table(*self._table())

    def __str__(self) -> str:
        return text_table(*self._table(), numeric=slice(1, 2))


def slots(tree: Tree) -> Iterator[tuple[str, int]]:
    """Yield each relation or category under the target, with the node of its word."""
    children, names = tree.child_lists(), tree.labels
    parent = {child: node for node, below in enumerate(children) for child in below}
    for target in (node for node, label in enumerate(names) if labels.is_target(label)):
        # In LCT the target heads its dependents. In GRCT and CT its tag's parent does.
        top = target if children[target] else parent.get(parent.get(target, 0), 0)
        for node in range(top + 1, top + tree.subtree(top).size):
            if names[node].startswith(labels.SYNTACTIC):
                tagged = [
                    child + 1
                    for child in children[node]
                    if names[child].startswith(labels.TAG) and children[child]
                ]
                word = tagged[-1] if tagged else parent[node]
                if word != target and labels.is_lexical(names[word]):
                    yield labels.untyped(names[node]), word


def word_classes(
    verb: str,
    slot: str,
    trees: Sequence[Tree],
    vocabulary: Counter[str],
    vectors: WordVectors,
    margins: Callable[[list[Tree]], dict[str, np.ndarray]],
) -> WordClasses:
    """Put each candidate word in the slot of the verb's `trees`, and measure how margins change.

    `margins` gives each class's margins for some trees. The candidates are the slot's own fillers,
    and then the commonest labels in `vocabulary` with the same part of speech.
    """
    found = [(tree, name, node) for tree in trees for name, node in slots(tree)]
    filled = [(tree, node) for tree, name, node in found if name == slot]
    if not filled:
        names = ", ".join(name for name, _ in Counter(name for _, name, _ in found).most_common(12))
        raise VerbkernError(
            f"no support tree of {verb!r} has the slot {slot!r}; they have: {names}"
        )
    fillers = Counter(tree.labels[node] for tree, node in filled)
    # Choose the part of speech with the most distinct fillers. Counting tokens would often choose
    # pronouns over nouns.
    (pos, _), *_ = Counter(labels.split_word(label)[1] for label in fillers).most_common()
    contexts = [
        (tree, node) for tree, node in filled if labels.split_word(tree.labels[node])[1] == pos
    ]
    contexts = contexts[:: -(-len(contexts) // _CONTEXTS)]
    ranked = dict.fromkeys(label for label, _ in fillers.most_common() + vocabulary.most_common())
    usable = (
        each for each in ranked if labels.split_word(each)[1] == pos and not labels.is_target(each)
    )
    words = [label for label in usable if labels.untyped(label) in vectors][:_CANDIDATES]
    if len(words) < 2:
        raise VerbkernError(f"too few words of the slot {slot!r} have vectors")
    variants = [
        Tree.from_preorder((*tree.labels[:node], word, *tree.labels[node + 1 :]), tree.arities)
        for word in words
        for tree, node in contexts
    ]
    by_class = {
        name: values.reshape(len(words), -1).mean(axis=1)
        for name, values in margins(variants).items()
    }
    moved, groups = np.array([values - values.mean() for values in by_class.values()]), []
    for row, name in enumerate(by_class):
        pull = moved[row] - (np.delete(moved, row, axis=0).max(axis=0) if len(moved) > 1 else 0)
        best = [n for n in np.argsort(-pull)[:_WORDS_A_CLASS] if pull[n] > 0]
        groups += _grouped(name, [labels.untyped(words[n]) for n in best], pull[best], vectors)
    return WordClasses(verb, slot, groups)


def _grouped(
    name: str, words: list[str], pull: np.ndarray, vectors: WordVectors
) -> list[WordGroup]:
    """Cluster one class's words by their vectors, and return the groups, the strongest first."""
    cluster = np.ones(len(words), int)
    if len(words) > 1:
        points = np.array([vectors[word] for word in words])
        cluster = fclusterdata(points, _GROUPS_A_CLASS, "maxclust", "cosine", method="complete")
    lemmas = np.array([labels.split_word(word)[0] for word in words])
    groups = [
        WordGroup(name, float(pull[cluster == n].mean()), lemmas[cluster == n].tolist())
        for n in set(cluster)
    ]
    return sorted(groups, key=lambda group: -group.pull)
