"""Typed queries: one sentence a line, in which square brackets mark a verb."""

from __future__ import annotations

import re
from itertools import accumulate
from typing import NamedTuple

from verbkern.errors import VerbkernError
from verbkern.syntax.sentence import Instance, Sentence

_MARK = re.compile(r"\[([^][]*)\]")


class Query(NamedTuple):
    """A sentence without its brackets, and where each mark was, counting no white space."""

    text: str
    marks: list[int]

    @classmethod
    def of(cls, line: str) -> Query:
        text = _MARK.sub(r"\1", line)
        if "[" in text or "]" in text or not all(map(str.strip, _MARK.findall(line))):
            raise VerbkernError(f"in {line.strip()[:60]!r}, mark a verb as [ordered]")
        before = (_MARK.sub(r"\1", line[: found.start()]) for found in _MARK.finditer(line))
        return cls(text.strip(), [len("".join(each.split())) for each in before])

    def items(self, parse: Sentence) -> list[Instance | Sentence]:
        """Return an instance for the first token of each mark, or else the whole sentence."""
        ends = list(accumulate(map(len, parse.forms)))
        marked = [min(sum(end <= mark for end in ends), len(ends) - 1) for mark in self.marks]
        return [Instance(parse, token) for token in marked] or [parse]
