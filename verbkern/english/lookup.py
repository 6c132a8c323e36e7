"""What the three lexicons say of a word or of a sense. This needs neither spaCy nor Numba."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from verbkern.display.html import Displayable, Markup, join, tag
from verbkern.display.tables import printable
from verbkern.english.semantics import event_semantics
from verbkern.errors import VerbkernError, file_error, nearest
from verbkern.folders import default_model
from verbkern.formats.files import PathLike
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS
from verbkern.lexicons.unified import INVENTORIES, UnifiedLexicon, decode_lexicon
from verbkern.storage.archive import read_archive, reported_as_damage
from verbkern.syntax.classes import is_verbnet_class, top_class
from verbkern.syntax.morphology import VerbForms
from verbkern.syntax.multiword import entry_name, head_word

_TITLES = {VERB_CLASS: "VerbNet classes", FRAME: "FrameNet frames", ROLESET: "PropBank rolesets"}
_WIDTH = 100
Sense = dict[str, Any]


@dataclass(frozen=True)
class Lookup(Displayable):
    """The lexicons' entries for a word or a sense. It prints as text, and draws itself in Jupyter.

    Each sense is a dict with its "name", "definition", "roles" and "links", and all its "members".
    A class also has its "alternations", each with its "syntax", "examples" and "semantics".

    Parameters
    ----------
    query : str
        The word or the sense, as the lexicons spell it.
    classes, frames, rolesets : list of dict
        The senses in VerbNet, FrameNet and PropBank.
    multiword : list of str
        The entries of several words that have this word as their head, such as "give_up".
    see_also : list of str
        Other words that the query may mean, such as "see" for "saw", or "order.n" for "order".
    is_word : bool
        Whether `query` is a word. The members are shown only for a sense.
    """

    query: str
    classes: list[Sense]
    frames: list[Sense]
    rolesets: list[Sense]
    multiword: list[str]
    see_also: list[str]
    is_word: bool

    def as_json(self) -> dict[str, Any]:
        """Convert the entries to plain data for `json.dumps`.

        Returns
        -------
        dict
            The fields.
        """
        return dict(vars(self))

    def _columns(self) -> Iterator[tuple[str, list[Sense]]]:
        columns = zip(INVENTORIES, (self.classes, self.frames, self.rolesets), strict=True)
        return ((key, senses) for key, senses in columns if senses)

    def records(self) -> list[dict[str, Any]]:
        """List the rows of the table that `to_pandas` gives.

        Returns
        -------
        list of dict
            A row for each sense, with its "inventory".
        """
        return [{"inventory": key} | each for key, senses in self._columns() for each in senses]

    def _facts(self, sense: Sense) -> Iterator[tuple[str, str]]:
        """Yield what is shown of a sense, as a heading and a text for each line."""
        # A frame has a dozen elements that any event may have, such as Time.
        kinds = {
            name: kind
            for name, kind in sense["roles"].items()
            if kind not in ("Peripheral", "Extra-Thematic")
        }
        roles = [
            f"{name} ({kind})" if kind and not kind.startswith("Core") else name
            for name, kind in kinds.items()
        ]
        others = [name for name in sense["roles"] if name not in kinds]
        facts = {
            "": sense["definition"],
            "roles": ", ".join(roles),
            "other roles": "" if self.is_word else ", ".join(others),
            "links": ", ".join(name for names in sense["links"].values() for name in names),
            "members": "" if self.is_word else ", ".join(sense["members"]),
        }
        yield from ((name, text) for name, text in facts.items() if text)
        for each in sense.get("alternations", ()):
            yield each["description"] or each["syntax"], " ".join(each["examples"][:1])
            if not self.is_word and each["semantics"]:
                yield "", "means " + ", ".join(each["semantics"])

    def _lists(self) -> list[tuple[str, str]]:
        lists = {"Multiword entries": self.multiword, "See also": self.see_also}
        return [(title, ", ".join(words)) for title, words in lists.items() if words]

    def __str__(self) -> str:
        lines = [self.query]
        for key, senses in self._columns():
            lines += ["", _TITLES[key]]
            for sense in senses:
                lines.append(f"  {sense['name']}")
                texts = (": ".join(filter(None, fact)) for fact in self._facts(sense))
                lines += (_filled(text, " " * 4) for text in texts)
        for title, words in self._lists():
            lines += ["", title, _filled(words, " " * 2)]
        return printable("\n".join(lines))

    def html(self) -> Markup:
        """Render the three lexicons side by side.

        Returns
        -------
        str
            An HTML fragment.
        """

        def shown(sense: Sense) -> Markup:
            facts = (
                tag("div", name and tag("i", f"{name}: "), text)
                for name, text in self._facts(sense)
            )
            return tag(
                "details",
                tag("summary", tag("b", sense["name"])),
                *facts,
                open="",
                style="margin-bottom: .8em",
            )

        columns = (
            tag("div", tag("h4", _TITLES[key]), *map(shown, senses), style="flex: 1 1 18em")
            for key, senses in self._columns()
        )
        lists = (tag("p", tag("b", f"{title}: "), words) for title, words in self._lists())
        return join([tag("h3", self.query), tag("div", *columns, class_="beside"), *lists])


def _filled(text: str, indent: str) -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False
    )


def lookup(query: str, model: PathLike | None = None) -> Lookup:
    """Find what VerbNet, FrameNet and PropBank say of a word, or list the members of a sense.

    Parameters
    ----------
    query : str
        A word, such as "give", "gave", "give up" or "order.n"; a class, such as "give-13.1" or
        "13.1"; a frame, such as "Giving"; or a roleset, such as "give.01". A word with no part of
        speech is taken as a verb, if it can be one.
    model : str or path-like, optional
        The file of an English model. By default it is the one that `analyze` uses.

    Returns
    -------
    Lookup
        The entries.

    Raises
    ------
    VerbkernError
        If no lexicon has it. The message suggests near spellings.

    Examples
    --------
    >>> [each["name"] for each in vk.lookup("ordered").classes]
    ['get-13.5.1', 'order-58.3']
    """
    if not isinstance(query, str) or not (query := query.strip()):
        raise VerbkernError("give a word, a class, a frame or a roleset to look up")
    path = Path(model or default_model()).resolve()
    return _index(path, path.stat().st_mtime_ns).find(query)


@lru_cache(1)
def _index(path: Path, _modified: int) -> _Index:
    archive = read_archive(path, only=["lexicon"])
    if "lexicon" not in archive.arrays:
        raise file_error(path, None, "only a model from `verbkern setup` holds the lexicons")
    with reported_as_damage(path):
        return _Index(decode_lexicon(archive.array("lexicon", np.uint8)))


class _Index:
    """Finds the senses that a query means, and describes them."""

    def __init__(self, lexicon: UnifiedLexicon) -> None:
        self._lexicon, self._senses = lexicon, {key: lexicon.candidates(key) for key in INVENTORIES}
        self._units = {unit for own in self._senses.values() for unit in own}

    def find(self, query: str) -> Lookup:
        lexicon = self._lexicon
        names = {name: (key, name) for key in INVENTORIES for name in lexicon.senses(key)}
        names |= {each.name: (VERB_CLASS, number) for number, each in lexicon.classes.items()}
        if is_verbnet_class(query) and top_class(query) in lexicon.classes:
            own = lexicon.class_name(top_class(query))
            # Another name with this number is a class of another release.
            query = own if query[0].isdigit() or query.lower().startswith(own) else query
        # "Giving" is the frame, and "giving" the verb.
        if query not in names and (units := self._units_of(query)):
            return self._of_word(units)
        plain = {name.lower(): own for name, own in names.items()}
        if (found := names.get(query) or plain.get("_".join(query.lower().split()))) is None:
            words = {unit.rpartition(".")[0] for unit in self._units}
            hint = nearest(
                query[:100], [*(n for n in names if not n[0].isdigit()), *sorted(words)], 0.7
            )
            raise VerbkernError(f"the lexicons have no word or sense {query[:100]!r}{hint}")
        sense = self._described(*found, "")
        classes, frames, rolesets = ([sense] * (key == found[0]) for key in INVENTORIES)
        return Lookup(sense["name"], classes, frames, rolesets, [], [], False)

    def _units_of(self, query: str) -> list[str]:
        """Return the lexical units that a word may mean, verbs first."""
        entry = entry_name(query)
        first, *rest = entry.split("_")
        # An inflected form starts as its lemma does, except in the verbs "be", "eat" and "go".
        heads = {head_word(unit.rpartition(".")[0]) for unit in self._units if unit[0] == first[:1]}
        lemmas = VerbForms(sorted(heads - {""} | {"be", "eat", "go"})).readings(first)
        entries = [entry, entry.replace("-", ""), *("_".join([each, *rest]) for each in lemmas)]
        others = sorted(unit for unit in self._units if unit.rpartition(".")[0] in entries)
        others.sort(key=lambda unit: entries.index(unit.rpartition(".")[0]))
        units = [entry, *(f"{each}.v" for each in entries), *others]
        return [unit for unit in dict.fromkeys(units) if unit in self._units]

    def _of_word(self, units: list[str]) -> Lookup:
        entry, _, pos = units[0].rpartition(".")
        classes, frames, rolesets = (
            [
                self._described(key, name, units[0])
                for name in sorted(self._senses[key].get(units[0], ()))
            ]
            for key in INVENTORIES
        )
        entries = {unit.rpartition(".")[0] for unit in self._units if unit.endswith(f".{pos}")}
        longer = sorted(each for each in entries if each.startswith(f"{entry}_"))
        word, *others = (unit.removesuffix(".v") for unit in units)
        return Lookup(word, classes, frames, rolesets, longer, others, True)

    def _described(self, key: str, name: str, unit: str) -> Sense:
        """Describe a sense. Given a lexical unit, it has only that one's links and syntax."""
        lexicon, verb = self._lexicon, unit.removesuffix(".v")
        entry = lexicon.senses(key)[name]
        members = sorted({unit.removesuffix(".v") for unit in entry.units})
        rolesets = self._senses[ROLESET].get(unit, ()) if verb else lexicon.rolesets
        links: dict[str, Any] = {
            ROLESET: [each for each in rolesets if name in lexicon.linked(ROLESET, each, key, verb)]
        }
        verbs = [verb] if verb else members
        if key == VERB_CLASS:
            own = lexicon.classes[name]
            links[FRAME] = sorted({frame for each in verbs for frame in own.frames.get(each, ())})
            alternations = [
                {
                    "description": each.description,
                    "syntax": " ".join(value or kind for kind, value in each.slots),
                    "examples": each.examples,
                    "semantics": [str(s).replace("?", "") for s in event_semantics(each, {})],
                }
                for each in own.syntax_of(verb)
            ]
            facts = {"name": own.name, "definition": "", "roles": dict.fromkeys(own.roles, "")}
            return facts | {"links": links, "members": members, "alternations": alternations}
        if key == FRAME:
            pairs = ((number, each) for each in verbs for number in lexicon.classes_of(each))
            numbers = {n for n, each in pairs if name in lexicon.linked(VERB_CLASS, n, FRAME, each)}
            definition, roles = lexicon.frames[name].definition, lexicon.frames[name].roles
        else:
            roleset = lexicon.rolesets[name]
            links, numbers = {FRAME: roleset.frames}, set(roleset.classes)
            definition, roles = roleset.definition, roleset.roles
        links = {VERB_CLASS: sorted(map(lexicon.class_name, numbers))} | links
        return {
            "name": name,
            "definition": definition,
            "roles": roles,
            "links": links,
            "members": members,
        }
