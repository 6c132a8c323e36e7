"""Ranking the candidate classes of a verb that is in the lexicon but not in the training data.

A class scores well if the verb's arguments resemble those in the class's training sentences, and if
the verb's word vector resembles those of the class's other verbs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from verbkern.kernels.tree import TreeKernel
from verbkern.storage.archive import Positive, Weight
from verbkern.svm.solvers import DecisionFunction
from verbkern.svm.support import SupportSet
from verbkern.syntax.arguments import argument_tree
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance
from verbkern.syntax.tree import Tree
from verbkern.verbs.inventory import Inventory

_PROTOTYPES = 40  # the most examples that are kept of one class


class UnseenSettings(NamedTuple):
    """The weights of the two parts of a score, and how each part is estimated.

    The weights were fitted on whole verbs held out of the FrameNet 1.5 and EWT training data.
    """

    context_weight: Weight = 21.0
    members_weight: Weight = 7.0
    prior_count: Positive = 5.0  # a class with this many examples gets half the context weight
    nearest_members: Annotated[int, msgspec.Meta(ge=1, le=10**6)] = 3


class UnseenScore(NamedTuple):
    """The two parts of a class's score."""

    context: float  # how near the verb's arguments are to those in the class's examples
    members: float  # how near the verb's vector is to those of the class's other verbs


class UnseenRanker(NamedTuple):
    """Scores classes for unseen verbs, with a nearest-centroid classifier on argument trees.

    `prototypes` holds a sample of each class's trees. A class's decision function is the mean
    kernel value with its sample, less half the squared length of the sample's centroid.
    """

    prototypes: SupportSet
    settings: UnseenSettings

    @classmethod
    def fitted(
        cls,
        kernel: TreeKernel,
        inventory: Inventory,
        instances: Sequence[Instance],
        labels: np.ndarray,
    ) -> UnseenRanker:
        members: dict[str, list[int]] = {name: [] for name in inventory.of_unseen_verbs()}
        for number, label in enumerate(labels):
            members.get(label, []).append(number)
        trees: list[Tree] = []
        spans, settings = {}, UnseenSettings()
        for name, found in sorted(members.items()):
            sample = [_tree(instances[n]) for n in found[:: len(found) // _PROTOTYPES + 1]]
            spans[name] = np.arange(len(trees), len(trees) + len(sample))
            trees += sample
        indexed = kernel._index(kernel._trees(trees), kernel.normalize)
        # A centroid's squared length is estimated from pairs of distinct trees. Including each
        # tree's kernel with itself would inflate it for small classes, and lower their scores.
        grams = {name: indexed.take(span).gram() for name, span in spans.items()}
        totals = {name: float(gram.sum() - gram.trace()) for name, gram in grams.items()}
        pairs = {name: len(span) * (len(span) - 1) for name, span in spans.items()}
        usual = sum(totals.values()) / max(sum(pairs.values()), 1)
        prior_pairs, means = settings.prior_count**2, {}
        for name, span in spans.items():
            length = (totals[name] + prior_pairs * usual) / (pairs[name] + prior_pairs)
            weights = np.full(len(span), 1 / max(len(span), 1))
            means[name] = DecisionFunction(span, weights, -length / 2)
        return cls(SupportSet(kernel, trees, means), settings)

    def scores(
        self, inventory: Inventory, instances: Sequence[Instance], verbs: Sequence[str]
    ) -> list[dict[str, UnseenScore]]:
        """Return the score of each candidate of each instance, as log-odds."""
        wanted, members, settings = inventory.compatible(verbs), defaultdict(list), self.settings
        for verb, counts in inventory.counts.items():
            for name in (wanted.keys() & counts.keys()) - {NONE}:
                members[name].append(verb)
        similarity = {
            (verb, name): self._member_similarity(verb, members[name])
            for verb in set(verbs)
            for name in inventory.candidates(verb)
        }

        def scored(verb: str, nearness: Mapping[str, float]) -> dict[str, UnseenScore]:
            sizes = {name: len(self.prototypes.functions[name].support) for name in nearness}
            trust = {name: size / (size + settings.prior_count) for name, size in sizes.items()}
            mean = sum(nearness[name] * trust[name] for name in trust) / (sum(trust.values()) or 1)
            return {
                name: UnseenScore(
                    settings.context_weight * trust[name] * (nearness[name] - mean),
                    settings.members_weight * similarity[verb, name],
                )
                for name in inventory.candidates(verb)
            }

        return list(
            map(scored, verbs, self.prototypes.margins(list(map(_tree, instances)), wanted))
        )

    def _member_similarity(self, verb: str, members: Sequence[str]) -> float:
        """Return the verb's mean cosine with the few members that are most like it."""
        vectors = self.prototypes.kernel.vectors
        lemmas = (each.rpartition(".")[0] or each for each in (verb, *members))
        own, *rows = (vectors.find(f"{lemma}::v") for lemma in lemmas)
        others = [row for row in rows if row is not None and row != own]
        if own is None or not others:
            return 0.0
        unit = vectors.unit_rows(np.array([own, *others]))
        return float(np.sort(unit[1:] @ unit[0])[-self.settings.nearest_members :].mean())


def _tree(instance: Instance) -> Tree:
    return argument_tree(instance.sentence, instance.target)[0]
