"""Predicates with their arguments, from labelled CoNLL-U or from columns of predicates."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from verbkern.errors import VerbkernError
from verbkern.formats import arguments
from verbkern.formats.arguments import Argument, parse_arguments
from verbkern.formats.conllu_reader import parse_conllu, split_columns
from verbkern.formats.conllu_writer import marked_misc
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.instances import labels_of, marked_instances, required_instances
from verbkern.formats.keys import ROLESET
from verbkern.formats.propositions import Propositions, parse_propositions
from verbkern.syntax.sentence import Instance

Annotated = tuple[list[Instance], list[list[Argument]]]


def read_arguments(
    path: PathLike, label: str | None = None, *, skip_bad: bool = False
) -> Annotated:
    """Read the predicates that the MISC key `label` marks, and each one's arguments.

    The default key is the first that the file has of Args, ArgHeads and ThematicArgs. Universal
    PropBank, CoNLL-2008 and CoNLL-2009 files are read as they are.
    """
    with peek_text(path, comment="#") as (first_row, rest):
        lines = chain([top := next(rest)], rest)
        if len(split_columns(first_row)) > 10 and "global.columns" not in top and label is None:
            return _from_columns(parse_propositions(lines, path, skip_bad))
        sentences = list(parse_conllu(lines, path, skip_bad))
    usual = (key for key in arguments.KEYS if marked_instances(sentences, key))
    key = label or next(usual, arguments.SPANS)
    instances, found = required_instances(sentences, key, path), []
    for instance, text in zip(instances, labels_of(instances, key), strict=True):
        try:
            found.append(parse_arguments(text, len(instance.sentence.forms)))
        except VerbkernError as error:
            raise VerbkernError(f"{instance.sentence.origin}: {error}") from None
    return instances, found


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
