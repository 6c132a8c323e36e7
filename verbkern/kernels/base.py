"""The base class of all kernels, and that of the estimators which take a kernel."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from verbkern.errors import VerbkernError
from verbkern.kernels.blocks import Indexed, whole_matrix


class Kernel(TransformerMixin, BaseEstimator):
    """The base class of all kernels. Call a kernel on examples to get their Gram matrix.

    A kernel is also a scikit-learn transformer. It maps examples to their kernel values with the
    fitted examples, which is the input that ``SVC(kernel="precomputed")`` takes. A subclass
    implements `index` and `index_like`.

    Attributes
    ----------
    fitted_ : Indexed
        The examples that `fit` was given, in the form that the kernel compares.
    """

    n_jobs: int | None = -1

    def check(self) -> None:
        """Raise `VerbkernError` if a parameter has a value that the kernel cannot use."""

    def index(self, X: Iterable[Any]) -> Indexed:
        """Prepare examples once, so that they can be compared many times.

        Parameters
        ----------
        X : iterable
            The examples.

        Returns
        -------
        Indexed
            The prepared examples. Its `gram` and `against` methods give kernel values.
        """
        raise NotImplementedError

    def index_like(self, reference: Any, X: Iterable[Any]) -> Indexed:
        """Prepare other examples, to be compared with `reference` or any part of it.

        Parameters
        ----------
        reference : Indexed
            What `index` returned.
        X : iterable
            The other examples.

        Returns
        -------
        Indexed
            The prepared examples, for ``reference.against``.
        """
        raise NotImplementedError

    def views(self) -> list[str]:
        """Name the keys that this kernel reads in each example.

        Returns
        -------
        list of str
            The keys, or an empty list if the examples are not dictionaries of views.
        """
        return []

    def snapshot(self, X: Iterable[Any]) -> list[Any]:
        """Copy what this kernel reads of each example, for a model to keep.

        Parameters
        ----------
        X : iterable
            The examples.

        Returns
        -------
        list
            Examples with the same kernel values, which later changes to `X` do not reach.
        """
        return deepcopy(list(X))

    def __call__(self, X: Iterable[Any], Y: Iterable[Any] | None = None) -> np.ndarray:
        """Compute a Gram matrix.

        Parameters
        ----------
        X : iterable
            The examples of the rows.
        Y : iterable, optional
            The examples of the columns. By default they are `X` again.

        Returns
        -------
        ndarray of shape (len(X), len(Y))
            The kernel values. They are float32, unless they need the range of float64.
        """
        rows = self.index(X)
        columns = None if Y is None or Y is X else self.index_like(rows, Y)
        return whole_matrix(rows, columns, self.n_jobs)

    def diag(self, X: Iterable[Any]) -> np.ndarray:
        """Compute K(x, x) for each example.

        Parameters
        ----------
        X : iterable
            The examples.

        Returns
        -------
        ndarray of shape (len(X),)
            The diagonal of the Gram matrix.
        """
        return self.index(X).diagonal()

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Remember the examples that `transform` compares others with.

        Parameters
        ----------
        X : iterable
            The training examples.
        y : object, optional
            Ignored.

        Returns
        -------
        self
            The fitted kernel.
        """
        kernel = clone(self)  # `set_params` must not affect the kernel until it is fitted again
        self.fitted_, self._fitted_kernel = kernel.index(X), kernel
        return self

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        """Compare examples with the fitted ones.

        Parameters
        ----------
        X : iterable
            The examples.

        Returns
        -------
        ndarray of shape (len(X), number of fitted examples)
            The kernel values.
        """
        check_is_fitted(self)
        others = self._fitted_kernel.index_like(self.fitted_, X)
        return whole_matrix(self.fitted_, others, self.n_jobs).T

    def fit_transform(self, X: Iterable[Any], y: object = None) -> np.ndarray:
        """Fit on examples, and return their Gram matrix.

        Parameters
        ----------
        X : iterable
            The training examples.
        y : object, optional
            Ignored.

        Returns
        -------
        ndarray of shape (len(X), len(X))
            The kernel values.
        """
        return whole_matrix(self.fit(X).fitted_, None, self.n_jobs)


class KernelEstimator(BaseEstimator):
    """An estimator whose `kernel` parameter may be None, which stands for a default kernel."""

    kernel: Any

    def _default_kernel(self) -> Kernel:
        raise NotImplementedError

    def _own_kernel(self) -> Any:
        """Return a checked copy of the kernel, which later `set_params` calls cannot alter."""
        if not isinstance(self.kernel, Kernel | None):
            example = 'such as TreeKernel("sst")'
            raise VerbkernError(
                f"the kernel must be a kernel object, {example}, not {self.kernel!r}"
            )
        kernel = self._default_kernel() if self.kernel is None else clone(self.kernel)
        kernel.check()
        return kernel

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters.

        Parameters
        ----------
        deep : bool, default=True
            Also list those of the kernel, such as ``kernel__lam``, even if it is the default one.

        Returns
        -------
        dict
            Each parameter's value.
        """
        params = super().get_params(deep)
        if deep and self.kernel is None:
            params |= {f"kernel__{k}": v for k, v in self._default_kernel().get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. They take effect at the next `fit`.

        Parameters
        ----------
        **params : dict
            The new values. ``kernel__lam`` and the like also work on the default kernel.

        Returns
        -------
        self
            The estimator.
        """
        if params.get("kernel", self.kernel) is None and any("kernel__" in key for key in params):
            params["kernel"] = self._default_kernel()
        return super().set_params(**params)
