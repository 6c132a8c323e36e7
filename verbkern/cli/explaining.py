"""The commands `fragments` and `explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import verbkern as vk
from verbkern.cli.checks import check_input_options, check_output, only_for
from verbkern.cli.options import (
    EncoderPlace,
    Html,
    Json,
    Lines,
    ParserName,
    SkipBad,
    Source,
)
from verbkern.cli.terminal import emit, print_json, say
from verbkern.defaults import DEFAULT_PARSER
from verbkern.display.html import tag
from verbkern.errors import VerbkernError
from verbkern.folders import default_model
from verbkern.formats import suffixes
from verbkern.formats.files import is_stream
from verbkern.formats.pages import write_page

if TYPE_CHECKING:
    from verbkern.explain.fragments import Fragments
    from verbkern.explain.word_classes import WordClasses


def _load(model: Path | None, encoder: str | None = None) -> Any:
    from verbkern.loading import load_kind

    kinds: tuple[type, ...] = vk.VerbClassifier, vk.EnglishModel, vk.TreeClassifier
    return load_kind(kinds, model or default_model(), encoder)


def fragments(
    model: Annotated[
        Path | None, Argument(metavar="[MODEL]", help="From `fit`; by default `setup`'s.")
    ] = None,
    name: Annotated[
        str | None, Option("--class", metavar="NAME", help="The class, frame or roleset.")
    ] = None,
    versus: Annotated[
        str | None, Option(metavar="NAME", help="Another class, to contrast.")
    ] = None,
    verb: Annotated[str | None, Option(help="Only fragments of this verb's sentences.")] = None,
    top: Annotated[int, Option(help="How many for, and how many against.")] = 20,
    words: Annotated[bool, Option(help="Tell fragments apart by their words.")] = True,
    rank: Annotated[str, Option(help="weight, or the paper's: frequency.")] = "weight",
    min_nodes: int = 1,
    max_nodes: int = 12,
    with_target: Annotated[bool, Option("--with-target", help="Only those with the verb.")] = False,
    view: Annotated[
        str | None, Option(help="Another of the model's trees, such as arguments.")
    ] = None,
    slot: Annotated[
        str | None,
        Option(help="Show instead the words that pull this slot of --verb, such as dobj."),
    ] = None,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Show the tree fragments that weigh most for and against a class."""
    check_output(html, suffixes.HTML, model)
    for_class = "versus", "top", "words", "rank", "min_nodes", "max_nodes", "with_target", "view"
    only_for("--class, without --slot", not slot, *for_class)
    classifier = _load(model)
    is_for_verbs = not isinstance(classifier, vk.TreeClassifier)
    only_for("verb classifiers", is_for_verbs, "verb", "slot", "with_target")
    if slot and verb and not name:
        result: WordClasses | Fragments = classifier.word_classes(verb, slot)
        title, content = (
            f"Word classes of {verb}",
            {"verb": verb, "slot": slot, "groups": result.records()},
        )
    elif name and not slot:
        result = classifier.fragments(
            name,
            versus,
            *[verb] * is_for_verbs,
            count=top,
            view=view,
            words=words,
            rank=rank,
            with_target=with_target,
            min_nodes=min_nodes,
            max_nodes=max_nodes,
        )
        title, content = f"Fragments of {name}", {"class": name, "fragments": result.records()}
    else:
        raise VerbkernError("give --class NAME, or else --verb with --slot")
    if html:
        write_page(html, title, [result.html()])
    if as_json:
        print_json(content)
    else:
        emit([f"{result}\n"], None)


def explain(
    *,
    models: Annotated[
        list[Path] | None, Argument(metavar="[MODEL]", help="From `fit`; by default `setup`'s.")
    ] = None,
    source: Source,
    name: Annotated[
        str | None, Option("--class", metavar="NAME", help="Explain this class, not the answer.")
    ] = None,
    limit: Annotated[int, Option(min=1, help="Stop after this many targets.")] = 100,
    label: Annotated[
        str | None,
        Option(
            metavar="KEY",
            help="The MISC key, if not the one the model was fitted on. "
            "With the English model, the one inventory to explain: VerbNet, Frame or Roleset.",
        ),
    ] = None,
    parser: ParserName = DEFAULT_PARSER,
    lines: Lines = False,
    encoder: EncoderPlace = None,
    skip_bad: SkipBad = False,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Show why each marked target, or else each verb, gets its class."""
    from verbkern.analysis.annotation import targets
    from verbkern.storage.archive import is_archive

    if len(models := models or []) > 1 or (not is_stream(source) and is_archive(source)):
        raise VerbkernError("give at most one model, and then one input: [MODEL] INPUT")
    check_output(html, suffixes.HTML, *models, source)
    model = _load(next(iter(models), None), encoder)
    if isinstance(model, vk.TreeClassifier):
        only_for("verb classifiers", False, "label", "parser", "lines", "skip_bad")
        has_views = model.support_.kernel.views()
        examples: list[Any] = vk.read_examples(source)[0] if has_views else vk.read_trees(source)
        if len(examples) > limit:
            say(f"Explaining {limit} of {len(examples):,} examples; see --limit.")
        _show([model.explain(each, name) for each in examples[:limit]], html, as_json)
        return
    check_input_options(source)
    sentences = list(vk.Parser(parser).read(source, lines, skip_bad))
    if isinstance(model, vk.EnglishModel):
        known = list(model.classifiers_.values())
        asked = [model._classifier(label, name)] if label or name else known
    else:
        known = asked = [model]
    instances = [each for _, each in targets(known, sentences, label or asked[0].label_key_)]
    inventory = asked[0].inventory_
    if name := name and inventory.known_class(name):
        entries = zip(instances, asked[0].verbs(instances), strict=True)
        instances = [each for each, verb in entries if name in inventory.candidates(verb)]
    if not instances:
        say("There is no verb to explain.")
    elif len(instances) > limit:
        say(f"Explaining {limit} of {len(instances):,} targets; see --limit.")
    if isinstance(model, vk.EnglishModel):
        keys = [each.label_key_ for each in asked]
        explanations = [model.explain(x, name, key) for x in instances[:limit] for key in keys]
    else:
        if instances and model.sentences_ is None:
            say("To see the nearest training sentences too, fit with --keep-sentences.")
        explanations = [model.explain(instance, name) for instance in instances[:limit]]
    _show(explanations, html, as_json)


def _show(explanations: "list[vk.Explanation]", html: Path | None, as_json: bool) -> None:
    if html:
        write_page(
            html, "Explanations", (tag("section", each.html(), tag("hr")) for each in explanations)
        )
    if as_json:
        print_json([each.as_json() for each in explanations])
    else:
        emit([f"\n\n{'-' * 72}\n".join(map(str, explanations)), "\n"], None)
