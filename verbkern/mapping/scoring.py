"""Scoring against SemLink's gold links. Only this module reads them."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from verbkern.display.tables import percent, text_table
from verbkern.errors import VerbkernError
from verbkern.mapping.positions import role_name
from verbkern.mapping.ranker import Gold, Link, Ranker, paper_links, ranked_link
from verbkern.mapping.sources import Lexicons
from verbkern.syntax.classes import top_class

FOLDS = 10
_BANDS = ((0.0, 0.5), (0.5, 0.75), (0.75, 1.0))
EVIDENCE = (
    *("verbs", "relations", "roles", "syntax", "names"),
    *("definitions", "fields", "frequency", "vectors"),
)


class Accuracy(NamedTuple):
    """The shares of SemLink's frames, and of its ambiguous verbs, that get a correct class."""

    frames: float  # of the gold frames; one with no class is wrong
    verbs: float | None  # of the gold (frame, verb) pairs whose verb has several classes


class Band(NamedTuple):
    """A row of the paper's Table 1."""

    scores: str
    frames: int
    without_gold: int
    accuracy: float | None


@dataclass(frozen=True)
class Scores:
    """The result of `FrameMapping.score`: each method's accuracy against SemLink's links."""

    gold_frames: int
    gold_verbs: int
    systems: dict[str, Accuracy]
    bands: list[Band]
    role_accuracy: float | None  # of induced roles, given the right class

    def tables(self) -> list[tuple[tuple[str, ...], list[tuple[str, ...]]]]:
        systems = [(name, *map(percent, accuracy)) for name, accuracy in self.systems.items()]
        bands: list[tuple[str, ...]] = [
            (b.scores, str(b.frames), str(b.without_gold), percent(b.accuracy)) for b in self.bands
        ]
        return [
            (
                ("against SemLink", f"{self.gold_frames} frames", f"{self.gold_verbs} verbs"),
                systems,
            ),
            (("score", "frames", "with no gold link", "accuracy"), bands),
        ]

    def __str__(self) -> str:
        roles = f"\n\nInduced roles that agree with SemLink's: {percent(self.role_accuracy)}"
        return "\n\n".join(text_table(*each) for each in self.tables()) + roles


def gold_links(lexicons: Lexicons) -> Gold:
    """Return SemLink's classes for each frame, and for its verbs that have several classes."""
    frames, verbs = defaultdict(set), defaultdict(set)
    for name, verb, frame in lexicons.semlink.frame_links if lexicons.semlink else ():
        if frame in lexicons.framenet.frames:
            frames[frame].add(top_class(name))
            if (
                verb in lexicons.frame_verbs.get(frame, ())
                and len(lexicons.classes_of.get(verb, ())) > 1
            ):
                verbs[frame, verb].add(top_class(name))
    if not frames:
        raise VerbkernError("scoring needs SemLink's links between these classes and frames")
    return Gold(dict(frames), dict(verbs))


def accuracy(links: Iterable[Link], gold: Gold) -> Accuracy:
    by_frame = {link.frame: link for link in links}
    frames = sum(
        by_frame[f].verb_class in right for f, right in gold.frames.items() if f in by_frame
    )
    verbs = sum(by_frame[f].verbs.get(verb) in right for (f, verb), right in gold.verbs.items())
    return Accuracy(frames / len(gold.frames), verbs / len(gold.verbs) if gold.verbs else None)


def cross_validated(
    lexicons: Lexicons, ranker: Ranker, gold: Gold, without: Collection[str] = ()
) -> list[Link]:
    """Link each frame with weights that were fitted on other frames."""
    fold_of = {frame: zlib.crc32(frame.encode()) % FOLDS for frame in lexicons.frame_verbs}
    links = []
    for fold in sorted(set(fold_of.values())):
        model = ranker.fit(gold, {frame for frame in fold_of if fold_of[frame] != fold}, without)
        links += [ranked_link(lexicons, ranker, model, f) for f in fold_of if fold_of[f] == fold]
    return links


def bands(links: Iterable[Link], gold: Gold | None) -> list[Band]:
    """Group the links by score, and give each group's accuracy, as the paper's Table 1 does."""
    linked, rows = [link for link in links if link.verb_class], []
    for low, high in _BANDS:
        inside = [
            each for each in linked if (low < each.score or not low) and min(each.score, 1) <= high
        ]
        right = [
            e.verb_class in gold.frames[e.frame] for e in inside if gold and e.frame in gold.frames
        ]
        share = sum(right) / len(right) if right else None
        rows.append(Band(f"{low:g} to {high:g}", len(inside), len(inside) - len(right), share))
    return rows


def _role_accuracy(lexicons: Lexicons) -> float | None:
    """Return the share of SemLink's role links that are induced, given the correct class."""
    if not lexicons.semlink or not lexicons.semlink.has_role_links:
        return None
    right = []
    for (name, frame), roles in lexicons.semlink.role_links.items():
        verb_class = lexicons.verbnet.classes.get(top_class(name))
        if verb_class and frame in lexicons.frame_verbs:
            induced = lexicons.roles(frame, verb_class.number)
            valid = {role_name(role) for each in verb_class.family() for role in each.roles}
            elements = lexicons.framenet.frames[frame].elements
            known = {
                e: role_name(r) for e, r in roles.items() if e in elements and role_name(r) in valid
            }
            right += [induced.get(element) == role for element, role in known.items()]
    return sum(right) / len(right) if right else None


def score(lexicons: Lexicons, ranker: Ranker | None, ablation: bool = False) -> Scores:
    """Score the paper's method and, given its ranker, the default one by cross-validation."""
    gold, links = gold_links(lexicons), list(paper_links(lexicons))
    systems = {
        "the paper's method": accuracy(links, gold),
        "the same with no least overlap": accuracy(paper_links(lexicons, 1), gold),
    }
    if ranker:
        links = cross_validated(lexicons, ranker, gold)
        systems["the default, cross-validated"] = accuracy(links, gold)
        for kind in EVIDENCE if ablation else ():
            systems[f"  without {kind}"] = accuracy(
                cross_validated(lexicons, ranker, gold, [kind]), gold
            )
    return Scores(
        len(gold.frames), len(gold.verbs), systems, bands(links, gold), _role_accuracy(lexicons)
    )
