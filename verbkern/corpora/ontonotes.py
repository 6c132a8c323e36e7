"""Converting CoNLL-2012 files, and PropBank's `.gold_skel` and `.gold_conll` files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from verbkern import progress
from verbkern.corpora.joining import (
    aligned_sentences,
    document_name,
    document_names,
    treebank_documents,
)
from verbkern.corpora.wall_street import TREEBANK_ESCAPES
from verbkern.corpora.writing import ImportReport, LabelledSentence, Target, write_labelled
from verbkern.errors import VerbkernError, file_error
from verbkern.formats.conllu import ConlluSentence
from verbkern.formats.files import PathLike
from verbkern.formats.role_brackets import MASKED_WORD, BracketSentence, read_role_brackets
from verbkern.formats.targets import ROLESET, SPANS, format_arguments
from verbkern.lexicons.locations import files_in
from verbkern.parsing import Parser
from verbkern.syntax.sentence import Sentence
from verbkern.syntax.tree import Tree

# OntoNotes puts a slash before the punctuation that ends a sentence of speech.
_ESCAPES = TREEBANK_ESCAPES | {"/.": ".", "/?": "?", "/-": "-"}
_LANGUAGES = {"arabic", "chinese", "english"}


def import_conll2012(
    path: PathLike,
    output: PathLike,
    *,
    documents: Collection[str] | None = None,
    skip_bad: bool = False,
    parser: Parser | None = None,
) -> ImportReport:
    """Convert CoNLL-2012 (OntoNotes) files, or PropBank's ``.gold_conll``, to labelled CoNLL-U.

    Each predicate gets ``Roleset=`` and ``Args=`` in MISC, with a ``C-`` piece joined to its
    argument. The parser gives the dependencies over the files' own tokens, and a
    ``# constituency`` comment keeps their tree. Sentences with no predicate are not written.

    Parameters
    ----------
    path : str or path-like
        A file, or a folder that is searched for names that end in ``_conll``. If some are
        ``gold_conll``, only those are read.
    output : str or path-like
        The CoNLL-U file to write.
    documents : collection of str, optional
        The documents to keep. Folders and suffixes in their names are ignored.
    skip_bad : bool, default=False
        Leave out malformed sentences with a warning, and do not raise an error at the first.
    parser : Parser, optional
        The dependency parser. By default it is ``Parser()``.

    Returns
    -------
    ImportReport
        The number of instances of each roleset, and of those left out.

    Raises
    ------
    VerbkernError
        If a file is malformed or has no words, or no predicate is found.
    """
    report = ImportReport("OntoNotes columns", ROLESET)
    files, skeletons = bracket_files(path, "_conll"), bracket_files(path, "_skel")
    if files and Path(path).is_dir():
        stems = {file.parent / document_name(file.name) for file in files}
        unfilled = sum(file.parent / document_name(file.name) not in stems for file in skeletons)
        report.notes["skeleton files have no words, and were not read"] = unfilled
    found, counts = [], Counter[str]()
    for each in bracket_sentences(files or skeletons, path, documents, skip_bad, report):
        if set(each.words) == {MASKED_WORD}:
            cause = "a skeleton has no words; name the CoNLL-U that has them with --treebank"
            raise file_error(path, None, f"{cause}, or fill them in with the corpus's own script")
        if each.predicates:
            found.append((f"{each.document}-{counts[each.document]}", each))
        counts[each.document] += 1
    words = ([_ESCAPES.get(word, word) for word in each.words] for _, each in found)
    parses = (parser or Parser()).parse(words, len(found))
    items = (
        LabelledSentence(
            replace(parse, constituency=_tree(each, each.words, report)),
            _targets(each, parse, report),
            {"sent_id": name},
        )
        for (name, each), parse in zip(found, parses, strict=True)
    )
    write_labelled(items, output, report)
    return report


def import_skeletons(
    path: PathLike,
    output: PathLike,
    treebank: PathLike,
    *,
    documents: Collection[str] | None = None,
    skip_bad: bool = False,
) -> ImportReport:
    """Join PropBank's ``.gold_skel`` files to the words and trees of a CoNLL-U treebank.

    Each predicate gets ``Roleset=`` and ``Args=`` in MISC, with a ``C-`` piece joined to its
    argument. Documents are matched by name, and their sentences by their Penn tags. A sentence that
    the treebank lacks, or divides into other tokens, is left out and counted.

    Parameters
    ----------
    path : str or path-like
        A file, or a folder that is searched for names that end in ``_skel``.
    output : str or path-like
        The CoNLL-U file to write.
    treebank : str or path-like
        A CoNLL-U file with Penn tags in XPOS, or a folder of them, such as UD's English EWT.
    documents : collection of str, optional
        The documents to keep. Folders and suffixes in their names are ignored.
    skip_bad : bool, default=False
        Leave out the skeletons' malformed sentences with a warning, and do not raise an error.

    Returns
    -------
    ImportReport
        The number of instances of each roleset, and of those left out.

    Raises
    ------
    VerbkernError
        If a file is malformed, or no predicate can be placed.
    """
    report = ImportReport("PropBank skeletons", ROLESET)
    files = bracket_files(path, "_skel") or bracket_files(path, "_conll")
    parses_of = treebank_documents(treebank)

    def items() -> Iterator[LabelledSentence]:
        sentences = bracket_sentences(files, path, documents, skip_bad, report)
        for number, each, parse in with_words(sentences, parses_of, report):
            comments = {"sent_id": parse.comment("sent_id") or f"{each.document}-{number}"}
            if tree := _tree(each, parse.forms, report):
                comments["constituency"] = tree
            yield LabelledSentence(parse, _targets(each, parse, report), comments)

    write_labelled(items(), output, report)
    return report


def with_words(
    sentences: Iterable[BracketSentence],
    parses_of: Mapping[str, list[ConlluSentence]],
    report: ImportReport,
) -> Iterator[tuple[int, BracketSentence, ConlluSentence]]:
    """Yield each skeleton's number in its document, the skeleton, and the treebank's sentence."""
    for document, group in groupby(sentences, lambda each: each.document):
        ours = list(group)
        theirs = next(filter(None, map(parses_of.get, document_names(document))), [])
        pairs = aligned_sentences([tuple(s.tags) for s in ours], [tuple(s.xpos) for s in theirs])
        reason = "its document is not in the treebank"
        if theirs:
            reason = "no sentence of the treebank's document has its tokens and Penn tags"
        for number, each in enumerate(ours):
            if number in pairs:
                yield number, each, theirs[pairs[number]]
            else:
                report.left_out[reason] += len(each.predicates)


def bracket_files(path: PathLike, ending: str) -> list[Path]:
    """Return a file, or those with this ending under a folder. Gold ones displace the others."""
    if not Path(path).is_dir():
        return [Path(path)]
    found = [Path(str(f)) for f in files_in(Path(path), ending, f"{ending}.gz", recursive=True)]
    if len(languages := {part for f in found for part in f.parts} & _LANGUAGES) > 1:
        cause = f"it mixes {' and '.join(sorted(languages))}; name the folder of one language"
        raise file_error(path, None, cause)
    return [file for file in found if f"gold{ending}" in file.name] or found


def bracket_sentences(
    files: Sequence[Path],
    path: PathLike,
    documents: Iterable[str] | None,
    skip_bad: bool,
    report: ImportReport,
) -> Iterator[BracketSentence]:
    """Yield the sentences of the wanted documents, each from the first file that has it."""
    if not files:
        raise file_error(path, None, "the folder has no file whose name ends in _conll or _skel")
    listed = None if documents is None else set(map(document_name, documents)) - {""}
    first_files: dict[tuple[str, str], Path] = {}

    def is_wanted(document: str) -> bool:
        return listed is None or not listed.isdisjoint(document_names(document))

    for file in progress.track(files, "Reading roles", len(files)):
        for each in read_role_brackets(file, is_wanted, skip_bad):
            if first_files.setdefault((each.document, each.part), file) == file:
                yield each
            else:
                report.left_out["an earlier file has the same document"] += len(each.predicates)
    if listed is not None:
        if not first_files:
            raise file_error(path, None, "it has none of the listed documents")
        missing = listed.difference(*(document_names(document) for document, _ in first_files))
        report.notes["of the listed documents were not found"] = len(missing)


def _targets(roles: BracketSentence, parse: Sentence, report: ImportReport) -> list[Target]:
    targets = []
    for token, lemma, roleset, arguments in roles.predicates:
        if arguments is None:
            report.left_out["its column of roles does not mark it as the predicate"] += 1
        else:
            marks = {ROLESET: roleset, SPANS: format_arguments(arguments)}
            targets.append(Target(token, lemma or parse.lemmas[token], marks))
    return targets


def _tree(roles: BracketSentence, words: Sequence[str], report: ImportReport) -> str | None:
    """Return the constituency tree over these words, or None if its pieces do not make one."""
    parts = []
    for piece, tag, word in zip(roles.tree_pieces, roles.tags, words, strict=True):
        opening, _, closing = piece.partition("*")
        parts += [opening, str(Tree(tag, [Tree(word)])), closing]
    try:
        return str(Tree.from_string("".join(parts)))
    except VerbkernError:
        report.notes["constituency trees are malformed, and are omitted"] += 1
        return None
