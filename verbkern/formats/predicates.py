"""Predicates with their arguments, from labelled CoNLL-U or from columns of predicates."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice

from verbkern.formats import arguments
from verbkern.formats.arguments import Argument, parse_arguments
from verbkern.formats.conllu_reader import parse_conllu, split_columns
from verbkern.formats.conllu_writer import marked_misc
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.instances import labels_of, marked_instances, misc_values, required_instances
from verbkern.formats.keys import ROLESET
from verbkern.formats.propositions import Propositions, parse_propositions
from verbkern.syntax.sentence import Instance
from verbkern.syntax.tags import EMPTY

_LINES_THAT_TELL = 1_000

Annotated = tuple[list[Instance], list[list[Argument]]]


def read_arguments(
    path: PathLike, label: str | None = None, *, skip_bad: bool = False
) -> Annotated:
    """Read the predicates that the MISC key `label` marks, and each one's arguments.

    The default key is the first that the file has of Args, ArgHeads and ThematicArgs. Universal
    PropBank, CoNLL-2008 and CoNLL-2009 files are read as they are.
    """
    keys = [label] if label else arguments.KEYS

    def check(misc: str, token_count: int) -> None:
        for key in keys if misc != EMPTY else ():
            parse_arguments(misc_values(misc).get(key), token_count)

    with peek_text(path) as (_, rest):
        opening = list(islice(rest, _LINES_THAT_TELL))
        lines = chain(opening, rest)
        if arguments.HEADS in keys and _has_predicate_columns(opening):
            return _from_columns(parse_propositions(lines, path, skip_bad))
        sentences = list(parse_conllu(lines, path, skip_bad, check))
    key = next((key for key in keys if marked_instances(sentences, key)), keys[0])
    instances = required_instances(sentences, key, path)
    texts = zip(instances, labels_of(instances, key), strict=True)
    return instances, [parse_arguments(text, len(each.sentence.forms)) for each, text in texts]


def _has_predicate_columns(lines: Sequence[str]) -> bool:
    """A sentence with no predicate may have CoNLL-U's ten, so the first one does not tell."""
    if any("global.columns" in line or "Args=" in line or "ArgHeads=" in line for line in lines):
        return False
    return any(len(split_columns(line.strip())) > 10 for line in lines if line[0].isdigit())


def _from_columns(propositions: Iterable[Propositions]) -> Annotated:
    instances, found = [], []
    for sentence, predicates, _ in propositions:
        misc = list(sentence.misc)
        for token, roleset, _ in predicates:
            misc[token] = marked_misc(misc[token], {ROLESET: roleset})
        marked = replace(sentence, misc=misc)
        instances += [Instance(marked, each.token, arguments.HEADS) for each in predicates]
        found += [each.arguments for each in predicates]
    return instances, found
