"""Any kernel, with its sums and products, into an archive and back."""

from __future__ import annotations

from typing import Any

from verbkern.errors import VerbkernError
from verbkern.kernels.base import Kernel
from verbkern.kernels.combined import KernelProduct, KernelSum
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.kernels.vector_kernel import VectorKernel
from verbkern.learning.archive import Archive
from verbkern.learning.stored_parts import restore_kernel, store_kernel


def views_of(kernel: Kernel) -> list[str]:
    """Return the views that a kernel reads, which is none if it takes bare trees."""
    if not isinstance(kernel, KernelSum | KernelProduct):
        return []
    parts = kernel._parts()
    return list(
        dict.fromkeys(
            view for part in parts for view in ([part.view] if part.view else views_of(part.kernel))
        )
    )


def store_any_kernel(kernel: Kernel) -> Archive:
    trees: dict[str, Archive] = {}

    def described(each: Kernel) -> dict[str, Any]:
        if type(each) is TreeKernel:
            trees[f"tree{len(trees)}"] = store_kernel(each)
            return {"type": "tree", "part": f"tree{len(trees) - 1}"}
        if isinstance(each, VectorKernel):
            return {"type": "vector", "settings": each.get_params()}
        if isinstance(each, KernelSum | KernelProduct):
            parts = [(view, described(inner), weight) for view, inner, weight in each._parts()]
            return {"type": "sum" if isinstance(each, KernelSum) else "product", "parts": parts}
        raise VerbkernError(f"a model file cannot hold the kernel {type(each).__name__}")

    return Archive({"shape": described(kernel)}, {}).with_parts(trees)


def restore_any_kernel(archive: Archive, n_jobs: int) -> Kernel:
    def built(shape: dict[str, Any]) -> Kernel:
        if shape["type"] == "tree":
            return restore_kernel(archive.part(shape["part"]), n_jobs)
        if shape["type"] == "vector":
            (kernel := VectorKernel(**shape["settings"])).check()
            return kernel
        parts = [(view, built(inner), weight) for view, inner, weight in shape["parts"]]
        return {"sum": KernelSum, "product": KernelProduct}[shape["type"]](parts, n_jobs=n_jobs)

    return built(archive.header["shape"])
