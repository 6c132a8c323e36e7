"""Reading the tables that a person has reviewed, which is the paper's step 3.

Each row that verbkern writes has a checksum in its `check` column. A row whose cells do not match
the checksum has been edited, so it overrides the next run's proposal and is never overwritten
unread.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from verbkern.errors import VerbkernError, VerbkernWarning, errors_at, file_error, nearest
from verbkern.formats.examples import is_number
from verbkern.formats.files import PathLike
from verbkern.formats.spreadsheet import Row, checksum, read_sheet
from verbkern.mapping.positions import role_name
from verbkern.syntax.classes import class_number, is_verbnet_class, top_class
from verbkern.syntax.labels import NONE

FORMAT = "verbkern-mapping 1"
PROPOSED, CORRECTED, REJECTED = "proposed", "corrected", "rejected"
STATUSES = PROPOSED, "accepted", CORRECTED, REJECTED
LINK_COLUMNS = (
    *("frame", "class", "score", "status", "note", "overlap", "adjacent", "distant"),
    *("shared_verbs", "runners_up", "verb_links", "lexicons", "format", "check"),
)
ROLE_COLUMNS = ("frame", "element", "role", "check")
CLASS_COLUMNS = ("class", "frame", "score", "verbs", "members", "check")


@dataclass(frozen=True)
class Reviewed:
    """A row of the table. Classes are as the table spells them, such as `get-13.5.1`."""

    line: int
    frame: str
    verb_class: str | None
    score: float
    status: str
    verbs: dict[str, str]
    verbs_edited: bool
    remarks: dict[str, str]  # the note, and any columns that the person added
    lexicons: str
    is_typed: bool  # a person wrote the row, and gave no verb links
    runners_up: list[str]

    @property
    def is_edited(self) -> bool:
        return self.status != PROPOSED or self.verbs_edited or any(self.remarks.values())


def beside(path: PathLike, part: str) -> Path:
    """Return `mapping.roles.tsv` for `mapping.tsv` and `roles`."""
    stem, suffix = re.findall(r"(?is)^(.+?)((?:\.[^.]*?)?(?:\.gz)?)$", Path(path).name)[0]
    return Path(path).with_name(f"{stem}.{part}{suffix}")


def link_check(verb_class: str, verb_links: str) -> str:
    """Return two checksums of nine characters each, which tell which of the cells was edited."""
    return f"{checksum([verb_class])}{checksum([verb_links])}"


def read_review(path: PathLike) -> dict[str, Reviewed]:
    """Read and check a review table, and return its rows by frame."""
    rows: dict[str, Reviewed] = {}
    for row in read_sheet(path, LINK_COLUMNS, required=("frame", "class")):
        with errors_at(path, row.line):
            reviewed = _reviewed(row)
            if reviewed.frame in rows:
                raise VerbkernError(f"{reviewed.frame} is also on line {rows[reviewed.frame].line}")
        rows[reviewed.frame] = reviewed
    return rows


def _reviewed(row: Row) -> Reviewed:
    cells = dict.fromkeys(LINK_COLUMNS, "") | row.cells
    if cells["format"] not in ("", FORMAT):
        raise VerbkernError(f"the format {cells['format']!r} is not {FORMAT!r}; upgrade verbkern")
    if not cells["frame"]:
        raise VerbkernError("the row has no frame")
    status = cells["status"].lower() or PROPOSED
    if status not in STATUSES:
        raise VerbkernError(
            f"the status must be one of {', '.join(STATUSES)}, not {cells['status']!r}"
        )
    if not cells["class"] and status != REJECTED:
        raise VerbkernError(f"the class is empty; write {NONE} if no class fits")
    check = link_check(cells["class"], cells["verb_links"])
    if status == PROPOSED and cells["check"][:9] != check[:9]:
        status = CORRECTED  # the class was changed, or the row typed, with no status given
    if not is_number(score := cells["score"].replace(",", ".") or "1"):
        raise VerbkernError(f"the score {cells['score']!r} is not a number")
    pairs = [
        item.partition("=")
        for item in re.sub(r"\s*=\s*", "=", cells["verb_links"]).replace(",", " ").split()
    ]
    if wrong := [verb for verb, _, name in pairs if not verb or not name]:
        raise VerbkernError(f"a verb link is written as order=get-13.5.1, not {wrong[0]!r}")
    no_class = status == REJECTED or cells["class"].lower() == NONE
    return Reviewed(
        row.line,
        cells["frame"],
        None if no_class else cells["class"],
        float(score),
        status,
        {verb: name for verb, _, name in pairs},
        verbs_edited=bool(cells["check"] or pairs) and cells["check"][9:] != check[9:],
        remarks={k: v for k, v in cells.items() if k == "note" or k not in LINK_COLUMNS},
        lexicons=cells["lexicons"],
        is_typed=not cells["check"] and not pairs,
        runners_up=[name for name in cells["runners_up"].split() if name[0].isalpha()],
    )


def resolve_class(text: str, ids: Collection[str], source: object, complete: bool = True) -> str:
    """Return the top-level number of a class that a person typed, with or without its name.

    `ids` are the known classes, such as `get-13.5.1`, and `source` names their lexicon in error
    messages. If they are not `complete`, an unknown class is accepted too, provided that it is
    written with its name and that no known class has its number.
    """
    number, top = class_number(text), top_class(text)
    by_number = {class_number(each): each for each in ids}
    if number == text and (
        alike := [
            c
            for n, c in by_number.items()
            if re.fullmatch(re.escape(text) + "0+", n) and "." in text
        ]
    ):
        raise VerbkernError(
            f"a spreadsheet turns {alike[0]} into {text} too; write the class's name before it"
        )
    has_subclasses = any("-" in each for each in by_number)
    name = (text if has_subclasses else text.removesuffix(number) + top).lower()
    is_known = name in by_number or name in {each.lower() for each in ids}
    is_new = not complete and number != text and top not in by_number and is_verbnet_class(text)
    if not (is_known or is_new):
        raise VerbkernError(f"{source} has no class {text!r}{nearest(text, ids)}")
    return top


def read_classes(path: PathLike) -> dict[str, set[str] | None]:
    """Return the classes of the table beside a mapping, with their members if it lists those."""
    if not (file := beside(path, "classes")).is_file():
        return {}
    classes: dict[str, set[str] | None] = {}
    for _, cells in read_sheet(file, CLASS_COLUMNS, required=["class"]):
        members = set(cells["members"].split()) if "members" in cells else None
        classes[cells["class"]] = classes.get(cells["class"]) or members
    return classes


def class_check(cells: Mapping[str, str]) -> str:
    """Return the checksum of a row of the table of classes.

    The score is normalised first, since a spreadsheet may save it with other digits or a comma.
    """
    score = cells.get("score", "").replace(",", ".")
    texts = (cells.get(name, "") for name in ("class", "frame", "verbs", "members"))
    return checksum([*texts, f"{float(score):.3f}" if is_number(score) else score])


def protect_class_table(path: Path) -> None:
    """Refuse to replace an edited table of classes.

    A table with no checksums cannot show whether it was edited, so it is renamed and kept.
    """
    if not path.is_file() or not path.stat().st_size:
        return
    rows = [cells for _, cells in read_sheet(path, CLASS_COLUMNS, required=["class"])]
    if not any("check" in cells for cells in rows):
        copy = next(c for n in count(1) if not (c := beside(path, f"old{n}")).exists())
        path.rename(copy)
        warnings.warn(f"{path} may hold edits, so it is now {copy}", VerbkernWarning, stacklevel=2)
    elif any(
        cells["check"] != class_check(cells) or _remarks(cells, CLASS_COLUMNS) for cells in rows
    ):
        cause = "it holds edits, which map cannot take in; move it away, or write elsewhere"
        raise file_error(path, None, cause)


def check_frame(name: str, frames: Collection[str], lexicon: object) -> None:
    if name not in frames:
        raise VerbkernError(f"{lexicon} has no frame {name!r} with verbs{nearest(name, frames)}")


def read_roles(path: PathLike) -> list[Row]:
    """Return the rows of a role table that a person wrote or changed."""
    rows = read_sheet(path, ROLE_COLUMNS, required=ROLE_COLUMNS[:3])
    return [
        row
        for row in rows
        if row.cells.get("check") != role_check(row.cells) or _remarks(row.cells, ROLE_COLUMNS)
    ]


def _remarks(cells: Mapping[str, str], columns: Collection[str]) -> bool:
    """Tell whether a person has written in a column that is not one of `columns`."""
    return any(value for name, value in cells.items() if name not in columns)


def typed_role(cell: str) -> str:
    """Return a role as VerbNet spells it, or "" for none."""
    return "" if cell.lower() == NONE else role_name(cell)


def role_check(cells: Mapping[str, str]) -> str:
    return checksum(cells[name] for name in ROLE_COLUMNS[:3])


def refuse_to_overwrite(output: Path, given: PathLike | None, option: str) -> None:
    """Stop if `output` holds edits and is not the file that this run takes them from."""
    if not output.is_file() or not output.stat().st_size or (given and output.samefile(given)):
        return
    try:
        edited = (
            bool(read_roles(output))
            if option == "--roles"
            else any(r.is_edited for r in read_review(output).values())
        )
    except VerbkernError:
        edited = True
    if edited:
        raise file_error(
            output, None, f"it holds edits; keep them with {option} {output}, or write elsewhere"
        )
