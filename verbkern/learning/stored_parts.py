"""The parts that models share, into an archive and back with every index checked."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from verbkern.kernels.contextual import ContextualTree
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning.archive import Archive, require
from verbkern.learning.svm import Machine
from verbkern.lexical.contexts import WORD_WIDTH
from verbkern.lexical.vectors import WordVectors
from verbkern.syntax.adapters import as_tree
from verbkern.syntax.forest import Forest, starts
from verbkern.syntax.labels import is_lexical
from verbkern.syntax.tree import Tree


def store_kernel(kernel: TreeKernel) -> Archive:
    settings = kernel.get_params()
    del settings["vectors"], settings["n_jobs"]  # threads belong to the machine, not the model
    if kernel.kind != "sptk" or kernel.vectors is None:
        return Archive({"settings": settings}, {})
    header = {"settings": settings, "words": kernel.vectors.words}
    return Archive(header, {"vectors": kernel.vectors.matrix, "word_rows": kernel.vectors.rows})


def restore_kernel(archive: Archive, n_jobs: int) -> TreeKernel:
    kernel = TreeKernel(**archive.header["settings"], n_jobs=n_jobs)
    if kernel.kind == "sptk":
        matrix = archive.array("vectors", np.float32, ndim=2)
        kernel.vectors = WordVectors(
            archive.strings("words"), matrix, archive.array("word_rows", np.int64)
        )
    kernel.rule()
    return kernel


def store_trees(trees: Sequence[Tree]) -> Archive:
    forest = Forest.from_trees(trees)
    arrays = {"label": forest.label, "arity": forest.arity, "tree_start": forest.tree_start}
    return Archive({"labels": forest.names}, arrays)


def restore_trees(archive: Archive) -> list[Tree]:
    forest = Forest(
        archive.strings("labels"),
        archive.array("label", np.int32),
        archive.array("arity", np.int32),
        archive.array("tree_start", np.int64),
    )
    require(forest.is_well_formed(), "its trees are malformed")
    return forest.trees()


def store_examples(
    examples: Sequence[Mapping[str, Any]], views: Sequence[str], names: Sequence[str] = ()
) -> Archive:
    """Store some views of the examples, each as a column of its own kind. `names` are texts."""
    parts = {}
    for view in views if examples else ():
        column: list[Any] = [example.get(view) for example in examples]
        first = next((each for each in column if each is not None), None)
        if isinstance(first, str) and view in names:
            kind, part = "names", Archive({"names": column}, {})
        elif isinstance(first, Mapping):
            kind, part = "features", Archive({"features": [each or {} for each in column]}, {})
        elif isinstance(first, np.ndarray) or type(first) is list:
            vectors = np.array([np.zeros_like(first) if each is None else each for each in column])
            kind, part = (
                "vectors",
                Archive(
                    {},
                    {"vectors": vectors if vectors.dtype == np.float16 else vectors.astype(float)},
                ),
            )
        elif isinstance(first, ContextualTree):
            kind, part = "contextual trees", store_trees([each.tree for each in column])
            vectors = np.concatenate([each.vectors for each in column], dtype=np.float16)
            part = Archive(part.header, {**part.arrays, "vectors": vectors})
        else:
            kind, part = "trees", store_trees(list(map(as_tree, column)))
        parts[view] = Archive(part.header | {"kind": kind}, part.arrays)
    return Archive({}, {}).with_parts(parts)


def _restore_column(part: Archive) -> Sequence[Any]:
    if part.header["kind"] == "names":
        return part.strings("names")
    if part.header["kind"] == "trees":
        return restore_trees(part)
    if part.header["kind"] == "features":
        return [
            {name: float(value) for name, value in each.items()} for each in part.header["features"]
        ]
    vectors = part.array(
        "vectors", np.float16 if part.arrays["vectors"].itemsize == 2 else float, 2
    )
    if part.header["kind"] == "vectors":
        return list(vectors)
    trees = restore_trees(part)
    ends = np.cumsum([sum(map(is_lexical, tree.labels)) for tree in trees])
    require(
        ends[-1] == len(vectors) and vectors.shape[1] == WORD_WIDTH, "some words lack their vectors"
    )
    return list(map(ContextualTree, trees, np.split(vectors, ends[:-1])))


def restore_examples(archive: Archive) -> list[dict[str, Any]]:
    columns = [_restore_column(archive.part(view)) for view in archive.header]
    return [dict(zip(archive.header, row, strict=True)) for row in zip(*columns, strict=True)]


def store_machines(machines: Mapping[str, Machine]) -> Archive:
    """JSON has no infinity, so a class that can never win has the bias null."""
    parts = [Machine.constant(0), *machines.values()]
    biases = {name: m.bias if math.isfinite(m.bias) else None for name, m in machines.items()}
    arrays = {
        "support": np.concatenate([machine.support for machine in parts]),
        "weights": np.concatenate([machine.weights for machine in parts]),
        "support_start": starts(np.array([len(m.support) for m in machines.values()], np.int64)),
    }
    return Archive({"biases": biases}, arrays)


def restore_machines(archive: Archive, example_count: int) -> dict[str, Machine]:
    support, weights = archive.array("support", np.int64), archive.array("weights", np.float64)
    start, biases = archive.array("support_start", np.int64), archive.header["biases"]
    require(start[0] == 0 and start[-1] == len(support) == len(weights), "its SVMs are cut short")
    require((np.diff(start) >= 0).all(), "its SVMs overlap")
    require(((support >= 0) & (support < example_count)).all(), "a support vector is missing")
    require(all(bias is None or math.isfinite(bias) for bias in biases.values()), "a bad bias")
    return {
        name: Machine(
            support[first:stop], weights[first:stop], -math.inf if bias is None else float(bias)
        )
        for (name, bias), first, stop in zip(biases.items(), start[:-1], start[1:], strict=True)
    }
