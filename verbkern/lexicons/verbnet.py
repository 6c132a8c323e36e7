"""Reading the XML files of VerbNet 2.1 to 3.4."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.lexicons.locations import files_in, locate, read_xml
from verbkern.syntax.classes import class_number
from verbkern.syntax.multiword import entry_name


class Member(NamedTuple):
    """A verb that a class lists."""

    name: str  # such as "give_up"
    senses: list[str]  # WordNet's sense keys
    frames: Sequence[str] = ()  # the FrameNet frames that VerbNet 3.4 links it to

    @property
    def words(self) -> list[str]:
        return entry_name(self.name).replace("_", " ").split()


class Predicate(NamedTuple):
    """One statement of a frame's semantics, such as `has_possession(e1, Agent, Theme)`."""

    name: str
    negated: bool
    arguments: list[tuple[str, str]]  # each kind (Event, ThemRole, ...) with its value


class SyntacticFrame(NamedTuple):
    """A construction that a class's verbs occur in, with its examples and its semantics."""

    description: str  # such as "NP V NP PP.destination"
    slots: list[tuple[str, str]]  # each category, with its role or its words
    restrictions: list[list[str]]  # on each slot, such as that_comp or loc
    examples: list[str]
    predicates: list[str]  # in VerbNet's notation: `!alive` is negated, and `?alive` optional
    semantics: list[Predicate]  # the same predicates, with their arguments


@dataclass(frozen=True)
class VerbClass:
    """A class or a subclass. Its roles and frames include those that it inherits."""

    number: str
    name: str
    members: list[Member]
    roles: list[str]
    frames: list[SyntacticFrame]
    subclasses: list[VerbClass]

    def family(self) -> Iterator[VerbClass]:
        """Yield this class and all the classes under it."""
        yield self
        for subclass in self.subclasses:
            yield from subclass.family()

    @property
    def id(self) -> str:
        return f"{self.name}-{self.number}"

    def all_frames(self) -> list[SyntacticFrame]:
        """Return the frames of this class and of those under it, each once."""
        return list({id(frame): frame for each in self.family() for frame in each.frames}.values())

    def all_members(self) -> list[Member]:
        return [member for each in self.family() for member in each.members]


class VerbNet:
    """A VerbNet release, from 2.1 to 3.4.

    Parameters
    ----------
    path : str or path-like, optional
        The folder or zip file of the class files. By default it is looked for in NLTK's data
        folder, as ``verbnet3`` and then as ``verbnet``.

    Attributes
    ----------
    classes : dict of str to VerbClass
        The top-level classes by number. Each has a `name`, `members`, thematic `roles`, syntactic
        `frames` and `subclasses`.
    subclasses : dict of str to VerbClass
        The classes of every level by number, the top-level ones included.
    version : str
        The release, such as ``"3.3"``, or ``"of unknown version"``. The files do not state it, so
        it is inferred from their content.
    folder : pathlib.Path or zipfile.Path
        Where the release was found.

    Raises
    ------
    VerbkernError
        If no class file is found, or one is malformed.

    Examples
    --------
    >>> get = vk.VerbNet("verbnet").classes["13.5.1"]
    >>> get.name, [member.name for member in get.members]
    ('get', ['order', 'get', 'buy', 'win', 'fetch'])
    """

    def __init__(self, path: PathLike | None = None) -> None:
        self.folder = locate(path, "verbnet3", "verbnet")
        self.classes: dict[str, VerbClass] = {}
        attributes: set[str] = set()
        for file in files_in(self.folder, ".xml"):
            with read_xml(file) as root:
                if root.tag == "VNCLASS":
                    self._add(_verb_class(root, [], []))
                    attributes.update(*(member.attrib for member in root.iter("MEMBER")))
        if not self.classes:
            raise file_error(str(self.folder), None, "not VerbNet: it has no class files")
        self.subclasses = {sub.number: sub for top in self.classes.values() for sub in top.family()}
        self.version = self._version(attributes)

    def _add(self, found: VerbClass) -> None:
        """Add a top-level class, as a subclass of the earlier one if its number is taken.

        Some releases give two files the same number. Labels are numbers, so they must be one class.
        """
        if found.number in self.classes:
            self.classes[found.number].subclasses.append(found)
        else:
            self.classes[found.number] = found

    def _version(self, member_attributes: set[str]) -> str:
        """Infer the release from the classes, roles and attributes that each one introduced."""
        names = {each.id for each in self.classes.values()}
        if "verbnet_key" in member_attributes:
            return "3.4"
        if names & {"cognize-85", "order-58.3"}:
            return "3.3"
        if any("Co-Agent" in each.roles for each in self.subclasses.values()):
            return "3.2"
        if not names & {"defend-85", "order-60"}:
            return "of unknown version"
        return "3.0 or 3.1" if "grouping" in member_attributes else "2.1"

    def __str__(self) -> str:
        return f"VerbNet {self.version}"


def _verb_class(element: Element, roles: list[str], frames: list[SyntacticFrame]) -> VerbClass:
    """Read a class and its subclasses. `roles` and `frames` are those that it inherits."""
    class_id = element.attrib["ID"]
    members = [
        Member(
            member.attrib["name"].strip("? "),
            member.get("wn", "").replace("?", "").split(),
            [frame for frame in member.get("fn_mapping", "").split() if frame != "None"],
        )
        for member in element.findall("MEMBERS/MEMBER")
    ]
    own_roles = [role.attrib["type"].strip() for role in element.findall("THEMROLES/THEMROLE")]
    roles = list(dict.fromkeys(roles + own_roles))
    frames = frames + list(map(_frame, element.findall("FRAMES/FRAME")))
    below = [_verb_class(each, roles, frames) for each in element.findall("SUBCLASSES/VNSUBCLASS")]
    number = class_number(class_id)
    name = class_id.removesuffix(f"-{number}")
    return VerbClass(number, name, [each for each in members if each.words], roles, frames, below)


def _frame(element: Element) -> SyntacticFrame:
    slots, predicates = element.findall("SYNTAX/*"), element.findall("SEMANTICS/PRED")
    return SyntacticFrame(
        " ".join(each.get("primary", "") for each in element.findall("DESCRIPTION")),
        [(slot.tag, slot.get("value", "").strip()) for slot in slots],
        [
            [each.get("type", "") for each in slot.iter() if each.get("Value") == "+"]
            for slot in slots
        ],
        [" ".join((each.text or "").split()) for each in element.findall("EXAMPLES/EXAMPLE")],
        [each.get("bool", "").strip() + each.attrib["value"] for each in predicates],
        list(map(_predicate, predicates)),
    )


def _predicate(element: Element) -> Predicate:
    arguments = [(arg.get("type", ""), arg.get("value", "").strip()) for arg in element.iter("ARG")]
    return Predicate(element.attrib["value"], element.get("bool", "").strip() == "!", arguments)
