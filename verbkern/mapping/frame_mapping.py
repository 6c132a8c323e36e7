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
from verbkern.mapping.evidence import Evidence, framenet_vectors
from verbkern.mapping.positions import Positions
from verbkern.mapping.ranker import Link, Model, Ranker, paper_links, position_score, ranked_link
from verbkern.mapping.review import beside
from verbkern.mapping.sources import Lexicons
from verbkern.mapping.valence import verb_name
from verbkern.syntax.labels import NONE
from verbkern.vectors.word_vectors import WordVectors

METHODS = ("ranked", "paper")
WEIGHTS = Path(__file__).with_name("weights.json")


def check_outputs(path: PathLike, reviewed: PathLike | None, roles: PathLike | None) -> None:
    """Raise an error if saving to `path` would overwrite a person's edits.

    `reviewed` and `roles` are the tables whose edits this run has read, and so may replace.
    """
    suffixes.TABLE.check(path)
    review.refuse_to_overwrite(Path(path), reviewed, "--review")
    review.refuse_to_overwrite(beside(path, "roles"), roles, "--roles")
    review.protect_class_table(beside(path, "classes"))


class FrameMapping(Displayable):
    """A link from each FrameNet frame that has a verb to a VerbNet class.

    The links are computed when the object is made. `save` writes them as a table that a person can
    review, and that `LinkTable` reads.

    Parameters
    ----------
    lexicons : Lexicons
        FrameNet and VerbNet, and any corpus that shows how the classes are used.
    method : {"ranked", "paper"}, default="ranked"
        ``"ranked"`` weighs many kinds of evidence with a log-linear model. ``"paper"`` takes the
        class that shares the most verbs, at least 3, as Giuglea and Moschitti (2006) do. It needs
        the instances of SemLink or PropBank, and ignores `vectors`.
    vectors : WordVectors, optional
        Vectors for words such as ``order::v``. By default LSA is learned from FrameNet's sentences.
    reviewed : str or path-like, optional
        A table from `save` that a person has edited. Its decisions override the proposed links.
    roles : str or path-like, optional
        A table with the columns ``frame``, ``element`` and ``role``, which overrides the induced
        thematic roles.

    Attributes
    ----------
    links : dict of str to Link
        Each frame's link, in falling order of the score with which it was proposed.
    lexicons : Lexicons
        The lexicons, with any roles that the table `roles` gave.
    ranker : Ranker or None
        The features of all the candidate links, or None with the paper's method.

    Raises
    ------
    VerbkernError
        If the paper's method has no instances, or an edited table names a frame, element or class
        that the lexicons lack.

    Examples
    --------
    >>> mapping = vk.FrameMapping(vk.Lexicons.read("framenet", "verbnet"))
    >>> mapping.links["Request"].verb_class
    '58.3'
    >>> mapping.roles("Request")["Speaker"]
    'Agent'
    """

    def __init__(
        self,
        lexicons: Lexicons,
        method: str = "ranked",
        *,
        vectors: WordVectors | None = None,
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
            evidence = Evidence(lexicons, vectors or framenet_vectors(lexicons))
            with progress.task("Weighing the evidence"):
                self.ranker, model = Ranker(evidence), Model(**json.loads(WEIGHTS.read_text()))
            proposed = [ranked_link(lexicons, self.ranker, model, f) for f in lexicons.frame_verbs]
        self.links = {
            link.frame: self._decided(link)
            for link in sorted(proposed, key=lambda link: -link.score)
        }

    def _read_decisions(self, path: PathLike) -> dict[str, review.Reviewed]:
        """Return the rows that a person edited, by frame, with classes as top-level numbers."""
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
        """Return the rows that a person wrote or edited in a role table, by frame and element."""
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
        """Return a proposed link with any decision of the reviewer applied to it."""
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
        """Return the review table that `save` writes.

        Returns
        -------
        list of dict of str to str
            The cells of each frame's row by column name, in the order of `links`.
        """
        return [
            review_row(self.lexicons, link, self._decisions.get(frame), self._versions)
            for frame, link in self.links.items()
        ]

    def roles(self, frame: str) -> dict[str, str]:
        """Return the thematic roles of a frame's elements, in the class that it is linked to.

        Parameters
        ----------
        frame : str
            The name of a frame in `links`.

        Returns
        -------
        dict of str to str
            The role of each frame element that has one.
        """
        return self.lexicons.roles(frame, self.links[frame].verb_class)

    def role_rows(self) -> list[dict[str, str]]:
        """Return the table of roles that `save` writes.

        Returns
        -------
        list of dict of str to str
            A row for each frame element with a role: its ``frame``, ``element`` and ``role``, and a
            ``check`` by which later edits are noticed. A person's rows are kept as they were.
        """
        rows = {}
        for frame in sorted(self.links):
            for element, role in self.roles(frame).items():
                cells = {"frame": frame, "element": element, "role": role}
                rows[frame, element] = cells | {"check": review.role_check(cells)}
        return list((rows | self._given_rows).values())

    def score(self, ablation: bool = False) -> scoring.Scores:
        """Score the method against SemLink's links, ignoring the decisions in `reviewed`.

        The paper's method is always scored. The ranked method is scored by ten-fold
        cross-validation over frames, and not with the shipped weights.

        Parameters
        ----------
        ablation : bool, default=False
            Also score the ranked method without each kind of evidence in turn.

        Returns
        -------
        Scores
            The accuracy of each of the `systems` on frames and on verbs, the accuracy in `bands` of
            scores, and the `role_accuracy`. It prints as tables.

        Raises
        ------
        VerbkernError
            If the lexicons have no SemLink, or it has too few links for these frames.
        """
        return scoring.score(self.lexicons, self.ranker, ablation)

    def save(self, path: PathLike) -> None:
        """Write the review table, and beside it the tables of roles and of classes.

        Parameters
        ----------
        path : str or path-like
            The review table. For ``mapping.tsv``, the others are ``mapping.roles.tsv`` and
            ``mapping.classes.tsv``. A name that ends in ``.csv`` gives commas in place of tabs.

        Raises
        ------
        VerbkernError
            If a table that is already there holds edits which this mapping has not read.
        """
        check_outputs(path, self._reviewed_file, self._roles_file)
        write_sheet(beside(path, "roles"), self.role_rows(), review.ROLE_COLUMNS)
        write_sheet(
            beside(path, "classes"),
            class_rows(self.lexicons, self.links.values()),
            review.CLASS_COLUMNS,
        )
        # The review table is written last, so that the other two are there whenever it is.
        write_sheet(path, self.rows(), review.LINK_COLUMNS)

    def export(self, path: PathLike) -> None:
        """Write the links of the verbs in SemLink 2's JSON format.

        Parameters
        ----------
        path : str or path-like
            The file to write. Its content has the form ``{"13.5.1-order": ["Getting"]}``.
        """
        suffixes.JSON.check(path)
        frames = semlink_links(self.lexicons, self.links.values())
        with write_text(path) as out:
            json.dump(frames, out, indent=1, sort_keys=True)

    def save_report(self, path: PathLike, scores: scoring.Scores | None = None) -> None:
        """Write an HTML page with every link and the evidence for it.

        Parameters
        ----------
        path : str or path-like
            The HTML file to write.
        scores : Scores, optional
            The result of `score`, to show at the top of the page.
        """
        pages.write_page(
            path, f"Links between {self._versions.replace(',', ' and')}", [self._view(scores, None)]
        )

    def _view(self, scores: scoring.Scores | None, count: int | None) -> Markup:
        """Return the report's HTML for the `count` most doubtful links, or for all of them."""
        lexicons, pairs = self.lexicons, []
        rows = zip(self.rows(), self.links.values(), strict=True)
        for row, link in sorted(rows, key=lambda each: report.doubtful_first(each[0]))[:count]:
            theirs = lexicons.class_positions.get(link.verb_class or NONE, Positions())
            pairs.append(
                report.pair(
                    row, lexicons.frame_positions[link.frame], theirs, self.roles(link.frame)
                )
            )
        summary = report.summary(scoring.bands(self.links.values(), None), scores)
        return join([summary, report.searchable(pairs)])

    def html(self) -> Markup:
        """Return the summary and the five most doubtful links, as Jupyter shows them.

        Returns
        -------
        Markup
            A fragment of HTML.
        """
        return self._view(None, 5)

    def records(self) -> list[dict[str, Any]]:
        """Return the rows of the table that `to_pandas` gives.

        Returns
        -------
        list of dict
            The same as `rows`, but with each score as a float.
        """
        return [row | {"score": float(row["score"])} for row in self.rows()]


def _class_id(lexicons: Lexicons, number: str | None) -> str:
    """Return a class as `get-13.5.1`, which a spreadsheet cannot take for a number or a date."""
    return lexicons.verbnet.classes[number].id if number else NONE


def review_row(
    lexicons: Lexicons, link: Link, decision: review.Reviewed | None, versions: str
) -> dict[str, str]:
    """Return a link's row of the review table, with the status and notes of any `decision`."""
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
    """Return the table of classes: each class's frames, with the verbs that link them."""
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
    """Return the frames of each `class-verb` key. As in SemLink, the key names the subclass."""
    frames = defaultdict(list)
    for link in sorted(links, key=lambda link: link.frame):
        for verb, number in link.verbs.items():
            family = lexicons.verbnet.classes[number].family()
            listing = (
                c.number for c in family if any(verb_name(m.words) == verb for m in c.members)
            )
            frames[f"{next(listing, number)}-{verb}"].append(link.frame)
    return frames
