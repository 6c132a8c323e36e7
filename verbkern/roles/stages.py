"""The two stages together: training them, and labelling with them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from verbkern import progress
from verbkern.blas import one_blas_thread
from verbkern.errors import VerbkernError
from verbkern.formats.arguments import Argument
from verbkern.garbage import collected_later
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning.encoding import Encoding
from verbkern.learning.nystrom import pick_landmarks
from verbkern.roles.classification import RoleClassifier
from verbkern.roles.clause import Clause, Gold
from verbkern.roles.identification import LEAST_CHANCE, LEAST_CHANCE_IN_TRAINING, Identifier
from verbkern.roles.likeness import Likeness
from verbkern.roles.menus import Menus
from verbkern.roles.spans import Labelled, without_overlaps

PREDICATES_AT_ONCE = 1_000


@dataclass(frozen=True)
class Stages:
    identifier: Identifier
    classifier: RoleClassifier
    relations: Sequence[str]  # those of the training parses

    @classmethod
    @collected_later()
    @one_blas_thread()
    def fitted(
        cls,
        predicates: Sequence[Clause],
        arguments: Sequence[Sequence[Argument]],
        menus: Menus,
        kernel: TreeKernel,
        landmarks: int,
        encoding: Encoding | None,
        seed: int,
    ) -> Stages:
        heads = are_heads(arguments)
        gold = {c: _gold(c, found, heads) for c, found in zip(predicates, arguments, strict=True)}
        rng = np.random.default_rng(seed)
        identifier = Identifier.fitted(gold, heads, rng)
        parts = progress.slices(len(predicates), PREDICATES_AT_ONCE, "Finding arguments")
        phrases = [
            phrase
            for part in parts
            for phrase in identifier.identify(predicates[part], LEAST_CHANCE_IN_TRAINING)
        ]
        chosen = pick_landmarks(len(phrases), landmarks, seed).tolist() if landmarks else []
        likeness = Likeness.fitted([phrases[number] for number in chosen], kernel, encoding)
        classifier = RoleClassifier.fitted(gold, phrases, menus, likeness, rng)
        return cls(identifier, classifier, sorted(_relations(predicates)))

    @collected_later()
    @one_blas_thread()
    def label(
        self, predicates: Sequence[Clause], spans: Sequence[Sequence[range]] | None
    ) -> list[list[Labelled]]:
        """Find each predicate's arguments or, if `spans` are given, only their roles."""
        self._check_scheme(predicates)
        menus = self.classifier.menus
        usable = {c for c in predicates if menus.offers(c.sense)}
        if spans is None:
            phrases = self.identifier.identify([c for c in predicates if c in usable], LEAST_CHANCE)
        else:
            given = zip(predicates, spans, strict=True)
            phrases = [(c, c.parse.span(each)) for c, own in given if c in usable for each in own]
        options: dict[Clause, list[Labelled]] = {clause: [] for clause in predicates}
        labelled = self.classifier.classify(phrases, are_arguments=spans is not None)
        for (clause, _), option in zip(phrases, labelled, strict=True):
            options[clause].append(option)
        return list(map(without_overlaps, options.values()) if spans is None else options.values())

    def _check_scheme(self, predicates: Sequence[Clause]) -> None:
        if len(theirs := _relations(predicates)) > 3 and theirs.isdisjoint(self.relations):
            raise VerbkernError(
                f"the model knows relations such as {', '.join(self.relations[:3])}, but these "
                f"parses have {', '.join(sorted(theirs)[:3])}; fit on the same kind of parse"
            )

    def with_encoder(self, name: str) -> Stages:
        if (encoding := self.classifier.likeness.encoding) is None:
            raise VerbkernError("this model was fitted with no encoder")
        likeness = replace(self.classifier.likeness, encoding=encoding.moved_to(name))
        return replace(self, classifier=replace(self.classifier, likeness=likeness))


def are_heads(arguments: Iterable[Iterable[Argument]]) -> bool:
    return all(len(piece) == 1 for found in arguments for each in found for piece in each.pieces)


def _gold(clause: Clause, arguments: Iterable[Argument], heads: bool) -> Gold:
    """Only some annotators take in a span's last full stop, so training does without it."""
    gold = {}
    for role, pieces in arguments:
        for piece in pieces:
            start, stop = clause.parse.trimmed(piece.start, piece.stop)
            gold[(piece.start, piece.stop) if heads or start == stop else (start, stop)] = role
    return gold


def _relations(predicates: Iterable[Clause]) -> set[str]:
    return set().union(*(clause.parse.sentence.relations for clause in predicates)) - {"root"}
