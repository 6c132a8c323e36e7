"""A whole mapping: proposed links, a person's decisions, and the files that it is saved as."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from verbkern import progress
from verbkern.errors import VerbkernError, check_choice, errors_at, nearest
from verbkern.formats import pages
from verbkern.formats.files import PathLike, write_text
from verbkern.formats.spreadsheet import write_sheet
from verbkern.learning.verb_classifier import VerbClassifier
from verbkern.lexical.vectors import WordVectors
from verbkern.mapping import report, review, scoring, tables
from verbkern.mapping.distributional import classifier_votes, framenet_vectors
from verbkern.mapping.evidence import Evidence
from verbkern.mapping.links import Link, paper_links, ranked_link
from verbkern.mapping.positions import Positions
from verbkern.mapping.ranker import Model, Ranker
from verbkern.mapping.review import beside
from verbkern.mapping.sources import Lexicons
from verbkern.markup import Displayable, Markup, join
from verbkern.resources.parser import Parser
from verbkern.syntax.labels import NONE

METHODS = ("ranked", "paper")
WEIGHTS = Path(__file__).with_name("weights.json")


def check_outputs(path: PathLike, reviewed: PathLike | None, roles: PathLike | None) -> None:
    review.refuse_to_overwrite(Path(path), reviewed, "--review")
    review.refuse_to_overwrite(beside(path, "roles"), roles, "--roles")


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
        for frame, row in review.read_review(path).items():
            with errors_at(path, row.line):
                if row.lexicons not in ("", self._versions):
                    raise VerbkernError(f"it was made for {row.lexicons}, not {self._versions}")
                if row.is_edited:
                    review.check_frame(frame, lexicons.frame_verbs, lexicons.framenet)
                    verbs = {
                        v: review.resolve_class(name, lexicons.verbnet)
                        for v, name in row.verbs.items()
                    }
                    number = row.verb_class and review.resolve_class(
                        row.verb_class, lexicons.verbnet
                    )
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
            tables.review_row(self.lexicons, link, self._decisions.get(frame), self._versions)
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
        write_sheet(beside(path, "classes"), tables.class_rows(self.lexicons, self.links.values()))
        write_sheet(path, self.rows(), review.LINK_COLUMNS)  # last, so that it implies the others

    def export(self, path: PathLike) -> None:
        """Write the verb links as SemLink's JSON: `{"13.5.1-order": ["Getting"]}`."""
        frames = tables.semlink_links(self.lexicons, self.links.values())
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
