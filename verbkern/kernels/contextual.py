"""SPTK in which each word has a vector of its own, from its sentence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.kernels.gram import Side, diagonal
from verbkern.kernels.indexed import IndexedTrees
from verbkern.kernels.nodes import NOTHING, FlatTrees
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.syntax import labels
from verbkern.syntax.forest import Forest
from verbkern.syntax.tree import Tree


class ContextualTree(NamedTuple):
    tree: Tree
    vectors: np.ndarray  # a row for each lexical node, in preorder


class ContextualKernel(TreeKernel):
    """Takes `ContextualTree`s. Two words of one part of speech match by their vectors' cosine."""

    def forest(self, X: Iterable[Any]) -> Forest:
        """Without their words, lexical nodes fall into Algorithm 1's groups by their labels."""
        forest = super().forest([each.tree for each in X])
        return forest._replace(names=list(map(labels.anonymous, forest.names)))

    def snapshot(self, X: Iterable[Any]) -> list[ContextualTree]:
        return list(X)

    def index(self, X: Iterable[Any]) -> IndexedTrees:
        forest = self.forest(trees := list(X))
        return self._with_vectors(self.index_forest(forest, False, False), forest, trees)

    def index_like(self, reference: IndexedTrees, X: Iterable[Any]) -> IndexedTrees:
        forest = self.forest(trees := list(X))
        plain = replace(reference, side=Side(reference.matcher.flatten(forest), None))
        return self._with_vectors(plain, forest, trees)

    def _with_vectors(
        self, plain: IndexedTrees, forest: Forest, trees: Sequence[ContextualTree]
    ) -> IndexedTrees:
        nodes = plain.side.flat.nodes
        lexical = np.array([*map(labels.is_lexical, forest.names)], bool)[nodes.label]
        vectors = np.concatenate(
            [each.vectors for each in trees] or [np.empty((0, 1))], dtype=np.float32
        )
        if len(vectors) != lexical.sum():
            raise VerbkernError("each lexical node needs one vector")
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        word = np.where(lexical, lexical.cumsum() - 1, NOTHING).astype(np.int32)
        # A label of its own keeps each word from being shared with another.
        label = np.where(lexical, word + len(forest.names), nodes.label).astype(np.int32)
        flat = FlatTrees(nodes._replace(label=label, word=word), vectors)
        return replace(
            plain, side=Side(flat, diagonal(plain.rule, flat) if self.normalize else None)
        )
