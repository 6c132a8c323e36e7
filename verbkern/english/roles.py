"""One list of roles for a predicate, each with its name in PropBank, FrameNet and VerbNet.

PropBank's roles and FrameNet's have a labeller each. Thematic roles have no labelled corpus, so they
come from the links and from the class's syntactic frames.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from verbkern.english.alternations import Fit, Phrase, best_fit, phrases_of
from verbkern.english.corpora import Corpus
from verbkern.english.examples import Example
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS, Argument
from verbkern.kernels.tree import TreeKernel
from verbkern.lexicons.unified import INVENTORIES, UnifiedLexicon
from verbkern.lexicons.verbnet import SyntacticFrame
from verbkern.roles.clause import Clause, clauses
from verbkern.roles.decoding import CONTINUES, REFERS, main_role
from verbkern.roles.senses import RoleLexicon, Senses
from verbkern.roles.spans import RoleSpan
from verbkern.roles.stages import PREDICATES_AT_ONCE, Stages
from verbkern.syntax.labels import NONE
from verbkern.vectors.contexts import Encoding
from verbkern.verbs.reading import Answer, Reading

LABELLED = ROLESET, FRAME  # the inventories that have a labeller
_LANDMARKS = 200
# This share of PropBank's predicates is trained with no roleset, for verbs that it does not list.
_HIDDEN_SENSES = 0.1
# A role that is less likely than this lowers F1 more than it raises it.
_LEAST_CONFIDENCE = 0.3
_LEAST_SPANS = 50  # right ones, and wrong ones, to calibrate on
# The weights of `_evidence` and the intercept, for when there is too little to calibrate on.
UNCALIBRATED = 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
# The modifiers that can fill a slot of a syntactic frame.
_SLOT_MODIFIERS = frozenset(f"ARGM-{n}" for n in ("COM", "DIR", "EXT", "GOL", "LOC", "MNR", "PRD"))
Spans = dict[str, list[RoleSpan]]  # a predicate's roles, by inventory


class NamedSpan(NamedTuple):
    """An argument with, from the English model, its name and probability in each inventory."""

    span: RoleSpan
    names: dict[str, str | None] | None = None
    confidences: dict[str, float] | None = None
    description: str | None = None

    @classmethod
    def of(
        cls,
        bounds: tuple[int, int],
        names: dict[str, str | None],
        confidences: dict[str, float],
        description: str | None,
    ) -> NamedSpan:
        """Call the span by its first name, and give it PropBank's confidence if it has one."""
        confidence = confidences.get(ROLESET) or confidences[FRAME]
        span = RoleSpan(next(filter(None, names.values())), *bounds, confidence)
        return cls(span, names, confidences, description)


def fit_stages(
    key: str,
    examples: Sequence[Example],
    lexicon: UnifiedLexicon,
    kernel: TreeKernel,
    encoder: str | None,
) -> Stages:
    """Train the labeller of one inventory's roles."""
    own = [each for each in examples if key in each.senses and each.arguments is not None]
    instances, arguments = [e.instance for e in own], [e.arguments or [] for e in own]
    senses = [each.senses[key][0] for each in own]
    listed = RoleLexicon({}, {name: list(each.roles) for name, each in lexicon.senses(key).items()})
    inventory = Senses(key, None).inventory(senses, arguments, listed)
    if key == ROLESET:
        is_hidden = np.random.default_rng(0).random(len(senses)) < _HIDDEN_SENSES
        senses = np.where(is_hidden, NONE, senses).tolist()
    weights = np.array([_WEIGHTS[each.corpus] for each in own])
    encoding = Encoding.fitted(encoder, instances) if encoder else None
    data = list(clauses(instances, senses)), arguments, weights
    return Stages.fitted(*data, inventory, kernel, _LANDMARKS, encoding, 0)


# Examples were chosen to illustrate a sense, so they say less of what running text is like.
_WEIGHTS = {Corpus.EWT: 1.0, Corpus.FULL_TEXT: 2.0, Corpus.EXEMPLARS: 1.0, Corpus.EXAMPLES: 0.5}


class RoleModel:
    """The labellers, and the weights that turn their scores into probabilities."""

    def __init__(
        self,
        lexicon: UnifiedLexicon,
        stages: Mapping[str, Stages],
        calibration: Mapping[str, Sequence[float]],
    ) -> None:
        self.lexicon, self.stages, self.calibration = lexicon, stages, calibration
        self._fit = lru_cache(2**14)(self._best_fit)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return RoleModel, (self.lexicon, self.stages, self.calibration)

    def label(
        self, predicates: Sequence[Clause], readings: Sequence[Reading]
    ) -> list[tuple[list[NamedSpan], SyntacticFrame | None]]:
        """Return each predicate's roles, and the syntactic frame of its class that they fit."""
        found = self._spans(predicates, [each.senses for each in readings])
        for key, weights in self.calibration.items():
            rows = [
                row
                for spans, reading in zip(found, readings, strict=True)
                for row in _evidence(key, spans, reading.senses)
            ]
            chances = iter(expit(_features(rows) @ weights[:-1] + weights[-1]).tolist())
            for spans in found:
                spans[f"calibrated {key}"] = [
                    s._replace(confidence=next(chances)) for s in spans[key]
                ]
        kept = ({key: _likely(own[f"calibrated {key}"]) for key in self.stages} for own in found)
        return list(map(self._unified, predicates, readings, kept))

    def _spans(
        self, predicates: Sequence[Clause], senses: Sequence[Mapping[str, Answer]]
    ) -> list[Spans]:
        """Run each labeller. A word that only FrameNet lists gets no PropBank roles."""
        found: list[Spans] = [{key: [] for key in self.stages} for _ in predicates]
        for key, stages in self.stages.items():
            serving = stages.classifier.inventory.serving
            asked = [
                n
                for n, (clause, own) in enumerate(zip(predicates, senses, strict=True))
                if own[key].label != NONE or (key == ROLESET and _is_main_verb(clause))
            ]
            for first in range(0, len(asked), PREDICATES_AT_ONCE):
                part = asked[first : first + PREDICATES_AT_ONCE]
                own = [predicates[n].with_sense(serving(senses[n][key].label)) for n in part]
                for number, spans in zip(part, stages.label(own, None), strict=True):
                    found[number][key] = spans
        return found

    def fitted_calibration(
        self,
        predicates: Sequence[Clause],
        senses: Sequence[Mapping[str, Answer]],
        examples: Sequence[Example],
    ) -> dict[str, list[float]]:
        """Learn how often a span is right from held-out examples, with their predicted senses."""
        found, calibration = self._spans(predicates, senses), {}
        for key in self.stages:
            rows, right = [], []
            for clause, spans, own, example in zip(
                predicates, found, senses, examples, strict=True
            ):
                if key in example.senses and example.arguments is not None:
                    # A frame element is right only in the right frame.
                    can_be = key == ROLESET or own[key].label in example.senses[key]
                    gold = _pieces(example.arguments) if can_be else set()
                    rows += _evidence(key, spans, own)
                    right += [_is_among(clause, span, gold) for span in spans[key]]
            calibration[key] = list(UNCALIBRATED)
            if min(sum(right), len(right) - sum(right)) >= _LEAST_SPANS:
                curve = LogisticRegression().fit(_features(rows), right)
                calibration[key] = [*curve.coef_[0].tolist(), float(curve.intercept_[0])]
        return calibration

    def _unified(
        self, clause: Clause, reading: Reading, spans: Spans
    ) -> tuple[list[NamedSpan], SyntacticFrame | None]:
        """Join the spans that have the same ends, and give them thematic roles."""
        joined: dict[tuple[int, int], dict[str, RoleSpan]] = {}
        for key, own in spans.items():
            for span in own:
                joined.setdefault((span.start, span.stop), {})[key] = span
        joined = dict(sorted(joined.items()))
        labels = dict.fromkeys(INVENTORIES, NONE) | {k: a.label for k, a in reading.senses.items()}
        thematic, frame = self._thematic(clause, reading.lemma, labels, joined)
        roleset, named = self.lexicon.rolesets.get(labels[ROLESET]), []
        for bounds, both in joined.items():
            names = {key: both[key].role if key in both else None for key in INVENTORIES}
            names[VERB_CLASS] = thematic.get(bounds)
            description = roleset.roles.get(main_role(names[ROLESET] or "")) if roleset else None
            confidences = {key: span.confidence for key, span in both.items()}
            named.append(NamedSpan.of(bounds, names, confidences, description))
        return named, frame

    def _thematic(
        self,
        clause: Clause,
        verb: str,
        senses: Mapping[str, str],
        joined: Mapping[tuple[int, int], Mapping[str, RoleSpan]],
    ) -> tuple[dict[tuple[int, int], str], SyntacticFrame | None]:
        """Name the spans by the syntactic frame that fits them, and else by their links."""
        if (entry := self.lexicon.classes.get(number := senses[VERB_CLASS])) is None:
            return {}, None
        roleset = self.lexicon.rolesets.get(senses[ROLESET])
        links = {
            ROLESET: roleset.role_links.get(number, {}) if roleset else {},
            FRAME: entry.element_roles.get(senses[FRAME], {}),
        }
        # Where the two labellers divide a sentence differently, PropBank's spans are followed.
        key = ROLESET if any(ROLESET in own for own in joined.values()) else FRAME
        kinds = (
            self.lexicon.frames[senses[FRAME]].roles if senses[FRAME] in self.lexicon.frames else {}
        )
        is_core = {
            bounds: role[3:].isdigit() if key == ROLESET else kinds.get(role, "").startswith("Core")
            for bounds, own in joined.items()
            if key in own and main_role(role := own[key].role) == role
            if key == FRAME or role[3:].isdigit() or role in _SLOT_MODIFIERS
        }
        heads = [clause.parse.span(range(*bounds)).head for bounds in is_core]
        phrases = tuple(
            phrase._replace(is_core=core, linked=_linked(joined[bounds], links))
            for phrase, (bounds, core) in zip(
                phrases_of(clause, heads), is_core.items(), strict=True
            )
        )
        fit = self._fit(number, verb if verb in entry.members else clause.instance.lemma, phrases)
        names = {bounds: fit.roles[n] for n, bounds in enumerate(is_core) if n in fit.roles}
        for bounds, phrase in zip(is_core, phrases, strict=True):
            if phrase.linked and phrase.linked not in names.values():
                names.setdefault(bounds, phrase.linked)
        by_role = {joined[bounds][key].role: name for bounds, name in names.items()}
        for bounds, own in joined.items():  # A later piece or a pronoun follows its argument.
            if (
                key in own
                and (main := main_role(role := own[key].role)) in by_role
                and main != role
            ):
                names[bounds] = role.removesuffix(main) + by_role[main]
        return names, fit.frame

    def _best_fit(self, number: str, verb: str, phrases: tuple[Phrase, ...]) -> Fit:
        return best_fit(self.lexicon.classes[number].syntax_of(verb), phrases)


def _linked(spans: Mapping[str, RoleSpan], links: Mapping[str, Mapping[str, str]]) -> str | None:
    return next(filter(None, (links[key].get(span.role) for key, span in spans.items())), None)


def _is_main_verb(clause: Clause) -> bool:
    sentence, target = clause.instance.sentence, clause.target
    return sentence.universal_tag(target) == "VERB" and sentence.xpos[target] != "MD"


def _evidence(key: str, spans: Spans, senses: Mapping[str, Answer]) -> list[list[float]]:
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
        ]
        for span in spans[key]
    ]


def _features(evidence: Sequence[Sequence[float]]) -> np.ndarray:
    """Turn the probabilities in `_evidence` into log-odds."""
    rows = np.array(evidence, float).reshape(-1, len(UNCALIBRATED) - 1)
    rows[:, :3] = logit(rows[:, :3].clip(0.002, 0.998))
    return rows


def _likely(spans: Sequence[RoleSpan]) -> list[RoleSpan]:
    """Drop the unlikely spans. A later piece takes the place of its argument, if that goes."""
    kept = [each for each in spans if each.confidence >= _LEAST_CONFIDENCE]
    for place, span in enumerate(kept):
        if span.role.startswith(CONTINUES) and all(main_role(span.role) != s.role for s in kept):
            kept[place] = span._replace(role=main_role(span.role))
    return kept


def _pieces(arguments: Sequence[Argument]) -> set[tuple[str, int, int]]:
    return {(role, piece.start, piece.stop) for role, pieces in arguments for piece in pieces}


def _is_among(clause: Clause, span: RoleSpan, gold: set[tuple[str, int, int]]) -> bool:
    role = span.role.removeprefix(CONTINUES)
    return any((name, span.start, span.stop) in gold for name in (role, role.removeprefix(REFERS)))
