"""What roles depend on: each predicate's frame or class, and the roles that it allows."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from verbkern.errors import VerbkernError
from verbkern.formats.files import PathLike
from verbkern.formats.targets import (
    FRAME,
    VERB_CLASS,
    Argument,
    keys_there,
    labels_of,
    lexical_unit,
)
from verbkern.lexicons.lexicon import Resource, lexicon_of, published, roles_of
from verbkern.mapping.lookup import LinkTable
from verbkern.roles.network import RoleInventory
from verbkern.syntax.classes import Spellings, one_spelling
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance

AUTO = "auto"


class Thematic(NamedTuple):
    """The tables of `verbkern map`, which turn frames into classes and their elements into roles.

    The roles are VerbNet's thematic ones, as in section 4.2 of the 2006 paper.
    """

    classes: dict[str, str]  # by frame
    verb_classes: dict[str, dict[str, str]]  # by frame and verb, where the table lists the verbs
    roles: dict[str, dict[str, str]]  # by frame and element

    @classmethod
    def read(cls, path: PathLike, instances: Iterable[Instance]) -> Thematic:
        """Read the tables, and check that they cover the frames of these instances."""
        if not (frames := Counter(filter(None, labels_of(instances, FRAME)))):
            raise VerbkernError(f"a mapping applies to FrameNet, but no predicate has {FRAME}=")
        table = LinkTable(path)
        table.other_key(frames)
        roles = table.thematic_roles()
        return cls({frame: table.verb_class(frame) for frame in roles}, table.verb_links, roles)

    def class_of(self, frame: str | None, instance: Instance) -> str | None:
        """Return the class of a verb in a frame, or the frame's class if it lists no verbs."""
        if frame not in self.verb_classes:
            return self.classes.get(frame or "")
        return self.verb_classes[frame].get(lexical_unit(instance).removesuffix(".v"), NONE)

    def translate(self, frame: str | None, arguments: Iterable[Argument]) -> list[Argument]:
        """Rename a frame's elements as thematic roles, leaving out those that have none.

        If `frame` is None, the arguments are taken to have thematic roles already.
        """
        if frame is None:
            return list(arguments)
        roles = self.roles.get(frame, {})
        return [Argument(roles[name], pieces) for name, pieces in arguments if name in roles]


class RoleLexicon(NamedTuple):
    """What a role labeller uses of FrameNet, PropBank or VerbNet."""

    verbs: dict[str, list[str]]  # each verb's frames or classes
    roles: dict[str, list[str]]  # each frame's or class's roles

    @classmethod
    def of(cls, source: RoleLexicon | Resource | PathLike, units: bool) -> RoleLexicon:
        """Read a lexicon's verbs or, with `units`, its lexical units."""
        if isinstance(source, RoleLexicon):
            return source
        resource = source if isinstance(source, Resource) else published(source)
        return cls(lexicon_of(resource, units), roles_of(resource))


class Senses(NamedTuple):
    """Where each predicate's sense comes from: a key in the MISC column, and any mapping."""

    key: str | None  # None if roles depend on no sense
    thematic: Thematic | None

    @classmethod
    def chosen(
        cls, given: str | None, thematic: Thematic | None, instances: Sequence[Instance]
    ) -> Senses:
        """Resolve `RoleLabeller`'s parameter `given` to a key that the instances have."""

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
        """Return each predicate's sense from MISC or the mapping, or None if neither gives one."""
        if self.key is None:
            return [NONE] * len(instances)
        senses = one_spelling(labels_of(instances, self.key))
        if self.thematic and self.key == VERB_CLASS:
            mapped = map(self.thematic.class_of, labels_of(instances, FRAME), instances)
            return [own or other for own, other in zip(senses, mapped, strict=True)]
        return senses

    @property
    def has_frame_elements(self) -> bool:
        """Whether the roles are frame elements, which mean nothing outside their own frame."""
        return self.key == FRAME and not self.thematic

    def inventory(
        self,
        senses: Iterable[str],
        arguments: Iterable[Sequence[Argument]],
        lexicon: RoleLexicon | None,
    ) -> RoleInventory:
        """Decide which roles each sense allows.

        They are the roles that it has in the training data, and those that the lexicon or the
        mapping lists for it, provided that they occur with some sense in training.
        """
        roles: dict[str, set[str]] = defaultdict(set)
        for sense, found in zip(senses, arguments, strict=True):
            roles[sense].update(each.role for each in found)
        learned = set().union(*roles.values())
        spellings = Spellings(list(roles))
        for sense, names in self._listed(lexicon):
            roles[spellings.known(sense)] |= learned.intersection(names)
        roles[NONE] = roles[NONE] if self.has_frame_elements else learned
        return RoleInventory(roles)

    def _listed(self, lexicon: RoleLexicon | None) -> Iterator[tuple[str, Iterable[str]]]:
        """Yield senses with the roles that the mapping or the lexicon lists for them."""
        if self.thematic and self.key == FRAME:
            yield from ((frame, own.values()) for frame, own in self.thematic.roles.items())
            return
        if self.thematic and self.key == VERB_CLASS:
            classes, verb_classes, roles = self.thematic
            for frame, own in roles.items():
                for name in {classes.get(frame, NONE), *verb_classes.get(frame, {}).values()}:
                    yield name, own.values()
        if lexicon:
            yield from lexicon.roles.items()
