"""The role labeller, and `analyze` beside spaCy's parsing alone."""

from __future__ import annotations

import os
import statistics
from functools import partial
from pathlib import Path

import verbkern as vk
from bench.inputs import Inputs
from bench.measure import (
    ONE_CORE,
    SPACY_ALONE,
    Measure,
    call,
    command,
    heading,
    plain_spacy,
    python,
    report,
)


def run(inputs: Inputs) -> None:
    heading("Roles")
    up, model = inputs.data / "up-ewt", inputs.scratch / "up.vk"
    fitting = command("roles", "fit", up / "dev.conllu.gz", "-o", model)
    report("verbkern roles fit, Universal PropBank", fitting)
    report("verbkern roles evaluate", command("roles", "evaluate", model, up / "test.conllu.gz"))
    if inputs.role_model:
        model = inputs.role_model

    beside_spacy(inputs, model)


def beside_spacy(inputs: Inputs, model: Path) -> None:
    """Time `analyze` as a command and through a loaded model, from one sentence to many."""
    for count in (1, 1_000, 20_000):
        file, tries = inputs.text_file(count), range(3 if count == 1 else 1)
        alone = min(python(SPACY_ALONE, file, env=ONE_CORE) for _ in tries)
        report(f"spaCy alone, {count:,} sentences, one core", alone)
        for jobs in (1, -1) if count > 1_000 else (1,):
            words = "analyze", model, file, "-o", os.devnull, "--jobs", jobs
            ours = min(command(*words, env=ONE_CORE if jobs == 1 else None) for _ in tries)
            report(
                f"verbkern analyze --jobs {jobs}",
                ours,
                f"{ours.seconds / alone.seconds:.2f} x as long",
            )

    analyzer, nlp = vk.Analyzer(model, n_jobs=1), plain_spacy()
    ours, theirs = (
        [call(partial(each, text), 0, 1).seconds for text in inputs.sentences[:300]]
        for each in (analyzer, nlp)
    )
    for average in (statistics.median, statistics.mean):
        rate = f"{average(ours) / average(theirs):.2f} x as long"
        report(f"Analyzer, one new sentence, {average.__name__}", Measure(average(ours), 0), rate)
