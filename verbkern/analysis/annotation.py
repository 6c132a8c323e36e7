"""Write a classifier's answers into sentences."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from verbkern.formats.conllu import format_sentence
from verbkern.formats.targets import marked_instances
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.sentence import Instance, Sentence
from verbkern.syntax.tags import EMPTY
from verbkern.verbs.classifier import VerbClassifier
from verbkern.verbs.predicates import PredicateFinder
from verbkern.verbs.reading import Answer

LEMMA = "Lemma"  # This MISC key holds a predicate's lemma, where the LEMMA column has another.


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


def targets(
    models: Sequence[VerbClassifier],
    sentences: Sequence[Sentence],
    key: str,
    predicates: str = "verbs",
) -> list[tuple[int, Instance]]:
    """Return the marked targets or, if none is marked, every predicate.

    Each comes with the number of its sentence, from 1.
    """
    marked = [marked_instances([sentence], key) for sentence in sentences]
    found = marked if any(marked) else map(PredicateFinder(models, predicates).find, sentences)
    return [(number, each) for number, own in enumerate(found, 1) for each in own]


def annotate(
    model: VerbClassifier,
    sentences: Sequence[Sentence],
    label: str | None = None,
    mapping: Translator | None = None,
    min_confidence: float = 0.0,
    predicates: str = "verbs",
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
    predicates : {"verbs", "all"}, default="verbs"
        What to label if nothing is marked, as in `Analyzer`.

    Returns
    -------
    iterator of str
        The CoNLL-U text of each sentence.
    """
    key = label or model.label_key_
    other = mapping.other_key(model.inventory_.class_counts) if mapping else key
    numbered = targets([model], sentences, key, predicates)
    decisions = model.classify([instance for _, instance in numbered])
    marks: dict[int, dict[int, dict[str, str | None]]] = defaultdict(dict)
    for (number, instance), decision in zip(numbered, decisions, strict=True):
        is_sure = decision.confidence >= min_confidence
        found = Answer.of(decision).marks(key) | ({} if is_sure else {key: EMPTY})
        lemma, _ = model._entry(instance, decision.label)
        if mapping:
            found[other] = mapping.other_label(other, decision.label, lemma) if is_sure else EMPTY
        is_new = lemma != sentences[number - 1].lemma(instance.target)
        marks[number][instance.target] = found | {LEMMA: lemma if is_new else None}
    return (
        format_sentence(sentence, marks.get(number), sent_id=str(number))
        for number, sentence in enumerate(sentences, 1)
    )
