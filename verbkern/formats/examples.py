"""The data files of KeLP, SVM-Light-TK and LIBSVM.

An example in such a file can have several representations, such as two trees and a feature vector.
Each is called a *view*, and has a name.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from verbkern.errors import VerbkernError, errors_at, file_error
from verbkern.formats import suffixes
from verbkern.formats.files import PathLike, peek_text, write_text
from verbkern.syntax.adapters import as_tree
from verbkern.syntax.classes import one_spelling
from verbkern.syntax.labels import SEQUENCE
from verbkern.syntax.representation import sequence_tree
from verbkern.syntax.tree import BracketParser, Tree, unescaped

# A tree or sequence (None if empty), a sparse or dense vector, a text, or a pair of examples.
View = Tree | None | dict[str, float] | np.ndarray | str | tuple[Any, Any]
Example = dict[str, View]
# The views that hold KeLP's pair, and the group in which SVM-Light ranks an example.
PAIR, GROUP = "pair", "qid"

KELP_BLOCK = re.compile(r"\|B(T|V|DV|SQ|S|G)(?::([^|]*))?\|")
_OPEN, _DIVIDE, _CLOSE = "|<|", "|,|", "|>|"
_KELP_MARK = re.compile(rf"{KELP_BLOCK.pattern}|\|[<,>]\||$")
_MAX_NESTING = 8  # KeLP's reranking needs pairs of pairs, and no more.
_SEQUENCE_ITEM = re.compile(r"\(([^()]*)\)")

_LIGHT_OPTIONS = ("cost", "sid")
_LIGHT_GROUP = re.compile(r"(?<!\S)qid:(\S*)")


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
    """Parse a sparse vector that is written as ``feature:value feature:value ...``."""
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
    """Return a tree's brackets, with `|` escaped because it marks the blocks of these formats."""
    return str(tree or "").replace("|", "\\u007c")


def _parse_block(kind: str, text: str, trees: BracketParser) -> View:
    if kind == "T":
        return parse_tree(text, trees)
    if kind == "DV":
        return np.array(list(map(parse_number, text.replace(",", " ").split())))
    if kind == "SQ":
        if _SEQUENCE_ITEM.sub("", text).strip():
            raise VerbkernError(f"a sequence is written (a)(b)(c), not {text[:40]!r}")
        return sequence_tree([unescaped(item.strip()) for item in _SEQUENCE_ITEM.findall(text)])
    if kind == "G":
        raise VerbkernError("verbkern has no kernels on graphs, so it does not read KeLP's |BG|")
    return parse_sparse(text) if kind == "V" else text


def _next_mark(line: str, start: int) -> tuple[str, re.Match[str]]:
    """Find the next block, pair bracket or line end, and return the text before it too."""
    mark = _KELP_MARK.search(line, start)
    assert mark
    return line[start : mark.start()].strip(), mark


def _parse_kelp_example(
    line: str, start: int, trees: BracketParser, nesting: int
) -> tuple[str, Example, re.Match[str]]:
    """Parse labels, any pair, and then blocks. Also return the mark that ends the example."""
    label, mark = _next_mark(line, start)
    example, blocks, stray = Example(), 0, ""
    if "|" in label:
        raise VerbkernError(f"verbkern does not read the block {label[label.index('|') :][:20]!r}")
    if mark[0] == _OPEN:
        if nesting == _MAX_NESTING:
            raise VerbkernError(f"pairs are nested more than {_MAX_NESTING} deep")
        members = []
        for wanted in (_DIVIDE, _CLOSE):
            _, member, mark = _parse_kelp_example(line, mark.end(), trees, nesting + 1)
            if mark[0] != wanted or not member:
                raise VerbkernError(f"a pair is written {_OPEN} blocks {_DIVIDE} blocks {_CLOSE}")
            members.append(member)
        example[PAIR] = members[0], members[1]
        stray, mark = _next_mark(line, mark.end())
    while (kind := mark[1]) and not stray:
        name, blocks = mark[2] or str(blocks), blocks + 1
        if (stop := line.find(f"|E{kind}|", mark.end())) < 0:
            raise VerbkernError(f"the block {mark[0]} is not closed by |E{kind}|")
        if name in example:
            raise VerbkernError(f"two blocks are named {name!r}")
        example[name] = _parse_block(kind, line[mark.end() : stop].strip(), trees)
        stray, mark = _next_mark(line, stop + len(kind) + 3)
    if stray:
        raise VerbkernError(f"{stray[:40]!r} is in no block that verbkern reads")
    return " ".join(label.split()), example, mark


def parse_kelp_line(line: str, trees: BracketParser) -> tuple[str, Example]:
    """Return the labels and the views on one line of a KeLP file."""
    label, example, mark = _parse_kelp_example(line, 0, trees, 0)
    if mark[0]:
        raise VerbkernError(
            f"{mark[0]} is out of place: a pair comes first, in {_OPEN} and {_CLOSE}"
        )
    if not example:
        raise VerbkernError("expected labels and then blocks such as |BT:name| (a(b)) |ET|")
    return label, example


def _kelp_blocks(example: Mapping[str, View]) -> Iterator[str]:
    if isinstance(pair := example.get(PAIR), tuple):
        first, second = (
            each if isinstance(each, Mapping) else {"tree": as_tree(each)} for each in pair
        )
        yield from (_OPEN, *_kelp_blocks(first), _DIVIDE, *_kelp_blocks(second), _CLOSE)
    for name, view in example.items():
        if isinstance(view, tuple):
            if name != PAIR:
                raise VerbkernError(f"only the view {PAIR!r} can hold a pair, and not {name!r}")
            continue
        if isinstance(view, np.ndarray):
            kind, text = "DV", " ".join(map(repr, view.tolist()))
        elif isinstance(view, Mapping):
            kind, text = "V", format_sparse(view)
        elif isinstance(view, Tree) and is_sequence(view):
            kind, text = "SQ", "".join(map(format_tree, view.children))
        else:
            kind, text = ("S", view) if isinstance(view, str) else ("T", format_tree(view))
        if "|" in name or f"|E{kind}|" in text or re.search("[\r\n]", name + text):
            raise VerbkernError(f"the view {name!r} holds a line break or a marker of the format")
        yield f"|B{kind}:{name}| {text} |E{kind}|"


def is_sequence(tree: Tree) -> bool:
    return tree.label == SEQUENCE and tree.arities[0] == tree.size - 1


def write_kelp(path: PathLike, examples: Iterable[Example], labels: Iterable[object]) -> None:
    """Write examples as a KeLP data file.

    Parameters
    ----------
    path : str or path-like
        The file to write, usually named ``*.klp``.
    examples : iterable of dict
        Each example's views by name. A view is a `Tree` (None for an empty tree), a dict from
        feature name to value, a dense array, or a string. The view ``pair`` may be a tuple of two
        such examples.
    labels : iterable
        Each example's label, or None where it has none.

    Raises
    ------
    VerbkernError
        If a label or a name holds a character that the format reserves, such as ``|``.

    Examples
    --------
    >>> vk.write_kelp("small.klp", [{"bow": {"order": 1.0}}], ["Request"])
    >>> vk.read_examples("small.klp")
    ([{'bow': {'order': 1.0}}], array(['Request'], dtype=object))
    """
    suffixes.KELP.check(path)
    with write_text(path) as out:
        for example, label in zip(examples, labels, strict=True):
            if re.search(r"[|\r\n]", text := "" if label is None else str(label)):
                raise VerbkernError(f"the label {text!r} cannot be written in a .klp file")
            out.write(" ".join([text, *_kelp_blocks(example)]).strip() + "\n")


def parse_light_line(line: str, trees: BracketParser) -> tuple[str, Example]:
    """Return the target and the views on one line of an SVM-Light-TK file."""
    target, *rest = line.split(maxsplit=1)
    forest, closed, vectors = "".join(rest).rpartition("|ET|")
    vectors = vectors.partition("#")[0]
    # The group stands straight after the target, or first among the features.
    before, opened, forest = forest.partition("|BT|")
    groups = _LIGHT_GROUP.findall(f"{before} {vectors}")
    if len(groups) > 1 or "" in groups:
        raise VerbkernError("an example needs one qid: with a value, or none")
    forest = _LIGHT_GROUP.sub("", before).strip() + opened + forest
    vectors = _LIGHT_GROUP.sub("", vectors).strip()
    if "|BT|" in vectors or (closed and not forest.startswith("|BT|")):
        raise VerbkernError("the trees must stand between |BT| and |ET|, straight after the target")
    example: Example = {
        f"tree{n}": parse_tree(text, trees) for n, text in enumerate(forest.split("|BT|")[1:], 1)
    }
    for number, text in enumerate(vectors.removesuffix("|EV|").split("|BV|") if vectors else (), 1):
        vector = example[f"vector{number}"] = parse_sparse(text)
        if options := [name for name in _LIGHT_OPTIONS if name in vector]:
            raise VerbkernError(f"verbkern has no equivalent of SVM-Light's {options[0]}:")
    if groups:
        example[GROUP] = groups[0].lstrip("0") or "0"
    value = parse_number(target)
    return f"{value:.17g}" if value.is_integer() else target.lstrip("+"), example


def write_svm_light(path: PathLike, examples: Sequence[Example], targets: Iterable[object]) -> None:
    """Write examples as an SVM-Light-TK data file.

    The format numbers its features. Unless all their names are positive integers, they are numbered
    from 1 in alphabetical order, so two files agree only if they have the same features.

    Parameters
    ----------
    path : str or path-like
        The file to write, usually named ``*.txt``.
    examples : sequence of dict
        Each example's views, as for `write_kelp`. Strings are left out, except for ``qid``.
    targets : iterable of float
        Each example's target, such as 1 or -1.

    Raises
    ------
    VerbkernError
        If a target is not a number.
    """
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
                elif isinstance(view, tuple):
                    raise VerbkernError("SVM-Light-TK's format has no pairs; use write_kelp")
                elif not isinstance(view, str):
                    # SVM-Light-TK needs a space between a label and its children.
                    trees.append("|BT| " + re.sub(r"(?<=[^)])\(", " (", format_tree(view)))
            listed = " |BV| ".join(
                format_sparse({str(n): value for n, value in each}) for each in vectors
            )
            group = f"{GROUP}:{example[GROUP]}" if GROUP in example else ""
            if len(group.split()) > 1 or "|" in group or "#" in group:
                raise VerbkernError(f"{group!r} cannot be written: it must be one plain word")
            parts = [
                str(target),
                group,
                *trees,
                "|ET|" * bool(trees),
                listed,
                "|EV|" * bool(vectors),
            ]
            out.write(" ".join(filter(None, parts)) + "\n")


def holds_examples(path: PathLike) -> bool:
    """Tell whether a file is in the format of KeLP or SVM-Light-TK."""
    with peek_text(path, comment="#") as (first_line, _):
        return looks_like_examples(first_line)


def looks_like_examples(first_line: str) -> bool:
    if first_line.partition("|B")[0].count("\t") > 1:  # a token line of CoNLL-U
        return False
    return bool(
        KELP_BLOCK.search(first_line[:10_000])
        or re.match(r"[-+.\d]+ +(\d+:[-+.\d]|qid:)", first_line)
    )


def read_examples(path: PathLike) -> tuple[list[Example], np.ndarray]:
    """Read a KeLP or SVM-Light-TK data file.

    Parameters
    ----------
    path : str or path-like
        The file, which may be gzipped. Its name and its first example tell the format.

    Returns
    -------
    examples : list of dict
        Each example's views by name. A view is a `Tree` (None for an empty tree), a dict from
        feature name to value, a dense array, or a string. SVM-Light-TK's views are named ``tree1``,
        ``tree2``, ... and ``vector1``, ``vector2``, ..., and its group is the string ``qid``. A
        KeLP pair is the view ``pair``, a tuple of two examples. A sequence is a `Tree` whose root
        holds the items.
    labels : ndarray of shape (n_examples,)
        Each example's label as a string, or None where it has none. The several labels of a KeLP
        example are joined by spaces.

    Raises
    ------
    VerbkernError
        If the file holds no example, or a line is malformed.

    Examples
    --------
    >>> examples, labels = vk.read_examples("train.klp")
    >>> list(examples[0]), labels[0]
    (['lct', 'grct', 'bow'], '58.3')
    """
    with peek_text(path, comment="#") as (first_line, lines):
        return parse_examples(first_line, lines, path)


def parse_examples(
    first_line: str, lines: Iterable[str], path: PathLike
) -> tuple[list[Example], np.ndarray]:
    """Do the work of `read_examples` on an open file, whose `first_line` tells the format."""
    named = re.search(r"\|B(T|V):|\|B(DV|SQ|S|G)[:|]|\|<\|", first_line)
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
    if not names and PAIR in examples[0]:
        raise VerbkernError("these examples are pairs, which only `fit` and `PairKernel` take")
    if view not in names and not (view is None and len(names) == 1):
        raise VerbkernError(f"choose the tree with --view: one of {', '.join(names) or '(none)'}")
    return [as_tree(example.get(view or names[0])) for example in examples]


def write_libsvm(path: PathLike, gram: np.ndarray, labels: Iterable[object]) -> None:
    """Write a Gram matrix in LIBSVM's precomputed-kernel format, for ``svm-train -t 4``.

    Parameters
    ----------
    path : str or path-like
        The file to write, usually named ``*.txt``.
    gram : ndarray of shape (n_examples, n_training_examples)
        The kernel values. Seven significant digits are written.
    labels : iterable of float
        The label of each row. LIBSVM's labels are numbers.

    Raises
    ------
    VerbkernError
        If a label is not a number.
    """
    suffixes.LIBSVM.check(path)
    values = "".join(f" {column}:%.7g" for column in range(1, gram.shape[1] + 1))
    with write_text(path) as out:
        for number, (label, row) in enumerate(zip(labels, gram, strict=True), 1):
            out.write(f"{parse_number(str(label)):.17g} 0:{number}{values % tuple(row.tolist())}\n")


def numbered_labels(labels: Iterable[str | None], known: Iterable[str | None]) -> list[str]:
    """Number named classes from 1, in the alphabetical order of those `known`. Any other is 0."""
    numbers = {name: str(n) for n, name in enumerate(sorted(set(filter(None, known))), 1)}
    return [numbers.get(name or "", "0") for name in labels]
