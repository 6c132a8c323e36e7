"""What a verb classifier has learned, and how it answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verbkern import progress
from verbkern.blas import one_blas_thread
from verbkern.errors import VerbkernError
from verbkern.formats.instances import lexical_unit
from verbkern.garbage import collected_later
from verbkern.learning import unseen
from verbkern.learning.calibration import Calibration
from verbkern.learning.held_out import Margins, winner
from verbkern.learning.inventory import Basis, Inventory
from verbkern.learning.support import SupportSet
from verbkern.learning.views import Views
from verbkern.syntax.sentence import Instance

_BATCH = 20_000


class Decision(NamedTuple):
    """An instance's class, what that rests on, and the candidates' margins and probabilities."""

    label: str
    basis: Basis
    margins: Mapping[str, float]
    probabilities: Mapping[str, float]

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label]


def verbs_of(instances: Sequence[Instance], units: bool) -> list[str]:
    """Return what decides each instance's candidates: its lemma, or its lexical unit."""
    return [lexical_unit(each) if units else each.lemma for each in instances]


@dataclass(frozen=True)
class Fitted:
    views: Views
    inventory: Inventory
    support: SupportSet
    sentences: Sequence[str]  # of the support examples
    prototypes: SupportSet | None  # for unseen verbs
    calibration: Calibration
    units: bool
    label_key: str
    needs_lemmas: bool  # it was trained on them, and would not know a verb by its form

    @collected_later()
    @one_blas_thread()
    def classify(self, instances: Sequence[Instance]) -> list[Decision]:
        for sentence in (each.sentence for each in instances if self.needs_lemmas):
            if not sentence.has_lemmas():
                cause = "it has no lemmas, which the model needs; fill LEMMA, or run a lemmatizer"
                raise VerbkernError(f"{sentence.origin}: {cause}")
        verbs, margins = verbs_of(instances, self.units), dict[int, Margins]()
        ambiguous = [n for n, verb in enumerate(verbs) if self.inventory.is_ambiguous(verb)]
        new = [
            n
            for n in ambiguous
            if self.prototypes and self.inventory.basis(verbs[n]) == Basis.UNSEEN_VERB
        ]
        trained = sorted(set(ambiguous) - set(new))
        with progress.task("Classifying", len(ambiguous)) as advance:
            for numbers, find in ((trained, self._svm_margins), (new, self._member_margins)):
                for first in range(0, len(numbers), _BATCH):
                    batch = numbers[first : first + _BATCH]
                    found = find([instances[n] for n in batch], [verbs[n] for n in batch])
                    margins.update(zip(batch, found, strict=True))
                    advance(len(batch))
        return [self._decide(verb, margins.get(number)) for number, verb in enumerate(verbs)]

    def _svm_margins(self, instances: Sequence[Instance], verbs: Sequence[str]) -> list[Margins]:
        examples = self.views.examples(instances, verbs)
        with progress.listening(None):
            return self.support.margins(examples, self.inventory.compatible(verbs))

    def _member_margins(self, instances: Sequence[Instance], verbs: Sequence[str]) -> list[Margins]:
        assert self.prototypes
        return [
            dict(
                zip(
                    each.candidates,
                    (each.utilities(unseen.WEIGHTS) / self.calibration.sharpness).tolist(),
                    strict=True,
                )
            )
            for each in unseen.choices(self.prototypes, self.inventory, instances, verbs)
        ]

    def _decide(self, verb: str, margins: Margins | None) -> Decision:
        basis, calibration = self.inventory.basis(verb), self.calibration
        label = winner(margins or {}, self.inventory.candidates(verb))
        if margins:
            return Decision(label, basis, margins, calibration.probabilities(margins, label))
        reach = (
            calibration.sole_reach if basis == Basis.ONLY_CANDIDATE else calibration.unknown_reach
        )
        return Decision(label, basis, {}, {label: reach})
