"""Choosing a predicate's class, frame and roleset together.

Each inventory's SVMs give a margin to each candidate. A log-linear model then scores every triple
of candidates, from those margins, how common each sense is, and whether the lexicons link them.
Each inventory has the further candidate `none`, for when the right sense is not listed. The weights
are fitted on raw text that the SVMs have not seen, so the probabilities are calibrated.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from verbkern.english.alternations import Phrase, best_fit, syntactic_phrases
from verbkern.english.classifiers import BY_ROLESET, SKIPPED, Counts
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS
from verbkern.lexicons.unified import INVENTORIES, UnifiedLexicon
from verbkern.roles.clause import Clause
from verbkern.syntax.labels import NONE
from verbkern.syntax.polarity import modal_at
from verbkern.verbs.classifier import VerbClassifier
from verbkern.verbs.inventory import Basis
from verbkern.verbs.predicates import TRANSPARENT_PREFIXES
from verbkern.verbs.reading import Answer, Reading
from verbkern.verbs.views import Built

# The basis of a sense that its SVMs did not rank first.
JOINT = "joint"
_PAIRS = list(combinations(range(len(INVENTORIES)), 2))
_WELL_LABELLED = 5  # With this many labels in running text, an entry has weights of its own kind.
_LEAST_MARGIN = -1.5
# Annotators depart from the links more often than a reader of one analysis would accept. So these
# are added in choosing the triple, though not in its probability.
_AGREEMENT = {
    f"{ROLESET} and {VERB_CLASS}, linked, taken": 1.0,
    f"{ROLESET} and {FRAME}, linked, taken": 0.7,
}
# A verb whose senses are listed is labelled at least this often, and a listed frame then has about
# these odds against `none`.
_USUALLY_LABELLED, _ODDS_OF_LISTED = 0.1, 10
# These rolesets are of auxiliaries, as in "going to", which have no class.
AUXILIARIES = frozenset({"be.03", "do.01", "get.03", "go.04", "have.01", "have.02"})
_SHRINKAGE = 0.5
_MOST_CACHED = 2**14
Features = dict[str, float]
Entries = tuple[str, ...]  # a predicate's entry in each inventory, such as give_up.v, or else ""


class _Evidence(NamedTuple):
    """What one predicate's sentence says: for each inventory, features of each candidate."""

    entries: Entries
    features: list[list[Features]]
    leaders: list[str]  # the candidate that each inventory's SVMs rank first


class SenseModel:
    """The classifiers of the inventories, and the weights that join them."""

    def __init__(
        self,
        lexicon: UnifiedLexicon,
        classifiers: Mapping[str, VerbClassifier],
        counts: Mapping[str, Mapping[str, Counts]],
        weights: Mapping[str, float],
    ) -> None:
        self.lexicon, self.classifiers = lexicon, classifiers
        self.counts, self.weights = counts, weights
        self._prior = lru_cache(_MOST_CACHED)(self._prior_scores)
        self._fit = lru_cache(_MOST_CACHED)(self._syntactic_fit)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return SenseModel, (self.lexicon, self.classifiers, self.counts, self.weights)

    def readings(self, clauses: Sequence[Clause]) -> list[Reading]:
        """Return each predicate's likeliest triple, with each sense's own probability."""
        found = []
        for clause, (entries, features, leaders) in zip(
            clauses, self._evidence(clauses), strict=True
        ):
            prior, agreement = self._prior(entries)
            scores = prior + sum(np.ix_(*map(self._scores, features)))
            best = np.unravel_index((scores + agreement).argmax(), scores.shape)
            odds = np.exp(scores - scores.max())
            total, own = odds.sum(), {}
            for axis, key in enumerate(INVENTORIES):
                if classifier := self.classifiers.get(key):
                    label = self._candidates(key, entries[axis])[best[axis]]
                    basis = classifier.inventory_.basis(entries[axis])
                    own[key] = Answer(
                        label,
                        float(odds.take(best[axis], axis).sum() / total),
                        str(basis) if label == leaders[axis] else JOINT,
                    )
            if VERB_CLASS in own and (roleset := own.get(ROLESET)) and roleset.label in AUXILIARIES:
                own[VERB_CLASS] = Answer(NONE, roleset.confidence, JOINT)
            found.append(Reading.of(clause.instance, own, self.classifiers))
        return found

    def _scores(self, features: Sequence[Features]) -> list[float]:
        weight = self.weights.get
        return [sum(weight(name, 0.0) * value for name, value in f.items()) for f in features]

    def _prior_scores(self, entries: Entries) -> tuple[np.ndarray, np.ndarray]:
        """Score every triple by what does not depend on the sentence, and by `_AGREEMENT`."""
        keyed = zip(INVENTORIES, entries, strict=True)
        singles = [self._scores(self._sense_features(*own)) for own in keyed]
        singles[INVENTORIES.index(FRAME)][-1] += self._unlisted(entries[INVENTORIES.index(FRAME)])
        scores = sum(np.ix_(*singles), np.zeros(list(map(len, singles))))
        agreement = np.zeros_like(scores)
        for pair in _PAIRS:
            shape = [size if axis in pair else 1 for axis, size in enumerate(scores.shape)]
            features = self._link_features(entries, *pair)
            scores += np.reshape(self._scores(features), shape)
            agreement += np.reshape([sum(_AGREEMENT.get(n, 0) for n in f) for f in features], shape)

        return scores, agreement

    def _unlisted(self, entry: str) -> float:
        """Return the log-odds that a verb's usual frame is missing, by how often it was skipped.

        No label shows this, as annotators only mark what FrameNet lists. Its one frame for "be",
        for instance, is that of an actor's part.
        """
        counts = self.counts.get(FRAME, {})
        labelled, skipped = (
            sum(counts.get(n, {}).get(entry, {}).values()) for n in ("annotated", SKIPPED)
        )
        listed = min((labelled + 2) / (labelled + skipped + 2) / _USUALLY_LABELLED, 1)
        return math.log1p(_ODDS_OF_LISTED * (1 - listed) / listed)

    def _candidates(self, key: str, entry: str) -> list[str]:
        own = self.classifiers[key].inventory_.candidates(entry) if entry else ()
        return [*(name for name in own if name != NONE), NONE]

    def _kind(self, key: str, entry: str) -> str:
        """Name the group of entries that share weights, by how well they are labelled."""
        labels = sum(self.counts[key].get("annotated", {}).get(entry, {}).values())
        return f"{key} {'well' if labels >= _WELL_LABELLED else 'little'} labelled"

    def _evidence(self, clauses: Sequence[Clause]) -> list[_Evidence]:
        instances, columns, built = [each.instance for each in clauses], [], Built()
        is_modal = [modal_at(each.sentence, each.target) for each in instances]
        for key in INVENTORIES:
            if classifier := self.classifiers.get(key):
                pairs = zip(classifier.verbs(instances), is_modal, strict=True)
                # Only FrameNet lists the modals. Elsewhere `can` is "to put in a can".
                known = classifier.inventory_.counts
                entries = ["" if m and key != FRAME else _as_listed(own, known) for own, m in pairs]
                margins = classifier._margins(instances, entries, built)
            else:
                entries, margins = [""] * len(clauses), {}
            columns.append([(key, entry, margins.get(n, {})) for n, entry in enumerate(entries)])
        return [
            _Evidence(
                tuple(entry for _, entry, _ in own),
                [self._sentence_features(clause, *each) for each in own],
                [
                    max(margins, key=margins.__getitem__, default=self._candidates(key, entry)[0])
                    for key, entry, margins in own
                ],
            )
            for clause, *own in zip(clauses, *columns, strict=True)
        ]

    def _sentence_features(
        self, clause: Clause, key: str, entry: str, margins: Mapping[str, float]
    ) -> list[Features]:
        """Give each candidate its margin and, if it is a class, how well the syntax fits it."""
        features: list[Features] = [{} for _ in self._candidates(key, entry)]
        if len(features) == 1:
            return features
        kind = self._kind(key, entry)
        is_unseen = self.classifiers[key].inventory_.basis(entry) == Basis.UNSEEN_VERB
        name = f"{key} unseen, margin" if is_unseen else f"{kind}, margin"
        phrases = syntactic_phrases(clause) if key == VERB_CLASS else ()
        for own, sense in zip(features[:-1], self._candidates(key, entry), strict=False):
            # A sense with no positive example has the margin −∞.
            own[name] = max(margins.get(sense, 0.0), _LEAST_MARGIN)
            if key == VERB_CLASS:
                own[f"{kind}, syntax"] = self._fit(sense, entry, phrases)
        return features

    def _syntactic_fit(self, number: str, entry: str, phrases: tuple[Phrase, ...]) -> float:
        """Return how far a class's best syntactic frame falls short of a perfect one, from 0."""
        fit = best_fit(self.lexicon.classes[number].syntax_of(_verb(entry)), phrases)
        return (fit.score - 2 * sum(each.is_core for each in phrases)) / 4

    def _sense_features(self, key: str, entry: str) -> list[Features]:
        """Describe each candidate by how common it is, in each kind of text that was counted."""
        if len(names := self._candidates(key, entry)) == 1:
            return [{}]
        kind, inventory = self._kind(key, entry), self.classifiers[key].inventory_
        trained, features = inventory.candidates(entry), []
        for name in names:
            own = {}
            for text, counts in self.counts[key].items():
                if text != SKIPPED and (counted := counts.get(entry)):
                    share = (counted.get(name, 0) + 0.5) / (max(counted.values()) + 0.5)
                    own[f"{kind}, {'none' if name == NONE else 'share'} in {text}"] = math.log(
                        share
                    )
            if name == NONE:
                own[f"{kind}, none"] = 1.0
                own[f"{kind}, none, senses"] = math.log(len(names) - 1)
                own[f"{kind}, none, one sense"] = len(names) == 2
                own[f"{key}, none, {'verb' if entry.endswith('.v') else 'other word'}"] = 1.0
                own[f"{key}, none, multiword"] = "_" in entry
            else:
                own[f"{kind}, no examples"] = not trained[name] and any(trained.values())
                own[f"{kind}, examples"] = math.log(
                    (trained[name] + 1) / (max(trained.values()) + 1)
                )
                own[f"{kind}, examples of any word"] = math.log1p(inventory.class_counts[name]) / 4
                own[f"{kind}, first"] = name == f"{_verb(entry)}.01"
                listed = self.lexicon.senses(key).get(name)
                own[f"{kind}, not listed"] = (
                    not listed or entry.replace(" ", "_") not in listed.units
                )
            features.append(own)
        return features

    def _link_features(self, entries: Entries, first: int, second: int) -> list[Features]:
        """Describe each pair of candidates of two inventories by what the lexicons say of it."""
        # Links lead from rolesets to classes and frames, and from classes to frames.
        source, target = (second, first) if INVENTORIES[second] == ROLESET else (first, second)
        key, other, verb = INVENTORIES[source], INVENTORIES[target], _verb(entries[source])
        ours, theirs = (self._candidates(INVENTORIES[n], entries[n]) for n in (source, target))
        if len(ours) == 1 or len(theirs) == 1:
            return [{}] * (len(ours) * len(theirs))
        links = {name: set(self.lexicon.linked(key, name, other, verb)) for name in ours}
        taken, kind = set[str]().union(*links.values()), self._kind(other, entries[target])

        def described(sense: str, name: str) -> Features:
            if sense == NONE:
                return {f"{key} and {other}, both none": name == NONE}
            if links[sense].isdisjoint(theirs):
                state = "links lead elsewhere" if links[sense] else "no links"
            else:
                state = "linked" if name in links[sense] else "linked to a rival"
            labelled = self.counts[other].get(BY_ROLESET, {}).get(sense, {})
            if sum(labelled.values()) >= _WELL_LABELLED:
                share = (labelled.get(name, 0) + 0.5) / (max(labelled.values()) + 0.5)
                own = "none" if name == NONE else "linked" if name in links[sense] else "other"
                return {
                    f"{key} and {other}, share": math.log(share),
                    f"{key} and {other}, labelled, {own}": 1.0,
                }
            own = "none" if name == NONE else "taken" if name in taken else "free"
            is_apart = name != NONE and ("_" in sense) > ("_" in entries[target].replace(" ", "_"))
            return {
                f"{key} and {kind}, {state}, {own}": float(other == FRAME),
                f"{key} and {other}, {state}, {own}": 1.0,
                f"{key} and {other}, multiword against plain": is_apart and key == ROLESET,
            }

        if source == first:
            return [described(*pair) for pair in product(ours, theirs)]
        return [described(sense, name) for name, sense in product(theirs, ours)]

    def fitted_weights(
        self,
        clauses: Sequence[Clause],
        senses: Sequence[Mapping[str, Collection[str]]],
    ) -> dict[str, float]:
        """Maximise the likelihood of the senses that are known, summing over the others."""
        factors: list[Features] = []  # A triple's score is the sum of several of these.
        shared: dict[Entries, np.ndarray] = {}
        triples, allowed = [], []

        def placed(features: Sequence[Features], shape: Sequence[int], *axes: int) -> np.ndarray:
            """Add factors, and return the one that each triple has."""
            places = np.arange(len(factors), len(factors) + len(features), dtype=np.int32)
            factors.extend(features)
            spread = places.reshape([size if n in axes else 1 for n, size in enumerate(shape)])
            return np.broadcast_to(spread, shape).ravel()

        for (entries, features, _), gold in zip(self._evidence(clauses), senses, strict=True):
            shape, keyed = list(map(len, features)), list(zip(INVENTORIES, entries, strict=True))
            if entries not in shared:
                singles = (placed(self._sense_features(*k), shape, n) for n, k in enumerate(keyed))
                pairs = (placed(self._link_features(entries, *p), shape, *p) for p in _PAIRS)
                shared[entries] = np.array([*singles, *pairs])
            own = [placed(each, shape, axis) for axis, each in enumerate(features)]
            triples.append(np.vstack([shared[entries], *own]))
            right = (_are_right(self._candidates(*each), gold.get(each[0])) for each in keyed)
            allowed.append(
                np.einsum("c,f,r->cfr", *(np.array(each, float) for each in right)).ravel()
            )
        return _maximise(factors, triples, allowed) if triples else {}


def _as_listed(entry: str, known: Collection[str]) -> str:
    """Spell a hyphenated entry as one lexicon does: co-operate as cooperate, re-read as read."""
    prefix, hyphen, rest = entry.partition("-")
    others = [prefix + rest, *[rest] * (prefix in TRANSPARENT_PREFIXES)] if hyphen else []
    return next((each for each in (entry, *others) if each in known), entry)


def _verb(entry: str) -> str:
    return entry.rpartition(".")[0].replace(" ", "_")


def _are_right(names: Sequence[str], gold: Collection[str] | None) -> list[bool]:
    """Mark the candidates that agree with a label. If none does, `none` is right."""
    right = [gold is None or name in gold for name in names]
    return [*right[:-1], right[-1] or not any(right)]


def _maximise(
    factors: Sequence[Features], triples: Sequence[np.ndarray], allowed: Sequence[np.ndarray]
) -> dict[str, float]:
    """Fit the weights. For each predicate, `triples` has each triple's factors as a column."""
    columns: dict[str, int] = defaultdict(lambda: len(columns))
    cells = [(row, columns[n], v) for row, own in enumerate(factors) for n, v in own.items() if v]
    if not cells:
        return {}
    rows, places, values = zip(*cells, strict=True)
    features = sparse.csr_array(
        (np.array(values, float), (rows, places)), (len(factors), len(columns))
    )
    parts, is_right = np.hstack(triples).T, np.concatenate(allowed)
    bounds = np.arange(0, parts.size + 1, parts.shape[1])
    sums = sparse.csr_array(
        (np.ones(parts.size), parts.ravel(), bounds), (len(parts), len(factors))
    )
    sizes = np.array(list(map(len, allowed)))
    first = sizes.cumsum() - sizes
    # With little held-out text the weights stay near these, which follow the SVMs and the links.
    usual = np.array(list(map(_usual_weight, columns)))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = sums @ (features @ weights)
        odds = np.exp(scores - np.maximum.reduceat(scores, first).repeat(sizes)) + 1e-200
        total, right = np.add.reduceat(odds, first), np.add.reduceat(odds * is_right, first)
        slope = odds / total.repeat(sizes) - odds * is_right / right.repeat(sizes)
        away = weights - usual
        value = np.log(total / right).sum() + _SHRINKAGE * away @ away
        return value, features.T @ (sums.T @ slope) + 2 * _SHRINKAGE * away

    found = minimize(loss, usual, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    return dict(sorted(zip(columns, found.round(4).tolist(), strict=True)))


def _usual_weight(name: str) -> float:
    if name.endswith("labelled, none"):
        return -3.0
    return 2.0 if name.endswith("margin") else 0.7 if ", linked, " in name else 0.0
