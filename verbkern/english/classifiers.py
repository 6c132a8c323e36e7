"""Training a tree-kernel classifier for each inventory, on every label that bears on it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from verbkern.english.corpora import Corpus
from verbkern.english.examples import Example
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS, lexical_unit
from verbkern.kernels.tree import TreeKernel
from verbkern.lexicons.unified import UnifiedLexicon
from verbkern.syntax.labels import NONE
from verbkern.syntax.multiword import entry_name
from verbkern.verbs.classifier import VerbClassifier
from verbkern.verbs.data import labelled
from verbkern.verbs.predicates import PredicateFinder

# The most examples of one sense of one word from one corpus. An SVM's time grows with their square.
_MOST_EXAMPLES = {VERB_CLASS: 100, FRAME: 200, ROLESET: 400}
_MOST_CLASS_LABELS = 400
# A class that comes through a link is a guess, so it weighs less than an annotator's. It is not
# used at all where annotators have labelled the roleset, or else the verb, this often.
_LINKED_WEIGHT, _ENOUGH_LABELS = 0.3, 3
_TREE_SHARE = 0.3  # beside an encoder
# How often each entry has each sense, by entry and sense.
# Under BY_ROLESET, the classes are counted by roleset and not by entry.
BY_ROLESET, SKIPPED = "by roleset", "skipped"
Counts = dict[str, dict[str, float]]


def fit_classifier(
    key: str,
    examples: Sequence[Example],
    lexicon: UnifiedLexicon,
    kernel: TreeKernel,
    encoder: str | None,
) -> VerbClassifier:
    """Train one inventory's classifier. It is not calibrated, as the joint model does that."""
    groups: dict[tuple[str, str, Corpus, float], list[Example]] = defaultdict(list)
    for example, label, weight in _labels(key, examples, lexicon):
        groups[lexical_unit(example.instance), label, example.corpus, weight].append(example)
    instances, labels, weights = [], [], []
    for (_, label, _, weight), own in groups.items():
        is_annotated_class = key == VERB_CLASS and weight == 1
        most = min(_MOST_CLASS_LABELS if is_annotated_class else _MOST_EXAMPLES[key], len(own))
        instances += [replace(own[n * len(own) // most].instance, key=key) for n in range(most)]
        labels += [label] * most
        weights += [weight] * most
    classifier = VerbClassifier(
        lexicon=lexicon.candidates(key),
        units=True,
        none_rule="attested",
        encoder=encoder,
        tree_share=_TREE_SHARE if encoder else None,
    )
    return classifier._fit(labelled(instances, labels, weights), kernel, calibrated=False)


def _labels(
    key: str, examples: Sequence[Example], lexicon: UnifiedLexicon
) -> Iterator[tuple[Example, str, float]]:
    """Yield each example that has one label in an inventory, with that label and its weight."""
    if key != VERB_CLASS:
        yield from ((each, each.senses[key][0], 1.0) for each in examples if key in each.senses)
        return
    annotated = [each for each in examples if _is_annotated(key, each)]
    counts = Counter(name for e in annotated for name in (e.instance.lemma, *e.senses[ROLESET]))
    for example in examples:
        # Annotators were given some rolesets of a verb, so its others still need their links.
        (name,) = example.senses.get(ROLESET, [example.instance.lemma])
        if _is_annotated(key, example):
            yield example, example.senses[key][0], 1.0
        elif counts[name] < _ENOUGH_LABELS:
            classes = _linked_classes(example, lexicon)
            yield from [(example, classes[0], _LINKED_WEIGHT)] if len(classes) == 1 else ()


def _is_annotated(key: str, example: Example) -> bool:
    """Tell whether an annotator gave an example of running text its sense in this inventory."""
    return key in example.senses and example.corpus in (Corpus.EWT, Corpus.FULL_TEXT)


def _linked_classes(example: Example, lexicon: UnifiedLexicon) -> Sequence[str]:
    """Return the classes of a verb that its WordNet sense, its roleset or its frame leads to."""
    verb, _, pos = lexical_unit(example.instance).rpartition(".")
    if VERB_CLASS in example.senses or pos != "v":
        return example.senses.get(VERB_CLASS, ())
    if FRAME in example.senses:
        (frame,) = example.senses[FRAME]
        own = lexicon.classes_of(verb)
        return [name for name in own if frame in lexicon.linked(VERB_CLASS, name, FRAME, verb)]
    (roleset,) = example.senses[ROLESET]
    if "_" in roleset:
        verb = entry_name(roleset.rpartition(".")[0])
    return [
        n
        for n in lexicon.linked(ROLESET, roleset, VERB_CLASS, verb)
        if n in lexicon.classes_of(verb)
    ]


def sense_counts(
    classifier: VerbClassifier, examples: Sequence[Example], lexicon: UnifiedLexicon
) -> dict[str, Counts]:
    """Count senses in running text: those that were `annotated`, and classes through links."""
    key = classifier.label_key_
    counts: dict[str, Counts] = {"annotated": {}, Corpus.SEMCOR: {}, Corpus.EWT: {}}
    for example in examples:
        found = {"annotated": example.senses[key]} if _is_annotated(key, example) else {}
        if key == VERB_CLASS and example.corpus in counts:
            unlabelled = {ROLESET: example.senses[ROLESET]} if ROLESET in example.senses else None
            linked = _linked_classes(example._replace(senses=unlabelled or example.senses), lexicon)
            found[example.corpus] = tuple(linked)
        for kind, labels in found.items():
            own = counts[kind].setdefault(classifier.entries_.key(example.instance), {})
            for label in labels:
                own[label] = own.get(label, 0) + 1 / len(labels)
        if key == VERB_CLASS and _is_annotated(key, example):
            own = counts.setdefault(BY_ROLESET, {}).setdefault(example.senses[ROLESET][0], {})
            own[example.senses[key][0]] = own.get(example.senses[key][0], 0.0) + 1
    if key == FRAME:
        counts[SKIPPED] = _skipped(classifier, examples)
    return {str(kind): own for kind, own in counts.items() if own}


def _skipped(classifier: VerbClassifier, examples: Sequence[Example]) -> Counts:
    """Count the verbs of FrameNet's full text that its annotators gave no frame."""
    finder, skipped = PredicateFinder([classifier]), Counter[str]()
    full_text = (each for each in examples if each.corpus == Corpus.FULL_TEXT)
    for _, group in groupby(full_text, lambda each: id(each.parsed)):
        own = {each.instance.target: each.parsed for each in group}
        found = (each for each in finder.find(own[min(own)]) if each.target not in own)
        skipped.update(map(classifier.entries_.key, found))
    return {entry: {NONE: float(count)} for entry, count in sorted(skipped.items())}
