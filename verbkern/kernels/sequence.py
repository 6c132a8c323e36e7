"""The gap-weighted subsequence kernel, which the engine computes as the children of one node."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.kernels.engine.recurrence import Rule
from verbkern.kernels.kinds import SEQUENCE, KernelKind
from verbkern.kernels.tree import TreeKernel
from verbkern.syntax.adapters import as_tree
from verbkern.syntax.representation import sequence_tree
from verbkern.syntax.tree import Tree
from verbkern.vectors.word_vectors import WordVectors

_MAX_LENGTH = 100


class SequenceKernel(TreeKernel):
    """A weighted count of the subsequences that two sequences share, as KeLP's `SequenceKernel`.

    An example is a list of strings, or a sequence that `read_examples` found in a KeLP file. Given
    a tree, it compares the tree's words. A shared subsequence adds λ to the power of the number of
    items that it spans in both sequences together.

    Parameters
    ----------
    lam : float, default=0.75
        The decay λ, in (0, 1].
    max_length : int, default=4
        The most items in a subsequence, from 1 to 100.
    vectors : WordVectors, optional
        With these, two words such as ``dog::n`` and ``cat::n`` match by their cosine.
    similarity : callable or matrix, optional
        Your own similarity of two items, as for `TreeKernel`.
    normalize : bool, default=True
        Divide by √(K(x, x)·K(y, y)), so that a sequence's kernel with itself is 1.
    n_jobs : int, default=-1
        The number of threads; -1 uses all cores.

    Examples
    --------
    >>> vk.SequenceKernel(lam=1, normalize=False)([["a", "b", "c"]], [["a", "c"]])
    array([[3.]], dtype=float32)
    """

    # These parameters of `TreeKernel` mean nothing for a sequence.
    kind, mu, leaf_weight, threshold = "sequence", 1.0, 1.0, None
    printed_form = count_leaves = False

    def __init__(
        self,
        *,
        lam: float = 0.75,
        max_length: int = 4,
        vectors: WordVectors | None = None,
        similarity: Any = None,
        normalize: bool = True,
        n_jobs: int | None = -1,
    ) -> None:
        self.lam = lam
        self.max_length = max_length
        self.vectors = vectors
        self.similarity = similarity
        self.normalize = normalize
        self.n_jobs = n_jobs

    def _definition(self) -> KernelKind:
        return SEQUENCE._replace(parameters=SEQUENCE.parameters + ("vectors",) * bool(self.vectors))

    def _rule(self) -> Rule:
        if not isinstance(self.max_length, Integral) or not 1 <= self.max_length <= _MAX_LENGTH:
            raise VerbkernError(
                f"max_length must be from 1 to {_MAX_LENGTH}, not {self.max_length!r}"
            )
        return super()._rule()

    def _as_tree(self, item: Any) -> Tree:
        if isinstance(item, str) and not item.lstrip().startswith("("):
            raise VerbkernError(f"a sequence is a list of strings, not {item[:40]!r}; use .split()")
        return as_tree(
            sequence_tree(list(item)) if type(item) in (list, tuple, np.ndarray) else item
        )
