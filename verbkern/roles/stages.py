"""The two stages together, and the choice of spans that do not overlap."""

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
from verbkern.roles.classification import Labelled, RoleClassifier
from verbkern.roles.clause import Clause, Gold, clauses
from verbkern.roles.identification import Identifier
from verbkern.roles.likeness import Likeness
from verbkern.roles.menus import NO_SENSE, Menus
from verbkern.syntax.sentence import Instance

_PREDICATES_AT_ONCE = 1_000
# F1 is best served by answers of under even odds. A role that is already taken needs more.
_LEAST_CONFIDENCE, _LEAST_TO_REPEAT = 0.3, 0.5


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
        heads = all(len(p) == 1 for found in arguments for each in found for p in each.pieces)
        gold = {c: _gold(c, found, heads) for c, found in zip(predicates, arguments, strict=True)}
        rng = np.random.default_rng(seed)
        identifier = Identifier.fitted(gold, heads, rng)
        parts = progress.slices(len(predicates), _PREDICATES_AT_ONCE, "Finding arguments")
        phrases = [phrase for part in parts for phrase in identifier.identify(predicates[part])]
        chosen = pick_landmarks(len(phrases), landmarks, seed).tolist() if landmarks else []
        likeness = Likeness.fitted([phrases[number] for number in chosen], kernel, encoding)
        classifier = RoleClassifier.fitted(gold, phrases, menus, likeness, rng)
        return cls(identifier, classifier, sorted(_relations(predicates)))

    @collected_later()
    @one_blas_thread()
    def label(
        self,
        instances: Sequence[Instance],
        senses: Sequence[str],
        spans: Sequence[Sequence[range]] | None,
    ) -> list[list[Labelled]]:
        found: list[list[Labelled]] = []
        for part in progress.slices(len(instances), _PREDICATES_AT_ONCE, "Labelling roles"):
            predicates = list(clauses(instances[part], senses[part]))
            self._check_scheme(predicates)
            if spans is None:
                menus = self.classifier.menus
                phrases = self.identifier.identify([c for c in predicates if menus.offers(c.sense)])
            else:
                given = zip(predicates, spans[part], strict=True)
                phrases = [(c, c.parse.span(each)) for c, own in given for each in own]
            options: dict[Clause, list[Labelled]] = {clause: [] for clause in predicates}
            labelled = self.classifier.classify(phrases, spans is not None)
            for (clause, _), option in zip(phrases, labelled, strict=True):
                options[clause] += [option] * bool(option.role)
            found += map(_without_overlaps, options.values()) if spans is None else options.values()
        return found

    def _check_scheme(self, predicates: Sequence[Clause]) -> None:
        if len(theirs := _relations(predicates)) > 3 and theirs.isdisjoint(self.relations):
            raise VerbkernError(
                f"the model knows relations such as {', '.join(self.relations[:3])}, but these "
                f"parses have {', '.join(sorted(theirs)[:3])}; fit on the same kind of parse"
            )

    def as_phrases(
        self, instances: Sequence[Instance], found: Sequence[list[Labelled]]
    ) -> Sequence[list[Labelled]]:
        """Widen the heads that some models mark to their phrases, which still do not overlap."""
        if not self.identifier.heads:
            return found
        return list(map(_widened, clauses(instances, [NO_SENSE] * len(instances)), found))

    def with_encoder(self, name: str) -> Stages:
        if (encoding := self.classifier.likeness.encoding) is None:
            raise VerbkernError("this model was fitted with no encoder")
        likeness = replace(self.classifier.likeness, encoding=encoding.moved_to(name))
        return replace(self, classifier=replace(self.classifier, likeness=likeness))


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


def _without_overlaps(options: Iterable[Labelled]) -> list[Labelled]:
    """Take the surest spans first."""
    taken: list[Labelled] = []
    for option in sorted(options, key=lambda each: -each.confidence):
        is_repeat = any(each.role == option.role for each in taken)
        if option.confidence >= (_LEAST_TO_REPEAT if is_repeat else _LEAST_CONFIDENCE) and all(
            each.stop <= option.start or option.stop <= each.start for each in taken
        ):
            taken.append(option)
    return sorted(taken, key=lambda each: each.start)


def _widened(clause: Clause, heads: list[Labelled]) -> list[Labelled]:
    """A phrase that holds a later head, as a noun's holds its clause, ends before that one's."""
    phrases, floor = [clause.phrase(each.start) for each in heads], 0
    widened = []
    for number, (each, (start, stop)) in enumerate(zip(heads, phrases, strict=True)):
        if number + 1 < len(heads):
            following = phrases[number + 1][0]
            stop = min(stop, following if following >= each.stop else heads[number + 1].start)
        start, stop = clause.parse.trimmed(max(start, floor), stop)
        widened.append(each._replace(start=min(start, each.start), stop=max(stop, each.stop)))
        floor = widened[-1].stop
    return widened
