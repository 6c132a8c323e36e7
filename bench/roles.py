"""The role labeller, and `analyze` beside spaCy's parsing alone."""

from __future__ import annotations

import os
import statistics
from functools import partial

import verbkern as vk
from bench.inputs import Inputs
from bench.measure import Measure, call, command, heading, python, report
from verbkern.defaults import DEFAULT_PARSER
from verbkern.parsing import load_spacy

_SENTENCES, _A_PARAGRAPH = 10_000, 5
# Loads the components that verbkern does, and parses the same paragraphs on one core.
_SPACY_ALONE = (
    f"import spacy; nlp = spacy.load({DEFAULT_PARSER!r}, exclude=['ner']); "
    "sum(map(len, nlp.pipe((p.strip() for p in open(sys.argv[1]) if p.strip()), batch_size=128)))"
)


def run(inputs: Inputs) -> None:
    heading("Roles")
    up, model = inputs.data / "up-ewt", inputs.scratch / "up.vk"
    fitting = command("roles", "fit", up / "dev.conllu.gz", "-o", model)
    report("verbkern roles fit, Universal PropBank", fitting)
    report("verbkern roles evaluate", command("roles", "evaluate", model, up / "test.conllu.gz"))
    if inputs.role_model:
        model = inputs.role_model

    texts = list(dict.fromkeys(each.sentence.text() for each in inputs.framenet[0]))
    paragraphs = [" ".join(texts[n : n + _A_PARAGRAPH]) for n in range(0, len(texts), _A_PARAGRAPH)]
    file, one_core = inputs.scratch / "text.txt", os.environ | {"OMP_NUM_THREADS": "1"}
    for count in (_SENTENCES, 10 * _SENTENCES):
        chosen = (paragraphs[n % len(paragraphs)] for n in range(count // _A_PARAGRAPH))
        file.write_text("\n\n".join(chosen), encoding="utf-8")
        alone = python(_SPACY_ALONE, file, env=one_core)
        ours = command("analyze", model, file, "-o", os.devnull, "--jobs", 1, env=one_core)
        report(f"spaCy alone, {count:,} sentences, one core", alone)
        report("verbkern analyze, one core", ours, f"{ours.seconds / alone.seconds:.2f} x as long")
        ours = command("analyze", model, file, "-o", os.devnull)
        report("verbkern analyze, all cores", ours, f"{ours.seconds / alone.seconds:.2f} x as long")

    analyzer, nlp = vk.Analyzer(model, n_jobs=1), load_spacy(DEFAULT_PARSER)
    ours, theirs = (
        statistics.median(call(partial(each, text), 0, 1).seconds for text in texts[:300])
        for each in (analyzer, nlp)
    )
    report("Analyzer, one sentence (median)", Measure(ours, 0), f"{ours / theirs:.2f} x as long")
