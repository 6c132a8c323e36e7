"""The commands `roles fit` and `roles evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbkern as vk
from verbkern import defaults
from verbkern.cli.checks import check_output, only_for
from verbkern.cli.options import (
    Encoder,
    EncoderPlace,
    Html,
    Jobs,
    Json,
    KeepSentences,
    ModelFile,
    Output,
    Seed,
    SkipBad,
    Vectors,
)
from verbkern.cli.terminal import print_json, say
from verbkern.display.tables import text_table
from verbkern.formats import suffixes
from verbkern.formats.pages import write_page

_FILES = "CoNLL-U with arguments in MISC, or Universal PropBank, CoNLL-2008 or CoNLL-2009."
ArgumentKey = Annotated[
    str | None,
    Option(metavar="KEY", help="The MISC key of the arguments.  [default: Args or ArgHeads]"),
]


def fit(
    train: Annotated[list[Path], Argument(help=_FILES)],
    output: Output,
    label: ArgumentKey = None,
    given: Annotated[
        str, Option(metavar="KEY", help="What roles depend on: Frame, VerbNet, another key, none.")
    ] = "auto",
    lexicon: Annotated[
        Path | None, Option(help="FrameNet, VerbNet or PropBank, for each sense's roles.")
    ] = None,
    mapping: Annotated[
        Path | None, Option(help="A table from `map`: learn thematic roles from FrameNet.")
    ] = None,
    vectors: Vectors = None,
    landmarks: Annotated[
        int, Option(min=0, help="Subtrees that the kernel compares with; 0 for features alone.")
    ] = defaults.ROLE_LANDMARKS,
    encoder: Encoder = None,
    keep_sentences: KeepSentences = False,
    seed: Seed = 0,
    skip_bad: SkipBad = False,
    jobs: Jobs = -1,
) -> None:
    """Train a role labeller and, if roles depend on a frame or class, a classifier for that."""
    from verbkern.mapping.review import beside
    from verbkern.verbs.base import default_kernel

    inputs = *train, lexicon, vectors, mapping, mapping and beside(mapping, "roles")
    check_output(output, suffixes.MODEL, *inputs)
    only_for("a model with landmarks or senses", landmarks or given != "none", "vectors")
    only_for("a model with senses", given != "none", "keep_sentences")
    kernel = default_kernel(vk.load_vectors(vectors) if vectors else None, jobs)
    parts = [vk.read_arguments(path, label, skip_bad=skip_bad) for path in train]
    X, y = ([each for part in side for each in part] for side in zip(*parts, strict=True))
    model = vk.RoleLabeller(
        given,
        kernel=kernel,
        landmarks=landmarks,
        lexicon=lexicon,
        mapping=mapping,
        encoder=encoder,
        keep_sentences=keep_sentences,
        seed=seed,
    )
    model.fit(X, y).save(output)
    if lost := sum(map(len, y)) - sum(map(len, model.gold(X, y))):
        say(f"Left out {lost:,} frame elements that the mapping gives no thematic role.")
    condition = f"given their {model.given_}" if model.given_ else "with no frame or class"
    say(f"Fitted {len(model.roles_):,} roles on {len(X):,} predicates {condition}. Wrote {output}.")


def evaluate(
    model: ModelFile,
    test: Annotated[Path, Argument(help=_FILES)],
    label: ArgumentKey = None,
    predicted: Annotated[
        bool, Option("--predicted", help="Predict the frames or classes too.")
    ] = False,
    encoder: EncoderPlace = None,
    skip_bad: SkipBad = False,
    jobs: Jobs = -1,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Score exact spans, or heads, for the predicates that the file marks."""
    from verbkern.loading import load_kind

    check_output(html, suffixes.HTML, model, test)
    labeller = load_kind((vk.RoleLabeller,), model, encoder, jobs)
    result = vk.evaluate_roles(
        labeller, *vk.read_arguments(test, label, skip_bad=skip_bad), predicted
    )
    if html:
        write_page(html, f"{model.name} on {test.name}", [result.html()])
    if as_json:
        print_json(asdict(result))
    else:
        print(text_table(*result.role_table()), text_table(*result.summary_table()), sep="\n\n")
