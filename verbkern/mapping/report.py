"""The mapping as HTML: the paper's Table 1, and each pair's role distributions side by side."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from verbkern.display.html import Markup, bar, join, table, tag
from verbkern.mapping.positions import Positions
from verbkern.mapping.review import PROPOSED
from verbkern.mapping.scoring import Band, Scores
from verbkern.syntax.labels import NONE

_FILTER = (
    "const words = this.value.toLowerCase().split(/\\s+/);"
    "for (const each of this.closest('div').querySelectorAll('details'))"
    " each.hidden = !words.every(word => each.textContent.toLowerCase().includes(word))"
)


def summary(bands: Iterable[Band], scores: Scores | None) -> Markup:
    """Return the tables of accuracy or, with no `scores`, the number of links in each band."""
    if scores:
        return tag("div", *(table(*each) for each in scores.tables()), class_="beside")
    return table(("score", "frames"), (band[:2] for band in bands))


def doubtful_first(row: Mapping[str, str]) -> tuple[bool, bool, float]:
    """Order links by their scores. Frames with no class follow, and then what a person decided."""
    return row["status"] != PROPOSED, row["class"] == NONE, float(row["score"] or 0)


def searchable(sections: Iterable[Markup]) -> Markup:
    """Put a box above the sections, which hides those that lack any word typed into it."""
    label = "Search frames, classes and verbs"
    box = Markup('<input type="search" placeholder="{0}" aria-label="{0}" oninput="{1}" size="40">')
    return tag(
        "div", tag("p", box.format(label, _FILTER), " The doubtful links are first."), *sections
    )


def _bar(role: str, counts: Mapping[str, float], colour: str) -> Markup:
    if not counts.get(role):
        return Markup()
    share = counts[role] / sum(counts.values())
    return join([bar(share, colour), f"{share:.0%}"])


def _distributions(title: str, ours: Mapping[str, float], theirs: Mapping[str, float]) -> Markup:
    """Return a table of each role's share in the frame (`ours`) and in the class (`theirs`)."""

    def weight(role: str) -> float:
        return max(each.get(role, 0) / max(sum(each.values()), 1) for each in (ours, theirs))

    roles = sorted(
        (role for role in {*ours, *theirs} if weight(role) >= 0.01), key=lambda r: (-weight(r), r)
    )
    rows = [(role, _bar(role, ours, ""), _bar(role, theirs, "other")) for role in roles]
    return tag("div", table((title, "frame", "class"), rows))


def pair(
    row: Mapping[str, str], frame: Positions, verb_class: Positions, roles: Mapping[str, str]
) -> Markup:
    """Return the section for one link, from its row of the review table."""
    facts: Sequence[tuple[str, str]] = [
        ("Shared verbs", row["shared_verbs"]),
        ("Runners-up", row["runners_up"]),
        (
            "Verbs in other classes",
            " ".join(v for v in row["verb_links"].split() if not v.endswith("=" + row["class"])),
        ),
        ("Roles", ", ".join(f"{element} → {role}" for element, role in roles.items())),
        ("Note", row["note"]),
    ]
    both = (
        _distributions(
            f"adjacent (cosine {row['adjacent'] or '-'})", frame.adjacent, verb_class.adjacent
        ),
        _distributions(
            f"distant (cosine {row['distant'] or '-'})", frame.distant, verb_class.distant
        ),
    )
    return tag(
        "details",
        tag(
            "summary",
            tag("b", row["frame"]),
            f" → {row['class']} · {row['score']} · {row['status']}",
        ),
        *(tag("div", tag("b", f"{name}: "), text) for name, text in facts if text),
        tag("div", *both, class_="beside"),
        **({"open": ""} if row["class"] != "none" else {}),
    )
