"""Ranking the classes of a verb that has no training examples, by their other members."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning.choices import Choice
from verbkern.learning.inventory import Inventory
from verbkern.learning.support import SupportSet
from verbkern.learning.svm import Machine
from verbkern.lexical.vectors import WordVectors
from verbkern.syntax.enriched import argument_tree
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance
from verbkern.syntax.tree import Tree

_PROTOTYPES = 40
_DOUBT = 5  # a class with this many examples is believed half
# Fitted on whole verbs held out of the FrameNet 1.5 and EWT training data.
WEIGHTS = {"context": 21.0, "members": 7.0}


def _tree(instance: Instance) -> Tree:
    return argument_tree(instance.sentence, instance.target)[0]


def prototypes(
    kernel: TreeKernel, inventory: Inventory, instances: Sequence[Instance], labels: np.ndarray
) -> SupportSet:
    """Keep a sample of each class of an unseen verb, as machines that find the nearest mean."""
    members: dict[str, list[int]] = {name: [] for name in inventory.of_unseen_verbs()}
    for number, label in enumerate(labels):
        members.get(label, []).append(number)
    trees: list[Tree] = []
    spans = {}
    for name, found in sorted(members.items()):
        sample = [_tree(instances[number]) for number in found[:: len(found) // _PROTOTYPES + 1]]
        spans[name] = np.arange(len(trees), len(trees) + len(sample))
        trees += sample
    indexed = kernel.index_forest(kernel.forest(trees))
    # A mean's squared length is estimated from distinct pairs, or a small class would seem remote.
    grams = {name: indexed.take(span).gram() for name, span in spans.items()}
    totals = {name: float(gram.sum() - gram.trace()) for name, gram in grams.items()}
    pairs = {name: len(span) * (len(span) - 1) for name, span in spans.items()}
    usual, machines = sum(totals.values()) / max(sum(pairs.values()), 1), {}
    for name, span in spans.items():
        length = (totals[name] + _DOUBT**2 * usual) / (pairs[name] + _DOUBT**2)
        machines[name] = Machine(span, np.full(len(span), 1 / max(len(span), 1)), -length / 2)
    return SupportSet(kernel, trees, machines)


def _member_similarity(verb: str, members: Sequence[str], vectors: WordVectors) -> float:
    """Return the verb's mean cosine with the three members that are most like it."""
    own, *rows = (
        vectors.find(f"{each.rpartition('.')[0] or each}::v") for each in (verb, *members)
    )
    others = [row for row in rows if row is not None and row != own]
    if own is None or not others:
        return 0.0
    unit = vectors.unit_rows(np.array([own, *others]))
    return float(np.sort(unit[1:] @ unit[0])[-3:].mean())


def choices(
    sample: SupportSet, inventory: Inventory, instances: Sequence[Instance], verbs: Sequence[str]
) -> list[Choice]:
    assert isinstance(sample.kernel, TreeKernel) and sample.kernel.vectors is not None
    wanted, members = inventory.compatible(verbs), defaultdict(list)
    for verb, counts in inventory.counts.items():
        for name in (wanted.keys() & counts.keys()) - {NONE}:
            members[name].append(verb)
    similarity = {
        (verb, name): _member_similarity(verb, members[name], sample.kernel.vectors)
        for verb in set(verbs)
        for name in inventory.candidates(verb)
    }

    def features(verb: str, nearness: Mapping[str, float]) -> dict[str, dict[str, float]]:
        sizes = {name: len(sample.machines[name].support) for name in nearness}
        belief = {name: size / (size + _DOUBT) for name, size in sizes.items()}
        mean = sum(nearness[name] * belief[name] for name in belief) / (sum(belief.values()) or 1)
        return {
            name: {
                "context": belief[name] * (nearness[name] - mean),
                "members": similarity[verb, name],
            }
            for name in inventory.candidates(verb)
        }

    found = sample.margins(list(map(_tree, instances)), wanted)
    return [
        Choice.of(features(verb, nearness)) for verb, nearness in zip(verbs, found, strict=True)
    ]
