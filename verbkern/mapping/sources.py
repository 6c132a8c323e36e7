"""The lexicons and corpora that the mapping reads, and the counts that it takes from them.

Nothing here reads SemLink's links between frames and classes, since those are the gold standard.
"""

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
    """The resources that a `FrameMapping` is made from, and the counts that it takes from them.

    Each count is computed when it is first needed. Classes are top-level VerbNet classes, by
    number, and a verb of several words is written as ``give_up``.

    Parameters
    ----------
    framenet : FrameNet
        The frames, and their annotated sentences.
    verbnet : VerbNet
        The classes.
    semlink : SemLink, optional
        Its instances show how each class is used. Its links to frames are read only for scoring.
    propbank : PropBank, optional
        Gives the instances if `semlink` has none of its own.
    treebank : Treebank, optional
        Gives the prepositions that tell whether an ARGM-DIR is a Source or a Destination.
    given_roles : mapping of str to mapping of str to str, optional
        Thematic roles by frame and frame element, which override the induced ones. An empty string
        leaves an element with no role.

    Raises
    ------
    VerbkernError
        If `semlink` was made for other releases of FrameNet or VerbNet.

    Examples
    --------
    >>> lexicons = vk.Lexicons(vk.FrameNet("framenet"), vk.VerbNet("verbnet"))
    >>> lexicons.shared_verbs["Request"]
    {'58.3': ['command', 'order'], '13.5.1': ['order']}
    """

    framenet: FrameNet
    verbnet: VerbNet
    semlink: SemLink | None = None
    propbank: PropBank | None = None
    treebank: Treebank | None = None
    given_roles: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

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
        """Open the resources at some paths, or in NLTK's data folder.

        Parameters
        ----------
        framenet : str or path-like, optional
            FrameNet's folder. By default it is NLTK's, in the release that `semlink` uses if that
            is there, and with no `semlink` in release 1.7 if that is there.
        verbnet : str or path-like, optional
            VerbNet's folder. By default it is NLTK's.
        semlink : SemLink, optional
            A SemLink release that is already open.
        propbank : str or path-like, optional
            PropBank's folder. By default NLTK's is used, if it is there and `semlink` is given but
            has no instances.
        treebank : str or path-like, optional
            The Penn Treebank's folder. By default none is used.

        Returns
        -------
        Lexicons
            The opened resources.
        """
        instances = PropBank(propbank) if propbank else None
        if semlink and not semlink.instance_files and not instances:
            with suppress(VerbkernError):
                instances = PropBank()
        frames = FrameNet(framenet, prefer=semlink.framenet_version if semlink else "1.7")
        trees = Treebank(treebank) if treebank else None
        return cls(frames, VerbNet(verbnet), semlink, instances, trees)

    @cached_property
    def frame_verbs(self) -> dict[str, dict[str, LexicalUnit]]:
        """For each frame that has verbs, the lexical unit of each verb."""
        frames = sorted(self.framenet.frames.items())
        return {name: {verb_name(u.words): u for u in f.verbs} for name, f in frames if f.verbs}

    @cached_property
    def class_verbs(self) -> dict[str, dict[str, Member]]:
        """For each class, VerbNet's entry for each member, those of its subclasses included."""
        classes = self.verbnet.classes.items()
        return {
            number: {verb_name(m.words): m for m in each.all_members()} for number, each in classes
        }

    @cached_property
    def classes_of(self) -> dict[str, list[str]]:
        """For each verb in VerbNet, the classes that list it."""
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
        """FrameNet's sentences that have an annotated verb, from its exemplars and full text."""
        everything = (*self.framenet.exemplars({"v"}), *self.framenet.full_text({"v"}))
        return [sentence for sentence in everything if sentence.annotations]

    @cached_property
    def usage(self) -> dict[str, Usage]:
        """For each frame, the positions and syntactic slots of its elements in `sentences`."""
        return frame_usage(self.framenet, self.sentences)

    @cached_property
    def instances(self) -> list[Proposition]:
        """SemLink's instances without their frames, or else PropBank's; empty with no SemLink."""
        if self.semlink and self.semlink.instance_files:
            return [each._replace(frame=None) for each in self.semlink.instances()]
        return list(self.propbank.instances()) if self.semlink and self.propbank else []

    @cached_property
    def _roleset_links(self) -> dict[str, dict[str, dict[str, str]]]:
        return self.semlink.roleset_links if self.semlink and self.semlink.has_roleset_links else {}

    @cached_property
    def class_positions(self) -> dict[str, Positions]:
        """For each class, how often each role is adjacent to the verb or distant from it.

        The counts come from `instances` or, if there are none, from VerbNet's syntactic frames.
        """
        if not self.instances:
            return lexicon_positions(self.verbnet)
        return class_positions(self.instances, self._roleset_links, self.treebank)

    @cached_property
    def class_uses(self) -> Counter[tuple[str, str]]:
        """How often each (verb, class) pair occurs in `instances`."""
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
        """Return the thematic roles of a frame's elements: those given, and else induced ones.

        Parameters
        ----------
        frame : str
            The frame's name.
        verb_class : str, optional
            The number of the top-level class whose roles to choose from. By default any of
            VerbNet's roles can be chosen.

        Returns
        -------
        dict of str to str
            The role of each frame element that has one.
        """
        links = self._linker.induce(frame, verb_class) | dict(self.given_roles.get(frame, {}))
        return {element: role for element, role in links.items() if role}

    @cached_property
    def frame_positions(self) -> dict[str, Positions]:
        """For each frame, how often each thematic role is adjacent to the verb or distant.

        The roles are induced with no class given, so that the counts favour no candidate class.
        """
        return {
            frame: self.usage[frame].positions.renamed(self.roles(frame))
            for frame in self.frame_verbs
        }
