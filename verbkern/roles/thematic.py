"""Section 4.2's reading of FrameNet: a class for each frame, and a role for each element."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from verbkern.errors import VerbkernError
from verbkern.formats.arguments import Argument
from verbkern.formats.files import PathLike
from verbkern.formats.instances import labels_of
from verbkern.formats.keys import FRAME
from verbkern.learning.archive import Archive, require
from verbkern.mapping.lookup import LinkTable
from verbkern.syntax.sentence import Instance


class Thematic(NamedTuple):
    classes: Mapping[str, str]  # by frame
    roles: Mapping[str, Mapping[str, str]]  # by frame and element

    @classmethod
    def read(cls, path: PathLike, instances: Iterable[Instance]) -> Thematic:
        """Read the tables that `verbkern map` wrote. They must be of these instances' release."""
        if not (frames := Counter(filter(None, labels_of(instances, FRAME)))):
            raise VerbkernError(f"a mapping applies to FrameNet, but no predicate has {FRAME}=")
        table = LinkTable(path)
        table.other_key(frames)
        roles = table.thematic_roles()
        return cls({frame: table.verb_class(frame) for frame in roles}, roles)

    @classmethod
    def restored(cls, archive: Archive) -> Thematic:
        found = cls(**archive.header)
        names = [
            name for table in (found.classes, *found.roles.values()) for name in table.values()
        ]
        require(all(isinstance(name, str) for name in names), "its mapping is not text")
        return found

    def translate(self, frame: str | None, arguments: Iterable[Argument]) -> list[Argument]:
        """An element with no thematic role is left out. With no frame, they are roles already."""
        if frame is None:
            return list(arguments)
        roles = self.roles.get(frame, {})
        return [Argument(roles[name], pieces) for name, pieces in arguments if name in roles]
