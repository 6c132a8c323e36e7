"""PropBank's `prop.txt` and frame files, and the pointer notation that SemLink shares."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.lexicons.locations import Place, files_in, locate, read_xml, text_of
from verbkern.syntax.classes import class_number
from verbkern.syntax.multiword import entry_name

# An alias's part of speech, as a lexical unit has it. Multiword expressions (m) are mostly verbs.
# Light verb constructions (l) are left out, since their noun has an alias of its own.
_ALIAS_POS = {"v": "v", "m": "v", "n": "n", "j": "a", "r": "adv", "p": "prep"}
_POINTER = re.compile(r"(\d+:\d+(?:[*,;]\d+:\d+)*)-([^=]+)(?:=([^;]*)(?:;(.*))?)?")


class Pointer(NamedTuple):
    """An argument, as `terminal:height` nodes. Terminals count the treebank's traces too."""

    label: str  # ARG0, ARGM-TMP, ARG2-to, ...
    # The coreferent mentions of the argument, such as a phrase and its trace. Each is a list of
    # (terminal, height) nodes, which has several if the mention is discontinuous.
    chain: list[list[tuple[int, int]]]
    thematic_role: str | None = None

    @property
    def function(self) -> str:
        """The label without a numbered argument's preposition."""
        return self.label if self.label.startswith("ARGM") else self.label.partition("-")[0]


class Proposition(NamedTuple):
    """One use of a verb in the Wall Street Journal."""

    file: str
    sentence: int
    terminal: int
    lemma: str
    roleset: str
    arguments: list[Pointer]
    # Only SemLink's instances have these two.
    verb_class: str | None = None
    frame: str | None = None

    @property
    def document(self) -> str:
        return document_name(self.file)


class Example(NamedTuple):
    """A sentence that a frame file gives for a roleset."""

    text: str
    predicate: str
    arguments: list[tuple[str, str]]  # each role with its text
    # The words of the predicate (under `V`) and of each role. Empty unless they match their text.
    places: Sequence[tuple[str, range]] = ()


class Roleset(NamedTuple):
    """One sense of a predicate, as PropBank's frame files define it."""

    description: str
    roles: dict[str, str]  # maps ARG0, ARG1, ... to their descriptions
    verb_classes: list[str]
    frames: list[str]
    aliases: list[str]  # the lexical units that have this sense, such as give_up.v and giving.n
    # For each role, its name in each VerbNet class and FrameNet frame that it is linked to.
    role_links: dict[str, dict[str, str]]
    examples: list[Example]


def document_name(file: str) -> str:
    """Return `wsj_0001` for any treebank's path of that document."""
    return file.rpartition("/")[2].partition(".")[0].lower()


def parse_pointers(fields: Sequence[str]) -> list[Pointer]:
    """Parse the fields that are arguments. The verb itself and coreference links are not."""
    pointers = []
    for field in fields:
        found = _POINTER.fullmatch(field)
        if not found and re.match(r"\d+:", field):
            raise ValueError(field)
        if found and found[2].startswith("ARG"):
            links = [re.findall(r"(\d+):(\d+)", link) for link in found[1].split("*")]
            chain = [[(int(terminal), int(height)) for terminal, height in link] for link in links]
            pointers.append(Pointer(found[2], chain, found[3] or None))
    return pointers


def read_lines(file: Place, parse: Callable[[list[str]], Proposition]) -> Iterator[Proposition]:
    """Yield an instance for each line of a file, by calling `parse` on the line's fields."""
    for number, line in enumerate(text_of(file).split("\n"), 1):
        if fields := line.split():
            try:
                proposition = parse(fields)
                if min(proposition.sentence, proposition.terminal) < 0:
                    raise ValueError(line)
            except ValueError:
                raise file_error(str(file), number, f"not an instance: {line[:60]!r}") from None
            yield proposition


class PropBank:
    """PropBank's frame files up to version 3.4, and the annotated verbs of PropBank I.

    The frame files are a lexicon of rolesets. PropBank I's ``prop.txt`` holds pointers into the
    Penn Treebank, and no text; `import_propbank` joins the two.

    Parameters
    ----------
    path : str or path-like, optional
        PropBank's folder or zip file, or its ``prop.txt``. By default it is looked for in NLTK's
        data folder.

    Attributes
    ----------
    file : pathlib.Path, zipfile.Path or None
        The file of instances, if the release has one.
    folder : pathlib.Path or zipfile.Path
        The folder under which the frame files are looked for.

    Raises
    ------
    VerbkernError
        If neither ``prop.txt`` nor frame files are found.

    Examples
    --------
    >>> first = next(vk.PropBank().instances())
    >>> first.document, first.sentence
    ('wsj_0001', 0)
    """

    def __init__(self, path: PathLike | None = None) -> None:
        place = locate(path, "propbank")
        files = [place] if place.is_file() else list(files_in(place, "prop.txt", recursive=True))
        if not files and not has_frame_files(place):
            raise file_error(str(place), None, "not PropBank: it has no prop.txt or frame files")
        self.file = files[0] if files else None
        self.folder = Path(str(place)).parent if place.is_file() else place

    def __str__(self) -> str:
        if self.file:
            return "PropBank 1.0"
        opening = text_of(next(files_in(self.folder, ".xml", recursive=True)))
        version = re.search(r"PropBank Frame v([\d.]+)", opening)
        return f"PropBank {version[1]}" if version else "PropBank's frame files"

    def instances(self) -> Iterator[Proposition]:
        """Read the annotated verbs.

        Returns
        -------
        iterator of Proposition
            Each verb's `document`, `sentence` and `terminal`, which locate it in the treebank, with
            its `lemma`, `roleset` and `arguments`.
        """
        if self.file is None:
            raise file_error(str(self.folder), None, "it has frame files, but no prop.txt")
        return read_lines(self.file, _proposition)

    @cached_property
    def rolesets(self) -> dict[str, Roleset]:
        """The rolesets by ID.

        Each has a `description`, `roles` with their descriptions, `aliases` such as ``give_up.v``,
        `examples`, and its links: `verb_classes`, `frames` and `role_links`.
        """
        rolesets = {}
        for file in files_in(self.folder, ".xml", recursive=True):
            with read_xml(file) as root:
                for parent in root.iter():
                    for each in parent.findall("roleset"):
                        rolesets[each.attrib["id"]] = _roleset(each, parent.get("lemma", ""))
        return rolesets


def has_frame_files(place: Place) -> bool:
    """Tell whether the XML files under a folder are PropBank's frame files."""
    first = next(files_in(place, ".xml", recursive=True), None)
    return first is not None and "<frameset" in text_of(first)


def _roleset(element: Element, lemma: str) -> Roleset:
    """Read a roleset. Up to 3.1 its links are attributes, and in 3.4 they are elements."""

    def linked(resource: str, attribute: str) -> list[str]:
        names = [n for each in element.iter() for n in each.get(attribute, "").split()]
        links = (each for each in element.iter("lexlink") if each.get("resource") == resource)
        names += [each.attrib["class"] for each in links]
        return list(dict.fromkeys(name for name in names if name != "-"))

    roles = {f"ARG{role.attrib['n'].upper()}": role for role in element.iter("role")}
    role_links = {
        name: {class_number(n.attrib["class"]): n.text or "" for n in role.iter("rolelink")}
        | {n.get("vncls", ""): n.get("vntheta", "") for n in role.iter("vnrole")}
        for name, role in roles.items()
    }
    aliases = [(each.text or "", each.get("pos", "v")) for each in element.iter("alias")]
    units = (
        f"{entry_name(name)}.{_ALIAS_POS[pos]}"
        for name, pos in aliases or [(lemma or element.attrib["id"].rpartition(".")[0], "v")]
        if pos in _ALIAS_POS and name.strip()
    )
    return Roleset(
        element.get("name", ""),
        {name: role.get("descr", "") for name, role in roles.items()},
        list(dict.fromkeys(map(class_number, linked("VerbNet", "vncls")))),
        linked("FrameNet", "framenet"),
        list(dict.fromkeys(units)),
        role_links,
        list(map(_example, element.iter("example"))),
    )


def _example(element: Element) -> Example:
    def words(part: Element | None) -> str:
        return " ".join(((part is not None and part.text) or "").split())

    def role(argument: Element) -> str:
        number, function = argument.get("n", "").upper(), argument.get("f", "").upper()
        return argument.get("type") or f"ARG{number}" + f"-{function}" * (number == "M")

    arguments = [(role(each), words(each)) for each in element.iter("arg")]
    text, predicate = words(element.find("text")), element.find(".//rel")
    first = "" if predicate is None else predicate.get("relloc", "").partition(" ")[0]
    ends = [(first, first), *((a.get("start", ""), a.get("end", "")) for a in element.iter("arg"))]
    parts, places = [("V", words(predicate).partition(" ")[0]), *arguments], []
    for (name, own), (start, end) in zip(parts, ends, strict=True):
        span = range(int(start), int(end) + 1) if start.isdigit() and end.isdigit() else range(0)
        there = text.lower().split()[span.start : span.stop]
        if there == own.lower().split() and 0 < len(span) == len(there):
            places.append((name, span))
    return Example(text, words(predicate), arguments, places if len(places) == len(parts) else ())


def _proposition(fields: list[str]) -> Proposition:
    file, sentence, terminal, _, roleset, _, *arguments = fields
    lemma = roleset.rpartition(".")[0]
    return Proposition(
        file, int(sentence), int(terminal), lemma, roleset, parse_pointers(arguments)
    )
