"""The views that the classifier has of a verb, and the kernel that compares them.

A view is one representation of the verb in its sentence, such as a tree or a vector. An example is
a dictionary of views, and the kernel on examples is a weighted sum of one kernel for each.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone

from verbkern import defaults
from verbkern.kernels.base import Kernel
from verbkern.kernels.combined import KernelProduct, KernelSum, Part
from verbkern.kernels.tree import ContextualKernel, ContextualTree, TreeKernel
from verbkern.kernels.vector import EqualityKernel, VectorKernel
from verbkern.runtime import gc_paused
from verbkern.storage.archive import Count, Share
from verbkern.syntax import labels
from verbkern.syntax.arguments import argument_tree, window_tree
from verbkern.syntax.forest import starts
from verbkern.syntax.representation import Representation
from verbkern.syntax.sentence import Instance
from verbkern.syntax.tree import Tree
from verbkern.vectors.contexts import Encoding
from verbkern.vectors.word_vectors import WordVectors

# The keys of an example. The first four are trees, the next two vectors, and the last a lemma.
TREE, ARGUMENTS, WINDOW, CONTEXTUAL = "tree", "arguments", "window", "contextual"
TARGET, TOPIC, VERB = "target", "topic", "verb"

_TOPIC_REACH = 200  # words on each side; further ones would weigh under a billionth
_CONTENT_WORDS = ("::n", "::v", "::j", "::r")

Example = dict[str, Any]
# By the views' settings, and then by an instance's id: that instance and its aligned trees.
Built = dict[object, dict[int, tuple[Instance, Any]]]


class ContextSize(NamedTuple):
    """How much of the sentence the window and the topic take in."""

    before: Count = 4
    after: Count = 5
    # A word's weight in the topic is multiplied by this for each step away from the verb.
    topic_decay: Share = 0.9


@dataclass(frozen=True)
class Views:
    """Turns instances into examples for the kernel.

    Every example has the paper's tree and the verb. With a `context` it also has the tree of
    arguments and the window of words. An `encoding` adds the target's vector and the tree with
    contextual vectors, and a `usual_topic` adds the sentence's topic.
    """

    representation: Representation
    context: ContextSize | None
    vectors: WordVectors | None
    encoding: Encoding | None = None
    usual_topic: np.ndarray | None = None

    def with_topics(self, instances: Sequence[Instance], weights: np.ndarray) -> Views:
        """Return views that include the topic, centred on the mean topic of these instances."""
        step = len(instances) // 5000 + 1
        usual = np.average(self._topics(instances[::step]), 0, weights[::step])
        return replace(self, usual_topic=usual.astype(np.float32))

    def names(self) -> set[str]:
        """Return the keys of the examples."""
        return {
            *(VERB, TREE),
            *((ARGUMENTS, WINDOW) if self.context else ()),
            *((TARGET, CONTEXTUAL) if self.encoding else ()),
            *((TOPIC,) if self.usual_topic is not None else ()),
        }

    def aligned(self, instance: Instance) -> dict[str, tuple[Tree, list[int]]]:
        """Return each tree view, with the token of each of its nodes."""
        trees = {TREE: self.representation.aligned(instance)}
        if self.context:
            trees[ARGUMENTS] = argument_tree(instance.sentence, instance.target)
            trees[WINDOW] = window_tree(instance.sentence, instance.target, *self.context[:2])
        return trees

    @gc_paused()
    def examples(
        self, instances: Sequence[Instance], verbs: Sequence[str], built: Built | None = None
    ) -> list[Example]:
        """Build each instance's example, which is a dictionary of its views.

        Several classifiers can share the trees of the same instances through `built`.
        """
        known = {} if built is None else built.setdefault((self.representation, self.context), {})
        examples: list[Example] = []
        found = self.encoding and self.encoding.contexts(instances)
        for number, (instance, verb) in enumerate(zip(instances, verbs, strict=True)):
            aligned = known[id(instance)][1] if id(instance) in known else self.aligned(instance)
            if built is not None:
                known[id(instance)] = (
                    instance,
                    aligned,
                )  # Holding it keeps its id from being reused.
            example: Example = {VERB: verb} | {name: tree for name, (tree, _) in aligned.items()}
            if found and self.encoding:
                (target, words), (tree, tokens) = found[number], aligned[TREE]
                standard = (target - self.encoding.centre) / self.encoding.spread
                example[TARGET] = (standard / max(np.linalg.norm(standard), 1e-6)).astype(
                    np.float16
                )
                nodes = zip(tree.labels, tokens, strict=True)
                lexical = [token for label, token in nodes if labels.is_lexical(label)]
                example[CONTEXTUAL] = ContextualTree(tree, words[lexical])
            examples.append(example)
        if self.usual_topic is not None:
            topics = (self._topics(instances) - self.usual_topic).astype(np.float16)
            for example, topic in zip(examples, topics, strict=True):
                example[TOPIC] = topic
        return examples

    def _topics(self, instances: Sequence[Instance]) -> np.ndarray:
        assert self.vectors is not None and self.context
        return topic_vectors(instances, self.vectors, self.context.topic_decay)


def argument_kernel(tree_kernel: TreeKernel) -> TreeKernel:
    """Return the kernel on trees of arguments."""
    return clone(tree_kernel).set_params(leaf_weight=defaults.ARGUMENT_LEAF_WEIGHT)


def whole_kernel(tree_kernel: TreeKernel, views: Views, tree_share: float) -> Kernel:
    """Return the kernel on examples, in which the trees together weigh `tree_share`.

    The rest of the weight goes to the encoder's vector of the verb, or else to the topic. If the
    views have a `context`, the sum is scaled down between examples of two different verbs.

    A model file stores this kernel, so a change here affects only the models fitted after it.
    """
    trees: dict[str, Kernel] = {TREE: tree_kernel}
    if views.context:
        trees[ARGUMENTS] = argument_kernel(tree_kernel)
        trees[WINDOW] = clone(tree_kernel).set_params(leaf_weight=defaults.WINDOW_LEAF_WEIGHT)
    if views.encoding and not tree_kernel._definition().is_flat:
        settings = tree_kernel.get_params() | {"kind": "sptk", "vectors": None}
        trees[CONTEXTUAL] = ContextualKernel(**settings)
    parts = [Part(view, kernel, tree_share / len(trees)) for view, kernel in trees.items()]
    if views.encoding:
        parts.append(Part(TARGET, VectorKernel("rbf", gamma=defaults.TARGET_GAMMA), 1 - tree_share))
    else:
        parts.append(Part(TOPIC, VectorKernel(), 1 - tree_share))
    total = KernelSum([part for part in parts if part.weight > 0], n_jobs=tree_kernel.n_jobs)
    if not views.context:
        return total
    other_verb = defaults.OTHER_VERB_WITH_ENCODER if views.encoding else defaults.OTHER_VERB
    return KernelProduct([(None, total), (VERB, EqualityKernel(other_verb))], n_jobs=total.n_jobs)


def kernel_terms(kernel: Kernel) -> tuple[list[Part], float]:
    """Take `whole_kernel` apart: the terms of its sum, and its factor for two different verbs."""
    if isinstance(kernel, KernelSum):
        return kernel._checked_parts(), 1.0
    assert isinstance(kernel, KernelProduct)
    total, same_verb = (part.kernel for part in kernel._checked_parts())
    return total._checked_parts(), same_verb.otherwise


def topic_vectors(instances: Sequence[Instance], vectors: WordVectors, decay: float) -> np.ndarray:
    """Return the mean vector of the content words around each target, the nearest counting most.

    A row has length 1, or is all zeros if no other content word has a vector.
    """

    @cache
    def row_of(word: str) -> int:
        row = vectors.find(word) if word.endswith(_CONTENT_WORDS) else None
        return -1 if row is None else row

    reaches = [slice(max(i.target - _TOPIC_REACH, 0), i.target + _TOPIC_REACH) for i in instances]
    words = [each.sentence.words(reach) for each, reach in zip(instances, reaches, strict=True)]
    sizes = np.fromiter(map(len, words), np.int64, len(words))
    rows = np.fromiter(map(row_of, chain.from_iterable(words)), np.int64, sizes.sum())
    offsets = np.array([min(each.target, _TOPIC_REACH) for each in instances], np.int64)
    distance = abs(np.arange(len(rows)) - (starts(sizes)[:-1] + offsets).repeat(sizes))
    kept = (rows >= 0) & (distance > 0)
    used, columns = np.unique(rows[kept], return_inverse=True)
    places = np.arange(len(words)).repeat(sizes)[kept], columns
    weights = sparse.csr_array(
        (decay ** distance[kept], places), (len(words), len(used)), np.float32
    )
    sums = weights @ vectors.unit_rows(used)
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
