"""`setup`: from the published sources to a stored English model."""

from __future__ import annotations

import hashlib
import pickle
import shutil
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from joblib.externals.loky import get_reusable_executor

from verbkern import progress
from verbkern.defaults import DEFAULT_PARSER, ENCODER
from verbkern.english.corpora import SourceReader
from verbkern.english.download import fetch
from verbkern.english.examples import Example, parsed_examples
from verbkern.english.sources import PARSER, Places, Source, chosen_sources, found_in
from verbkern.english.training import Training
from verbkern.errors import VerbkernError, VerbkernWarning
from verbkern.folders import cache_folder, data_folder, stored_model
from verbkern.formats import suffixes
from verbkern.formats.files import PathLike, write_bytes
from verbkern.formats.workspace import Workspace
from verbkern.kernels.tree import TreeKernel
from verbkern.lexicons.unified import UnifiedLexicon
from verbkern.parsing import Parser, find_spacy, load_spacy
from verbkern.vectors.encoder import load_encoder


def setup(
    output: PathLike | None = None,
    *,
    data: PathLike | None = None,
    sources: Iterable[str] | None = None,
    encoder: str | None = None,
    parser: str = DEFAULT_PARSER,
    n_jobs: int = -1,
) -> Path:
    """Fetch the English model's sources, build the model and store it.

    This takes several minutes. If it is interrupted, the next call goes on from the last step
    that was finished.

    Parameters
    ----------
    output : str or path-like, optional
        The file to write. By default it is in the user's data folder, where `analyze` finds it.
    data : str or path-like, optional
        A folder that holds the sources, each in a folder named after its repository. NLTK's
        packages may be in NLTK's data folder. Nothing is then downloaded, except an encoder.
    sources : iterable of str, optional
        The names of the sources to use, or "nltk" for NLTK's packages. By default, all.
    encoder : str, optional
        A Hugging Face encoder or its folder, or "default". The model is then more accurate, and
        slower to build and to run.
    parser : str, default="en_core_web_md"
        The spaCy model that parses the training text. Analyse with the same one.
    n_jobs : int, default=-1
        The number of cores; -1 uses all.

    Returns
    -------
    pathlib.Path
        The model's file.

    Raises
    ------
    VerbkernError
        If a source cannot be downloaded, or is missing from `data`.
    """
    chosen = chosen_sources(sources.split(",") if isinstance(sources, str) else sources)
    TreeKernel(n_jobs=n_jobs).check()
    if output is None:
        (output := stored_model()).parent.mkdir(parents=True, exist_ok=True)
    if Path(output).is_dir() or not Path(output).parent.is_dir():
        raise VerbkernError(f"{output}: name a file in a folder that exists")
    suffixes.MODEL.check(output)
    # All that can fail quickly is tried before the long steps.
    if find_spacy(parser) is None and parser == PARSER.name and data is None:
        fetch(PARSER, data_folder())
    load_spacy(parser)
    if encoder:
        load_encoder(ENCODER if encoder == "default" else encoder)
    places, digests = _gathered(chosen, data)
    workspace = Workspace(cache_folder() / "setup" / _name_of(digests, parser, encoder))
    with progress.task("Building the English model"):
        lexicon, examples = _examples(places, Parser(parser, n_jobs, workspace.folder))
        training = Training(examples, lexicon, encoder, n_jobs, _resuming(workspace))
        training.model([each.name for each in chosen]).save(output)
    shutil.rmtree(workspace.folder.parent, ignore_errors=True)
    return Path(output)


def _gathered(chosen: Sequence[Source], data: PathLike | None) -> tuple[Places, list[str]]:
    """Return where the sources are, and their digests."""
    if data is None:
        folder, pinned = cache_folder() / "sources", [each.digest for each in chosen]
        return {each.name: fetch(each, folder) for each in chosen}, pinned
    places = found_in(Path(data), chosen)
    digests = {each: each.digest_of(places[each.name]) for each in chosen}
    if others := [each.name for each in chosen if digests[each] != each.digest]:
        message = f"not the pinned versions, so answers may differ: {', '.join(others)}"
        warnings.warn(message, VerbkernWarning, stacklevel=3)
    return places, [*digests.values(), *map(str, places.values())]


def _name_of(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


def _examples(places: Places, parser: Parser) -> tuple[UnifiedLexicon, list[Example]]:
    reader = SourceReader(places)
    with warnings.catch_warnings():
        # joblib replaces a worker whose memory has grown, as spaCy's does, and warns of that.
        warnings.filterwarnings("ignore", "A worker stopped")
        examples = list(parsed_examples(reader.sentences(), parser))
    if parser.n_jobs != 1:  # Idle workers would hold a gigabyte while the model is trained.
        get_reusable_executor().shutdown()
    if not examples:
        raise VerbkernError("the sources have no labelled sentence")
    return reader.lexicon, examples


def _resuming(workspace: Workspace) -> Callable[[str, Callable[[], Any]], Any]:
    """Return a function that runs a step, unless an interrupted run has left its result."""

    def step(name: str, compute: Callable[[], Any]) -> Any:
        # These pickles are the user's own, and go when the model is stored.
        if (file := workspace.path(f"{name}.pickle")).exists():
            return pickle.loads(file.read_bytes())
        with progress.task(f"Learning the {name}"):
            result = compute()
        with write_bytes(file) as out:
            pickle.dump(result, out)
        return result

    return step
