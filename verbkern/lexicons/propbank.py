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
    # The coreferent mentions of the argument, such as a phrase and its trace. Each is a list of
    # (terminal, height) nodes, which has several if the mention is discontinuous.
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
    # Only SemLink's instances have these two.
    verb_class: str | None = None
    frame: str | None = None

    @property
    def document(self) -> str:
        return document_name(self.file)


class Roleset(NamedTuple):
    """One sense of a predicate, as PropBank's frame files define it."""

    description: str
    roles: dict[str, str]  # maps ARG0, ARG1, ... to their descriptions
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
    """Yield an instance for each line of a file, by calling `parse` on the line's fields."""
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
    """PropBank I: the verbs of the Wall Street Journal, with their senses and arguments.

    It holds pointers into the Penn Treebank, and no text; `import_propbank` joins the two.

    Parameters
    ----------
    path : str or path-like, optional
        PropBank's folder or zip file, or its ``prop.txt``. By default it is looked for in NLTK's
        data folder.

    Attributes
    ----------
    file : pathlib.Path or zipfile.Path
        The file of instances.
    folder : pathlib.Path or zipfile.Path
        The folder under which the frame files are looked for.

    Raises
    ------
    VerbkernError
        If no ``prop.txt`` is found.

    Examples
    --------
    >>> first = next(vk.PropBank().instances())
    >>> first.document, first.sentence
    ('wsj_0001', 0)
    """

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
        """Read the annotated verbs.

        Returns
        -------
        iterator of Proposition
            Each verb's `document`, `sentence` and `terminal`, which locate it in the treebank, with
            its `lemma`, `roleset` and `arguments`.
        """
        return read_lines(self.file, _proposition)

    @cached_property
    def rolesets(self) -> dict[str, Roleset]:
        """The rolesets by ID, each with its `description`, `roles` and `verb_classes`."""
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
