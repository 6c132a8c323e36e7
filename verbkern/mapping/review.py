"""Step 3: the table of links that a person reviews, and the table of roles. Edits are kept."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from verbkern.errors import VerbkernError, errors_at, file_error, nearest
from verbkern.formats.files import PathLike
from verbkern.formats.spreadsheet import Row, read_sheet, seal
from verbkern.formats.views import is_number
from verbkern.mapping.positions import role_name
from verbkern.resources.verbnet import VerbNet
from verbkern.syntax.classes import class_number, top_class
from verbkern.syntax.labels import NONE

FORMAT = "verbkern-mapping 1"
PROPOSED, CORRECTED, REJECTED = "proposed", "corrected", "rejected"
STATUSES = PROPOSED, "accepted", CORRECTED, REJECTED
LINK_COLUMNS = (
    *("frame", "class", "score", "status", "note", "overlap", "adjacent", "distant"),
    *("shared_verbs", "runners_up", "verb_links", "lexicons", "format", "check"),
)
ROLE_COLUMNS = ("frame", "element", "role", "check")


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

    @property
    def is_edited(self) -> bool:
        return self.status != PROPOSED or self.verbs_edited or any(self.remarks.values())


def beside(path: PathLike, part: str) -> Path:
    """Return `mapping.roles.tsv` for `mapping.tsv` and `roles`."""
    return Path(path).with_suffix(f".{part}{Path(path).suffix}")


def link_check(verb_class: str, verb_links: str) -> str:
    return f"{seal([verb_class])}{seal([verb_links])}"


def read_review(path: PathLike) -> dict[str, Reviewed]:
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
    )


def resolve_class(text: str, verbnet: VerbNet) -> str:
    """Return the top-level number of a class that a person typed, with or without its name."""
    number, classes = class_number(text), verbnet.subclasses.values()
    if number == text and (
        alike := [c.id for c in classes if re.fullmatch(re.escape(text) + "0+", c.number)]
    ):
        raise VerbkernError(
            f"a spreadsheet turns {alike[0]} into {text} too; write the class's name before it"
        )
    if number not in verbnet.subclasses or (
        number != text and text.lower() not in {c.id.lower() for c in classes}
    ):
        raise VerbkernError(
            f"{verbnet} has no class {text!r}{nearest(text, (c.id for c in classes))}"
        )
    return top_class(number)


def check_frame(name: str, frames: Collection[str], lexicon: object) -> None:
    if name not in frames:
        raise VerbkernError(f"{lexicon} has no frame {name!r} with verbs{nearest(name, frames)}")


def read_roles(path: PathLike) -> list[Row]:
    """Return the rows of a role table that a person wrote or changed."""
    rows = read_sheet(path, ROLE_COLUMNS, required=ROLE_COLUMNS[:3])
    return [
        row
        for row in rows
        if row.cells.get("check") != role_check(row.cells) or _remarks(row.cells)
    ]


def _remarks(cells: Mapping[str, str]) -> bool:
    return any(value for name, value in cells.items() if name not in ROLE_COLUMNS)


def typed_role(cell: str) -> str:
    """Return a role as VerbNet spells it, or "" for none."""
    return "" if cell.lower() == NONE else role_name(cell)


def role_check(cells: Mapping[str, str]) -> str:
    return seal(cells[name] for name in ROLE_COLUMNS[:3])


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
