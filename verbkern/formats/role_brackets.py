"""Reading the columns of bracketed roles that CoNLL-2012 and PropBank's releases use.

A row has the document, a part or sentence number, the token's index, its word, its tag, its piece
of the tree, and two columns that name a predicate. In PropBank's layout, a column for each
predicate follows. CoNLL-2012 has three other columns before those, and coreference after them.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from verbkern.formats.conllu import MAX_TOKENS, BadRow, BadSentences, numbered_blocks
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.targets import Argument

MASKED_WORD = "[WORD]"

_ROLE_CELL = re.compile(r"((?:\([^()*]+)*)\*(\)*)")
_PREDICATE_ROLES = "V", "C-V"


class SpanPredicate(NamedTuple):
    token: int
    lemma: str | None  # PropBank's layout names a frame file there, which need not be the lemma
    roleset: str
    arguments: list[Argument] | None  # None if its column does not mark it as the predicate


class BracketSentence(NamedTuple):
    document: str
    part: str
    words: Sequence[str]
    tags: Sequence[str]
    tree_pieces: Sequence[str]
    predicates: list[SpanPredicate]


def has_role_brackets(line: str) -> bool:
    """Tell whether a line is a row in either layout."""
    row = line.split()
    return len(row) >= 8 and row[1].isdigit() and row[2].isdigit() and "*" in row[5]


def read_role_brackets(
    path: PathLike, is_wanted: Callable[[str], bool], skip_bad: bool
) -> Iterator[BracketSentence]:
    """Yield the sentences of a file's wanted documents."""
    found, bad_sentences = 0, BadSentences(path, skip_bad)
    with peek_text(path) as (_, lines):
        for first_line, block in numbered_blocks(lines, path):
            numbered = [n for n in enumerate(block.split("\n"), first_line) if n[1][0] != "#"]
            # Only ASCII spaces divide columns, as a word may hold another kind.
            rows = [re.split(r"[ \t]+", line) for _, line in numbered]
            try:
                if rows and is_wanted(rows[0][0]):
                    yield _sentence(rows)
                found += bool(rows)
            except BadRow as bad:
                bad_sentences.meet(numbered[bad.args[0]][0], bad.args[1])
    bad_sentences.finish(found)


def _sentence(rows: list[list[str]]) -> BracketSentence:
    if len(rows) > MAX_TOKENS:
        raise BadRow(0, f"the sentence has more than the limit of {MAX_TOKENS:,} tokens")
    if len(rows[0]) < 8:
        raise BadRow(0, "these are not the columns of CoNLL-2012 or of PropBank's .gold_skel")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise BadRow(number, f"expected {len(rows[0])} columns, but found {len(row)}")
        if row[2] != str(number):
            hint = "; is a blank line missing before it?" if row[2] == "0" else ""
            raise BadRow(number, f"expected the index {number}, but found {row[2][:40]}{hint}")
    columns = list(zip(*rows, strict=True))
    is_2012 = len(columns) >= 11 and "*" not in columns[8][0]
    roles = columns[11:] if is_2012 else columns[8:]
    if is_2012 and roles and "*" not in roles[-1][0]:
        roles.pop()  # This is the column of coreference.
    tokens = [token for token, sense in enumerate(columns[7]) if sense != "-"]
    if len(tokens) != len(roles):
        raise BadRow(0, f"it has {len(tokens)} predicates, but {len(roles)} columns of roles")
    predicates = []
    for token, column in zip(tokens, roles, strict=True):
        spans, (lemma, sense) = _spans(column), rows[token][6:8]
        is_marked = any(role in _PREDICATE_ROLES and token in span for role, span in spans)
        roleset = f"{lemma}.{sense}" if is_2012 else sense
        arguments = joined(spans) if is_marked else None
        predicates.append(SpanPredicate(token, lemma if is_2012 else None, roleset, arguments))
    return BracketSentence(rows[0][0], rows[0][1], columns[3], columns[4], columns[5], predicates)


def _spans(column: Sequence[str]) -> list[tuple[str, range]]:
    """Return the role and the tokens of each pair of brackets in a column."""
    spans, unclosed = [], []
    for token, cell in enumerate(column):
        if cell == "*":
            continue
        if not (found := _ROLE_CELL.fullmatch(cell)):
            raise BadRow(token, f"{cell[:40]!r} is not a role's bracket, such as (ARG0* or *)")
        unclosed += [(role, token) for role in found[1].split("(")[1:]]
        for _ in found[2]:
            if not unclosed:
                raise BadRow(token, "a bracket closes here, but no role is open")
            role, start = unclosed.pop()
            spans.append((role, range(start, token + 1)))
    if unclosed:
        raise BadRow(unclosed[0][1], f"the bracket of {unclosed[0][0][:40]} never closes")
    return spans


def joined(spans: Iterable[tuple[str, range]]) -> list[Argument]:
    """Return spans as arguments, with each `C-` piece joined to the last one that has its role.

    The predicate's own spans are dropped.
    """
    arguments: list[Argument] = []
    pieces_of: dict[str, list[range]] = {}
    for label, span in sorted(spans, key=lambda each: each[1].start):
        role = label.removeprefix("C-")
        if label != role and role in pieces_of:
            pieces_of[role].append(span)
        elif label not in _PREDICATE_ROLES:
            pieces_of[role] = [span]
            arguments.append(Argument(role, pieces_of[role]))
    return arguments
