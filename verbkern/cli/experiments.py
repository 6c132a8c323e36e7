"""The commands `cross-validate`, `curve`, `compare` and `reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbkern as vk
from verbkern.cli.checks import check_output, only_for
from verbkern.cli.classifier import LabelledFile, read_labelled
from verbkern.cli.corpora import PropBankFolder, TreebankFolder
from verbkern.cli.options import ClassifierOptions, Jobs, Json, Label, ModelLabel, ParserName, Seed
from verbkern.cli.terminal import emit, print_json
from verbkern.defaults import DEFAULT_PARSER
from verbkern.display.tables import percent, text_table
from verbkern.errors import VerbkernError

System = Annotated[Path, Argument(help="A model, or the CoNLL-U that `predict` wrote.")]


def cross_validate(
    data: LabelledFile,
    *,
    label: Label,
    folds: Annotated[int, Option(help="A sentence is never in two folds.")] = 5,
    as_json: Json = False,
    options: ClassifierOptions,
) -> None:
    """Estimate the accuracy of `fit`'s settings by cross-validation."""
    result = vk.cross_validate(
        options.classifier(), *read_labelled(data, label, options.skip_bad), folds, options.seed
    )
    if as_json:
        print_json(result)
        return
    rows = [(f"fold {n}", percent(share)) for n, share in enumerate(result.fold_accuracies, 1)]
    rows += [("all", percent(result.accuracy)), ("baseline", percent(result.baseline_accuracy))]
    print(text_table(("", "accuracy"), rows))


def curve(
    train: LabelledFile,
    test: LabelledFile,
    *,
    label: Label,
    against: Annotated[
        list[str] | None, Option(metavar="KERNEL", help="Other kernels to draw.  [default: bow]")
    ] = None,
    plot: Annotated[
        Path | None, Option("--plot", "-o", help="A .png, .svg or .pdf to write.")
    ] = None,
    as_json: Json = False,
    options: ClassifierOptions,
) -> None:
    """Show how accuracy grows with the training data, as in the paper's Figure 4."""
    from sklearn.base import clone

    from verbkern.evaluation.curve import check_plot

    if plot:
        check_output(plot, None, train, test, options.vectors, options.lexicon)
        check_plot(plot)
    kinds = [options.kernel or "sptk", *(against or ["bow"])]
    model = options.classifier(*kinds)
    models = {kind.upper(): clone(model).set_params(kernel__kind=kind) for kind in kinds}
    data = [read_labelled(path, label, options.skip_bad) for path in (train, test)]
    result = vk.learning_curve(models, data[0], data[1], seed=options.seed)
    if plot:
        result.plot(plot)
    if as_json:
        print_json(result)
    else:
        print(text_table(*result.table(), numeric=slice(None)))


def compare(
    first: System,
    second: System,
    gold: LabelledFile,
    label: ModelLabel = None,
    shuffles: Annotated[int, Option(help="The rounds of the test.")] = 10_000,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Test whether two systems differ by more than chance, by approximate randomisation."""
    from verbkern.evaluation.significance import answers_of
    from verbkern.storage.archive import is_archive

    systems = [vk.load_verb_classifier(p) if is_archive(p) else p for p in (first, second)]
    models = (each for each in systems if isinstance(each, vk.VerbClassifier))
    if not (key := label or next((model.label_key_ for model in models), None)):
        raise VerbkernError("comparing two CoNLL-U files needs their MISC key: --label KEY")
    instances, labels = vk.read_instances(gold, key)
    known = [name is not None for name in labels]
    answers = [answers_of(system, instances, key)[known] for system in systems]
    result = vk.compare(labels[known], answers[0], answers[1], shuffles, seed)
    if as_json:
        print_json(result)
        return
    rows = [
        (str(first), percent(result.first_accuracy), f"{result.only_first_right:,}"),
        (str(second), percent(result.second_accuracy), f"{result.only_second_right:,}"),
    ]
    print(text_table(("system", "accuracy", "alone right"), rows))
    verdict = "significant" if result.p_value < 0.05 else "not significant"
    print(f"\np = {result.p_value:.4f} on {result.instances:,} instances: {verdict} at 0.05.")


def reproduce(
    output: Annotated[
        Path, Option("--output", "-o", help="A folder for the results and the cache.")
    ] = Path("reproduction"),
    framenet: Annotated[
        Path | None,
        Option(
            help="FrameNet 1.5, for Table 2 and roles.  [default: NLTK's, if no corpus is given]"
        ),
    ] = None,
    semlink: Annotated[
        Path | None, Option(help="SemLink, for Tables 1 and 3 and Figure 4.")
    ] = None,
    treebank: TreebankFolder = None,
    propbank: PropBankFolder = None,
    verbnet: Annotated[
        Path | None, Option(help="VerbNet, to map FrameNet's roles to.  [default: NLTK's]")
    ] = None,
    only: Annotated[
        str | None, Option(help="verbs for the 2012 paper, or roles for the 2006 one.")
    ] = None,
    verbnet_corpus: Annotated[
        Path | None, Option(help="A folder with train.conllu and test.conllu, labelled VerbNet=.")
    ] = None,
    text: Annotated[
        list[Path] | None, Option(help="Text to learn LSA from.  [default: NLTK's corpora]")
    ] = None,
    vectors: Annotated[Path | None, Option(help="Word vectors to use instead of LSA.")] = None,
    pretrained: Annotated[
        Path | None, Option(help="More vectors, or a spaCy model, for a row of their own.")
    ] = None,
    parser: ParserName = DEFAULT_PARSER,
    seed: Seed = 0,
    jobs: Jobs = -1,
) -> None:
    """Run the papers' experiments from the raw resources. An interrupted run resumes."""
    has_roles = only == "roles" or (not only and (framenet or not (semlink or verbnet_corpus)))
    only_for("the experiments on roles, with FrameNet", has_roles, "verbnet")
    only_for("the experiments on verbs", only != "roles", "verbnet_corpus", "pretrained")
    only_for("verbs with --semlink", semlink and only != "roles", "treebank", "propbank")
    only_for("verbs, or roles with --verbnet", only != "roles" or verbnet, "semlink")
    only_for("LSA, without --vectors", not vectors, "text")
    if output.is_dir():
        check_output(output / "results.md", None, *(text or ()), vectors, pretrained)
    sources = vk.Sources(
        framenet,
        semlink,
        treebank,
        propbank,
        verbnet_corpus,
        text or (),
        vectors,
        pretrained,
        parser,
        verbnet,
    )
    emit([vk.reproduce(sources, output, jobs, seed, only)], None)
