"""Reading predicates and their arguments, from labelled CoNLL-U or from role columns.

CoNLL-2008, CoNLL-2009 and Universal PropBank add a column for each predicate of a sentence, which
gives the role of each token that heads one of its arguments.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from conllu.parser import DEFAULT_FIELDS

from verbkern.formats.conllu import (
    BadRow,
    BadSentences,
    ConlluSentence,
    marked_misc,
    numbered_blocks,
    parse_conllu,
    split_columns,
    word_columns,
)
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.targets import (
    HEADS,
    KEYS,
    ROLESET,
    Argument,
    labels_of,
    marked_instances,
    misc_values,
    parse_arguments,
    required_instances,
)
from verbkern.syntax.sentence import Instance
from verbkern.syntax.tags import EMPTY, PENN_TO_UNIVERSAL

# Outside English, Universal PropBank 1.0 has `Y` and the sense in place of DEPS and MISC.
_MULTILINGUAL = "Universal PropBank, multilingual"
# The columns before the arguments. The last one names the predicate's sense.
_LAYOUTS = {
    "Universal PropBank": "id form lemma upos xpos feats head deprel deps misc sense",
    _MULTILINGUAL: "id form lemma upos xpos feats head deprel - sense",
    "CoNLL-2008": "id - - - - form lemma xpos head deprel sense",
    "CoNLL-2009": "id form lemma - xpos - feats - head - deprel - - sense",
}

# This many lines at the start of a file are searched for columns of predicates.
_LINES_THAT_TELL = 1_000

Annotated = tuple[list[Instance], list[list[Argument]]]


class Predicate(NamedTuple):
    token: int
    roleset: str
    arguments: list[Argument]  # each is one token, its head


class Propositions(NamedTuple):
    """A sentence with its predicates. `layout` names the file's format, as in `_LAYOUTS`."""

    sentence: ConlluSentence
    predicates: list[Predicate]
    layout: str


def parse_propositions(
    lines: Iterable[str], path: PathLike, skip_bad: bool
) -> Iterator[Propositions]:
    """Yield the sentences of a file in one of the `_LAYOUTS`, told apart by where HEAD stands."""
    layout, found, bad_sentences = None, 0, BadSentences(path, skip_bad)
    for first_line, block in numbered_blocks(lines, path):
        numbered = [each for each in enumerate(block.split("\n"), first_line) if each[1][0] != "#"]
        if not numbered:
            continue
        rows = [[cell.strip() for cell in split_columns(line)] for _, line in numbered]
        try:
            layout = layout or _layout_of(rows)
            if layout == "Universal PropBank" and has_predicate_flag(rows):
                layout = _MULTILINGUAL
            comments = [line for line in block.split("\n") if line[0] == "#"]
            yield _propositions(rows, comments, layout, f"{path}, line {first_line}")
            found += 1
        except BadRow as bad:
            bad_sentences.meet(numbered[bad.args[0]][0], bad.args[1])
    bad_sentences.finish(found)


def has_predicate_flag(rows: Iterable[list[str]]) -> bool:
    """Tell whether some token has `Y` in the ninth column, where CoNLL-U has DEPS."""
    return any(row[8:9] == ["Y"] for row in rows)


def _layout_of(rows: list[list[str]]) -> str:
    words = [row for row in rows if row[0].isdigit()]

    def numeric(column: int) -> bool:
        return bool(words) and all(len(row) > column and row[column].isdigit() for row in words)

    if numeric(8):
        is_2009 = all(len(row) >= 14 and (row[9].isdigit() or row[9] == EMPTY) for row in words)
        return "CoNLL-2009" if is_2009 else "CoNLL-2008"
    if numeric(6) and len(words[0]) >= 10:
        return "Universal PropBank"
    raise BadRow(0, "these are not the columns of CoNLL-2008, CoNLL-2009 or Universal PropBank")


def _propositions(
    rows: list[list[str]], comments: list[str], layout: str, origin: str
) -> Propositions:
    """Convert one sentence's rows to a CoNLL-U sentence and a list of its predicates."""
    fields = _LAYOUTS[layout].split()
    width = len(fields)
    words = [(number, row) for number, row in enumerate(rows) if row[0].isdigit()]
    senses = [row[width - 1] if len(row) >= width else EMPTY for _, row in words]
    tokens = [token for token, sense in enumerate(senses) if sense != EMPTY]
    for number, row in words:
        unused = row[width + len(tokens) :]
        if len(row) < (width + len(tokens) if tokens else width - 1) or set(unused) - {EMPTY}:
            cause = f"{layout} with {len(tokens)} predicates has {width + len(tokens)} columns"
            raise BadRow(number, f"{cause}, but found {len(row)}")
    # Multiword tokens and empty nodes may lack the last columns.
    lines = [_as_conllu(dict(zip(fields, row, strict=False))) for row in rows]
    columns = word_columns(lines, DEFAULT_FIELDS)
    predicates = []
    for column, token in enumerate(tokens, width):
        roles = [(head, row[column]) for head, (_, row) in enumerate(words)]
        found = [Argument(role, [range(n, n + 1)]) for n, role in roles if role not in (EMPTY, "V")]
        predicates.append(Predicate(token, senses[token], found))
    sentence = ConlluSentence(*columns, origin=origin, block="\n".join([*comments, *lines]))
    return Propositions(sentence, predicates, layout)


def _as_conllu(cells: dict[str, str]) -> str:
    cells.setdefault("upos", PENN_TO_UNIVERSAL.get(cells.get("xpos", EMPTY), EMPTY))
    return "\t".join(cells.get(name) or EMPTY for name in DEFAULT_FIELDS)


def read_arguments(
    path: PathLike, label: str | None = None, *, skip_bad: bool = False
) -> Annotated:
    """Read a file's predicates and their arguments, to train or evaluate a `RoleLabeller`.

    Parameters
    ----------
    path : str or path-like
        CoNLL-U whose predicates list their arguments in MISC, as in ``Args=Agent:1-2,Theme:4``.
        Universal PropBank, CoNLL-2008 and CoNLL-2009 files are also read, unless `label` names a
        key other than ``"ArgHeads"``.
    label : str, optional
        The MISC key that holds the arguments. By default it is the first that the file has of
        ``"Args"``, ``"ArgHeads"`` and ``"ThematicArgs"``.
    skip_bad : bool, default=False
        Leave out malformed sentences with a warning, and do not raise an error at the first.

    Returns
    -------
    instances : list of Instance
        The predicates.
    arguments : list of list of Argument
        The arguments of each predicate.

    Raises
    ------
    VerbkernError
        If the file or an argument is malformed, or no token has the key.

    Examples
    --------
    >>> instances, arguments = vk.read_arguments("train.conllu")
    >>> instances[0].lemma, [argument.role for argument in arguments[0]]
    ('order', ['Agent', 'Patient', 'Result'])
    """
    keys = [label] if label else KEYS

    def check(misc: str, token_count: int) -> None:
        for key in keys if misc != EMPTY else ():
            parse_arguments(misc_values(misc).get(key), token_count)

    with peek_text(path) as (_, rest):
        opening = list(islice(rest, _LINES_THAT_TELL))
        lines = chain(opening, rest)
        if HEADS in keys and _has_predicate_columns(opening):
            return _from_columns(parse_propositions(lines, path, skip_bad))
        sentences = list(parse_conllu(lines, path, skip_bad, check))
    key = next((key for key in keys if marked_instances(sentences, key)), keys[0])
    instances = required_instances(sentences, key, path)
    texts = zip(instances, labels_of(instances, key), strict=True)
    return instances, [parse_arguments(text, len(each.sentence.forms)) for each, text in texts]


def _has_predicate_columns(lines: Sequence[str]) -> bool:
    """Tell whether a file has a column for each predicate, and so is not plain CoNLL-U.

    Many lines are checked, since a sentence with no predicate may have just CoNLL-U's ten columns.
    """
    if any("global.columns" in line or "Args=" in line or "ArgHeads=" in line for line in lines):
        return False
    return any(len(split_columns(line.strip())) > 10 for line in lines if line[0].isdigit())


def _from_columns(propositions: Iterable[Propositions]) -> Annotated:
    """Return the instances and their arguments, with each roleset recorded in MISC."""
    instances, found = [], []
    for sentence, predicates, _ in propositions:
        misc = list(sentence.misc)
        for token, roleset, _ in predicates:
            misc[token] = marked_misc(misc[token], {ROLESET: roleset})
        marked = replace(sentence, misc=misc)
        instances += [Instance(marked, each.token, HEADS) for each in predicates]
        found += [each.arguments for each in predicates]
    return instances, found
