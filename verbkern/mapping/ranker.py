"""Proposing links, by the paper's method or by the default one, which weighs all the evidence.

The default method has three stages, each with its own weights in `weights.json`. It chooses a class
for each verb of a frame, then chooses the frame's class with the verbs' choices among its features,
and then turns that choice into a probability. `scripts/fit_mapping_weights.py` fits the weights.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from verbkern.errors import VerbkernError
from verbkern.mapping.evidence import Evidence
from verbkern.mapping.positions import Positions, role_score
from verbkern.mapping.sources import Lexicons
from verbkern.svm.loglinear import Choice, Weights, fit_weights

# A frame's candidates are the classes that share a verb with it, and this many more by vectors.
_NEAREST_CLASSES = 5

# The paper's step 1 links a frame to a class only if they share this many verbs.
LEAST_SHARED_VERBS = 3
# Under this score, a frame that shares no verb with its best class is said to have none.
_LEAST_SCORE = 0.1


class Model(NamedTuple):
    """The feature weights of the three stages, as `weights.json` holds them."""

    verb: Weights  # for choosing among a verb's classes
    frame: Weights  # for choosing among a frame's candidate classes
    confidence: Weights  # of a logistic regression for the probability that a link is right


class Gold(NamedTuple):
    """The correct top-level classes of frames, and of (frame, verb) pairs."""

    frames: Mapping[str, Collection[str]]
    verbs: Mapping[tuple[str, str], Collection[str]]


class Ranking(NamedTuple):
    scores: dict[str, float]  # of the frame's candidates, best first
    verbs: dict[str, dict[str, float]]  # the probability of each class of each verb, best first


class Ranker:
    """Holds the features of every candidate link, so that weights can be fitted and applied."""

    def __init__(self, evidence: Evidence) -> None:
        self._lexicons = lexicons = evidence.lexicons
        self._pairs: dict[str, Choice] = {}
        self._verbs: dict[str, dict[str, Choice]] = {}
        for frame, verbs in lexicons.frame_verbs.items():
            candidates = [
                *lexicons.shared_verbs[frame],
                *evidence.nearest_classes(frame, _NEAREST_CLASSES),
            ]
            pairs = {number: evidence.of_pair(frame, number) for number in sorted(set(candidates))}
            self._pairs[frame] = Choice.of(pairs)
            self._verbs[frame] = {
                verb: Choice.of({n: pairs[n] | evidence.of_verb(frame, verb, n) for n in classes})
                for verb in sorted(verbs)
                if (classes := lexicons.classes_of.get(verb))
            }

    def rank(self, frame: str, model: Model) -> Ranking:
        """Score a frame's candidate classes, and the classes of each of its verbs."""
        verbs = self._verb_shares(frame, model.verb)
        standings = self._standings(frame, verbs, model.frame)
        scores = expit(standings.utilities(model.confidence)).tolist()
        return Ranking(dict(zip(standings.candidates, scores, strict=True)), verbs)

    def fit(self, gold: Gold, frames: Collection[str], without: Collection[str] = ()) -> Model:
        """Fit the weights to the gold links of `frames`.

        `without` lists kinds of evidence to leave out, such as "syntax", for an ablation.
        """
        known = [frame for frame in self._pairs if frame in frames and frame in gold.frames]
        verb_cases = [
            (choice, gold.verbs.get((frame, verb), ()))
            for frame in known
            for verb, choice in self._verbs[frame].items()
        ]
        by_verb = fit_weights(verb_cases, without)
        shares = {frame: self._verb_shares(frame, by_verb) for frame in known}
        by_frame = fit_weights(
            [(self._choice(f, shares[f]), gold.frames[f]) for f in known], without
        )
        standings = [self._standings(frame, shares[frame], by_frame) for frame in known]
        right = [
            n in gold.frames[f]
            for f, each in zip(known, standings, strict=True)
            for n in each.candidates
        ]
        if len(set(right)) < 2:
            raise VerbkernError(
                "SemLink has too few links between these frames and classes to learn from"
            )
        regression = LogisticRegression(fit_intercept=False)
        regression.fit(np.concatenate([each.features for each in standings]), right)
        return Model(
            by_verb,
            by_frame,
            dict(zip(standings[0].names, regression.coef_[0].tolist(), strict=True)),
        )

    def _verb_shares(self, frame: str, weights: Weights) -> dict[str, dict[str, float]]:
        """Return the probability of each class of each of a frame's verbs."""
        return {verb: choice.shares(weights) for verb, choice in self._verbs[frame].items()}

    def _choice(self, frame: str, verbs: Mapping[str, Mapping[str, float]]) -> Choice:
        """Return the features of a frame's candidates, with those from its verbs' choices added."""
        pairs, size = self._pairs[frame], len(self._lexicons.frame_verbs[frame])
        votes, examples = {}, self._lexicons.usage[frame].core_slots
        for number in pairs.candidates:
            shares = [each[number] for each in verbs.values() if number in each]
            # A verb that the corpus attests in the class says more than one that is only listed.
            uses = {verb: self._lexicons.class_uses[verb, number] for verb in verbs}
            attested = sum(verbs[verb].get(number, 0) for verb in verbs if uses[verb])
            annotated = sum(verbs[verb].get(number, 0) for verb in verbs if verb in examples)
            votes[number] = {
                "frequency.attested": math.log(0.1 + attested),
                "frequency.uses": math.log(1 + sum(uses.values())),
                "frequency.annotated": math.log(0.1 + annotated),
                "links.any": float(bool(shares)),
                "links.count": math.log(1 + len(shares)),
                "links.expected": math.log(0.1 + sum(shares)),
                "links.share": sum(shares) / size,
                "links.best": max(shares, default=0.0),
            }
        chosen = Choice.of(votes)
        return Choice(
            pairs.candidates,
            [*pairs.names, *chosen.names],
            np.hstack([pairs.features, chosen.features]),
        )

    def _standings(
        self, frame: str, verbs: Mapping[str, Mapping[str, float]], weights: Weights
    ) -> Choice:
        """Return the features of the confidence stage for each candidate, the best first.

        They are its linear score (`utility`), and its log probability among the frame's candidates
        (`share`).
        """
        choice = self._choice(frame, verbs)
        utilities = dict(zip(choice.candidates, choice.utilities(weights).tolist(), strict=True))
        return Choice.of(
            {
                number: {
                    "constant": 1.0,
                    "utility": utilities[number],
                    "share": math.log(max(share, 1e-12)),
                }
                for number, share in choice.shares(weights).items()
            }
        )


@dataclass(frozen=True)
class Link:
    """The link from one frame to a VerbNet class, as `FrameMapping.links` holds it.

    Parameters
    ----------
    frame : str
        The frame's name.
    verb_class : str or None
        The number of a top-level class, or None if no class fits.
    score : float
        From 0 to 1. With the ranked method it estimates the probability that SemLink has the link.
        With the paper's, it is the similarity of the frame's and the class's roles.
    candidates : mapping of str to float
        The classes that were considered, the best first, with their scores.
    verbs : mapping of str to str, optional
        The class of each of the frame's verbs that VerbNet lists. It can differ from the frame's.
    """

    frame: str
    verb_class: str | None
    score: float
    candidates: Mapping[str, float]
    verbs: Mapping[str, str] = field(default_factory=dict)


def position_score(lexicons: Lexicons, frame: str, number: str) -> tuple[float, float, float]:
    """Return the paper's `role_score` for a frame and the class with this number."""
    return role_score(
        lexicons.frame_positions[frame], lexicons.class_positions.get(number, Positions())
    )


def most_shared(lexicons: Lexicons, frame: str) -> list[str]:
    """Rank the classes by the verbs that they share with a frame, as in the paper's step 1."""
    shared = lexicons.shared_verbs[frame]
    return sorted(shared, key=lambda number: (-len(shared[number]), number))


def paper_links(lexicons: Lexicons, least_shared: int = LEAST_SHARED_VERBS) -> Iterator[Link]:
    """Yield each frame's link by the method of the paper's section 4.

    Step 1 picks the class that shares the most verbs. Step 2 scores the link by the positions of
    the roles, and that score also settles ties.
    """
    for frame, shared in lexicons.shared_verbs.items():
        scores = {
            number: position_score(lexicons, frame, number)[0]
            for number in most_shared(lexicons, frame)
        }
        ranked = sorted(scores, key=lambda number: (-len(shared[number]), -scores[number]))
        candidates = {number: scores[number] for number in ranked}
        verbs = {verb: number for number in reversed(ranked) for verb in shared[number]}
        if ranked and len(shared[ranked[0]]) >= least_shared:
            yield Link(frame, ranked[0], scores[ranked[0]], candidates, verbs)
        else:
            yield Link(frame, None, 0.0, candidates)


def ranked_link(lexicons: Lexicons, ranker: Ranker, model: Model, frame: str) -> Link:
    """Return a frame's link by the default method."""
    scores, shares = ranker.rank(frame, model)
    best = next(iter(scores))
    fits = best in lexicons.shared_verbs[frame] or scores[best] >= _LEAST_SCORE
    verbs = {verb: next(iter(classes)) for verb, classes in shares.items()}
    return Link(frame, best if fits else None, scores[best], scores, verbs)
