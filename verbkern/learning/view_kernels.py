"""A kernel over a data file's views, from choices such as `grct`, `lct:sptk` or `bow:poly:0.5`."""

from __future__ import annotations

from collections.abc import Sequence

from sklearn.base import clone

from verbkern.errors import VerbkernError, check_choice
from verbkern.formats.views import Example
from verbkern.kernels.base import Kernel
from verbkern.kernels.combined import KernelProduct, KernelSum, Part
from verbkern.kernels.tree_kernel import KINDS, TreeKernel
from verbkern.kernels.vector_kernel import VECTOR_KINDS, VectorKernel
from verbkern.syntax.tree import Tree


def kernel_over_views(
    examples: Sequence[Example],
    choices: Sequence[str],
    tree_kernel: TreeKernel,
    combine: str = "sum",
) -> Kernel:
    """Each choice is `VIEW[:KERNEL[:WEIGHT]]`. With none, the file's only view is used."""
    check_choice("the way to combine", combine, ("sum", "product"))
    is_tree = {
        name: isinstance(view, Tree | None)
        for each in examples
        for name, view in each.items()
        if not isinstance(view, str)
    }
    if not choices and len(is_tree) != 1:
        raise VerbkernError(f"choose one or more with --view: {', '.join(is_tree)}")
    parts = []
    for choice in choices or is_tree:
        name, kind, weight = [*choice.split(":", 2), "", ""][:3]
        check_choice("a view", name, is_tree)
        check_choice(
            f"the kernel of {name}",
            kind or "default",
            ("default", *(KINDS if is_tree[name] else VECTOR_KINDS)),
        )
        kernel = (
            clone(tree_kernel) if is_tree[name] else VectorKernel(normalize=tree_kernel.normalize)
        )
        try:
            parts.append(
                Part(name, kernel.set_params(kind=kind) if kind else kernel, float(weight or 1))
            )
        except ValueError:
            raise VerbkernError(f"in the view {choice!r}, the weight is not a number") from None
    return (KernelSum if combine == "sum" else KernelProduct)(parts, n_jobs=tree_kernel.n_jobs)
