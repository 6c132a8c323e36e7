"""Writing CoNLL-U."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from verbkern.errors import VerbkernError
from verbkern.formats.conllu_reader import ConlluSentence, split_columns
from verbkern.syntax.sentence import Sentence
from verbkern.syntax.tags import EMPTY

# For each token, the MISC keys to set. None removes a key.
Marks = Mapping[int, Mapping[str, str | None]]


def marked_misc(misc: str, marks: Mapping[str, str | None]) -> str:
    """Set keys in a MISC value. Its other items keep their text and their order."""
    for key, value in marks.items():
        if "=" in key or any(character in f"{key}{value}" for character in "|\t\r\n"):
            raise VerbkernError(f"{key}={value!r} cannot be written in CoNLL-U's MISC column")
    items, left = [], dict(marks)
    for item in [] if misc.strip() in (EMPTY, "") else misc.split("|"):
        key = item.partition("=")[0].strip()
        if key not in marks:
            items.append(item)
        elif (value := left.pop(key, None)) is not None:
            items.append(f"{key}={value}")
    items += [f"{key}={value}" for key, value in left.items() if value is not None]
    return "|".join(items) or EMPTY


def format_sentence(sentence: Sentence, marks: Marks | None = None, **comments: str) -> str:
    """Return a sentence's block with the blank line after it. One that was read keeps its lines."""
    marks = marks or {}
    if isinstance(sentence, ConlluSentence):
        return "\n".join(_marked_lines(sentence, marks) if marks else [sentence.block]) + "\n\n"
    comments.setdefault("text", sentence.text())
    if sentence.constituency:
        comments["constituency"] = sentence.constituency
    lines = [f"# {key} = {' '.join(value.split())}" for key, value in comments.items()]
    for token, form in enumerate(sentence.forms):
        misc = (
            marked_misc(sentence.misc[token], marks[token])
            if token in marks
            else sentence.misc[token]
        )
        lines.append(
            f"{token + 1}\t{form}\t{sentence.lemmas[token]}\t{sentence.upos[token]}\t"
            f"{sentence.xpos[token]}\t_\t{sentence.heads[token] + 1}\t"
            f"{sentence.relations[token]}\t_\t{misc}"
        )
    return "\n".join(lines) + "\n\n"


def with_comments(sentence: ConlluSentence, comments: Mapping[str, str]) -> ConlluSentence:
    """Set some comments of a sentence that keeps its lines. New ones go after the others."""
    lines, new = sentence.block.split("\n"), {k: f"# {k} = {v}" for k, v in comments.items()}
    kept = [new.pop(line[1:].partition("=")[0].strip(), line) for line in lines if line[:1] == "#"]
    tokens = [line for line in lines if line[:1] != "#"]
    return replace(sentence, block="\n".join([*kept, *new.values(), *tokens]))


def _marked_lines(sentence: ConlluSentence, marks: Marks) -> list[str]:
    if "misc" not in sentence.fields:
        raise VerbkernError(f"{sentence.origin}: global.columns has no MISC column for the labels")
    id_column, misc_column = sentence.fields.index("id"), sentence.fields.index("misc")
    by_id = {str(token + 1): values for token, values in marks.items()}
    lines = sentence.block.split("\n")
    for number, line in enumerate(lines):
        if line[:1] not in "#" and (row := split_columns(line))[id_column].strip() in by_id:
            row[misc_column] = marked_misc(row[misc_column], by_id[row[id_column].strip()])
            lines[number] = "\t".join(row)
    return lines
