"""Beyond memory: a Gram file of all FrameNet's trees, Dask, and Nyström on a million trees."""

from __future__ import annotations

import random
from functools import partial

import joblib
import numpy as np

import verbkern as vk
from bench.inputs import Inputs
from bench.measure import call, command, heading, report


def recombined(trees: list[vk.Tree], count: int) -> list[vk.Tree]:
    """Join the first half of one tree's children with the second half of another's."""
    rng, parts = random.Random(0), [(tree.label, tree.children) for tree in trees]
    pairs = ((rng.choice(parts), rng.choice(parts)[1]) for _ in range(count))
    return [
        vk.Tree(label, ours[: len(ours) // 2] + theirs[len(theirs) // 2 :])
        for (label, ours), theirs in pairs
    ]


def run(inputs: Inputs) -> None:
    from distributed import Client, LocalCluster

    heading("At scale, SPTK on LCT")
    trees = vk.build_trees(inputs.framenet[0]) + vk.read_trees(
        inputs.data / "framenet15/test.conllu.gz", label="Frame"
    )
    kernel, out = vk.TreeKernel("sptk", vectors=inputs.vectors), inputs.scratch / "K.npy"
    in_memory = call(partial(kernel, trees[:20_000]), 0)
    report("20,000 trees in memory", in_memory)
    written = command("gram", inputs.tree_file(trees), "--vectors", inputs.vector_file, "-o", out)
    share = in_memory.seconds / written.seconds * (len(trees) / 20_000) ** 2
    report(
        f"verbkern gram, {len(trees):,} trees, {out.stat().st_size / 1e9:.1f} GB",
        written,
        f"{share:.0%} of that rate",
    )
    out.unlink()

    cases = {
        "20,000 pruned trees": trees[:20_000],
        "10,000 whole sentences": vk.build_trees(
            each.sentence for each in inputs.framenet[0][:10_000]
        ),
    }
    alone: dict[str, float] = {}
    for workers in (1, 2):
        local = LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )
        with local, Client(local), joblib.parallel_config(backend="dask"):
            kernel(trees[:6000])  # the workers import and load the engine
            for name, chosen in cases.items():
                measure = call(partial(kernel, chosen), 0, 1)
                rate = (
                    f"{alone.setdefault(name, measure.seconds) / measure.seconds:.2f} x one worker"
                )
                report(f"{name}, {workers} Dask worker(s)", measure, rate)

    many = recombined(trees, 1_000_000)
    labels = np.array([tree.size % 2 for tree in many])
    for count in (100_000, 1_000_000):
        measure = call(
            partial(vk.TreeClassifier(kernel, nystrom=300).fit, many[:count], labels[:count]), 0, 1
        )
        report(
            f"Nyström, 300 landmarks, {count:,} trees",
            measure,
            f"{1e6 * measure.seconds / count:.0f} µs a tree",
        )
