"""The public kernel object."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from verbkern.errors import VerbkernError, VerbkernWarning, check_choice
from verbkern.kernels.indexed import IndexedTrees
from verbkern.kernels.recurrence import Rule
from verbkern.kernels.rules import product_rule, subsequence_rule
from verbkern.lexical.vectors import WordVectors
from verbkern.syntax.adapters import as_tree
from verbkern.syntax.forest import Forest
from verbkern.syntax.labels import is_lexical
from verbkern.syntax.sequences import bag_of_words, word_sequence
from verbkern.syntax.tree import Tree

KINDS = ("st", "sst", "ptk", "sptk", "sk", "bow")
# With vectors for a smaller share of the words, SPTK is little more than PTK.
_LOW_COVERAGE = 0.2

Trees = Iterable[Tree | str]


class TreeKernel(TransformerMixin, BaseEstimator):
    """A tree kernel: call it on trees to get their Gram matrix.

    As a scikit-learn transformer it maps trees to their kernel values with the fitted trees,
    which is what `SVC(kernel="precomputed")` takes.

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

    def __call__(self, X: Trees, Y: Trees | None = None) -> np.ndarray:
        """Return the matrix of shape (len(X), len(Y)), or (len(X), len(X)) with no Y.

        It is float32, unless its values need the range of float64.
        """
        rows = self.index(X)
        if Y is None or Y is X:
            return rows.gram(self.n_jobs)
        return rows.against(rows.alike(self.forest(Y)), self.n_jobs)

    def diag(self, X: Trees) -> np.ndarray:
        """Return K(x, x) for each tree, of shape (len(X),)."""
        return self.index(X).diagonal()

    def fit(self, X: Trees, y: object = None) -> Self:
        self.fitted_ = self.index(X)
        return self

    def transform(self, X: Trees) -> np.ndarray:
        """Return the matrix of shape (len(X), number of fitted trees)."""
        check_is_fitted(self)
        return self.fitted_.against(self.fitted_.alike(self.forest(X)), self.n_jobs).T

    def fit_transform(self, X: Trees, y: object = None) -> np.ndarray:
        return self.fit(X).fitted_.gram(self.n_jobs)

    def index(self, X: Trees, check_coverage: bool = True) -> IndexedTrees:
        """Flatten trees once, to compare any parts of them with each other or with other trees."""
        rule, forest = self.rule(), self.forest(X)
        if self.kind != "sptk":
            return IndexedTrees.of(forest, rule, None, self.normalize)
        if not isinstance(self.vectors, WordVectors):
            raise VerbkernError("sptk needs word vectors: vectors=load_vectors(FILE), or --vectors")
        indexed = IndexedTrees.of(forest, rule, self.vectors, self.normalize)
        if check_coverage:
            _warn_of_low_coverage(forest, indexed)
        return indexed

    def forest(self, X: Trees) -> Forest:
        """Return the trees that this kernel compares, as flat arrays."""
        if isinstance(X, str) or hasattr(X, "label"):
            raise VerbkernError("expected a list of trees, but got a single one; write [tree]")
        trees = list(map(as_tree, X))
        if self.kind in ("sk", "bow"):
            trees = list(map(word_sequence if self.kind == "sk" else bag_of_words, trees))
        return Forest.from_trees(trees)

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
        if self.kind in ("st", "sst", "bow"):
            return product_rule(self.kind, lam, bool(self.count_leaves))
        return subsequence_rule(self.kind, lam, mu, float(weight), threshold, self.printed_form)


def _warn_of_low_coverage(forest: Forest, indexed: IndexedTrees) -> None:
    covered = np.count_nonzero(indexed.side.flat.nodes.word >= 0)
    if covered >= _LOW_COVERAGE * len(forest.label):
        return
    words = np.array([is_lexical(name) for name in forest.names])[forest.label].sum()
    if not words:
        cause = "the trees have no word nodes, such as dog::n or LEX##dog"
    elif covered < _LOW_COVERAGE * words:
        cause = f"the vectors cover only {covered:,} of the trees' {words:,} words"
    else:
        return
    warnings.warn(f"{cause}, so SPTK acts like PTK", VerbkernWarning, stacklevel=4)
