"""`gram`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbkern as vk
from verbkern.cli.options import KernelOptions, Output, with_option_groups
from verbkern.cli.terminal import check_output, say
from verbkern.formats.files import write_bytes
from verbkern.syntax.representation import tree_for_kernel


@with_option_groups
def gram(
    rows: Annotated[Path, Argument(metavar="INPUT", help="Bracketed trees, or CoNLL-U.")],
    columns: Annotated[
        Path | None, Argument(metavar="[INPUT2]", help="The columns, if not INPUT again.")
    ] = None,
    *,
    output: Output,
    label: Annotated[
        str | None, Option(metavar="KEY", help="A tree for each target with this MISC key.")
    ] = None,
    options: KernelOptions,
) -> None:
    """Write the Gram matrix of some trees as a NumPy .npy file."""
    import numpy as np

    check_output(output, rows, columns, options.vectors)
    kernel = options.tree_kernel()
    tree = tree_for_kernel(options.tree, kernel.kind)
    sides = [
        vk.read_trees(path, tree, label, **options.pruning()) for path in (rows, columns) if path
    ]
    matrix = kernel(*sides)
    with write_bytes(output) as file:
        np.save(file, matrix)
    say(f"Wrote a {matrix.shape[0]:,} x {matrix.shape[1]:,} {kernel.kind} matrix to {output}.")
