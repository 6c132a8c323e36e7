"""A target's arguments in the MISC column: `Args=Speaker:1-2,Message:4-6+9`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote

SPANS = "Args"  # frame elements, or PropBank's arguments
THEMATIC_SPANS = "ThematicArgs"  # VerbNet's roles
HEADS = "ArgHeads"  # where a corpus marks only each argument's head


class Argument(NamedTuple):
    role: str
    pieces: Sequence[range]  # of tokens, counted from 0


def format_arguments(arguments: Iterable[Argument]) -> str:
    """Write token IDs, which count from 1, with both ends included."""

    def ids(piece: range) -> str:
        return f"{piece.start + 1}-{piece.stop}" if len(piece) > 1 else str(piece.stop)

    written = (f"{quote(role, safe='')}:{'+'.join(map(ids, pieces))}" for role, pieces in arguments)
    return ",".join(written) or "_"
