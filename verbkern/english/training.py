"""Training the English model from parsed examples.

The joint weights and the confidences must be learned from text that the classifiers have not seen.
So the classifiers are first trained without some documents, and then again on all of them.
"""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress, groupby
from typing import Any

import numpy as np

from verbkern import progress
from verbkern.english.classifiers import fit_classifier, sense_counts
from verbkern.english.corpora import Corpus
from verbkern.english.examples import Example, universal_clauses
from verbkern.english.model import EnglishModel
from verbkern.english.roles import LABELLED, Encoded, RoleModel, tagger_case
from verbkern.english.senses import SenseModel
from verbkern.english.tagger import Tagger
from verbkern.errors import VerbkernError
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS, lexical_unit
from verbkern.kernels.tree import TreeKernel
from verbkern.lexicons.unified import INVENTORIES, UnifiedLexicon
from verbkern.roles.clause import Clause
from verbkern.roles.senses import RoleLexicon, Senses
from verbkern.roles.stages import Size, Stages
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance
from verbkern.vectors.contexts import Encoding, caching_on_disk
from verbkern.vectors.lsa import learn_lsa
from verbkern.verbs.base import default_kernel
from verbkern.verbs.predicates import PredicateFinder
from verbkern.verbs.reading import Answer

# The shares of each corpus's documents that are held out. The labellers are trained only once, so
# they give up fewer, which are among the same ones.
_HELD_OUT = {Corpus.EWT: 0.25, Corpus.FULL_TEXT: 0.25, Corpus.SEMCOR: 0.05}
_HELD_OUT_FOR_ROLES = {Corpus.EWT: 0.05, Corpus.FULL_TEXT: 0.12}
_LEAST_DOCUMENTS = 20  # A corpus that has fewer is too small to give up any.
# Examples were chosen to illustrate a sense, so they say less of what running text is like.
_WEIGHTS = {Corpus.EWT: 1.0, Corpus.FULL_TEXT: 2.0, Corpus.EXEMPLARS: 1.0, Corpus.EXAMPLES: 0.5}
# This share of PropBank's predicates is trained with no roleset, for verbs that it does not list.
_HIDDEN_SENSES = 0.1
_LANDMARKS = 200
_SIZE = Size(least_count=4, width=64)  # Larger networks would fill most of the model's file.
# The tagger is slow to train, so it takes all running text, but few examples of each verb's sense.
_TAGGED_EXAMPLES = {FRAME: 8, ROLESET: 1}
# A step takes a name and a function. It returns the function's result, perhaps from an earlier run.
Step = Callable[[str, Callable[[], Any]], Any]


@dataclass
class Training:
    """The steps from examples to an English model."""

    examples: Sequence[Example]
    lexicon: UnifiedLexicon
    encoder: str | None
    n_jobs: int
    step: Step

    @caching_on_disk()
    def model(self, sources: Sequence[str]) -> EnglishModel:
        """Run every step."""
        keys = [key for key in LABELLED if self.lexicon.senses(key)]
        stages = {key: self.step(f"{key} roles", partial(self._stages, key)) for key in keys}
        tagger = self.step("tagger", lambda: self._tagger(stages)) if self.encoder else None
        weights, held_out = self.step("joint weights", self._joint_weights)
        roles = RoleModel(self.lexicon, stages, {}, tagger)
        instances, answers, numbers = held_out
        calibration = roles.fitted_calibration(
            universal_clauses(instances),
            answers,
            [self.examples[number] for number in numbers],
            self._encoded(instances, ()),
        )
        senses = self._senses(self.examples, weights)
        return EnglishModel._of(
            senses, replace(roles, calibration=calibration), self._encoding, sources
        )

    @cached_property
    def _kernel(self) -> TreeKernel:
        sentences = {id(each.parsed): each.parsed for each in self.examples}.values()
        return default_kernel(self.step("word vectors", lambda: learn_lsa(sentences)), self.n_jobs)

    @cached_property
    def _encoding(self) -> Encoding | None:
        sample = [each.instance for each in self.examples[:100]]
        return Encoding.fitted(self.encoder, sample) if self.encoder else None

    def _encoded(self, instances: Sequence[Instance], cached: Sequence[Instance]) -> Encoded:
        sentences = (tuple(each.sentence.forms) for each in instances)
        return self._encoding.word_vectors(sentences, cached) if self._encoding else {}

    @cached_property
    def _large_corpora(self) -> set[Corpus]:
        documents = Counter(corpus for corpus, _ in {(e.corpus, e.place) for e in self.examples})
        return {corpus for corpus, count in documents.items() if count >= _LEAST_DOCUMENTS}

    def _is_held_out(self, example: Example, shares: dict[Corpus, float] = _HELD_OUT) -> bool:
        return example.corpus in self._large_corpora and example.place < shares.get(
            example.corpus, 0
        )

    def _senses(self, examples: Sequence[Example], weights: dict[str, float]) -> SenseModel:
        """Train a classifier for each inventory that the lexicon has."""
        keys = [key for key in INVENTORIES if self.lexicon.senses(key)]
        classifiers = {
            key: fit_classifier(key, examples, self.lexicon, self._kernel, self.encoder)
            for key in progress.track(keys, "Training the inventories", len(keys))
        }
        counts = {key: sense_counts(c, examples, self.lexicon) for key, c in classifiers.items()}
        return SenseModel(self.lexicon, classifiers, counts, weights)

    def _joint_weights(
        self,
    ) -> tuple[dict[str, float], tuple[list[Instance], list[dict[str, Answer]], list[int]]]:
        """Fit the weights. Also return the predicates that the labellers will be calibrated on.

        Those come with their senses from classifiers that have not seen them, and their numbers.
        """
        held_out = [n for n, each in enumerate(self.examples) if self._is_held_out(each)]
        rest = [each for each in self.examples if not self._is_held_out(each)]
        senses = self._senses(list(map(_without_class, rest)) if held_out else rest, {})
        finder, found = PredicateFinder(senses.classifiers.values(), "all"), dict[int, Instance]()
        for _, group in groupby(held_out, lambda number: id(self.examples[number].parsed)):
            targets = {self.examples[number].instance.target: number for number in group}
            predicates = finder.find(self.examples[min(targets.values())].parsed)
            found |= {targets[each.target]: each for each in predicates if each.target in targets}
        examples, clauses = [self.examples[n] for n in found], universal_clauses([*found.values()])
        with progress.task("Joining the inventories"):
            senses.weights = senses.fitted_weights(clauses, [each.senses for each in examples])
        chosen = [
            each.arguments is not None and self._is_held_out(each, _HELD_OUT_FOR_ROLES)
            for each in examples
        ]
        answers = [each.senses for each in senses.readings(list(compress(clauses, chosen)))]
        instances, numbers = [*compress(found.values(), chosen)], [*compress(found, chosen)]
        return senses.weights, (instances, answers, numbers)

    def _with_roles(self, key: str) -> list[Example]:
        return [
            each
            for each in self.examples
            if key in each.senses and each.arguments is not None
            if not self._is_held_out(each, _HELD_OUT_FOR_ROLES)
        ]

    def _stages(self, key: str) -> Stages:
        """Train the labeller of one inventory's roles."""
        examples = self._with_roles(key)
        if not any(arguments := [each.arguments or [] for each in examples]):
            raise VerbkernError(f"{self.lexicon.releases[key]} has no sentence with roles to learn")
        listed = {name: list(each.roles) for name, each in self.lexicon.senses(key).items()}
        senses = (each.senses[key][0] for each in examples)
        inventory = Senses(key, None).inventory(senses, arguments, RoleLexicon({}, listed))
        data = _clauses(key, examples), arguments, np.array([_WEIGHTS[e.corpus] for e in examples])
        return Stages.fitted(*data, inventory, self._kernel, _LANDMARKS, None, 0, _SIZE)

    def _tagger(self, stages: dict[str, Stages]) -> Tagger:
        """Train the tagger, and cache on the way what the classifiers need of its sentences."""
        chosen, seen = dict[str, list[Example]](), Counter[tuple[str, str]]()
        for key in stages:
            for each in self._with_roles(key):
                seen[own := (lexical_unit(each.instance), each.senses[key][0])] += 1
                is_wanted = own[0].endswith(".v") and seen[own] <= _TAGGED_EXAMPLES[key]
                if is_wanted or each.corpus in _HELD_OUT:
                    chosen.setdefault(key, []).append(each)
        pairs = [(key, each) for key, own in chosen.items() for each in own]
        listed = {key: self.lexicon.candidates(key) for key in chosen}
        ambiguous = [
            e.instance for k, e in pairs if listed[k].get(lexical_unit(e.instance), [])[1:]
        ]
        encoded = self._encoded([each.instance for _, each in pairs], ambiguous)
        cases = [tagger_case(c, k, encoded) for k, own in chosen.items() for c in _clauses(k, own)]
        inventories = {key: each.classifier.inventory for key, each in stages.items()}
        return Tagger.fitted(inventories, cases, [each.arguments or [] for _, each in pairs])


def _clauses(key: str, examples: Sequence[Example]) -> list[Clause]:
    """Return the clauses for training a labeller, with their senses and genres."""
    clauses = universal_clauses([each.instance for each in examples])
    is_hidden = np.random.default_rng(0).random(len(clauses)) < _HIDDEN_SENSES * (key == ROLESET)
    for clause, example, hide in zip(clauses, examples, is_hidden, strict=True):
        clause.sense = NONE if hide else example.senses[key][0]
        clause.genre = clause.genre if example.corpus in _HELD_OUT else "example"
    return clauses


def _without_class(example: Example) -> Example:
    """Hide a third of the verbs' classes, to learn how to treat the verbs that have no labels."""
    if example.corpus != Corpus.EWT or zlib.crc32(example.instance.lemma.encode()) % 3:
        return example
    return example._replace(senses={k: v for k, v in example.senses.items() if k != VERB_CLASS})
