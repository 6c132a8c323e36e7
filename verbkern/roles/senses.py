"""What roles depend on: each predicate's frame or class, and the roles that it allows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from verbkern.errors import VerbkernError
from verbkern.formats.arguments import Argument
from verbkern.formats.instances import keys_there, labels_of
from verbkern.formats.keys import FRAME, VERB_CLASS
from verbkern.resources.framenet import FrameNet
from verbkern.resources.lexicon import roles_of
from verbkern.resources.verbnet import VerbNet
from verbkern.roles.menus import Menus
from verbkern.roles.thematic import Thematic
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance

AUTO = "auto"


class Senses(NamedTuple):
    key: str | None  # in MISC; None if roles depend on no sense
    thematic: Thematic | None

    @classmethod
    def chosen(
        cls, given: str | None, thematic: Thematic | None, instances: Sequence[Instance]
    ) -> Senses:
        def count(key: str) -> int:
            return sum(map(bool, cls(key, thematic).marked(instances)))

        if not given or given.lower() == NONE:
            return cls(None, thematic)
        key = max((FRAME, VERB_CLASS), key=count) if given == AUTO else given
        if given == AUTO and 0 < count(key) < len(instances):
            cause = f"only {count(key):,} of the {len(instances):,} predicates have {key}="
            raise VerbkernError(f"{cause}; if that is meant, choose with --given {key} or none")
        if given != AUTO and not count(key):
            there = keys_there(each.sentence for each in instances)
            hint = "; --mapping gives each frame a class" if key == VERB_CLASS else ""
            raise VerbkernError(f"no predicate has {key}= in MISC ({there}){hint}")
        return cls(key if count(key) else None, thematic)

    def marked(self, instances: Sequence[Instance]) -> list[str | None]:
        """Return what MISC says or implies, and None where it is silent."""
        if self.key is None:
            return [NONE] * len(instances)
        senses = labels_of(instances, self.key).tolist()
        if self.thematic and self.key == VERB_CLASS:
            mapped = map(self.thematic.classes.get, labels_of(instances, FRAME))
            return [own or other for own, other in zip(senses, mapped, strict=True)]
        return senses

    @property
    def has_frame_elements(self) -> bool:
        """Unlike other roles, those mean nothing outside their frame."""
        return self.key == FRAME and not self.thematic

    def menus(
        self,
        senses: Iterable[str],
        arguments: Iterable[Sequence[Argument]],
        lexicon: FrameNet | VerbNet | None,
    ) -> Menus:
        """Allow each sense its roles in training, and those listed for it that training has."""
        roles: dict[str, set[str]] = defaultdict(set)
        for sense, found in zip(senses, arguments, strict=True):
            roles[sense].update(each.role for each in found)
        learned = set().union(*roles.values())
        for sense, names in self._listed(lexicon):
            roles[sense] |= learned.intersection(names)
        roles[NONE] = roles[NONE] if self.has_frame_elements else learned
        return Menus(roles)

    def _listed(self, lexicon: FrameNet | VerbNet | None) -> Iterator[tuple[str, Iterable[str]]]:
        if self.thematic and self.key == FRAME:
            yield from ((frame, own.values()) for frame, own in self.thematic.roles.items())
            return
        if self.thematic and self.key == VERB_CLASS:
            classes = self.thematic.classes
            yield from (
                (classes[frame], own.values()) for frame, own in self.thematic.roles.items()
            )
        if lexicon:
            yield from roles_of(lexicon).items()
