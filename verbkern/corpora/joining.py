"""Finding the sentences of a CoNLL-U treebank that annotations with no words belong to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from operator import eq
from pathlib import Path

from verbkern.errors import file_error
from verbkern.formats.conllu import ConlluSentence, read_sentences
from verbkern.formats.files import PathLike
from verbkern.lexicons.locations import files_in

Tags = tuple[str, ...]

_SUFFIXES = re.compile(r"(\.(xml|conllu|gz|\w+_skel|\w+_conll))+$")
# Treebanks revise their tags, so two versions of a sentence need to share only this part of them.
_LEAST_AGREEMENT = 0.6


def document_name(path: str) -> str:
    """Return a document's name without its folders and suffixes, which vary among the sources."""
    return _SUFFIXES.sub("", re.split(r"[/\\]", path.strip())[-1])


def document_names(path: str) -> list[str]:
    """Return the names that a document may have. UD calls `email/00/a.xml` `email-a`."""
    name = document_name(path)
    return [*(f"{folder}-{name}" for folder in path.split("/")[:-1]), name]


def treebank_files(treebank: PathLike) -> list[Path]:
    """Return a CoNLL-U file, or all those under a folder."""
    if not Path(treebank).is_dir():
        return [Path(treebank)]
    if not (files := list(files_in(Path(treebank), ".conllu", ".conllu.gz", recursive=True))):
        raise file_error(treebank, None, "the folder has no .conllu file")
    return [Path(str(file)) for file in files]


def treebank_documents(treebank: PathLike) -> dict[str, list[ConlluSentence]]:
    """Return the sentences of each document. Of a document in two files, the first copy is kept.

    A document is named by `newdoc id`, or else by a `sent_id` such as `NAME-0001`, or by its file.
    """
    documents: dict[str, list[ConlluSentence]] = {}
    for file in treebank_files(treebank):
        in_file: dict[str, list[ConlluSentence]] = {}
        declared = None
        for sentence in read_sentences(file):
            declared = sentence.comment("newdoc id") or declared
            name = declared or (sentence.comment("sent_id") or "").rpartition("-")[0] or file.name
            in_file.setdefault(document_name(name), []).append(sentence)
        for name, sentences in in_file.items():
            documents.setdefault(name, sentences)
    return documents


def aligned_sentences(ours: Sequence[Tags], theirs: Sequence[Tags]) -> dict[int, int]:
    """Map the sentences of a document to those of another version that have the same tokens.

    Tags are the only evidence. Sentences with equal tags are anchors, and those between two anchors
    are paired by their lengths. Every pair is then checked.
    """
    pairs = {n: m for n, m in _candidates(ours, theirs) if _same_tokens(ours[n], theirs[m])}
    if len(ours) == len(theirs):
        return pairs
    # One side lacks a sentence, so neighbours with equal tags cannot be told apart.
    return {n: m for n, m in pairs.items() if not _has_twin(ours, n) and not _has_twin(theirs, m)}


def _candidates(ours: Sequence[Tags], theirs: Sequence[Tags]) -> Iterator[tuple[int, int]]:
    if len(ours) == len(theirs) and all(map(eq, map(len, ours), map(len, theirs))):
        yield from enumerate(range(len(theirs)))
        return
    for _, start, stop, first, last in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        lengths = list(map(len, ours[start:stop])), list(map(len, theirs[first:last]))
        for n, m, size in SequenceMatcher(None, *lengths, False).get_matching_blocks():
            yield from ((start + n + step, first + m + step) for step in range(size))


def _same_tokens(ours: Tags, theirs: Tags) -> bool:
    """Tell whether two sentences of one length have the same tokens, to judge by their tags."""
    if ours == theirs:
        return True
    in_place = sum(map(eq, ours, theirs))
    # If one token is split and two others are merged, the tags agree better when they are shifted.
    blocks = SequenceMatcher(None, ours, theirs, False).get_matching_blocks()
    is_shifted = sum(block.size for block in blocks) > in_place + 1
    return in_place >= _LEAST_AGREEMENT * len(ours) and not is_shifted


def _has_twin(sentences: Sequence[Tags], number: int) -> bool:
    return sentences[max(number - 1, 0) : number + 2].count(sentences[number]) > 1
