"""Evidence from FrameNet's own sentences: word vectors, and a VerbNet classifier's answers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from verbkern.importing.framenet import covered_tokens, tokenize
from verbkern.learning.verb_classifier import VerbClassifier
from verbkern.lexical.lsa import learn_lsa
from verbkern.lexical.vectors import WordVectors
from verbkern.mapping.evidence import Votes
from verbkern.mapping.sources import Lexicons
from verbkern.mapping.valence import verb_name
from verbkern.resources.framenet import AnnotatedSentence, Annotation
from verbkern.resources.lexicon import lexicon_of
from verbkern.resources.parser import Parser
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance, with_lemmas

_SENTENCES_A_VERB = 12


def _words_and_target(
    sentence: AnnotatedSentence, annotation: Annotation
) -> tuple[list[str], range]:
    tokens = tokenize(sentence)
    words = [sentence.text[token.start : token.stop] for token in tokens]
    return words, covered_tokens(annotation.target[0], tokens) if annotation.target else range(0)


def framenet_vectors(lexicons: Lexicons) -> WordVectors:
    """Learn LSA with no tagger: each target stands as its lemma, among plain words."""

    def texts() -> Iterator[list[str]]:
        for sentence in lexicons.sentences:
            for annotation in sentence.annotations:
                words, target = _words_and_target(sentence, annotation)
                if target:
                    words[target.start] = f"{verb_name(annotation.unit.words)}::v"
                    yield [word.lower() for word in words]

    return learn_lsa(texts(), dimensions=100)


def classifier_votes(lexicons: Lexicons, classifier: VerbClassifier, parser: Parser) -> Votes:
    """Classify a sample of the sentences of each verb that has several classes."""
    trained = classifier.inventory_.class_counts
    lexicon_of(lexicons.verbnet).check_labels(name for name in trained.elements() if name != NONE)
    samples: dict[tuple[str, str], list[tuple[list[str], int, str]]] = defaultdict(list)
    for sentence in lexicons.sentences:
        for annotation in sentence.annotations:
            verb, lemma = verb_name(annotation.unit.words), annotation.unit.lemma
            if len(lexicons.classes_of.get(verb, ())) > 1 and classifier.inventory_.is_ambiguous(
                lemma
            ):
                words, target = _words_and_target(sentence, annotation)
                if target:
                    samples[annotation.unit.frame, verb].append((words, target.start, lemma))
    # FrameNet sorts sentences by construction, so the sample is spread over them all.
    chosen = [
        (key, each)
        for key, found in samples.items()
        for each in found[:: -(-len(found) // _SENTENCES_A_VERB)]
    ]
    parsed = parser.parse((words for _, (words, _, _) in chosen), len(chosen))
    instances = [
        Instance(with_lemmas(sentence, {target: lemma}), target)
        for sentence, (_, (_, target, lemma)) in zip(parsed, chosen, strict=True)
    ]
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (key, _), decision in zip(chosen, classifier.classify(instances), strict=True):
        margins = {n: m for n, m in decision.margins.items() if n in lexicons.classes_of[key[1]]}
        if margins:
            votes[key][max(margins, key=margins.__getitem__)] += 1
    return {
        key: {n: count / (each.total() + 1) for n, count in each.items()}
        for key, each in votes.items()
    }
