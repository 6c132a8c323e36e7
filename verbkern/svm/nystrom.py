"""Nyström's approximation: each example is described by its kernel with a few landmarks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from verbkern import progress
from verbkern.errors import VerbkernError
from verbkern.kernels.base import Kernel, KernelEstimator
from verbkern.kernels.combined import with_all_views
from verbkern.kernels.tree import TreeKernel
from verbkern.svm.solvers import chunks, pick_landmarks, whitening


class Nystrom(TransformerMixin, KernelEstimator):
    """Map trees to dense features whose dot products approximate a kernel.

    Any linear model can follow it in a scikit-learn `Pipeline`. Time grows linearly with the
    number of examples.

    Parameters
    ----------
    kernel : Kernel, optional
        The kernel to approximate. The default is ``TreeKernel("ptk")``.
    n_components : int, default=1000
        The number of landmarks, and so of features; at most 30,000.
    seed : int, default=0
        Picks the landmarks among the training examples.

    Attributes
    ----------
    kernel_ : Kernel
        A copy of the kernel, as it was fitted.
    landmarks_ : Indexed
        The landmarks, in the form that the kernel compares.
    components_ : ndarray of shape (landmarks, landmarks)
        Turns kernel values with the landmarks into features.

    Examples
    --------
    >>> vk.Nystrom(n_components=2).fit_transform(["(a(b))", "(a(c))", "(d)"]).shape
    (3, 2)
    """

    def __init__(
        self, kernel: Kernel | None = None, n_components: int = 1000, *, seed: int = 0
    ) -> None:
        self.kernel = kernel
        self.n_components = n_components
        self.seed = seed

    def _default_kernel(self) -> Kernel:
        return TreeKernel()

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Choose the landmarks.

        Parameters
        ----------
        X : iterable
            Trees, or whatever examples the kernel takes.
        y : object, optional
            Ignored.

        Returns
        -------
        self
            The fitted transformer.
        """
        kernel = self._own_kernel()
        if not (examples := with_all_views(X, kernel)):
            raise VerbkernError("there are no examples to fit on")
        chosen = pick_landmarks(len(examples), self.n_components, self.seed)
        landmarks = kernel.index([examples[number] for number in chosen])
        self.components_, self.kernel_, self.landmarks_ = whitening(landmarks), kernel, landmarks
        return self

    def fit_transform(self, X: Iterable[Any], y: object = None) -> np.ndarray:
        """Choose the landmarks among some examples, and compute those examples' features.

        Parameters
        ----------
        X : iterable
            Trees, or whatever examples the kernel takes.
        y : object, optional
            Ignored.

        Returns
        -------
        ndarray of shape (len(X), landmarks)
            The features, in float32.
        """
        examples = with_all_views(X, self._own_kernel())  # A generator can be read only once.
        return self.fit(examples).transform(examples)

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        """Compute the features of some examples.

        Parameters
        ----------
        X : iterable
            Trees, or whatever examples the kernel takes.

        Returns
        -------
        ndarray of shape (len(X), landmarks)
            The features, in float32.
        """
        check_is_fitted(self)
        kernel, landmarks = self.kernel_, self.landmarks_
        examples = with_all_views(X, kernel)
        features = np.empty((len(examples), len(landmarks)), np.float32)
        parts = chunks(len(examples), len(landmarks))
        for part in progress.track(parts, "Comparing with landmarks"):
            gram = landmarks.against(kernel.index_like(landmarks, examples[part]), kernel.n_jobs)
            features[part] = gram.T @ self.components_.astype(gram.dtype)
        return features
