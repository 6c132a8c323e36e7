"""The public tree kernel. `kinds.py` defines each kind, and `engine` computes it."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Sequence
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, NamedTuple, cast

import numpy as np

from verbkern.errors import VerbkernError, VerbkernWarning
from verbkern.kernels.base import Kernel
from verbkern.kernels.engine import matching
from verbkern.kernels.engine.indexed import IndexedTrees
from verbkern.kernels.engine.nodes import UNKNOWN_WORD, Nodes
from verbkern.kernels.engine.recurrence import Rule
from verbkern.kernels.kinds import KernelKind, kind_named
from verbkern.kernels.node_matches import NodeMatches, match_nodes
from verbkern.kernels.similarity import SimilarityMatrix, lookup_for
from verbkern.syntax import labels
from verbkern.syntax.adapters import EMPTY_TREE, as_tree, is_one_tree
from verbkern.syntax.forest import Forest, PackedTrees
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
    `Tree`, a bracketed string, an NLTK tree, nested lists, a node of Python's `ast`, or an XML or
    HTML element. Each kind ignores the parameters of the others.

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
    similarity : callable or matrix, optional
        Your own σ for PTK, SPTK or SK, in place of equality or of `vectors`. It is a function of
        two labels, which is called once for each ordered pair of distinct labels; or
        ``(labels, matrix)`` or a data frame, beside which other labels match only themselves. It
        must be symmetric and finite, and should be positive semi-definite.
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

    max_length = 0  # Only `SequenceKernel` has this as a parameter.

    def __init__(
        self,
        kind: str = "ptk",
        *,
        lam: float = 0.4,
        mu: float = 0.4,
        leaf_weight: float = 1.0,
        vectors: WordVectors | None = None,
        similarity: Any = None,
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
        self.similarity = similarity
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
        first, second = self._trees([a, b])
        return match_nodes(first, second, lambda trees: self._index(trees, False), self.normalize)

    def check(self) -> None:
        """Raise `VerbkernError` if the kind is unknown, or a numeric parameter is out of range."""
        self._rule()
        if self.similarity is not None and not callable(self.similarity):
            SimilarityMatrix.of(self.similarity)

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
        # A model file's trees are packed already, and need not become objects first.
        is_ready = type(X) is PackedTrees and not self._definition().is_flat
        indexed = self._index(cast(Any, X) if is_ready else self._trees(X), self.normalize)
        if self._used_vectors() is not None:
            _warn_of_low_coverage(indexed.side.nodes)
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
        return self._index(self._trees(X), reference.side.diagonal is not None, reference)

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
        return self.vectors if self.vectors is not None and self._definition().is_smoothed else None

    def _as_tree(self, item: Any) -> Tree:
        return as_tree(item)

    def _trees(self, X: Trees) -> list[Tree]:
        """Return the trees that this kernel compares."""
        if type(X) is not list and is_one_tree(X):
            raise VerbkernError("expected a list of trees, but got a single one; write [tree]")
        trees = [each if type(each) is Tree else self._as_tree(each) for each in X]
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

    def _index(
        self, trees: Sequence[Tree], normalize: bool, reference: IndexedTrees | None = None
    ) -> IndexedTrees:
        """Index trees that `_trees` gave, to be compared with each other or with `reference`."""
        rule, lookup = self._rule() if reference is None else reference.rule, None
        if self.similarity is not None:
            lookup = lookup_for(self.similarity) if reference is None else reference.lookup
            forest = Forest.from_trees(trees)
            rows, groups = lookup.find(forest.names)
            nodes = matching.with_similarities(forest, rows, groups, lookup.values)
        elif not self._definition().is_smoothed:
            nodes = matching.flatten(PackedTrees.of(trees), None)
        elif isinstance(self.vectors, WordVectors):
            nodes = matching.flatten(PackedTrees.of(trees), self.vectors)
        else:
            raise VerbkernError("sptk needs word vectors: vectors=load_vectors(FILE), or --vectors")
        return IndexedTrees.of(rule, nodes, normalize, self.n_jobs, lookup)

    def _rule(self) -> Rule:
        """Check the settings, and return the engine's constants for them."""
        definition = self._definition()
        settings = self.lam, self.mu, self.leaf_weight, self.threshold, self.printed_form
        try:
            rule = _checked_rule(
                definition, *settings, self.count_leaves, self.max_length, self.n_jobs
            )
        except TypeError:  # The cache cannot take a list, so it is checked without one.
            rule = _checked_rule.__wrapped__(
                definition, *settings, self.count_leaves, self.max_length, self.n_jobs
            )
        if self.similarity is not None and (rule.multiplies or self._used_vectors() is not None):
            raise VerbkernError(
                "a similarity is only for ptk, sptk and sk, and in place of vectors"
            )
        return rule


@lru_cache(64, typed=True)  # Checking takes longer than comparing two trees.
def _checked_rule(
    definition: KernelKind,
    lam: float,
    mu: float,
    leaf_weight: float,
    threshold: float | None,
    printed_form: bool,
    count_leaves: bool,
    max_length: int,
    n_jobs: int | None,
) -> Rule:
    settings = dict(locals())
    for name, decay in (("lambda", lam), ("mu", mu)):
        if not isinstance(decay, Real) or not 0 < float(decay) <= 1:
            raise VerbkernError(f"{name} must be above 0 and at most 1, not {decay!r}")
    if not isinstance(leaf_weight, Real) or not 0 <= float(leaf_weight) < math.inf:
        raise VerbkernError(f"the leaf weight must be 0 or more, not {leaf_weight!r}")
    if threshold is not None and not (isinstance(threshold, Real) and abs(threshold) <= 1):
        raise VerbkernError(f"the threshold must be from -1 to 1, not {threshold!r}")
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs):
        raise VerbkernError(f"jobs must be a number of threads, or -1, not {n_jobs!r}")
    least = lam * lam if "max_length" in definition.parameters else lam
    if "mu" in definition.parameters:
        least = lam ** (4 if printed_form else 2) * mu * min(leaf_weight or 1, 1)
    if least < _LEAST_CONSTANT:
        raise VerbkernError("lambda, mu or the leaf weight is too small for float64")
    return definition.rule(
        **{name: settings[name] for name in definition.parameters if name != "vectors"}
    )


def _warn_of_low_coverage(nodes: Nodes) -> None:
    """Warn if so few words have vectors that SPTK can hardly differ from PTK."""
    word = nodes.word.take(nodes.label)
    if (covered := len((word >= 0).nonzero()[0])) >= _LOW_COVERAGE * len(word):
        return
    if not (words := covered + np.count_nonzero(word == UNKNOWN_WORD)):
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
        """Give each lexical node a label of its own, with its own unit vector."""
        plain = matching.of_forest(forest := self._forest(trees := list(X)))
        lexical = np.array([*map(labels.is_lexical, forest.names)], bool)[forest.label]
        vectors = np.concatenate(
            [each.vectors for each in trees] or [np.empty((0, 1))], dtype=np.float32
        )
        if len(vectors) != lexical.sum():
            raise VerbkernError("each lexical node needs one vector")
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        label = np.where(lexical, lexical.cumsum() - 1 + len(forest.names), forest.label)
        copied = np.concatenate([np.arange(len(forest.names)), forest.label[lexical]])
        nodes = plain._replace(
            code=forest._replace(label=label).codes(),
            key=plain.key[copied],
            word=plain.word[copied],
        )
        nodes = matching.with_vectors(nodes, np.arange(len(copied)) >= len(forest.names), vectors)
        return IndexedTrees.of(self._rule(), nodes, self.normalize, self.n_jobs)

    def index_like(self, reference: IndexedTrees, X: Iterable[Any]) -> IndexedTrees:
        return self.index(X)
