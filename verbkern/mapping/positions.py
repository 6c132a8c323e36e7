"""How often each role stands next to its verb or away from it, and the paper's score of that.

An argument is *adjacent* if it is the nearest one on its side of the verb, and otherwise *distant*.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from verbkern.corpora.treebank import Treebank
from verbkern.lexicons.propbank import Pointer, Proposition
from verbkern.lexicons.verbnet import VerbNet
from verbkern.syntax.classes import top_class
from verbkern.syntax.constituency import Phrases

ADJACENT_WEIGHT, DISTANT_WEIGHT = 2 / 3, 1 / 3

# Adjuncts have the same role in every class. The others, such as ARGM-ADV and ARGM-DIS, have none.
ADJUNCT_ROLES = {
    **{"ARGM-CAU": "Cause", "ARGM-EXT": "Extent", "ARGM-LOC": "Location", "ARGM-MNR": "Manner"},
    **{"ARGM-PNC": "Purpose", "ARGM-PRP": "Purpose", "ARGM-TMP": "Time"},
}
_DIRECTIONS = {
    **dict.fromkeys(("from", "out", "off", "away"), "Source"),
    **dict.fromkeys(("to", "into", "onto", "toward", "towards", "home"), "Destination"),
}
_OTHER_DIRECTION = "Trajectory"  # VerbNet's name for the paper's Path

# A roleset's classes, and in each the thematic role of its arguments.
RolesetLinks = Mapping[str, Mapping[str, Mapping[str, str]]]


def cosine(a: Mapping[str, float], b: Mapping[str, float]) -> float:
    """Return the cosine of two sparse vectors."""
    product = sum(value * b.get(key, 0) for key, value in a.items())
    return product / math.hypot(*a.values()) / math.hypot(*b.values()) if product else 0.0


def role_name(role: str) -> str:
    """Spell a thematic role one way: the resources differ in case and in hyphens."""
    return role.strip(" ?").title().replace("Co_", "Co-")


def tally() -> dict[str, float]:
    return defaultdict(float)


@dataclass
class Positions:
    """How often each role is adjacent to the verb, and how often it is distant."""

    adjacent: dict[str, float] = field(default_factory=tally)
    distant: dict[str, float] = field(default_factory=tally)

    def add(self, arguments: Iterable[tuple[str, int]], verb: int, weight: float = 1) -> None:
        """Count one sentence's roles, given where each argument and the verb start."""
        placed = sorted(arguments, key=lambda argument: abs(argument[1] - verb))
        sides = set()
        for role, start in placed:
            (self.distant if (start < verb) in sides else self.adjacent)[role] += weight
            sides.add(start < verb)

    def renamed(self, names: Mapping[str, str]) -> Positions:
        """Turn frame elements into thematic roles. Those with no role are dropped."""
        result = Positions()
        for ours, theirs in ((self.adjacent, result.adjacent), (self.distant, result.distant)):
            for name in sorted(ours.keys() & names.keys()):
                theirs[names[name]] += ours[name]
        return result

    def __bool__(self) -> bool:
        return bool(self.adjacent)


def role_score(frame: Positions, verb_class: Positions) -> tuple[float, float, float]:
    """Return the score of the paper's step 2, and its cosines of adjacent and of distant roles."""
    adjacent, distant = (
        cosine(frame.adjacent, verb_class.adjacent),
        cosine(frame.distant, verb_class.distant),
    )
    return ADJACENT_WEIGHT * adjacent + DISTANT_WEIGHT * distant, adjacent, distant


def class_positions(
    instances: Iterable[Proposition], links: RolesetLinks, treebank: Treebank | None
) -> dict[str, Positions]:
    """Count the positions of each top-level class's roles, from the instances' pointers.

    An instance with no class of its own is divided equally among the classes of its roleset. The
    treebank is optional: it only tells which preposition an ARGM-DIR starts with.
    """
    trees = lru_cache(4)(treebank.trees) if treebank else None

    def direction(instance: Proposition, pointer: Pointer) -> str:
        word = pointer.label.removeprefix("ARGM-DIR").lstrip("-")
        if (
            trees
            and treebank
            and instance.file.endswith(".mrg")
            and instance.document in treebank.files
        ):
            for tree in trees(instance.document)[instance.sentence :][:1]:
                phrases = Phrases(tree)
                if tokens := phrases.pointed(*pointer.chain[0][0]):
                    word = phrases.forms[tokens.start].lower()
        return _DIRECTIONS.get(word, _OTHER_DIRECTION)

    def roles(instance: Proposition, numbered: Mapping[str, str]) -> Iterator[tuple[str, int]]:
        for pointer in instance.arguments:
            role = (
                pointer.thematic_role
                or numbered.get(pointer.function)
                or ADJUNCT_ROLES.get(pointer.label)
            )
            if not role and pointer.label.startswith("ARGM-DIR"):
                role = direction(instance, pointer)
            if role:
                yield role_name(role), pointer.chain[0][0][0]

    positions: dict[str, Positions] = defaultdict(Positions)
    for instance in instances:
        linked = links.get(instance.roleset, {})
        classes = [instance.verb_class] if instance.verb_class else list(linked)
        for name in classes:
            found = roles(instance, linked.get(name, {}))
            positions[top_class(name)].add(found, instance.terminal, 1 / len(classes))
    return dict(positions)


def lexicon_positions(verbnet: VerbNet) -> dict[str, Positions]:
    """Count roles in VerbNet's own syntactic frames, which cover classes that no corpus does."""
    positions: dict[str, Positions] = defaultdict(Positions)
    for number, verb_class in verbnet.classes.items():
        for frame in verb_class.all_frames():
            slots = list(enumerate(frame.slots))
            roles = [(role_name(value), n) for n, (kind, value) in slots if kind == "NP" and value]
            positions[number].add(roles, next((n for n, (kind, _) in slots if kind == "VERB"), 0))
    return dict(positions)
