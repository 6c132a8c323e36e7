"""The commands `import`, `parse` and `lsa`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbkern as vk
from verbkern.cli.checks import check_input_options, check_output, only_for
from verbkern.cli.options import (
    Jobs,
    Lines,
    OptionalOutput,
    Output,
    ParserName,
    Seed,
    SkipBad,
    or_standard_input,
)
from verbkern.cli.terminal import emit, say
from verbkern.defaults import DEFAULT_PARSER
from verbkern.errors import VerbkernError
from verbkern.formats import suffixes
from verbkern.formats.files import peek_text

Folder = Annotated[Path | None, Argument(metavar="[DIR]", help="By default in NLTK's data folder.")]
TreebankFolder = Annotated[
    Path | None, Option(help="The Penn Treebank's .mrg files.  [default: NLTK's sample]")
]
PropBankFolder = Annotated[
    Path | None, Option(help="PropBank, which aligns SemLink's pointers.  [default: NLTK's]")
]


def framenet(
    folder: Folder = None,
    *,
    output: Output,
    min_examples: Annotated[int, Option(help="Leave out smaller frames; 101 in the paper.")] = 1,
    pos: Annotated[str, Option(help="Parts of speech, such as v or v,n,a, or all.")] = "v",
    part: Annotated[str, Option(help="all, exemplars or fulltext.")] = "all",
    documents: Annotated[
        Path | None, Option(help="A file that names full-text documents to keep, one a line.")
    ] = None,
    parser: ParserName = DEFAULT_PARSER,
    jobs: Jobs = -1,
) -> None:
    """FrameNet 1.5 or 1.7, with Frame=, LU= and Args=."""
    check_output(output, suffixes.CONLLU, folder, documents)
    only_for("the full text", part != "exemplars", "documents")
    names = None
    if documents:
        with peek_text(documents) as (_, lines):
            names = {line.strip().removesuffix(".xml") for line in lines} - {""}
    report = vk.import_framenet(
        vk.FrameNet(folder),
        output,
        min_examples=min_examples,
        pos=None if pos == "all" else pos.lower().replace(",", " ").split(),
        part=part,
        documents=names,
        parser=vk.Parser(parser, jobs),
    )
    print(report)


def semlink(
    folder: Annotated[Path | None, Argument(metavar="DIR", help="SemLink, unpacked.")] = None,
    *,
    output: Output,
    treebank: TreebankFolder = None,
    propbank: PropBankFolder = None,
    verbnet: Annotated[Path | None, Option(help="A VerbNet folder to check classes in.")] = None,
    derive_none: Annotated[
        bool, Option("--derive-none", help="Label as none the senses that SemLink never links.")
    ] = False,
    parser: ParserName = DEFAULT_PARSER,
    jobs: Jobs = -1,
) -> None:
    """SemLink's instances on the Penn Treebank, with VerbNet=, Args= and constituency trees."""
    if folder is None:
        raise VerbkernError(
            "NLTK does not carry SemLink; give its folder, from "
            "https://verbs.colorado.edu/semlink or: git clone https://github.com/cu-clear/semlink"
        )
    check_output(output, suffixes.CONLLU, folder, treebank, propbank, verbnet)
    links, lexicon = vk.SemLink(folder), vk.VerbNet(verbnet) if verbnet else None
    links.check_versions(lexicon)
    report = vk.import_semlink(
        links,
        output,
        vk.Treebank(treebank),
        vk.PropBank(propbank),
        verbnet=lexicon,
        derive_none=derive_none,
        parser=vk.Parser(parser, jobs),
    )
    print(report)


def propbank(
    source: Annotated[
        Path | None,
        Argument(
            metavar="[PATH]",
            help="PropBank, or a CoNLL-2008, CoNLL-2009 or Universal PropBank file.",
        ),
    ] = None,
    *,
    output: Output,
    treebank: TreebankFolder = None,
    skip_bad: SkipBad = False,
    parser: ParserName = DEFAULT_PARSER,
    jobs: Jobs = -1,
) -> None:
    """PropBank's instances on the Penn Treebank, or a file of predicate columns, with Roleset=."""
    check_output(output, suffixes.CONLLU, source, treebank)
    has_columns = source and not source.is_dir() and not source.name.endswith(("prop.txt", ".zip"))
    only_for("a file of predicate columns", has_columns, "skip_bad")
    only_for("PropBank on the Penn Treebank", not has_columns, "treebank", "parser", "jobs")
    if source and has_columns:
        print(vk.import_propositions(source, output, skip_bad=skip_bad))
    else:
        resources = vk.PropBank(source), output, vk.Treebank(treebank)
        print(vk.import_propbank(*resources, parser=vk.Parser(parser, jobs)))


def parse(
    text: Annotated[
        Path,
        Argument(callback=or_standard_input, help="Plain text. A blank line ends a paragraph."),
    ],
    output: OptionalOutput = None,
    lines: Lines = False,
    parser: ParserName = DEFAULT_PARSER,
    jobs: Jobs = -1,
) -> None:
    """Parse plain text into CoNLL-U with spaCy."""
    from verbkern.formats.conllu import format_sentence

    check_output(output, suffixes.CONLLU, text)
    check_input_options(text)
    numbered = enumerate(vk.Parser(parser, jobs).read(text, lines), 1)
    emit((format_sentence(each, sent_id=str(number)) for number, each in numbered), output)


def lsa(
    corpus: Annotated[list[Path], Argument(help="CoNLL-U files, or plain text to tag.")],
    output: Output,
    dimensions: Annotated[int, Option(help="The length of a vector.")] = 250,
    vocabulary: Annotated[int, Option(help="How many words, most frequent first.")] = 20_000,
    window: Annotated[int, Option(help="The neighbours counted on each side.")] = 3,
    seed: Seed = 0,
    skip_bad: SkipBad = False,
    parser: ParserName = DEFAULT_PARSER,
    jobs: Jobs = -1,
) -> None:
    """Learn LSA word vectors from a corpus, and write them as word2vec text."""
    check_output(output, suffixes.WORD_VECTORS, *corpus)
    check_input_options(*corpus)
    tagger = vk.Parser(parser, jobs, tags_only=True)
    sentences = (sentence for path in corpus for sentence in tagger.read(path, skip_bad=skip_bad))
    vectors = vk.learn_lsa(
        sentences, dimensions=dimensions, vocabulary=vocabulary, window=window, seed=seed
    )
    vk.save_vectors(vectors, output)
    say(f"Wrote {len(vectors):,} vectors of {vectors.matrix.shape[1]} dimensions to {output}.")
