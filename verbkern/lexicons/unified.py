"""VerbNet, FrameNet and PropBank in one record, with the links between them.

The English model stores this record, so that it can name and describe its answers with none of the
sources at hand. Of the lexicons' examples it keeps only VerbNet's, as the others quote corpora.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Struct

from verbkern.errors import VerbkernError
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS
from verbkern.lexicons.framenet import FrameNet
from verbkern.lexicons.propbank import PropBank
from verbkern.lexicons.semlink import SemLink
from verbkern.lexicons.verbnet import SyntacticFrame, VerbClass, VerbNet
from verbkern.syntax.classes import top_class

# The inventories, in the order in which answers list them.
INVENTORIES = VERB_CLASS, FRAME, ROLESET


class ClassEntry(Struct):
    """A top-level VerbNet class, with its subclasses."""

    name: str  # such as give-13.1
    roles: list[str]
    members: dict[str, str]  # the number of the subclass that lists each verb
    syntax: dict[str, list[SyntacticFrame]]  # what each subclass adds to those above it
    frames: dict[str, list[str]] = {}  # the FrameNet frames of each verb that has links
    element_roles: dict[str, dict[str, str]] = {}  # by frame and element

    @property
    def units(self) -> list[str]:
        return [f"{verb}.v" for verb in self.members]

    def syntax_of(self, verb: str) -> list[SyntacticFrame]:
        """Return the syntactic frames of a verb's subclass, or all of them for another verb."""
        own = self.members.get(verb)
        return [
            frame
            for number, frames in self.syntax.items()
            if own is None or f"{own}-".startswith(f"{number}-")
            for frame in frames
        ]


class FrameEntry(Struct):
    """A FrameNet frame."""

    definition: str
    roles: dict[str, str]  # each frame element's kind: Core, Peripheral, ...
    units: list[str]


class RolesetEntry(Struct):
    """A PropBank roleset."""

    definition: str
    roles: dict[str, str]  # each numbered role's description
    units: list[str]
    classes: list[str]
    frames: list[str]
    role_links: dict[str, dict[str, str]]  # by class or frame, each numbered role's name there


class UnifiedLexicon(Struct, dict=True):
    """The senses of the three lexicons. One that was not among the sources has none."""

    releases: dict[str, str]  # by inventory
    classes: dict[str, ClassEntry]
    frames: dict[str, FrameEntry]
    rolesets: dict[str, RolesetEntry]

    def senses(self, key: str) -> Mapping[str, ClassEntry | FrameEntry | RolesetEntry]:
        """Return the entries of one of the `INVENTORIES`."""
        return self.classes if key == VERB_CLASS else self.frames if key == FRAME else self.rolesets

    def candidates(self, key: str) -> dict[str, list[str]]:
        """Return each lexical unit's senses in one inventory."""
        found = defaultdict(list)
        for name, entry in self.senses(key).items():
            for unit in dict.fromkeys(entry.units):
                found[unit].append(name)
        return dict(found)

    @cached_property
    def _class_candidates(self) -> dict[str, list[str]]:
        return self.candidates(VERB_CLASS)

    def classes_of(self, verb: str) -> list[str]:
        """Return the classes that list a verb."""
        return self._class_candidates.get(f"{verb}.v", [])

    def linked(self, key: str, sense: str, other: str, verb: str) -> list[str]:
        """Return a roleset's classes or frames, or the frames of a verb in a class."""
        if key == VERB_CLASS:
            return self.classes[sense].frames.get(verb, []) if sense in self.classes else []
        if (roleset := self.rolesets.get(sense)) is None:
            return []
        return roleset.classes if other == VERB_CLASS else roleset.frames

    def class_name(self, number: str) -> str:
        """Return `resign-10.11` for `10.11`."""
        return self.classes[number].name if number in self.classes else number


def decode_lexicon(stored: Any) -> UnifiedLexicon:
    """Read and check a lexicon from the bytes of its JSON."""
    try:
        return msgspec.json.decode(stored, type=UnifiedLexicon)
    except msgspec.DecodeError as error:
        raise VerbkernError(f"in its lexicon: {error}") from None


def unify(
    verbnet: VerbNet | None,
    framenet: FrameNet | None,
    propbank: PropBank | None,
    semlink: SemLink | None,
) -> UnifiedLexicon:
    """Gather the lexicons that are given. A link to a sense that none of them has is dropped."""
    releases = zip(INVENTORIES, (verbnet, framenet, propbank), strict=True)
    lexicon = UnifiedLexicon({key: str(each) for key, each in releases if each}, {}, {}, {})
    for name, frame in framenet.frames.items() if framenet else ():
        units = [unit.key for unit in frame.units.values()]
        lexicon.frames[name] = FrameEntry(frame.definition, frame.elements, units)
    for number, top in verbnet.classes.items() if verbnet else ():
        lexicon.classes[number] = _class_entry(top)
    for number, verb, linked in _frame_links(verbnet, semlink):
        if (entry := lexicon.classes.get(number)) and linked in lexicon.frames:
            entry.frames[verb] = sorted({*entry.frames.get(verb, ()), linked})
    for (number, name), roles in semlink.role_links.items() if semlink else ():
        if (entry := lexicon.classes.get(top_class(number))) and name in lexicon.frames:
            entry.element_roles.setdefault(name, {}).update(_spelt_as(entry.roles, roles.items()))
    for name, roleset in propbank.rolesets.items() if propbank else ():
        by_sense: dict[str, list[tuple[str, str]]] = defaultdict(list)
        more = semlink.roleset_links.get(name, {}) if semlink else {}
        for number, roles in more.items():
            by_sense[top_class(number)] += roles.items()
        for role, links in roleset.role_links.items():  # These come last, so that they prevail.
            for sense, own in links.items():
                by_sense[sense if sense in lexicon.frames else top_class(sense)].append((role, own))
        entries = {s: lexicon.classes.get(s) or lexicon.frames.get(s) for s in by_sense}
        classes = dict.fromkeys(map(top_class, roleset.verb_classes or more))
        lexicon.rolesets[name] = RolesetEntry(
            roleset.description,
            roleset.roles,
            roleset.aliases,
            [number for number in classes if number in lexicon.classes],
            [frame for frame in roleset.frames if frame in lexicon.frames],
            {s: _spelt_as(each.roles, by_sense[s]) for s, each in entries.items() if each},
        )
    return lexicon


def _class_entry(top: VerbClass) -> ClassEntry:
    family = list(top.family())
    inherited = {id(below): len(each.frames) for each in family for below in each.subclasses}
    return ClassEntry(
        top.id,
        list(dict.fromkeys(role for each in family for role in each.roles)),
        {"_".join(verb.words): each.number for each in family for verb in each.members},
        {each.number: each.frames[inherited.get(id(each), 0) :] for each in family},
    )


def _frame_links(
    verbnet: VerbNet | None, semlink: SemLink | None
) -> Iterator[tuple[str, str, str]]:
    """Yield a top-level class, a verb and a frame for each link of VerbNet's own and SemLink's."""
    for number, top in verbnet.classes.items() if verbnet else ():
        for member in top.all_members():
            yield from ((number, "_".join(member.words), frame) for frame in member.frames)
    for link in semlink.frame_links if semlink else ():
        yield top_class(link.verb_class), link.verb.replace(" ", "_"), link.frame


def _spelt_as(roles: Iterable[str], links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Keep the links that lead to one of `roles`. The sources differ in case and in hyphens."""

    def plain(role: str) -> str:
        return role.lower().replace("_", "-")

    known = {plain(role): role for role in roles}
    return {own: known[plain(role)] for own, role in links if plain(role) in known}
