"""The two stages of role labelling: argument identification, and role classification."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from verbkern import progress
from verbkern.errors import VerbkernError
from verbkern.formats.targets import Argument
from verbkern.kernels.tree import TreeKernel
from verbkern.roles.clause import Clause, Gold, Phrase, candidates
from verbkern.roles.decoding import Choices, decode, repeatable_roles
from verbkern.roles.features import DenseFeatures, Vocabulary, role_features, shape_features
from verbkern.roles.network import NO_ROLE, Inputs, Network, RoleInventory, train_network
from verbkern.roles.spans import RoleSpan, Thresholds
from verbkern.runtime import gc_paused, one_blas_thread
from verbkern.svm.nystrom import pick_landmarks
from verbkern.syntax.labels import NONE
from verbkern.syntax.relations import IN_EVERY_SCHEME, UNIVERSAL, without_subtype
from verbkern.vectors.contexts import Encoding

# Identification uses the same network as classification, with "argument" as the only role.
IS_ARGUMENT = RoleInventory({NONE: ["argument"]})
_IDENTIFIER_WIDTH = 32
# Identification trains on at most this many predicates. It has few lexical features, so more data
# does not help it.
_MOST_PREDICATES = 20_000
# A dependency path is searched only if at least this share of the words it reaches are arguments.
_LEAST_YIELD = 0.03
# This is lower than `Thresholds.candidate`, so that classification is trained on more non-arguments
# than it meets in prediction.
LEAST_CHANCE_IN_TRAINING = 0.05

_PHRASES_AT_ONCE = 10_000
# A batch this small has few senses, and so few roles need to be scored for it.
_CASES_AT_ONCE = 128

PREDICATES_AT_ONCE = 1_000


class Size(NamedTuple):
    """What decides the size of the networks."""

    least_count: int = 2  # how often a feature's value must occur to get weights of its own
    width: int = 128  # of classification's hidden layer


@dataclass(frozen=True)
class Identifier:
    """The first stage, which picks the candidate phrases that may be arguments."""

    heads: bool  # whether an argument is just its head word, and not a span
    paths: frozenset[str]  # the dependency paths from a predicate along which to seek arguments
    vocabulary: Vocabulary
    network: Network

    @classmethod
    def fitted(
        cls,
        gold: Mapping[Clause, Gold],
        weights: Mapping[Clause, float],
        heads: bool,
        size: Size,
        rng: np.random.Generator,
    ) -> Identifier:
        sample = list(gold)[:: len(gold) // _MOST_PREDICATES + 1]
        paths = _fruitful_paths({clause: gold[clause] for clause in sample}, heads)
        if not (phrases := _candidates(sample, heads, paths)):
            raise VerbkernError("no argument is a phrase near its predicate; roles need parses")
        vocabulary, features = Vocabulary.learn(
            (shape_features(*each) for each in phrases), size.least_count
        )
        answers = np.array([span[:2] in gold[clause] for clause, span in phrases], int)
        shape, own = (len(vocabulary), _IDENTIFIER_WIDTH), _phrase_weights(phrases, weights)
        network = train_network(_cases(features), answers, IS_ARGUMENT, *shape, rng, own)
        return cls(heads, paths, vocabulary, network)

    def identify(self, clauses: Sequence[Clause], least_chance: float) -> list[Phrase]:
        """Return the candidates whose probability of being an argument is high enough."""
        phrases = _candidates(clauses, self.heads, self.paths)
        cases = _cases(self.vocabulary.number([shape_features(*each) for each in phrases]))
        _, chances = self.network.best_roles(cases, IS_ARGUMENT, len(phrases))
        return [
            phrases[number] for number in np.flatnonzero(chances[:, 0] >= least_chance).tolist()
        ]


def _phrase_weights(phrases: Sequence[Phrase], weights: Mapping[Clause, float]) -> np.ndarray:
    return np.array([weights[clause] for clause, _ in phrases], np.float32)


def _fruitful_paths(gold: Mapping[Clause, Gold], heads: bool) -> frozenset[str]:
    """Return the dependency paths that lead to an argument often enough in training."""
    tried, found = Counter[str](), Counter[str]()
    for clause, roles in gold.items():
        spans = candidates(clause, heads)
        tried.update(map(clause.path, {span.head for span in spans}))
        found.update(clause.path(span.head) for span in spans if span[:2] in roles)
    return frozenset(path for path, count in found.items() if count >= _LEAST_YIELD * tried[path])


def _candidates(clauses: Sequence[Clause], heads: bool, paths: frozenset[str]) -> list[Phrase]:
    return [(clause, span) for clause in clauses for span in candidates(clause, heads, paths)]


def _cases(features: np.ndarray) -> Inputs:
    count = len(features)
    sense = np.full(count, IS_ARGUMENT.rows[NONE])
    return Inputs(features, np.empty((count, 0), np.float32), sense, np.zeros(count, bool))


@dataclass(frozen=True)
class RoleClassifier:
    """The second stage, which gives each phrase a role of its predicate's sense, or none."""

    inventory: RoleInventory
    vocabulary: Vocabulary
    dense_features: DenseFeatures
    network: Network

    @classmethod
    def fitted(
        cls,
        gold: Mapping[Clause, Gold],
        weights: Mapping[Clause, float],
        identified: Sequence[Phrase],
        inventory: RoleInventory,
        dense_features: DenseFeatures,
        size: Size,
        rng: np.random.Generator,
    ) -> RoleClassifier:
        """Train on the phrases that identification keeps, and on the arguments that it misses.

        A missed one is marked as a known argument. It then teaches which role it has, but not
        whether such a span is an argument.
        """
        kept = {(clause, span[:2]) for clause, span in identified}
        phrases = list(identified) + [
            (clause, clause.parse.span(range(*bounds)))
            for clause, roles in gold.items()
            for bounds in roles
            if (clause, bounds) not in kept
        ]
        vocabulary, features = Vocabulary.learn(
            (role_features(*each) for each in phrases), size.least_count
        )
        dense = np.empty((len(phrases), dense_features.width), np.float16)
        for part in progress.slices(len(phrases), _PHRASES_AT_ONCE, "Comparing phrases"):
            dense[part] = dense_features.of(phrases[part])
        answers = [
            inventory.option(clause.sense, role)
            if (role := gold[clause].get(span[:2]))
            else NO_ROLE
            for clause, span in phrases
        ]
        was_missed = np.arange(len(phrases)) >= len(identified)
        cases = Inputs(features, dense, _sense_rows(inventory, phrases), was_missed)
        shape, own = (len(vocabulary), size.width), _phrase_weights(phrases, weights)
        network = train_network(cases, np.array(answers), inventory, *shape, rng, own)
        return cls(inventory, vocabulary, dense_features, network)

    def classify(self, phrases: Sequence[Phrase], are_arguments: bool) -> list[Choices]:
        """Return each phrase with its likeliest role, and with its second likeliest."""
        if not phrases:
            return []
        cases = Inputs(
            self.vocabulary.number([role_features(*each) for each in phrases]),
            self.dense_features.of(phrases),
            _sense_rows(self.inventory, phrases),
            np.full(len(phrases), are_arguments),
        )
        options, chances = self.network.best_roles(cases, self.inventory, _CASES_AT_ONCE)
        names = self.inventory.names
        return [
            Choices(*(RoleSpan(names[n], *span[:2], p) for n, p in zip(own, odds, strict=True)))
            for (_, span), own, odds in zip(
                phrases, options.tolist(), chances.tolist(), strict=True
            )
        ]


def _sense_rows(inventory: RoleInventory, phrases: Sequence[Phrase]) -> np.ndarray:
    return np.array([inventory.rows[clause.sense] for clause, _ in phrases])


@dataclass(frozen=True)
class Stages:
    """Both fitted stages, with the thresholds that turn their probabilities into arguments."""

    identifier: Identifier
    classifier: RoleClassifier
    relations: frozenset[str]  # the dependency relations of the training parses
    thresholds: Thresholds
    repeatable: frozenset[str]  # the roles that a predicate may give more than once

    @classmethod
    @gc_paused()
    @one_blas_thread()
    def fitted(
        cls,
        predicates: Sequence[Clause],
        arguments: Sequence[Sequence[Argument]],
        sample_weight: np.ndarray,
        inventory: RoleInventory,
        kernel: TreeKernel,
        landmarks: int,
        encoding: Encoding | None,
        seed: int,
        size: Size,
    ) -> Stages:
        heads = are_heads(arguments)
        gold = {c: _gold(c, found, heads) for c, found in zip(predicates, arguments, strict=True)}
        rng = np.random.default_rng(seed)
        weights = dict(zip(predicates, sample_weight / sample_weight.mean(), strict=True))
        identifier = Identifier.fitted(gold, weights, heads, size, rng)
        parts = progress.slices(len(predicates), PREDICATES_AT_ONCE, "Finding arguments")
        phrases = [
            phrase
            for part in parts
            for phrase in identifier.identify(predicates[part], LEAST_CHANCE_IN_TRAINING)
        ]
        chosen = pick_landmarks(len(phrases), landmarks, seed).tolist() if landmarks else []
        dense_features = DenseFeatures.fitted(
            [phrases[number] for number in chosen], kernel, encoding
        )
        classifier = RoleClassifier.fitted(
            gold, weights, phrases, inventory, dense_features, size, rng
        )
        relations = frozenset(_relations(predicates))
        return cls(identifier, classifier, relations, Thresholds(), repeatable_roles(arguments))

    def label(
        self, predicates: Sequence[Clause], spans: Sequence[Sequence[range]] | None
    ) -> list[list[RoleSpan]]:
        """Find each predicate's arguments or, if `spans` are given, only their roles."""
        options = self.options(predicates, spans)
        if spans is not None:
            return [[each.first for each in own] for own in options]
        return list(map(self.decode, predicates, options))

    def decode(self, clause: Clause, options: Iterable[Choices]) -> list[RoleSpan]:
        """Choose the arguments that make most sense together."""
        return decode(clause, options, self.thresholds, self.repeatable, self.identifier.heads)

    @gc_paused()
    @one_blas_thread()
    def options(
        self, predicates: Sequence[Clause], spans: Sequence[Sequence[range]] | None = None
    ) -> list[list[Choices]]:
        """Give each predicate's likely phrases, or else `spans`, their likeliest roles."""
        self._check_scheme(predicates)
        inventory = self.classifier.inventory
        usable = {c for c in predicates if inventory.offers(c.sense)}
        if spans is None:
            asked = [clause for clause in predicates if clause in usable]
            phrases = self.identifier.identify(asked, self.thresholds.candidate)
        else:
            given = zip(predicates, spans, strict=True)
            phrases = [(c, c.parse.span(each)) for c, own in given if c in usable for each in own]
        options: dict[Clause, list[Choices]] = {clause: [] for clause in predicates}
        labelled = self.classifier.classify(phrases, are_arguments=spans is not None)
        for (clause, _), option in zip(phrases, labelled, strict=True):
            options[clause].append(option)
        return list(options.values())

    def _check_scheme(self, predicates: Sequence[Clause]) -> None:
        """Refuse parses in which most words have relations of a scheme that the model never saw."""
        bases = {without_subtype(name) for name in self.relations}
        if len(bases & UNIVERSAL) > len(bases) / 2:
            bases |= UNIVERSAL
        counts = _relations(predicates)
        for name in IN_EVERY_SCHEME:
            del counts[name]
        foreign = Counter({n: c for n, c in counts.items() if without_subtype(n) not in bases})
        if foreign.total() > counts.total() / 2:
            ours, theirs = (", ".join(sorted(each)[:3]) for each in (self.relations, foreign))
            raise VerbkernError(
                f"the model knows relations such as {ours}, but these parses have {theirs}; "
                "fit on the same kind of parse"
            )

    def with_encoder(self, name: str) -> Stages:
        if (encoding := self.classifier.dense_features.encoding) is None:
            raise VerbkernError("this model was fitted with no encoder")
        dense_features = replace(self.classifier.dense_features, encoding=encoding.moved_to(name))
        return replace(self, classifier=replace(self.classifier, dense_features=dense_features))


def are_heads(arguments: Iterable[Iterable[Argument]]) -> bool:
    """Tell whether every argument is marked by single words, as in CoNLL-2009."""
    return all(len(piece) == 1 for found in arguments for each in found for piece in each.pieces)


def _gold(clause: Clause, arguments: Iterable[Argument], heads: bool) -> Gold:
    """Return a predicate's roles by the bounds of their spans, without punctuation at the ends.

    Annotators differ on whether a span includes a final full stop, so training ignores it.
    """
    gold = {}
    for role, pieces in arguments:
        for piece in pieces:
            start, stop = clause.parse.trimmed(piece.start, piece.stop)
            gold[(piece.start, piece.stop) if heads or start == stop else (start, stop)] = role
    return gold


def _relations(predicates: Iterable[Clause]) -> Counter[str]:
    parses = {clause.parse for clause in predicates}
    counts = Counter(chain.from_iterable(parse.sentence.relations for parse in parses))
    del counts["root"]
    return counts
