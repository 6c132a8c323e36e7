"""Write a classifier's answers into sentences."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from verbkern.formats.conllu_writer import format_sentence
from verbkern.formats.instances import marked_instances
from verbkern.learning.inventory import Basis
from verbkern.learning.verb_classifier import VerbClassifier
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.sentence import Instance, Sentence


def find_verbs(sentences: Iterable[Any]) -> list[Instance]:
    """Return an instance for every verb that is not an auxiliary, in sentences or spaCy Docs."""
    return as_instances(sentences)


def annotate(
    model: VerbClassifier, sentences: Sequence[Sentence], label: str | None = None
) -> Iterator[str]:
    """Yield CoNLL-U blocks with the marked targets labelled or, if none is marked, every verb.

    An answer that no SVM of the verb's own examples gave says why, as in `FrameBasis=unknown-verb`.
    """
    key = label or model.label_key_
    instances = marked_instances(sentences, key) or find_verbs(sentences)
    marks: dict[int, dict[int, dict[str, str | None]]] = defaultdict(dict)
    for instance, decision in zip(instances, model.classify(instances), strict=True):
        basis = None if decision.basis == Basis.SVM else decision.basis
        marks[id(instance.sentence)][instance.target] = {key: decision.label, f"{key}Basis": basis}
    return (format_sentence(sentence, marks.get(id(sentence))) for sentence in sentences)
