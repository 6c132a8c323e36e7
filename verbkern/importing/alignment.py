"""Put SemLink's instances on the Penn Treebank's terminals."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from verbkern.resources.propbank import Proposition


def align(
    instances: Iterable[Proposition], propbank: Iterable[Proposition], left_out: Counter[str]
) -> Iterator[Proposition]:
    """Yield the instances with pointers that hold for `.mrg` trees.

    Those that name `.parse` files count OntoNotes' terminals, which differ. Each takes the place
    and the pointers of PropBank's instance with the same sentence, lemma and order.
    """
    groups: dict[tuple[str, int, str], tuple[list[Proposition], list[Proposition]]]
    groups = defaultdict(lambda: ([], []))
    for side, propositions in enumerate((instances, propbank)):
        for each in propositions:
            groups[each.document, each.sentence, each.lemma][side].append(each)
    for ours, theirs in groups.values():
        direct = [each for each in ours if each.file.endswith(".mrg")]
        shifted = [each for each in ours if not each.file.endswith(".mrg")]
        free = [each for each in theirs if all(each.terminal != d.terminal for d in direct)]
        matched = list(_matched(shifted, free))
        left_out["PropBank has no such verb in the sentence"] += len(shifted) - len(matched)
        yield from direct + matched


def _matched(
    shifted: Sequence[Proposition], places: Sequence[Proposition]
) -> Iterator[Proposition]:
    """Pair the two by least squared distance, which keeps their order."""
    if not shifted or not places:
        return
    distance = np.subtract.outer([a.terminal for a in shifted], [b.terminal for b in places])
    for ours, theirs in zip(*linear_sum_assignment(distance**2), strict=True):
        instance, place = shifted[ours], places[theirs]
        roles = {pointer.function: pointer.thematic_role for pointer in instance.arguments}
        pointers = [
            each._replace(thematic_role=roles.get(each.function)) for each in place.arguments
        ]
        yield instance._replace(terminal=place.terminal, arguments=pointers)
