"""An example's views, and the notations for them that the peers' files share."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.syntax.tree import BracketParser, Tree

# A tree (None if empty), a sparse vector, a dense vector, or a text.
View = Tree | None | dict[str, float] | np.ndarray | str
Example = dict[str, View]


def is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def parse_number(text: str) -> float:
    if not is_number(text):
        raise VerbkernError(f"{text[:40]!r} is not a number")
    return float(text)


def parse_tree(text: str, parser: BracketParser) -> Tree | None:
    trees = list(parser.feed(text))
    parser.finish()
    if len(trees) > 1:
        raise VerbkernError("a |BT| block holds more than one tree")
    return trees[0] if trees else None


def parse_sparse(text: str) -> dict[str, float]:
    vector: dict[str, float] = {}
    for item in text.split():
        name, colon, value = item.rpartition(":")
        if not colon:
            raise VerbkernError(f"{item[:40]!r} is not a feature:value pair")
        vector[name] = parse_number(value)
    return vector


def format_sparse(view: Mapping[str, float]) -> str:
    if any(len(name.split()) != 1 or "|" in name for name in view):
        raise VerbkernError("a feature's name cannot hold a space or '|' in this format")
    return " ".join(f"{name}:{float(value)!r}" for name, value in view.items())


def format_tree(tree: Tree | None) -> str:
    return str(tree or "").replace("|", "\\u007c")
