"""A verb lexicon: the classes that each verb can have, from a published lexicon or a table."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from verbkern.errors import VerbkernError, errors_at, file_error
from verbkern.formats.files import PathLike, peek_text
from verbkern.lexicons.framenet import FrameNet
from verbkern.lexicons.locations import locate
from verbkern.lexicons.propbank import PropBank, has_frame_files
from verbkern.lexicons.verbnet import VerbNet
from verbkern.syntax.classes import Spellings, class_number, is_verbnet_class
from verbkern.syntax.multiword import entry_name

Lexicon = Mapping[str, Iterable[str]]
Resource = FrameNet | PropBank | VerbNet

_LEMMA_HEADING = re.compile(r"(verb )?(lemma|verb|word|predicate|member|(lexical.)?unit|lu)s?")
_CLASS_HEADING = re.compile(r"(?<![a-z])(class|frame|label|sense|roleset|verbnet|categor)|^vn$")
_HEADER_WITHIN = 4  # The header is sought in this many rows, since a title may stand above it.
_SPACED = re.compile(r"[^\s,;]+ +[^\s,;]*\d")  # as in `walk 51.3.2, 13.5.1`
# What a spreadsheet makes of a class's number: a date, or a number with a decimal comma.
_SPOILT_NUMBER = re.compile(
    r"\d+,\d+|\d+[./-]\d+[./-]\d{4}|\d{4}-\d\d-\d\d.*|\d+/\d+(/\d+)?|\d+[-. ]+[A-Z][a-z]{2}"
)
# The share of labels that may be missing from a lexicon. A corpus may use a few stray classes, but
# far more are missing if it was labelled with another release.
_MOST_UNKNOWN_LABELS = 0.02
# A lexicon is refused if it has this many of the training verbs, but none of the labels.
_ENOUGH_VERBS = 5


class PublishedLexicon(dict[str, list[str]]):
    """A lexicon from VerbNet or FrameNet, with the release's name and all its classes."""

    release: str
    classes: Collection[str]

    def check_labels(self, labels: Iterable[str]) -> None:
        """Refuse labels of another release or lexicon: the same number can mean another class."""
        counts = Counter(labels)
        known = {*self.classes, *(name for name in counts if class_number(name) in self.classes)}
        unknown = Counter({name: n for name, n in counts.items() if name not in known})
        if unknown.total() > _MOST_UNKNOWN_LABELS * counts.total():
            examples = ", ".join(name for name, _ in unknown.most_common(3))
            raise VerbkernError(
                f"the lexicon is {self.release}, but {unknown.total() / counts.total():.0%} of the "
                f"labels are not its top-level classes ({examples}); "
                "give the lexicon and version that they use"
            )


def read_lexicon(path: PathLike, units: bool = False) -> dict[str, list[str]]:
    """Read the classes that each verb can have, from a published lexicon or a table.

    Parameters
    ----------
    path : str or path-like
        The folder or zip file of VerbNet, FrameNet or PropBank's frame files, or a file of
        ``lemma<TAB>class`` lines. Such a table may have a header, and commas, semicolons or spaces
        in place of tabs.
    units : bool, default=False
        List lexical units such as ``give_up.v`` in place of lemmas. FrameNet and PropBank then give
        their units of every part of speech.

    Returns
    -------
    dict of str to list of str
        The sorted classes of each lemma or unit. VerbNet's are top-level classes. The words of a
        multiword entry are joined by ``_``, as in ``give_up``.

    Raises
    ------
    VerbkernError
        If the lexicon is malformed or empty.

    Examples
    --------
    >>> vk.read_lexicon("verbnet")["order"]
    ['13.5.1', '58.3']
    >>> vk.read_lexicon("framenet", units=True)["order.v"]
    ['Getting', 'Request']
    """
    if Path(path).is_dir() or Path(path).suffix == ".zip":
        return lexicon_of(published(path), units)
    if not (lexicon := _grouped(_by_number(list(_table_pairs(path, units))))):
        raise file_error(path, None, "the lexicon lists no verb")
    return lexicon


def for_labels(lexicon: Lexicon, labels: Mapping[str, set[str]]) -> dict[str, list[str]]:
    """Copy a lexicon, with its classes spelt as the training data spell them.

    `labels` gives the classes that each verb has in the training data.
    """
    spellings = Spellings(sorted(classes := set[str]().union(*labels.values())))
    try:
        pairs = [
            (verb, spellings.known(name.strip()))
            for verb, names in lexicon.items()
            for name in ([names] if isinstance(names, str) else names)
        ]
        found = _grouped(pairs)
    except (AttributeError, TypeError):
        raise VerbkernError("a lexicon is a path, or a mapping from lemma to class names") from None
    shared = found.keys() & labels.keys()
    if len(shared) >= _ENOUGH_VERBS and classes.isdisjoint(name for _, name in pairs):
        verb = min(shared)
        raise VerbkernError(
            f"the lexicon has none of the labels: it gives {verb!r} {', '.join(found[verb][:3])}, "
            f"and the data {', '.join(sorted(labels[verb])[:3])}"
        )
    return found


def published(path: PathLike) -> Resource:
    """Open the release of FrameNet, PropBank or VerbNet at `path`, whichever it is."""
    if FrameNet.is_in(place := locate(path)):
        return FrameNet(path)
    return PropBank(path) if has_frame_files(place) else VerbNet(path)


def roles_of(resource: Resource) -> dict[str, list[str]]:
    """Return each frame's elements, or each roleset's or top-level class's roles."""
    if isinstance(resource, FrameNet):
        return {name: list(frame.elements) for name, frame in resource.frames.items()}
    if isinstance(resource, PropBank):
        return {name: list(roleset.roles) for name, roleset in resource.rolesets.items()}
    classes = resource.classes.items()
    return {number: [r for sub in each.family() for r in sub.roles] for number, each in classes}


def lexicon_of(resource: Resource, units: bool = False) -> PublishedLexicon:
    """Return the lexicon of a release. `units` is as in `read_lexicon`."""
    if isinstance(resource, FrameNet):
        listed = {n: [u.key for u in frame.units.values()] for n, frame in resource.frames.items()}
    elif isinstance(resource, PropBank):
        listed = {name: list(roleset.aliases) for name, roleset in resource.rolesets.items()}
    else:
        listed = {
            number: ["_".join(verb.words) + ".v" for verb in each.all_members()]
            for number, each in resource.classes.items()
        }
    pairs = [(unit, name) for name, own in listed.items() for unit in own]
    if not units:
        pairs = [(unit.removesuffix(".v"), name) for unit, name in pairs if unit.endswith(".v")]
    lexicon = PublishedLexicon(_grouped(pairs))
    lexicon.release, lexicon.classes = str(resource), frozenset(listed)
    return lexicon


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    classes: dict[str, set[str]] = {}
    for lemma, name in pairs:
        classes.setdefault(entry_name(lemma), set()).add(name)
    return {lemma: sorted(names) for lemma, names in classes.items()}


def _by_number(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Spell `get-13.5.1` as `13.5.1`, unless the file gives that number to several names."""
    named = {name for _, name in pairs if is_verbnet_class(name) and name != class_number(name)}
    uses = Counter(map(class_number, named))
    numbers = {name: class_number(name) for name in named if uses[class_number(name)] == 1}
    return [(lemma, numbers.get(name, name)) for lemma, name in pairs]


def _table_pairs(path: PathLike, units: bool) -> Iterator[tuple[str, str]]:
    """Yield the (lemma, class) pairs of a table that a person may have typed or exported."""
    with peek_text(path) as (_, lines):
        numbered = [(number, line.strip(" \r\n")) for number, line in enumerate(lines, 1)]
    rows = [(n, text) for n, text in numbered if text.strip(',;"\t ') and text.lstrip()[0] != "#"]
    has_tabs, columns = any("\t" in text.strip() for _, text in rows), None
    for place, (_, text) in enumerate(rows[:_HEADER_WITHIN]):
        if columns := _named_columns(_cells(text, has_tabs)):
            rows = rows[place + 1 :]
            break
    for number, text in rows:
        with errors_at(path, number):
            lemma, cell = _lemma_and_class(_cells(text, has_tabs), columns, text)
            names = _classes_in(cell)
        # A lexicon of lemmas serves as one of verbs' lexical units, and the other way round.
        if units and not re.search(r"\.[a-z]+$", lemma):
            lemma += ".v"
        yield from ((lemma if units else lemma.removesuffix(".v"), name) for name in names)


def _cells(text: str, has_tabs: bool) -> list[str]:
    """Split a line at tabs or, in a file with no tabs, at whatever ends its first cell."""
    mark = re.match(r'(?:"[^"]*"|[^,;"])*+([,;])', text)
    delimiter = "\t" if has_tabs else mark[1] if mark and not _SPACED.match(text) else " "
    text = text[: csv.field_size_limit()].replace("\t", "\t" if has_tabs else " ")
    (row,) = csv.reader([text.strip(" ")], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip().rstrip(",;") for cell in row]


def _named_columns(cells: list[str]) -> tuple[int, int, int] | None:
    """If this is a header, return the columns of the lemma and the class, and how many it has."""
    lemmas = [n for n, cell in enumerate(cells) if _LEMMA_HEADING.fullmatch(cell.lower())]
    classes = [n for n, cell in enumerate(cells) if _CLASS_HEADING.search(cell.lower())]
    return (lemmas[0], classes[0], len(cells)) if len(lemmas) == len(classes) == 1 else None


def _lemma_and_class(
    cells: list[str], columns: tuple[int, int, int] | None, text: str
) -> list[str]:
    """Pick a row's lemma and class cells. `text` is the whole line, for error messages."""
    if columns and max(columns[:2]) < len(cells) and not any(cells[columns[2] :]):
        cells = [cells[columns[0]], cells[columns[1]]]
    cells = list(filter(None, cells))
    if len(cells) > 2 and all(is_verbnet_class(cell) and not cell.isdigit() for cell in cells[1:]):
        cells = [cells[0], ", ".join(cells[1:])]
    if len(cells) != 2:
        raise VerbkernError(f"expected a lemma, a tab and a class, but found {text[:60]!r}")
    if is_verbnet_class(cells[0]):
        raise VerbkernError(f"the lemma must come before the class, unlike {text[:60]!r}")
    return cells


def _classes_in(cell: str) -> list[str]:
    """Split a cell that lists one or more classes."""
    if _SPOILT_NUMBER.fullmatch(cell):
        raise VerbkernError(
            f"a spreadsheet seems to have made {cell!r} of a class's number; "
            "write classes with their names, as in get-13.5.1"
        )
    if all(map(is_verbnet_class, words := re.split(r"[\s,;|/]+", cell.strip(",; ")))):
        return words
    return list(filter(None, map(str.strip, re.split("[,;|]", cell))))
