"""`fit`, `predict` and `evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

import verbkern as vk
from verbkern.cli.options import (
    ClassifierOptions,
    Json,
    Label,
    ModelFile,
    ModelLabel,
    OptionalOutput,
    Output,
    with_option_groups,
)
from verbkern.cli.terminal import check_output, emit, percent, print_json, print_table, say
from verbkern.errors import file_error

if TYPE_CHECKING:
    import numpy as np

    from verbkern.learning.evaluation import Evaluation

LabelledFile = Annotated[Path, Argument(help="CoNLL-U with labelled targets.")]


def read_labelled(path: Path, label: str) -> "tuple[list[vk.Instance], np.ndarray]":
    """Read the targets that have a label, and say how many have none."""
    instances, labels = vk.read_instances(path, label)
    kept = [number for number, name in enumerate(labels) if name is not None]
    if not kept:
        raise file_error(path, None, f"no target has a label: all are {label}=_")
    if len(kept) < len(labels):
        say(f"{path}: left out {len(labels) - len(kept):,} targets with no label.")
    return [instances[number] for number in kept], labels[kept]


@with_option_groups
def fit(train: LabelledFile, *, output: Output, label: Label, options: ClassifierOptions) -> None:
    """Train a verb classifier. Without --vectors, sptk learns LSA from the training text."""
    check_output(output, train, options.vectors, options.lexicon)
    model = options.classifier()
    instances, labels = read_labelled(train, label)
    model.fit(instances, labels).save(output)
    say(
        f"Fitted {len(model.classes_):,} classes on {len(instances):,} instances, "
        f"with {len(model.support_.trees):,} support trees. Wrote {output}."
    )


def predict(
    model: ModelFile,
    source: Annotated[Path, Argument(metavar="INPUT", help="CoNLL-U.")],
    output: OptionalOutput = None,
    label: ModelLabel = None,
) -> None:
    """Label the marked targets or, if the input marks none, every verb."""
    check_output(output, model, source)
    emit(vk.annotate(vk.load_model(model), vk.read_sentences(source), label), output)


def evaluate(
    model: ModelFile, test: LabelledFile, label: ModelLabel = None, as_json: Json = False
) -> None:
    """Score a model beside the most-frequent-class baseline, overall and for each class."""
    classifier = vk.load_model(model)
    result = vk.evaluate(classifier, *read_labelled(test, label or classifier.label_key_))
    if as_json:
        print_json(result)
        return
    print_table(
        ("class", "instances", "precision", "recall", "F1"),
        (
            (row.name, f"{row.instances:,}", *map(percent, (row.precision, row.recall, row.f1)))
            for row in result.classes
        ),
    )
    print("\nAnswers: " + ", ".join(f"{n:,} {basis}" for basis, n in result.bases.items()) + "\n")
    print_accuracy(result)


def print_accuracy(result: "Evaluation") -> None:
    overall = result.accuracy, result.baseline_accuracy
    ambiguous = result.ambiguous_accuracy, result.ambiguous_baseline_accuracy
    print_table(
        ("", "instances", "accuracy", "baseline"),
        [
            ("all verbs", f"{result.instances:,}", *map(percent, overall)),
            ("ambiguous verbs", f"{result.ambiguous_instances:,}", *map(percent, ambiguous)),
        ],
    )
