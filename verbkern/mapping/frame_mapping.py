"""A whole mapping: proposed links, a person's decisions, and the files that it is saved as."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from verbkern import progress
from verbkern.display.html import Displayable, Markup, join
from verbkern.errors import VerbkernError, check_choice, errors_at, nearest
from verbkern.formats import pages, suffixes
from verbkern.formats.files import PathLike, write_text
from verbkern.formats.spreadsheet import write_sheet
from verbkern.mapping import report, review, scoring
from verbkern.mapping.evidence import Evidence, classifier_votes, framenet_vectors
from verbkern.mapping.positions import Positions
from verbkern.mapping.ranker import Link, Model, Ranker, paper_links, position_score, ranked_link
from verbkern.mapping.review import beside
from verbkern.mapping.sources import Lexicons
from verbkern.mapping.valence import verb_name
from verbkern.parsing import Parser
from verbkern.syntax.labels import NONE
from verbkern.vectors.word_vectors import WordVectors
from verbkern.verbs.classifier import VerbClassifier

METHODS = ("ranked", "paper")
WEIGHTS = Path(__file__).with_name("weights.json")


def check_outputs(path: PathLike, reviewed: PathLike | None, roles: PathLike | None) -> None:
    suffixes.TABLE.check(path)
    review.refuse_to_overwrite(Path(path), reviewed, "--review")
    review.refuse_to_overwrite(beside(path, "roles"), roles, "--roles")
    review.protect_class_table(beside(path, "classes"))


class FrameMapping(Displayable):
    """Links every frame that has a verb to a VerbNet class.

    Parameters
    ----------
    method : "ranked", which weighs all the evidence, or the 2006 "paper"'s.
    vectors : word vectors; by default LSA from FrameNet's sentences.
    classifier : a VerbNet classifier to run over those sentences, which `parser` then parses.
    reviewed : an edited table from `save`, whose decisions are kept.
    roles : a table of frame, element and role, which overrides the induced roles.
    """

    def __init__(
        self,
        lexicons: Lexicons,
        method: str = "ranked",
        *,
        vectors: WordVectors | None = None,
        classifier: VerbClassifier | None = None,
        parser: Parser | None = None,
        reviewed: PathLike | None = None,
        roles: PathLike | None = None,
    ) -> None:
        check_choice("the method", method, METHODS)
        if method == "paper" and not lexicons.instances:
            raise VerbkernError(
                "the paper's step 2 needs SemLink 1.2.2c, or SemLink 2 and PropBank"
            )
        self.lexicons, self._reviewed_file, self._roles_file = lexicons, reviewed, roles
        self._versions = f"{lexicons.framenet}, {lexicons.verbnet}"
        self._decisions = self._read_decisions(reviewed) if reviewed else {}
        self._given_rows = self._read_roles(roles) if roles else {}
        if self._given_rows:
            given: dict[str, dict[str, str]] = defaultdict(dict)
            for (frame, element), cells in self._given_rows.items():
                given[frame][element] = review.typed_role(cells["role"])
            self.lexicons = lexicons = replace(lexicons, given_roles=given)

        self.ranker: Ranker | None = None
        if method == "paper":
            proposed = list(paper_links(lexicons))
        else:
            votes = classifier_votes(lexicons, classifier, parser or Parser()) if classifier else {}
            evidence = Evidence(lexicons, vectors or framenet_vectors(lexicons), votes)
            with progress.task("Weighing the evidence"):
                self.ranker, model = Ranker(evidence), Model(**json.loads(WEIGHTS.read_text()))
            proposed = [ranked_link(lexicons, self.ranker, model, f) for f in lexicons.frame_verbs]
        self.links = {
            link.frame: self._decided(link)
            for link in sorted(proposed, key=lambda link: -link.score)
        }

    def _read_decisions(self, path: PathLike) -> dict[str, review.Reviewed]:
        decisions, lexicons = {}, self.lexicons
        ids = [each.id for top in lexicons.verbnet.classes.values() for each in top.family()]
        for frame, row in review.read_review(path).items():
            with errors_at(path, row.line):
                if row.lexicons not in ("", self._versions):
                    raise VerbkernError(f"it was made for {row.lexicons}, not {self._versions}")
                if row.is_edited:
                    review.check_frame(frame, lexicons.frame_verbs, lexicons.framenet)
                    resolve = partial(review.resolve_class, ids=ids, source=lexicons.verbnet)
                    verbs = {verb: resolve(name) for verb, name in row.verbs.items()}
                    number = row.verb_class and resolve(row.verb_class)
                    decisions[frame] = replace(row, verb_class=number, verbs=verbs)
        return decisions

    def _read_roles(self, path: PathLike) -> dict[tuple[str, str], dict[str, str]]:
        rows, framenet = {}, self.lexicons.framenet
        for line, cells in review.read_roles(path):
            with errors_at(path, line):
                review.check_frame(cells["frame"], self.lexicons.frame_verbs, framenet)
                if cells["element"] not in (elements := framenet.frames[cells["frame"]].elements):
                    hint = nearest(cells["element"], elements)
                    raise VerbkernError(
                        f"{cells['frame']} has no element {cells['element']!r}{hint}"
                    )
            rows[cells["frame"], cells["element"]] = cells
        return rows

    def _decided(self, link: Link) -> Link:
        if (row := self._decisions.get(link.frame)) is None:
            return link
        if row.status != review.PROPOSED:
            members = self.lexicons.shared_verbs[link.frame].get(row.verb_class or NONE, ())
            verbs = (
                {**link.verbs, **dict.fromkeys(members, row.verb_class or NONE)}
                if row.verb_class
                else {}
            )
            score = link.candidates.get(row.verb_class or NONE, 0.0)
            link = replace(link, verb_class=row.verb_class, score=score, verbs=verbs)
        return replace(link, verbs=row.verbs) if row.verbs_edited else link

    def rows(self) -> list[dict[str, str]]:
        """Return the review table, the best links first."""
        return [
            review_row(self.lexicons, link, self._decisions.get(frame), self._versions)
            for frame, link in self.links.items()
        ]

    def roles(self, frame: str) -> dict[str, str]:
        """Return the thematic role of a frame's elements, in the frame's class."""
        return self.lexicons.roles(frame, self.links[frame].verb_class)

    def role_rows(self) -> list[dict[str, str]]:
        rows = {}
        for frame in sorted(self.links):
            for element, role in self.roles(frame).items():
                cells = {"frame": frame, "element": element, "role": role}
                rows[frame, element] = cells | {"check": review.role_check(cells)}
        return list((rows | self._given_rows).values())

    def score(self, ablation: bool = False) -> scoring.Scores:
        """Score the method against SemLink's links. A person's decisions do not count."""
        return scoring.score(self.lexicons, self.ranker, ablation)

    def save(self, path: PathLike) -> None:
        """Write the review table, and beside it those of roles and of classes."""
        check_outputs(path, self._reviewed_file, self._roles_file)
        write_sheet(beside(path, "roles"), self.role_rows(), review.ROLE_COLUMNS)
        write_sheet(
            beside(path, "classes"),
            class_rows(self.lexicons, self.links.values()),
            review.CLASS_COLUMNS,
        )
        write_sheet(path, self.rows(), review.LINK_COLUMNS)  # last, so that it implies the others

    def export(self, path: PathLike) -> None:
        """Write the verb links as SemLink's JSON: `{"13.5.1-order": ["Getting"]}`."""
        suffixes.JSON.check(path)
        frames = semlink_links(self.lexicons, self.links.values())
        with write_text(path) as out:
            json.dump(frames, out, indent=1, sort_keys=True)

    def save_report(self, path: PathLike, scores: scoring.Scores | None = None) -> None:
        pages.write_page(
            path, f"Links between {self._versions.replace(',', ' and')}", [self._view(scores, None)]
        )

    def _view(self, scores: scoring.Scores | None, count: int | None) -> Markup:
        lexicons, pairs = self.lexicons, []
        for row, link in list(zip(self.rows(), self.links.values(), strict=True))[:count]:
            theirs = lexicons.class_positions.get(link.verb_class or NONE, Positions())
            pairs.append(
                report.pair(
                    row, lexicons.frame_positions[link.frame], theirs, self.roles(link.frame)
                )
            )
        return join([report.summary(scoring.bands(self.links.values(), None), scores), *pairs])

    def html(self) -> Markup:
        return self._view(None, 5)

    def records(self) -> list[dict[str, Any]]:
        return [row | {"score": float(row["score"])} for row in self.rows()]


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
        own = [{"class": each.id, **row} for row in ranked or [{"frame": NONE}]]
        own[0]["members"] = " ".join(sorted(lexicons.class_verbs[number]))
        rows += own
    return [row | {"check": review.class_check(row)} for row in rows]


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
