"""The figures of docs/accuracy.md: `python -m bench.accuracy DATA WORK_FOLDER`."""

from __future__ import annotations

import sys
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

import verbkern as vk
from verbkern.formats.targets import lexical_unit
from verbkern.verbs.base import default_kernel

Data = tuple[list[vk.Instance], np.ndarray]
SYSTEMS: dict[str, dict[str, Any]] = {
    "the paper's model": {"paper": True},
    "default": {},
    "default, Nyström with 300 landmarks": {"nystrom": 300},
    "encoder and trees": {"encoder": "default"},
    "encoder alone": {"encoder": "default", "tree_share": 0},
}
_EXEMPLARS_A_SENSE = 10


def classifier(vectors: vk.WordVectors, **settings: Any) -> vk.VerbClassifier:
    return vk.VerbClassifier(default_kernel(vectors), **settings)


def compare_systems(title: str, train: Data, test: Data, work: Path, **shared: Any) -> None:
    print(f"\n| {title} | accuracy | ambiguous | baseline | calibration error | MB |")
    answers = {}
    for name, settings in SYSTEMS.items():
        model = classifier(**shared, **settings).fit(*train)
        model.save(work / "model.vk")
        result, answers[name] = vk.evaluate(model, *test), model.predict(test[0])
        shares = (
            result.accuracy,
            result.ambiguous_accuracy,
            result.baseline_accuracy,
            result.calibration_error,
        )
        cells = " | ".join(f"{100 * (share or 0):.2f}" for share in shares)
        print(f"| {name} | {cells} | {(work / 'model.vk').stat().st_size >> 20} |", flush=True)
    for pair in (("default", "the paper's model"), ("encoder and trees", "encoder alone")):
        print(
            " against ".join(pair),
            f"p = {vk.compare(test[1], *map(answers.get, pair)).p_value:.4f}",
        )


def unseen_verbs(data: Data, **shared: Any) -> None:
    fold = np.array([zlib.crc32(instance.lemma.encode()) % 5 for instance in data[0]])
    rows = []
    for held in range(5):
        train, test = (
            ([data[0][n] for n in np.flatnonzero(part)], data[1][part])
            for part in (fold != held, fold == held)
        )
        result = vk.evaluate(classifier(**shared).fit(*train), *test)
        rows.append(
            (
                result.ambiguous_accuracy,
                result.ambiguous_baseline_accuracy,
                result.ambiguous_instances,
            )
        )
    accuracy, baseline, _ = np.average(rows, axis=0, weights=[row[2] for row in rows])
    print(f"ambiguous verbs held out whole: {accuracy:.2%}, baseline {baseline:.2%}")


def full_text(data: Path, work: Path) -> tuple[Data, Data, dict[str, list[str]]]:
    """Train on the training documents, and on a few exemplars of each ambiguous unit's senses."""
    framenet, listed = vk.FrameNet(), (data / "framenet-fulltext-split.tsv").read_text()
    part_of = {
        name.removesuffix(".xml"): part for part, name in map(str.split, listed.splitlines())
    }
    documents = {sentence.document or "" for sentence in framenet.full_text()}
    sets = {}
    for part in ("train", "dev", "test", "ex"):
        if not (file := work / f"fn17-{part}.conllu").exists():
            chosen = {name for name in documents if part_of.get(name, "train") == part}
            which: dict[str, Any] = {"part": "exemplars"} if part == "ex" else {"documents": chosen}
            vk.import_framenet(framenet, file, pos=None, **which)
        sets[part] = vk.read_instances(file, "Frame")
    lexicon, taken = vk.read_lexicon(str(framenet.folder), units=True), Counter[tuple[str, str]]()
    held = {tuple(each.sentence.forms) for each in sets["dev"][0] + sets["test"][0]}
    instances, labels = sets["train"][0], list(sets["train"][1])
    for number in np.random.default_rng(0).permutation(len(sets["ex"][0])):
        instance, frame = sets["ex"][0][number], sets["ex"][1][number]
        unit = lexical_unit(instance)
        if len(lexicon.get(unit, ())) > 1 and tuple(instance.sentence.forms) not in held:
            taken[unit, frame] += 1
            if taken[unit, frame] <= _EXEMPLARS_A_SENSE:
                instances.append(instance)
                labels.append(frame)
    return (instances, np.array(labels, dtype=object)), sets["test"], lexicon


def main(data: Path, work: Path) -> None:
    work.mkdir(exist_ok=True)
    vectors = vk.load_vectors(data / "lsa250.txt.gz")
    for corpus, key, source in (
        ("framenet15", "Frame", data / "framenet15/lexicon.tsv"),
        ("verbnet-ewt", "VerbNet", str(vk.VerbNet().folder)),
    ):
        train, test = (
            vk.read_instances(data / corpus / f"{part}.conllu.gz", key)
            for part in ("train", "test")
        )
        compare_systems(corpus, train, test, work, vectors=vectors, lexicon=vk.read_lexicon(source))
        unseen_verbs(test, vectors=vectors, lexicon=vk.read_lexicon(source))
    train, test, lexicon = full_text(data, work)
    compare_systems(
        "FrameNet 1.7 full text", train, test, work, vectors=vectors, lexicon=lexicon, units=True
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
