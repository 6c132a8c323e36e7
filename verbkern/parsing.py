"""Tagging and parsing with spaCy."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from verbkern import progress
from verbkern.defaults import DEFAULT_PARSER
from verbkern.errors import VerbkernError
from verbkern.extras import need
from verbkern.formats.conllu import looks_like_conllu, parse_conllu
from verbkern.formats.files import PathLike, peek_text, read_text, write_text
from verbkern.formats.plain_text import checked_prose, passages
from verbkern.syntax.adapters import sentence_from_spacy
from verbkern.syntax.sentence import Sentence

# The parser's input comes in units: a passage of text, or the tokens of exactly one sentence.
Unit = str | Sequence[str]

_CHUNK_CHARACTERS = 100_000
# Each worker process loads the model, which takes about as long as parsing this many chunks.
# Shorter input is therefore parsed with no workers.
_CHUNKS_FOR_WORKERS = 4
_COLUMNS = ("forms", "lemmas", "upos", "xpos", "heads", "relations", "misc")


@cache
def load_spacy(name: str) -> Any:
    """Load an installed spaCy pipeline, or one in a folder."""
    spacy = need("spacy", "spacy")
    if not (spacy.util.is_package(name) or Path(name, "config.cfg").is_file()):
        raise VerbkernError(
            f"no spaCy model {name!r} is here; run: python -m spacy download {name}"
        )
    return spacy.load(name, exclude=["ner"])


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
                    yield from (Sentence(*columns) for columns in parsed)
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
            if one_per_line:
                tokenize = load_spacy(self.model).tokenizer
                texts = (" ".join(line.split()) for line in lines)
                yield from self.parse(
                    [word.text for word in tokenize(text)] for text in texts if text
                )
            else:
                yield from self.parse(passages(lines))

    def _file(self, chunk: list[Unit]) -> Path | None:
        """Return the file that caches a chunk's parses, or None if there is no cache."""
        if self.cache is None:
            return None
        content = json.dumps([self.model, self.tags_only, chunk]).encode()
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
        docs = [
            nlp.make_doc(" ".join(unit.split()))
            if isinstance(unit, str)
            else spacy.tokens.Doc(
                nlp.vocab, list(unit), sent_starts=[True] + [False] * (len(unit) - 1)
            )
            for unit in chunk
        ]
        parsed = nlp.pipe(docs, batch_size=128, disable=["parser"] if self.tags_only else [])
        for unit, doc in zip(chunk, parsed, strict=True):
            if isinstance(unit, str) and self.tags_only:
                doc = spacy.pipeline.Sentencizer()(doc)
            yield from map(sentence_from_spacy, doc.sents if isinstance(unit, str) else [doc])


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


def parse(text: str, model: str = DEFAULT_PARSER) -> list[Sentence]:
    """Split a text into sentences, and parse them with spaCy.

    Parameters
    ----------
    text : str
        Plain text. A blank line ends a paragraph.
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
    return list(Parser(model).parse(passages(text.splitlines())))
