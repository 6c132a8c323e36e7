"""The commands `setup` and `lookup`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbkern as vk
from verbkern.cli.checks import check_output
from verbkern.cli.options import Encoder, Html, Jobs, Json, ParserName
from verbkern.cli.terminal import emit, print_json, say
from verbkern.defaults import DEFAULT_PARSER
from verbkern.display.tables import text_table
from verbkern.formats import suffixes
from verbkern.formats.pages import write_page


def setup(
    data: Annotated[
        Path | None,
        Option(metavar="DIR", help="Take the sources from this folder, and use no network."),
    ] = None,
    sources: Annotated[
        str | None,
        Option(metavar="NAME,...", help="Build from only these sources; nltk names NLTK's."),
    ] = None,
    encoder: Encoder = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The file to write, instead of the one that is the default."),
    ] = None,
    parser: ParserName = DEFAULT_PARSER,
    jobs: Jobs = -1,
) -> None:
    """Fetch the sources of the English model, and build it. This is needed once."""
    from verbkern.english.sources import PARSER, chosen_sources
    from verbkern.parsing import find_spacy

    check_output(output, suffixes.MODEL)
    listed = chosen_sources(None if sources is None else sources.split(","))
    listed += [PARSER] * (find_spacy(parser) is None and parser == PARSER.name)
    rows = [(each.name, each.gives, each.terms, f"{each.megabytes} MB") for each in listed]
    say(text_table(("source", "gives", "terms", "about"), rows, slice(3, 4)))
    say("\nThe model is bound by these terms. If this is interrupted, run it again to go on.")
    stored = vk.setup(
        output, data=data, sources=sources, encoder=encoder, parser=parser, n_jobs=jobs
    )
    named = f"{stored} " if output else ""
    say(f"Stored {stored} ({stored.stat().st_size / 1e6:.0f} MB).")
    say(f"Now try: verbkern analyze {named}story.txt")


def lookup(
    query: Annotated[
        list[str],
        Argument(
            metavar="WORD_OR_SENSE", help="Such as give, give up, give-13.1, Giving or give.01."
        ),
    ],
    model: Annotated[
        Path | None, Option(help="An English model's file, if not the one that is the default.")
    ] = None,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Show what the lexicons say of a word, or the members of a class, frame or roleset."""
    check_output(html, suffixes.HTML, model)
    found = vk.lookup(" ".join(query), model)
    if html:
        write_page(html, "The lexicons", [found.html()])
    if as_json:
        print_json(found.as_json())
    else:
        emit([f"{found}\n"], None)
