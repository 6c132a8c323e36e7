"""The exact SVM's working set, beside scikit-learn's solver on the whole matrix."""

from __future__ import annotations

import random
from collections import Counter
from functools import partial
from unittest.mock import patch

import numpy as np
from sklearn.svm import SVC

import verbkern as vk
from bench.inputs import Inputs
from bench.measure import call, command, heading, report


def _whole(trees: list[vk.Tree], labels: np.ndarray) -> list[SVC]:
    gram, names = vk.TreeKernel()(trees).astype(float), sorted(set(labels))
    return [
        SVC(C=10, kernel="precomputed").fit(gram, labels == n) for n in names[len(names) == 2 :]
    ]


def _usual_senses(inputs: Inputs) -> list[tuple[vk.Tree, bool]]:
    """Label the predicates of FrameNet and EWT by whether they have their word's usual sense."""
    labelled = []
    for corpus, key, parts in (
        ("framenet15", "Frame", ("train", "test")),
        ("propbank-ewt", "Roleset", ("train",)),
    ):
        read = (
            vk.read_instances(inputs.data / corpus / f"{part}.conllu.gz", key) for part in parts
        )
        instances, senses = zip(
            *(pair for each in read for pair in zip(*each, strict=True)), strict=True
        )
        counts = Counter(zip((each.lemma for each in instances), senses, strict=True))
        usual = dict(pair for pair, _ in reversed(counts.most_common()))
        is_usual = (
            usual[each.lemma] == sense for each, sense in zip(instances, senses, strict=True)
        )
        labelled += zip(vk.build_trees(instances), is_usual, strict=True)
    return random.Random(0).sample(labelled, len(labelled))


def run(inputs: Inputs) -> None:
    heading("Exact SVMs, PTK on LCT")
    trees, usual = map(list, zip(*_usual_senses(inputs), strict=True))
    verbs, frames = inputs.framenet
    chosen = np.random.default_rng(0).permutation(len(verbs))[:11_000]
    common = np.isin(frames[chosen], [name for name, _ in Counter(frames).most_common(7)])
    tasks = {
        "usual sense": (trees[:11_000], np.array(usual[:11_000])),
        "8 classes": (
            vk.build_trees(verbs[n] for n in chosen),
            np.where(common, frames[chosen], "other"),
        ),
    }
    for name, (X, y) in tasks.items():
        train, model = (X[:10_000], y[:10_000]), vk.TreeClassifier()
        whole, ours = call(partial(_whole, *train), 0), call(partial(model.fit, *train), 0)
        gram = vk.TreeKernel()(X[10_000:], train[0])
        expected = np.array([each.decision_function(gram) for each in _whole(*train)]).T.squeeze()
        difference = abs(model.decision_function(X[10_000:]) - expected).max()
        report(f"10,000 trees, {name}, the whole matrix", whole)
        with patch("verbkern.svm.classifier._HELD_OUT", 0):
            alone = call(partial(vk.TreeClassifier().fit, *train), 0)
        report("The working set", alone, f"{alone.seconds / whole.seconds:.2f} x as long")
        report(
            "TreeClassifier, with its calibration",
            ours,
            f"{ours.seconds / whole.seconds:.2f} x as long, margins within {difference:.1g}",
        )

    count, file = 100_000, inputs.scratch / "usual.klp"
    vk.write_kelp(file, ({"tree": tree} for tree in trees[:count]), usual[:count])
    settings = "--mu", 0.4, "--leaf-weight", 1
    fitting = command("fit", file, *settings, "-o", saved := inputs.scratch / "usual.vk")
    model = vk.load_model(saved)
    accuracy = model.score(
        [{"tree": tree} for tree in trees[count:]], list(map(str, usual[count:]))
    )
    report(
        f"verbkern fit, {count:,} trees",
        fitting,
        f"{len(model.support_.examples):,} support vectors, {accuracy:.1%} right",
    )
