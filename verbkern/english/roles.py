"""One list of roles for a predicate, each with its name in PropBank, FrameNet and VerbNet."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from verbkern.english.examples import Example
from verbkern.english.tagger import Case, Tagger, Tags
from verbkern.english.thematic import Bounds, ThematicRoles
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS
from verbkern.lexicons.unified import INVENTORIES, UnifiedLexicon
from verbkern.lexicons.verbnet import SyntacticFrame
from verbkern.roles.clause import Clause
from verbkern.roles.decoding import Choices, main_role
from verbkern.roles.spans import RoleSpan
from verbkern.roles.stages import Stages
from verbkern.syntax.labels import NONE
from verbkern.vectors.contexts import Words
from verbkern.verbs.reading import Answer, Reading

LABELLED = ROLESET, FRAME  # the inventories that have a labeller
_TAGGER_SHARE = 0.65  # of a span's probability; the labeller that reads the parse has the rest
_PREDICATES_AT_ONCE = 200  # Their features still lie in the CPU's cache for the second labeller.
_LEAST_SPANS = 50  # right ones, and wrong ones, to calibrate on
# The weights of `_evidence` and the intercept, for when there is too little to calibrate on.
UNCALIBRATED = 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
Spans = dict[str, list[RoleSpan]]  # a predicate's roles, by inventory
Encoded = Mapping[Words, np.ndarray]  # an encoder's vectors of each sentence


class NamedSpan(NamedTuple):
    """An argument with, from the English model, its name and probability in each inventory."""

    span: RoleSpan
    names: dict[str, str | None] | None = None
    confidences: dict[str, float] | None = None
    description: str | None = None

    @classmethod
    def of(
        cls,
        bounds: Bounds,
        names: dict[str, str | None],
        confidences: dict[str, float],
        description: str | None,
    ) -> NamedSpan:
        """Call the span by its first name, and give it PropBank's confidence if it has one."""
        confidence = confidences.get(ROLESET) or confidences[FRAME]
        span = RoleSpan(next(filter(None, names.values())), *bounds, confidence)
        return cls(span, names, confidences, description)


@dataclass(frozen=True)
class RoleModel:
    """The labellers, and the weights that turn their scores into probabilities."""

    lexicon: UnifiedLexicon
    stages: Mapping[str, Stages]
    calibration: Mapping[str, Sequence[float]]
    tagger: Tagger | None = None

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_thematic"}

    @cached_property
    def _thematic(self) -> ThematicRoles:
        return ThematicRoles(self.lexicon)

    def label(
        self, predicates: Sequence[Clause], readings: Sequence[Reading], encoded: Encoded
    ) -> list[tuple[list[NamedSpan], SyntacticFrame | None]]:
        """Return each predicate's roles, and the syntactic frame of its class that they fit."""
        senses = [each.senses for each in readings]
        found = self._spans(predicates, senses, encoded)
        calibrated: list[Spans] = [{} for _ in found]
        for key, weights in self.calibration.items():
            rows = [
                r
                for own in zip(predicates, found, senses, strict=True)
                for r in _evidence(key, *own)
            ]
            chances = iter(expit(_features(rows) @ weights[:-1] + weights[-1]).tolist())
            for spans, own in zip(found, calibrated, strict=True):
                own[key] = [
                    RoleSpan(plain_role(span.role), *span[1:3], next(chances))
                    for span in spans[key]
                ]
        return list(map(self._unified, predicates, readings, calibrated))

    def _spans(
        self, predicates: Sequence[Clause], senses: Sequence[Mapping[str, Answer]], encoded: Encoded
    ) -> list[Spans]:
        """Run each labeller. Of the predicates that have no sense, a verb gets PropBank's roles."""
        found: list[Spans] = [{key: [] for key in self.stages} for _ in predicates]
        for first in range(0, len(predicates), _PREDICATES_AT_ONCE):
            batch = dict(enumerate(predicates[first : first + _PREDICATES_AT_ONCE], first))
            memos: dict[int, dict[Any, Any]] = {number: {} for number in batch}
            for key, stages in self.stages.items():
                inventory, asked = stages.classifier.inventory, {}
                for number, clause in batch.items():
                    label = senses[number][key].label
                    has_roles = label != NONE or (key == ROLESET and _is_verb(clause))
                    if has_roles and inventory.offers(sense := inventory.serving(label)):
                        asked[number] = clause.with_sense(sense)
                        asked[number].memo = memos[number]
                options = stages.options(own := list(asked.values())) if asked else []
                if self.tagger and asked:
                    tags = self.tagger.tag([tagger_case(each, key, encoded) for each in own])
                    options = list(map(_with_tags, own, options, tags))
                for (number, clause), choices in zip(asked.items(), options, strict=True):
                    found[number][key] = stages.decode(clause, choices)
        return found

    def fitted_calibration(
        self,
        predicates: Sequence[Clause],
        senses: Sequence[Mapping[str, Answer]],
        examples: Sequence[Example],
        encoded: Encoded,
    ) -> dict[str, list[float]]:
        """Learn how often a span is right from held-out examples, with their predicted senses."""
        found, calibration = self._spans(predicates, senses, encoded), {}
        for key in self.stages:
            rows, right = [], []
            for clause, spans, own, example in zip(
                predicates, found, senses, examples, strict=True
            ):
                if key in example.senses:
                    # A frame element is right only in the right frame.
                    can_be = key == ROLESET or own[key].label in example.senses[key]
                    arguments = example.arguments if can_be else None
                    gold = {(main_role(r), p) for r, pieces in arguments or () for p in pieces}
                    rows += _evidence(key, clause, spans, own)
                    right += [
                        (main_role(s.role), range(s.start, s.stop)) in gold for s in spans[key]
                    ]
            calibration[key] = list(UNCALIBRATED)
            if min(sum(right), len(right) - sum(right)) >= _LEAST_SPANS:
                curve = LogisticRegression().fit(_features(rows), right)
                calibration[key] = [*curve.coef_[0].tolist(), float(curve.intercept_[0])]
        return calibration

    def _unified(
        self, clause: Clause, reading: Reading, spans: Spans
    ) -> tuple[list[NamedSpan], SyntacticFrame | None]:
        """Join the spans that have the same ends, and give them thematic roles."""
        joined: dict[Bounds, dict[str, RoleSpan]] = {}
        for key, own in spans.items():
            for span in own:
                joined.setdefault((span.start, span.stop), {})[key] = span
        roles = {b: {key: span.role for key, span in joined[b].items()} for b in sorted(joined)}
        labels = dict.fromkeys(INVENTORIES, NONE) | {k: a.label for k, a in reading.senses.items()}
        thematic, frame = self._thematic.name(clause, reading.lemma, labels, roles)
        roleset, named = self.lexicon.rolesets.get(labels[ROLESET]), []
        for bounds, given in roles.items():
            names = {
                VERB_CLASS: thematic.get(bounds),
                FRAME: given.get(FRAME),
                ROLESET: given.get(ROLESET),
            }
            description = roleset.roles.get(main_role(names[ROLESET] or "")) if roleset else None
            confidences = {key: span.confidence for key, span in joined[bounds].items()}
            named.append(NamedSpan.of(bounds, names, confidences, description))
        return named, frame


def plain_role(role: str) -> str:
    """Return `ARG1` for `ARG1-DSP`, which EWT has for speech that its verb divides."""
    return role.removesuffix("-DSP")


def tagger_case(clause: Clause, key: str, encoded: Encoded) -> Case:
    return Case(encoded[tuple(clause.instance.sentence.forms)], clause.target, key, clause.sense)


def _with_tags(clause: Clause, options: Sequence[Choices], tags: Tags) -> list[Choices]:
    """Pool the spans of both kinds of labeller, and average their probabilities."""
    parsed = {span[:3]: span.confidence for choices in options for span in choices}
    tagged = (span[:3] for span in tags.spans() if not span.start <= clause.target < span.stop)
    pooled = [
        RoleSpan(*own, _TAGGER_SHARE * tags.chance(*own) + (1 - _TAGGER_SHARE) * parsed.get(own, 0))
        for own in dict.fromkeys([*parsed, *tagged])
    ]
    return [Choices(span, span._replace(confidence=0.0)) for span in pooled]


def _is_verb(clause: Clause) -> bool:
    sentence, target = clause.instance.sentence, clause.target
    return sentence.universal_tag(target) in ("VERB", "AUX") and sentence.xpos[target] != "MD"


def _evidence(
    key: str, clause: Clause, spans: Spans, senses: Mapping[str, Answer]
) -> list[list[float]]:
    """Describe each of an inventory's spans by what bears on whether it is right."""
    others = {s[1:3]: s.confidence for k in LABELLED if k != key for s in spans.get(k, ())}
    return [
        [
            span.confidence,
            senses[key].confidence,
            others.get(span[1:3], 0.5),
            span[1:3] in others,
            bool(others),
            span.role.startswith("ARGM"),
            _is_verb(clause),
            (span.stop - span.start) ** 0.5,
        ]
        for span in spans[key]
    ]


def _features(evidence: Sequence[Sequence[float]]) -> np.ndarray:
    """Turn the probabilities in `_evidence` into log-odds."""
    rows = np.array(evidence, float).reshape(-1, len(UNCALIBRATED) - 1)
    rows[:, :3] = logit(rows[:, :3].clip(0.002, 0.998))
    return rows
