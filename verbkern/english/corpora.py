"""Reading the labelled sentences of each source, in one form."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cache, cached_property
from itertools import chain
from typing import Any, NamedTuple

from verbkern.corpora.framenet import covered_tokens, tokenize, usable_sentences
from verbkern.corpora.joining import document_name, treebank_documents
from verbkern.corpora.ontonotes import bracket_files, bracket_sentences, with_words
from verbkern.corpora.semcor import SENSE, classes_by_sense, semcor_sentences
from verbkern.corpora.writing import ImportReport
from verbkern.english import sources
from verbkern.errors import file_error
from verbkern.formats.role_brackets import joined
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS, Argument
from verbkern.lexicons.framenet import EVALUATION_DOCUMENTS, AnnotatedSentence, FrameNet
from verbkern.lexicons.locations import files_in, text_of
from verbkern.lexicons.propbank import PropBank
from verbkern.lexicons.semlink import SemLink
from verbkern.lexicons.unified import UnifiedLexicon, unify
from verbkern.lexicons.verbnet import VerbNet
from verbkern.lexicons.wordnet import Synset, verb_synsets
from verbkern.syntax.classes import top_class
from verbkern.syntax.labels import NONE
from verbkern.syntax.morphology import inflections
from verbkern.syntax.multiword import entry_name, head_word
from verbkern.syntax.tags import FRAMENET_POS

# The most exemplars of one lexical unit that are used: of a verb, of another word that has several
# frames, and of the rest. More add little but time.
_OF_A_VERB, _OF_AN_AMBIGUOUS_WORD, _OF_ANOTHER_WORD = 30, 8, 2
# A sentence that shares this many words in a row with an evaluation sentence is left out.
_QUOTED_WORDS = 10
_LONGEST_SENTENCE = 150
_WORD = re.compile(r"\w+(?:[-'’]\w+)*|\S")


class Corpus(StrEnum):
    """Where a sentence is from. The first three are running text, with senses as they occur."""

    EWT = "EWT"
    FULL_TEXT = "FrameNet's full text"
    SEMCOR = "SemCor"
    EXEMPLARS = "FrameNet's exemplars"
    EXAMPLES = "the lexicons' examples"


class Mark(NamedTuple):
    """A predicate as its source labels it."""

    word: int
    unit: str  # such as give_up.v
    senses: dict[str, tuple[str, ...]]  # by inventory; several where the source leaves a choice
    arguments: list[Argument] | None = None  # of the roleset or frame; None if nobody looked


class Annotated(NamedTuple):
    """A sentence in its source's own tokens, with its labelled predicates."""

    corpus: Corpus
    document: str
    words: Sequence[str]
    marks: list[Mark]
    text: str | None = None  # as it was written, where the source says so


class SourceReader:
    """Reads the lexicons and the training sentences from the sources that are there."""

    def __init__(self, places: sources.Places) -> None:
        self._places: Mapping[str, Any] = places
        self._report = ImportReport("", "")
        verbnet = self._place(sources.VERBNET, "verbnet3.4") or self._place(sources.OLDER_VERBNET)
        self.verbnet = VerbNet(verbnet) if verbnet else None
        self.framenet = (place := self._place(sources.FRAMENET)) and FrameNet(place)
        self.propbank = (place := self._place(sources.PROPBANK, "frames")) and PropBank(place)

    def _place(self, source: sources.Source, inner: str = "") -> Any:
        """Return a source's folder `inner`, or its own if the user kept only that part."""
        place = self._places.get(source.name)
        return place / inner if place and inner and (place / inner).is_dir() else place

    @cached_property
    def lexicon(self) -> UnifiedLexicon:
        semlink = (place := self._place(sources.SEMLINK)) and SemLink(place)
        return unify(self.verbnet, self.framenet, self.propbank, semlink)

    def sentences(self) -> list[Annotated]:
        """Return the training sentences. None is, or quotes, a development or test sentence."""
        evaluation: list[Sequence[str]] = []
        running = [*self._ewt(evaluation), *self._full_text(evaluation), *self._semcor()]
        # FrameNet repeats its full text among the exemplars.
        texts = {_letters(each.words) for each in running if each.corpus == Corpus.FULL_TEXT}
        exemplars = (each for each in self._exemplars() if _letters(each.words) not in texts)
        found = chain(running, exemplars, self._propbank_examples(), self._class_examples())
        kept_out = {run for words in evaluation for run in _runs(words)}
        return [
            each
            for each in found
            if each.marks
            and len(each.words) <= _LONGEST_SENTENCE
            and kept_out.isdisjoint(_runs(each.words))
        ]

    def _ewt(self, evaluation: list[Sequence[str]]) -> Iterator[Annotated]:
        """Yield EWT's training sentences, and add its others to `evaluation`."""
        if not (release := self._place(sources.EWT_ROLES)):
            return
        if not (listing := release / "docs" / "evaluation" / "ewt.train.txt").is_file():
            raise file_error(release, None, "it lacks docs/evaluation/ewt.train.txt")
        training = set(map(document_name, text_of(listing).split()))
        parses = treebank_documents(self._place(sources.EWT, "not-to-release/sources"))
        folder, pointers = release / "data" / "google" / "ewt", self._class_pointers()
        skeletons = bracket_sentences(
            bracket_files(folder, "_skel"), folder, None, False, self._report
        )
        unused = {id(parse): parse for own in parses.values() for parse in own}
        for number, skeleton, parse in with_words(skeletons, parses, self._report):
            if (document := document_name(skeleton.document)) not in training:
                continue
            marks = [
                Mark(
                    token,
                    f"{parse.lemma(token)}.{FRAMENET_POS.get(parse.universal_tag(token), 'v')}",
                    {ROLESET: (roleset,)},
                    arguments,
                )
                for token, _, roleset, arguments in skeleton.predicates
            ]
            for terminal, verb, label in sorted(pointers.get((document, number), ())):
                # A pointer counts the treebank's traces, so its verb is at it or a little before.
                near = [m for m in marks if m.word <= terminal and m.unit == f"{verb}.v"]
                if near and (label == NONE or label in self.lexicon.classes):
                    near[-1].senses.setdefault(VERB_CLASS, (label,))
            unused.pop(id(parse), None)
            yield Annotated(Corpus.EWT, document, parse.forms, marks, parse.comment("text"))
        evaluation += (parse.forms for parse in unused.values())

    def _class_pointers(self) -> dict[tuple[str, int], set[tuple[int, str, str]]]:
        """Return the terminal, the verb and the class of the labels of each sentence of EWT."""
        pointers, place = defaultdict(set), self._place(sources.EWT_CLASSES)
        folders = [place / "ewt", place / "google"] if place and self.verbnet else []
        for file in (file for folder in folders for file in files_in(folder, ".ann")):
            for number, line in enumerate(text_of(file).splitlines(), 1):
                try:
                    path, sentence, terminal, verb, label, *_ = line.split()
                    key = document_name(path.removesuffix(".parse")), int(sentence)
                    pointers[key].add((int(terminal), verb, top_class(label.lower())))
                except ValueError:
                    if line.strip():
                        raise file_error(str(file), number, "not a pointer and a class") from None
        return pointers

    def _full_text(self, evaluation: list[Sequence[str]]) -> Iterator[Annotated]:
        """Yield FrameNet's training documents, and add its others to `evaluation`."""
        found = list(self.framenet.full_text()) if self.framenet else []
        evaluation += (s.text.split() for s in found if s.document in EVALUATION_DOCUMENTS)
        training = (each for each in found if each.document not in EVALUATION_DOCUMENTS)
        return map(_from_framenet, usable_sentences(training, 1, self._report))

    def _exemplars(self) -> Iterator[Annotated]:
        """Yield a sample of each lexical unit's exemplars, spread over its constructions."""
        frames = self.lexicon.candidates(FRAME)
        for unit, own in self.framenet._exemplars_by_unit() if self.framenet else ():
            found = list(usable_sentences(iter(own), 1, self._report))
            most = _OF_AN_AMBIGUOUS_WORD if len(frames[unit.key]) > 1 else _OF_ANOTHER_WORD
            most = min(_OF_A_VERB if unit.pos == "v" else most, len(found))
            yield from (_from_framenet(found[n * len(found) // most]) for n in range(most))

    @cached_property
    def _synsets(self) -> list[Synset]:
        place = self._place(sources.WORDNET)
        return list(verb_synsets(place)) if place else []

    @cached_property
    def _sense_classes(self) -> dict[str, set[str]]:
        """The classes of each WordNet sense: its own, or else a synonym's that list its verb."""
        listed = classes_by_sense(self.verbnet) if self.verbnet else {}
        found = dict(listed)
        for synset in self._synsets:
            shared = set[str]().union(*(listed.get(sense, ()) for sense in synset.senses))
            for sense in synset.senses:
                found.setdefault(sense, shared & set(self.lexicon.classes_of(_unit_of(sense)[:-2])))
        return found

    def _semcor(self) -> Iterator[Annotated]:
        place = self.verbnet and self._place(sources.SEMCOR)
        for name, words, targets in semcor_sentences(place, None, self._report) if place else ():
            senses = [(each.token, str(each.marks[SENSE]).rstrip(":")) for each in targets]
            marks = [
                Mark(word, _unit_of(sense), {VERB_CLASS: tuple(sorted(classes))})
                for word, sense in senses
                if (classes := self._sense_classes.get(sense))
            ]
            yield Annotated(Corpus.SEMCOR, name.rpartition("-")[0], words, marks)

    def _propbank_examples(self) -> Iterator[Annotated]:
        for name, roleset in self.propbank.rolesets.items() if self.propbank else ():
            for example in (each for each in roleset.examples if each.places):
                words, word = example.text.split(), example.places[0][1].start
                # Several parts of speech may have the form, and then the tagger has to choose.
                if units := [u for u in roleset.aliases if words[word].lower() in _forms(u)]:
                    mark = Mark(word, "|".join(units), {ROLESET: (name,)}, joined(example.places))
                    yield Annotated(Corpus.EXAMPLES, name, words, [mark])

    def _class_examples(self) -> Iterator[Annotated]:
        """Yield the examples of VerbNet's classes, and of the WordNet senses that they list."""
        for number, entry in self.lexicon.classes.items():
            examples = (e for own in entry.syntax.values() for each in own for e in each.examples)
            yield from _with_verb(examples, dict.fromkeys(entry.units, (number,)))
        for synset in self._synsets:
            classes = {_unit_of(s): tuple(sorted(self._sense_classes[s])) for s in synset.senses}
            yield from _with_verb(synset.examples, {u: own for u, own in classes.items() if own})


def _unit_of(sense: str) -> str:
    return f"{entry_name(sense.partition('%')[0])}.v"


@cache
def _forms(unit: str) -> frozenset[str]:
    """Return the forms of a unit's head word. A noun's plural is spelt as a verb's -s form is."""
    return frozenset(form for form, _ in inflections(head_word(unit.rpartition(".")[0])))


def _with_verb(texts: Iterable[str], classes: Mapping[str, tuple[str, ...]]) -> Iterator[Annotated]:
    """Yield the examples in which just one word is a form of one of these verbs."""
    for text in texts:
        words = _WORD.findall(text)
        lower = [word.lower() for word in words]
        found = {
            word: unit
            for unit in sorted(classes, key=len)  # The longest entry that is there prevails.
            for word, form in enumerate(lower)
            if form in _forms(unit) and set(unit[:-2].split("_")[1:]) <= set(lower[word:])
        }
        if len(found) == 1:
            marks = [Mark(word, unit, {VERB_CLASS: classes[unit]}) for word, unit in found.items()]
            yield Annotated(Corpus.EXAMPLES, text, words, marks, text)


def _from_framenet(sentence: AnnotatedSentence) -> Annotated:
    tokens, marks = tokenize(sentence), []
    for each in sentence.annotations:
        spans = ((span.role, covered_tokens(span.characters, tokens)) for span in each.spans)
        pieces: dict[str, list[range]] = defaultdict(list)
        for role, span in spans:
            pieces[role] += [span] * bool(span)
        arguments = [Argument(*own) for own in pieces.items() if own[1]]
        marked = [word for piece in each.target for word in covered_tokens(piece, tokens)]
        # FrameNet marks "there is" from its first word, but the predicate is the verb.
        word = marked[-1] if each.unit.lemma != head_word(each.unit.key[:-2]) == "be" else marked[0]
        senses: dict[str, tuple[str, ...]] = {FRAME: (each.unit.frame,)}
        marks.append(Mark(word, each.unit.key, senses, arguments if each.has_elements else None))
    words = [sentence.text[token.start : token.stop] for token in tokens]
    corpus = Corpus.FULL_TEXT if sentence.document else Corpus.EXEMPLARS
    return Annotated(corpus, sentence.document or sentence.id, words, marks)


def _letters(words: Iterable[str]) -> str:
    return re.sub(r"\W", "", "".join(words).lower())


def _runs(words: Sequence[str]) -> Iterator[int]:
    """Yield hashes of a sentence's letters, and of each run of `_QUOTED_WORDS` of its words."""
    plain = re.findall(r"\w+", " ".join(words).lower())
    yield hash("".join(plain))
    yield from map(hash, zip(*(plain[first:] for first in range(_QUOTED_WORDS)), strict=False))
