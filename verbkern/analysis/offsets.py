"""Where a sentence's tokens lie in the text that it was parsed from."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from verbkern.formats.conllu import ConlluSentence
from verbkern.syntax.adapters import (
    as_items,
    as_parsed,
    is_from,
    sentence_from_spacy,
    spacy_sentences,
)
from verbkern.syntax.sentence import Instance, Sentence


class Located(NamedTuple):
    """A sentence with its own text, which begins at `start`, and each token's two offsets."""

    sentence: Sentence
    text: str
    start: int
    tokens: list[tuple[int, int]]

    def between(self, start: int, end: int) -> str:
        return self.text[start - self.start : end - self.start]


class Locator:
    """Remembers the lines that a parser reads, until their sentences come back from it."""

    def __init__(self, text: str = "") -> None:
        self._waiting: deque[str] = deque()
        self._text, self._dropped, self._place = text, 0, 0

    def reading(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self._waiting.append(line)
            yield line

    def locate(self, sentence: Sentence) -> Located:
        if self._place > len(self._text) // 2:
            self._dropped += self._place
            self._text, self._place = self._text[self._place :], 0
        tokens = []
        for form in sentence.forms:
            starts = [self._find(word) for word in form.split()] or [self._place]
            tokens.append((self._dropped + starts[0], self._dropped + self._place))
        text = self._text[tokens[0][0] - self._dropped : self._place]
        return Located(sentence, text, tokens[0][0], tokens)

    def _find(self, word: str) -> int:
        while (start := self._text.find(word, self._place)) < 0:
            self._place = len(self._text)  # only white space is left
            self._text += self._waiting.popleft()
        self._place = start + len(word)
        return start


def in_own_text(sentence: Sentence) -> Located:
    """Count from the start of the `# text` comment or, if that has other words, of the forms."""
    text = sentence.comment("text") if isinstance(sentence, ConlluSentence) else None
    if text is None or not _spells(text, sentence.forms):
        text = sentence.text()
    return Locator(text).locate(sentence)


def _spells(text: str, forms: Iterable[str]) -> bool:
    """Tell whether a text is these forms, with any white space between them."""
    for word in (word for form in forms for word in form.split()):
        if not (text := text.lstrip()).startswith(word):
            return False
        text = text[len(word) :]
    return not text.strip()


def in_document(item: Any) -> Iterator[tuple[Located, list[Any]]]:
    """Yield the sentences of a spaCy `Doc` or `Span`, at its own offsets, and their tokens."""
    for span in spacy_sentences(item):
        tokens = [token for token in span if not token.is_space]
        ends = [(token.idx, token.idx + len(token)) for token in tokens]
        text = span.doc[tokens[0].i : tokens[-1].i + 1].text
        yield Located(sentence_from_spacy(span), text, ends[0][0], ends), tokens


def located_parses(items: Any) -> Iterator[Located]:
    """Take what `as_parsed` does. Neighbouring instances of one sentence give it once."""
    previous = None
    for item in as_items(items):
        if is_from(item, "spacy", "Doc", "Span"):
            yield from (located for located, _ in in_document(item))
            continue
        (parsed,) = as_parsed([item])
        sentence = parsed.sentence if isinstance(parsed, Instance) else parsed
        if sentence is not previous or not isinstance(parsed, Instance):
            yield in_own_text(previous := sentence)
