"""Examples with several named views, in KeLP's `.klp` files and SVM-Light-TK's data files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import numpy as np

from verbkern.errors import VerbkernError, errors_at, file_error
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.kelp import KELP_BLOCK, parse_kelp_line
from verbkern.formats.svm_light import parse_light_line
from verbkern.formats.views import (
    Example,
    is_number,
)
from verbkern.syntax.adapters import as_tree
from verbkern.syntax.classes import one_spelling
from verbkern.syntax.tree import BracketParser, Tree


def holds_examples(path: PathLike) -> bool:
    with peek_text(path, comment="#") as (first_line, _):
        return looks_like_examples(first_line)


def looks_like_examples(first_line: str) -> bool:
    if first_line.partition("|B")[0].count("\t") > 1:  # a token line of CoNLL-U
        return False
    return bool(
        KELP_BLOCK.search(first_line[:10_000]) or re.match(r"[-+.\d]+ +\d+:[-+.\d]", first_line)
    )


def read_examples(path: PathLike) -> tuple[list[Example], np.ndarray]:
    """Read a KeLP or SVM-Light-TK file. Return each example's views, and its label as text.

    SVM-Light-TK's views are named tree1, tree2, ..., vector1, ... A KeLP example's labels
    are joined by spaces.
    """
    with peek_text(path, comment="#") as (first_line, lines):
        return parse_examples(first_line, lines, path)


def parse_examples(
    first_line: str, lines: Iterable[str], path: PathLike
) -> tuple[list[Example], np.ndarray]:
    named = re.search(r"\|B(T|V):|\|B(DV|S)[:|]", first_line)
    is_kelp = named or ".klp" in str(path).lower() or not is_number(first_line.split()[0])
    parse = parse_kelp_line if is_kelp else parse_light_line
    trees, examples, labels = BracketParser(), [], []
    for number, line in enumerate(lines, 1):
        if (text := line.lstrip("\ufeff").strip()) and text[0] != "#":
            with errors_at(path, number):
                label, example = parse(text, trees)
            examples.append(example)
            labels.append(label or None)
    if not examples:
        raise file_error(path, None, "the file holds no example")
    return examples, np.array(one_spelling(labels), dtype=object)


def tree_view(examples: Sequence[Example], view: str | None) -> list[Tree]:
    """Return one tree of each example: the named one, or the only one."""
    names = [name for name, each in examples[0].items() if isinstance(each, Tree | None)]
    if view not in names and not (view is None and len(names) == 1):
        raise VerbkernError(f"choose the tree with --view: one of {', '.join(names) or '(none)'}")
    return [as_tree(example.get(view or names[0])) for example in examples]
