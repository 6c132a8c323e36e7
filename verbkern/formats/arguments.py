"""A target's arguments in the MISC column: `Args=Speaker:1-2,Message:4-6+9`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from verbkern.errors import VerbkernError

SPANS = "Args"  # frame elements, or PropBank's arguments
THEMATIC_SPANS = "ThematicArgs"  # VerbNet's roles
HEADS = "ArgHeads"  # where a corpus marks only each argument's head
KEYS = SPANS, HEADS, THEMATIC_SPANS

_PIECE = r"[0-9]{1,9}(?:-[0-9]{1,9})?"
_ARGUMENT = re.compile(rf"([^:]+):({_PIECE}(?:\+{_PIECE})*)")


class Argument(NamedTuple):
    role: str
    pieces: Sequence[range]  # of tokens, counted from 0


def format_arguments(arguments: Iterable[Argument]) -> str:
    """Write token IDs, which count from 1, with both ends included."""

    def ids(piece: range) -> str:
        return f"{piece.start + 1}-{piece.stop}" if len(piece) > 1 else str(piece.stop)

    written = (f"{quote(role, safe='')}:{'+'.join(map(ids, pieces))}" for role, pieces in arguments)
    return ",".join(written) or "_"


def parse_arguments(text: str | None, token_count: int) -> list[Argument]:
    arguments = []
    for item in text.split(",") if text else ():
        if not (found := _ARGUMENT.fullmatch(item.strip())):
            raise VerbkernError(f"{item[:40]!r} is not an argument such as Agent:1-3")
        ends = [piece.split("-") for piece in found[2].split("+")]
        pieces = [range(int(each[0]) - 1, int(each[-1])) for each in ends]
        if not all(pieces):
            raise VerbkernError(f"the argument {item[:40]} ends before it starts")
        if not all(piece.start >= 0 and piece.stop <= token_count for piece in pieces):
            raise VerbkernError(f"the argument {item[:40]} lies outside tokens 1 to {token_count}")
        arguments.append(Argument(unquote(found[1]), pieces))
    return arguments
