"""The command `gram`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbkern as vk
from verbkern.cli.checks import check_output, first_line, only_for
from verbkern.cli.options import KernelOptions, Output, Scheduler, or_standard_input
from verbkern.cli.terminal import say
from verbkern.errors import VerbkernError
from verbkern.formats import suffixes
from verbkern.formats.files import is_stream
from verbkern.syntax.classes import Spellings, label_number


def gram(
    rows: Annotated[
        Path,
        Argument(
            metavar="INPUT",
            callback=or_standard_input,
            help="Bracketed trees, CoNLL-U, or a data file.",
        ),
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
    from verbkern.kernels.blocks import connected
    from verbkern.kernels.kinds import tree_for_kernel

    check_output(
        output, suffixes.LIBSVM if libsvm else suffixes.NPY, rows, columns, options.vectors
    )
    only_for("a .npy file", not libsvm, "memory")
    options.check([options.kernel or ("sptk" if options.vectors else "ptk")], label is not None)
    _check_tree_options([first_line(path) for path in (rows, columns) if path], options.tree)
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


def _check_tree_options(first_lines: list[str], tree: str) -> None:
    """Refuse the options for building trees if the inputs already hold finished trees."""
    from verbkern.formats.examples import looks_like_examples

    has_brackets = any(line.startswith("(") for line in first_lines)
    has_conllu = not all(line.startswith("(") or looks_like_examples(line) for line in first_lines)
    only_for("CoNLL-U", has_conllu, "label", "skip_bad")
    only_for("CoNLL-U, or ct on a treebank", has_conllu or (has_brackets and tree == "ct"), "tree")


def _numeric_labels(
    rows: Path, training: Path | None, key: str | None, count: int, skip_bad: bool
) -> list[str]:
    """Return the label of each row for LIBSVM, which takes only numbers.

    Class names are numbered as in the `training` file, if there is one, so that the training and
    test matrices agree. Rows with no labels get 0.
    """
    from verbkern.formats.examples import holds_examples, numbered_labels

    if is_stream(rows):
        raise VerbkernError("--libsvm reads its input twice, so it needs a file and not a pipe")
    if key is None and not holds_examples(rows):
        return ["0"] * count
    found = [
        (vk.read_instances(path, key, skip_bad=skip_bad) if key else vk.read_examples(path))[1]
        for path in filter(None, (rows, training))
    ]
    ours, known = found[0], found[-1]
    if not key and all(label_number(name or "") is not None for name in known):
        return [name or "0" for name in ours]
    spellings = Spellings(filter(None, known))
    return numbered_labels([name and spellings.known(name) for name in ours], known)
