"""The public kernel object."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np

from verbkern.errors import VerbkernError, VerbkernWarning, check_choice
from verbkern.kernels.base import Kernel
from verbkern.kernels.indexed import IndexedTrees
from verbkern.kernels.node_matches import NodeMatches, match_nodes
from verbkern.kernels.recurrence import Rule
from verbkern.kernels.rules import product_rule, subsequence_rule
from verbkern.lexical.vectors import WordVectors
from verbkern.syntax.adapters import EMPTY_TREE, as_tree
from verbkern.syntax.forest import Forest
from verbkern.syntax.labels import is_lexical
from verbkern.syntax.sequences import flat_tree, kept_words
from verbkern.syntax.tree import Tree

KINDS = ("st", "sst", "ptk", "sptk", "sk", "bow")
# With vectors for a smaller share of the words, SPTK is little more than PTK.
_LOW_COVERAGE = 0.2
_LEAST_CONSTANT = 1e-280

Trees = Iterable[Tree | str]


class TreeKernel(Kernel):
    """A tree kernel: call it on trees to get their Gram matrix.

    Parameters
    ----------
    kind : "st", "sst", "ptk", "sptk", "sk" or "bow"
    lam, mu : the decay factors λ and μ, in (0, 1]. ST and SST use only λ.
    leaf_weight : multiplies the similarity of two leaves, in PTK, SPTK and SK.
    vectors : the word vectors of SPTK.
    threshold : cosines under it count as 0, as in KeLP. None keeps SPTK positive semi-definite.
    normalize : divide by √(K(x, x) · K(y, y)).
    n_jobs : threads; -1 for all cores.
    count_leaves : in SST, add λ for each pair of equal leaves, as KeLP does.
    printed_form : compute Equation 2 as printed, and not as the authors' programs do.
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
        """Return which nodes of two trees matched, and what each pair adds to the kernel."""
        first, second = self.forest([a, b]).trees()
        vectors = self.vectors if self.kind == "sptk" else None
        return match_nodes(first, second, self.rule(), vectors, self.normalize)

    def index(self, X: Trees) -> IndexedTrees:
        """Flatten trees once, to compare any parts of them with each other or with other trees."""
        forest = self.forest(X)
        indexed = self.index_forest(forest)
        if self.kind == "sptk":
            _warn_of_low_coverage(forest, indexed)
        return indexed

    def index_like(self, reference: IndexedTrees, X: Trees) -> IndexedTrees:
        return reference.alike(self.forest(X), self.n_jobs)

    def index_forest(
        self, forest: Forest, smoothed: bool = True, normalize: bool = True
    ) -> IndexedTrees:
        """Index flat trees. The two switches can turn off the vectors, and normalisation."""
        rule, smoothed = self.rule(), smoothed and self.kind == "sptk"
        if smoothed and not isinstance(self.vectors, WordVectors):
            raise VerbkernError("sptk needs word vectors: vectors=load_vectors(FILE), or --vectors")
        return IndexedTrees.of(
            forest,
            rule,
            self.vectors if smoothed else None,
            normalize and self.normalize,
            self.n_jobs,
        )

    def forest(self, X: Trees) -> Forest:
        """Return the trees that this kernel compares, as flat arrays."""
        return Forest.from_trees(self._trees(X))

    def _trees(self, X: Trees) -> list[Tree]:
        if isinstance(X, str) or hasattr(X, "label"):
            raise VerbkernError("expected a list of trees, but got a single one; write [tree]")
        trees = list(map(as_tree, X))
        if self.kind in ("sk", "bow"):
            return [
                t if t == EMPTY_TREE else flat_tree([t.labels[n] for n in kept_words(t, self.kind)])
                for t in trees
            ]
        return trees

    def snapshot(self, X: Trees) -> list[Tree]:
        return self._trees(X)

    def check(self) -> None:
        self.rule()

    def rule(self) -> Rule:
        """Check the settings, and return the constants that they give."""
        check_choice("the kernel", self.kind, KINDS)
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
        lam, mu = float(self.lam), float(self.mu)
        is_product = self.kind in ("st", "sst", "bow")
        least = lam ** (4 if self.printed_form else 2) * mu * min(weight or 1, 1)
        if (lam if is_product else least) < _LEAST_CONSTANT:
            raise VerbkernError("lambda, mu or the leaf weight is too small for float64")
        if is_product:
            return product_rule(self.kind, lam, bool(self.count_leaves))
        return subsequence_rule(self.kind, lam, mu, float(weight), threshold, self.printed_form)


def _warn_of_low_coverage(forest: Forest, indexed: IndexedTrees) -> None:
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
