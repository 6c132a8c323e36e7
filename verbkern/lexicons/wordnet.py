"""Reading the verbs of WordNet 3.0's database files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from verbkern.errors import file_error
from verbkern.lexicons.locations import Place, text_of


class Synset(NamedTuple):
    """Verbs that share a meaning, with the sentences that illustrate it."""

    senses: list[str]  # sense keys without their final colons, such as give%2:40:00
    examples: list[str]


def verb_synsets(folder: Place) -> Iterator[Synset]:
    """Yield the synsets of `data.verb`, whose format WordNet's page wndb(5) describes."""
    file = folder / "data.verb"
    for number, line in enumerate(text_of(file).splitlines(), 1):
        if not line[:1].isdigit():  # The licence comes first, indented.
            continue
        data, _, gloss = line.partition(" | ")
        try:
            _, topic, _, count, *rest = data.split()
            words = zip(rest[: 2 * int(count, 16) : 2], rest[1::2], strict=False)
            senses = [f"{word.lower()}%2:{topic}:{int(own, 16):02}" for word, own in words]
        except ValueError:
            raise file_error(str(file), number, f"not a synset: {line[:60]!r}") from None
        yield Synset(senses, re.findall(r'"([^"]+)"', gloss))
