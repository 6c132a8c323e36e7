"""The command `search`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import verbkern as vk
from verbkern import defaults
from verbkern.cli.checks import check_output, first_line, only_for
from verbkern.cli.options import (
    Html,
    Json,
    KernelOptions,
    Lines,
    Mu,
    ParserName,
    or_standard_input,
)
from verbkern.cli.terminal import emit, print_json, say
from verbkern.errors import VerbkernError, errors_at
from verbkern.folders import default_model, has_default_model
from verbkern.formats import suffixes
from verbkern.formats.files import peek_text
from verbkern.formats.pages import write_page


@dataclass(frozen=True)
class SearchOptions(KernelOptions):
    """The kernel's options, with the defaults that suit a search."""

    kernel: Annotated[
        str | None, Option(help="st, sst, ptk, sptk, sk or bow.  [default: sptk with vectors]")
    ] = None
    vectors: Annotated[
        Path | None,
        Option(help="Word vectors.  [default: for sentences, the English model's or the parser's]"),
    ] = None
    mu: Mu = defaults.MU
    tree: Annotated[
        str, Option(help="lct, grct or another.  [default: a verb's arguments, a sentence's grct]")
    ] = ""


def search(
    corpus: Annotated[
        Path, Argument(callback=or_standard_input, help="Trees, CoNLL-U, or plain text to parse.")
    ],
    queries: Annotated[
        str,
        Argument(
            help="Trees, CoNLL-U, or a sentence a line with its verb in [brackets]; "
            "or one such query itself, in quotes."
        ),
    ],
    *,
    k: Annotated[int | None, Option("-k", min=1, help="Hits for each query.  [default: 5]")] = None,
    label: Annotated[
        str | None, Option(metavar="KEY", help="The MISC key that marks verbs in CoNLL-U queries.")
    ] = None,
    view: Annotated[
        str | None, Option(metavar="NAME", help="The tree of a KeLP or SVM-Light-TK file.")
    ] = None,
    parser: ParserName = defaults.DEFAULT_PARSER,
    lines: Lines = False,
    html: Html = None,
    as_json: Json = False,
    options: SearchOptions,
) -> None:
    """Find the uses of verbs, the sentences or the trees that are most like each query."""
    from verbkern.formats.trees import looks_like_trees

    source = or_standard_input(Path(queries)) if _names_a_file(queries) else None
    check_output(html, suffixes.HTML, corpus, source, options.vectors)
    reader = vk.Parser(parser, options.jobs)
    # A corpus on a pipe cannot be looked at first, so there the queries tell its kind.
    has_trees = looks_like_trees(first_line(corpus) or (first_line(source) if source else queries))
    only_for("sentences", not has_trees, "label", "parser", "lines", "skip_bad", *options.pruning())
    only_for("sentences, or ct on a treebank", not has_trees or options.tree == "ct", "tree")
    only_for("trees", has_trees, "view")
    if (
        not source
        and queries.lstrip().startswith("(")
        and looks_like_trees(queries)
        and not has_trees
    ):
        raise VerbkernError("the query is a tree, but the corpus holds sentences")
    if not source and has_trees and not queries.lstrip().startswith("("):
        raise VerbkernError("the query is a sentence, but the corpus holds trees")
    only_for("a search with --tree", options.tree, *options.pruning())
    asked: list[Any]
    items: list[Any]
    if has_trees:
        asked = vk.read_trees(source, options.tree or "lct", view=view) if source else [queries]
        items = vk.read_trees(corpus, options.tree or "lct", view=view)
    else:
        asked = _read_queries(source, label, reader) if source else _parse([queries], reader)
        items = list(reader.read(corpus, lines, options.skip_bad))
    smoothed = not has_trees and not options.vectors and options.kernel in (None, "sptk")
    vectors = _default_vectors(parser) if smoothed else None
    options = replace(options, kernel="sptk") if vectors else options
    options.check([options.kernel or ("sptk" if options.vectors else "ptk")])
    kernel = options.tree_kernel()
    building = {"tree": options.tree, **options.pruning()} if options.tree else {}
    found = vk.search(items, asked, k, vectors=vectors, kernel=kernel, **building)
    if html:
        write_page(html, f"Search in {corpus.name}", [each.html() for each in found])
    if as_json:
        print_json([each.as_json() for each in found])
    else:
        emit(["\n\n".join(map(str, found)), "\n"], None)


def _names_a_file(queries: str) -> bool:
    """Tell a file's name from a typed query, so that a mistyped name is not searched for."""
    looks_typed = " " in queries.strip() or queries.startswith(("(", "["))
    has_suffix = queries.endswith((".txt", ".conllu", ".gz", ".klp", ".mrg"))
    return os.path.exists(queries) or has_suffix or not looks_typed  # noqa: PTH110 (takes any text)


def _read_queries(source: Path, label: str | None, reader: "vk.Parser") -> list[Any]:
    from verbkern.formats.conllu import looks_like_conllu, parse_conllu
    from verbkern.formats.plain_text import checked_prose
    from verbkern.formats.targets import required_instances

    with peek_text(source, comment="#") as (first, lines):
        only_for("CoNLL-U queries", is_parsed := looks_like_conllu(source, first), "label")
        if is_parsed:
            sentences = list(parse_conllu(lines, source, False))
            return required_instances(sentences, label, source) if label else sentences
        typed = [line for line in checked_prose(source, lines) if line.strip()]
    with errors_at(source):
        return _parse(typed, reader)


def _parse(lines: list[str], reader: "vk.Parser") -> list[Any]:
    from verbkern.formats.queries import Query

    if not (queries := [Query.of(line) for line in lines]):
        raise VerbkernError("there is no query")
    parses = reader._parse_sentences(query.text for query in queries)
    items = [item for q, parse in zip(queries, parses, strict=True) for item in q.items(parse)]
    for item in items:
        if isinstance(item, vk.Instance) and item.target not in item.sentence.verbs():
            say(f"warning: in {str(item)[:80]!r} the marked word is parsed as no main verb")
    return items


def _default_vectors(parser: str) -> "vk.WordVectors | None":
    """Return the English model's vectors or else the parser's, if either is installed."""
    from verbkern.loading import load_vectors_of

    try:
        return load_vectors_of(default_model()) if has_default_model() else vk.load_vectors(parser)
    except (VerbkernError, OSError) as error:
        say(f"Only equal words match, as there are no word vectors: {error}")
        return None
