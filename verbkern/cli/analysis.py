"""The command `analyze`."""

import json
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, style

import verbkern as vk
from verbkern.cli.checks import check_input_options, check_output
from verbkern.cli.options import (
    EncoderPlace,
    Jobs,
    Lines,
    Mapping,
    OptionalOutput,
    ParserName,
    Predicates,
    SkipBad,
    Source,
)
from verbkern.cli.terminal import emit
from verbkern.defaults import DEFAULT_PARSER
from verbkern.errors import VerbkernError, check_choice
from verbkern.folders import default_model
from verbkern.formats import suffixes
from verbkern.formats.files import STANDARD_OUTPUT, is_stream
from verbkern.formats.pages import write_page

_FORMATS = {
    "text": suffixes.TEXT,
    "jsonl": suffixes.JSON_LINES,
    "json": suffixes.JSON,
    "bio": suffixes.JSON_LINES,
    "conllu": suffixes.CONLLU,
    "html": suffixes.HTML,
}
_COLOURS = ("red", "green", "yellow", "blue", "magenta", "cyan")


def analyze(
    *,
    models: Annotated[
        list[Path] | None,
        Argument(
            metavar="[MODEL]...", help="From `roles fit`, `fit`, or both; by default `setup`'s."
        ),
    ] = None,
    source: Source,
    output: OptionalOutput = None,
    form: Annotated[
        str | None,
        Option(
            "--format",
            help="jsonl, json, bio, conllu, text or html.  "
            "[default: by the output's suffix; text on a terminal; else jsonl]",
        ),
    ] = None,
    lines: Lines = False,
    predicates: Predicates = "verbs",
    min_confidence: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Leave out less probable senses and roles.")
    ] = 0.0,
    mapping: Mapping = None,
    parser: ParserName = DEFAULT_PARSER,
    encoder: EncoderPlace = None,
    skip_bad: SkipBad = False,
    jobs: Jobs = -1,
) -> None:
    """Give each verb of a text its class, frame, roleset and roles."""
    from verbkern.storage.archive import is_archive

    if not is_stream(source) and is_archive(source):
        raise VerbkernError("give any models first, and then one input: [MODEL]... INPUT")
    models = models or [default_model()]
    check_output(output, None, *models, source, mapping)
    on_terminal = output in (None, STANDARD_OUTPUT) and sys.stdout.isatty()
    if not form and output and (suffix := suffixes.format_suffix(output)):
        form = next((name for name, each in _FORMATS.items() if suffix in each.suffixes), None)
        if not form:
            raise VerbkernError(f"the suffix {suffix} names none of {', '.join(_FORMATS)}")
    check_choice("the format", form := form or ("text" if on_terminal else "jsonl"), _FORMATS)
    check_output(output, _FORMATS[form])
    check_input_options(source)
    if form == "html" and output is None:
        raise VerbkernError("html needs a file: -o FILE.html")
    analyzer = vk.Analyzer(
        *models,
        mapping=mapping,
        parser=parser,
        encoder=encoder,
        n_jobs=jobs,
        predicates=predicates,
        lines=lines,
        min_confidence=min_confidence,
    )
    found = analyzer.stream(source, skip_bad)
    if output and form == "html":
        write_page(output, source.name, (each.html() for each in found))
    elif form == "conllu":
        emit((each.as_conllu() for each in found), output)
    elif form in ("jsonl", "bio"):
        records = (each.as_bio() if form == "bio" else each.as_json() for each in found)
        emit((json.dumps(each) + "\n" for each in records), output)
    elif form == "json":
        emit(_json_array(each.as_json() for each in found), output)
    elif on_terminal and not os.environ.get("NO_COLOR"):
        sys.stdout.writelines(f"{each.as_text(_paint)}\n" for each in found)
    else:
        emit((f"{each}\n" for each in found), output)


def _json_array(records: Iterable[object]) -> Iterator[str]:
    """Yield a JSON array piece by piece, so that the records need not all be in memory."""
    yield "["
    yield from ("," * bool(n) + "\n" + json.dumps(each) for n, each in enumerate(records))
    yield "\n]\n"


def _paint(text: str, role: str) -> str:
    """Style text for the terminal: the verb in bold, and each role in a colour set by its name."""
    if not role:
        return style(text, bold=True, underline=True)
    return style(text, fg=_COLOURS[zlib.crc32(role.encode()) % len(_COLOURS)])
