"""KeLP's `.klp` files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.formats import suffixes
from verbkern.formats.files import PathLike, write_text
from verbkern.formats.views import (
    Example,
    format_sparse,
    format_tree,
    parse_number,
    parse_sparse,
    parse_tree,
)
from verbkern.syntax.tree import BracketParser

KELP_BLOCK = re.compile(r"\|B(T|V|DV|S)(?::([^|]*))?\|")


def parse_kelp_line(line: str, trees: BracketParser) -> tuple[str, Example]:
    if not (block := KELP_BLOCK.search(line)):
        raise VerbkernError("expected labels and then blocks such as |BT:name| (a(b)) |ET|")
    label, example = " ".join(line[: block.start()].split()), Example()
    if "|" in label:
        raise VerbkernError(f"verbkern does not read the block {label[label.index('|') :][:20]!r}")
    while block:
        kind, name = block[1], block[2] or str(len(example))
        if (stop := line.find(f"|E{kind}|", block.end())) < 0:
            raise VerbkernError(f"the block {block[0]} is not closed by |E{kind}|")
        if name in example:
            raise VerbkernError(f"two blocks are named {name!r}")
        text, after = line[block.end() : stop].strip(), stop + len(kind) + 3
        if kind == "T":
            example[name] = parse_tree(text, trees)
        elif kind == "DV":
            example[name] = np.array(list(map(parse_number, text.replace(",", " ").split())))
        else:
            example[name] = parse_sparse(text) if kind == "V" else text
        block = KELP_BLOCK.search(line, after)
        if stray := line[after : block.start() if block else None].strip():
            raise VerbkernError(f"{stray[:40]!r} is in no block that verbkern reads")
    return label, example


def _kelp_blocks(example: Example) -> Iterator[str]:
    for name, view in example.items():
        if isinstance(view, np.ndarray):
            kind, text = "DV", " ".join(map(repr, view.tolist()))
        elif isinstance(view, Mapping):
            kind, text = "V", format_sparse(view)
        else:
            kind, text = ("S", view) if isinstance(view, str) else ("T", format_tree(view))
        if "|" in name or f"|E{kind}|" in text or re.search("[\r\n]", name + text):
            raise VerbkernError(f"the view {name!r} holds a line break or a marker of the format")
        yield f"|B{kind}:{name}| {text} |E{kind}|"


def write_kelp(path: PathLike, examples: Iterable[Example], labels: Iterable[object]) -> None:
    """Write a `.klp` file."""
    suffixes.KELP.check(path)
    with write_text(path) as out:
        for example, label in zip(examples, labels, strict=True):
            if re.search(r"[|\r\n]", text := "" if label is None else str(label)):
                raise VerbkernError(f"the label {text!r} cannot be written in a .klp file")
            out.write(" ".join([text, *_kelp_blocks(example)]).strip() + "\n")
