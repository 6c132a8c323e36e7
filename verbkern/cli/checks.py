"""Checks that commands make on their options and files before they start work."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path

from verbkern.errors import VerbkernError, file_error
from verbkern.formats.files import is_stream, peek, read_text
from verbkern.formats.suffixes import Format

_RESOURCE_SUFFIXES = ("", ".xml", ".mrg", ".txt", ".json", ".s", ".sl", ".okay", ".instances")


# The options that the user gave to the running command: each parameter's name, and its flag.
given_options: ContextVar[Mapping[str, str]] = ContextVar("given_options")


def only_for(purpose: str, applies: object, *names: str) -> None:
    """Raise an error if the user gave options that would have no effect.

    `names` are the options' parameter names, and `applies` tells whether they have an effect.
    `purpose` completes the message, as in "--seed: only for --nystrom".
    """
    given = given_options.get()
    if not applies and (flags := [given[name] for name in names if name in given]):
        raise VerbkernError(f"{', '.join(flags)}: only for {purpose}")


def check_input_options(*sources: Path) -> None:
    """Refuse the options for raw text if every input is CoNLL-U, and the other way round."""
    from verbkern.formats.conllu import looks_like_conllu

    lines = [(source, first_line(source)) for source in sources]
    if all(line for _, line in lines):
        is_conllu = [looks_like_conllu(*each) for each in lines]
        only_for("plain text; CoNLL-U keeps its own parses", not all(is_conllu), "parser", "lines")
        only_for("CoNLL-U", any(is_conllu), "skip_bad")


def first_line(source: Path) -> str:
    """Return a file's first line of content, or "" for a pipe, which cannot be read twice."""
    if is_stream(source):
        return ""
    with read_text(source) as lines:
        return peek(lines, comment="#")[0]


def check_output(output: Path | None, form: Format | None, *inputs: Path | str | None) -> None:
    """Refuse an output that cannot be written, is an input, or has a suffix unfit for `form`."""
    if output is None:
        return
    if output.is_dir():
        raise file_error(output, None, "this is a folder; name a file to write")
    if not output.parent.is_dir():
        raise file_error(output, None, f"there is no folder {output.parent}")
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise file_error(output, None, "no permission to write it")
    if output.is_file() and any(_is_read_from(output, Path(each)) for each in inputs if each):
        raise file_error(output, None, "the output would replace an input; choose another name")
    if form:
        form.check(output)


def _is_read_from(file: Path, source: Path) -> bool:
    """Tell whether `file` is the input `source`, or one of the data files in that folder."""
    if source.is_dir():  # a resource's folder may also hold earlier outputs
        return file.resolve().is_relative_to(source.resolve()) and file.suffix in _RESOURCE_SUFFIXES
    return source.exists() and file.samefile(source)
