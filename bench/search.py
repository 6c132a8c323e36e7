"""Nearest trees, up to a million, and the command `search`."""

from __future__ import annotations

import os
import statistics
from functools import partial

import verbkern as vk
from bench.inputs import Inputs
from bench.measure import Measure, call, command, heading, python, report, seconds
from bench.scale import recombined

_QUERIES = 9
_INDEX_AND_ASK = (
    "import verbkern as vk; trees = vk.read_trees(sys.argv[1]); "
    "kernel = vk.TreeKernel(sys.argv[2], vectors=vk.load_vectors(sys.argv[3])); "
    "vk.TreeNeighbors(kernel).fit(trees).kneighbors(trees[:1])"
)


def run(inputs: Inputs) -> None:
    heading("Nearest trees, one core")
    real = vk.build_trees(inputs.all_framenet)
    many, queries = recombined(real, 1_000_000), [[tree] for tree in real[:: len(real) // _QUERIES]]

    def median(ask: object) -> Measure:
        assert callable(ask)
        ask(queries[0])  # The first query prepares the index.
        return Measure(statistics.median(seconds(partial(ask, each)) for each in queries[1:]), 0)

    for kind in ("ptk", "sptk"):
        kernel = vk.TreeKernel(kind, vectors=inputs.vectors, n_jobs=1)
        for trees in (real[:1000], many):
            row, nearest = (
                median(kernel.fit(trees).transform),
                median(vk.TreeNeighbors(kernel).fit(trees).kneighbors),
            )
            rate = f"{nearest.seconds / row.seconds:.2f} x its row of the matrix"
            report(f"{kind}, one query, {len(trees):,} trees", nearest, rate)
        whole = python(_INDEX_AND_ASK, inputs.tree_file(many), kind, inputs.vector_file)
        report(f"{kind}, a process that reads, indexes and asks those", whole)
    index = vk.TreeNeighbors(vk.TreeKernel(n_jobs=1), 10).fit(real[:20_000])
    report("kneighbors_graph, 20,000 trees", call(index.kneighbors_graph, 0))

    heading("verbkern search")
    query, vectors = "The judge [ordered] the company to pay.", ("--vectors", inputs.vector_file)
    corpus = inputs.data / "framenet15/train.conllu.gz"
    report(
        "100 sentences of raw text",
        command("search", inputs.text_file(100), query, *vectors, "--json"),
    )
    report(
        "43,971 parsed sentences", command("search", corpus, query, *vectors, "--html", os.devnull)
    )
    report("62,816 trees", command("search", inputs.tree_file(real), real[0], *vectors))
