"""What `fit`, `predict` and `evaluate` do with KeLP's and SVM-Light-TK's data files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import verbkern as vk
from verbkern.cli.checks import only_for
from verbkern.cli.options import ClassifierOptions, check_kernel_options
from verbkern.cli.terminal import emit, print_json, say
from verbkern.display.tables import text_table
from verbkern.errors import VerbkernError, check_choice

_ALL_TREES = "trees"  # the view that stands for all of an example's trees
# The options of `fit` that apply to data files as well as to verbs.
SHARED_OPTIONS = (
    *("kernel", "vectors", "lam", "mu", "leaf_weight", "threshold", "normalize", "count_leaves"),
    *("printed_form", "cost", "balanced", "nystrom", "seed", "jobs"),
)


@dataclass(frozen=True)
class DataFileOptions:
    """The options of `fit` that apply only to KeLP's and SVM-Light-TK's data files."""

    view: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[:KERNEL[:WEIGHT]]", help="Data files: a tree or vector to use. Repeat it."
        ),
    ] = None
    combine: Annotated[str, Option(help="Data files: sum or product of the views.")] = "sum"
    regression: Annotated[bool, Option("--regression", help="Data files: predict numbers.")] = False
    rank: Annotated[
        bool, Option("--rank", help="Data files: learn to order the examples of each qid.")
    ] = False
    pairs: Annotated[
        str,
        Option(
            help="KeLP's pairs: sum, product, crossed-sum, crossed-product or preference. "
            "For pairs of pairs, give two, the outer first: preference,sum."
        ),
    ] = "sum"
    within: Annotated[
        bool, Option("--within", help="KeLP's pairs: also use how alike the two members are.")
    ] = False
    max_length: Annotated[int, Option(help="KeLP's sequences: the longest subsequence.")] = 4
    epsilon: Annotated[float, Option(help="Data files: the regression's free error.")] = 0.1
    cost_factor: Annotated[float, Option(help="Data files: the weight of positive examples.")] = 1.0


def fit(train: Path, output: Path, options: ClassifierOptions, own: DataFileOptions) -> None:
    only_for("classification", not own.regression and not own.rank, "balanced", "cost_factor")
    only_for("classification and regression", not own.rank, "regression", "nystrom", "seed")
    only_for("--regression without --nystrom", own.regression and not options.nystrom, "epsilon")
    only_for("--nystrom, or classification", options.nystrom or not own.regression, "seed")
    only_for("several views", len(own.view or ()) > 1, "combine")
    check_choice("the way to combine", own.combine, ("sum", "product"))
    examples, labels = vk.read_examples(train)
    kernel, model = _KernelBuilder(options, own).build(examples), _model(options, own)
    model.set_params(kernel=kernel, C=options.cost).fit(examples, labels).save(output)
    say(f"Fitted {len(examples):,} examples. Wrote {output}.")


def _model(options: ClassifierOptions, own: DataFileOptions) -> Any:
    if own.rank:
        return vk.TreeRanker()
    approximation: dict[str, Any] = {"nystrom": options.nystrom, "seed": options.seed}
    if own.regression:
        return vk.TreeRegressor(epsilon=own.epsilon, **approximation)
    return vk.TreeClassifier(
        balanced=bool(options.balanced), cost_factor=own.cost_factor, **approximation
    )


class _KernelBuilder:
    """Turns `--view` values such as `bow:poly:0.5` into a kernel on a file's examples."""

    def __init__(self, options: ClassifierOptions, own: DataFileOptions) -> None:
        self._options, self._own, self._tree_kernel = options, own, options.tree_kernel()
        self._named_kinds: list[
            tuple[str, str]
        ] = []  # each tree's kernel, and what --view called it

    def build(self, examples: Sequence[dict[str, Any]]) -> "vk.Kernel":
        """Build the kernel. With no `--view`, the examples must have exactly one view."""
        from verbkern.formats.examples import PAIR

        levels = [examples]  # the examples, their pairs' members, and so on
        while members := [
            each for e in levels[-1] if type(e.get(PAIR)) is tuple for each in e[PAIR]
        ]:
            levels.append(members)
        only_for("files of pairs", len(levels) > 1, "pairs", "within")
        pair_kinds = self._own.pairs.split(",") if len(levels) > 1 else []
        if len(pair_kinds) != len(levels) - 1:
            raise VerbkernError(
                f"the pairs are nested {len(levels) - 1} deep, so --pairs needs as many kinds"
            )
        shapes = list(map(_shapes, levels))
        names = {name: None for each in shapes for name in each}
        if not self._own.view and len(names) != 1:
            raise VerbkernError(f"choose one or more with --view: {', '.join(names)}")
        choices = self._own.view or list(names)
        for choice in choices:
            check_choice(
                "a view",
                choice.partition(":")[0],
                [*names, *[_ALL_TREES] * (_ALL_TREES not in names)],
            )
        kernel = None
        for level, shape in reversed(list(enumerate(shapes))):
            shape |= (
                {_ALL_TREES: "forest"}
                if "tree" in shape.values() and _ALL_TREES not in shape
                else {}
            )
            parts = [self._part(each, shape) for each in choices if each.partition(":")[0] in shape]
            only_for(
                "a --view of the pairs' members",
                kernel or level or len(levels) == 1,
                "pairs",
                "within",
            )
            if kernel is not None:
                parts.append((PAIR, self._on_pairs(kernel, pair_kinds[level]), 1.0))
            combined = vk.KernelSum if self._own.combine == "sum" else vk.KernelProduct
            kernel = combined(parts, n_jobs=self._options.jobs) if parts else None
        if kernel is None:
            raise VerbkernError(f"the examples have no trees for the view {_ALL_TREES}")
        self._check_options()
        return kernel

    def _check_options(self) -> None:
        kinds = [kind for kind, _ in self._named_kinds]
        only_for("sequences", "sequence" in kinds, "max_length")
        check_kernel_options(kinds)
        by_default = any(kind != "sequence" and not name for kind, name in self._named_kinds)
        only_for("a tree whose --view names no kernel", by_default, "kernel")

    def _on_pairs(self, members: "vk.Kernel", name: str) -> "vk.Kernel":
        check_choice(
            "--pairs", name, ("sum", "product", "crossed-sum", "crossed-product", "preference")
        )
        kind, within = name.removeprefix("crossed-"), self._own.within and name != "preference"
        only_for("a sum or product of pairs", self._own.pairs != "preference", "within")
        return vk.PairKernel(
            members, kind, crossed=kind != name, within=within, n_jobs=self._options.jobs
        )

    def _part(self, choice: str, shapes: dict[str, str]) -> "tuple[str, vk.Kernel, float]":
        from sklearn.base import clone

        from verbkern.kernels.kinds import KINDS
        from verbkern.kernels.vector import VECTOR_KINDS

        name, kind, weight = [*choice.split(":", 2), "", ""][:3]
        shape, options, kind = shapes[name], self._options, kind.replace("default", "")
        if kind:
            known = VECTOR_KINDS if shape == "vector" else (*KINDS, "sequence")
            check_choice(f"the kernel of {name}", kind, known)
        kernel: Any
        if shape == "vector":
            kernel = vk.VectorKernel(kind or "linear", normalize=options.normalize)
        elif (kind or shape) == "sequence":
            settings = {"normalize": options.normalize, "n_jobs": options.jobs}
            kernel = vk.SequenceKernel(lam=options.lam, max_length=self._own.max_length).set_params(
                **settings
            )
        else:
            kernel = clone(self._tree_kernel).set_params(kind=kind or self._tree_kernel.kind)
        self._named_kinds += [] if shape == "vector" else [(kernel.kind, kind)]
        kernel = vk.ForestKernel(kernel, n_jobs=options.jobs) if shape == "forest" else kernel
        try:
            return name, kernel, float(weight or 1)
        except ValueError:
            raise VerbkernError(f"in the view {choice!r}, the weight is not a number") from None


def _shapes(examples: Sequence[dict[str, Any]]) -> dict[str, str]:
    """Tell which views are trees, sequences and vectors. Texts and pairs are left out."""
    from verbkern.formats.examples import is_sequence

    shapes: dict[str, str] = {}
    for name, view in (item for each in examples for item in each.items()):
        if view is None:
            shapes.setdefault(name, "tree")
        elif isinstance(view, vk.Tree):
            shapes[name] = "sequence" if is_sequence(view) else "tree"
        elif not isinstance(view, str | tuple):
            shapes[name] = "vector"
    return shapes


def predict(model: Any, source: Path, output: Path | None) -> None:
    emit((f"{answer}\n" for answer in model.predict(vk.read_examples(source)[0])), output)


def evaluate(model: Any, test: Path, as_json: bool) -> None:
    from verbkern.evaluation.classifiers import ranking_scores, regression_scores

    if isinstance(model, vk.TreeRanker):
        scores: dict[str, Any] = ranking_scores(model, *vk.read_examples(test))
    elif isinstance(model, vk.TreeRegressor):
        scores = regression_scores(model, *vk.read_examples(test))
    else:
        result = vk.evaluate(model, *vk.read_examples(test))
        names = "instances", "accuracy", "baseline_accuracy", "classes"
        scores = {name: getattr(result, name) for name in names}
    if as_json:
        print_json(scores)
    else:
        rows = [(name, f"{value:.6g}") for name, value in scores.items() if name != "classes"]
        print(text_table(("measure", "value"), rows))
