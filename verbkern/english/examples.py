"""Moving the sources' labels onto our own parses, so that training sees text as users' is seen."""

from __future__ import annotations

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from verbkern.english.corpora import Annotated, Corpus, Mark
from verbkern.formats.targets import FRAME, ROLESET, Argument, lexical_unit
from verbkern.parsing import Parser
from verbkern.roles.clause import Clause, clauses
from verbkern.syntax.conversion import as_universal
from verbkern.syntax.labels import NONE
from verbkern.syntax.multiword import head_word
from verbkern.syntax.sentence import Instance, Sentence
from verbkern.syntax.tags import EMPTY

_NEEDLESS_SPACE = re.compile(r" (?=[,.;:?!)%]|'(s|re|ve|ll|d|m)\b|n't)|(?<=[($]) ")
_TREEBANK_QUOTE = re.compile(r"^(``|'')$")
_PASSAGE = 50  # sentences
_TAGS = {"v": "VERB", "n": "NOUN", "a": "ADJ"}


class Example(NamedTuple):
    """A labelled predicate in a parse of ours."""

    instance: Instance  # in Universal Dependencies, with its source's lemma and part of speech
    parsed: Sentence  # as the parser left it
    corpus: Corpus
    place: float  # from 0 to 1, by its document, for holding out whole documents
    senses: dict[str, tuple[str, ...]]
    arguments: list[Argument] | None


def universal_clauses(instances: Sequence[Instance]) -> list[Clause]:
    """Return the predicates' clauses, with their instances too in Universal Dependencies."""
    found = list(clauses(instances, [NONE] * len(instances)))
    for clause in found:
        clause.instance, clause.genre = Instance(clause.parse.sentence, clause.target), "text"
    return found


def parsed_examples(sentences: Sequence[Annotated], parser: Parser) -> Iterator[Example]:
    """Parse each sentence from its text, and yield its predicates."""
    sentences = list(map(_as_written, sentences))
    parses = parser._parse_sentences((each.text or "" for each in sentences), len(sentences))
    for number, (sentence, parse) in enumerate(zip(sentences, parses, strict=True)):
        # Two tokenizations of one text agree on where they are, if spaces are not counted.
        theirs, ours = _starts(sentence.words), _starts(parse.forms)
        if theirs[-1] != ours[-1]:
            continue
        first = [bisect_right(ours, start) - 1 for start in theirs]
        stop = [bisect_left(ours, start) for start in theirs]
        marks = {
            _target(parse, range(first[m.word], stop[m.word + 1]), m): m for m in sentence.marks
        }
        labelled = _labelled(parse, marks)
        # FrameNet's documents are few and long, so they are held out in passages.
        passage = number // _PASSAGE if sentence.corpus == Corpus.FULL_TEXT else ""
        place = zlib.crc32(f"{sentence.document}{passage}".encode()) / 2**32
        for token, mark in marks.items():
            arguments = mark.arguments and [
                Argument(role, [range(first[p.start], stop[p.stop]) for p in pieces])
                for role, pieces in mark.arguments
            ]
            instance = Instance(labelled, token)
            yield Example(instance, parse, sentence.corpus, place, mark.senses, arguments)


def _as_written(sentence: Annotated) -> Annotated:
    """Give a sentence a text, with the spacing and the quotation marks that people type."""
    if sentence.text and "".join(sentence.text.split()) == "".join(sentence.words):
        return sentence
    words = [_TREEBANK_QUOTE.sub('"', word) for word in sentence.words]
    return sentence._replace(words=words, text=_NEEDLESS_SPACE.sub("", " ".join(words)))


def _starts(words: Sequence[str]) -> list[int]:
    return list(accumulate((len("".join(word.split())) for word in words), initial=0))


def _target(parse: Sentence, tokens: range, mark: Mark) -> int:
    """Choose the predicate among the tokens of one word, such as "re", "-" and "entered"."""
    opening = head_word(mark.unit.partition("|")[0].rpartition(".")[0]).rpartition("-")[2][:3]
    return next((n for n in tokens if parse.lemma(n).startswith(opening)), tokens[0])


def _labelled(parse: Sentence, marks: dict[int, Mark]) -> Sentence:
    """Correct the predicates' lemmas and tags, and mark their entries as `fit` expects them."""
    lemmas, tags, misc = list(parse.lemmas), list(parse.upos), [EMPTY] * len(parse.forms)
    for token, mark in marks.items():
        units, tagged = mark.unit.split("|"), lexical_unit(Instance(parse, token))
        unit = max(units, key=lambda each: (each == tagged, each[-2:] == tagged[-2:], -len(each)))
        entry, _, pos = unit.rpartition(".")
        lemmas[token] = head_word(entry)
        if pos in _TAGS and not tagged.endswith(f".{pos}"):
            tags[token] = _TAGS[pos]
        if FRAME in mark.senses or "_" in entry:
            misc[token] = f"LU={unit}"
        elif ROLESET in mark.senses and "_" in mark.senses[ROLESET][0]:
            misc[token] = f"{ROLESET}={mark.senses[ROLESET][0]}"
    return replace(as_universal(parse), lemmas=lemmas, upos=tags, misc=misc)
