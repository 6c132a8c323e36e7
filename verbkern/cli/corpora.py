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
    report = vk.import_framenet(
        vk.FrameNet(folder),
        output,
        min_examples=min_examples,
        pos=None if pos == "all" else pos.lower().replace(",", " ").split(),
        part=part,
        documents=_listed(documents),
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
            help="PropBank; CoNLL-2012 or .gold_skel files; or a CoNLL-2008, CoNLL-2009 or "
            "Universal PropBank file.",
        ),
    ] = None,
    *,
    output: Output,
    treebank: Annotated[
        Path | None,
        Option(
            help="The words: CoNLL-U for .gold_skel and Universal PropBank 2.0, or the Penn "
            "Treebank's .mrg files for PropBank.  [default: NLTK's sample of those]"
        ),
    ] = None,
    documents: Annotated[
        Path | None, Option(help="A file that names the documents to keep, one a line.")
    ] = None,
    skip_bad: SkipBad = False,
    parser: ParserName = DEFAULT_PARSER,
    jobs: Jobs = -1,
) -> None:
    """PropBank, OntoNotes, Universal PropBank or a file of predicate columns, with Roleset=."""
    from verbkern.corpora.joining import treebank_files
    from verbkern.corpora.recognition import Layout, layout_of

    check_output(output, suffixes.CONLLU, source, treebank, documents)
    layout = layout_of(source)
    is_parsed = layout is Layout.POINTERS or (layout is Layout.BRACKETS and not treebank)
    only_for("a file of predicate columns", layout is not Layout.POINTERS, "skip_bad")
    only_for("CoNLL-2012 and .gold_skel files", layout is Layout.BRACKETS, "documents")
    only_for("annotations that lack their words", layout is not Layout.HEADS, "treebank")
    only_for("PropBank on the Penn Treebank, and CoNLL-2012", is_parsed, "parser", "jobs")
    if treebank and not is_parsed:
        check_output(output, None, *treebank_files(treebank))
    names, spacy = _listed(documents), vk.Parser(parser, jobs)
    if source is None or layout is Layout.POINTERS:
        report = vk.import_propbank(
            vk.PropBank(source), output, vk.Treebank(treebank), parser=spacy
        )
    elif layout is Layout.HEADS:
        report = vk.import_propositions(source, output, skip_bad=skip_bad)
    elif layout is Layout.STAND_OFF:
        report = vk.import_universal_propbank(source, output, treebank, skip_bad=skip_bad)
    elif treebank:
        report = vk.import_skeletons(source, output, treebank, documents=names, skip_bad=skip_bad)
    else:
        report = vk.import_conll2012(
            source, output, documents=names, skip_bad=skip_bad, parser=spacy
        )
    print(report)


def semcor(
    folder: Folder = None,
    *,
    output: Output,
    verbnet: Annotated[
        Path | None, Option(help="A VerbNet folder, to add the class that lists a verb's sense.")
    ] = None,
    parser: ParserName = DEFAULT_PARSER,
    jobs: Jobs = -1,
) -> None:
    """SemCor's verbs, with WordNet=, LU= and, given VerbNet, VerbNet=."""
    check_output(output, suffixes.CONLLU, folder, verbnet)
    lexicon = vk.VerbNet(verbnet) if verbnet else None
    print(vk.import_semcor(folder, output, verbnet=lexicon, parser=vk.Parser(parser, jobs)))


def _listed(documents: Path | None) -> set[str] | None:
    """Return the names in a file that lists documents, or None if there is no file."""
    if documents is None:
        return None
    with peek_text(documents) as (_, lines):
        return {line.strip().removesuffix(".xml") for line in lines} - {""}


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
