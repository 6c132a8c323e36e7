"""The command `setup`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import verbkern as vk
from verbkern.cli.checks import check_output
from verbkern.cli.options import Encoder, Jobs, ParserName
from verbkern.cli.terminal import say
from verbkern.defaults import DEFAULT_PARSER
from verbkern.display.tables import text_table
from verbkern.formats import suffixes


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
