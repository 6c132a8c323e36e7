"""Thematic roles, which no corpus labels. They come from links and from syntactic frames."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from verbkern.english.alternations import SECOND_OBJECT, Fit, Phrase, best_fit, phrases_of
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS
from verbkern.lexicons.unified import UnifiedLexicon
from verbkern.lexicons.verbnet import SyntacticFrame
from verbkern.roles.clause import Clause
from verbkern.roles.decoding import main_role
from verbkern.syntax.arguments import OBJECT, SUBJECT

# The modifiers that never fill a slot of a syntactic frame.
_FREE_MODIFIERS = frozenset(f"ARGM-{n}" for n in ("ADV", "DIS", "MOD", "NEG", "TMP"))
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
        followed: dict[Bounds, tuple[str, str]] = {}
        for key in (ROLESET, FRAME):
            for (start, stop), own in roles.items():
                if key in own and all(stop <= first or last <= start for first, last in followed):
                    followed[start, stop] = key, own[key]
        kinds = {b: self._is_core(key, senses[key], role) for b, (key, role) in followed.items()}
        is_core = {bounds: kind for bounds, kind in sorted(kinds.items()) if kind is not None}
        heads = [clause.parse.span(range(*bounds)).head for bounds in is_core]
        phrases = {}
        for bounds, phrase in zip(is_core, phrases_of(clause, heads), strict=True):
            linked = filter(None, (links[own].get(role) for own, role in roles[bounds].items()))
            is_reason = roles[bounds].get(ROLESET) == "ARGM-CAU" and not phrase.preposition
            phrase = (
                phrase._replace(function="reason") if is_reason else phrase
            )  # "why" fills no slot
            phrases[bounds] = phrase._replace(is_core=is_core[bounds], linked=next(linked, None))
        numbered = {bounds: own.get(ROLESET) for bounds, own in roles.items()}
        if roleset and "ARG0" in roleset.roles and any(numbered.values()):
            phrases = _by_number(phrases, numbered, clause.voice == "active")
        # A dependent that both labellers passed over still shows which frame the clause has.
        others = [n for n in sorted(clause.slots) if not any(a <= n < b for a, b in roles)]
        unnamed = (
            p._replace(is_core=False) for p in phrases_of(clause, others) if p.preposition or p.word
        )
        member = verb if verb in entry.members else clause.instance.lemma
        fit = self._fit(number, member, (*phrases.values(), *unnamed))
        names = {bounds: fit.roles[n] for n, bounds in enumerate(phrases) if n in fit.roles}
        for bounds, phrase in phrases.items():
            if phrase.linked and phrase.linked not in names.values():
                names.setdefault(bounds, phrase.linked)
        by_role = {followed[bounds]: name for bounds, name in names.items()}
        for bounds, (key, role) in followed.items():  # A piece or a pronoun follows its argument.
            if (main := main_role(role)) != role and (key, main) in by_role:
                names[bounds] = role.removesuffix(main) + by_role[key, main]
        return names, fit.frame

    def _is_core(self, key: str, sense: str, role: str) -> bool | None:
        """Tell a core role from one that may fill a slot, or return None for one that cannot."""
        if main_role(role) != role:
            return None
        if key == ROLESET:
            return role[3:].isdigit() or (None if role in _FREE_MODIFIERS else False)
        frame = self._lexicon.frames.get(sense)
        return bool(frame and frame.roles.get(role, "").startswith("Core"))

    def _best_fit(self, number: str, verb: str, phrases: tuple[Phrase, ...]) -> Fit:
        return best_fit(self._lexicon.classes[number].syntax_of(verb), phrases)


def _by_number(
    phrases: Mapping[Bounds, Phrase], roles: Mapping[Bounds, str | None], is_active: bool
) -> dict[Bounds, Phrase]:
    """Correct the parse by PropBank's roles: ARG0 is the subject of the active clause."""
    has_other_subject, found, objects = "ARG0" in roles.values() or not is_active, {}, 0
    for bounds, phrase in phrases.items():
        if roles[bounds] == "ARG0":
            phrase = phrase._replace(function=SUBJECT, preposition="")
        elif phrase.function in (OBJECT, SECOND_OBJECT, *[SUBJECT] * has_other_subject):
            phrase = phrase._replace(function=SECOND_OBJECT if objects else OBJECT)
            objects += 1
        found[bounds] = phrase._replace(may_be_agent=roles[bounds] == "ARG0")
    return found
