"""The 2006 paper's experiment: can a VerbNet class stand in for the frame in role labelling?"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from verbkern import progress
from verbkern.display.tables import markdown_table
from verbkern.evaluation.roles import role_accuracy
from verbkern.formats.propositions import Annotated, read_arguments
from verbkern.formats.targets import FRAME, VERB_CLASS, labels_of
from verbkern.formats.workspace import Workspace
from verbkern.kernels.tree import TreeKernel
from verbkern.mapping.frame_mapping import FrameMapping
from verbkern.mapping.lookup import LinkTable
from verbkern.mapping.sources import Lexicons
from verbkern.reproduction import paper
from verbkern.roles.labeller import RoleLabeller
from verbkern.syntax.labels import NONE
from verbkern.verbs.data import HELD_OUT_SHARE, splits

_SPLITS = ("sentences at random", "whole verbs")
# Each row of the table: the label key that the labeller is given, and where its labels come from.
_ROWS = {
    "gold frame": (FRAME, "gold"),
    "gold class": (VERB_CLASS, "gold"),
    "automatic frame": (FRAME, "automatic"),
    "automatic class": (VERB_CLASS, "automatic"),
    "neither": (NONE, "gold"),
}


@dataclass
class RoleTables:
    """The experiment, which labels FrameNet's gold spans with VerbNet's thematic roles.

    It covers only the frames to which the mapping gives a class.
    """

    lexicons: Lexicons
    corpus: Path
    kernel: TreeKernel
    vectors: Path  # the file of the kernel's vectors, which is part of each cached result's key
    workspace: Workspace
    seed: int

    @cached_property
    def _mapping(self) -> Path:
        found = (self.lexicons.framenet, self.lexicons.verbnet, self.lexicons.semlink)
        return self.workspace.file(
            "mapping.tsv",
            tuple(each.folder for each in found if each),
            lambda path: FrameMapping(self.lexicons).save(path),
        )

    @cached_property
    def _data(self) -> Annotated:
        (instances, arguments), links = read_arguments(self.corpus), LinkTable(self._mapping)
        has_class = [links.verb_class(frame) != NONE for frame in labels_of(instances, FRAME)]
        return _subset((instances, arguments), np.flatnonzero(has_class))

    def _divided(self, split: str) -> tuple[Annotated, Annotated]:
        """Return the training and test data, holding out random sentences or whole verbs."""
        if split == _SPLITS[0]:
            ((train, test),) = splits(self._data[0], seed=self.seed)
        else:
            draws = [zlib.crc32(f"{self.seed} {each.lemma}".encode()) for each in self._data[0]]
            is_held = np.array(draws) < HELD_OUT_SHARE * 2**32
            train, test = np.flatnonzero(~is_held), np.flatnonzero(is_held)
        return _subset(self._data, train), _subset(self._data, test)

    def _result(self, split: str, given: str) -> dict[str, float]:
        """Train a labeller that depends on the label key `given`, and return its cached scores."""

        def compute() -> dict[str, float]:
            train, (X, y) = self._divided(split)
            lexicon = self.lexicons.framenet if given == FRAME else self.lexicons.verbnet
            model = RoleLabeller(
                given,
                kernel=self.kernel,
                lexicon=None if given == NONE else lexicon,
                mapping=self._mapping,
                seed=self.seed,
            ).fit(*train)
            gold = model.gold(X, y)
            return {
                "gold": role_accuracy(model, X, gold, model.senses(X)),
                "automatic": role_accuracy(model, X, gold, model.senses(X, predicted=True)),
                "train": len(train[0]),
                "test": len(X),
                "roles": len(model.roles_),
                "kept": sum(map(len, gold)) / sum(map(len, y)),
            }

        inputs = (self.corpus, self._mapping, self.vectors, split, given, self.seed)
        return self.workspace.result("roles", inputs, compute)

    def sections(self) -> Iterator[str]:
        """Run the experiment, and yield the parts of its report as Markdown."""
        cells = [(split, given) for split in _SPLITS for given in (FRAME, VERB_CLASS, NONE)]
        results = {cell: self._result(*cell) for cell in progress.track(cells, "Roles", len(cells))}
        rows = [
            (
                name,
                f"{paper.ROLE_ACCURACY[name]:.2f}",
                *(f"{100 * results[split, given][senses]:.2f}" for split in _SPLITS),
            )
            for name, (given, senses) in _ROWS.items()
        ]
        random, verbs = (results[split, FRAME] for split in _SPLITS)
        yield "# Role classification, beside Giuglea and Moschitti (2006)\n"
        yield (
            f"{self.lexicons.framenet} with gold spans: {random['train']:,} training and "
            f"{random['test']:,} test verbs or, with whole verbs held out, {verbs['train']:,} and "
            f"{verbs['test']:,}. The paper had an earlier FrameNet, constituency parses, and "
            "classes and roles that its authors checked. Here they come from `verbkern map` with "
            f"{self.lexicons.verbnet}, unreviewed: {random['roles']} thematic roles, which cover "
            f"{random['kept']:.1%} of the frame elements. The rest are left out.\n"
        )
        yield markdown_table(("given", "paper", *(f"held out: {s}" for s in _SPLITS)), rows)


def _subset(data: Annotated, chosen: np.ndarray) -> Annotated:
    return [data[0][number] for number in chosen], [data[1][number] for number in chosen]
