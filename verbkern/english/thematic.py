"""Thematic roles, which no corpus labels. They come from links and from syntactic frames."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from verbkern.english.alternations import Fit, Phrase, best_fit, phrases_of
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS
from verbkern.lexicons.unified import UnifiedLexicon
from verbkern.lexicons.verbnet import SyntacticFrame
from verbkern.roles.clause import Clause
from verbkern.roles.decoding import main_role

# The modifiers that can fill a slot of a syntactic frame.
_SLOT_MODIFIERS = frozenset(f"ARGM-{n}" for n in ("COM", "DIR", "EXT", "GOL", "LOC", "MNR", "PRD"))
Bounds = tuple[int, int]


class ThematicRoles:
    """Names a predicate's arguments with the roles of its VerbNet class."""

    def __init__(self, lexicon: UnifiedLexicon) -> None:
        self._lexicon, self._fit = lexicon, lru_cache(2**14)(self._best_fit)

    def name(
        self,
        clause: Clause,
        verb: str,
        senses: Mapping[str, str],
        roles: Mapping[Bounds, Mapping[str, str]],
    ) -> tuple[dict[Bounds, str], SyntacticFrame | None]:
        """Name spans by the syntactic frame that fits them, or else by their links.

        `roles` has each span's names in the other inventories, in the order of the sentence.
        """
        lexicon = self._lexicon
        if (entry := lexicon.classes.get(number := senses[VERB_CLASS])) is None:
            return {}, None
        roleset = lexicon.rolesets.get(senses[ROLESET])
        links = {
            ROLESET: roleset.role_links.get(number, {}) if roleset else {},
            FRAME: entry.element_roles.get(senses[FRAME], {}),
        }
        # Where the two labellers divide a sentence differently, PropBank's spans are followed.
        key = ROLESET if any(ROLESET in own for own in roles.values()) else FRAME
        followed = {bounds: own[key] for bounds, own in roles.items() if key in own}
        kinds = {b: self._is_core(key, senses[key], role) for b, role in followed.items()}
        is_core = {bounds: kind for bounds, kind in kinds.items() if kind is not None}
        heads = [clause.parse.span(range(*bounds)).head for bounds in is_core]
        phrases = {}
        for bounds, phrase in zip(is_core, phrases_of(clause, heads), strict=True):
            linked = filter(None, (links[own].get(role) for own, role in roles[bounds].items()))
            phrases[bounds] = phrase._replace(is_core=is_core[bounds], linked=next(linked, None))
        member = verb if verb in entry.members else clause.instance.lemma
        fit = self._fit(number, member, tuple(phrases.values()))
        names = {bounds: fit.roles[n] for n, bounds in enumerate(phrases) if n in fit.roles}
        for bounds, phrase in phrases.items():
            if phrase.linked and phrase.linked not in names.values():
                names.setdefault(bounds, phrase.linked)
        by_role = {followed[bounds]: name for bounds, name in names.items()}
        for bounds, role in followed.items():  # A later piece or a pronoun follows its argument.
            if (main := main_role(role)) != role and main in by_role:
                names[bounds] = role.removesuffix(main) + by_role[main]
        return names, fit.frame

    def _is_core(self, key: str, sense: str, role: str) -> bool | None:
        """Tell a core role from one that may fill a slot, or return None for one that cannot."""
        if main_role(role) != role:
            return None
        if key == ROLESET:
            return role[3:].isdigit() or (False if role in _SLOT_MODIFIERS else None)
        frame = self._lexicon.frames.get(sense)
        return bool(frame and frame.roles.get(role, "").startswith("Core"))

    def _best_fit(self, number: str, verb: str, phrases: tuple[Phrase, ...]) -> Fit:
        return best_fit(self._lexicon.classes[number].syntax_of(verb), phrases)
