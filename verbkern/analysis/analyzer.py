"""Classifiers, a mapping and a role labeller, run together over a stream of sentences."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from verbkern import progress
from verbkern.analysis.annotation import Answer
from verbkern.analysis.offsets import Located, Locator, in_own_text, located_parses
from verbkern.analysis.results import Analyses, Analysis, Role, Verb
from verbkern.defaults import DEFAULT_PARSER
from verbkern.errors import VerbkernError
from verbkern.formats.conllu import looks_like_conllu, parse_conllu
from verbkern.formats.files import PathLike, peek, read_text
from verbkern.formats.plain_text import checked_prose, passages
from verbkern.loading import load_kind, use_encoder
from verbkern.mapping.lookup import LinkTable
from verbkern.parsing import Parser
from verbkern.roles.labeller import RoleLabeller
from verbkern.roles.spans import RoleSpan
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance
from verbkern.verbs.classifier import VerbClassifier

Model = VerbClassifier | RoleLabeller | PathLike

_SENTENCES_AT_ONCE = 10_000  # each batch passes over nearly all a classifier's support
_FILE_NAME = re.compile(r"[\w./-]{1,200}\.\w{1,6}")
_MAPPING = "mapping"  # the basis of an answer that the other lexicon's gave


class Analyzer:
    """Holds models, fitted or as files: a role labeller, verb classifiers, or both.

    A labeller brings the classifier that it was fitted with, unless another has the same label key.
    A `mapping` table gives a frame's class and a class's frame, where no classifier gives one.
    """

    def __init__(
        self,
        *models: Model,
        mapping: PathLike | None = None,
        parser: str = DEFAULT_PARSER,
        encoder: str | None = None,
        n_jobs: int = -1,
    ) -> None:
        if not all(isinstance(name, str | os.PathLike) for name in (mapping or "", parser)):
            raise VerbkernError(
                "the mapping is a saved table's path, and the parser a model's name"
            )
        loaded = use_encoder([_loaded(each, n_jobs) for each in models], encoder)
        labellers = [each for each in loaded if isinstance(each, RoleLabeller)]
        keys = [each.label_key_ for each in loaded if isinstance(each, VerbClassifier)]
        if not loaded or len(labellers) > 1 or len(set(keys)) < len(keys):
            raise VerbkernError(
                "give one role labeller, verb classifiers with different label keys, or both"
            )
        self.labeller = labellers[0] if labellers else None
        self.classifiers: dict[str, VerbClassifier] = {}  # in the order given
        for model in loaded:
            if isinstance(model, VerbClassifier):
                self.classifiers[model.label_key_] = model
            elif model.classifier_:
                self.classifiers.setdefault(model.given_, model.classifier_)
        self.links, self.parser = LinkTable(mapping) if mapping else None, Parser(parser, n_jobs)
        if self.links and not self.classifiers:
            raise VerbkernError("a mapping needs a model that gives frames or classes")
        self._other_keys = {
            key: self.links.other_key(each.inventory_.class_counts)
            for key, each in self.classifiers.items()
            if self.links
        }

    def __call__(self, source: Any) -> Analyses:
        return Analyses(self.stream(source))

    def stream(self, source: Any, skip_bad: bool = False) -> Iterator[Analysis]:
        """Yield sentences as they are done, in memory that does not grow with their number.

        `source` is a `Path` or an open file, of raw text or CoNLL-U; a string of either; or
        sentences, instances or spaCy's documents and spans.
        """
        if isinstance(source, str):
            if _FILE_NAME.fullmatch(source) and Path(source).is_file():
                raise VerbkernError(
                    f"a string is the text itself; for the file, give Path({source!r})"
                )
            source = io.StringIO(source, newline="")
        if isinstance(source, os.PathLike):
            with read_text(source) as lines:
                yield from self.analyze(self._located(lines, source, skip_bad))
        elif isinstance(source, io.TextIOBase):
            yield from self.analyze(self._located(source, "the text", skip_bad))
        else:
            yield from self.analyze(located_parses(source))

    def _located(self, lines: Iterable[str], name: PathLike, skip_bad: bool) -> Iterator[Located]:
        first_line, lines = peek(lines, comment="#")
        if first_line and looks_like_conllu(name, first_line):
            return map(in_own_text, parse_conllu(lines, name, skip_bad))
        lines, locator = checked_prose(name, lines), Locator()
        return map(locator.locate, self.parser.parse(passages(locator.reading(lines))))

    def analyze(self, sentences: Iterable[Located]) -> Iterator[Analysis]:
        sentences, numbers = iter(sentences), count(1)
        while batch := list(islice(sentences, _SENTENCES_AT_ONCE)):
            verbs = [[Instance(s.sentence, token) for token in s.sentence.verbs()] for s in batch]
            instances = [instance for each in verbs for instance in each]
            with progress.listening(None):
                senses = self._senses(instances)
                found = zip(senses, self._roles(instances, senses), strict=True)
            for located, own in zip(batch, verbs, strict=True):
                labelled = [_verb(located, each, *next(found)) for each in own]
                yield Analysis(located, labelled, next(numbers))

    def _senses(self, instances: Sequence[Instance]) -> list[dict[str, Answer]]:
        senses: list[dict[str, Answer]] = [{} for _ in instances]
        for key, classifier in self.classifiers.items():
            for answers, decision in zip(senses, classifier.classify(instances), strict=True):
                answers[key] = Answer.of(decision)
        for key, other in self._other_keys.items():
            assert self.links
            for answers, instance in zip(senses, instances, strict=True):
                label = self.links.other_label(other, answers[key].label, instance.lemma)
                is_open = other not in answers or (answers[other].label == NONE and label != NONE)
                if is_open:
                    answers[other] = Answer(label, answers[key].confidence, _MAPPING)
        return senses

    def _roles(
        self, instances: Sequence[Instance], senses: Sequence[dict[str, Answer]]
    ) -> Sequence[list[RoleSpan] | None]:
        if self.labeller is None:
            return [None] * len(instances)
        key = self.labeller.given_
        given = [answers[key].label for answers in senses] if key else None
        return self.labeller.label(instances, given, phrases=True)


def _loaded(model: Model, n_jobs: int) -> Any:
    if isinstance(model, str | os.PathLike):
        return load_kind((RoleLabeller, VerbClassifier), model, n_jobs=n_jobs)
    if not isinstance(model, RoleLabeller | VerbClassifier):
        raise VerbkernError(
            f"expected a role labeller or a verb classifier, not {type(model).__name__}"
        )
    check_is_fitted(model)
    return model


def _verb(
    located: Located, instance: Instance, senses: dict[str, Answer], found: list[RoleSpan] | None
) -> Verb:
    roles, token = [], instance.target
    for role, first, stop, confidence in found or ():
        ends = located.tokens[first][0], located.tokens[stop - 1][1]
        roles.append(Role(role, located.between(*ends), *ends, confidence, range(first, stop)))
    ends = located.tokens[token]
    text = located.between(*ends)
    return Verb(text, instance.lemma, *ends, token, senses, None if found is None else roles)


def analyze(source: Any, *models: Model, **options: Any) -> Analyses:
    """Return each verb's class, frame and roles. See `Analyzer` and its `stream`."""
    return Analyzer(*models, **options)(source)
