"""CoNLL-2008, CoNLL-2009 and Universal PropBank files as labelled CoNLL-U."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verbkern.corpora.writing import ImportReport, LabelledSentence, Target, write_labelled
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.propositions import parse_propositions
from verbkern.formats.targets import HEADS, ROLESET, format_arguments


def import_propositions(
    path: PathLike, output: PathLike, *, skip_bad: bool = False
) -> ImportReport:
    """Write every predicate with its `Roleset=` and `ArgHeads=`, on the file's own trees."""
    report = ImportReport(str(path), ROLESET)

    def items(lines: Iterable[str]) -> Iterator[LabelledSentence]:
        for sentence, predicates, layout in parse_propositions(lines, path, skip_bad):
            report.source = layout
            targets = [
                Target(
                    token,
                    sentence.lemmas[token],
                    {ROLESET: roleset, HEADS: format_arguments(heads)},
                )
                for token, roleset, heads in predicates
            ]
            comments = {"text": sentence.comment("text") or sentence.text()}
            # Early treebanks call it sentence_id.
            if name := sentence.comment("sent_id") or sentence.comment("sentence_id"):
                comments["sent_id"] = name
            yield LabelledSentence(sentence, targets, comments)

    with peek_text(path) as (_, lines):
        write_labelled(items(lines), output, report)
    return report
