"""The features for linking a frame, and each of its verbs, to a VerbNet class.

In this module `number` is the number of a top-level VerbNet class, such as "13.5.1".
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from verbkern.corpora.framenet import covered_tokens, tokenize
from verbkern.lexicons.framenet import AnnotatedSentence, Annotation
from verbkern.mapping.positions import cosine, lexicon_positions, role_score
from verbkern.mapping.sources import Lexicons
from verbkern.mapping.valence import SUBJECT, role_slots, verb_name
from verbkern.vectors.lsa import learn_lsa
from verbkern.vectors.word_vectors import WordVectors

# Features are named kind.detail, so that an ablation can leave out a kind.
Features = dict[str, float]

_SUFFIX = re.compile(r"(ation|ition|ion|ment|ance|ence|ing|ed|es|al|e|s|y)$")


def _words(text: str) -> list[str]:
    return re.findall("[a-z]+", text.lower())


def _stems(words: Iterable[str]) -> set[str]:
    return {_SUFFIX.sub("", word) or word for word in words}


def _weighted(documents: Mapping[str, set[str]]) -> dict[str, dict[str, float]]:
    """Weight each document's words by their inverse document frequency."""
    spread = Counter(word for words in documents.values() for word in words)
    return {
        name: {word: math.log(1 + len(documents) / spread[word]) for word in sorted(words)}
        for name, words in documents.items()
    }


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-6)


def _sum(counters: Iterable[Mapping[str, float]]) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for counter in counters:
        for key, value in counter.items():
            total[key] += value
    return total


def _complements(slots: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Sum counts of syntactic slots into a profile of the complements that verbs take.

    The subject is left out, since every verb has one. Square roots keep the direct object from
    outweighing the rarer slots.
    """
    return {slot: math.sqrt(count) for slot, count in _sum(slots).items() if slot != SUBJECT}


class Evidence:
    """Computes the features of candidate links.

    Where a verb's feature compares its frame with a class, the verb itself is left out of both. It
    is in all its candidate classes, so it says nothing about which is right.
    """

    def __init__(self, lexicons: Lexicons, vectors: WordVectors) -> None:
        self.lexicons, self._vectors = lexicons, vectors
        frames, classes = lexicons.frame_verbs, lexicons.class_verbs
        self._frames_of: dict[str, list[str]] = defaultdict(list)
        for frame, verbs in frames.items():
            for verb in verbs:
                self._frames_of[verb].append(frame)
        self._related: dict[str, list[str]] = defaultdict(list)
        for _, parent, child, _ in lexicons.framenet.relations:
            if parent in frames and child in frames:
                self._related[parent].append(child)
                self._related[child].append(parent)

        known = [
            self._vectors[f"{verb}::v"] for verb in lexicons.classes_of if f"{verb}::v" in vectors
        ]
        self._mean = np.mean([*map(_unit, known), np.zeros(vectors.matrix.shape[1])], axis=0)
        self._frame_vector = {frame: self._vector_sum(verbs) for frame, verbs in frames.items()}
        self._class_vector = {number: self._vector_sum(verbs) for number, verbs in classes.items()}

        verbnet = lexicons.verbnet.classes
        self._lexicon_positions = lexicon_positions(lexicons.verbnet)
        self._complements = {
            n: _complements(role_slots(c.all_frames()).values()) for n, c in verbnet.items()
        }
        self._class_fields = {
            n: _sum(self._fields(v, n) for v in verbs) for n, verbs in classes.items()
        }
        self._member_stems = _weighted(
            {n: _stems(v for v in verbs) for n, verbs in classes.items()}
        )
        meanings = {
            number: [each.name, *(name for frame in each.all_frames() for name in frame.predicates)]
            for number, each in verbnet.items()
        }
        self._meaning = _weighted(
            {n: _stems(_words(" ".join(words))) for n, words in meanings.items()}
        )
        self._frame_fields = {f: _sum(map(self._verb_fields, verbs)) for f, verbs in frames.items()}
        definitions = {
            f: " ".join(u.definition for u in units.values()) for f, units in frames.items()
        }
        self._defining = _weighted({f: _stems(_words(text)) for f, text in definitions.items()})

    def _vector(self, verb: str) -> np.ndarray:
        """Return a verb's unit vector, centred to remove what all verbs share; 0 if unknown."""
        word = f"{verb}::v"
        return (
            _unit(_unit(self._vectors[word]) - self._mean)
            if word in self._vectors
            else 0 * self._mean
        )

    def _vector_sum(self, verbs: Iterable[str]) -> np.ndarray:
        return sum(map(self._vector, verbs), 0 * self._mean)

    def _fields(self, verb: str, number: str) -> dict[str, float]:
        """Return the share of a member's WordNet senses in each semantic field, such as motion.

        The field is WordNet's lexicographer file, whose number is part of the sense key.
        """
        senses = self.lexicons.class_verbs[number][verb].senses
        return _sum({key.partition("%")[2][:4]: 1 / len(senses)} for key in senses)

    def _verb_fields(self, verb: str) -> dict[str, float]:
        """Return a verb's semantic fields, averaged over its classes."""
        numbers = self.lexicons.classes_of.get(verb, ())
        total = _sum(self._fields(verb, number) for number in numbers)
        return {name: count / len(numbers) for name, count in total.items()}

    def _overlap(self, frame: str, number: str, without: str = "") -> float:
        """Return the share of a frame's verbs that are in a class, ignoring the verb `without`.

        A verb that has n classes counts as 1/n.
        """
        shared, classes_of = (
            self.lexicons.shared_verbs[frame].get(number, ()),
            self.lexicons.classes_of,
        )
        weight = sum(1 / len(classes_of[verb]) for verb in shared if verb != without)
        return weight / (len(self.lexicons.frame_verbs[frame]) + 1)

    def nearest_classes(self, frame: str, count: int) -> list[str]:
        """Return the `count` classes whose verbs are nearest to the frame's, by word vectors."""
        ours = self._frame_vector[frame]
        return sorted(self._class_vector, key=lambda n: -ours @ _unit(self._class_vector[n]))[
            :count
        ]

    def of_pair(self, frame: str, number: str) -> Features:
        """Return the features of a link between a frame and a class."""
        lexicons, name = self.lexicons, _stems(_words(frame))
        positions = lexicons.frame_positions[frame]
        in_lexicon = role_score(
            positions, self._lexicon_positions.get(number) or type(positions)()
        )[0]
        in_corpus = lexicons.class_positions.get(number)
        usage, related = lexicons.usage[frame], self._related.get(frame, ())
        elements = lexicons.framenet.frames[frame].elements
        core = _stems(_words(" ".join(each for each in elements if elements[each] == "Core")))
        return {
            "verbs.class_size": math.log(1 + len(lexicons.class_verbs[number])),
            "relations.overlap": math.sqrt(
                sum(self._overlap(f, number) for f in related) / max(len(related), 1)
            ),
            "roles.corpus": role_score(positions, in_corpus)[0] if in_corpus else in_lexicon,
            "roles.lexicon": in_lexicon,
            "syntax.frame": cosine(
                _complements(usage.core_slots.values()), self._complements[number]
            ),
            "names.class": float(
                bool(name & _stems(_words(lexicons.verbnet.classes[number].name)))
            ),
            "names.member": float(bool(name & self._member_stems[number].keys())),
            "names.meaning": cosine(dict.fromkeys(name | core, 1), self._meaning[number]),
            "definitions.frame": cosine(self._defining[frame], self._member_stems[number]),
            "fields.frame": cosine(self._frame_fields[frame], self._class_fields[number]),
            "vectors.frame": float(
                _unit(self._frame_vector[frame]) @ _unit(self._class_vector[number])
            ),
        }

    def of_verb(self, frame: str, verb: str, number: str) -> Features:
        """Return the features of a link between one verb of a frame and one of its classes."""
        lexicons, own = self.lexicons, self._vector(verb)
        others = len(lexicons.shared_verbs[frame][number]) - 1
        rivals = [self._overlap(f, number, verb) for f in self._frames_of[verb] if f != frame]
        class_vector = _unit(self._class_vector[number] - own)
        definition = [w for w in _words(lexicons.frame_verbs[frame][verb].definition) if w != verb]
        defining = [word for word in definition if word in lexicons.classes_of]
        uses = [lexicons.class_uses[verb, each] for each in lexicons.classes_of[verb]]
        own_fields = self._verb_fields(verb)
        other_fields = {k: v - own_fields.get(k, 0) for k, v in self._frame_fields[frame].items()}
        slots = lexicons.usage[frame].core_slots.get(verb, {})
        return {
            "verbs.others": math.log(1 + others),
            "verbs.share": math.sqrt(self._overlap(frame, number, verb)),
            "verbs.of_class": math.sqrt(others / len(lexicons.class_verbs[number])),
            "verbs.no_rival_frame": -math.sqrt(max(rivals, default=0)),
            "frequency.corpus": (lexicons.class_uses[verb, number] + 1) / (sum(uses) + len(uses)),
            "frequency.senses": math.log(1 + len(lexicons.class_verbs[number][verb].senses)),
            "vectors.others": float(_unit(self._frame_vector[frame] - own) @ class_vector),
            "vectors.verb": float(own @ class_vector),
            "definitions.members": math.log(
                1 + len(set(defining) & lexicons.class_verbs[number].keys())
            ),
            "definitions.vector": float(_unit(self._vector_sum(defining)) @ class_vector),
            "fields.verb": cosine(self._fields(verb, number), other_fields | {"": 1e-3}),
            "syntax.verb": cosine(_complements([slots]), self._complements[number]),
        }


def _words_and_target(
    sentence: AnnotatedSentence, annotation: Annotation
) -> tuple[list[str], range]:
    """Return a sentence's words, and the indices of those in the target's first piece."""
    tokens = tokenize(sentence)
    words = [sentence.text[token.start : token.stop] for token in tokens]
    return words, covered_tokens(annotation.target[0], tokens) if annotation.target else range(0)


def framenet_vectors(lexicons: Lexicons) -> WordVectors:
    """Learn LSA vectors from FrameNet's sentences.

    Only the verbs' vectors are used, and FrameNet gives each target's lemma, so no tagger is
    needed. The target is written as `lemma::v`, and the other words stay as they are.
    """

    def texts() -> Iterator[list[str]]:
        for sentence in lexicons.sentences:
            for annotation in sentence.annotations:
                words, target = _words_and_target(sentence, annotation)
                if target:
                    words[target.start] = f"{verb_name(annotation.unit.words)}::v"
                    yield [word.lower() for word in words]

    return learn_lsa(texts(), dimensions=100)
