"""KeLP and SVM-Light-TK on the same trees, one core each, with their values checked."""

from __future__ import annotations

import subprocess
from pathlib import Path

import numpy as np

import verbkern as vk
from bench.inputs import Inputs
from bench.kernels import nanoseconds, per_pair
from bench.measure import Measure

_DRIVERS = Path(__file__).with_name("drivers")
# Their time for a pair does not depend on the number of trees, so they get the first few.
_PEER_TREES = 400


def _timed(*command: object) -> Measure:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    return Measure(float(done.stdout.split()[-1]), 0)


def _kelp(inputs: Inputs, kind: str, trees: list[vk.Tree], out: Path) -> Measure:
    if not (words := inputs.scratch / "wordspace.txt").exists():
        vk.save_vectors(inputs.vectors, words, word_space=True)
    return kelp_driver(inputs, "KelpGram", kind, inputs.tree_file(trees), words, out)


def kelp_driver(inputs: Inputs, name: str, *arguments: object) -> Measure:
    return _timed("java", "-cp", f"{inputs.kelp}/*", _DRIVERS / f"{name}.java", *arguments)


def _svm_light_tk(inputs: Inputs, kind: str, trees: list[vk.Tree], out: Path) -> Measure:
    assert inputs.svm_light_tk is not None
    driver, library = inputs.scratch / "svm_light_gram", inputs.svm_light_tk.resolve()
    if not driver.exists():
        sources = _DRIVERS / "svm_light_gram.c", library
        subprocess.run(
            ["cc", "-O3", "-fPIC", "-w", "-I", library.parent, *sources, "-lm", "-o", driver],
            check=True,
        )
    number = {"st": 0, "sst": 1, "ptk": 3}[kind]
    data = inputs.scratch / "trees.dat"
    vk.write_svm_light(data, [{"tree": tree} for tree in trees], [1] * len(trees))
    return _timed(driver, number, len(trees), data, out)


def run(inputs: Inputs) -> None:
    peers = [("KeLP", _kelp, kind) for kind in ("sptk", "ptk", "sst") if inputs.kelp]
    peers += [
        ("SVM-Light-TK", _svm_light_tk, kind) for kind in ("ptk", "sst") if inputs.svm_light_tk
    ]
    if not peers:
        return
    print("\n| kernel | peer | its ns a pair | ratios: a pair, 100, 1,000, 10,000 | difference |")
    print("|---|---|--:|--:|--:|")
    for shape in ("lct", "grct"):
        trees, out = inputs.unmarked(shape), inputs.scratch / "values"
        for peer, run_peer, kind in peers:
            kernel = vk.TreeKernel(
                kind, vectors=inputs.vectors, threshold=0, normalize=False, n_jobs=1
            )
            theirs = per_pair(run_peer(inputs, kind, trees[:_PEER_TREES], out), _PEER_TREES)
            values = kernel(trees[:_PEER_TREES])[np.tril_indices(_PEER_TREES)]
            difference = np.max(abs(np.fromfile(out) - values) / np.maximum(values, 1e-3))
            ratios = (theirs / nanoseconds(kernel, trees, n) for n in (1, 100, 1_000, len(trees)))
            listed = ", ".join(f"{r:,.0f}" if r > 10 else f"{r:.2g}" for r in ratios)
            cells = f"{theirs:,.0f} | {listed} | {difference:.1g}"
            print(f"| {kind}, {shape.upper()} | {peer} | {cells} |", flush=True)
            # SVM-Light-TK's PTK leaves out subsequences of more than five children.
            assert difference < (0.02 if (peer, kind) == ("SVM-Light-TK", "ptk") else 1e-4)
