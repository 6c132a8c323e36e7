"""SVM-Light-TK's data files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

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

_LIGHT_OPTIONS = ("qid", "cost", "sid")


def parse_light_line(line: str, trees: BracketParser) -> tuple[str, Example]:
    target, *rest = line.split(maxsplit=1)
    forest, closed, vectors = "".join(rest).rpartition("|ET|")
    if "|BT|" in vectors or (closed and not forest.startswith("|BT|")):
        raise VerbkernError("the trees must stand between |BT| and |ET|, straight after the target")
    example: Example = {
        f"tree{n}": parse_tree(text, trees) for n, text in enumerate(forest.split("|BT|")[1:], 1)
    }
    vectors = vectors.partition("#")[0].strip()
    for number, text in enumerate(vectors.removesuffix("|EV|").split("|BV|") if vectors else (), 1):
        vector = example[f"vector{number}"] = parse_sparse(text)
        if options := [name for name in _LIGHT_OPTIONS if name in vector]:
            raise VerbkernError(f"verbkern has no equivalent of SVM-Light's {options[0]}:")
    value = parse_number(target)
    return f"{value:.17g}" if value.is_integer() else target.lstrip("+"), example


def write_svm_light(path: PathLike, examples: Sequence[Example], targets: Iterable[object]) -> None:
    """Write an SVM-Light-TK file. Named features are numbered in order, and texts are left out."""
    suffixes.SVM_LIGHT.check(path)
    views = (view for example in examples for view in example.values())
    names = sorted({name for view in views if isinstance(view, Mapping) for name in view})
    numbered = all(name.isdecimal() and int(name) > 0 for name in names)
    number = {name: int(name) if numbered else place for place, name in enumerate(names, 1)}
    with write_text(path) as out:
        for example, target in zip(examples, targets, strict=True):
            parse_number(str(target))
            trees, vectors = [], []
            for view in example.values():
                if isinstance(view, np.ndarray):
                    vectors.append(list(enumerate(view.tolist(), 1)))
                elif isinstance(view, Mapping):
                    vectors.append(sorted((number[name], value) for name, value in view.items()))
                elif not isinstance(view, str):
                    # SVM-Light-TK needs a space between a label and its children.
                    trees.append("|BT| " + re.sub(r"(?<=[^)])\(", " (", format_tree(view)))
            listed = " |BV| ".join(
                format_sparse({str(n): value for n, value in each}) for each in vectors
            )
            parts = [str(target), *trees, "|ET|" * bool(trees), listed, "|EV|" * bool(vectors)]
            out.write(" ".join(filter(None, parts)) + "\n")
