"""How roles are realised: as subject, object, clause, or after some preposition."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from verbkern.lexicons.framenet import AnnotatedSentence, ElementSpan, FrameNet, LexicalUnit
from verbkern.lexicons.verbnet import SyntacticFrame
from verbkern.mapping.positions import Positions, role_name, tally

SUBJECT, OBJECT, CLAUSE = "<subject>", "<object>", "<clause>"
# VerbNet often gives a kind of preposition, where FrameNet's sentences have the word.
_PREPOSITION_KINDS = {
    "src": ("from", "out", "off"),
    "dest": ("to", "into", "onto"),
    "dest_dir": ("to", "toward", "towards"),
    "dest_conf": ("into", "onto"),
    "loc": ("in", "on", "at", "over", "under"),
    "path": ("to", "from", "into", "through", "across", "along"),
    "dir": ("to", "from", "into", "through", "across", "along"),
    "spatial": ("in", "on", "to", "into", "through", "over"),
}
_CLAUSAL = re.compile(r"_comp|_inf|_ing|quotation|wh_|sentential|tensed")

# How often each syntactic slot occurs. A slot is SUBJECT, OBJECT, CLAUSE or a preposition.
Slots = dict[str, float]


@dataclass
class Usage:
    """How a frame's elements are realised in its annotated sentences."""

    # How often each frame element is adjacent to the verb or distant from it.
    positions: Positions = field(default_factory=Positions)
    # For each frame element, the slots that it fills.
    slots: dict[str, Slots] = field(default_factory=lambda: defaultdict(tally))
    # For each verb, the slots that its core elements fill.
    core_slots: dict[str, Slots] = field(default_factory=lambda: defaultdict(tally))


def verb_name(words: list[str]) -> str:
    return "_".join(words)


def frame_usage(framenet: FrameNet, sentences: Iterable[AnnotatedSentence]) -> dict[str, Usage]:
    usage: dict[str, Usage] = {name: Usage() for name in framenet.frames}
    for sentence in sentences:
        for unit, target, spans, _ in sentence.annotations:
            if target and unit.frame in usage:
                _count(usage[unit.frame], framenet, unit, target[0].start, spans, sentence.text)
    return usage


def _count(
    usage: Usage,
    framenet: FrameNet,
    unit: LexicalUnit,
    verb: int,
    spans: list[ElementSpan],
    text: str,
) -> None:
    """Add one annotation to `usage`. `verb` is the offset of the target's first character."""
    first_pieces = {span.role: span for span in reversed(spans) if span.characters.start != verb}
    usage.positions.add(
        ((role, span.characters.start) for role, span in first_pieces.items()), verb
    )
    for role, span in first_pieces.items():
        if slot := _slot(span, text):
            usage.slots[role][slot] += 1
            if framenet.frames[unit.frame].elements.get(role) == "Core":
                usage.core_slots[verb_name(unit.words)][slot] += 1


def _slot(span: ElementSpan, text: str) -> str | None:
    """Return the slot that a frame element fills, by its grammatical function and phrase type."""
    if span.function == "Ext":
        return SUBJECT
    if span.phrase_type.startswith("PP"):
        word = text[span.characters.start : span.characters.stop].partition(" ")[0].lower()
        return SUBJECT if word == "by" and span.phrase_type == "PP" else word  # a passive's agent
    if span.phrase_type.startswith(("S", "VP", "QUO")):
        return CLAUSE
    return OBJECT if span.function == "Obj" or span.phrase_type == "NP" else None


def role_slots(frames: Iterable[SyntacticFrame]) -> dict[str, Slots]:
    """Count how VerbNet's syntactic frames realise each role."""
    slots: dict[str, Slots] = defaultdict(tally)
    for frame in frames:
        for role, realisations in _realisations(frame):
            for slot in realisations:
                slots[role][slot] += 1 / len(realisations)
    return dict(slots)


def _realisations(frame: SyntacticFrame) -> Iterator[tuple[str, list[str]]]:
    """Yield each role of a VerbNet frame, with the slots that it may fill there."""
    following = [SUBJECT]
    for (kind, value), restrictions in zip(frame.slots, frame.restrictions, strict=True):
        if kind == "VERB":
            following = [OBJECT]
        elif kind == "PREP" or (kind == "LEX" and following != [SUBJECT]):
            kinds = [word for each in restrictions for word in _PREPOSITION_KINDS.get(each, ())]
            following = re.findall("[a-z]+", value) or kinds or [OBJECT]
        elif kind == "NP" and value:
            clausal = following == [OBJECT] and any(map(_CLAUSAL.search, restrictions))
            yield role_name(value), [CLAUSE] if clausal else following
            following = [SUBJECT] if following == [SUBJECT] else [OBJECT]
