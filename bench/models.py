"""Fitting, predicting and reading, through the commands and through Python."""

from __future__ import annotations

import os
import statistics
from collections import defaultdict
from functools import partial
from itertools import product

from threadpoolctl import threadpool_limits

import verbkern as vk
from bench.inputs import Inputs
from bench.measure import Measure, call, command, heading, plain_spacy, python, report
from verbkern import sample

# Predicts a number of random instances, one at a time.
_CREEP = (
    "import random, verbkern as vk; model = vk.load_model(sys.argv[1]); "
    "X = random.Random(0).sample(vk.read_instances(sys.argv[2], 'Frame')[0], int(sys.argv[3])); "
    "[model.predict([x]) for x in X]"
)


def fitted_file(inputs: Inputs, env: dict[str, str] | None = None) -> tuple[str, Measure]:
    folder, model = inputs.data / "framenet15", str(inputs.scratch / "framenet.vk")
    options = (
        "--label",
        "Frame",
        "--lexicon",
        folder / "lexicon.tsv",
        "--vectors",
        inputs.vector_file,
    )
    return model, command("fit", folder / "train.conllu.gz", *options, "-o", model, env=env)


def run(inputs: Inputs) -> None:
    test, ewt = inputs.data / "framenet15/test.conllu.gz", inputs.data / "verbnet-ewt"
    heading("Classifier")
    file, fitting = fitted_file(inputs)
    report("verbkern fit, FrameNet", fitting)
    report("verbkern evaluate, FrameNet", command("evaluate", file, test))
    report(
        "verbkern predict, FrameNet", command("predict", file, test, "-o", inputs.scratch / "out")
    )
    options = ewt / "train.conllu.gz", "--label", "VerbNet", "-o", inputs.scratch / "ewt.vk"
    report("verbkern fit, EWT", command("fit", *options, "--vectors", inputs.vector_file))
    report("verbkern fit, EWT, learning LSA", command("fit", *options))
    for count in (1, 2_000, 8_000):
        report(f"{count:,} calls of predict([x]), as a process", python(_CREEP, file, test, count))
    report("load_model", call(partial(vk.load_model, file)))
    model, (instances, _) = vk.load_model(file), vk.read_instances(test, "Frame")
    report("model.fit, FrameNet", call(partial(vk.load_model(file).fit, *inputs.framenet)))

    machines = model.support_.functions
    largest = sorted(machines, key=lambda name: -len(machines[name].support))[:10]
    slowest = max(call(partial(model.fragments, name), 0) for name in largest)
    report(
        "model.fragments, slowest of the 10 largest classes",
        slowest,
        f"{slowest.seconds / fitting.seconds:.0%} of fit",
    )
    ambiguous = [each for each in instances if model.inventory_.is_ambiguous(each.lemma)][:100]
    explaining = statistics.median(
        call(partial(model.explain, each), 0, 1).seconds for each in ambiguous[:21]
    )
    report("model.explain (median)", Measure(explaining, 0))

    with threadpool_limits(1):
        _beside_spacy(vk.load_model(file, n_jobs=1), instances, ambiguous)


def _beside_spacy(
    model: vk.VerbClassifier, instances: list[vk.Instance], ambiguous: list[vk.Instance]
) -> None:
    nlp, texts = plain_spacy(), [each.sentence.text() for each in instances[:3000]]
    parsing = call(lambda: list(nlp.pipe(texts))).seconds / len(texts)
    bulk = call(partial(model.predict, instances))
    rate = f"{parsing * len(instances) / bulk.seconds:.0f} x spaCy's parsing"
    report(f"model.predict, {len(instances):,} verbs, one core", bulk, rate)
    for each in ambiguous:  # plans each class's support once
        model.predict([each])
    ours = statistics.median(
        call(partial(model.predict, [each]), 0, 1).seconds for each in ambiguous
    )
    theirs = statistics.median(
        call(partial(nlp, e.sentence.text()), 0, 1).seconds for e in ambiguous
    )
    report(
        "model.predict, one ambiguous verb (median)",
        Measure(ours, 0),
        f"{theirs / ours:.1f} x spaCy's parsing",
    )


def run_reading(inputs: Inputs) -> None:
    heading("Reading and importing")
    train, out = inputs.data / "framenet15/train.conllu.gz", inputs.scratch / "out"
    reading = call(partial(vk.read_instances, train, "Frame"))
    tokens = sum(len(each.sentence.forms) for each in inputs.framenet[0])
    report("read_instances, FrameNet", reading, f"{tokens / reading.seconds:,.0f} tokens a second")
    report("build_trees, FrameNet", call(partial(vk.build_trees, inputs.framenet[0])))
    report("read_trees, 10,000 bracketed", call(partial(inputs.unmarked, "lct")))
    report("load_vectors, 20,000 x 250", call(partial(vk.load_vectors, inputs.vector_file)))
    report(f"verbkern lsa, {tokens:,} tokens", command("lsa", train, "-o", out))
    columns = inputs.data / "up-ewt/dev.conllu.gz"
    report(
        "verbkern import propbank, Universal PropBank",
        command("import", "propbank", columns, "-o", out),
    )
    report("verbkern import propbank, treebank sample", command("import", "propbank", "-o", out))
    full_text = "import", "framenet", "--part", "fulltext", "-o", out
    report("verbkern import framenet, full text", command(*full_text))


def run_start(inputs: Inputs) -> None:
    heading("Starting")
    floor = min(python("import numba, sklearn.svm") for _ in range(3))
    report("import numba, sklearn.svm", floor)
    report("import verbkern", python("import verbkern"))
    report("verbkern --help", command("--help"))
    cases = {
        "demo": ("demo",),
        "gram, 10,000 trees": ("gram", inputs.data / "trees/framenet-lct.txt.gz", "-o", os.devnull),
        "fit, the sample": ("fit", sample.TRAIN, "--label", sample.LABEL, "-o", os.devnull),
    }
    for name, arguments in cases.items():
        env = os.environ | {"NUMBA_CACHE_DIR": str(inputs.scratch / name)}
        for start in ("first run", "second run"):
            measure = command(*arguments, env=env)
            report(
                f"verbkern {name}, {start}",
                measure,
                f"{measure.seconds / floor.seconds:.1f} x that import",
            )


def run_released(inputs: Inputs) -> None:
    """Compare with a checkout of an earlier commit. They take turns, to meet the same noise."""
    if not inputs.released:
        return
    heading("Against the released commit")
    test, trees = (
        inputs.data / n for n in ("framenet15/test.conllu.gz", "trees/framenet-lct.txt.gz")
    )
    versions = {"released": {"PYTHONPATH": str(inputs.released)}, "now": {}}
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    for turn, (name, path) in product(range(3), versions.items()):
        env = os.environ | path | {"NUMBA_CACHE_DIR": str(inputs.scratch / f"{name}{turn}")}
        first, second = (
            command("gram", trees, "-o", os.devnull, env=env).seconds for _ in range(2)
        )
        times["compiling, in gram's first run", name].append(first - second)
        command("demo", env=env)  # This compiles what `fit` needs beyond that.
        file, fitting = fitted_file(inputs, env)
        both = fitting.seconds + command("evaluate", file, test, env=env).seconds
        times["fit and evaluate, FrameNet", name].append(both)
    for (case, name), own in times.items():
        ours, theirs = statistics.median(own), statistics.median(times[case, "released"])
        report(f"{case}, {name}", Measure(ours, 0), f"{ours / theirs:.2f} x as long")
