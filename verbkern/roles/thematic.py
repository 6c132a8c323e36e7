"""Section 4.2's reading of FrameNet: a class for each frame, and a role for each element."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from verbkern.formats.arguments import Argument
from verbkern.formats.files import PathLike
from verbkern.mapping.lookup import LinkTable


class Thematic(NamedTuple):
    classes: Mapping[str, str]  # by frame
    roles: Mapping[str, Mapping[str, str]]  # by frame and element

    @classmethod
    def read(cls, path: PathLike, frames: Iterable[str]) -> Thematic:
        """Read the tables that `verbkern map` wrote. They must be of these frames' release."""
        table = LinkTable(path)
        table.other_key(Counter(frames))
        roles = table.thematic_roles()
        return cls({frame: table.verb_class(frame) for frame in roles}, roles)

    def translate(self, frame: str, arguments: Iterable[Argument]) -> list[Argument]:
        """An element that has no thematic role is left out."""
        roles = self.roles.get(frame, {})
        return [Argument(roles[name], pieces) for name, pieces in arguments if name in roles]
