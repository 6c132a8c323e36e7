"""Joining Universal PropBank 2.0 to its treebank."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from verbkern.corpora.joining import treebank_files
from verbkern.corpora.writing import ImportReport, LabelledSentence, Target, write_labelled
from verbkern.errors import file_error
from verbkern.formats.conllu import ConlluSentence, read_sentences
from verbkern.formats.files import PathLike
from verbkern.formats.stand_off import StandOffSentence, read_stand_off
from verbkern.formats.targets import HEADS, ROLESET, SPANS, format_arguments

# A sentence's text is cut after a few characters, and this follows them.
_CUT = "." * 10


def import_universal_propbank(
    path: PathLike, output: PathLike, treebank: PathLike | None = None, *, skip_bad: bool = False
) -> ImportReport:
    """Join a Universal PropBank 2.0 file to the words and trees of its treebank.

    Each predicate gets ``Roleset=``, ``Args=`` and ``ArgHeads=`` in MISC, with the file's own names
    for roles. Sentences are matched by ``sent_id``. One that starts with other characters in the
    treebank, or has another number of tokens there, is left out and counted.

    Parameters
    ----------
    path : str or path-like
        The ``.conllup`` file.
    output : str or path-like
        The CoNLL-U file to write.
    treebank : str or path-like, optional
        A CoNLL-U file, or a folder of them. A file that is already merged with its treebank needs
        none.
    skip_bad : bool, default=False
        Leave out the malformed sentences of `path` with a warning, and do not raise an error.

    Returns
    -------
    ImportReport
        The number of instances of each roleset, and of those left out.

    Raises
    ------
    VerbkernError
        If a file is malformed, the words are missing, or no predicate can be placed.
    """
    report = ImportReport("Universal PropBank 2.0", ROLESET)
    # Treebanks reuse ids such as dev-s1, so a folder may have several sentences for one.
    by_id: dict[str | None, list[ConlluSentence]] = defaultdict(list)
    for file in treebank_files(treebank) if treebank else ():
        for sentence in read_sentences(file):
            by_id[sentence.comment("sent_id")].append(sentence)

    def items() -> Iterator[LabelledSentence]:
        for each in read_stand_off(path, skip_bad):
            if treebank:
                parse = next((one for one in by_id[each.sent_id] if _fits(each, one)), None)
            elif not (parse := each.parse):
                cause = "the file has no words; name the CoNLL-U that has them with --treebank"
                raise file_error(path, None, cause)
            if parse:
                comments = {"sent_id": each.sent_id} if each.sent_id else {}
                yield LabelledSentence(parse, list(_targets(each, parse)), comments)
            elif by_id[each.sent_id]:
                report.left_out["the treebank's sentence has other tokens"] += len(each.predicates)
            else:
                report.left_out["its sent_id is not in the treebank"] += len(each.predicates)

    write_labelled(items(), output, report)
    return report


def _fits(roles: StandOffSentence, parse: ConlluSentence) -> bool:
    """Tell whether a sentence agrees with all that the annotation shows of its words."""
    if roles.parse:
        return roles.parse.forms == parse.forms
    start = roles.text.removesuffix(_CUT) if roles.text.endswith(_CUT) else ""
    text = "".join((parse.comment("text") or parse.text()).split())
    return roles.length == len(parse.forms) and text.startswith("".join(start.split()))


def _targets(roles: StandOffSentence, parse: ConlluSentence) -> Iterator[Target]:
    for token, roleset, heads, spans in roles.predicates:
        marks = {ROLESET: roleset}
        # If only one of the two is given, `_` in the other would claim that there is no argument.
        for key, arguments in ((SPANS, spans), (HEADS, heads)):
            if arguments or not (heads or spans):
                marks[key] = format_arguments(arguments)
        yield Target(token, parse.lemmas[token], marks)
