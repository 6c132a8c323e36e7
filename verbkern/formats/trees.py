"""Trees from any file that holds them."""

from __future__ import annotations

from verbkern.errors import file_error
from verbkern.formats.brackets import parse_brackets
from verbkern.formats.conllu_reader import parse_conllu
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.instances import required_instances
from verbkern.syntax.representation import Representation
from verbkern.syntax.tree import Tree


def read_trees(
    path: PathLike,
    tree: str = "lct",
    label: str | None = None,
    *,
    prune: bool = True,
    depth: int = 2,
    ancestors: int = 1,
) -> list[Tree]:
    """Read bracketed trees as they are, or build trees of the kind `tree` from CoNLL-U.

    CoNLL-U gives a tree for each whole sentence or, with a `label` key, for each marked target.
    """
    representation = Representation(tree, prune, depth, ancestors)
    with peek_text(path) as (first_line, lines):
        if first_line[0] in "()":
            if label is not None:
                raise file_error(path, None, "a label key needs CoNLL-U, but these are brackets")
            return list(parse_brackets(lines, path))
        sentences = parse_conllu(lines, path)
        items = sentences if label is None else required_instances(list(sentences), label, path)
        return list(map(representation.build, items))
