"""Drawing trees: a compact layout of the nodes, and its rendering as SVG."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Sequence

from verbkern.display.html import Markup, tag
from verbkern.syntax import labels

# In pixels. The font is monospaced, so a label's width follows from its characters.
_FONT, _CHARACTER, _GAP, _LEVEL, _BOX = 12, 7.3, 12, 40, 18
_HIGHLIGHT, _TARGET = "#f5a623", "#3b82f6"


def shown(label: str) -> str:
    """Return a label as it is drawn, without its type or the mark of a target."""
    return labels.untyped(label).removeprefix(labels.TARGET) or label


def width_of(text: str) -> float:
    """Return a text's width in pixels. A wide East Asian character counts twice."""
    return _CHARACTER * sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def layout(widths: Sequence[float], children: Sequence[Sequence[int]]) -> list[tuple[float, int]]:
    """Return each node's centre and level. Subtrees are pushed as close as their outlines allow."""
    offset = [0.0] * len(widths)  # from the parent's centre
    outlines: dict[int, list[tuple[float, float]]] = {}  # left and right edges, level by level
    for node in reversed(range(len(widths))):
        merged: list[tuple[float, float]] = []
        for child in children[node]:
            outline = outlines.pop(child)
            clearances = (
                ours[1] + _GAP - theirs[0] for ours, theirs in zip(merged, outline, strict=False)
            )
            offset[child] = shift = max(clearances, default=0.0)
            for level, (left, right) in enumerate(outline):
                merged[level : level + 1] = [
                    (merged[level][0] if level < len(merged) else left + shift, right + shift)
                ]
        middle = (
            (offset[children[node][0]] + offset[children[node][-1]]) / 2 if children[node] else 0
        )
        for child in children[node]:
            offset[child] -= middle
        own = (-widths[node] / 2, widths[node] / 2)
        outlines[node] = [own, *((left - middle, right - middle) for left, right in merged)]
    places = [(-min(left for left, _ in outlines[0]), 0)] * len(widths)
    for node, below in enumerate(children):
        for child in below:
            places[child] = places[node][0] + offset[child], places[node][1] + 1
    return places


def draw(
    node_labels: Sequence[str], children: Sequence[Sequence[int]], highlighted: Collection[int] = ()
) -> Markup:
    """Draw a tree in the surrounding text's colour, with its target boxed and some nodes marked."""
    texts = list(map(shown, node_labels))
    widths = list(map(width_of, texts))
    points = [
        (x + _GAP / 2, level * _LEVEL + _BOX / 2 + 2) for x, level in layout(widths, children)
    ]
    edges, boxes, words = [], [], []
    for node, (x, y) in enumerate(points):
        for child in children[node]:
            marked = node in highlighted and child in highlighted
            stroke = (
                {"stroke": _HIGHLIGHT, "stroke_width": 2.5}
                if marked
                else {"stroke": "currentColor", "opacity": 0.4}
            )
            line = f"M{x:.1f} {y + _BOX / 2}L{points[child][0]:.1f} {points[child][1] - _BOX / 2}"
            edges.append(tag("path", d=line, **stroke))
        is_target = labels.is_target(node_labels[node])
        if is_target or node in highlighted:
            place = {
                "x": f"{x - widths[node] / 2 - 4:.1f}",
                "y": y - _BOX / 2,
                "width": f"{widths[node] + 8:.1f}",
            }
            paint = {
                "fill": _HIGHLIGHT + "55" if node in highlighted else "none",
                "stroke": _TARGET if is_target else "none",
            }
            boxes.append(tag("rect", **place, **paint, height=_BOX, rx=4, stroke_width=2))
        weight = "bold" if labels.is_lexical(node_labels[node]) else "normal"
        words.append(tag("text", texts[node], x=f"{x:.1f}", y=y + 4, font_weight=weight))
    width = max(x + each / 2 for (x, _), each in zip(points, widths, strict=True)) + _GAP / 2
    font = {
        "font_family": "monospace",
        "font_size": _FONT,
        "text_anchor": "middle",
        "fill": "currentColor",
    }
    size = {"width": f"{width:.0f}", "height": max(y for _, y in points) + _BOX / 2 + 2}
    svg = tag(
        "svg", *edges, *boxes, tag("g", *words, **font), xmlns="http://www.w3.org/2000/svg", **size
    )
    return tag("div", svg, class_="scroll")
