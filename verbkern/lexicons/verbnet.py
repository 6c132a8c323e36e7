"""VerbNet 2.1 to 3.4, as distributed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.lexicons.locations import files_in, locate, read_xml
from verbkern.syntax.classes import class_number


class Member(NamedTuple):
    name: str  # such as "give_up"
    senses: list[str]  # WordNet's sense keys

    @property
    def words(self) -> list[str]:
        return self.name.lower().replace("_", " ").split()


class SyntacticFrame(NamedTuple):
    description: str  # such as "NP V NP PP.destination"
    slots: list[tuple[str, str]]  # each category, with its role or its words
    restrictions: list[list[str]]  # on each slot, such as that_comp or loc
    examples: list[str]
    predicates: list[str]  # in VerbNet's notation: `!alive` is negated, and `?alive` optional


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
    """A VerbNet release. With no path it is looked for in NLTK's data folder.

    `classes` has the top-level classes by number, and `subclasses` the classes of every level.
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
        """Some releases give two files one number. Labels are numbers, so they are one class."""
        if found.number in self.classes:
            self.classes[found.number].subclasses.append(found)
        else:
            self.classes[found.number] = found

    def _version(self, member_attributes: set[str]) -> str:
        """The files state no version, so go by what each release introduced."""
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
    class_id = element.attrib["ID"]
    members = [
        Member(member.attrib["name"].strip("? "), member.get("wn", "").replace("?", "").split())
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
    )
