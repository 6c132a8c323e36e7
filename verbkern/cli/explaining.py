"""The commands `fragments` and `explain`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

import verbkern as vk
from verbkern.cli.checks import check_input_options, check_output, only_for
from verbkern.cli.options import (
    EncoderPlace,
    Html,
    Json,
    Lines,
    ModelFile,
    ModelLabel,
    ParserName,
    SkipBad,
    Source,
)
from verbkern.cli.terminal import emit, print_json, say
from verbkern.defaults import DEFAULT_PARSER
from verbkern.display.html import tag
from verbkern.errors import VerbkernError
from verbkern.formats import suffixes
from verbkern.formats.pages import write_page

if TYPE_CHECKING:
    from verbkern.explain.fragments import Fragments
    from verbkern.explain.word_classes import WordClasses


def fragments(
    model: ModelFile,
    name: Annotated[str | None, Option("--class", metavar="NAME", help="The class.")] = None,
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
    classifier = vk.load_verb_classifier(model)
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
            verb,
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
    model: ModelFile,
    source: Source,
    name: Annotated[
        str | None, Option("--class", metavar="NAME", help="Explain this class, not the answer.")
    ] = None,
    limit: Annotated[int, Option(min=1, help="Stop after this many targets.")] = 100,
    label: ModelLabel = None,
    parser: ParserName = DEFAULT_PARSER,
    lines: Lines = False,
    encoder: EncoderPlace = None,
    skip_bad: SkipBad = False,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Show why each marked target, or else each verb, gets its class."""
    from verbkern.analysis.annotation import targets

    check_output(html, suffixes.HTML, model, source)
    check_input_options(source)
    classifier = vk.load_verb_classifier(model, encoder)
    sentences = list(vk.Parser(parser).read(source, lines, skip_bad))
    instances = [each for _, each in targets(classifier, sentences, label or classifier.label_key_)]
    inventory = classifier.inventory_
    if name := name and inventory.known_class(name):
        instances = [
            i
            for i, verb in zip(instances, classifier.verbs(instances), strict=True)
            if name in inventory.candidates(verb)
        ]
    if not instances:
        say("There is no verb to explain.")
    elif len(instances) > limit:
        say(f"Explaining {limit} of {len(instances):,} targets; see --limit.")
    if instances and classifier.sentences_ is None:
        say("To see the nearest training sentences too, fit with --keep-sentences.")
    explanations = [classifier.explain(instance, name) for instance in instances[:limit]]
    if html:
        write_page(
            html, "Explanations", (tag("section", each.html(), tag("hr")) for each in explanations)
        )
    if as_json:
        print_json([each.as_json() for each in explanations])
    else:
        emit([f"\n\n{'-' * 72}\n".join(map(str, explanations)), "\n"], None)
