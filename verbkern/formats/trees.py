"""Trees from any file that holds them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verbkern.errors import VerbkernError, errors_at, file_error
from verbkern.formats.conllu import parse_conllu
from verbkern.formats.examples import looks_like_examples, parse_examples, tree_view
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.targets import required_instances
from verbkern.syntax.constituency import treebank_to_ct
from verbkern.syntax.representation import Representation
from verbkern.syntax.tree import BracketParser, Tree


def parse_brackets(lines: Iterable[str], path: PathLike) -> Iterator[Tree]:
    parser, first_line = BracketParser(), 0
    for number, line in enumerate(lines, 1):
        if not parser.inside_tree:
            first_line = number
            if line.startswith("#"):
                continue
        try:
            for tree in parser.feed(line):
                first_line = number
                yield tree
        except VerbkernError as error:
            start = f" (the tree starts on line {first_line})" if first_line < number else ""
            raise file_error(path, number, f"{error}{start}") from None
    with errors_at(path, first_line):
        parser.finish()


def read_trees(
    path: PathLike,
    tree: str = "lct",
    label: str | None = None,
    *,
    view: str | None = None,
    prune: bool = True,
    depth: int = 2,
    ancestors: int = 1,
    lean: bool = False,
    skip_bad: bool = False,
) -> list[Tree]:
    """Read bracketed trees as they are, or build trees of the kind `tree` from CoNLL-U.

    CoNLL-U gives a tree for each whole sentence or, with a `label` key, for each marked target.
    With `tree="ct"`, a treebank's brackets lose their traces and get `form::pos` words.
    A KeLP or SVM-Light-TK file gives each example's tree named `view`.
    """
    representation = Representation(tree, prune, depth, ancestors, lean)
    with peek_text(path, comment="#") as (first_line, lines):
        if view is not None and not looks_like_examples(first_line):
            raise file_error(path, None, "only a KeLP or SVM-Light-TK file has views")
        if first_line[0] in "()":
            if label is not None:
                raise file_error(path, None, "a label key needs CoNLL-U, but these are brackets")
            trees = list(parse_brackets(lines, path))
            with errors_at(path):
                return list(map(treebank_to_ct, trees)) if tree == "ct" else trees
        if looks_like_examples(first_line):
            examples, _ = parse_examples(first_line, lines, path)
            with errors_at(path):
                return tree_view(examples, view)
        sentences = parse_conllu(lines, path, skip_bad)
        items = sentences if label is None else required_instances(list(sentences), label, path)
        return list(map(representation.build, items))
