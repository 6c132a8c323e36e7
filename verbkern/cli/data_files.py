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
    epsilon: Annotated[float, Option(help="Data files: the regression's free error.")] = 0.1
    cost_factor: Annotated[float, Option(help="Data files: the weight of positive examples.")] = 1.0


def fit(train: Path, output: Path, options: ClassifierOptions, own: DataFileOptions) -> None:
    only_for("classification", not own.regression, "balanced", "cost_factor")
    only_for("--regression without --nystrom", own.regression and not options.nystrom, "epsilon")
    only_for("--nystrom", options.nystrom, "seed")
    only_for("several views", len(own.view or ()) > 1, "combine")
    check_choice("the way to combine", own.combine, ("sum", "product"))
    examples, labels = vk.read_examples(train)
    parts = _parts(examples, own.view or (), options)
    combined = vk.KernelSum if own.combine == "sum" else vk.KernelProduct
    model = (
        vk.TreeRegressor(epsilon=own.epsilon)
        if own.regression
        else vk.TreeClassifier(balanced=bool(options.balanced), cost_factor=own.cost_factor)
    )
    model.set_params(C=options.cost, nystrom=options.nystrom, seed=options.seed)
    model.set_params(kernel=combined(parts, n_jobs=options.jobs)).fit(examples, labels).save(output)
    say(f"Fitted {len(examples):,} examples. Wrote {output}.")


def _parts(
    examples: Sequence[dict[str, Any]], choices: Sequence[str], options: ClassifierOptions
) -> "list[tuple[str, vk.Kernel, float]]":
    """Turn `--view` values such as `bow:poly:0.5` into (view, kernel, weight) triples.

    With no `--view`, the examples must have exactly one view, which is then used.
    """
    from sklearn.base import clone

    from verbkern.kernels.kinds import KINDS
    from verbkern.kernels.vector import VECTOR_KINDS

    is_tree = {
        name: isinstance(view, vk.Tree | None)
        for each in examples
        for name, view in each.items()
        if not isinstance(view, str)
    }
    if not choices and len(is_tree) != 1:
        raise VerbkernError(f"choose one or more with --view: {', '.join(is_tree)}")
    tree_kernel, parts, tree_kinds = options.tree_kernel(), [], []
    for choice in choices or is_tree:
        name, kind, weight = [*choice.split(":", 2), "", ""][:3]
        check_choice("a view", name, is_tree)
        if kind not in ("", "default"):
            check_choice(f"the kernel of {name}", kind, KINDS if is_tree[name] else VECTOR_KINDS)
        kernel = (
            clone(tree_kernel) if is_tree[name] else vk.VectorKernel(normalize=options.normalize)
        )
        kernel.set_params(kind=kernel.kind if kind in ("", "default") else kind)
        tree_kinds += [(kernel.kind, kind)] if is_tree[name] else []
        try:
            parts.append((name, kernel, float(weight or 1)))
        except ValueError:
            raise VerbkernError(f"in the view {choice!r}, the weight is not a number") from None
    check_kernel_options(kind for kind, _ in tree_kinds)
    only_for(
        "a tree whose --view names no kernel",
        any(n in ("", "default") for _, n in tree_kinds),
        "kernel",
    )
    return parts


def predict(
    model: "vk.TreeClassifier | vk.TreeRegressor", source: Path, output: Path | None
) -> None:
    emit((f"{answer}\n" for answer in model.predict(vk.read_examples(source)[0])), output)


def evaluate(model: "vk.TreeClassifier | vk.TreeRegressor", test: Path, as_json: bool) -> None:
    from verbkern.evaluation.classifiers import regression_scores

    if isinstance(model, vk.TreeRegressor):
        scores: dict[str, Any] = regression_scores(model, *vk.read_examples(test))
    else:
        result = vk.evaluate(model, *vk.read_examples(test))
        names = "instances", "accuracy", "baseline_accuracy", "classes"
        scores = {name: getattr(result, name) for name in names}
    if as_json:
        print_json(scores)
    else:
        rows = [(name, f"{value:.6g}") for name, value in scores.items() if name != "classes"]
        print(text_table(("measure", "value"), rows))
