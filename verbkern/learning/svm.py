"""Binary SVMs on precomputed kernels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC

from verbkern.errors import VerbkernError


class Machine(NamedTuple):
    """The margin of x is `bias` plus the sum of `weights` times its kernel with `support`."""

    support: np.ndarray
    weights: np.ndarray
    bias: float

    @classmethod
    def constant(cls, margin: float) -> Machine:
        return cls(np.empty(0, np.int64), np.empty(0), margin)

    def margins(self, gram: np.ndarray) -> np.ndarray:
        """Return the margins for a Gram matrix whose rows are the support."""
        return np.einsum("s,st->t", self.weights, gram) + self.bias


def train_machine(gram: np.ndarray, positive: np.ndarray, C: float, balanced: bool) -> Machine:
    """Train on examples of both signs. `balanced` is SVM-Light's cost factor of section 5.1."""
    cost_factor = (~positive).sum() / positive.sum() if balanced else 1.0
    if gram.dtype == np.float64 and gram.diagonal().max() > np.finfo(np.float32).max:
        raise VerbkernError("the kernel's values are too large for the SVM; normalise the kernel")
    svm = SVC(C=C, kernel="precomputed", class_weight={0: 1.0, 1: cost_factor})
    svm.fit(gram, positive.astype(np.int8))
    return Machine(svm.support_.astype(np.int64), svm.dual_coef_[0], float(svm.intercept_[0]))
