"""Proposed links, by the paper's method and by the default one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from verbkern.mapping.positions import Positions, role_score
from verbkern.mapping.ranker import Model, Ranker
from verbkern.mapping.sources import Lexicons

LEAST_SHARED_VERBS = 3  # the paper's step 1
# Under this score, a frame that shares no verb with its best class is said to have none.
_LEAST_SCORE = 0.1


@dataclass(frozen=True)
class Link:
    """A frame's top-level class, which is None if no class fits."""

    frame: str
    verb_class: str | None
    score: float
    candidates: Mapping[str, float]  # the best first, with their scores
    verbs: Mapping[str, str] = field(default_factory=dict)  # the class of each verb in VerbNet


def position_score(lexicons: Lexicons, frame: str, number: str) -> tuple[float, float, float]:
    return role_score(
        lexicons.frame_positions[frame], lexicons.class_positions.get(number, Positions())
    )


def most_shared(lexicons: Lexicons, frame: str) -> list[str]:
    """Step 1: rank the classes by the verbs that they share with a frame."""
    shared = lexicons.shared_verbs[frame]
    return sorted(shared, key=lambda number: (-len(shared[number]), number))


def paper_links(lexicons: Lexicons, least_shared: int = LEAST_SHARED_VERBS) -> Iterator[Link]:
    """Section 4: step 1 picks the class, and step 2 scores it and settles ties."""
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
    scores, shares = ranker.rank(frame, model)
    best = next(iter(scores))
    fits = best in lexicons.shared_verbs[frame] or scores[best] >= _LEAST_SCORE
    verbs = {verb: next(iter(classes)) for verb, classes in shares.items()}
    return Link(frame, best if fits else None, scores[best], scores, verbs)
