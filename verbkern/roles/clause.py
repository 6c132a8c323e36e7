"""A predicate's surroundings: its voice, its slots, and the paths to other words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verbkern.roles.parse import Parse, Span
from verbkern.syntax.enriched import understood_slots
from verbkern.syntax.sentence import NO_HEAD, Instance

_ANCESTORS, _LONGEST_PATH, _MOST_PARTS = 5, 6, 4
_PASSIVE = frozenset({"aux:pass", "nsubj:pass", "csubj:pass"})


class Clause:
    """A predicate in its parse, with its sense: a frame, a class, or `none`."""

    def __init__(self, parse: Parse, instance: Instance, sense: str) -> None:
        self.parse, self.instance, self.target, self.sense = parse, instance, instance.target, sense
        sentence, target = parse.sentence, instance.target
        relations, self.line = sentence.relations, [target]  # the target and its ancestors
        self._paths = {target: ""}
        while len(self.line) <= _ANCESTORS and sentence.heads[last := self.line[-1]] != NO_HEAD:
            self.line.append(sentence.heads[last])
            self._paths[self.line[-1]] = f"{self._paths[last]}{relations[last]}↑"
        below = parse.near(target, target)
        kinds = {relations[token] for token in below}
        self.voice = _voice(parse.tags[target], kinds)
        self.has_subject = not kinds.isdisjoint(("nsubj", "nsubj:pass", "csubj", "SBJ"))
        self.valence = " ".join(sorted(kinds & {"obj", "iobj", "ccomp", "xcomp", "OBJ"}))
        self.verb = parse.lemmas[target] + "".join(
            f" {parse.lemmas[token]}" for token in below if relations[token] == "compound:prt"
        )
        self.slots = {head: role for role, head in understood_slots(sentence, target)}

    def path(self, token: int) -> str:
        """Return the relations from the predicate up to a common ancestor and down to a token."""
        if (path := self._paths.get(token)) is None:
            sentence, down, above = self.parse.sentence, "", token
            for _ in range(_LONGEST_PATH):
                down, above = f"↓{sentence.relations[above]}{down}", sentence.heads[above]
                if above == NO_HEAD or above in self.line:
                    break
            self._paths[token] = path = self._paths[above] + down if above in self.line else "far"
        return path

    def phrase(self, head: int) -> tuple[int, int]:
        """Return a head's subtree, as far as it lies on the head's side of the predicate."""
        parse, target = self.parse, self.target
        start, stop = parse.first[head], parse.stop[head]
        if not start <= target < stop:
            return start, stop
        branch = self.line[self.line.index(head) - 1] if head in self.line[1:] else target
        if head < target:
            return start, max(parse.first[branch], head + 1)
        return min(parse.stop[branch], head), stop

    def parts(self, span: Span) -> tuple[int, ...]:
        """Return the first few words of a span that hang from its head."""
        (start, stop, head), is_mark = span, self.parse.is_mark
        inside = [n for n in self.parse.near(head, head) if start <= n < stop and not is_mark[n]]
        return tuple([token for token in inside if token not in self.line][:_MOST_PARTS])


def _voice(tag: str, relations_below: set[str]) -> str:
    if relations_below & _PASSIVE:
        return "passive"
    return "participle" if tag == "VBN" and "aux" not in relations_below else "active"


Phrase = tuple[Clause, Span]
Gold = dict[tuple[int, int], str]  # a predicate's roles, by the bounds of their spans


def clauses(instances: Iterable[Instance], senses: Iterable[str]) -> Iterator[Clause]:
    """Yield each instance's clause. Neighbours in one sentence share its parse."""
    sentence = None
    for instance, sense in zip(instances, senses, strict=True):
        if instance.sentence is not sentence:
            sentence, parse = instance.sentence, Parse(instance.sentence)
        yield Clause(parse, instance, sense)
