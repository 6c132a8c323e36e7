"""The parts that models share, into an archive and back with every index checked."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning.archive import Archive, require
from verbkern.learning.svm import Machine
from verbkern.lexical.vectors import WordVectors
from verbkern.syntax.forest import Forest, starts
from verbkern.syntax.tree import Tree


def join(*parts: Archive) -> Archive:
    return Archive(
        {key: value for part in parts for key, value in part.header.items()},
        {key: value for part in parts for key, value in part.arrays.items()},
    )


def store_kernel(kernel: TreeKernel) -> Archive:
    settings = kernel.get_params()
    del settings["vectors"], settings["n_jobs"]  # threads belong to the machine, not the model
    if kernel.kind != "sptk" or kernel.vectors is None:
        return Archive({"kernel": settings}, {})
    header = {"kernel": settings, "words": kernel.vectors.words}
    return Archive(header, {"vectors": kernel.vectors.matrix, "word_rows": kernel.vectors.rows})


def restore_kernel(archive: Archive) -> TreeKernel:
    kernel = TreeKernel(**archive.header["kernel"])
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
        name: Machine(support[first:stop], weights[first:stop], -math.inf if bias is None else bias)
        for (name, bias), first, stop in zip(biases.items(), start[:-1], start[1:], strict=True)
    }
