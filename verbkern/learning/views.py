"""The views that a classifier has of an instance, and the kernel over them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from verbkern.garbage import collected_later
from verbkern.kernels.base import Kernel
from verbkern.kernels.combined import KernelProduct, KernelSum, Part
from verbkern.kernels.contextual import ContextualKernel, ContextualTree
from verbkern.kernels.equality import EqualityKernel
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.kernels.vector_kernel import VectorKernel
from verbkern.learning.encoding import Encoding
from verbkern.lexical.topics import topic_vectors
from verbkern.syntax import labels
from verbkern.syntax.enriched import argument_tree, window_tree
from verbkern.syntax.representation import Representation
from verbkern.syntax.sentence import Instance
from verbkern.syntax.tree import Tree

TREE, ARGUMENTS, WINDOW, CONTEXTUAL, TARGET, VERB = (
    "tree",
    "arguments",
    "window",
    "contextual",
    "target",
    "verb",
)
TOPIC = "topic"
_TOPIC_SHARE = 0.1
# In these two trees the words are leaves, and matter more than the structure.
_ARGUMENT_LEAF_WEIGHT, _WINDOW_LEAF_WEIGHT = 3.0, 8.0

Example = dict[str, Any]


@dataclass(frozen=True)
class Views:
    """The paper's tree and, if `enriched`, the arguments, the nearby words and the verb itself.

    An `encoding` adds the target's vector and the tree with contextual vectors. Without one, the
    sentence's topic may be added. The trees together have `tree_share` of the weight.
    """

    tree_kernel: TreeKernel
    representation: Representation
    enriched: bool
    encoding: Encoding | None = None
    tree_share: float = 1.0
    usual_topic: np.ndarray | None = None

    def with_topics(self, instances: Sequence[Instance]) -> Views:
        """Add how each sentence's topic differs from the usual one of these instances."""
        usual = self._topics(instances[:: len(instances) // 5000 + 1]).mean(axis=0)
        return replace(self, usual_topic=usual, tree_share=1 - _TOPIC_SHARE)

    def _topics(self, instances: Sequence[Instance]) -> np.ndarray:
        assert self.tree_kernel.vectors is not None
        return topic_vectors(instances, self.tree_kernel.vectors)

    def aligned(self, instance: Instance) -> dict[str, tuple[Tree, list[int]]]:
        """Return each tree view, with the token of each of its nodes."""
        trees = {TREE: self.representation.aligned(instance)}
        if self.enriched:
            trees[ARGUMENTS] = argument_tree(instance.sentence, instance.target)
            trees[WINDOW] = window_tree(instance.sentence, instance.target)
        return trees

    @collected_later()
    def examples(self, instances: Sequence[Instance], verbs: Sequence[str]) -> list[Example]:
        examples: list[Example] = []
        found = self.encoding and self.encoding.contexts(instances)
        for number, (instance, verb) in enumerate(zip(instances, verbs, strict=True)):
            aligned = self.aligned(instance)
            example: Example = {VERB: verb} | {name: tree for name, (tree, _) in aligned.items()}
            if found and self.encoding:
                (target, words), (tree, tokens) = found[number], aligned[TREE]
                standard = (target - self.encoding.centre) / self.encoding.spread
                example[TARGET] = (standard / max(np.linalg.norm(standard), 1e-6)).astype(
                    np.float16
                )
                lexical = [
                    token
                    for label, token in zip(tree.labels, tokens, strict=True)
                    if labels.is_lexical(label)
                ]
                example[CONTEXTUAL] = ContextualTree(tree, words[lexical])
            examples.append(example)
        if self.usual_topic is not None:
            topics = (self._topics(instances) - self.usual_topic).astype(np.float16)
            for example, topic in zip(examples, topics, strict=True):
                example[TOPIC] = topic
        return examples

    @property
    def other_verb(self) -> float:
        """What an example of another verb counts for. An encoder tells verbs apart by itself."""
        return (0.8 if self.encoding else 0.5) if self.enriched else 1.0

    def argument_kernel(self) -> TreeKernel:
        return clone(self.tree_kernel).set_params(leaf_weight=_ARGUMENT_LEAF_WEIGHT)

    def parts(self) -> list[Part]:
        """Return the terms of the kernel's sum."""
        kernels: dict[str, Kernel] = {TREE: self.tree_kernel}
        if self.enriched:
            kernels[ARGUMENTS] = self.argument_kernel()
            kernels[WINDOW] = clone(self.tree_kernel).set_params(leaf_weight=_WINDOW_LEAF_WEIGHT)
        if self.encoding and self.tree_kernel.kind not in ("sk", "bow"):
            settings = self.tree_kernel.get_params() | {"kind": "sptk", "vectors": None}
            kernels[CONTEXTUAL] = ContextualKernel(**settings)
        parts = [
            Part(name, kernel, self.tree_share / len(kernels)) for name, kernel in kernels.items()
        ]
        vector = (
            (TARGET, VectorKernel("rbf", gamma=0.5)) if self.encoding else (TOPIC, VectorKernel())
        )
        parts.append(Part(*vector, 1 - self.tree_share))
        return [part for part in parts if part.weight > 0]

    def kernel(self) -> Kernel:
        total = KernelSum(self.parts(), n_jobs=self.tree_kernel.n_jobs)
        if not self.enriched:
            return total
        return KernelProduct(
            [(None, total), (VERB, EqualityKernel(self.other_verb))], n_jobs=total.n_jobs
        )
