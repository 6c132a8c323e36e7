"""The public tree kernel. `kinds.py` defines each kind, and `engine` computes it."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from verbkern.errors import VerbkernError, VerbkernWarning
from verbkern.kernels.base import Kernel
from verbkern.kernels.engine.gram import IndexedTrees, Side, diagonal
from verbkern.kernels.engine.nodes import NOTHING, FlatTrees
from verbkern.kernels.engine.recurrence import Rule
from verbkern.kernels.kinds import KernelKind, kind_named
from verbkern.kernels.node_matches import NodeMatches, match_nodes
from verbkern.syntax import labels
from verbkern.syntax.adapters import EMPTY_TREE, as_tree
from verbkern.syntax.forest import Forest
from verbkern.syntax.labels import is_lexical
from verbkern.syntax.representation import flat_tree
from verbkern.syntax.tree import Tree
from verbkern.vectors.word_vectors import WordVectors

# With vectors for a smaller share of the words, SPTK is little more than PTK.
_LOW_COVERAGE = 0.2
# If the decays multiply to less than this, Δ is in danger of underflowing float64.
_LEAST_CONSTANT = 1e-280

Trees = Iterable[Tree | str]


class TreeKernel(Kernel):
    """A tree kernel: call it on trees to get their Gram matrix.

    The kernel of two trees is a weighted count of the fragments that they share. A tree may be a
    `Tree`, a bracketed string or an NLTK tree. Each kind ignores the parameters of the others.

    Parameters
    ----------
    kind : {"st", "sst", "ptk", "sptk", "sk", "bow"}, default="ptk"
        The subtree, subset tree, partial tree or smoothed partial tree kernel; or a sequence
        kernel or a bag of words over the tree's words.
    lam : float, default=0.4
        The decay λ, in (0, 1]. It is charged for each production in ST and SST, and for each
        skipped child in the others.
    mu : float, default=0.4
        The decay μ, in (0, 1], which PTK, SPTK and SK charge for each node of a fragment.
    leaf_weight : float, default=1.0
        Multiplies the similarity of two leaves, in PTK, SPTK and SK.
    vectors : WordVectors, optional
        The word vectors that SPTK needs. Two words match by their cosine.
    threshold : float, optional
        In SPTK, cosines under this count as 0, as in KeLP. The kernel is then no longer positive
        semi-definite, and a normalised value can truly pass 1.
    normalize : bool, default=True
        Divide by √(K(x, x)·K(y, y)), so that a tree's kernel with itself is 1.
    n_jobs : int, default=-1
        The number of threads; -1 uses all cores.
    count_leaves : bool, default=False
        In SST, add λ for each pair of equal leaves, as KeLP does.
    printed_form : bool, default=False
        Compute Equation 2 of the 2012 paper as it is printed, and not as KeLP and SVM-Light-TK do.

    Examples
    --------
    >>> kernel = vk.TreeKernel("sst", lam=1, normalize=False)
    >>> kernel(["(NP (DT the) (NN dog))", "(NP (DT the) (NN cat))"])
    array([[6., 3.],
           [3., 6.]], dtype=float32)
    """

    def __init__(
        self,
        kind: str = "ptk",
        *,
        lam: float = 0.4,
        mu: float = 0.4,
        leaf_weight: float = 1.0,
        vectors: WordVectors | None = None,
        threshold: float | None = None,
        normalize: bool = True,
        n_jobs: int | None = -1,
        count_leaves: bool = False,
        printed_form: bool = False,
    ) -> None:
        self.kind = kind
        self.lam = lam
        self.mu = mu
        self.leaf_weight = leaf_weight
        self.vectors = vectors
        self.threshold = threshold
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.count_leaves = count_leaves
        self.printed_form = printed_form

    def explain(self, a: Tree | str, b: Tree | str) -> NodeMatches:
        """Find which nodes of two trees matched, and what each pair adds to the kernel.

        Parameters
        ----------
        a, b : Tree or str
            The trees, of up to 2,000 nodes each.

        Returns
        -------
        NodeMatches
            The pairs, the largest first. In Jupyter it draws both trees.
        """
        first, second = self._forest([a, b]).trees()
        return match_nodes(first, second, self._rule(), self._used_vectors(), self.normalize)

    def check(self) -> None:
        """Raise `VerbkernError` if the kind is unknown, or a numeric parameter is out of range."""
        self._rule()

    def index(self, X: Trees) -> IndexedTrees:
        """Prepare trees once, so that they can be compared many times.

        Parameters
        ----------
        X : iterable of Tree or str
            The trees.

        Returns
        -------
        IndexedTrees
            The prepared trees. Its `gram` and `against` methods give kernel values.
        """
        indexed = self._index_forest(forest := self._forest(X))
        if self._used_vectors() is not None:
            _warn_of_low_coverage(forest, indexed)
        return indexed

    def index_like(self, reference: IndexedTrees, X: Trees) -> IndexedTrees:
        """Prepare other trees, to be compared with `reference` or any part of it.

        Parameters
        ----------
        reference : IndexedTrees
            What `index` returned.
        X : iterable of Tree or str
            The other trees.

        Returns
        -------
        IndexedTrees
            The prepared trees, for ``reference.against``.
        """
        return reference.alike(self._forest(X), self.n_jobs)

    def snapshot(self, X: Trees) -> list[Any]:
        """Return the trees in the form in which a model keeps them.

        Parameters
        ----------
        X : iterable of Tree or str
            The trees.

        Returns
        -------
        list
            A `Tree` for each. SK and BOW keep only the words that they compare, under a dummy root.
        """
        return self._trees(X)

    def _definition(self) -> KernelKind:
        return kind_named(self.kind)

    def _used_vectors(self) -> WordVectors | None:
        """Return the word vectors, or None if this kind of kernel ignores them."""
        return self.vectors if self._definition().is_smoothed else None

    def _trees(self, X: Trees) -> list[Tree]:
        """Return the trees that this kernel compares."""
        if isinstance(X, str) or hasattr(X, "label"):
            raise VerbkernError("expected a list of trees, but got a single one; write [tree]")
        trees = list(map(as_tree, X))
        if words := self._definition().words:
            return [
                t if t == EMPTY_TREE else flat_tree([t.labels[n] for n in words(t)]) for t in trees
            ]
        return trees

    def _compared_nodes(self, tree: Tree) -> Sequence[int | None]:
        """Return the node of `tree` behind each compared node, or None for a dummy root."""
        words = self._definition().words
        return [None, *words(tree)] if words else range(tree.size)

    def _forest(self, X: Trees) -> Forest:
        return Forest.from_trees(self._trees(X))

    def _index_forest(
        self, forest: Forest, smoothed: bool = True, normalize: bool = True
    ) -> IndexedTrees:
        """Index a forest. `smoothed=False` ignores vectors; `normalize=False` gives raw sums."""
        rule, smoothed = self._rule(), smoothed and self._definition().is_smoothed
        if smoothed and not isinstance(self.vectors, WordVectors):
            raise VerbkernError("sptk needs word vectors: vectors=load_vectors(FILE), or --vectors")
        vectors = self.vectors if smoothed else None
        return IndexedTrees.of(forest, rule, vectors, normalize and self.normalize, self.n_jobs)

    def _rule(self) -> Rule:
        """Check the settings, and return the engine's constants for them."""
        definition = self._definition()
        for name, decay in (("lambda", self.lam), ("mu", self.mu)):
            if not isinstance(decay, Real) or not 0 < float(decay) <= 1:
                raise VerbkernError(f"{name} must be above 0 and at most 1, not {decay!r}")
        weight, threshold = self.leaf_weight, self.threshold
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise VerbkernError(f"the leaf weight must be 0 or more, not {weight!r}")
        if threshold is not None and not (isinstance(threshold, Real) and abs(threshold) <= 1):
            raise VerbkernError(f"the threshold must be from -1 to 1, not {threshold!r}")
        if self.n_jobs is not None and not (isinstance(self.n_jobs, Integral) and self.n_jobs):
            raise VerbkernError(f"jobs must be a number of threads, or -1, not {self.n_jobs!r}")
        least = self.lam
        if "mu" in definition.parameters:
            least = self.lam ** (4 if self.printed_form else 2) * self.mu * min(weight or 1, 1)
        if least < _LEAST_CONSTANT:
            raise VerbkernError("lambda, mu or the leaf weight is too small for float64")
        names = (name for name in definition.parameters if name != "vectors")
        return definition.rule(**{name: getattr(self, name) for name in names})


def _warn_of_low_coverage(forest: Forest, indexed: IndexedTrees) -> None:
    """Warn if so few words have vectors that SPTK can hardly differ from PTK."""
    covered = np.count_nonzero(indexed.side.flat.nodes.word >= 0)
    if covered >= _LOW_COVERAGE * len(forest.label):
        return
    words = np.array([is_lexical(name) for name in forest.names])[forest.label].sum()
    if not words and forest.names:
        cause = "the trees have no word nodes, such as dog::n or LEX##dog"
    elif covered < _LOW_COVERAGE * words:
        cause = f"the vectors cover only {covered:,} of the trees' {words:,} words"
    else:
        return
    warnings.warn(f"{cause}, so SPTK acts like PTK", VerbkernWarning, stacklevel=4)


class ContextualTree(NamedTuple):
    """A tree whose words each have their own vector, which an encoder gave them in context."""

    tree: Tree
    vectors: np.ndarray  # a row for each lexical node, in preorder


class ContextualKernel(TreeKernel):
    """SPTK on `ContextualTree`s: words of one part of speech match by their vectors in context."""

    def _forest(self, X: Iterable[Any]) -> Forest:
        """Replace each word by a placeholder, so that words of one part of speech share a label."""
        forest = super()._forest([each.tree for each in X])
        return forest._replace(names=list(map(labels.anonymous, forest.names)))

    def snapshot(self, X: Iterable[Any]) -> list[ContextualTree]:
        return list(X)

    def index(self, X: Iterable[Any]) -> IndexedTrees:
        forest = self._forest(trees := list(X))
        return self._with_vectors(self._index_forest(forest, False, False), forest, trees)

    def index_like(self, reference: IndexedTrees, X: Iterable[Any]) -> IndexedTrees:
        forest = self._forest(trees := list(X))
        plain = replace(reference, side=Side(reference.matcher.flatten(forest), None))
        return self._with_vectors(plain, forest, trees)

    def _with_vectors(
        self, plain: IndexedTrees, forest: Forest, trees: Sequence[ContextualTree]
    ) -> IndexedTrees:
        """Give each lexical node of `plain` its own unit vector, and compute the self-kernels."""
        nodes = plain.side.flat.nodes
        lexical = np.array([*map(labels.is_lexical, forest.names)], bool)[nodes.label]
        vectors = np.concatenate(
            [each.vectors for each in trees] or [np.empty((0, 1))], dtype=np.float32
        )
        if len(vectors) != lexical.sum():
            raise VerbkernError("each lexical node needs one vector")
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        word = np.where(lexical, lexical.cumsum() - 1, NOTHING).astype(np.int32)
        # The engine merges subtrees with equal labels. Each word has its own vector here, so it
        # needs a label of its own.
        label = np.where(lexical, word + len(forest.names), nodes.label).astype(np.int32)
        flat = FlatTrees(nodes._replace(label=label, word=word), vectors)
        return replace(
            plain, side=Side(flat, diagonal(plain.rule, flat) if self.normalize else None)
        )
