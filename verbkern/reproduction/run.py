"""From the raw resources to the 2012 paper's tables and figure, and the 2006 paper's roles."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from verbkern import defaults, progress
from verbkern.corpora.treebank import Treebank
from verbkern.defaults import DEFAULT_PARSER
from verbkern.display.tables import markdown_table
from verbkern.errors import check_choice
from verbkern.evaluation.classifiers import evaluate
from verbkern.evaluation.curve import Curve, check_plot, learning_curve
from verbkern.evaluation.tuning import tune
from verbkern.formats.files import write_text
from verbkern.formats.workspace import Workspace
from verbkern.kernels.tree import TreeKernel
from verbkern.lexicons.framenet import FrameNet
from verbkern.lexicons.propbank import PropBank
from verbkern.lexicons.semlink import SemLink
from verbkern.lexicons.verbnet import VerbNet
from verbkern.mapping.sources import Lexicons
from verbkern.parsing import Parser
from verbkern.reproduction import tasks
from verbkern.reproduction.role_tables import RoleTables
from verbkern.reproduction.tasks import corpus_texts, text_folders
from verbkern.vectors.files import load_vectors, save_vectors
from verbkern.vectors.lsa import learn_lsa
from verbkern.verbs.base import default_kernel
from verbkern.verbs.classifier import VerbClassifier

# The classifier's settings by name. "" is the paper's model, and the others add rows for SPTK on
# LCT.
_VARIANTS: dict[str, dict[str, Any]] = {
    "": {"paper": True},
    "lean pruning": {"paper": True, "lean": True},
    "verbkern's default views": {},
}
_KERNEL_NAMES = {"sst": "STK", "ptk": "PTK", "sptk": "SPTK", "bow": "BOW", "sk": "SK"}


@dataclass(frozen=True)
class Sources:
    """Where `reproduce` finds the corpora, lexicons and word vectors.

    A table whose corpus is not given is left out. With no corpus at all, FrameNet is looked for in
    NLTK's data folder.

    Parameters
    ----------
    framenet : Path, optional
        FrameNet, for Table 2 of the 2012 paper and for the experiment on roles.
    semlink : Path, optional
        SemLink, for Tables 1 and 3 and Figure 4.
    treebank : Path, optional
        The Penn Treebank, which SemLink points into. The default is NLTK's sample.
    propbank : Path, optional
        PropBank, which aligns SemLink's pointers. The default is NLTK's.
    verbnet_corpus : Path, optional
        A folder with ``train.conllu`` and ``test.conllu``, labelled with ``VerbNet=``, on which
        Tables 1 and 3 and Figure 4 are also made.
    text : sequence of Path, default=()
        Text to learn LSA from. By default NLTK's English corpora are used.
    vectors : Path, optional
        Word vectors to use instead of LSA.
    pretrained : Path, optional
        Further word vectors, which get a row of their own in each table of verbs.
    parser : str, default="en_core_web_md"
        The name or folder of the spaCy model.
    verbnet : Path, optional
        VerbNet, to which FrameNet's roles are mapped. The default is NLTK's, and then the mapping
        does not use SemLink.
    """

    framenet: Path | None = None
    semlink: Path | None = None
    treebank: Path | None = None
    propbank: Path | None = None
    verbnet_corpus: Path | None = None
    text: Sequence[Path] = ()
    vectors: Path | None = None
    pretrained: Path | None = None
    parser: str = DEFAULT_PARSER
    verbnet: Path | None = None


def reproduce(
    sources: Sources, folder: Path, n_jobs: int = -1, seed: int = 0, only: str | None = None
) -> str:
    """Run the experiments of the two papers, and report the results beside the published ones.

    The papers are Croce, Moschitti, Basili and Palmer (2012) on verb classes, and Giuglea and
    Moschitti (2006) on roles. Each finished step is cached, so an interrupted run resumes.

    Parameters
    ----------
    sources : Sources
        The corpora, lexicons and word vectors.
    folder : Path
        The folder for ``results.md``, the figures and the cache. It is created if needed.
    n_jobs : int, default=-1
        The number of cores to use; -1 uses all.
    seed : int, default=0
        Seeds the splits of the data, and LSA.
    only : {"verbs", "roles"}, optional
        Run only the 2012 paper's experiments, or only the 2006 paper's.

    Returns
    -------
    str
        The report as Markdown, as it is saved in ``results.md``.
    """
    check_choice("the experiments", only or "verbs", ("verbs", "roles"))
    run = _Run(sources, folder, n_jobs, seed, only)
    sections = [run.vectors_note]
    if only != "roles":
        sections.append("# Verb classification, beside Croce et al. (2012)\n")
        for task in sorted(run.tasks, key=lambda task: task.title):
            sections += run.table(task)
            sections += run.figure(task) if task.has_curve else ()
            # Free this table's corpus before the next one is read.
            vars(task).pop("data", None)
    if run.roles:
        sections += run.roles.sections()
    report = "\n".join(sections)
    with write_text(folder / "results.md") as out:
        out.write(report)
    return report


class _Run:
    """One call of `reproduce`. Creating it imports the corpora and prepares the word vectors."""

    def __init__(
        self, sources: Sources, folder: Path, n_jobs: int, seed: int, only: str | None
    ) -> None:
        self.sources, self.folder, self.n_jobs, self.seed = sources, folder, n_jobs, seed
        # Everything that can be missing is looked for before the long steps start.
        wanted = (
            sources.framenet or only == "roles" or not (sources.semlink or sources.verbnet_corpus)
        )
        self.framenet = FrameNet(sources.framenet, prefer="1.5") if wanted else None
        lexicons = None
        if self.framenet and only != "verbs":
            links = SemLink(sources.semlink) if sources.semlink and sources.verbnet else None
            lexicons = Lexicons(self.framenet, VerbNet(sources.verbnet), links)
        wall_street = sources.semlink if only != "roles" else None
        corpora = wall_street and (
            SemLink(wall_street),
            Treebank(sources.treebank),
            PropBank(sources.propbank),
        )
        self.tasks = (
            list(tasks.corpus_tasks(sources.verbnet_corpus)) if sources.verbnet_corpus else []
        )
        if corpora or self.tasks:
            check_plot("figure.png")
        if not (sources.vectors or sources.text):
            text_folders()
        self.load_vectors = cache(load_vectors)
        for given in filter(None, (sources.vectors, sources.pretrained)):
            self.load_vectors(given)

        self.workspace = Workspace(folder)
        self.parser = Parser(sources.parser, n_jobs, self.workspace.folder / "parses")
        if self.framenet:
            frames = tasks.framenet_task(self.framenet, self.parser, self.workspace, seed)
            self.tasks.append(frames)
        if corpora:
            self.tasks += tasks.semlink_tasks(*corpora, self.parser, self.workspace, seed)
        self.vectors, self.vectors_note = self._vectors()
        self.roles = lexicons and RoleTables(
            lexicons,
            frames.files[0],
            default_kernel(self.load_vectors(self.vectors), n_jobs),
            self.vectors,
            self.workspace,
            seed,
        )

    def _vectors(self) -> tuple[Path, str]:
        """Return the file of SPTK's vectors, learning LSA if needed, and a note for the report."""
        if self.sources.vectors:
            return self.sources.vectors, f"SPTK uses the vectors of {self.sources.vectors.name}.\n"

        def gather(path: Path) -> None:
            with write_text(path) as out:
                out.writelines(corpus_texts(self.framenet))

        texts = self.sources.text or [self.workspace.file("text.txt.gz", (self.framenet,), gather)]
        inputs = (*texts, self.parser.model, self.seed)
        file, tagger = (
            self.workspace.path("lsa.txt.gz", *inputs),
            replace(self.parser, tags_only=True),
        )

        def learn() -> int:
            sizes: list[int] = []

            def words() -> Iterator[list[str]]:
                for sentence in (each for text in texts for each in tagger.read(text)):
                    sizes.append(len(sentence.forms))
                    yield sentence.words()

            save_vectors(learn_lsa(words(), seed=self.seed), file)
            return sum(sizes)

        tokens = self.workspace.result("lsa", inputs, learn)
        if not file.exists():
            learn()
        return file, f"SPTK uses LSA learned from {tokens:,} tokens.\n"

    def _model(
        self, task: tasks.Task, tree: str, kind: str, vectors: Path, variant: str = ""
    ) -> VerbClassifier:
        kernel = TreeKernel(kind, mu=defaults.MU, n_jobs=self.n_jobs)
        kernel.vectors = self.load_vectors(vectors) if kind == "sptk" else None
        return VerbClassifier(kernel, tree, lexicon=task.data[2], **_VARIANTS[variant])

    def _cell(
        self, task: tasks.Task, tree: str, kind: str, vectors: Path, variant: str = ""
    ) -> dict[str, Any]:
        """Tune and test one combination of tree and kernel, or return its cached scores."""

        def compute() -> dict[str, Any]:
            train, test, _ = task.data
            tuning = tune(self._model(task, tree, kind, vectors, variant), *train, seed=self.seed)
            scores = asdict(evaluate(tuning.model, *test)) | {"classes": None}
            return scores | {"train": len(train[0]), "tuned": tuning.best._asdict()}

        inputs = (
            task.title,
            *task.files,
            vectors if kind == "sptk" else None,
            self.seed,
            *filter(None, [variant]),
        )
        return self.workspace.result(f"{tree}-{kind}", inputs, compute)

    def table(self, task: tasks.Task) -> list[str]:
        """Return the Markdown of one table, with verbkern's accuracy beside the paper's."""
        cells = [
            (*cell, self.vectors, f"{value:.2f}", "") for cell, value in task.published.items()
        ]
        if self.sources.pretrained:
            cells.append(("lct", "sptk", self.sources.pretrained, "", ""))
        cells += [("lct", "sptk", self.vectors, "", variant) for variant in _VARIANTS if variant]
        rows = []
        for tree, kind, vectors, published, variant in progress.track(
            cells, task.title, len(cells)
        ):
            result = self._cell(task, tree, kind, vectors, variant)
            name = _KERNEL_NAMES[kind] + (
                "" if published else f", {variant or vectors.name + ' vectors'}"
            )
            weight = "" if kind in ("sst", "bow") else f"{result['tuned']['leaf_weight']:g}"
            tuned, ours = f"{result['tuned']['C']:g}", f"{100 * result['accuracy']:.2f}"
            rows.append(
                ("" if tree == "words" else tree.upper(), name, weight, tuned, ours, published)
            )
        rows.append(
            ("", "most frequent class", "", "", f"{100 * result['baseline_accuracy']:.2f}", "")
        )
        sizes = f"{result['train']:,} training and {result['instances']:,} test instances."
        header = ("tree", "kernel", "leaf weight", "C", "accuracy", "paper")
        return [f"## {task.title}\n", f"{sizes} {task.note}\n", markdown_table(header, rows)]

    def figure(self, task: tasks.Task) -> list[str]:
        """Plot the learning curves of SPTK and BOW, and return the Markdown that shows them."""

        def compute() -> dict[str, Any]:
            models = {}
            for tree, kind in (("lct", "sptk"), ("words", "bow")):
                tuned = self._cell(task, tree, kind, self.vectors)["tuned"]
                model = self._model(task, tree, kind, self.vectors)
                model.set_params(C=tuned["C"], kernel__leaf_weight=tuned["leaf_weight"])
                models[_KERNEL_NAMES[kind]] = model
            return asdict(learning_curve(models, *task.data[:2], seed=self.seed))

        inputs = (task.title, *task.files, self.vectors, self.seed)
        curve = Curve(**self.workspace.result("curve", inputs, compute))
        title = task.title.replace("Table 1", "Figure 4")
        name = re.sub(r"\W+", "-", title.partition(",")[0].lower()) + ".png"
        curve.plot(self.folder / name)
        return [f"## {title}\n", markdown_table(*curve.table()), f"![Learning curves]({name})\n"]
