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
    """A verb's frame or class, its probability, and its `Basis` or else "mapping"."""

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


class Translator(Protocol):
    """What `annotate` needs of a `LinkTable`: a frame's class, or a class's frame."""

    def other_key(self, class_counts: Counter[str]) -> str: ...

    def other_label(self, key: str, label: str, verb: str) -> str: ...


def find_verbs(sentences: Iterable[Any]) -> list[Instance]:
    """Find every verb that is not an auxiliary.

    Parameters
    ----------
    sentences : iterable
        Parsed sentences, or spaCy's documents and spans.

    Returns
    -------
    list of Instance
        One instance for each verb, in the order of the text.

    Examples
    --------
    >>> sentences = list(vk.read_sentences("train.conllu"))
    >>> [each.lemma for each in vk.find_verbs(sentences[:1])]
    ['order', 'repay']
    """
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
    """Classify the verbs of some sentences, and write the answers into CoNLL-U.

    The verbs are those that have the label key in their MISC column or, if none has it, all verbs.
    An answer reads ``Frame=Request|FrameConfidence=0.93``. One that no SVM gave also says what it
    rests on, as in ``FrameBasis=unknown-verb``.

    Parameters
    ----------
    model : VerbClassifier
        The fitted classifier.
    sentences : sequence of Sentence
        The parsed sentences.
    label : str, optional
        The MISC key to read and write. The default is the one that the model was fitted on.
    mapping : LinkTable, optional
        Also write each frame's VerbNet class, or each class's frame.
    min_confidence : float, default=0.0
        Write the label ``_`` where the answer is less probable than this.

    Returns
    -------
    iterator of str
        The CoNLL-U text of each sentence.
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
