"""Tagging and parsing with spaCy."""

from __future__ import annotations

import gc
import hashlib
import json
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from verbkern import progress
from verbkern.defaults import DEFAULT_PARSER
from verbkern.errors import VerbkernError
from verbkern.extras import need
from verbkern.folders import data_folder
from verbkern.formats.conllu import MAX_TOKENS, looks_like_conllu, parse_conllu
from verbkern.formats.files import PathLike, peek_text, read_text, write_text
from verbkern.formats.plain_text import checked_prose, passages
from verbkern.runtime import one_blas_thread
from verbkern.syntax.adapters import sentence_from_spacy
from verbkern.syntax.sentence import Sentence
from verbkern.syntax.spelling import as_ordinary, with_prefix
from verbkern.syntax.tags import EMPTY

# The parser's input comes in units: a passage of text, or the tokens of exactly one sentence.
Unit = str | Sequence[str]

_CHUNK_CHARACTERS = 100_000
# Each worker process loads the model, which takes about as long as parsing this many chunks.
# Shorter input is therefore parsed with no workers.
_CHUNKS_FOR_WORKERS = 4
_COLUMNS = ("forms", "lemmas", "upos", "xpos", "heads", "relations", "misc")


class _Line(str):
    """A text that is exactly one sentence."""

    def __init__(self, text: str) -> None:
        if len(text) > _CHUNK_CHARACTERS:
            raise VerbkernError(
                f"a line has over {_CHUNK_CHARACTERS:,} characters, so it is no sentence"
            )


@cache
def load_spacy(name: str) -> Any:
    """Load an installed spaCy pipeline, or one in a folder."""
    spacy = need("spacy", "spacy")
    if (place := find_spacy(name)) is None:
        command = "verbkern setup" if name == DEFAULT_PARSER else None
        remedy = " or ".join(filter(None, (f"python -m spacy download {name}", command)))
        raise VerbkernError(f"no spaCy model {name!r} is here; run: {remedy}")
    was_paused, nlp = not gc.isenabled(), spacy.load(place, exclude=["ner"])
    if was_paused:  # spaCy's readers turn the collector on as they finish.
        gc.disable()
    # NumPy's BLAS multiplies faster than the BLIS that comes with spaCy. Other pipelines in the
    # process share the old object, so it is replaced and not changed.
    ops = need("thinc.api", "spacy").NumpyOps(use_blis=False)
    networks: Iterable[Any] = (getattr(component, "model", None) for _, component in nlp.pipeline)
    for layer in (
        each for network in networks if hasattr(network, "walk") for each in network.walk()
    ):
        layer.ops = ops if type(layer.ops) is type(ops) else layer.ops
    return nlp


def find_spacy(name: str) -> str | Path | None:
    """Return what `spacy.load` needs for a pipeline: a package, a folder, or `setup`'s copy."""
    if need("spacy", "spacy").util.is_package(name) or Path(name, "config.cfg").is_file():
        return name
    copies = (data_folder() / Path(name).name).glob("*/config.cfg")
    return next((config.parent for config in copies), None)


@dataclass(frozen=True)
class Parser:
    """Parse text with a spaCy model, on several cores.

    Parameters
    ----------
    model : str, default="en_core_web_md"
        The name of an installed spaCy model, or its folder.
    n_jobs : int, default=-1
        The number of worker processes for a long text; -1 uses all cores.
    cache : Path, optional
        A folder that keeps each parsed chunk of text under a hash of its content, so that an
        interrupted run resumes.
    tags_only : bool, default=False
        Give only tags and lemmas, and no dependencies. This is twice as fast, and enough for LSA.
    """

    model: str = DEFAULT_PARSER
    n_jobs: int = -1
    cache: Path | None = None
    tags_only: bool = False

    def parse(self, units: Iterable[Unit], total: int | None = None) -> Iterator[Sentence]:
        """Parse passages of text, or sentences that are already split into tokens.

        Parameters
        ----------
        units : iterable of str or of sequence of str
            A string is a passage, which is split into sentences. A list of tokens is exactly one
            sentence, and keeps its tokens.
        total : int, optional
            The number of units, for the progress bar.

        Yields
        ------
        Sentence
            Each parsed sentence, in order.

        Raises
        ------
        VerbkernError
            If spaCy or the model is not installed.
        """
        chunks = _chunks([units] if isinstance(units, str) else units)
        first = list(islice(chunks, _CHUNKS_FOR_WORKERS))
        uncached = [chunk for chunk in first if not ((file := self._file(chunk)) and file.exists())]
        if uncached:
            load_spacy(self.model)  # a missing model is reported before any worker starts
        workers = Parallel(
            self.n_jobs if len(first) == _CHUNKS_FOR_WORKERS else 1, return_as="generator"
        )
        with progress.task("Tagging" if self.tags_only else "Parsing", total) as advance:
            # Workers run ahead of a slow consumer, so they get a few chunks at a time.
            chunks = chain(first, chunks)
            while batch := list(islice(chunks, 32)):
                for chunk, parsed in zip(
                    batch, workers(map(delayed(self._cached), batch)), strict=True
                ):
                    yield from map(_sharing_strings, parsed)
                    advance(len(chunk))

    def read(
        self, path: PathLike, one_per_line: bool = False, skip_bad: bool = False
    ) -> Iterator[Sentence]:
        """Parse a file of plain text, or read a CoNLL-U file with the parses that it has.

        Parameters
        ----------
        path : str or path-like
            The file. In plain text, a blank line ends a paragraph.
        one_per_line : bool, default=False
            Take each line of plain text as one sentence.
        skip_bad : bool, default=False
            Leave out malformed CoNLL-U sentences, instead of raising an error.

        Yields
        ------
        Sentence
            Each sentence, in order.
        """
        with peek_text(path, comment="#") as (first_line, lines):
            if looks_like_conllu(path, first_line):
                yield from parse_conllu(lines, path, skip_bad)
                return
            lines = checked_prose(path, lines)
            yield from self._parse_lines(lines, one_per_line)

    def _parse_lines(self, lines: Iterable[str], one_per_line: bool) -> Iterator[Sentence]:
        """Parse the lines of a plain text."""
        if not one_per_line:
            return self.parse(passages(lines))
        return self._parse_sentences(filter(str.strip, lines))

    def _parse_sentences(
        self, texts: Iterable[str], total: int | None = None
    ) -> Iterator[Sentence]:
        """Parse texts that are one sentence each."""
        return self.parse(map(_Line, texts), total)

    def _file(self, chunk: list[Unit]) -> Path | None:
        """Return the file that caches a chunk's parses, or None if there is no cache."""
        if self.cache is None:
            return None
        content = json.dumps(
            [self.model, self.tags_only, isinstance(chunk[0], _Line), chunk]
        ).encode()
        return self.cache / f"{hashlib.sha256(content).hexdigest()[:32]}.json.gz"

    def _cached(self, chunk: list[Unit]) -> list[list[Any]]:
        """Return the columns of each sentence in a chunk, from the cache or by parsing it."""
        file = self._file(chunk)
        if file and file.exists():
            with read_text(file) as stored:
                return json.load(stored)
        parsed = [[getattr(sentence, name) for name in _COLUMNS] for sentence in self._run(chunk)]
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            with write_text(file) as out:
                out.write(json.dumps(parsed))
        return parsed

    def _run(self, chunk: list[Unit]) -> Iterator[Sentence]:
        nlp, spacy = load_spacy(self.model), need("spacy", "spacy")
        if not self.tags_only and not nlp.has_pipe("parser"):
            raise VerbkernError(f"the spaCy model {self.model!r} has no dependency parser")
        texts = [" ".join(unit.split() if isinstance(unit, str) else unit) for unit in chunk]
        respelt = [
            as_ordinary(t, not isinstance(u, str)) for t, u in zip(texts, chunk, strict=True)
        ]
        docs = [
            nlp.make_doc(text) if isinstance(unit, str) else _one_sentence(nlp, unit, text, places)
            for unit, (text, places) in zip(chunk, respelt, strict=True)
        ]
        for doc in (doc for unit, doc in zip(chunk, docs, strict=True) if isinstance(unit, _Line)):
            if len(doc) > MAX_TOKENS:
                raise VerbkernError(f"a line has over {MAX_TOKENS:,} tokens, so it is no sentence")
            doc.from_array(["SENT_START"], np.where(np.arange(len(doc)), -1, 1).astype(np.uint64))
        with one_blas_thread():
            parsed = list(
                nlp.pipe(docs, batch_size=32, disable=["parser"] if self.tags_only else [])
            )
        for unit, doc, own, (text, places) in zip(chunk, parsed, texts, respelt, strict=True):
            if (is_passage := type(unit) is not _Line and isinstance(unit, str)) and self.tags_only:
                doc = spacy.pipeline.Sentencizer()(doc)
            for span in doc.sents if is_passage else [doc]:
                sentence = sentence_from_spacy(span)
                if text != own:
                    ends = [(places[t.idx], places[t.idx + len(t)]) for t in span if not t.is_space]
                    sentence = _spelt_as(sentence, own, ends)
                yield sentence


def _sharing_strings(columns: list[Any]) -> Sentence:
    """Make a sentence whose strings are interned, which saves most of a corpus's memory."""
    shared: list[Any] = [
        column if name == "heads" else list(map(sys.intern, column))
        for name, column in zip(_COLUMNS, columns, strict=True)
    ]
    return Sentence(*shared)


def _spelt_as(sentence: Sentence, text: str, ends: Sequence[tuple[int, int]]) -> Sentence:
    """Give a respelt sentence's tokens the spelling that they have at these offsets of `text`."""
    forms = [text[start:end] for start, end in ends]
    misc = ["SpaceAfter=No" if one[1] == two[0] else EMPTY for one, two in pairwise(ends)]
    lemmas = list(map(with_prefix, forms, sentence.lemmas))
    return replace(sentence, forms=forms, lemmas=lemmas, misc=[*misc, EMPTY])


def _one_sentence(nlp: Any, tokens: Sequence[str], respelt: str, places: Sequence[int]) -> Any:
    """Make a spaCy document of one sentence, with each given token as `respelt` has it."""
    starts = [bisect_left(places, n) for n in accumulate((len(t) + 1 for t in tokens), initial=0)]
    words = [respelt[start : stop - 1] for start, stop in pairwise(starts)]
    is_first = [True] + [False] * (len(words) - 1)
    return need("spacy", "spacy").tokens.Doc(nlp.vocab, words, sent_starts=is_first)


def _chunks(units: Iterable[Unit]) -> Iterator[list[Unit]]:
    """Group units into chunks of about `_CHUNK_CHARACTERS`, each of which is one worker's job."""
    chunk: list[Unit] = []
    size = 0
    for unit in units:
        chunk.append(unit)
        size += len(unit) if isinstance(unit, str) else sum(map(len, unit)) + len(unit)
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    yield from filter(None, [chunk])


def as_token_lists(source: Any) -> Sequence[Sequence[str]] | None:
    """Return `source` if it is a list of sentences that are lists of tokens, and otherwise None."""
    if not isinstance(source, list | tuple) or not source:
        return None
    if all(isinstance(each, str) for each in source):
        raise VerbkernError("give a text as one string, and one sentence's tokens as [tokens]")
    if not all(isinstance(each, list | tuple) for each in source):
        return None
    for number, tokens in enumerate(source, 1):
        if not 0 < len(tokens) <= MAX_TOKENS:
            raise VerbkernError(f"sentence {number} must have from 1 to {MAX_TOKENS:,} tokens")
        if not all(isinstance(token, str) and token.strip() for token in tokens):
            raise VerbkernError(f"sentence {number} has a token that is blank or is not a string")
    return [[" ".join(token.split()) for token in tokens] for tokens in source]


def parse(text: str | Sequence[Sequence[str]], model: str = DEFAULT_PARSER) -> list[Sentence]:
    """Split a text into sentences, and parse them with spaCy.

    Parameters
    ----------
    text : str or list of list of str
        Plain text, in which a blank line ends a paragraph, or the tokens of each sentence.
    model : str, default="en_core_web_md"
        The name of an installed spaCy model, or its folder.

    Returns
    -------
    list of Sentence
        The parsed sentences.

    Raises
    ------
    VerbkernError
        If spaCy or the model is not installed.

    Examples
    --------
    >>> (sentence,) = vk.parse("The judge ordered the company to repay its customers.")
    >>> sentence.lemma(2), sentence.tag(2)
    ('order', 'VBD')
    """
    if isinstance(text, str):
        return list(Parser(model).parse(passages(text.splitlines())))
    if (tokenized := as_token_lists(text)) is None and text:
        raise VerbkernError("give a text as one string, or a list of tokens for each sentence")
    return list(Parser(model).parse(tokenized or ()))
