"""Classifiers, a mapping and a role labeller, run together over a stream of sentences."""

from __future__ import annotations

import io
import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import accumulate, chain, count, islice
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from verbkern import progress
from verbkern.analysis.chunks import Chunk, chunks_of, results_of
from verbkern.analysis.gathering import Found, gather_verbs, is_light, objects_of
from verbkern.analysis.inputs import read_input
from verbkern.analysis.offsets import Located, Locator, in_own_text
from verbkern.analysis.results import Analyses, Analysis
from verbkern.analysis.tables import Layout
from verbkern.defaults import DEFAULT_PARSER
from verbkern.english.model import EnglishModel, Proposition
from verbkern.english.roles import NamedSpan
from verbkern.errors import VerbkernError
from verbkern.folders import default_model
from verbkern.formats.documents import Document
from verbkern.formats.files import PathLike
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS, marked_instances
from verbkern.loading import load_kind, use_encoder
from verbkern.mapping.lookup import LinkTable
from verbkern.parsing import Parser
from verbkern.roles.labeller import RoleLabeller
from verbkern.roles.spans import RoleSpan
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance
from verbkern.syntax.tags import EMPTY
from verbkern.verbs.classifier import VerbClassifier
from verbkern.verbs.inventory import Basis
from verbkern.verbs.predicates import PredicateFinder
from verbkern.verbs.reading import Answer, Reading

Model = EnglishModel | VerbClassifier | RoleLabeller | PathLike

# Batches are large because each one is compared with nearly all of a classifier's support examples.
_SENTENCES_AT_ONCE = 10_000
# This is the basis of a frame or class that was looked up in the mapping table, and not predicted.
_MAPPING = "mapping"


class Analyzer:
    """Find the class, frame and roles of each verb in a text, with fitted models.

    The models are loaded once, so an analyzer suits many texts. Call it on a text, or use `stream`
    for a large one.

    Parameters
    ----------
    *models : EnglishModel, VerbClassifier, RoleLabeller, str or path-like
        By default, the file that ``VERBKERN_MODEL`` names, or else the English model that `setup`
        stored. Models of your own are one role labeller, verb classifiers with different label
        keys, or both. A labeller brings the classifier that it was fitted with, unless a given
        classifier has the same label key.
    mapping : str or path-like, optional
        A table that `FrameMapping.save` wrote. It gives a frame's class and a class's frame, where
        no classifier gives one.
    parser : str, default="en_core_web_md"
        The name or folder of the spaCy model that parses raw text.
    encoder : str, optional
        The name or folder of the models' encoder, if it has moved.
    n_jobs : int, default=-1
        The number of cores for parsing, and for models that are loaded from files; -1 uses all.
    predicates : {"verbs", "all"}, default="verbs"
        What to label: verbs and copulas, or also the other words that the models know. A target
        that is marked in MISC, or given as an `Instance`, is labelled in either case.
    lines : bool, default=False
        Take each line of raw text as one sentence.
    min_confidence : float, default=0.0
        Leave out each sense and each role that is less probable than this.

    Attributes
    ----------
    english : EnglishModel or None
        The English model.
    classifiers : dict of str to VerbClassifier
        The verb classifiers, by label key.
    labeller : RoleLabeller or None
        The role labeller.
    links : LinkTable or None
        The mapping table.
    parser : Parser
        The parser for raw text.

    Examples
    --------
    >>> model = vk.VerbClassifier().fit(*vk.read_instances("train.conllu", "VerbNet"))
    >>> analyzer = vk.Analyzer(model)
    >>> analyses = analyzer(vk.read_sentences("test.conllu"))
    >>> analyses[0].verbs[0].verb_class
    '58.3'
    """

    def __init__(
        self,
        *models: Model,
        mapping: PathLike | None = None,
        parser: str = DEFAULT_PARSER,
        encoder: str | None = None,
        n_jobs: int = -1,
        predicates: str = "verbs",
        lines: bool = False,
        min_confidence: float = 0.0,
    ) -> None:
        if not isinstance(min_confidence, int | float) or not 0 <= min_confidence <= 1:
            raise VerbkernError(f"the least confidence must be from 0 to 1, not {min_confidence!r}")
        if not all(isinstance(name, str | os.PathLike) for name in (mapping or "", parser)):
            raise VerbkernError(
                "the mapping is a saved table's path, and the parser a model's name"
            )
        given: Sequence[Model] = models or [default_model()]
        loaded = use_encoder([_loaded(each, n_jobs) for each in given], encoder)
        self.english: EnglishModel | None = next(
            (each for each in loaded if isinstance(each, EnglishModel)), None
        )
        if self.english and (len(loaded) > 1 or mapping):
            raise VerbkernError("the English model works alone, with no other model or mapping")
        labellers = [each for each in loaded if isinstance(each, RoleLabeller)]
        keys = [each.label_key_ for each in loaded if isinstance(each, VerbClassifier)]
        if len(labellers) > 1 or len(set(keys)) < len(keys):
            raise VerbkernError(
                "give one role labeller, verb classifiers with different label keys, or both"
            )
        self.labeller = labellers[0] if labellers else None
        self.classifiers: dict[str, VerbClassifier] = {}  # by label key, in the order given
        for model in loaded:
            if isinstance(model, VerbClassifier):
                self.classifiers[model.label_key_] = model
            elif self.english:
                self.classifiers |= self.english.classifiers_
            elif model.classifier_:
                self.classifiers.setdefault(model.given_, model.classifier_)
        self.links, self.parser = LinkTable(mapping) if mapping else None, Parser(parser, n_jobs)
        if self.links and not self.classifiers:
            raise VerbkernError("a mapping needs a model that gives frames or classes")
        self._finder, self._lines = PredicateFinder(self.classifiers.values(), predicates), lines
        self._min_confidence = float(min_confidence)
        self._target_keys = {FRAME, VERB_CLASS, ROLESET, *self.classifiers}
        self._other_keys = {
            key: self.links.other_key(each.inventory_.class_counts)
            for key, each in self.classifiers.items()
            if self.links
        }
        roles = self.labeller.roles_ if self.labeller else ()
        self._layout = Layout.of(
            self.classifiers,
            self.english._propbank_roles() if self.english else roles,
            bool(self.english),
        )

    def __call__(self, source: Any, **options: Any) -> Analyses:
        """Analyse a whole text.

        Parameters
        ----------
        source : str, path-like, text file or iterable
            The text, in any form that `stream` takes.
        **options : dict
            The options of `stream`, such as `text_column`.

        Returns
        -------
        Analyses
            A list with one `Analysis` for each sentence.
        """
        return Analyses(self.stream(source, **options))

    def stream(
        self,
        source: Any,
        skip_bad: bool = False,
        *,
        text_column: str | None = None,
        id_column: str | None = None,
        checkpoint: PathLike | None = None,
    ) -> Iterator[Analysis]:
        """Analyse a text or a collection, in memory that does not grow with its length.

        Parameters
        ----------
        source : str, path-like, text file or iterable
            Raw text or CoNLL-U, as a string, a `Path` or an open file. A string is the text itself,
            and never a file's name. A collection is a list, dict or pandas Series of texts, or the
            `Path` of a folder, a CSV or TSV file, or JSON Lines. Sentences, instances, and spaCy's
            documents and spans are taken too, and keep their parses. So is a list of sentences
            that are each a list of tokens.
        skip_bad : bool, default=False
            Leave out malformed CoNLL-U sentences, and a folder's files that are not text, instead
            of raising an error.
        text_column, id_column : str, optional
            The columns of a table, a data frame or JSON Lines. By default they are "text" and, if
            there is one, "id".
        checkpoint : str or path-like, optional
            A folder for the finished parts of a long text. A later call with the same models and
            options reads them from there. They are pickles, so keep the folder to yourself.

        Yields
        ------
        Analysis
            Each sentence in turn, with its verbs.
        """
        with ExitStack() as stack:
            given = read_input(source, stack, skip_bad, text_column, id_column)
            if given.documents is not None:
                yield from self._documents(given.documents, checkpoint)
            elif given.tokens is not None:
                yield from self.analyze(map(in_own_text, self.parser.parse(given.tokens)))
            else:
                yield from self.analyze(given.sentences)

    def _documents(
        self, documents: Iterable[Document], checkpoint: PathLike | None
    ) -> Iterator[Analysis]:
        models = self.english, self.labeller, *self.classifiers.values()
        # An encoder has all the cores or a GPU to itself already.
        n_jobs = 1 if any(each and each.encoding_ for each in models) else self.parser.n_jobs
        chunks, folder = chunks_of(documents, self._lines), Path(checkpoint) if checkpoint else None
        found = chain.from_iterable(results_of(self._chunk, chunks, n_jobs, folder))
        return (replace(each, number=number) for number, each in enumerate(found, 1))

    def _chunk(self, chunk: Chunk) -> list[Analysis]:
        """Parse and analyse some pieces of raw text, as if they were paragraphs of one text."""
        text = "\n\n".join(piece.text for piece in chunk)
        starts = list(accumulate((len(piece.text) + 2 for piece in chunk), initial=0))
        parser = replace(self.parser, n_jobs=1)
        parses = parser._parse_lines(io.StringIO(text, newline=""), self._lines)
        located = list(map(Locator(text).locate, parses))
        places = [bisect_right(starts, each.start) - 1 for each in located]
        moved = (e.moved(chunk[n].start - starts[n]) for e, n in zip(located, places, strict=True))
        return [
            replace(each, document=chunk[n].document, document_number=chunk[n].number)
            if chunk[n].document is not None
            else each
            for each, n in zip(self.analyze(moved), places, strict=True)
        ]

    def analyze(self, sentences: Iterable[Located]) -> Iterator[Analysis]:
        """Run the models on parsed sentences whose character offsets are known.

        This is the step of `stream` that follows parsing. Most callers want `stream`.

        Parameters
        ----------
        sentences : iterable of Located
            The sentences with their offsets, such as the `located` of earlier analyses.

        Yields
        ------
        Analysis
            Each sentence in turn, with its verbs.
        """
        sentences, numbers = iter(sentences), count(1)
        while batch := list(islice(sentences, _SENTENCES_AT_ONCE)):
            predicates = [self._finder.find(each.sentence, self._marked(each)) for each in batch]
            with progress.listening(None):
                found = self._by_sentence(predicates)
                # PropBank gives the roles of "made a decision" to the noun, so that is added.
                nouns = self._by_sentence(list(map(self._event_nouns, found)))
            for located, own, more in zip(batch, found, nouns, strict=True):
                # The finder offers the "was" of "was given" in case it is a copula.
                own = [
                    (instance, each)
                    for instance, each in own
                    if not (self.english and each.is_mere_auxiliary())
                    or instance.target in self._marked(located)
                ]
                ordered = sorted(own + more, key=lambda each: each[0].target)
                sure = [
                    (instance, each.at_least(self._min_confidence)) for instance, each in ordered
                ]
                yield Analysis(
                    located, gather_verbs(located, sure), next(numbers), layout=self._layout
                )

    def _by_sentence(self, predicates: Sequence[Sequence[Instance]]) -> list[Found]:
        """Analyse the predicates of many sentences at once."""
        instances = list(chain.from_iterable(predicates))
        found = iter(self._propositions(instances) if instances else ())
        return [[(each, next(found)) for each in own] for own in predicates]

    def _event_nouns(self, found: Found) -> list[Instance]:
        """Return the objects of the English model's light verbs, unless they are predicates."""
        light = [each for each, own in found if self.english and is_light(own.reading)]
        targets = {each.target for each, _ in found}
        nouns = {token: each.sentence for each in light for token in objects_of(each)}
        others = (Instance(sentence, n) for n, sentence in nouns.items() if n not in targets)
        return list(filter(self._finder.is_listed, others))

    def _propositions(self, instances: Sequence[Instance]) -> list[Proposition]:
        if self.english:
            return self.english._propositions(instances)
        readings = self._readings(instances)
        roles = self._roles(instances, [each.senses for each in readings])
        return [
            Proposition(reading, None if spans is None else [NamedSpan(each) for each in spans])
            for reading, spans in zip(readings, roles, strict=True)
        ]

    def _marked(self, located: Located) -> list[int]:
        """Return the tokens that the user made targets, as instances or with a label key."""
        is_plain = all(misc in (EMPTY, "SpaceAfter=No") for misc in located.sentence.misc)
        keys = () if is_plain else self._target_keys
        marked = (each for key in keys for each in marked_instances([located.sentence], key))
        return [*located.targets, *(each.target for each in marked)]

    def _readings(self, instances: Sequence[Instance]) -> list[Reading]:
        """Return each predicate's entry and its senses, filling gaps from the mapping table."""
        senses: list[dict[str, Answer]] = [{} for _ in instances]
        unknown = Answer(NONE, 1.0, str(Basis.UNKNOWN_VERB))
        for key, classifier in self.classifiers.items():
            decisions = classifier.classify(instances)
            for answers, instance, decision in zip(senses, instances, decisions, strict=True):
                can_label = self._finder.can_label(key, instance)
                answers[key] = Answer.of(decision) if can_label else unknown
        pairs = list(zip(instances, senses, strict=True))
        readings = [Reading.of(*pair, self.classifiers) for pair in pairs]
        for key, other in self._other_keys.items():
            assert self.links
            for instance, answers in pairs:
                lemma, _ = self.classifiers[key]._entry(instance, answers[key].label)
                label = self.links.other_label(other, answers[key].label, lemma)
                is_open = other not in answers or (answers[other].label == NONE and label != NONE)
                if is_open:
                    answers[other] = Answer(label, answers[key].confidence, _MAPPING)
        return readings

    def _roles(
        self, instances: Sequence[Instance], senses: Sequence[dict[str, Answer]]
    ) -> Sequence[list[RoleSpan] | None]:
        if self.labeller is None:
            return [None] * len(instances)
        key = self.labeller.given_
        given = [answers[key].label for answers in senses] if key else None
        return self.labeller.label(instances, given, phrases=True)


def _loaded(model: Model, n_jobs: int) -> Any:
    """Return a fitted model as it is, or load it from its file."""
    if isinstance(model, str | os.PathLike):
        return load_kind((RoleLabeller, VerbClassifier, EnglishModel), model, n_jobs=n_jobs)
    if not isinstance(model, RoleLabeller | VerbClassifier | EnglishModel):
        raise VerbkernError(
            f"expected a role labeller or a verb classifier, not {type(model).__name__}"
        )
    if not isinstance(model, EnglishModel):
        check_is_fitted(model)
    return model


def analyze(source: Any, *models: Model, **options: Any) -> Analyses:
    """Find the class, frame and roles of each verb in a text.

    For several texts, make one `Analyzer`, so that the models are loaded only once.

    Parameters
    ----------
    source : str, path-like, text file or iterable
        A text, a collection of texts, or parsed sentences, as for `Analyzer.stream`.
    *models : EnglishModel, VerbClassifier, RoleLabeller, str or path-like
        Fitted models or their files, as in `Analyzer`. By default, the English model.
    **options : dict
        The options of `Analyzer`, such as `predicates` and `min_confidence`, and `stream`'s
        `text_column`, `id_column` and `skip_bad`.

    Returns
    -------
    Analyses
        A list with one `Analysis` for each sentence.

    Examples
    --------
    >>> model = vk.VerbClassifier().fit(*vk.read_instances("train.conllu", "VerbNet"))
    >>> verb = vk.analyze(vk.read_sentences("test.conllu"), model)[0].verbs[0]
    >>> verb.lemma, verb.verb_class
    ('order', '58.3')
    """
    of_input = {n: options.pop(n) for n in ("text_column", "id_column", "skip_bad") if n in options}
    return Analyzer(*models, **options)(source, **of_input)
