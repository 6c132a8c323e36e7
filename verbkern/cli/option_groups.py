"""Groups of options, as dataclasses that Typer sees field by field."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import verbkern as vk
from verbkern.cli.options import Encoder, Jobs, LeafWeight, Mu, Seed, SkipBad, Vectors
from verbkern.learning import defaults

_LEAN = "Also drop the target's siblings, punctuation and determiners."


@dataclass(frozen=True)
class KernelOptions:
    kernel: Annotated[
        str | None,
        Option(help="st, sst, ptk, sptk, sk or bow.  [default: sptk with --vectors, else ptk]"),
    ] = None
    tree: Annotated[str, Option(help="The tree built from CoNLL-U: lct, grct, loct or ct.")] = "lct"
    vectors: Vectors = None
    lam: Annotated[float, Option("--lambda", help="λ: the decay for gaps, or productions.")] = 0.4
    mu: Mu = 0.4
    leaf_weight: LeafWeight = 1.0
    threshold: Annotated[float | None, Option(help="Cosines under this count as 0.")] = None
    normalize: Annotated[bool, Option(help="Scale the kernel so that K(x, x) = 1.")] = True
    count_leaves: Annotated[
        bool, Option("--count-leaves", help="In sst, count equal leaves too, as KeLP does.")
    ] = False
    printed_form: Annotated[
        bool, Option("--printed-form", help="Compute Equation 2 as the paper prints it.")
    ] = False
    prune: Annotated[bool, Option(help="Keep only the part of the tree near the target.")] = True
    depth: Annotated[int, Option(help="Levels kept under the target.")] = 2
    ancestors: Annotated[int, Option(help="Levels kept above the target.")] = 1
    lean: Annotated[bool | None, Option(help=_LEAN)] = False
    skip_bad: SkipBad = False
    jobs: Jobs = -1

    def pruning(self) -> dict[str, Any]:
        return {
            "prune": self.prune,
            "depth": self.depth,
            "ancestors": self.ancestors,
            "lean": self.lean,
        }

    def tree_kernel(self, default: str = "ptk") -> "vk.TreeKernel":
        kernel = vk.TreeKernel(
            self.kernel or ("sptk" if self.vectors else default),
            lam=self.lam,
            mu=self.mu,
            leaf_weight=self.leaf_weight,
            threshold=self.threshold,
            normalize=self.normalize,
            n_jobs=self.jobs,
            count_leaves=self.count_leaves,
            printed_form=self.printed_form,
        )
        kernel.rule()  # refuses bad settings before anything is read
        if self.vectors:
            kernel.vectors = vk.load_vectors(self.vectors)
        return kernel


@dataclass(frozen=True)
class ClassifierOptions(KernelOptions):
    kernel: Annotated[
        str | None,
        Option(help="st, sst, ptk, sptk, sk or bow.  [default: sptk; for data files as in gram]"),
    ] = None
    mu: Mu = defaults.MU
    leaf_weight: LeafWeight = defaults.LEAF_WEIGHT
    lean: Annotated[bool | None, Option(help=f"{_LEAN}  [default: lean, unless --paper]")] = None
    lexicon: Annotated[
        Path | None, Option(help="A VerbNet or FrameNet folder, or lemma<TAB>class lines.")
    ] = None
    cost: Annotated[float, Option("--cost", "-C", help="The SVMs' C.")] = defaults.C
    balanced: Annotated[
        bool | None, Option(help="Weigh positives by negatives/positives.  [default: for verbs]")
    ] = None
    none_rule: Annotated[
        str, Option(help="class: `none` has an SVM. margin: it wins if all margins are negative.")
    ] = "class"

    paper: Annotated[bool, Option("--paper", help="The 2012 paper's model, with one tree.")] = False
    encoder: Encoder = None
    tree_share: Annotated[
        float | None, Option(help="The trees' weight beside an encoder.  [default: learned]")
    ] = None
    units: Annotated[
        bool, Option("--units", help="Take candidates from LU=, for any part of speech.")
    ] = False
    nystrom: Annotated[
        int | None, Option(min=1, metavar="N", help="Approximate, from N landmarks.")
    ] = None
    seed: Seed = 0

    def classifier(self) -> "vk.VerbClassifier":
        return vk.VerbClassifier(
            self.tree_kernel("sptk"),
            self.tree,
            lexicon=vk.read_lexicon(self.lexicon, self.units) if self.lexicon else None,
            paper=self.paper,
            encoder=self.encoder,
            tree_share=self.tree_share,
            units=self.units,
            nystrom=self.nystrom,
            seed=self.seed,
            C=self.cost,
            balanced=self.balanced is not False,
            none_rule=self.none_rule,
            **self.pruning(),
        )


def changed(group: Any) -> dict[str, bool]:
    """Tell which options of a group differ from their defaults."""
    return {each.name: getattr(group, each.name) != each.default for each in fields(group)}


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a command's dataclass parameters as options of the command."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            members = inspect.signature(parameter.annotation, eval_str=True).parameters
            groups[name] = parameter.annotation, list(members)
            parameters += members.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def expanded(**given: Any) -> None:
        for name, (group, members) in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members})
        command(**given)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(expanded)["__signature__"] = inspect.Signature(keywords)
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded
