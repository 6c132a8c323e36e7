"""What the classifiers make of one predicate: its entry, and its sense in each inventory."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from verbkern.syntax.sentence import Instance
from verbkern.verbs.classifier import Decision, VerbClassifier
from verbkern.verbs.inventory import Basis


class Answer(NamedTuple):
    """A verb's sense, its probability, and its `Basis` or else "mapping" or "joint"."""

    label: str
    confidence: float
    basis: str

    @classmethod
    def of(cls, decision: Decision) -> Answer:
        return cls(decision.label, decision.confidence, str(decision.basis))

    def marks(self, key: str) -> dict[str, str | None]:
        """Return the answer as MISC items. The basis is written only if it is not an SVM."""
        basis = None if self.basis == Basis.SVM else self.basis
        return {key: self.label, f"{key}Confidence": f"{self.confidence:.2f}", f"{key}Basis": basis}


class Reading(NamedTuple):
    """A predicate's lemma and tokens, which are several in a multiword entry, and its senses."""

    lemma: str
    tokens: tuple[int, ...]
    senses: dict[str, Answer]

    @classmethod
    def of(
        cls,
        instance: Instance,
        senses: dict[str, Answer],
        classifiers: Mapping[str, VerbClassifier],
    ) -> Reading:
        """Take the longest of the entries that gave a predicate its senses."""
        entries = (own._entry(instance, senses[key].label) for key, own in classifiers.items())
        alone = instance.lemma, (instance.target,)
        return cls(*max((alone, *entries), key=lambda entry: len(entry[1])), senses)
