"""Reading trees from brackets, from CoNLL-U, or from KeLP's and SVM-Light-TK's files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from verbkern.errors import VerbkernError, errors_at, file_error
from verbkern.formats.conllu import parse_conllu
from verbkern.formats.examples import looks_like_examples, parse_examples, tree_view
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.targets import required_instances
from verbkern.syntax.constituency import treebank_to_ct
from verbkern.syntax.representation import Representation
from verbkern.syntax.tree import BracketParser, Tree

_OPENS_TREE = re.compile(r"\s*\(\s*[^()\s]*\s*(\(|$|([^()\s]+\s*)?\)\s*$)")


def looks_like_trees(first_line: str) -> bool:
    """Tell whether a file holds finished trees, and not prose that opens with a bracket."""
    return bool(_OPENS_TREE.match(first_line)) or looks_like_examples(first_line)


def parse_brackets(lines: Iterable[str], path: PathLike) -> Iterator[Tree]:
    """Yield bracketed trees, which may span lines. `path` names the file in error messages."""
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
    """Read trees from a file of brackets, of CoNLL-U, or of KeLP or SVM-Light-TK examples.

    The content tells the format. Brackets and examples hold ready trees, while trees are built from
    CoNLL-U as `build_trees` does it.

    Parameters
    ----------
    path : str or path-like
        The file, which may be gzipped.
    tree : {"lct", "grct", "loct", "clct", "cgrct", "ct", "words"}, default="lct"
        The kind of tree to build from CoNLL-U. Brackets are read as they are, except that with
        ``"ct"`` a treebank's trees lose their traces and get ``form::pos`` words.
    label : str, optional
        A MISC key. CoNLL-U then gives a tree for each token that has the key, and otherwise one for
        each whole sentence.
    view : str, optional
        The name of the tree to take from each example. It is needed if an example has several.
    prune : bool, default=True
        With `label`, keep only the part of the tree that is near the target.
    depth : int, default=2
        The levels that pruning keeps under the target.
    ancestors : int, default=1
        The levels that pruning keeps above the target.
    lean : bool, default=False
        With `label`, also drop the target's siblings, punctuation and determiners.
    skip_bad : bool, default=False
        Leave out malformed CoNLL-U sentences with a warning, and do not raise an error.

    Returns
    -------
    list of Tree
        The trees, in the order of the file.

    Raises
    ------
    VerbkernError
        If the file is malformed, if `label` is given for brackets, or if `view` is given for a file
        that has no views.

    Examples
    --------
    >>> trees = vk.read_trees("train.conllu", "lct", label="VerbNet")
    >>> trees[0].labels[0]
    'LEX##TARGET-order::v'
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
