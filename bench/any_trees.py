"""The accuracies in docs/any-trees.md and docs/pairs.md: `python -m bench.any_trees DATA`."""

from __future__ import annotations

import sys
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from nltk.corpus import rte
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

import verbkern as vk

_CONTENT = ("::n", "::v", "::j", "::r", "::c")


def held_out_accuracy(gram: np.ndarray, labels: np.ndarray, C: float) -> float:
    """Cross-validate over five folds of the training data, on one Gram matrix."""
    svm = OneVsRestClassifier(SVC(C=C, kernel="precomputed"))
    return float(cross_val_score(svm, gram.astype(float), labels, cv=5).mean())


def questions(data: Path, vectors: vk.WordVectors) -> None:
    """Score KeLP's settings on TREC, and then the best kernel with a compositional tree."""
    (train, labels), test = (vk.read_examples(data / f"trec/{n}.klp.gz") for n in ("train", "test"))

    def tested(name: str, parts: list[Any]) -> None:
        model = vk.TreeClassifier(vk.KernelSum(parts), C=3, balanced=True).fit(train, labels)
        print(f"TREC, {name}: {model.score(test[0], test[1].astype(str)):.1%}", flush=True)

    def smoothed(lam: float, mu: float, leaf_weight: float) -> vk.TreeKernel:
        return vk.TreeKernel("sptk", vectors=vectors, lam=lam, mu=mu, leaf_weight=leaf_weight)

    exact, lexical = (
        ("grct", vk.TreeKernel("ptk", leaf_weight=5)),
        ("lct", smoothed(0.25, 0.9, 0.05)),
    )
    tested("SST", [("grct", vk.TreeKernel("sst", count_leaves=True))])
    tested("PTK", [exact])
    tested("SPTK", [lexical])
    tested("SPTK + PTK", [lexical, exact])

    def judged(parts: list[Any]) -> float:
        accuracy = held_out_accuracy(vk.KernelSum(parts)(train), labels.astype(str), 3)
        print(
            f"  {accuracy:.2%}",
            [(view, k.lam, k.mu, k.leaf_weight) for view, k in parts],
            flush=True,
        )
        return accuracy

    grid = product(("clct", "cgrct"), ((0.4, 0.4), (0.25, 0.9)), (0.2, 1, 5))
    best = max(([(view, smoothed(*decays, weight))] for view, decays, weight in grid), key=judged)
    tested("the best compositional tree", best)
    tested(
        "its best sum", max([[*best, exact], [*best, lexical], [*best, lexical, exact]], key=judged)
    )


def _entailments(part: str) -> tuple[list[dict[str, Any]], np.ndarray]:
    """Parse RTE 1 to 3. The sentences of a text hang from one root."""
    pairs = rte.pairs([f"rte{n}_{part}.xml" for n in (1, 2, 3)])
    examples = []
    for pair in pairs:
        sides = vk.parse(pair.text), vk.parse(pair.hyp)
        trees = [vk.Tree("TEXT", vk.build_trees(each, "grct")) for each in sides]
        text, hypothesis = (
            {w[:-3] for s in each for w in s.words() if w.endswith(_CONTENT)} for each in sides
        )
        overlap = np.array([len(text & hypothesis) / max(len(hypothesis), 1)])
        examples.append(
            {"plain": tuple(trees), "marked": vk.mark_shared(*trees), "overlap": overlap}
        )
    return examples, np.array([pair.value for pair in pairs])


def entailment() -> None:
    """Choose C and the kernel on the three development sets, train there, and score the tests."""
    (train, labels), (test, gold) = _entailments("dev"), _entailments("test")
    shares = [[each["overlap"] for each in part] for part in (train, test)]
    accuracy = LogisticRegression().fit(shares[0], labels).score(shares[1], gold)
    print(f"RTE, {len(train):,} and {len(test):,} pairs, word overlap alone: {accuracy:.1%}")
    overlap = ("overlap", vk.VectorKernel("rbf", gamma=2))
    choices: dict[str, list[list[Any]]] = {
        "plain trees": [[("plain", vk.PairKernel(kind=kind))] for kind in ("sum", "product")],
        "marked trees": [[("marked", vk.PairKernel(kind=kind))] for kind in ("sum", "product")],
        "marked trees and overlap": [
            [("marked", vk.PairKernel(kind=kind), weight), overlap]
            for kind, weight in product(("sum", "product"), (0.3, 1))
        ],
    }
    for name, candidates in choices.items():
        grams = [vk.KernelSum(parts)(train) for parts in candidates]
        grid = product(range(len(grams)), (0.3, 1, 3))
        chosen, C = max(grid, key=lambda each: held_out_accuracy(grams[each[0]], labels, each[1]))
        model = vk.TreeClassifier(vk.KernelSum(candidates[chosen]), C=C).fit(train, labels)
        print(
            f"RTE, {name}: {model.score(test, gold):.1%}, C = {C}, {candidates[chosen]}", flush=True
        )


if __name__ == "__main__":
    entailment()
    questions(Path(sys.argv[1]), vk.load_vectors("en_core_web_lg"))
