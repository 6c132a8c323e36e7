"""Analyses as a table, with a row for each predicate or for each role."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from verbkern.errors import check_choice
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS
from verbkern.roles.decoding import REFERS, main_role
from verbkern.syntax.labels import NONE

ROWS = ("predicates", "roles")
_SENSE_COLUMNS = {VERB_CLASS: "class", FRAME: "frame", ROLESET: "roleset"}
_NUMBERED = re.compile(r"ARG\d")
_MOST_ROLE_COLUMNS = 60  # A model with more roles, such as FrameNet's, gives them no columns.
_OF_A_ROLE = {
    **{"role": str, "role_text": str, "head": str, "role_start": int, "role_end": int},
    **{"thematic_role": str, "frame_element": str, "propbank_role": str, "description": str},
    **{"role_confidence": float, "frame_element_confidence": float, "part_of": int},
}
Json = Mapping[str, Any]


class Layout(NamedTuple):
    """The columns that a model's answers need. They are known before the first row is."""

    keys: tuple[str, ...] = ()  # the label keys
    roles: tuple[str, ...] = ()
    is_english: bool = False

    @classmethod
    def of(cls, keys: Iterable[str], roles: Iterable[str], is_english: bool) -> Layout:
        names = set(map(main_role, roles)) - {""}
        if any(map(_NUMBERED.fullmatch, names)):
            names |= {f"ARG{number}" for number in range(6)}
        columns = tuple(sorted(names)) if len(names) <= _MOST_ROLE_COLUMNS else ()
        return cls(tuple(keys), columns, is_english)

    def _senses(self) -> dict[str, str]:
        return _SENSE_COLUMNS | {
            key: f"sense_{key}" for key in self.keys if key not in _SENSE_COLUMNS
        }

    def columns(self, rows: str) -> dict[str, type]:
        """Return each column's name and type."""
        check_choice("the rows", rows, ROWS)
        senses = self._senses().values()
        columns: dict[str, type] = {"document": str, "sentence": str, "start": int, "end": int}
        columns |= {"text": str, "lemma": str, "negated": bool, "modal": str, "class_name": str}
        columns |= dict.fromkeys(list(senses)[1:], str)
        columns |= {f"{name}_confidence": float for name in senses}
        if rows == "roles":
            columns |= _OF_A_ROLE
        else:
            own = [self._column(role) for role in self.roles]
            core = [name for name in own if not name.startswith("ARGM")]
            columns |= dict.fromkeys([*own, *(f"{name}_head" for name in core)], str)
            columns |= {f"{name}_description": str for name in own if _NUMBERED.fullmatch(name)}
            columns |= {"roles": str}
        columns |= {f"{name}_basis": str for name in senses}
        columns |= {"pos": str, "pieces": str, "noun": str, "semantics": str}
        return columns | {"document_number": int, "sentence_start": int}

    @staticmethod
    def _column(role: str) -> str:
        """Name a role's column. A corpus's own role could otherwise be called `text` or `end`."""
        return f"role_{role}" if role.islower() else role

    def records(
        self, sentence: Json, meanings: Iterable[str], rows: str
    ) -> Iterator[dict[str, Any]]:
        """Yield the rows of a sentence's JSON. `meanings` has each verb's semantics as text."""
        empty, senses = dict.fromkeys(self.columns(rows)), self._senses()
        for verb, meaning in zip(sentence["verbs"], meanings, strict=True):
            row = empty | {
                name: verb[name]
                for name in ("start", "end", "text", "lemma", "negated", "modal", "pos")
            }
            row |= {name: sentence.get(name) for name in ("document", "document_number")}
            row |= {"sentence": sentence["text"], "sentence_start": sentence["start"]}
            row |= {"pieces": json.dumps(verb["pieces"]), "semantics": meaning or None}
            row["noun"] = verb["noun"] and verb["noun"]["text"]
            for key, answer in verb["senses"].items():
                label = None if answer["label"] == NONE else answer["label"]
                row |= (
                    {"class_name": verb["class_name"] or label}
                    if key == VERB_CLASS
                    else {senses[key]: label}
                )
                row |= {f"{senses[key]}_{name}": answer[name] for name in ("confidence", "basis")}
            if rows == "roles":
                yield from [row | _of_a_role(role) for role in verb["roles"]] or [row]
            else:
                yield row | {k: v for k, v in self._by_role(verb["roles"]).items() if k in empty}

    def _by_role(self, roles: Iterable[Json]) -> dict[str, Any]:
        """Return the cells of a predicate's roles. The last has all their names and offsets."""
        cells: dict[str, Any] = {}
        for role in roles:
            name = role["names"][ROLESET] if "names" in role else role["role"]
            if not name or name.startswith(REFERS):
                continue
            if (column := self._column(main_role(name))) in cells:
                cells[column] += ("; " if name == main_role(name) else " … ") + role["text"]
            else:
                cells |= {column: role["text"], f"{column}_head": role["head"]}
                cells[f"{column}_description"] = role.get("description")
        return cells | {"roles": json.dumps(roles, ensure_ascii=False)}


def _of_a_role(role: Json) -> dict[str, Any]:
    names = role.get("names", {})
    cells = {name: role.get(name) for name in ("role", "head", "description", "part_of")}
    cells |= {f"role_{name}": role[name] for name in ("text", "start", "end", "confidence")}
    return cells | {
        "thematic_role": names.get(VERB_CLASS),
        "frame_element": names.get(FRAME),
        "propbank_role": names.get(ROLESET),
        "frame_element_confidence": role.get("confidences", {}).get(FRAME),
    }
