"""`gram`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbkern as vk
from verbkern.cli.checks import check_output
from verbkern.cli.option_groups import KernelOptions, with_option_groups
from verbkern.cli.options import Output, Scheduler
from verbkern.cli.terminal import say
from verbkern.errors import VerbkernError
from verbkern.syntax.representation import tree_for_kernel


@with_option_groups
def gram(
    rows: Annotated[
        Path, Argument(metavar="INPUT", help="Bracketed trees, CoNLL-U, or a data file.")
    ],
    columns: Annotated[
        Path | None, Argument(metavar="[INPUT2]", help="The columns, if not INPUT again.")
    ] = None,
    *,
    output: Output,
    label: Annotated[
        str | None, Option(metavar="KEY", help="A tree for each target with this MISC key.")
    ] = None,
    view: Annotated[
        str | None, Option(metavar="NAME", help="The tree of a KeLP or SVM-Light-TK file.")
    ] = None,
    memory: Annotated[str, Option(help="Beyond the trees, use about this much.")] = "1G",
    libsvm: Annotated[
        bool, Option("--libsvm", help="Write LIBSVM's precomputed-kernel text, from memory.")
    ] = False,
    scheduler: Scheduler = None,
    options: KernelOptions,
) -> None:
    """Write the Gram matrix of some trees as a NumPy .npy file. A large one resumes if stopped."""
    from verbkern.kernels.cluster import connected

    check_output(output, rows, columns, options.vectors)
    if not (size := re.fullmatch(r"(\d+(?:\.\d+)?) ?([kmgt])i?b?", memory.lower())):
        raise VerbkernError(f"--memory takes a size such as 500M or 2G, not {memory!r}")
    kernel = options.tree_kernel()
    tree = tree_for_kernel(options.tree, kernel.kind)

    def read(path: Path) -> "list[vk.Tree]":
        return vk.read_trees(
            path, tree, label, view=view, skip_bad=options.skip_bad, **options.pruning()
        )

    X, Y = read(rows), read(columns) if columns else None
    with connected(scheduler):
        if libsvm:
            vk.write_libsvm(
                output,
                kernel(X, Y),
                _numeric_labels(rows, columns, label, len(X), options.skip_bad),
            )
        else:
            vk.write_gram(
                kernel, X, Y, output, float(size[1]) * 1024 ** (1 + "kmgt".index(size[2]))
            )
    say(f"Wrote a {len(X):,} x {len(Y or X):,} {kernel.kind} matrix to {output}.")


def _numeric_labels(
    rows: Path, training: Path | None, key: str | None, count: int, skip_bad: bool
) -> list[str]:
    from verbkern.formats.examples import holds_examples
    from verbkern.formats.libsvm import numbered_labels
    from verbkern.formats.views import is_number

    if key is None and not holds_examples(rows):
        return ["0"] * count
    found = [
        (vk.read_instances(path, key, skip_bad=skip_bad) if key else vk.read_examples(path))[1]
        for path in filter(None, (rows, training))
    ]
    ours, known = found[0], found[-1]
    if not key and all(is_number(name or "") for name in known):
        return [name or "0" for name in ours]
    return numbered_labels(ours, known)
