"""SemLink 1.2.2c and 2: labelled instances, and the links between the lexicons."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from verbkern.errors import VerbkernError, file_error
from verbkern.formats.files import PathLike
from verbkern.lexicons.locations import Place, files_in, locate, read_xml, text_of
from verbkern.lexicons.propbank import Proposition, parse_pointers, read_lines
from verbkern.lexicons.verbnet import VerbNet
from verbkern.syntax.classes import class_number

# SemLink writes one of these where it gives no frame.
_NO_FRAME = frozenset({"IN", "NF", "None", "null", "DS", "NA"})
# For each release: the file names that identify it, and its versions of VerbNet and FrameNet.
_RELEASES = {
    "2": (("vn-fn2.json", "pb-vn2.json", "semlink-2"), ("3.3", "3.4"), "1.7"),
    "1.2.2c": (("vnc-fnf.s", "vnpbmappings", ".sl", "1.2.2c.okay"), ("3.2",), "1.5"),
}


class FrameLink(NamedTuple):
    verb_class: str  # may be a subclass
    verb: str
    frame: str


class SemLink:
    """A SemLink release: links between PropBank, VerbNet and FrameNet, and labelled instances.

    Each file is read when it is first needed, so a copy may lack the files that are not used.

    Parameters
    ----------
    path : str or path-like
        The folder or zip file of SemLink 1.2.2c or SemLink 2.

    Attributes
    ----------
    folder : pathlib.Path or zipfile.Path
        Where the release is.
    version : {"1.2.2c", "2"}
        The release, as the names of its files tell it.
    verbnet_versions : tuple of str
        The releases of VerbNet whose class numbers it uses.
    framenet_version : str
        The release of FrameNet whose frames it uses.

    Raises
    ------
    VerbkernError
        If the folder has the files of neither release.

    Examples
    --------
    >>> semlink = vk.SemLink("semlink-1.2.2c")
    >>> semlink.verbnet_versions, semlink.framenet_version
    (('3.2',), '1.5')
    """

    def __init__(self, path: PathLike) -> None:
        self.folder = locate(path)
        self._files = list(files_in(self.folder, recursive=True))
        found = [version for version, (marks, _, _) in _RELEASES.items() if self._named(*marks)]
        if not found:
            raise file_error(path, None, "not SemLink 1.2.2c or 2; give the unpacked folder")
        self.version = found[0]
        _, self.verbnet_versions, self.framenet_version = _RELEASES[self.version]

    def __str__(self) -> str:
        return f"SemLink {self.version}"

    def check_versions(self, verbnet: VerbNet | None = None, framenet: str | None = None) -> None:
        """Refuse releases of VerbNet and FrameNet that this SemLink was not made for.

        The same class number can mean different classes in two releases. A lexicon whose version is
        unknown is accepted.

        Parameters
        ----------
        verbnet : VerbNet, optional
            The VerbNet to check.
        framenet : str, optional
            The version of FrameNet to check, such as ``"1.5"``.

        Raises
        ------
        VerbkernError
            If a version does not match.
        """
        if (
            verbnet
            and verbnet.version[0].isdigit()
            and verbnet.version not in self.verbnet_versions
        ):
            raise VerbkernError(
                f"{self} uses the class numbers of VerbNet {self.verbnet_versions[0]}, but "
                f"{verbnet.folder} is {verbnet}, which numbers classes differently"
            )
        if framenet and framenet[0].isdigit() and framenet != self.framenet_version:
            raise VerbkernError(
                f"{self} uses the frames of FrameNet {self.framenet_version}, "
                f"but this is FrameNet {framenet}, which names some differently"
            )

    def _named(self, *endings: str) -> list[Place]:
        return [file for file in self._files if file.name.lower().endswith(endings)]

    def _required(self, name: str) -> Place:
        if found := self._named(name.lower()):
            return found[0]
        raise file_error(str(self.folder), None, f"this needs SemLink's file {name}")

    @property
    def instance_files(self) -> list[Place]:
        """The files of labelled instances; an empty list if this copy has none."""
        return (
            self._named("semlink-2", "semlink2.instances")
            if self.version == "2"
            else self._named(".sl") or self._named(".okay")
        )

    def instances(self) -> Iterator[Proposition]:
        """Yield the labelled verbs of the Wall Street Journal.

        Yields
        ------
        Proposition
            A verb as `PropBank.instances` gives it. It also has a `verb_class` and a `frame`, and
            its arguments have a `thematic_role`; each is None where SemLink gives none.
        """
        for file in self.instance_files:
            yield from read_lines(file, _proposition)

    @cached_property
    def frame_links(self) -> list[FrameLink]:
        """The frames that VerbNet's members evoke, as (verb_class, verb, frame) tuples."""
        if self.version == "2":
            keys = self._json("vn-fn2.json").items()
            links = [(*_class_and_verb(key), frame) for key, frames in keys for frame in frames]
        else:
            with read_xml(self._required("VNC-FNF.s")) as root:
                links = [
                    (each.attrib["class"], each.attrib["vnmember"], each.attrib["fnframe"])
                    for each in root
                ]
        return [FrameLink(*link) for link in links if link[2] not in _NO_FRAME]

    @cached_property
    def role_links(self) -> dict[tuple[str, str], dict[str, str]]:
        """For each (class, frame) pair, the thematic role of each frame element."""
        links: dict[tuple[str, str], dict[str, str]] = {}
        with read_xml(self._required("VN-FNRoleMapping.txt")) as root:
            for pair in root:
                roles = links.setdefault((pair.attrib["class"], pair.attrib["fnframe"]), {})
                roles.update(
                    (role.attrib["fnrole"], role.attrib["vnrole"]) for role in pair.iter("role")
                )
        return links

    @property
    def has_frame_links(self) -> bool:
        """Whether this copy has the file that `frame_links` reads."""
        return bool(self._named("vn-fn2.json" if self.version == "2" else "vnc-fnf.s"))

    @property
    def has_role_links(self) -> bool:
        """Whether this copy has the file that `role_links` reads."""
        return bool(self._named("vn-fnrolemapping.txt"))

    @property
    def has_roleset_links(self) -> bool:
        """Whether this copy has the file that `roleset_links` reads."""
        return bool(self._named("pb-vn2.json" if self.version == "2" else "vnpbmappings"))

    @cached_property
    def roleset_links(self) -> dict[str, dict[str, dict[str, str]]]:
        """For each PropBank roleset and each of its classes, the thematic role of each argument."""
        if self.version == "2":
            return self._json("pb-vn2.json")
        links: dict[str, dict[str, dict[str, str]]] = {}
        with read_xml(self._required("vnpbMappings")) as root:
            for each in root.iter("argmap"):
                roles = {f"ARG{role.attrib['pb-arg']}": role.attrib["vn-theta"] for role in each}
                links.setdefault(each.attrib["pb-roleset"], {})[each.attrib["vn-class"]] = roles
        return links

    def _json(self, name: str) -> dict:
        file = self._required(name)
        try:
            content = json.loads(text_of(file))
        except json.JSONDecodeError as error:
            raise file_error(str(file), error.lineno, f"malformed JSON: {error.msg}") from None
        if not isinstance(content, dict):
            raise file_error(str(file), None, "expected a JSON object")
        return content


def _class_and_verb(key: str) -> tuple[str, str]:
    """Split a key such as `21.1-1-chip` into its class and its verb. Both may hold hyphens."""
    parts = key.split("-")
    numbers = next((n for n, part in enumerate(parts) if not part[:1].isdigit()), len(parts) - 1)
    return "-".join(parts[:numbers]), "-".join(parts[numbers:])


def _proposition(fields: list[str]) -> Proposition:
    if fields[3:4] == ["gold"]:
        fields = fields[:3] + fields[4:]
    file, sentence, terminal, verb, verb_class, frame, roleset, *rest = fields
    return Proposition(
        file,
        int(sentence),
        int(terminal),
        verb.removesuffix("-v"),
        roleset,
        parse_pointers(rest),
        class_number(verb_class) if any(map(str.isdigit, verb_class)) else None,
        None if frame in _NO_FRAME else frame,
    )
