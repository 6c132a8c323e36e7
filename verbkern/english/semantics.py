"""VerbNet's event semantics, with a sentence's own words in the place of its roles."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from verbkern.lexicons.verbnet import SyntacticFrame

_EVENT, _ROLE = "Event", "ThemRole"
# VerbNet writes `?Agent` for a role that a frame leaves unsaid, and `Theme_I` for one of a pair.
_PLAIN_ROLE = re.compile(r"\??(.*?)(_[IJij])?")


class Statement(NamedTuple):
    """One thing that VerbNet says of an event, such as ``has_possession(e1, She, a book)``.

    Parameters
    ----------
    predicate : str
        VerbNet's name for the relation.
    negated : bool
        Whether VerbNet says that it does not hold.
    event : str or None
        The stage of the event at which it holds, such as "e1".
    arguments : list of dict
        The "role", "kind" and "text" of each further argument. The kind is "ThemRole" for a
        thematic role, whose text is None if the sentence does not express it. Other kinds, such as
        "Event" and "Constant", have no text.
    denied : bool
        Whether the sentence denies the whole event, so that the statement is not asserted.
    modal : str or None
        The modal verb that the whole event stands under, so that it is not asserted either.
    """

    predicate: str
    negated: bool
    event: str | None
    arguments: list[dict[str, Any]]
    denied: bool
    modal: str | None

    def as_json(self) -> dict[str, Any]:
        """Convert the statement to plain data for `json.dumps`.

        Returns
        -------
        dict
            Its fields.
        """
        return self._asdict()

    def __str__(self) -> str:
        shown = [
            each["text"] or "?" * (each["kind"] == _ROLE) + each["role"] for each in self.arguments
        ]
        listed = ", ".join(filter(None, [self.event, *shown]))
        own = f"{'not ' * self.negated}{self.predicate}({listed})"
        scope = " ".join(filter(None, (self.modal, "denied" * self.denied)))
        return f"[{scope}] {own}" if scope else own


def event_semantics(
    frame: SyntacticFrame,
    fillers: Mapping[str, str],
    denied: bool = False,
    modal: str | None = None,
) -> list[Statement]:
    """Fill in a syntactic frame's semantics. `fillers` has the text of each role that is there."""
    statements = []
    for name, negated, arguments in frame.semantics:
        event = arguments[0][1] if arguments and arguments[0][0] == _EVENT else None
        filled = []
        for kind, value in arguments[event is not None :]:
            role = _PLAIN_ROLE.fullmatch(value) if kind == _ROLE else None
            own = value.lstrip("?")
            filled.append(
                {"role": own, "kind": kind, "text": fillers.get(role[1]) if role else None}
            )
        statements.append(Statement(name, negated, event, filled, denied, modal))
    return statements
