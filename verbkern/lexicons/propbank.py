"""PropBank's `prop.txt` and frame files, and the pointer notation that SemLink shares."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.lexicons.locations import Place, files_in, locate, read_xml, text_of

_POINTER = re.compile(r"(\d+:\d+(?:[*,;]\d+:\d+)*)-([^=]+)(?:=([^;]*)(?:;(.*))?)?")


class Pointer(NamedTuple):
    """An argument, as `terminal:height` nodes. Terminals count the treebank's traces too."""

    label: str  # ARG0, ARGM-TMP, ARG2-to, ...
    # Links of a chain of coreferent nodes, each made of one or more pieces.
    chain: list[list[tuple[int, int]]]
    thematic_role: str | None = None

    @property
    def function(self) -> str:
        """The label without a numbered argument's preposition."""
        return self.label if self.label.startswith("ARGM") else self.label.partition("-")[0]


class Proposition(NamedTuple):
    """One use of a verb in the Wall Street Journal."""

    file: str
    sentence: int
    terminal: int
    lemma: str
    roleset: str
    arguments: list[Pointer]
    verb_class: str | None = None  # SemLink's
    frame: str | None = None  # SemLink's

    @property
    def document(self) -> str:
        return document_name(self.file)


class Roleset(NamedTuple):
    description: str
    roles: dict[str, str]  # ARG0, ... to what each means
    verb_classes: list[str]


def document_name(file: str) -> str:
    """Return `wsj_0001` for any treebank's path of that document."""
    return file.rpartition("/")[2].partition(".")[0].lower()


def parse_pointers(fields: Sequence[str]) -> list[Pointer]:
    """Parse the fields that are arguments. The verb itself and coreference links are not."""
    pointers = []
    for field in fields:
        found = _POINTER.fullmatch(field)
        if not found and re.match(r"\d+:", field):
            raise ValueError(field)
        if found and found[2].startswith("ARG"):
            links = [re.findall(r"(\d+):(\d+)", link) for link in found[1].split("*")]
            chain = [[(int(terminal), int(height)) for terminal, height in link] for link in links]
            pointers.append(Pointer(found[2], chain, found[3] or None))
    return pointers


def read_lines(file: Place, parse: Callable[[list[str]], Proposition]) -> Iterator[Proposition]:
    for number, line in enumerate(text_of(file).split("\n"), 1):
        if fields := line.split():
            try:
                proposition = parse(fields)
                if min(proposition.sentence, proposition.terminal) < 0:
                    raise ValueError(line)
            except ValueError:
                raise file_error(str(file), number, f"not an instance: {line[:60]!r}") from None
            yield proposition


class PropBank:
    """PropBank I: a folder, or its `prop.txt`. With no path, the one in NLTK's data folder."""

    def __init__(self, path: PathLike | None = None) -> None:
        place = locate(path, "propbank")
        files = [place] if place.is_file() else list(files_in(place, "prop.txt", recursive=True))
        if not files:
            raise file_error(str(place), None, "not PropBank: it has no prop.txt")
        self.file = files[0]
        self.folder = Path(str(place)).parent if place.is_file() else place

    def __str__(self) -> str:
        return "PropBank 1.0"

    def instances(self) -> Iterator[Proposition]:
        return read_lines(self.file, _proposition)

    @cached_property
    def rolesets(self) -> dict[str, Roleset]:
        rolesets = {}
        for file in files_in(self.folder, ".xml", recursive=True):
            with read_xml(file) as root:
                for each in root.iter("roleset"):
                    roles = {
                        f"ARG{r.attrib['n'].upper()}": r.get("descr", "") for r in each.iter("role")
                    }
                    classes = [name for name in each.get("vncls", "").split() if name != "-"]
                    rolesets[each.attrib["id"]] = Roleset(each.get("name", ""), roles, classes)
        return rolesets


def _proposition(fields: list[str]) -> Proposition:
    file, sentence, terminal, _, roleset, _, *arguments = fields
    lemma = roleset.rpartition(".")[0]
    return Proposition(
        file, int(sentence), int(terminal), lemma, roleset, parse_pointers(arguments)
    )
