"""Everything that the mapping knows of the two lexicons. No gold link is among it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from verbkern.corpora.treebank import Treebank
from verbkern.errors import VerbkernError
from verbkern.formats.files import PathLike
from verbkern.lexicons.framenet import AnnotatedSentence, FrameNet, LexicalUnit
from verbkern.lexicons.propbank import PropBank, Proposition
from verbkern.lexicons.semlink import SemLink
from verbkern.lexicons.verbnet import Member, VerbNet
from verbkern.mapping.positions import Positions, class_positions, lexicon_positions
from verbkern.mapping.role_links import RoleLinker
from verbkern.mapping.valence import Usage, frame_usage, verb_name
from verbkern.syntax.classes import top_class


@dataclass
class Lexicons:
    """The resources, and what is counted from them. Of SemLink only classes and roles are read."""

    framenet: FrameNet
    verbnet: VerbNet
    semlink: SemLink | None = None
    propbank: PropBank | None = None  # gives the instances where SemLink has none
    treebank: Treebank | None = None
    given_roles: Mapping[str, Mapping[str, str]] = field(
        default_factory=dict
    )  # by frame and element

    def __post_init__(self) -> None:
        if self.semlink:
            self.semlink.check_versions(self.verbnet, self.framenet.version)

    @classmethod
    def read(
        cls,
        framenet: PathLike | None = None,
        verbnet: PathLike | None = None,
        semlink: SemLink | None = None,
        propbank: PathLike | None = None,
        treebank: PathLike | None = None,
    ) -> Lexicons:
        """Where no path is given, take from NLTK's data what goes with this SemLink."""
        instances = PropBank(propbank) if propbank else None
        if semlink and not semlink.instance_files and not instances:
            with suppress(VerbkernError):
                instances = PropBank()
        frames = FrameNet(framenet, prefer=semlink.framenet_version if semlink else "1.7")
        trees = Treebank(treebank) if treebank else None
        return cls(frames, VerbNet(verbnet), semlink, instances, trees)

    @cached_property
    def frame_verbs(self) -> dict[str, dict[str, LexicalUnit]]:
        """The verbs of each frame that has any."""
        frames = sorted(self.framenet.frames.items())
        return {name: {verb_name(u.words): u for u in f.verbs} for name, f in frames if f.verbs}

    @cached_property
    def class_verbs(self) -> dict[str, dict[str, Member]]:
        classes = self.verbnet.classes.items()
        return {
            number: {verb_name(m.words): m for m in each.all_members()} for number, each in classes
        }

    @cached_property
    def classes_of(self) -> dict[str, list[str]]:
        classes = defaultdict(list)
        for number, members in self.class_verbs.items():
            for verb in members:
                classes[verb].append(number)
        return dict(classes)

    @cached_property
    def shared_verbs(self) -> dict[str, dict[str, list[str]]]:
        """For each frame, the verbs that it shares with each class."""
        shared: dict[str, dict[str, list[str]]] = {frame: {} for frame in self.frame_verbs}
        for frame, verbs in self.frame_verbs.items():
            for verb in sorted(verbs):
                for number in self.classes_of.get(verb, ()):
                    shared[frame].setdefault(number, []).append(verb)
        return shared

    @cached_property
    def sentences(self) -> list[AnnotatedSentence]:
        everything = (*self.framenet.exemplars({"v"}), *self.framenet.full_text({"v"}))
        return [sentence for sentence in everything if sentence.annotations]

    @cached_property
    def usage(self) -> dict[str, Usage]:
        return frame_usage(self.framenet, self.sentences)

    @cached_property
    def instances(self) -> list[Proposition]:
        if self.semlink and self.semlink.instance_files:
            return [each._replace(frame=None) for each in self.semlink.instances()]
        return list(self.propbank.instances()) if self.semlink and self.propbank else []

    @cached_property
    def _roleset_links(self) -> dict[str, dict[str, dict[str, str]]]:
        return self.semlink.roleset_links if self.semlink and self.semlink.has_roleset_links else {}

    @cached_property
    def class_positions(self) -> dict[str, Positions]:
        if not self.instances:
            return lexicon_positions(self.verbnet)
        return class_positions(self.instances, self._roleset_links, self.treebank)

    @cached_property
    def class_uses(self) -> Counter[tuple[str, str]]:
        """How often the corpus has each verb in each class."""
        uses: Counter[tuple[str, str]] = Counter()
        for each in self.instances:
            classes = (
                [each.verb_class] if each.verb_class else self._roleset_links.get(each.roleset, ())
            )
            uses.update((each.lemma, top_class(name)) for name in classes)
        return uses

    @cached_property
    def _linker(self) -> RoleLinker:
        return RoleLinker(self.framenet, self.verbnet, self.usage)

    def roles(self, frame: str, verb_class: str | None = None) -> dict[str, str]:
        """Return the thematic role of a frame's elements: those given, and else induced ones."""
        links = self._linker.induce(frame, verb_class) | dict(self.given_roles.get(frame, {}))
        return {element: role for element, role in links.items() if role}

    @cached_property
    def frame_positions(self) -> dict[str, Positions]:
        """Each frame's roles by position. To test classes, they are linked with none in mind."""
        return {
            frame: self.usage[frame].positions.renamed(self.roles(frame))
            for frame in self.frame_verbs
        }
