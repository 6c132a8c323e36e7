"""Stage 2, role classification: each phrase gets one of its sense's roles, or is rejected."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from verbkern import progress
from verbkern.roles.clause import Clause, Gold, Phrase
from verbkern.roles.features import role_features
from verbkern.roles.likeness import Likeness
from verbkern.roles.menus import NO_ROLE, Menus
from verbkern.roles.network import Cases, Network, train_network
from verbkern.roles.spans import Labelled
from verbkern.roles.vocabulary import Vocabulary

_WIDTH = 128
_PHRASES_AT_ONCE = 10_000
_CASES_AT_ONCE = 128  # few enough that their senses offer few roles between them


@dataclass(frozen=True)
class RoleClassifier:
    menus: Menus
    vocabulary: Vocabulary
    likeness: Likeness
    network: Network

    @classmethod
    def fitted(
        cls,
        gold: Mapping[Clause, Gold],
        identified: Sequence[Phrase],
        menus: Menus,
        likeness: Likeness,
        rng: np.random.Generator,
    ) -> RoleClassifier:
        """Train on what stage 1 keeps. The arguments that it misses teach roles, but not bounds."""
        kept = {(clause, span[:2]) for clause, span in identified}
        phrases = list(identified) + [
            (clause, clause.parse.span(range(*bounds)))
            for clause, roles in gold.items()
            for bounds in roles
            if (clause, bounds) not in kept
        ]
        vocabulary, features = Vocabulary.learn(role_features(*each) for each in phrases)
        dense = np.empty((len(phrases), likeness.width), np.float16)
        for part in progress.slices(len(phrases), _PHRASES_AT_ONCE, "Comparing phrases"):
            dense[part] = likeness.of(phrases[part])
        answers = [
            menus.option(clause.sense, role) if (role := gold[clause].get(span[:2])) else NO_ROLE
            for clause, span in phrases
        ]
        was_missed = np.arange(len(phrases)) >= len(identified)
        cases = Cases(features, dense, _menu_rows(menus, phrases), was_missed)
        network = train_network(cases, np.array(answers), menus, len(vocabulary), _WIDTH, rng)
        return cls(menus, vocabulary, likeness, network)

    def classify(self, phrases: Sequence[Phrase], are_arguments: bool) -> list[Labelled]:
        """Return each phrase's likeliest role."""
        if not phrases:
            return []
        cases = Cases(
            self.vocabulary.number([role_features(*each) for each in phrases]),
            self.likeness.of(phrases),
            _menu_rows(self.menus, phrases),
            np.full(len(phrases), are_arguments),
        )
        options, chances = self.network.best_roles(cases, self.menus, _CASES_AT_ONCE)
        return [
            Labelled(self.menus.names[option], span.start, span.stop, chance)
            for (_, span), option, chance in zip(phrases, options, chances.tolist(), strict=True)
        ]


def _menu_rows(menus: Menus, phrases: Sequence[Phrase]) -> np.ndarray:
    return np.array([menus.rows[clause.sense] for clause, _ in phrases])
