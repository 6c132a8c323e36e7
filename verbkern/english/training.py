"""Training the English model from parsed examples.

The joint weights and the confidences must be learned from text that the classifiers have not seen.
So the classifiers are first trained without some documents, and then again on all of them.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from itertools import groupby

from verbkern import progress
from verbkern.english.classifiers import fit_classifier, sense_counts
from verbkern.english.corpora import Corpus
from verbkern.english.examples import Example
from verbkern.english.model import universal_clauses
from verbkern.english.senses import SenseModel
from verbkern.formats.targets import VERB_CLASS
from verbkern.kernels.tree import TreeKernel
from verbkern.lexicons.unified import INVENTORIES, UnifiedLexicon
from verbkern.roles.clause import Clause
from verbkern.verbs.predicates import PredicateFinder

# The shares of each corpus's documents that are held out. The labellers are trained only once, so
# they give up fewer, which are among the same ones.
_HELD_OUT = {Corpus.EWT: 0.25, Corpus.FULL_TEXT: 0.25, Corpus.SEMCOR: 0.05}
_HELD_OUT_FOR_ROLES = 0.08


def _is_held_out(example: Example, most: float = 1.0) -> bool:
    return example.place < min(_HELD_OUT.get(example.corpus, 0), most)


def _without_class(example: Example) -> Example:
    """Hide a third of the verbs' classes, to learn how to treat the verbs that have no labels."""
    if example.corpus != Corpus.EWT or zlib.crc32(example.instance.lemma.encode()) % 3:
        return example
    return example._replace(senses={k: v for k, v in example.senses.items() if k != VERB_CLASS})


def sense_model(
    examples: Sequence[Example],
    lexicon: UnifiedLexicon,
    kernel: TreeKernel,
    encoder: str | None,
    weights: dict[str, float],
) -> SenseModel:
    """Train a classifier for each inventory that the lexicon has."""
    keys = [key for key in INVENTORIES if lexicon.senses(key)]
    classifiers = {
        key: fit_classifier(key, examples, lexicon, kernel, encoder)
        for key in progress.track(keys, "Training the inventories", len(keys))
    }
    counts = {key: sense_counts(each, examples, lexicon) for key, each in classifiers.items()}
    return SenseModel(lexicon, classifiers, counts, weights)


def as_found(examples: Sequence[Example], senses: SenseModel) -> tuple[list[Clause], list[Example]]:
    """Find the examples' predicates as in raw text, and return those that are found."""
    finder, found, kept = PredicateFinder(senses.classifiers.values(), "all"), [], []
    for _, group in groupby(examples, lambda each: id(each.parsed)):
        own = list(group)
        predicates = {each.target: each for each in finder.find(own[0].parsed)}
        kept += (own := [each for each in own if each.instance.target in predicates])
        found += [predicates[each.instance.target] for each in own]
    return universal_clauses(found), kept
