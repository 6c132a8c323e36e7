"""Binary SVMs on precomputed kernels."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import psutil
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

    @classmethod
    def of(cls, svm: Any) -> Machine:
        return cls(svm.support_.astype(np.int64), svm.dual_coef_[0], float(svm.intercept_[0]))

    def margins(self, gram: np.ndarray) -> np.ndarray:
        """Return the margins for a Gram matrix whose rows are the support."""
        return np.einsum("s,st->t", self.weights, gram) + self.bias


def train_machine(
    gram: np.ndarray, positive: np.ndarray, C: float, balanced: bool, cost_factor: float = 1.0
) -> Machine:
    """Train on examples of both signs. `balanced` is SVM-Light's cost factor of section 5.1."""
    cost_factor *= (~positive).sum() / positive.sum() if balanced else 1.0
    if gram.dtype == np.float64 and gram.diagonal().max() > np.finfo(np.float32).max:
        raise VerbkernError("the kernel's values are too large for the SVM; normalise the kernel")
    svm = SVC(C=C, kernel="precomputed", class_weight={0: 1.0, 1: cost_factor})
    return Machine.of(svm.fit(gram, positive.astype(np.int8)))


def check_memory(examples: int) -> None:
    """Refuse an exact SVM whose Gram matrix, in float32 and again in float64, cannot fit."""
    needed, available = 12 * examples**2, psutil.virtual_memory().available
    if needed > available:
        raise VerbkernError(
            f"an exact SVM on {examples:,} examples needs {needed / 1e9:.1f} GB, but "
            f"{available / 1e9:.1f} GB are free; use --nystrom 2000 (in Python, nystrom=2000)"
        )
