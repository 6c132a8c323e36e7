"""Write a classifier's answers into sentences."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from verbkern.formats.conllu import format_sentence
from verbkern.formats.targets import marked_instances
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.sentence import Instance, Sentence
from verbkern.syntax.tags import EMPTY
from verbkern.verbs.classifier import Decision, VerbClassifier
from verbkern.verbs.inventory import Basis


class Answer(NamedTuple):
    label: str
    confidence: float
    basis: str

    @classmethod
    def of(cls, decision: Decision) -> Answer:
        return cls(decision.label, decision.confidence, str(decision.basis))

    def marks(self, key: str) -> dict[str, str | None]:
        """Return the MISC items of an answer. One that no SVM gave says why."""
        basis = None if self.basis == Basis.SVM else self.basis
        return {key: self.label, f"{key}Confidence": f"{self.confidence:.2f}", f"{key}Basis": basis}


class Translator(Protocol):
    """Gives a frame's class, or a class's frame. `LinkTable` is one."""

    def other_key(self, class_counts: Counter[str]) -> str: ...

    def other_label(self, key: str, label: str, verb: str) -> str: ...


def find_verbs(sentences: Iterable[Any]) -> list[Instance]:
    """Return an instance for every verb that is not an auxiliary, in sentences or spaCy Docs."""
    return as_instances(sentences)


def targets(sentences: Sequence[Sentence], key: str) -> list[Instance]:
    """Return the marked targets or, if none is marked, every verb."""
    return marked_instances(sentences, key) or find_verbs(sentences)


def annotate(
    model: VerbClassifier,
    sentences: Sequence[Sentence],
    label: str | None = None,
    mapping: Translator | None = None,
    min_confidence: float = 0.0,
) -> Iterator[str]:
    """Yield CoNLL-U blocks with the targets labelled, as in `Frame=Request|FrameConfidence=0.93`.

    An answer that no SVM gave says why, as in `FrameBasis=unknown-verb`. Under `min_confidence`
    the label is `_`. A `mapping` adds the other lexicon's label.
    """
    key = label or model.label_key_
    other = mapping.other_key(model.inventory_.class_counts) if mapping else key
    instances = targets(sentences, key)
    marks: dict[int, dict[int, dict[str, str | None]]] = defaultdict(dict)
    for instance, decision in zip(instances, model.classify(instances), strict=True):
        is_sure = decision.confidence >= min_confidence
        found = Answer.of(decision).marks(key) | ({} if is_sure else {key: EMPTY})
        if mapping:
            found[other] = (
                mapping.other_label(other, decision.label, instance.lemma) if is_sure else EMPTY
            )
        marks[id(instance.sentence)][instance.target] = found
    return (
        format_sentence(sentence, marks.get(id(sentence)), sent_id=str(number))
        for number, sentence in enumerate(sentences, 1)
    )
