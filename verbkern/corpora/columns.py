"""Converting CoNLL-2008, CoNLL-2009 and Universal PropBank files to labelled CoNLL-U."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verbkern.corpora.writing import ImportReport, LabelledSentence, Target, write_labelled
from verbkern.formats.files import PathLike, peek_text
from verbkern.formats.propositions import parse_propositions
from verbkern.formats.targets import HEADS, ROLESET, format_arguments


def import_propositions(
    path: PathLike, output: PathLike, *, skip_bad: bool = False
) -> ImportReport:
    """Convert a CoNLL-2008, CoNLL-2009 or Universal PropBank file to labelled CoNLL-U.

    Each predicate gets ``Roleset=`` and ``ArgHeads=`` in MISC. The file's own dependency trees are
    kept, so no parser is needed.

    Parameters
    ----------
    path : str or path-like
        The file to read. Its columns tell which of the formats it has.
    output : str or path-like
        The CoNLL-U file to write.
    skip_bad : bool, default=False
        Leave out malformed sentences with a warning, and do not raise an error at the first.

    Returns
    -------
    ImportReport
        The format that was found, and the number of instances of each roleset.

    Raises
    ------
    VerbkernError
        If the file is malformed, or has no predicate.
    """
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
