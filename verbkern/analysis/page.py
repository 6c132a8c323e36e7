"""An analysed sentence as HTML: its text once, and a panel for the predicate that is chosen.

The page runs no script. Each predicate is a radio button, and style rules show what belongs to it.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from verbkern.display.html import Markup, table, tag
from verbkern.formats.targets import VERB_CLASS
from verbkern.syntax.labels import NONE

_CHOICES = 40  # In a sentence with more predicates, some buttons open two panels.
_RULES = """
.vk .s { margin: 0; padding: .6em 0; border-top: 1px solid #8884; }
.vk .s > p { margin: 0; font-size: 1.1em; line-height: 1.9; overflow-wrap: anywhere; }
.vk .s label { cursor: pointer; font-weight: 600; border-bottom: 2px dotted #3b82f6; }
.vk .s input { position: absolute; opacity: 0; margin: 0; }
.vk .s label:has(:checked) { border-bottom: 3px solid #3b82f6; }
.vk .s label:has(:focus-visible) { outline: 2px solid #3b82f6; }
.vk .s mark { background: none; border-radius: 0; padding: .15em 0; }
.vk .s small { display: none; padding: .3em .4em; font-size: .7em; font-weight: 700; }
.vk .s .panel { display: none; flex-wrap: wrap; align-items: start; gap: 0 2em; font-size: .9em; }
.vk .s .means { flex-basis: 100%; font-family: monospace; opacity: .8; }
.vk .s table { margin: .3em 0; }
.vk .s th, .vk .document { opacity: .7; font-weight: 500; }
.vk .document { margin: 1.5em 0 .2em; font-size: 1em; }
"""
_CHOSEN = """.vk .s:has(.v{0}:checked) .a{0} {{ background: var(--c{0}); }}
.vk .s:has(.v{0}:checked) small.a{0} {{ display: inline; }}
.vk .s:has(.v{0}:checked) .p{0} {{ display: flex; }}
"""
STYLE = tag("style", Markup(_RULES + "".join(map(_CHOSEN.format, range(_CHOICES)))))


class Shown(NamedTuple):
    """What the page shows of one predicate."""

    verb: Mapping[str, Any]  # its JSON
    spans: Sequence[tuple[int, int, str]]  # its roles that do not overlap, with their names
    semantics: Sequence[str]


def sentence_html(text: str, start: int, predicates: Sequence[Shown]) -> Markup:
    """Render a sentence that begins at the offset `start`. `STYLE` must be on the same page."""
    panels = (_panel(each, number % _CHOICES) for number, each in enumerate(predicates))
    return tag("form", tag("p", *_segments(text, start, predicates)), *panels, class_="s")


def _segments(text: str, start: int, predicates: Sequence[Shown]) -> Iterator[object]:
    """Cut the text wherever a role or a predicate begins or ends, and mark each part."""
    words = [(each.verb["start"], each.verb["end"]) for each in predicates]
    spans = [(n % _CHOICES, *span) for n, each in enumerate(predicates) for span in each.spans]
    edges = {
        start,
        start + len(text),
        *(n for own in (*words, *(s[1:3] for s in spans)) for n in own),
    }
    for first, stop in pairwise(sorted(edges)):
        part: object = text[first - start : stop - start]
        if (
            number := next((n for n, (_, end) in enumerate(words) if end == stop), None)
        ) is not None:
            checked = Markup(" checked") * (not number)
            button = Markup('<input type="radio" name="v" class="v{}"{}>').format(
                number % _CHOICES, checked
            )
            part = tag("label", button, part)
        over = [(n, end, name) for n, begin, end, name in spans if begin <= first < end]
        yield _coloured("mark", part, [(n, name) for n, _, name in over]) if over else part
        yield from (_coloured("small", name, [(n, name)]) for n, end, name in over if end == stop)


def _coloured(element: str, content: object, roles: Sequence[tuple[int, str]]) -> Markup:
    """Give an element its role's colour under each predicate, to show when that is chosen."""
    hues = ((n, zlib.crc32(name.rpartition("/")[2].encode()) % 360) for n, name in roles)
    style = ";".join(f"--c{n}:hsla({hue},80%,55%,.3)" for n, hue in hues)
    return tag(element, content, class_=" ".join(f"a{n}" for n, _ in roles), style=style)


def _panel(predicate: Shown, number: int) -> Markup:
    verb = predicate.verb
    lemma = " ".join(filter(None, (verb["modal"], "not" * verb["negated"], verb["lemma"])))
    senses = [
        (
            key,
            verb["class_name"]
            if key == VERB_CLASS and verb["class_name"]
            else "—"
            if each["label"] == NONE
            else each["label"],
            f"{each['confidence']:.2f}",
            each["basis"],
        )
        for key, each in verb["senses"].items()
    ]
    roles = [
        (
            " · ".join(filter(None, each.get("names", {}).values())) or each["role"],
            each["head"],
            f"{each['confidence']:.2f}",
            each.get("description") or "",
        )
        for each in verb["roles"]
    ]
    tables: list[tuple[Sequence[str], Sequence[Sequence[str]]]] = [
        ((lemma, "sense", "confidence", "basis"), senses),
        (("role", "head", "confidence", ""), roles),
    ]
    parts = [table(*each) for each in tables if each[1]]
    parts += [tag("div", ", ".join(predicate.semantics), class_="means")] * bool(
        predicate.semantics
    )
    return tag("div", *parts, class_=f"panel p{number}")
