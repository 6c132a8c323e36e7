"""Building HTML for notebooks and reports. All text is escaped unless it is `Markup`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import Markup, escape

from verbkern.extras import need

# Colours are translucent or inherited, so that they suit any light or dark theme.
STYLE = """
.vk { font: 14px/1.5 system-ui, sans-serif; }
.vk table { border-collapse: collapse; margin: .5em 0 1em; }
.vk th, .vk td { padding: .2em .7em; text-align: left !important; vertical-align: top; }
.vk tr { border-bottom: 1px solid #8884; }
.vk td.number { text-align: right !important; font-variant-numeric: tabular-nums; }
.vk mark { color: inherit; background: #f5a62366; border-radius: 3px; padding: 0 2px; }
.vk .bar { display: inline-block; height: .8em; background: #3b82f6; margin-right: .4em; }
.vk .bar.other { background: #e8833a; }
.vk .beside { display: flex; flex-wrap: wrap; align-items: start; gap: 0 2em; }
.vk .scroll { overflow-x: auto; }
.vk summary { cursor: pointer; }
"""


def join(parts: Iterable[object]) -> Markup:
    """Join pieces of a page. Each is escaped, unless it is `Markup` already."""
    return Markup().join(map(escape, parts))


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """Make an element. In an attribute's name `_` stands for `-`, and `class_` for `class`."""
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
    )
    return Markup(f"<{name}{listed}>{join(children)}</{name}>")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    """Make a table, with the cells that look like numbers aligned to the right."""

    def cell(value: object) -> Markup:
        numeric = not isinstance(value, Markup) and not str(value).strip("+-0123456789.,%")
        return tag("td", value, class_="number") if numeric else tag("td", value)

    head = tag("tr", *(tag("th", name) for name in header))
    return tag("table", head, *(tag("tr", *map(cell, row)) for row in rows))


def styled(*content: object) -> Markup:
    """Wrap content with its style, for a notebook or a page."""
    return tag("div", tag("style", Markup(STYLE)), *content, class_="vk")


class Displayable:
    """A result that shows itself in Jupyter, and whose main table converts to pandas."""

    def html(self) -> Markup:
        """Render the result.

        Returns
        -------
        str
            An HTML fragment.
        """
        raise NotImplementedError

    def records(self) -> list[dict[str, Any]]:
        """List the rows of the table that `to_pandas` gives.

        Returns
        -------
        list of dict
            Each row's values, by the name of their column.
        """
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return styled(self.html())

    def to_pandas(self) -> Any:
        """Convert the main table to a data frame. This needs pandas, from the extra ``jupyter``.

        Returns
        -------
        pandas.DataFrame
            A row for each of `records`.
        """
        return need("pandas", "jupyter").DataFrame(self.records())


def bar(share: float, colour: str = "") -> Markup:
    """Make a bar of a chart, of length `share` from 0 to 1. `colour` is "" or "other"."""
    return tag("span", class_=f"bar {colour}", style=f"width: {share * 7:.2f}em")
