"""CoNLL-2008, CoNLL-2009 and Universal PropBank files as labelled CoNLL-U."""

from __future__ import annotations

from collections.abc import Iterator

from verbkern.formats import arguments
from verbkern.formats.arguments import format_arguments
from verbkern.formats.files import PathLike
from verbkern.formats.propositions import read_propositions
from verbkern.importing.blocks import ImportReport, Labelled, Target, write_labelled
from verbkern.importing.wall_street import ROLESET_KEY


def import_propositions(path: PathLike, output: PathLike) -> ImportReport:
    """Write every predicate with its `Roleset=` and `ArgHeads=`, on the file's own trees."""
    report = ImportReport(str(path), ROLESET_KEY)

    def items() -> Iterator[Labelled]:
        for sentence, predicates, layout in read_propositions(path):
            report.source = layout
            targets = [
                Target(
                    token,
                    sentence.lemmas[token],
                    {ROLESET_KEY: roleset, arguments.HEADS: format_arguments(heads)},
                )
                for token, roleset, heads in predicates
            ]
            yield Labelled(sentence, targets, {})

    write_labelled(items(), output, report)
    return report
