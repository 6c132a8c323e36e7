"""Links as the rows of tables, and in SemLink's form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from verbkern.mapping import review
from verbkern.mapping.links import Link, position_score
from verbkern.mapping.sources import Lexicons
from verbkern.mapping.valence import verb_name
from verbkern.syntax.labels import NONE


def _class_id(lexicons: Lexicons, number: str | None) -> str:
    """With its name before it, a spreadsheet cannot take a class for a number or a date."""
    return lexicons.verbnet.classes[number].id if number else NONE


def review_row(
    lexicons: Lexicons, link: Link, decision: review.Reviewed | None, versions: str
) -> dict[str, str]:
    frame, number, name = link.frame, link.verb_class, _class_id(lexicons, link.verb_class)
    shared = lexicons.shared_verbs[frame].get(number or NONE, [])
    others = [
        f"{_class_id(lexicons, n)} ({s:.2f})" for n, s in link.candidates.items() if n != number
    ]
    verbs = " ".join(f"{verb}={_class_id(lexicons, n)}" for verb, n in sorted(link.verbs.items()))
    _, adjacent, distant = position_score(lexicons, frame, number or NONE)
    return {
        "frame": frame,
        "class": name,
        "score": f"{link.score:.3f}",
        "status": decision.status if decision else review.PROPOSED,
        "note": "",
        "overlap": f"{len(shared) / len(lexicons.frame_verbs[frame]):.2f}",
        "adjacent": f"{adjacent:.2f}" if number else "",
        "distant": f"{distant:.2f}" if number else "",
        "shared_verbs": " ".join(shared),
        "runners_up": ", ".join(others[:3]),
        "verb_links": verbs,
        "lexicons": versions,
        "format": review.FORMAT,
        # Edited verb links keep a check that does not match, so they stay marked as edited.
        "check": review.link_check(name, "edited" if decision and decision.verbs_edited else verbs),
        **(decision.remarks if decision else {}),
    }


def class_rows(lexicons: Lexicons, links: Iterable[Link]) -> list[dict[str, str]]:
    """Return the other direction: each class's frames, with the verbs that link them."""
    found: dict[str, list[dict[str, str]]] = defaultdict(list)
    for link in links:
        for number in {*link.verbs.values(), *filter(None, [link.verb_class])}:
            verbs = " ".join(sorted(verb for verb, each in link.verbs.items() if each == number))
            score = f"{link.candidates.get(number, 0):.3f}"
            found[number].append({"frame": link.frame, "score": score, "verbs": verbs})
    rows = []
    for number, each in sorted(lexicons.verbnet.classes.items(), key=lambda pair: pair[1].id):
        ranked = sorted(found[number], key=lambda row: row["score"], reverse=True)
        rows += [{"class": each.id, **row} for row in ranked or [{"frame": NONE}]]
    return rows


def semlink_links(lexicons: Lexicons, links: Iterable[Link]) -> dict[str, list[str]]:
    """SemLink names the subclass that lists a verb."""
    frames = defaultdict(list)
    for link in sorted(links, key=lambda link: link.frame):
        for verb, number in link.verbs.items():
            family = lexicons.verbnet.classes[number].family()
            listing = (
                c.number for c in family if any(verb_name(m.words) == verb for m in c.members)
            )
            frames[f"{next(listing, number)}-{verb}"].append(link.frame)
    return frames
