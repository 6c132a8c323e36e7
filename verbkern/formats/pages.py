"""A self-contained HTML file."""

from __future__ import annotations

from verbkern.formats.files import PathLike, write_text
from verbkern.markup import Markup, styled, tag


def write_page(path: PathLike, title: str, *content: object) -> None:
    """Write one HTML file that loads nothing and runs nothing."""
    head = Markup(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        '<meta name="color-scheme" content="light dark">'
    )
    body = tag(
        "body",
        styled(tag("h1", title), *content),
        style="margin: 2em auto; max-width: 72em; padding: 0 1em",
    )
    with write_text(path) as out:
        out.write(
            "<!doctype html>\n"
            + tag("html", tag("head", head, tag("title", title)), body, lang="en")
        )
