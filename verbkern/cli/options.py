"""Options that several commands share, singly and in groups."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

import verbkern as vk
from verbkern import defaults
from verbkern.cli.checks import given_options, only_for
from verbkern.formats.files import STANDARD_INPUT, STANDARD_OUTPUT

_LEAN = "Also drop the target's siblings, punctuation and determiners."


def _or_standard(stream: Path) -> Callable[[Path | None], Path | None]:
    """Let `-` stand for standard input or output."""
    return lambda path: stream if path == Path("-") else path


or_standard_input, _OUTPUT = _or_standard(STANDARD_INPUT), _or_standard(STANDARD_OUTPUT)

ModelFile = Annotated[
    Path, Argument(metavar="MODEL", help="A model that `fit` or `roles fit` wrote.")
]
Output = Annotated[Path, Option("--output", "-o", callback=_OUTPUT, help="The file to write.")]
OptionalOutput = Annotated[
    Path | None,
    Option(
        "--output", "-o", callback=_OUTPUT, help="The file to write, instead of standard output."
    ),
]
Label = Annotated[str, Option(metavar="KEY", help="The MISC key that marks and labels targets.")]
ModelLabel = Annotated[
    str | None, Option(metavar="KEY", help="The MISC key, if not the one the model was fitted on.")
]
Html = Annotated[Path | None, Option(help="Write the same as one HTML file too.")]
Source = Annotated[
    Path,
    Argument(
        metavar="INPUT",
        callback=or_standard_input,
        help="CoNLL-U, or plain text to parse; - for standard input.",
    ),
]
Lines = Annotated[bool, Option("--lines", help="Take each line of plain text as one sentence.")]
Predicates = Annotated[
    str, Option(help="verbs, or all for the nouns, adjectives and other words that a model knows.")
]
Mapping = Annotated[
    Path | None, Option(help="A table from `map`, to add the other lexicon's label.")
]
Vectors = Annotated[Path | None, Option(help="Word vectors for sptk: a file, or a spaCy model.")]
Encoder = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help=f"A Hugging Face encoder or its folder; 'default' is {defaults.ENCODER}.",
    ),
]
EncoderPlace = Annotated[
    str | None,
    Option("--encoder", metavar="NAME", help="Where the model's encoder is, if it has moved."),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
SkipBad = Annotated[
    bool, Option("--skip-bad", help="Leave out malformed CoNLL sentences, and count them.")
]
KeepSentences = Annotated[
    bool,
    Option("--keep-sentences", help="Store training sentences in the model, for explain to quote."),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
ParserName = Annotated[str, Option(metavar="NAME", help="The spaCy model that parses text.")]
Jobs = Annotated[int, Option(help="Cores to use; -1 for all.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Seeds the random choices.")]
Mu = Annotated[float, Option(help="μ: the decay for each node of a fragment.")]
LeafWeight = Annotated[float, Option(help="Multiplies the similarity of two leaves.")]


@dataclass(frozen=True)
class KernelOptions:
    """The options that choose a tree kernel and its trees. `add_command` makes each a flag."""

    kernel: Annotated[
        str | None,
        Option(help="st, sst, ptk, sptk, sk or bow.  [default: sptk with --vectors, else ptk]"),
    ] = None
    tree: Annotated[
        str, Option(help="The tree built from CoNLL-U: lct, grct, loct, clct, cgrct or ct.")
    ] = "lct"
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

    def check(self, kinds: Sequence[str], has_targets: bool = True) -> None:
        """Refuse the options that neither these kernels nor the trees built for them use."""
        from verbkern.kernels.kinds import kind_named

        check_kernel_options(kinds)
        pruning = "prune", "depth", "ancestors", "lean"
        has_parse = not all(kind_named(kind).is_flat for kind in kinds)
        only_for("kernels that compare parses", has_parse, "tree", *pruning)
        only_for("the trees of targets, with --label", has_targets, *pruning)
        only_for("pruned dependency trees", self.prune and self.tree != "ct", *pruning[1:])

    def tree_kernel(self, default: str = "ptk") -> "vk.TreeKernel":
        """Build the kernel. With no `--kernel` it is SPTK if there are vectors, else `default`."""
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
        kernel.check()  # refuses bad settings before anything is read
        if self.vectors:
            kernel.vectors = vk.load_vectors(self.vectors)
        return kernel


@dataclass(frozen=True)
class ClassifierOptions(KernelOptions):
    """The kernel's options with the defaults for verbs, and the classifier's own options."""

    kernel: Annotated[
        str | None,
        Option(help="st, sst, ptk, sptk, sk or bow.  [default: sptk; for data files as in gram]"),
    ] = None
    mu: Mu = defaults.MU
    leaf_weight: LeafWeight = defaults.LEAF_WEIGHT
    lean: Annotated[bool | None, Option(help=f"{_LEAN}  [default: lean, unless --paper]")] = None
    lexicon: Annotated[
        Path | None, Option(help="VerbNet, FrameNet, PropBank's frames, or lemma<TAB>class lines.")
    ] = None
    cost: Annotated[float, Option("--cost", "-C", help="The SVMs' C.")] = defaults.C
    balanced: Annotated[
        bool | None, Option(help="Weigh positives by negatives/positives.  [default: for verbs]")
    ] = None
    none_rule: Annotated[
        str,
        Option(
            help="class: `none` has an SVM. margin: it wins if all margins are negative. "
            "attested: likewise, but only for verbs that have it in training."
        ),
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

    def classifier(self, *other_kinds: str) -> "vk.VerbClassifier":
        """Build the unfitted classifier. Options that only `other_kinds` use are accepted too."""
        self.check([self.kernel or "sptk", *other_kinds])
        only_for("a model with --encoder", self.encoder, "tree_share")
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


def check_kernel_options(kinds: Iterable[str]) -> None:
    """Refuse the options that none of these kinds of tree kernel uses."""
    from verbkern.kernels.kinds import KINDS, SEQUENCE, kind_named

    chosen = [SEQUENCE if kind == "sequence" else kind_named(kind) for kind in kinds]
    used = {name for kind in chosen for name in kind.parameters}
    for name in dict.fromkeys(name for kind in KINDS.values() for name in kind.parameters):
        users = ", ".join(kind for kind, each in KINDS.items() if name in each.parameters)
        only_for(f"--kernel {users}", name in used, name)


def add_command(app: Typer, command: Callable[..., None], name: str | None = None) -> None:
    """Register a command. The fields of its dataclass parameters become options of their own."""
    parameters = [inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)]
    groups = {}
    for key, parameter in inspect.signature(command, eval_str=True).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            members = inspect.signature(parameter.annotation, eval_str=True).parameters
            groups[key] = parameter.annotation, list(members)
            parameters += members.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def expanded(context: Context, **values: Any) -> None:
        sources = ((p, context.get_parameter_source(p.name or "")) for p in context.command.params)
        given = [option for option, source in sources if source and source.name == "COMMANDLINE"]
        given_options.set({str(p.name): "/".join(p.opts[:1] + p.secondary_opts) for p in given})
        for key, (group, members) in groups.items():
            values[key] = group(**{member: values.pop(member) for member in members})
        command(**values)
        sys.stdout.flush()  # If a pipe has closed, Typer ends quietly here, unlike Python's exit.

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(expanded)["__signature__"] = inspect.Signature(keywords)
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app.command(name)(expanded)
