"""`analyze`."""

import json
import os
import sys
import zlib
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, style

import verbkern as vk
from verbkern.cli.checks import check_output
from verbkern.cli.options import (
    EncoderPlace,
    Jobs,
    Mapping,
    OptionalOutput,
    ParserName,
    SkipBad,
    Source,
)
from verbkern.cli.terminal import emit
from verbkern.errors import VerbkernError, check_choice
from verbkern.formats.pages import write_page
from verbkern.resources import DEFAULT_PARSER

_BY_SUFFIX = {
    **{".jsonl": "jsonl", ".json": "jsonl", ".conllu": "conllu", ".conll": "conllu"},
    **{".txt": "text", ".html": "html", ".htm": "html"},
}
_COLOURS = ("red", "green", "yellow", "blue", "magenta", "cyan")


def analyze(
    *,
    models: Annotated[
        list[Path] | None, Argument(metavar="MODEL...", help="From `roles fit`, `fit`, or both.")
    ] = None,
    source: Source,
    output: OptionalOutput = None,
    form: Annotated[
        str | None,
        Option(
            "--format",
            help="jsonl, conllu, text or html.  "
            "[default: by the output's suffix; text on a terminal; else jsonl]",
        ),
    ] = None,
    mapping: Mapping = None,
    parser: ParserName = DEFAULT_PARSER,
    encoder: EncoderPlace = None,
    skip_bad: SkipBad = False,
    jobs: Jobs = -1,
) -> None:
    """Give each verb of a text its class, frame and roles."""
    from verbkern.learning.archive import is_archive

    if not models or (source.is_file() and is_archive(source)):
        raise VerbkernError("give one or more models, and then one input: MODEL... INPUT")
    check_output(output, *models, source, mapping)
    on_terminal = output is None and sys.stdout.isatty()
    suffix = Path(output.name.lower().removesuffix(".gz")).suffix if output else ""
    if suffix and not form and suffix not in _BY_SUFFIX:
        raise VerbkernError(f"the suffix {suffix} names no format of analyze; give --format")
    form = form or _BY_SUFFIX.get(suffix, "text" if on_terminal else "jsonl")
    check_choice("the format", form, dict.fromkeys(_BY_SUFFIX.values()))
    if form == "html" and output is None:
        raise VerbkernError("html needs a file: -o FILE.html")
    analyzer = vk.Analyzer(*models, mapping=mapping, parser=parser, encoder=encoder, n_jobs=jobs)
    found = analyzer.stream(source, skip_bad)
    if output and form == "html":
        write_page(output, source.name, (each.html() for each in found))
    elif form == "conllu":
        emit((each.as_conllu() for each in found), output)
    elif form == "jsonl":
        emit((json.dumps(each.as_json()) + "\n" for each in found), output)
    else:
        coloured = on_terminal and not os.environ.get("NO_COLOR")
        emit((f"{each.as_text(_paint) if coloured else each}\n" for each in found), output)


def _paint(text: str, role: str) -> str:
    if not role:
        return style(text, bold=True, underline=True)
    return style(text, fg=_COLOURS[zlib.crc32(role.encode()) % len(_COLOURS)])
