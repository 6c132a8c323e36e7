"""The kernels on pairs and sequences, beside KeLP's if it is given, with their values checked."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

import verbkern as vk
from bench.inputs import Inputs
from bench.kernels import per_pair
from bench.measure import call, command, heading, report
from bench.peers import kelp_driver
from verbkern.syntax.representation import sequence_tree

_PEER_EXAMPLES = 150
KINDS = ("sum", "product", "crossed-sum", "crossed-product", "preference")


def kernel_named(name: str) -> vk.Kernel:
    """Return the kernel that the KeLP driver knows by this name."""
    if name == "sequence":
        return vk.KernelSum([("words", vk.SequenceKernel(normalize=False, n_jobs=1))], n_jobs=1)
    members = vk.KernelSum([("tree", vk.TreeKernel(n_jobs=1))])
    kind, crossed = name.removeprefix("crossed-").removesuffix("-within"), "crossed" in name
    return vk.PairKernel(members, kind, crossed=crossed, within="within" in name, n_jobs=1)


def run(inputs: Inputs) -> None:
    questions, labels = vk.read_examples(inputs.data / "trec/train.klp.gz")
    trees = [{"tree": each["grct"]} for each in questions]
    words = [str(each["quest"]).replace("(", "[").replace(")", "]").split() for each in questions]
    examples: list[Any] = [
        {"pair": (trees[n], trees[-1 - n]), "words": sequence_tree(words[n])}
        for n in range(len(trees))
    ]
    vk.write_kelp(
        file := inputs.scratch / "pairs.klp", examples[:_PEER_EXAMPLES], labels[:_PEER_EXAMPLES]
    )
    print("\n| ns a pair, one core | 100 | 5,452 | KeLP | ratios | largest difference |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in (*KINDS, "sum-within", "crossed-product-within", "sequence"):
        kernel, peer = kernel_named(name), " | | "
        small, large = (
            per_pair(call(partial(kernel, examples[:n]), 0.5), n) for n in (100, len(examples))
        )
        if inputs.kelp:
            out = inputs.scratch / "values"
            theirs = per_pair(kelp_driver(inputs, "KelpPairs", name, file, out), _PEER_EXAMPLES)
            values = kernel(vk.read_examples(file)[0])[np.tril_indices(_PEER_EXAMPLES)]
            difference = np.max(abs(np.fromfile(out) - values) / np.maximum(abs(values), 1))
            peer = f"{theirs:,.0f} | {theirs / small:.0f}, {theirs / large:.0f} | {difference:.1g}"
            assert difference < 1e-4
        print(f"| {name} | {small:.3g} | {large:.3g} | {peer} |", flush=True)

    heading("Pairs and ranking, as commands")
    for count in (100, len(examples)):
        grouped = [each | {"qid": str(n // 5)} for n, each in enumerate(examples[:count])]
        vk.write_kelp(file, grouped, (labels[:count] == "HUM").astype(int))
        for flags in ([], ["--rank"]):
            words_of = "fit", file, "--view", "tree", *flags, "-o", inputs.scratch / "pairs.vk"
            report(" ".join(["fit", *flags]) + f", {count:,} pairs", command(*words_of))
