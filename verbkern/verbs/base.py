"""What the verb classifier and the role labeller share: a tree kernel with word vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sklearn.base import clone

from verbkern import defaults
from verbkern.errors import VerbkernError
from verbkern.kernels.base import Kernel, KernelEstimator
from verbkern.kernels.tree import TreeKernel
from verbkern.storage import parts
from verbkern.storage.archive import Archive, require
from verbkern.storage.model import StoredModel
from verbkern.syntax.sentence import Instance
from verbkern.vectors.files import load_vectors
from verbkern.vectors.lsa import learn_lsa
from verbkern.vectors.word_vectors import WordVectors


def default_kernel(vectors: WordVectors | None = None, n_jobs: int | None = -1) -> TreeKernel:
    """Return SPTK with the settings that suit verbs."""
    return TreeKernel(
        "sptk", mu=defaults.MU, leaf_weight=defaults.LEAF_WEIGHT, vectors=vectors, n_jobs=n_jobs
    )


class SmoothedModel(KernelEstimator, StoredModel):
    """The base of models whose tree kernel may be smoothed by word vectors.

    Its parameters `kernel` and `vectors` are combined at fitting into `kernel_`. `_fitted_params`
    keeps the parameters of the last fit, so that a later `set_params` does not alter what is saved.
    """

    vectors: Any
    seed: int
    kernel_: TreeKernel
    _fitted_params: dict[str, Any]

    def _default_kernel(self) -> TreeKernel:
        return default_kernel()

    def _kernel_with_vectors(self, instances: Sequence[Instance]) -> TreeKernel:
        """Return a copy of the kernel. If SPTK has no vectors, it gets `vectors` or else LSA."""
        if not isinstance(kernel := self._own_kernel(), TreeKernel):
            raise VerbkernError(f"the kernel must be a TreeKernel, not {self.kernel!r}")
        if kernel.similarity is not None:
            raise VerbkernError(
                "a similarity of your own is for TreeClassifier; here, give vectors"
            )
        is_smoothed = kernel._definition().is_smoothed
        if self.vectors is not None:
            if not is_smoothed or kernel.vectors is not None:
                raise VerbkernError("vectors are only for an sptk kernel that has none of its own")
            is_loaded = isinstance(self.vectors, WordVectors)
            kernel.vectors = self.vectors if is_loaded else load_vectors(self.vectors)
        elif is_smoothed and kernel.vectors is None:
            texts = {tuple(each.sentence.forms): each.sentence for each in instances}
            kernel.vectors = learn_lsa(texts.values(), seed=self.seed)
        return kernel

    def _params_with(self, kernel: TreeKernel) -> dict[str, Any]:
        """Return a copy of the parameters, with the loaded vectors in place of a path."""
        vectors = None if self.vectors is None else kernel.vectors
        return self.get_params(False) | {
            "kernel": clone(self.kernel, safe=False),
            "vectors": vectors,
        }

    def _store_kernels(self, **others: Kernel | None) -> Archive:
        """Store the fitted kernel, the `others`, and the parameters `kernel` and `vectors`.

        Keeping the parameters apart lets a clone of a loaded model learn its own LSA. The vectors
        are stored inside a stand-in kernel, because the archive holds vectors only as parts of
        kernels.
        """
        given, vectors = self._fitted_params["kernel"], self._fitted_params["vectors"]
        if given and given.get_params() == default_kernel(None, given.n_jobs).get_params():
            given = None
        holder = None if vectors is None else default_kernel(vectors)
        return parts.store_kernels(
            {"given": given, "vectors": holder, "tree": self.kernel_, **others}
        )

    def _restore_kernels(self, archive: Archive, n_jobs: int, *others: str) -> list[Any]:
        """Set `kernel`, `vectors` and `kernel_`, and return the other kernels."""
        names = "given", "vectors", "tree", *others
        given, holder, fitted, *rest = parts.restore_kernels(archive.part("kernel"), names, n_jobs)
        require(isinstance(fitted, TreeKernel), "it lacks its tree kernel")
        self.kernel, self.vectors, self.kernel_ = given, getattr(holder, "vectors", None), fitted
        return rest
