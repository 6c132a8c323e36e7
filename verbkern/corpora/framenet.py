"""Converting FrameNet's annotated sentences to labelled CoNLL-U."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, pairwise

from verbkern.corpora.writing import ImportReport, LabelledSentence, Target, write_labelled
from verbkern.errors import VerbkernError, check_choice, nearest
from verbkern.formats.files import PathLike
from verbkern.formats.targets import FRAME, SPANS, Argument, format_arguments
from verbkern.lexicons.framenet import AnnotatedSentence, Annotation, FrameNet
from verbkern.parsing import Parser
from verbkern.syntax.multiword import EXISTENTIAL
from verbkern.syntax.sentence import Sentence

PARTS = ("all", "exemplars", "fulltext")


def import_framenet(
    framenet: FrameNet,
    output: PathLike,
    *,
    min_examples: int = 1,
    pos: Collection[str] | None = ("v",),
    part: str = "all",
    documents: Collection[str] | None = None,
    parser: Parser | None = None,
) -> ImportReport:
    """Parse FrameNet's annotated sentences, and write them as labelled CoNLL-U.

    Each target gets ``Frame=`` and ``LU=`` in MISC, and ``Args=`` if its frame elements were
    annotated.

    Parameters
    ----------
    framenet : FrameNet
        The release to read.
    output : str or path-like
        The CoNLL-U file to write.
    min_examples : int, default=1
        Leave out the frames with fewer instances than this. With FrameNet 1.5, 101 gives the set of
        Croce et al. (2012).
    pos : collection of str or None, default=("v",)
        The parts of speech of the lexical units to keep, or None for all.
    part : {"all", "exemplars", "fulltext"}, default="all"
        Read the lexical units' example sentences, the fully annotated documents, or both.
        ``"exemplars"`` leaves out any sentence that is also in those documents.
    documents : collection of str, optional
        Keep only these documents of the full text, and no exemplars; see `FrameNet.documents`.
    parser : Parser, optional
        The dependency parser. By default it is ``Parser()``.

    Returns
    -------
    ImportReport
        The number of instances of each frame, and of those left out.

    Raises
    ------
    VerbkernError
        If a document is unknown, or no instance is left.

    Examples
    --------
    >>> report = vk.import_framenet(vk.FrameNet("framenet"), "frames.conllu")
    >>> report.instances, len(report.labels)
    (32, 8)
    """
    check_choice("the part", part, PARTS)
    report = ImportReport(str(framenet), FRAME)
    sources = [] if part == "fulltext" or documents is not None else [framenet.exemplars(pos)]
    sources += [] if part == "exemplars" else [framenet.full_text(pos)]
    wanted: Iterator[AnnotatedSentence] = chain(*sources)
    if documents is not None:
        wanted = (sentence for sentence in wanted if sentence.document in documents)
    if part == "exemplars":
        wanted = _outside_full_text(wanted, framenet, report)
    if documents and (unknown := sorted(set(documents) - set(framenet.documents))):
        cause = f"{framenet} has no document {unknown[0]!r}"
        raise VerbkernError(cause + nearest(unknown[0], framenet.documents))
    sentences = list(usable_sentences(wanted, min_examples, report))
    tokens = [tokenize(sentence) for sentence in sentences]
    forms = (
        [sentence.text[token.start : token.stop] for token in spans]
        for sentence, spans in zip(sentences, tokens, strict=True)
    )
    parsed = (parser or Parser()).parse(forms, len(sentences))
    items = (
        LabelledSentence(
            parse,
            [_target(annotation, spans, parse) for annotation in sentence.annotations],
            {"sent_id": sentence.id, "text": sentence.text}
            | ({"document": sentence.document} if sentence.document else {}),
        )
        for sentence, spans, parse in zip(sentences, tokens, parsed, strict=True)
    )
    write_labelled(items, output, report)
    return report


def _outside_full_text(
    exemplars: Iterator[AnnotatedSentence], framenet: FrameNet, report: ImportReport
) -> Iterator[AnnotatedSentence]:
    """Yield the exemplars that are not also in the full text.

    FrameNet 1.7 repeats its full text among the exemplars, so the usual test documents would
    otherwise leak into the training data.
    """
    texts = {"".join(sentence.text.split()) for sentence in framenet.full_text()}
    for sentence in exemplars:
        if "".join(sentence.text.split()) in texts:
            report.left_out["the sentence is in the full text"] += len(sentence.annotations)
        else:
            yield sentence


def usable_sentences(
    sentences: Iterator[AnnotatedSentence], min_examples: int, report: ImportReport
) -> Iterator[AnnotatedSentence]:
    """Keep the annotations that have a target, in frames that have enough of those."""
    with_targets = []
    for sentence in sentences:
        marked = [each for each in sentence.annotations if each.target]
        placed = [a for a in marked if sentence.text[a.target[0].start : a.target[0].stop].strip()]
        report.left_out["no target is marked"] += len(sentence.annotations) - len(marked)
        report.left_out["the target's offsets miss the text"] += len(marked) - len(placed)
        with_targets.append(sentence._replace(annotations=placed))
    sizes = Counter(each.unit.frame for sentence in with_targets for each in sentence.annotations)
    small = {frame for frame, size in sizes.items() if size < min_examples}
    reason = f"their {len(small)} frames have under {min_examples} examples"
    report.left_out[reason] += sum(sizes[frame] for frame in small)
    for sentence in with_targets:
        if kept := [each for each in sentence.annotations if each.unit.frame not in small]:
            yield sentence._replace(annotations=kept)


def tokenize(sentence: AnnotatedSentence) -> list[range]:
    """Return each token's character offsets.

    FrameNet's text is already tokenised, so it is split only at spaces and at the edges of targets.
    """
    edges = {n for each in sentence.annotations for r in each.target for n in (r.start, r.stop)}
    tokens = []
    for word in re.finditer(r"\S+", sentence.text):
        cuts = [
            word.start(),
            *sorted(n for n in edges if word.start() < n < word.end()),
            word.end(),
        ]
        tokens += [range(start, stop) for start, stop in pairwise(cuts)]
    return tokens


def covered_tokens(characters: range, tokens: Sequence[range]) -> range:
    """Return the indices of the tokens that overlap a range of characters."""
    inside = [
        n for n, t in enumerate(tokens) if t.start < characters.stop and characters.start < t.stop
    ]
    return range(inside[0], inside[-1] + 1) if inside else range(0)


def _target(annotation: Annotation, tokens: Sequence[range], parse: Sentence) -> Target:
    """Convert an annotation from character offsets to a token with its MISC items."""
    pieces: dict[str, list[range]] = {}
    for span in annotation.spans:
        if covered := covered_tokens(span.characters, tokens):
            pieces.setdefault(span.role, []).append(covered)
    unit = annotation.unit
    marks = {FRAME: unit.frame, "LU": unit.key}
    if annotation.has_elements:  # Otherwise `Args=_` would claim that the target has no arguments.
        marks[SPANS] = format_arguments(Argument(*each) for each in pieces.items())
    first = covered_tokens(annotation.target[0], tokens).start
    if unit.key == f"{EXISTENTIAL}.v":  # Its target is the verb, as it will be in raw text.
        marked = (n for piece in annotation.target for n in covered_tokens(piece, tokens))
        verbs = [token for token in marked if parse.lemma(token) == "be"]
        return Target(verbs[0], "be", marks) if verbs else Target(first, unit.lemma, marks)
    return Target(first, unit.lemma, marks)
