"""Use a table of links: from a frame to a class, or from a class to a frame."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.formats.keys import FRAME, VERB_CLASS
from verbkern.formats.spreadsheet import read_sheet
from verbkern.mapping.review import (
    CORRECTED,
    PROPOSED,
    ROLE_COLUMNS,
    Reviewed,
    beside,
    read_review,
    typed_role,
)
from verbkern.syntax.classes import top_class
from verbkern.syntax.labels import NONE

# A table names nearly all the frames, and most of the classes, of a model of its own versions.
_LEAST_KNOWN = {FRAME: 0.98, VERB_CLASS: 0.9}


class LinkTable:
    """The links of a table that `verbkern map` wrote, with any decisions in it."""

    def __init__(self, path: PathLike) -> None:
        self._path, self._rows = path, read_review(path)
        self._frames: dict[tuple[str, str], str] = {}
        for row in sorted(self._rows.values(), key=lambda row: (row.status != PROPOSED, row.score)):
            verbs = self._verbs(row)
            self._frames.update(
                {(name, verb.partition("_")[0]): row.frame for verb, name in verbs.items()}
            )
            if row.verb_class:
                self._frames[top_class(row.verb_class), ""] = row.frame

    @staticmethod
    def _verbs(row: Reviewed) -> dict[str, str]:
        """A person's choice of class overrides the verb links, unless they edited those too."""
        if not row.verbs_edited and (row.status == CORRECTED or not row.verb_class):
            return {}
        return {verb: top_class(name) for verb, name in row.verbs.items()}

    def verb_class(self, frame: str, verb: str = "") -> str:
        if (row := self._rows.get(frame)) is None:
            return NONE
        return self._verbs(row).get(verb) or top_class(row.verb_class or NONE)

    def frame(self, verb_class: str, verb: str = "") -> str:
        number = top_class(verb_class)
        return self._frames.get((number, verb)) or self._frames.get((number, ""), NONE)

    def thematic_roles(self) -> dict[str, dict[str, str]]:
        """Read the table beside this one: the role of each frame's elements."""
        roles: dict[str, dict[str, str]] = {frame: {} for frame in self._rows}
        for _, cells in read_sheet(beside(self._path, "roles"), ROLE_COLUMNS, ROLE_COLUMNS[:3]):
            if role := typed_role(cells["role"]):
                roles.setdefault(cells["frame"], {})[cells["element"]] = role
        return roles

    def other_key(self, class_counts: Counter[str]) -> str:
        """Tell from a model's classes which label the table adds, and refuse other versions."""
        counts = Counter({name: count for name, count in class_counts.items() if name != NONE})
        gives_classes = sum(name[:1].isdigit() for name in counts) > len(counts) / 2
        key, other = (VERB_CLASS, FRAME) if gives_classes else (FRAME, VERB_CLASS)
        known: Collection[str] = (
            {number for number, _ in self._frames} if gives_classes else self._rows
        )
        unknown = Counter(
            {n: c for n, c in counts.items() if (top_class(n) if gives_classes else n) not in known}
        )
        made_by_map = next((row.lexicons for row in self._rows.values() if row.lexicons), None)
        if made_by_map and unknown.total() > (1 - _LEAST_KNOWN[key]) * counts.total():
            examples = ", ".join(name for name, _ in unknown.most_common(3))
            cause = f"it links {made_by_map}, and lacks many of the model's classes ({examples})"
            raise file_error(self._path, None, f"{cause}; map lexicons that have them")
        return other

    def other_label(self, key: str, label: str, verb: str) -> str:
        return self.frame(label, verb) if key == FRAME else self.verb_class(label, verb)
