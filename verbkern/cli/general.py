"""What `fit`, `predict` and `evaluate` do with KeLP's and SVM-Light-TK's data files."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import verbkern as vk
from verbkern.cli.checks import refuse_options
from verbkern.cli.option_groups import ClassifierOptions, changed
from verbkern.cli.terminal import emit, print_json, say
from verbkern.formats.tables import text_table

if TYPE_CHECKING:
    from verbkern.learning.tree_models import TreeClassifier, TreeRegressor

# The options of `fit` that apply to data files as well as to verbs.
SHARED_OPTIONS = (
    *("kernel", "vectors", "lam", "mu", "leaf_weight", "threshold", "normalize", "count_leaves"),
    *("printed_form", "cost", "balanced", "nystrom", "seed", "jobs"),
)


@dataclass(frozen=True)
class GeneralOptions:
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


def fit(train: Path, output: Path, options: ClassifierOptions, general: GeneralOptions) -> None:
    from verbkern.learning.view_kernels import kernel_over_views

    given = changed(general)
    if general.regression:
        refuse_options(
            "classification", balanced=options.balanced, cost_factor=given["cost_factor"]
        )
    if options.nystrom or not general.regression:
        refuse_options("--regression without --nystrom", epsilon=given["epsilon"])
    examples, labels = vk.read_examples(train)
    kernel = kernel_over_views(examples, general.view or (), options.tree_kernel(), general.combine)
    model = (
        vk.TreeRegressor(epsilon=general.epsilon)
        if general.regression
        else vk.TreeClassifier(balanced=bool(options.balanced), cost_factor=general.cost_factor)
    )
    model.set_params(kernel=kernel, C=options.cost, nystrom=options.nystrom, seed=options.seed)
    model.fit(examples, labels).save(output)
    say(f"Fitted {len(examples):,} examples. Wrote {output}.")


def predict(model: "TreeClassifier | TreeRegressor", source: Path, output: Path | None) -> None:
    emit((f"{answer}\n" for answer in model.predict(vk.read_examples(source)[0])), output)


def evaluate(model: "TreeClassifier | TreeRegressor", test: Path, as_json: bool) -> None:
    from verbkern.learning.general_evaluation import score_examples

    scores = score_examples(model, *vk.read_examples(test))
    if as_json:
        print_json(scores)
    else:
        rows = [(name, f"{value:.6g}") for name, value in scores.items() if name != "classes"]
        print(text_table(("measure", "value"), rows))
