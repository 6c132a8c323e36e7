"""`gram` and `lsa`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbkern as vk
from verbkern.cli.options import KernelOptions, Output, Seed, with_option_groups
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


def lsa(
    corpus: Annotated[list[Path], Argument(help="CoNLL-U files.")],
    output: Output,
    dimensions: Annotated[int, Option(help="The length of a vector.")] = 250,
    vocabulary: Annotated[int, Option(help="How many words, most frequent first.")] = 20_000,
    window: Annotated[int, Option(help="The neighbours counted on each side.")] = 3,
    seed: Seed = 0,
) -> None:
    """Learn LSA word vectors from a corpus, and write them as word2vec text."""
    from verbkern.formats.conllu_reader import iter_sentences

    check_output(output, *corpus)
    sentences = (sentence for path in corpus for sentence in iter_sentences(path))
    vectors = vk.learn_lsa(
        sentences, dimensions=dimensions, vocabulary=vocabulary, window=window, seed=seed
    )
    vk.save_vectors(vectors, output)
    say(f"Wrote {len(vectors):,} vectors of {vectors.matrix.shape[1]} dimensions to {output}.")
