"""Converting SemCor's verbs, with their WordNet senses, to labelled CoNLL-U."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from verbkern.corpora.writing import ImportReport, LabelledSentence, Target, write_labelled
from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.formats.targets import VERB_CLASS
from verbkern.lexicons.locations import Place, files_in, locate, read_xml
from verbkern.lexicons.verbnet import VerbNet
from verbkern.parsing import Parser

SENSE = "WordNet"

# The top-level classes that list each sense key.
Classes = Mapping[str, set[str]]


def import_semcor(
    path: PathLike | None,
    output: PathLike,
    *,
    verbnet: VerbNet | None = None,
    parser: Parser | None = None,
) -> ImportReport:
    """Write SemCor's verbs as labelled CoNLL-U.

    Each verb gets its sense key as ``WordNet=`` in MISC, and its entry as ``LU=``, such as
    ``give_up.v``. An entry of several words is split into tokens, and its first is the target. The
    parser gives the dependencies.

    Parameters
    ----------
    path : str or path-like or None
        A folder or zip file of SemCor's XML files, as NLTK has them, or one of those files. With
        None, it is looked for in NLTK's data folder.
    output : str or path-like
        The CoNLL-U file to write.
    verbnet : VerbNet, optional
        With it, a verb also gets ``VerbNet=`` if just one top-level class lists its sense.
    parser : Parser, optional
        The dependency parser. By default it is ``Parser()``.

    Returns
    -------
    ImportReport
        The number of instances of each sense, of those left out, and of those with a class.

    Raises
    ------
    VerbkernError
        If SemCor is not found, a file is malformed, or no verb has a sense.
    """
    report = ImportReport("SemCor", SENSE)
    classes = classes_by_sense(verbnet) if verbnet else None
    found = list(semcor_sentences(locate(path, "semcor"), classes, report))
    parses = (parser or Parser()).parse((words for _, words, _ in found), len(found))
    items = (
        LabelledSentence(parse, targets, {"sent_id": name})
        for (name, _, targets), parse in zip(found, parses, strict=True)
    )
    write_labelled(items, output, report)
    return report


def classes_by_sense(verbnet: VerbNet) -> Classes:
    """Return the top-level classes that list each WordNet sense key, without its final colons."""
    classes = defaultdict(set)
    for number, top in verbnet.classes.items():
        for member in top.all_members():
            for key in member.senses:
                classes[key.rstrip(":")].add(number)
    return classes


def semcor_sentences(
    place: Place, classes: Classes | None, report: ImportReport
) -> Iterator[tuple[str, list[str], list[Target]]]:
    """Yield the id, the words and the targets of each sentence that has a labelled verb."""
    files = list(files_in(place, ".xml", recursive=True)) if place.is_dir() else [place]
    if not files:
        raise file_error(str(place), None, "not SemCor as NLTK has it: there are no .xml files")
    for file in files:
        with read_xml(file) as root:
            for number, sentence in enumerate(root.iter("s"), 1):
                words: list[str] = []
                targets = []
                for element in sentence:
                    # SemCor joins the words of an entry or a name with underscores.
                    pieces = (element.text or "").replace("_", " ").split()
                    if pieces and (marks := _marks(element, classes, report)):
                        # One token may hold several of the entry's words, as in "double-crossed".
                        entry = element.attrib["lemma"].split("_")
                        lemma = "-".join(entry[: pieces[0].count("-") + 1])
                        targets.append(Target(len(words), lemma, marks))
                    words += pieces
                if targets:
                    name = f"{file.stem}-{sentence.get('snum', number)}"
                    yield name, words, targets


def _marks(word: Element, classes: Classes | None, report: ImportReport) -> dict[str, str] | None:
    """Return the MISC items of a verb that has one sense, or None for any other word."""
    sense = word.get("lexsn", "")
    if not sense.startswith("2:"):  # A sense key gives the part of speech first, and 2 is a verb.
        if not sense and word.get("pos", "").startswith("VB"):
            report.left_out["it has no sense, as with auxiliaries and idioms"] += 1
        return None
    if ";" in sense:
        report.left_out["it was given several senses"] += 1
        return None
    lemma = word.attrib["lemma"]
    marks = {SENSE: f"{lemma}%{sense}", "LU": f"{lemma}.v"}
    report.notes["have the key of a sense that WordNet has since dropped"] += (
        word.get("wnsn") == "0"
    )
    if classes is not None:
        found = classes.get(marks[SENSE].rstrip(":"), set())
        if len(found) == 1:
            (marks[VERB_CLASS],) = found
            report.notes[f"have a sense that one class lists, as {VERB_CLASS}="] += 1
        else:
            listing = "several classes list" if found else "no class lists"
            report.notes[f"have a sense that {listing}, and so no {VERB_CLASS}="] += 1
    return marks
