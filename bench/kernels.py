"""Gram matrices: every kernel, shape and size, on one thread and on all."""

from __future__ import annotations

import os
import statistics
import warnings
from functools import partial

import verbkern as vk
from bench.inputs import Inputs
from bench.measure import Measure, call, command, heading, report, seconds


def per_pair(measure: Measure, count: int) -> float:
    """Return nanoseconds for each unordered pair."""
    return 2e9 * measure.seconds / (count * (count + 1))


def nanoseconds(kernel: vk.Kernel, trees: list[vk.Tree], count: int) -> float:
    """Return the time for a pair in a matrix of `count` trees, or for 1, in a call on one pair.

    Small sizes take the median over other trees each time, so that no cache helps.
    """
    if count == 1:
        pairs = (partial(kernel, trees[n : n + 1], trees[n + 1 : n + 2]) for n in range(500))
        return 1e9 * statistics.median(map(seconds, pairs))
    if 3 * count > len(trees):
        return per_pair(call(partial(kernel, trees[:count]), 1, 3), count)
    parts = [trees[first : first + count] for first in range(0, len(trees) - count + 1, count)][:9]
    return per_pair(
        Measure(statistics.median(seconds(partial(kernel, p)) for p in parts), 0), count
    )


def run(inputs: Inputs) -> None:
    def kernel(kind: str, jobs: int = 1) -> vk.TreeKernel:
        return vk.TreeKernel(kind, vectors=inputs.vectors, n_jobs=jobs)

    warnings.simplefilter("ignore", vk.VerbkernWarning)  # Python's trees have no words for SPTK.
    shapes = inputs.shapes()
    print(
        "\n| ns a pair, one core, normalised | trees | nodes | st | sst | ptk | sptk | sk | bow |"
    )
    print("|---|" + "--:|" * 8)
    for name, everything in shapes.items():
        for count in dict.fromkeys([100, 2000, min(len(everything), 10_000)]):
            trees = everything[:count]
            kinds = ("st", "sst", "ptk", "sptk", *(("sk", "bow") if count <= 2000 else ()))
            times = [f"{nanoseconds(kernel(kind), everything, count):.3g}" for kind in kinds]
            nodes = sum(tree.size for tree in trees) / count
            print(
                f"| {name} | {count:,} | {nodes:.0f} | {' | '.join([*times, '', ''][:6])} |",
                flush=True,
            )

    heading(f"{os.cpu_count()} threads")
    for name, count in (
        ("FrameNet LCT", 2000),
        ("FrameNet GRCT", 2000),
        ("treebank CT", 2000),
        ("FrameNet GRCT", 10_000),
    ):
        for kind in ("sst", "ptk", "sptk"):
            one, many = (
                call(partial(kernel(kind, jobs), shapes[name][:count]), 1, 3) for jobs in (1, -1)
            )
            report(
                f"{kind}, {count:,} {name}", many, f"{one.seconds / many.seconds:.2f} x one thread"
            )

    heading("SPTK on LCT")
    trees = shapes["FrameNet LCT"]
    report("1 x 20,000", call(partial(kernel("sptk"), trees[:1], trees)))
    report("1 x 20,000 fitted trees", call(partial(kernel("sptk").fit(trees).transform, trees[:1])))
    for count in (100, 2000, 20_000):
        files = inputs.tree_file(trees[:count]), "--vectors", inputs.vector_file
        report(
            f"verbkern gram, {count:,} trees",
            command("gram", *files, "-o", inputs.scratch / "K.npy"),
        )
    for times in (1, 10):
        respelt, vectors = inputs.with_more_words(trees[:10_000], times)
        measure = call(partial(vk.TreeKernel("sptk", vectors=vectors, n_jobs=1), respelt))
        report(
            f"10,000 trees, {len(vectors):,} words",
            measure,
            f"{per_pair(measure, 10_000):.3g} ns a pair",
        )
    for times in (1, 10):
        measure = call(partial(kernel("sptk"), trees * times, trees[:1000]))
        report(
            f"{20_000 * times:,} x 1,000", measure, f"{50 * measure.seconds / times:.3g} ns a value"
        )
