"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from verbkern.learning import defaults


def _or_standard(stream: str) -> Callable[[Path | None], Path | None]:
    """Let `-` stand for standard input or output."""
    return lambda path: Path(stream) if path == Path("-") else path


_INPUT, _OUTPUT = _or_standard("/dev/stdin"), _or_standard("/dev/stdout")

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
        callback=_INPUT,
        help="CoNLL-U, or plain text to parse; - for standard input.",
    ),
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
Json = Annotated[bool, Option("--json", help="Print JSON.")]
ParserName = Annotated[str, Option(metavar="NAME", help="The spaCy model that parses text.")]
Jobs = Annotated[int, Option(help="Cores to use; -1 for all.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Seeds the random choices.")]
Mu = Annotated[float, Option(help="μ: the decay for each node of a fragment.")]
LeafWeight = Annotated[float, Option(help="Multiplies the similarity of two leaves.")]
