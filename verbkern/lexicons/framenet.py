"""Reading the XML files of FrameNet 1.5 and 1.7."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from verbkern import progress
from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.lexicons.locations import Place, files_in, locate, read_xml

_NS = "{http://framenet.icsi.berkeley.edu}"
# The documents that are kept for development and testing, as in Das and Smith (2011).
EVALUATION_DOCUMENTS = frozenset(
    """ANC__110CYL067 ANC__110CYL069 ANC__110CYL072 ANC__112C-L013 ANC__IntroHongKong
    ANC__StephanopoulosCrimes ANC__WhereToHongKong KBEval__atm KBEval__Brandeis KBEval__cycorp
    KBEval__MIT KBEval__parc KBEval__Stanford KBEval__utd-icsi LUCorpus-v0.3__20000410_nyt-NEW
    LUCorpus-v0.3__20000415_apw_eng-NEW LUCorpus-v0.3__AFGP-2002-602187-Trans
    LUCorpus-v0.3__ENRON-pearson-email-25jul02 LUCorpus-v0.3__enron-thread-159550
    LUCorpus-v0.3__IZ-060316-01-Trans-1 LUCorpus-v0.3__SNO-525
    LUCorpus-v0.3__sw2025-ms98-a-trans.ascii-1-NEW Miscellaneous__Hijack Miscellaneous__Hound-Ch14
    Miscellaneous__SadatAssassination NTI__NorthKorea_Introduction NTI__NorthKorea_NuclearOverview
    NTI__Syria_NuclearOverview NTI__WMDNews_062606 PropBank__AetnaLifeAndCasualty
    PropBank__TicketSplitting""".split()  # noqa: SIM905
)
_VERSION_BY_FRAME_COUNT = {1019: "1.5", 1221: "1.7"}


class LexicalUnit(NamedTuple):
    """A word in one of its senses: a lemma and part of speech, paired with a frame."""

    name: str  # such as "give up.v"
    frame: str
    definition: str = ""

    @property
    def pos(self) -> str:
        return self.name.rpartition(".")[2].lower()

    @property
    def words(self) -> list[str]:
        """The unit's words, without notes such as the one in "take (time).v"."""
        phrase = self.name.rpartition(".")[0].lower()
        return re.sub(r"[(\[].*?[)\]]", "", phrase).replace("_", " ").split() or [phrase]

    @property
    def key(self) -> str:
        """The unit's name as `LU=` has it in CoNLL-U, such as `give_up.v`."""
        return f"{'_'.join(self.words)}.{self.pos}".replace("|", "/")

    @property
    def lemma(self) -> str:
        """The unit's first word, which stands for a unit of several words."""
        return self.words[0]


@dataclass(frozen=True)
class Frame:
    """A semantic frame, with its frame elements and the lexical units that evoke it."""

    name: str
    elements: dict[str, str]  # each frame element's kind: Core, Peripheral, ...
    semantic_types: dict[str, str]  # of the elements that have one
    units: dict[str, LexicalUnit]  # by ID
    definition: str = ""

    @property
    def verbs(self) -> list[LexicalUnit]:
        return [unit for unit in self.units.values() if unit.pos == "v"]


class Relation(NamedTuple):
    """A relation between two frames, with the frame elements that correspond."""

    kind: str  # Inheritance, Using, ...
    parent: str
    child: str
    elements: dict[str, str]  # maps the child's frame elements to the parent's


class ElementSpan(NamedTuple):
    """An expressed frame element, or one piece of it."""

    role: str
    characters: range
    function: str  # Ext, Obj, Dep, ...
    phrase_type: str


class Annotation(NamedTuple):
    """One target in a sentence, with its lexical unit and its frame elements."""

    unit: LexicalUnit
    target: list[range]  # character offsets; empty if no target was marked
    spans: list[ElementSpan]
    has_elements: bool  # False where only the frame was chosen, and nobody looked for elements


class AnnotatedSentence(NamedTuple):
    id: str
    text: str
    document: str | None  # None for a lexical unit's exemplar
    annotations: list[Annotation]


class FrameNet:
    """A FrameNet release, whose files are read when they are first needed.

    Parameters
    ----------
    path : str or path-like, optional
        The release's folder or zip file. By default it is looked for in NLTK's data folder.
    prefer : {"1.7", "1.5"}, default="1.7"
        The release to take if no path is given and NLTK's data folder has both.

    Attributes
    ----------
    folder : pathlib.Path or zipfile.Path
        Where the release was found.

    Raises
    ------
    VerbkernError
        If no release is found.

    Examples
    --------
    >>> framenet = vk.FrameNet("framenet")
    >>> [unit.name for unit in framenet.frames["Request"].verbs]
    ['order.v', 'command.v', 'ask.v', 'urge.v']
    """

    def __init__(self, path: PathLike | None = None, prefer: str = "1.7") -> None:
        packages = sorted(("framenet_v15", "framenet_v17"), reverse=prefer != "1.5")
        self.folder = locate(path, *packages)
        if not self.is_in(self.folder):
            raise file_error(str(self.folder), None, "not FrameNet: it has no frame/*.xml")

    @staticmethod
    def is_in(folder: Place) -> bool:
        """Tell whether a folder holds a FrameNet release.

        Parameters
        ----------
        folder : pathlib.Path or zipfile.Path
            The folder to look in.

        Returns
        -------
        bool
            True if it has XML files under ``frame/``.
        """
        return folder.is_dir() and any(files_in(folder / "frame", ".xml"))

    @cached_property
    def version(self) -> str:
        """The release's number, such as ``"1.7"``, or ``"of unknown version"``."""
        readme = self.folder / "README.txt"
        if readme.is_file() and (found := re.search(rb"Release (\d\.\d)", readme.read_bytes())):
            return found[1].decode()
        return _VERSION_BY_FRAME_COUNT.get(len(self.frames), "of unknown version")

    def __str__(self) -> str:
        return f"FrameNet {self.version}"

    @cached_property
    def frames(self) -> dict[str, Frame]:
        """The frames by name, each with its `elements`, its lexical `units` and its `verbs`."""
        return {frame.name: frame for frame in map(_frame, files_in(self.folder / "frame", ".xml"))}

    @cached_property
    def relations(self) -> list[Relation]:
        """The relations between frames, each with a `kind`, `parent`, `child` and `elements`."""
        with read_xml(self.folder / "frRelation.xml") as root:
            return [
                Relation(
                    kind.attrib["name"],
                    link.attrib["superFrameName"],
                    link.attrib["subFrameName"],
                    {each.attrib["subFEName"]: each.attrib["superFEName"] for each in link},
                )
                for kind in root
                for link in kind
            ]

    def exemplars(self, pos: Collection[str] | None = None) -> Iterator[AnnotatedSentence]:
        """Yield the sentences that were annotated as examples of the lexical units.

        Parameters
        ----------
        pos : collection of str, optional
            The units' parts of speech, such as ``{"v"}``. By default all are read.

        Yields
        ------
        AnnotatedSentence
            A sentence's `id`, `text` and `annotations`. Its `document` is None.
        """
        for _, sentences in self._exemplars_by_unit(pos):
            yield from sentences

    def _exemplars_by_unit(
        self, pos: Collection[str] | None = None
    ) -> Iterator[tuple[LexicalUnit, list[AnnotatedSentence]]]:
        units = {
            number: unit
            for frame in self.frames.values()
            for number, unit in frame.units.items()
            if pos is None or unit.pos in pos
        }
        for number, unit in progress.track(units.items(), "Reading exemplars", len(units)):
            if (file := self.folder / "lu" / f"lu{number}.xml").is_file():
                with read_xml(file) as root:
                    sentences = [
                        _sentence(each, None, unit) for each in root.iter(f"{_NS}sentence")
                    ]
                yield unit, sentences

    @property
    def documents(self) -> list[str]:
        """The names of the documents that have full-text annotation."""
        return [file.name[:-4] for file in files_in(self.folder / "fulltext", ".xml")]

    def full_text(self, pos: Collection[str] | None = None) -> Iterator[AnnotatedSentence]:
        """Yield every sentence of the documents that have full-text annotation.

        Parameters
        ----------
        pos : collection of str, optional
            Keep only the annotations of these parts of speech, such as ``{"v"}``. A sentence that
            is left with none is still yielded. By default all are kept.

        Yields
        ------
        AnnotatedSentence
            A sentence's `id`, `text`, `document` and `annotations`.
        """
        for file in files_in(self.folder / "fulltext", ".xml"):
            with read_xml(file) as root:
                sentences = [
                    _sentence(each, file.name[:-4], None) for each in root.iter(f"{_NS}sentence")
                ]
            for sentence in sentences:
                kept = [
                    each for each in sentence.annotations if pos is None or each.unit.pos in pos
                ]
                yield sentence._replace(annotations=kept)


def _frame(file: Place) -> Frame:
    with read_xml(file) as root:
        name, elements = root.attrib["name"], root.findall(f"{_NS}FE")
        return Frame(
            name,
            {element.attrib["name"]: element.attrib["coreType"] for element in elements},
            {
                e.attrib["name"]: t.attrib["name"]
                for e in elements
                for t in e.findall(f"{_NS}semType")
            },
            {
                u.attrib["ID"]: LexicalUnit(
                    u.attrib["name"], name, u.findtext(f"{_NS}definition", "")
                )
                for u in root.findall(f"{_NS}lexUnit")
            },
            _plain(root.findtext(f"{_NS}definition", "")),
        )


def _plain(definition: str) -> str:
    """Return a definition up to its first example, without FrameNet's markup."""
    return " ".join(re.sub(r"<[^>]*>", "", definition.partition("<ex>")[0]).split())


def _sentence(
    element: Element, document: str | None, unit: LexicalUnit | None
) -> AnnotatedSentence:
    """Read a sentence: an exemplar of `unit`, or part of a `document` that names its own units."""
    annotations = []
    for each in element.findall(f"{_NS}annotationSet"):
        layers: dict[str, list[tuple[range, str]]] = {}
        for layer in each:
            if layer.get("name") in ("Target", "FE", "GF", "PT") and layer.get("rank", "1") == "1":
                # FrameNet's end offset is inclusive, and an unexpressed role has no offsets.
                layers[layer.attrib["name"]] = [
                    (
                        range(int(label.attrib["start"]), int(label.attrib["end"]) + 1),
                        label.attrib["name"],
                    )
                    for label in layer
                    if "start" in label.attrib and "end" in label.attrib
                ]
        if not layers or not (unit or "luName" in each.attrib):  # not a frame annotation
            continue
        functions, types = dict(layers.get("GF", ())), dict(layers.get("PT", ()))
        spans = [
            ElementSpan(role, where, functions.get(where, ""), types.get(where, ""))
            for where, role in sorted(layers.get("FE", ()), key=lambda label: label[0].start)
        ]
        target = sorted({where for where, _ in layers.get("Target", ())}, key=lambda r: r.start)
        has_elements = bool(spans) or each.get("status") != "UNANN"
        annotated = unit or LexicalUnit(each.attrib["luName"], each.attrib["frameName"])
        annotations.append(Annotation(annotated, target, spans, has_elements))
    return AnnotatedSentence(
        element.attrib["ID"], element.findtext(f"{_NS}text", ""), document, annotations
    )
