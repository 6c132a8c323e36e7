"""The commands `fit`, `predict` and `evaluate`."""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import verbkern as vk
from verbkern.cli import data_files
from verbkern.cli.checks import check_input_options, check_output, first_line, only_for
from verbkern.cli.options import (
    ClassifierOptions,
    EncoderPlace,
    Html,
    Jobs,
    Json,
    KeepSentences,
    Lines,
    Mapping,
    ModelFile,
    ModelLabel,
    OptionalOutput,
    Output,
    ParserName,
    Predicates,
    Scheduler,
    SkipBad,
    Source,
    or_standard_input,
)
from verbkern.cli.terminal import emit, print_json, say
from verbkern.defaults import DEFAULT_PARSER
from verbkern.display.tables import percent, text_table
from verbkern.errors import file_error
from verbkern.formats import suffixes
from verbkern.formats.pages import write_page

if TYPE_CHECKING:
    import numpy as np

    from verbkern.evaluation.classifiers import ErrorReport

LabelledFile = Annotated[
    Path, Argument(callback=or_standard_input, help="CoNLL-U with labelled targets.")
]


def read_labelled(path: Path, label: str, skip_bad: bool) -> "tuple[list[vk.Instance], np.ndarray]":
    """Read the targets that have a label, and say how many have none."""
    instances, labels = vk.read_instances(path, label, skip_bad=skip_bad)
    kept = [number for number, name in enumerate(labels) if name is not None]
    if not kept:
        raise file_error(path, None, f"no target has a label: all are {label}=_")
    if len(kept) < len(labels):
        say(f"{path}: left out {len(labels) - len(kept):,} targets with no label.")
    return [instances[number] for number in kept], labels[kept]


def fit(
    train: LabelledFile,
    *,
    output: Output,
    label: Annotated[
        str | None, Option(metavar="KEY", help="The MISC key of the labels in CoNLL-U.")
    ] = None,
    tune: Annotated[
        bool, Option("--tune", help="Choose C and the leaf weight on a held-out 30%.")
    ] = False,
    folds: Annotated[
        int | None, Option(help="Tune by cross-validation over this many folds.")
    ] = None,
    keep_sentences: KeepSentences = False,
    scheduler: Scheduler = None,
    options: ClassifierOptions,
    data_file: data_files.DataFileOptions,
) -> None:
    """Train a verb classifier on CoNLL-U, or a general model on a KeLP or SVM-Light-TK file.

    For verbs, sptk with no --vectors learns LSA from the training text.
    """
    from verbkern.formats.examples import looks_like_examples
    from verbkern.kernels.blocks import connected

    check_output(output, suffixes.MODEL, train, options.vectors, options.lexicon)
    if label is None and (line := first_line(train)) and not looks_like_examples(line):
        raise file_error(train, None, "give the MISC key of its labels: --label KEY")
    for_verbs = [name for name in vars(options) if name not in data_files.SHARED_OPTIONS]
    only_for("verbs, with --label", label, "tune", "folds", "keep_sentences", *for_verbs)
    only_for("KeLP and SVM-Light-TK files, without --label", not label, *vars(data_file))
    only_for("a model that is not tuned", not tune and folds is None, "cost", "leaf_weight")
    with connected(scheduler):
        if label is None:
            data_files.fit(train, output, options, data_file)
        else:
            model = options.classifier().set_params(keep_sentences=keep_sentences)
            _fit_verbs(model, train, output, label, tune, folds, options)


def _fit_verbs(
    model: "vk.VerbClassifier",
    train: Path,
    output: Path,
    label: str,
    tune: bool,
    folds: int | None,
    options: ClassifierOptions,
) -> None:
    instances, labels = read_labelled(train, label, options.skip_bad)
    if tune or folds is not None:
        tuning = vk.tune(model, instances, labels, folds=folds, seed=options.seed)
        model, (weight, cost, accuracy) = tuning.model, tuning.best
        say(f"Chose -C {cost:g} --leaf-weight {weight:g}: {percent(accuracy)} on held-out data.")
    else:
        model.fit(instances, labels)
    model.save(output)
    say(
        f"Fitted {len(model.inventory_.class_counts):,} classes on {len(instances):,} instances, "
        f"with {len(model.support_.examples):,} support examples. Wrote {output}."
    )


def _load(path: Path, encoder: str | None, jobs: int) -> Any:
    from verbkern.loading import load_kind

    kinds = vk.VerbClassifier, vk.TreeClassifier, vk.TreeRegressor, vk.TreeRanker
    return load_kind(kinds, path, encoder, jobs)


def predict(
    model: ModelFile,
    source: Source,
    output: OptionalOutput = None,
    label: ModelLabel = None,
    parser: ParserName = DEFAULT_PARSER,
    lines: Lines = False,
    predicates: Predicates = "verbs",
    mapping: Mapping = None,
    min_confidence: Annotated[
        float, Option(min=0, max=1, help="Write _ for an answer less sure than this.")
    ] = 0,
    encoder: EncoderPlace = None,
    skip_bad: SkipBad = False,
    jobs: Jobs = -1,
) -> None:
    """Label the marked targets or, if the input marks none, every verb."""
    check_output(output, None, model, source, mapping)
    classifier = _load(model, encoder, jobs)
    is_for_verbs = isinstance(classifier, vk.VerbClassifier)
    own = "label", "parser", "lines", "predicates", "mapping", "min_confidence", "skip_bad"
    only_for("verb classifiers", is_for_verbs, *own)
    check_output(output, suffixes.CONLLU if is_for_verbs else suffixes.TEXT)
    if not is_for_verbs:
        data_files.predict(classifier, source, output)
        return
    check_input_options(source)
    links = vk.LinkTable(mapping) if mapping else None
    sentences = list(vk.Parser(parser, jobs).read(source, lines, skip_bad))
    emit(vk.annotate(classifier, sentences, label, links, min_confidence, predicates), output)


def evaluate(
    model: ModelFile,
    test: LabelledFile,
    label: ModelLabel = None,
    errors: Annotated[
        bool, Option("--errors", help="Analyse the errors instead of each class.")
    ] = False,
    encoder: EncoderPlace = None,
    skip_bad: SkipBad = False,
    jobs: Jobs = -1,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Score a model beside the most-frequent-class baseline, overall and for each class."""
    check_output(html, suffixes.HTML, model, test)
    if not isinstance(classifier := _load(model, encoder, jobs), vk.VerbClassifier):
        only_for("verb classifiers", False, "label", "errors", "html", "skip_bad")
        data_files.evaluate(classifier, test, as_json)
        return
    data = read_labelled(test, label or classifier.label_key_, skip_bad)
    result = vk.evaluate(classifier, *data)
    if html:
        write_page(html, f"{model.name} on {test.name}", [result.html()])
    report = vk.error_report(classifier, *data) if errors else None
    if as_json:
        print_json(asdict(result) | ({"error_report": report} if report else {}))
        return
    if report:
        _print_errors(report)
    else:
        print(text_table(*result.class_table()))
    print("\nAnswers: " + ", ".join(f"{n:,} {basis}" for basis, n in result.bases.items()) + "\n")
    print(text_table(*result.accuracy_table()))
    print(f"Expected calibration error on ambiguous verbs: {percent(result.calibration_error)}")


def _print_errors(report: "ErrorReport") -> None:
    confusions = [(f"{c.count:,}", c.gold, c.predicted, c.example) for c in report.confusions[:20]]
    print(text_table(("errors", "gold", "predicted", "example"), confusions, slice(1)), end="\n\n")
    rows = [
        (name, f"{each.instances:,}", *map(percent, astuple(each)[1:]))
        for name, each in (("errors", report.errors), ("right, ambiguous", report.right_answers))
    ]
    print(
        text_table(("", "instances", "involve none", "proper-noun head", "at most 2 heads"), rows)
    )
