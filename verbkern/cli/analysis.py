"""The command `analyze`."""

import gc
import hashlib
import json
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, style

import verbkern as vk
from verbkern.cli.checks import check_input_options, check_output, only_for
from verbkern.cli.options import (
    EncoderPlace,
    Jobs,
    Lines,
    Mapping,
    OptionalOutput,
    ParserName,
    Predicates,
    Scheduler,
    or_standard_input,
)
from verbkern.cli.terminal import emit
from verbkern.defaults import DEFAULT_PARSER
from verbkern.display.tables import printable
from verbkern.errors import VerbkernError, check_choice
from verbkern.folders import cache_folder, default_model
from verbkern.formats import suffixes
from verbkern.formats.files import STANDARD_OUTPUT, is_stream
from verbkern.formats.pages import write_page
from verbkern.formats.tables import Rows, table_lines, write_parquet

_FORMATS = {
    "text": suffixes.TEXT,
    "jsonl": suffixes.JSON_LINES,
    "json": suffixes.JSON,
    "bio": suffixes.JSON_LINES,
    "conllu": suffixes.CONLLU,
    "html": suffixes.HTML,
    "csv": suffixes.CSV,
    "tsv": suffixes.TSV,
    "parquet": suffixes.PARQUET,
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
    source: Annotated[
        Path,
        Argument(
            metavar="INPUT",
            callback=or_standard_input,
            help="Plain text, CoNLL-U, a folder of text files, CSV, TSV or JSON Lines; "
            "- for standard input.",
        ),
    ],
    output: OptionalOutput = None,
    form: Annotated[
        str | None,
        Option(
            "--format",
            help="jsonl, json, csv, tsv, parquet, bio, conllu, text or html.  "
            "[default: by the output's suffix; text on a terminal; else jsonl]",
        ),
    ] = None,
    rows: Annotated[
        str, Option(help="What a table's rows are: predicates or roles.")
    ] = "predicates",
    text_column: Annotated[
        str | None, Option(metavar="NAME", help="The column with the texts.  [default: text]")
    ] = None,
    id_column: Annotated[
        str | None, Option(metavar="NAME", help="The column with their ids.  [default: id, if any]")
    ] = None,
    lines: Lines = False,
    predicates: Predicates = "verbs",
    min_confidence: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Leave out less probable senses and roles.")
    ] = 0.0,
    mapping: Mapping = None,
    parser: ParserName = DEFAULT_PARSER,
    encoder: EncoderPlace = None,
    skip_bad: Annotated[
        bool,
        Option("--skip-bad", help="Leave out malformed CoNLL sentences, or a folder's bad files."),
    ] = False,
    scheduler: Scheduler = None,
    jobs: Jobs = -1,
) -> None:
    """Give each verb of a text its class, frame, roleset and roles."""
    from verbkern.analysis.tables import ROWS
    from verbkern.formats.documents import has_columns, is_collection
    from verbkern.kernels.blocks import connected
    from verbkern.storage.archive import is_archive

    if not is_stream(source) and is_archive(source):  # A folder counts as a stream here.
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
    check_choice("the rows", rows, ROWS)
    only_for("a table: csv, tsv or parquet", form in ("csv", "tsv", "parquet"), "rows")
    only_for("CSV, TSV and JSON Lines", has_columns(source), "text_column", "id_column")
    only_for("CoNLL-U and folders", not has_columns(source), "skip_bad")
    if not is_collection(source):
        check_input_options(source)
    if form in ("html", "parquet") and output is None:
        raise VerbkernError(f"{form} needs a file: -o FILE.{form}")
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
    gc.freeze()  # A model is millions of objects, which the collector need not walk again.
    settings = parser, predicates, lines, min_confidence
    with connected(scheduler), _checkpoint(output, [*models, mapping], settings) as checkpoint:
        columns = {"text_column": text_column, "id_column": id_column}
        found = analyzer.stream(source, skip_bad, checkpoint=checkpoint, **columns)
        if form in ("csv", "tsv", "parquet"):
            records = (row for each in found for row in each.records(rows))
            _write_table(analyzer._layout.columns(rows), records, form, output)
        else:
            _write(found, form, output, source.name)


@contextmanager
def _checkpoint(
    output: Path | None, files: Iterable[Path | None], settings: object
) -> Iterator[Path | None]:
    """Yield the folder in which a run that writes this output keeps its work until it ends."""
    if output is None or is_stream(output):
        yield None
        return
    states = [
        (file.resolve(), file.stat().st_mtime_ns, file.stat().st_size) for file in files if file
    ]
    own, run = (
        hashlib.sha256(repr(each).encode()).hexdigest()[:16]
        for each in (output.resolve(), (vk.__version__, states, settings))
    )
    yield (folder := cache_folder() / "analyses" / own) / run
    shutil.rmtree(folder, ignore_errors=True)


def _write_table(columns: dict[str, type], rows: Rows, form: str, output: Path | None) -> None:
    if output and form == "parquet":
        write_parquet(output, columns, rows)
    else:
        emit(table_lines(columns, rows, "," if form == "csv" else "\t"), output)


def _write(found: Iterable["vk.Analysis"], form: str, output: Path | None, title: str) -> None:
    from verbkern.analysis.results import as_html

    on_terminal = output in (None, STANDARD_OUTPUT) and sys.stdout.isatty()
    if output and form == "html":
        write_page(output, title, as_html(found))
    elif form == "conllu":
        emit((each.as_conllu() for each in found), output)
    elif form in ("jsonl", "bio"):
        records = (each.as_bio() if form == "bio" else each.as_json() for each in found)
        emit((json.dumps(each) + "\n" for each in records), output)
    elif form == "json":
        emit(_json_array(each.as_json() for each in found), output)
    elif on_terminal and not os.environ.get("NO_COLOR"):
        sys.stdout.writelines(_as_text(found, _paint))
    else:
        emit(_as_text(found, lambda text, role: text), output)


def _as_text(found: Iterable["vk.Analysis"], paint: Callable[[str, str], str]) -> Iterator[str]:
    number = None
    for each in found:
        if each.document_number != number:
            number = each.document_number
            yield printable(f"# {each.document}\n")
        yield f"{each.as_text(paint)}\n"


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
