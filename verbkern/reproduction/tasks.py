"""The data of the 2012 paper's three tables, and text for LSA, from the raw resources."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from verbkern.corpora.framenet import import_framenet
from verbkern.corpora.treebank import Treebank
from verbkern.corpora.wall_street import import_semlink
from verbkern.corpora.writing import ImportReport
from verbkern.errors import VerbkernError, file_error
from verbkern.formats.targets import FRAME, VERB_CLASS, read_instances
from verbkern.formats.workspace import Workspace
from verbkern.lexicons.framenet import FrameNet
from verbkern.lexicons.lexicon import Lexicon, lexicon_of
from verbkern.lexicons.locations import Place, files_in, locate
from verbkern.lexicons.propbank import PropBank
from verbkern.lexicons.semlink import SemLink
from verbkern.parsing import Parser
from verbkern.reproduction import paper
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance
from verbkern.verbs.data import splits

Data = tuple[list[Instance], np.ndarray]

# The NLTK packages that LSA learns from, each with the subfolder that holds its English text.
PACKAGES = {
    "abc": "",
    "brown": "",
    "europarl_raw": "english",
    "gutenberg": "",
    "inaugural": "",
    "movie_reviews": "",
    "reuters": "",
    "state_union": "",
    "webtext": "",
}
_NOT_TEXT = re.compile(r"README.*|CONTENTS|cats\.txt|stopwords")
_BROWN_TAG = re.compile(r"/[^/\s]+(?=\s|$)")


@dataclass
class Task:
    """One table's data, which is read only if some result is not cached."""

    title: str
    note: str
    files: tuple[Path, ...]
    published: Mapping[tuple[str, str], float]
    load: Callable[[], tuple[Data, Data, Lexicon | None]]
    has_curve: bool = False

    @cached_property
    def data(self) -> tuple[Data, Data, Lexicon | None]:
        """The training data, the test data and the lexicon."""
        return self.load()


def _subset(data: Data, chosen: np.ndarray) -> Data:
    return [data[0][number] for number in chosen], data[1][chosen]


def _without_none(data: Data) -> Data:
    return _subset(data, np.flatnonzero(data[1] != NONE))


def _split(data: Data, seed: int) -> tuple[Data, Data]:
    ((train, test),) = splits(data[0], seed=seed)
    return _subset(data, train), _subset(data, test)


def imported(
    workspace: Workspace, name: str, inputs: tuple[object, ...], run: Callable[[Path], ImportReport]
) -> tuple[Path, str]:
    """Import a corpus unless that is cached. Return its CoNLL-U file and a one-line report."""
    file = workspace.path(f"{name}.conllu.gz", *inputs)
    report = workspace.result(name, inputs, lambda: str(run(file)))
    if not file.exists():
        run(file)
    return file, "; ".join(line.strip() for line in report.splitlines())


def framenet_task(framenet: FrameNet, parser: Parser, workspace: Workspace, seed: int) -> Task:
    """Import FrameNet, and return the task of Table 2."""
    file, report = imported(
        workspace,
        "framenet",
        (framenet.folder, framenet, parser.model),
        lambda out: import_framenet(
            framenet, out, min_examples=paper.FRAMENET_MIN_EXAMPLES, parser=parser
        ),
    )

    def load() -> tuple[Data, Data, Lexicon]:
        data = read_instances(file, FRAME)
        frames = set(data[1])
        lexicon = {verb: frames.intersection(names) for verb, names in lexicon_of(framenet).items()}
        return *_split(data, seed), lexicon

    return Task(
        "Table 2: FrameNet, without the none class", f"{report}.", (file,), paper.TABLE_2, load
    )


def semlink_tasks(
    semlink: SemLink,
    treebank: Treebank,
    propbank: PropBank,
    parser: Parser,
    workspace: Workspace,
    seed: int,
) -> Iterator[Task]:
    """Import SemLink, and return the tasks of Tables 1 and 3."""
    file, report = imported(
        workspace,
        "semlink",
        (semlink.folder, propbank.file, *treebank.files.values(), parser.model),
        lambda out: import_semlink(
            semlink, out, treebank, propbank, derive_none=True, parser=parser
        ),
    )
    note = f"{report}. Only verbs with several labels are used, and none is derived from PropBank."
    if treebank.is_sample:
        note += (
            " These figures come from the treebank's sample, and do not compare with the paper's."
        )

    def load() -> tuple[Data, Data]:
        instances, labels = read_instances(file, VERB_CLASS)
        classes = defaultdict(set)
        for instance, label in zip(instances, labels, strict=True):
            classes[instance.lemma].add(label)
        polysemous = np.flatnonzero([len(classes[each.lemma]) > 1 for each in instances])
        return _split(_subset((instances, labels), polysemous), seed)

    return _verbnet_tasks("SemLink", note, (file,), load, has_constituents=True)


def corpus_tasks(folder: Path) -> Iterator[Task]:
    """Return the tasks of Tables 1 and 3 on a folder's `train.conllu` and `test.conllu`."""
    found = [sorted(folder.glob(f"{part}.conllu*")) for part in ("train", "test")]
    if not all(found):
        raise file_error(
            folder, None, "expected train.conllu and test.conllu here, plain or gzipped"
        )
    train, test = (files[0] for files in found)
    return _verbnet_tasks(
        folder.resolve().name,
        "This is not the paper's corpus, so the figures do not compare with the paper's.",
        (train, test),
        lambda: (read_instances(train, VERB_CLASS), read_instances(test, VERB_CLASS)),
        has_constituents=False,
    )


def _verbnet_tasks(
    corpus: str,
    note: str,
    files: tuple[Path, ...],
    load: Callable[[], tuple[Data, Data]],
    has_constituents: bool,
) -> Iterator[Task]:
    """Yield Table 1, which keeps the class `none`, and Table 3, which drops its instances."""

    def cells(table: Mapping[tuple[str, str], float]) -> dict[tuple[str, str], float]:
        return {cell: value for cell, value in table.items() if has_constituents or cell[0] != "ct"}

    def load_without_none() -> tuple[Data, Data, None]:
        train, test = load()
        return _without_none(train), _without_none(test), None

    title = f"Table 1: VerbNet on {corpus}, with the none class"
    yield Task(title, note, files, cells(paper.TABLE_1), lambda: (*load(), None), has_curve=True)
    title = f"Table 3: VerbNet on {corpus}, without the none class"
    yield Task(title, note, files, cells(paper.TABLE_3), load_without_none)


def text_folders() -> dict[str, Place]:
    """Find the NLTK corpora that LSA learns from, or say how to download the missing ones."""
    folders, missing = {}, []
    for package, part in PACKAGES.items():
        try:
            folders[package] = locate(None, package) / part
        except VerbkernError:
            missing.append(package)
    if missing:
        raise VerbkernError(
            "LSA needs text: give --text or --vectors, "
            f"or run: pip install nltk && python -m nltk.downloader {' '.join(missing)}"
        )
    return folders


def corpus_texts(framenet: FrameNet | None) -> Iterator[str]:
    """Yield the text for LSA: NLTK's corpora, and FrameNet's exemplars that no test can contain."""
    for package, folder in text_folders().items():
        for file in files_in(folder, recursive=True):
            if not _NOT_TEXT.fullmatch(file.name):
                # A few of these files are not UTF-8, and LSA can spare their accented words.
                text = file.read_text(encoding="utf-8", errors="replace")
                yield (_BROWN_TAG.sub("", text) if package == "brown" else text) + "\n\n"
    if framenet:
        others = {unit.pos for frame in framenet.frames.values() for unit in frame.units.values()}
        verbs = [*framenet.exemplars({"v"}), *framenet.full_text({"v"})]
        seen = {sentence.text.strip() for sentence in verbs if sentence.annotations}
        for sentence in framenet.exemplars(others - {"v"}):
            if (text := sentence.text.strip()) not in seen:
                seen.add(text)
                yield text + "\n\n"
