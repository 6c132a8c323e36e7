"""Where a sentence's tokens lie in the text that it was parsed from."""

from __future__ import annotations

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
    """A sentence with its text, the offset where that begins, and each token's start and end."""

    sentence: Sentence
    text: str
    start: int
    tokens: list[tuple[int, int]]
    targets: tuple[int, ...] = ()  # the tokens that the user asked about

    def moved(self, by: int) -> Located:
        """Return the sentence with its offsets counted from elsewhere."""
        tokens = [(start + by, end + by) for start, end in self.tokens]
        return self._replace(start=self.start + by, tokens=tokens)

    def between(self, start: int, end: int) -> str:
        """Return the part of the sentence between two offsets in the whole text."""
        return self.text[start - self.start : end - self.start]


class Locator:
    """Finds the character offsets of parsed sentences in the text that they came from.

    The parser normalises white space, so its sentences carry no usable offsets. Give each of them
    to `locate`, in order.
    """

    def __init__(self, text: str) -> None:
        self._text, self._place = text, 0

    def locate(self, sentence: Sentence) -> Located:
        """Find the offsets of the next sentence's tokens."""
        tokens = []
        for form in sentence.forms:
            starts = [self._find(word) for word in form.split()] or [self._place]
            tokens.append((starts[0], self._place))
        return Located(sentence, self._text[tokens[0][0] : self._place], tokens[0][0], tokens)

    def _find(self, word: str) -> int:
        """Return where a word next occurs, and move past it."""
        start = self._text.index(word, self._place)
        self._place = start + len(word)
        return start


def in_own_text(sentence: Sentence) -> Located:
    """Locate a parsed sentence's tokens in its own text, with offsets from 0.

    That text is the `# text` comment if it matches the tokens, and otherwise the joined forms.
    """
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
    """Yield each sentence of a spaCy `Doc` or `Span`, with its offsets there and its tokens."""
    for span in spacy_sentences(item):
        tokens = [token for token in span if not token.is_space]
        ends = [(token.idx, token.idx + len(token)) for token in tokens]
        text = span.doc[tokens[0].i : tokens[-1].i + 1].text
        yield Located(sentence_from_spacy(span), text, ends[0][0], ends), tokens


def located_parses(items: Any) -> Iterator[Located]:
    """Locate sentences, instances or spaCy's objects.

    Consecutive instances of the same sentence yield that sentence only once.
    """
    pending: Located | None = None
    for item in as_items(items):
        (parsed,) = [None] if is_from(item, "spacy", "Doc", "Span") else as_parsed([item])
        if isinstance(parsed, Instance) and pending and pending.sentence is parsed.sentence:
            pending = pending._replace(targets=(*pending.targets, parsed.target))
            continue
        yield from filter(None, [pending])
        pending = None
        if isinstance(parsed, Instance):
            pending = in_own_text(parsed.sentence)._replace(targets=(parsed.target,))
        elif parsed:
            yield in_own_text(parsed)
        else:
            yield from (located for located, _ in in_document(item))
    yield from filter(None, [pending])
