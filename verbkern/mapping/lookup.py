"""Looking up links in a saved table: from a frame to a class, or from a class to a frame."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from verbkern.errors import errors_at, file_error
from verbkern.formats.files import PathLike
from verbkern.formats.spreadsheet import read_sheet
from verbkern.formats.targets import FRAME, VERB_CLASS
from verbkern.mapping.review import (
    CORRECTED,
    PROPOSED,
    ROLE_COLUMNS,
    Reviewed,
    beside,
    check_frame,
    read_classes,
    read_review,
    resolve_class,
    role_check,
    typed_role,
)
from verbkern.syntax.classes import is_verbnet_class, top_class
from verbkern.syntax.labels import NONE

# The share of a model's training labels that a table must know. With less, the two are taken to
# come from different releases. Every frame with a verb has a row, but not every class is linked.
_LEAST_KNOWN = {FRAME: 0.98, VERB_CLASS: 0.9}


class LinkTable:
    """The links of a table that `verbkern map` wrote, with any decisions that a person made in it.

    Parameters
    ----------
    path : str or path-like
        The review table. The tables of classes and of roles are looked for beside it.

    Attributes
    ----------
    verb_links : dict of str to dict of str to str
        For each frame whose verbs the table lists, the class of each verb.
    """

    def __init__(self, path: PathLike) -> None:
        self._path, self._rows = path, _resolved(path, classes := read_classes(path))
        members = {top_class(name): verbs for name, verbs in classes.items()}
        self.verb_links = {
            frame: _verb_links(row, members.get(row.verb_class or NONE))
            for frame, row in self._rows.items()
            if not row.is_typed
        }
        # Later rows override earlier ones: decisions over proposals, and then the higher score.
        rows = sorted(self._rows.values(), key=lambda row: (row.status != PROPOSED, row.score))
        self._frames = {(row.verb_class, ""): row.frame for row in rows if row.verb_class}
        self._typed = {row.verb_class: row.frame for row in rows if row.is_typed}
        self._members = members
        # A frame's class leads back to the frame for all its verbs, even for one that is linked to
        # another class. The verbs' own links come second, so they take precedence.
        for row in rows:
            listed = self.verb_links.get(row.frame, ()) if row.verb_class else ()
            self._frames.update({(row.verb_class or NONE, verb): row.frame for verb in listed})
        for row in rows:
            links = self.verb_links.get(row.frame, {}).items()
            self._frames.update({(name, verb): row.frame for verb, name in links})

    def verb_class(self, frame: str, verb: str = "") -> str:
        """Look up the class of a frame, or of one of its verbs.

        Parameters
        ----------
        frame : str
            The frame's name.
        verb : str, optional
            A lemma. The answer is then a class that lists this verb.

        Returns
        -------
        str
            The number of a top-level class, or ``"none"``.
        """
        if verb and frame in self.verb_links:
            return self.verb_links[frame].get(verb, NONE)
        number = (frame in self._rows and self._rows[frame].verb_class) or NONE
        members = self._members.get(number)
        return NONE if verb and members is not None and verb not in members else number

    def frame(self, verb_class: str, verb: str = "") -> str:
        """Look up the frame of a class, or of one of its verbs.

        Parameters
        ----------
        verb_class : str
            The class, by number or by name.
        verb : str, optional
            A lemma. The answer is then a frame that lists this verb.

        Returns
        -------
        str
            The frame's name, or ``"none"``.
        """
        number = top_class(verb_class)
        return self._frames.get((number, verb)) or self._typed.get(number, NONE)

    def thematic_roles(self) -> dict[str, dict[str, str]]:
        """Read the table of roles that lies beside the review table.

        Returns
        -------
        dict of str to dict of str to str
            For each frame, the thematic role of each frame element that has one.
        """
        roles: dict[str, dict[str, str]] = {frame: {} for frame in self._rows}
        file = beside(self._path, "roles")
        for line, cells in read_sheet(file, ROLE_COLUMNS, ROLE_COLUMNS[:3]):
            if cells.get("check") != role_check(cells):  # a person typed this row
                with errors_at(file, line):
                    check_frame(cells["frame"], self._rows, self._path)
            if role := typed_role(cells["role"]):
                roles.setdefault(cells["frame"], {})[cells["element"]] = role
        return roles

    def other_key(self, class_counts: Counter[str]) -> str:
        """Tell which kind of label the table can add to a model's predictions.

        Parameters
        ----------
        class_counts : Counter of str
            The number of the model's training instances in each class.

        Returns
        -------
        str
            ``"Frame"`` if the model predicts VerbNet classes, and otherwise ``"VerbNet"``.

        Raises
        ------
        VerbkernError
            If the table lacks so many of the classes that it must be for another release.
        """
        counts = Counter({name: count for name, count in class_counts.items() if name != NONE})
        gives_classes = sum(is_verbnet_class(name) for name in counts) > len(counts) / 2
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
        """Translate a predicted class to a frame, or a predicted frame to a class.

        Parameters
        ----------
        key : {"Frame", "VerbNet"}
            The kind of label that is wanted, as `other_key` returns it.
        label : str
            The predicted label, which is of the other kind.
        verb : str
            The verb's lemma.

        Returns
        -------
        str
            The linked label, or ``"none"``.
        """
        return self.frame(label, verb) if key == FRAME else self.verb_class(label, verb)


def _resolved(path: PathLike, classes: Collection[str]) -> dict[str, Reviewed]:
    """Read the review table, with each class as a top-level number.

    What a person typed is checked against `classes`, which come from the table of classes. If that
    is missing, it is checked against the classes that `verbkern map` wrote in the review table.
    """
    rows, ids = read_review(path), set(classes)
    for row in rows.values() if not classes else ():
        ids.update(row.runners_up, () if row.verbs_edited else row.verbs.values())
        ids.update([row.verb_class] if row.verb_class and row.status == PROPOSED else [])

    @cache
    def resolve(name: str) -> str:
        if not ids and is_verbnet_class(name):  # a person wrote the whole table
            return top_class(name)
        return resolve_class(name, ids, "the mapping's VerbNet", complete=bool(classes))

    for frame, row in rows.items():
        with errors_at(path, row.line):
            verbs = {verb: resolve(name) for verb, name in row.verbs.items()}
            number = row.verb_class and resolve(row.verb_class)
        rows[frame] = replace(row, verb_class=number, verbs=verbs)
    return rows


def _verb_links(row: Reviewed, members: Collection[str] | None) -> dict[str, str]:
    """Return the class of each verb in a row.

    A class that a person chose for the frame applies to those verbs that are among its `members`.
    """
    if row.verbs_edited or (row.verb_class and row.status == PROPOSED):
        return row.verbs
    if not row.verb_class:
        return {}
    if members is None:
        members = row.verbs if row.status == CORRECTED else ()
    return {verb: row.verb_class if verb in members else own for verb, own in row.verbs.items()}
