"""Stage 1, argument identification: of a predicate's dozens of candidates, a few are kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.roles.candidates import candidates
from verbkern.roles.clause import Clause, Gold, Phrase
from verbkern.roles.features import shape_features
from verbkern.roles.menus import Menus
from verbkern.roles.network import Cases, Network, train_network
from verbkern.roles.vocabulary import Vocabulary
from verbkern.syntax.labels import NONE

YES_OR_NO = Menus({NONE: ["argument"]})
_WIDTH = 32
_MOST_PREDICATES = 20_000  # more gain nothing, since this stage sees few words
_LEAST_YIELD = 0.03  # the share of a path's ends that are arguments
# Stage 2 has more to go on, and rejects the rest. It learns from more rejects than it then sees.
LEAST_CHANCE, LEAST_CHANCE_IN_TRAINING = 0.1, 0.05


@dataclass(frozen=True)
class Identifier:
    heads: bool  # an argument is its head word, and not a span
    paths: frozenset[str]  # from a predicate to a phrase that is worth a look
    vocabulary: Vocabulary
    network: Network

    @classmethod
    def fitted(
        cls, gold: Mapping[Clause, Gold], heads: bool, rng: np.random.Generator
    ) -> Identifier:
        sample = list(gold)[:: len(gold) // _MOST_PREDICATES + 1]
        paths = _fruitful_paths({clause: gold[clause] for clause in sample}, heads)
        if not (phrases := _candidates(sample, heads, paths)):
            raise VerbkernError("no argument is a phrase near its predicate; roles need parses")
        vocabulary, features = Vocabulary.learn(shape_features(*each) for each in phrases)
        answers = np.array([span[:2] in gold[clause] for clause, span in phrases], int)
        network = train_network(_cases(features), answers, YES_OR_NO, len(vocabulary), _WIDTH, rng)
        return cls(heads, paths, vocabulary, network)

    def identify(self, clauses: Sequence[Clause], least_chance: float) -> list[Phrase]:
        phrases = _candidates(clauses, self.heads, self.paths)
        cases = _cases(self.vocabulary.number([shape_features(*each) for each in phrases]))
        _, chances = self.network.best_roles(cases, YES_OR_NO, len(phrases))
        return [phrases[number] for number in np.flatnonzero(chances >= least_chance).tolist()]


def _fruitful_paths(gold: Mapping[Clause, Gold], heads: bool) -> frozenset[str]:
    tried, found = Counter[str](), Counter[str]()
    for clause, roles in gold.items():
        spans = candidates(clause, heads)
        tried.update(map(clause.path, {span.head for span in spans}))
        found.update(clause.path(span.head) for span in spans if span[:2] in roles)
    return frozenset(path for path, count in found.items() if count >= _LEAST_YIELD * tried[path])


def _candidates(clauses: Sequence[Clause], heads: bool, paths: frozenset[str]) -> list[Phrase]:
    return [(clause, span) for clause in clauses for span in candidates(clause, heads, paths)]


def _cases(features: np.ndarray) -> Cases:
    count = len(features)
    menu = np.full(count, YES_OR_NO.rows[NONE])
    return Cases(features, np.empty((count, 0), np.float32), menu, np.zeros(count, bool))
