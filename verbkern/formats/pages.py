"""Writing a report as a self-contained HTML file."""

from __future__ import annotations

from collections.abc import Iterable

from verbkern.display.html import STYLE, Markup, tag
from verbkern.formats import suffixes
from verbkern.formats.files import PathLike, write_text

_OPENING = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">{title}<style>{style}</style></head>
<body class="vk" style="margin: 2em auto; max-width: 72em; padding: 0 1em">
"""


def write_page(path: PathLike, title: str, content: Iterable[Markup]) -> None:
    """Write one HTML file that loads nothing."""
    suffixes.HTML.check(path)
    with write_text(path) as out:
        out.writelines([_OPENING.format(title=tag("title", title), style=STYLE), tag("h1", title)])
        out.writelines(content)
        out.write("</body></html>\n")
