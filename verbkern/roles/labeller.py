"""The role labeller, as a scikit-learn estimator."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from verbkern import progress
from verbkern.errors import VerbkernError, VerbkernWarning
from verbkern.formats.arguments import HEADS, Argument
from verbkern.formats.files import PathLike
from verbkern.formats.instances import labels_of
from verbkern.formats.keys import FRAME
from verbkern.garbage import collected_later
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning import defaults
from verbkern.learning.archive import Archive, write_archive
from verbkern.learning.encoding import Encoding
from verbkern.learning.nystrom import MAX_LANDMARKS
from verbkern.learning.scores import f1
from verbkern.learning.verb_classifier import VerbClassifier
from verbkern.resources.framenet import FrameNet
from verbkern.resources.lexicon import lexicon_of, published
from verbkern.resources.verbnet import VerbNet
from verbkern.roles import labeller_file
from verbkern.roles.candidates import candidates
from verbkern.roles.clause import clauses
from verbkern.roles.senses import AUTO, Senses
from verbkern.roles.spans import Labelled, role_spans, widened
from verbkern.roles.stages import PREDICATES_AT_ONCE, Stages, are_heads
from verbkern.roles.thematic import Thematic
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance

_HIDDEN_SENSES = 0.1


class RoleLabeller(BaseEstimator):
    """Finds a predicate's arguments, and gives each a role that its frame or class allows.

    `X` holds predicates, and `y` a list of `Argument`s for each; see `read_arguments`. If every
    argument in training is one word, the model marks heads and not spans.

    Parameters
    ----------
    given : the MISC key of the sense that roles depend on, such as "Frame" or "VerbNet", or None.
        "auto" takes whichever of those two the data has.
    kernel : compares predicate-argument subtrees; by default SPTK, with LSA from the training text.
    landmarks : how many subtrees each phrase is compared with. 0 leaves the features alone.
    lexicon : FrameNet or VerbNet, or its folder. It adds roles and verbs to the training data's.
    mapping : a table from `verbkern map`, which turns frame elements into thematic roles, and gives
        each frame its class.
    encoder : the name or folder of a frozen Hugging Face encoder, or "default".
    seed : picks the landmarks, the first weights and the order of training.
    """

    ARCHIVE_KIND = "role-labeller"
    # A verb classifier on the same data, for predicates that come with no frame or class.
    classifier_: VerbClassifier | None

    def __init__(
        self,
        given: str | None = AUTO,
        *,
        kernel: TreeKernel | None = None,
        landmarks: int = defaults.ROLE_LANDMARKS,
        lexicon: FrameNet | VerbNet | PathLike | None = None,
        mapping: PathLike | None = None,
        encoder: str | None = None,
        seed: int = 0,
    ) -> None:
        self.given = given
        self.kernel = kernel
        self.landmarks = landmarks
        self.lexicon = lexicon
        self.mapping = mapping
        self.encoder = encoder
        self.seed = seed

    def fit(self, X: Iterable[Any], y: Iterable[Sequence[Argument]]) -> Self:
        instances = as_instances(X)
        if self.landmarks not in range(MAX_LANDMARKS + 1):
            raise VerbkernError(f"the landmarks must number from 0 to {MAX_LANDMARKS:,}")
        thematic = Thematic.read(self.mapping, instances) if self.mapping else None
        self.senses_ = Senses.chosen(self.given, thematic, instances)
        arguments, marked = self._translated(instances, y), self.senses_.marked(instances)
        if not any(arguments):
            raise VerbkernError("no predicate has an argument")
        if any(each.key == HEADS for each in instances) and not are_heads(arguments):
            raise VerbkernError("some arguments are heads and others spans; fit on one kind")
        if missing := marked.count(None):
            _warn(f"{missing:,} predicates have no {self.given_}=, and count as {NONE} for roles")
        lexicon = self._lexicon()
        senses = [sense or NONE for sense in marked]
        menus = self.senses_.menus(senses, arguments, lexicon)
        kernel = self._fit_classifier(instances, marked, lexicon)
        if not self.senses_.has_frame_elements:  # some stand for the verbs that have no class
            is_hidden = np.random.default_rng(self.seed).random(len(senses)) < _HIDDEN_SENSES
            senses = np.where(is_hidden, NONE, senses).tolist()
        self.stages_ = Stages.fitted(
            list(clauses(instances, senses)),
            arguments,
            menus,
            kernel,
            self.landmarks,
            Encoding.fitted(self.encoder, instances) if self.encoder else None,
            self.seed,
        )
        return self

    def _lexicon(self) -> FrameNet | VerbNet | None:
        if self.lexicon and not self.given_:
            raise VerbkernError("a lexicon lists the roles of frames or classes, but none is given")
        if isinstance(self.lexicon, str | os.PathLike):
            return published(self.lexicon)
        return self.lexicon

    def _fit_classifier(
        self,
        instances: Sequence[Instance],
        senses: Sequence[str | None],
        lexicon: FrameNet | VerbNet | None,
    ) -> TreeKernel:
        """Fit the verb classifier if there are senses. Return its kernel, with any word vectors."""
        self.classifier_ = None
        if not self.given_ and not self.landmarks:
            return TreeKernel()  # which nothing uses
        verbs = lexicon_of(lexicon) if lexicon else None
        classifier = VerbClassifier(
            self.kernel, lexicon=verbs, encoder=self.encoder, seed=self.seed
        )
        kernel = classifier.prepared_kernel(instances)
        if self.given_:
            keyed = [replace(each, key=self.given_) for each in instances]
            self.classifier_ = classifier.set_params(kernel=kernel).fit(keyed, senses)
        return kernel

    @property
    def _stages(self) -> Stages:
        check_is_fitted(self, "stages_")
        return self.stages_

    @property
    def given_(self) -> str | None:
        """The MISC key of the sense that roles depend on, if any."""
        check_is_fitted(self, "senses_")
        return self.senses_.key

    @property
    def roles_(self) -> list[str]:
        return sorted(set(self._stages.classifier.menus.names) - {""})

    def _translated(
        self, instances: Sequence[Instance], y: Iterable[Sequence[Argument]]
    ) -> list[Sequence[Argument]]:
        if len(arguments := list(y)) != len(instances):
            raise VerbkernError(f"got {len(instances)} predicates, but {len(arguments)} lists")
        for instance, found in zip(instances, arguments, strict=True):
            if not isinstance(found, list | tuple) or not all(
                isinstance(a, Argument) for a in found
            ):
                raise VerbkernError(
                    "y needs a list of Arguments for each predicate; see read_arguments"
                )
            _check_spans(instance, [piece for each in found for piece in each.pieces])
        if (thematic := self.senses_.thematic) is None:
            return arguments
        return list(map(thematic.translate, labels_of(instances, FRAME), arguments))

    def gold(
        self, instances: Sequence[Instance], y: Iterable[Sequence[Argument]]
    ) -> list[Sequence[Argument]]:
        """Return annotated arguments in this model's roles. They must be of its own kind."""
        marks_heads, arguments = self._stages.identifier.heads, self._translated(instances, y)
        if marks_heads and not are_heads(arguments):
            raise VerbkernError("the model marks heads, but these arguments are spans")
        if not marks_heads and any(each.key == HEADS for each in instances):
            raise VerbkernError("the model marks spans, but these arguments are heads")
        if (names := {a.role for found in arguments for a in found}) and names.isdisjoint(
            self.roles_
        ):
            ours, theirs = (", ".join(sorted(each)[:3]) for each in (self.roles_, names))
            raise VerbkernError(f"the model has roles such as {ours}, but the data has {theirs}")
        return arguments

    def senses(self, X: Iterable[Any], predicted: bool = False) -> list[str]:
        """Return each predicate's frame or class from MISC or, failing that, from `classifier_`."""
        check_is_fitted(self, "stages_")
        instances = as_instances(X)
        senses = self.senses_.marked(instances)
        asked = [n for n, sense in enumerate(senses) if predicted or sense is None]
        if self.classifier_ and asked:
            answers = self.classifier_.predict([instances[number] for number in asked])
            for number, answer in zip(asked, answers, strict=True):
                senses[number] = answer
        return [sense or NONE for sense in senses]

    def label(
        self,
        X: Iterable[Any],
        senses: Sequence[str] | None = None,
        spans: Sequence[Sequence[range]] | None = None,
        phrases: bool = False,
    ) -> list[list[Labelled]]:
        """Return each predicate's roles, with their tokens and confidence.

        `senses` overrides the frames or classes. With `spans`, just those get a role each. With
        `phrases`, a model that marks heads gives their whole phrases.
        """
        stages, instances = self._stages, as_instances(X)
        if senses is None or not self.given_:
            senses = self.senses(instances)
        if any(len(each) != len(instances) for each in (senses, spans) if each is not None):
            raise VerbkernError("the senses and the spans must be as many as the predicates")
        for instance, pieces in zip(instances, spans or (), strict=False):
            _check_spans(instance, pieces)
        menus = stages.classifier.menus
        senses = list(map(menus.serving, senses))
        if unknown := sorted(set(senses) - set(menus.rows)):
            listed = ", ".join(unknown[:3]) + ", ..." * (len(unknown) > 3)
            _warn(f"neither training nor a lexicon gave {listed} any roles, so none is found")
        found: list[list[Labelled]] = []
        for part in progress.slices(len(instances), PREDICATES_AT_ONCE, "Labelling roles"):
            with collected_later():
                predicates = list(clauses(instances[part], senses[part]))
            own = stages.label(predicates, None if spans is None else spans[part])
            found += map(widened, predicates, own) if phrases and stages.identifier.heads else own
        return found

    def predict(self, X: Iterable[Any]) -> list[list[Argument]]:
        return [[each.argument() for each in found] for found in self.label(X)]

    def candidates(self, X: Iterable[Any]) -> list[set[range]]:
        """Return the spans that each predicate's parse offers. No other is ever predicted."""
        instances, heads = as_instances(X), self._stages.identifier.heads
        return [
            {range(span.start, span.stop) for span in candidates(clause, heads)}
            for clause in clauses(instances, [NONE] * len(instances))
        ]

    def score(self, X: Iterable[Any], y: Iterable[Sequence[Argument]]) -> float:
        """Return the labelled F1 on exact spans."""
        instances = as_instances(X)
        predicted, gold = role_spans(self.predict(instances)), role_spans(self.gold(instances, y))
        return f1(len(gold & predicted), len(gold), len(predicted))

    def use_encoder(self, name: str) -> Self:
        """Load the model's encoder from another name or folder. Other weights are refused."""
        self.stages_ = self._stages.with_encoder(name)
        if self.classifier_ and self.classifier_.fitted_.views.encoding:
            self.classifier_.use_encoder(name)
        return self

    def save(self, path: PathLike) -> None:
        """Write one file with everything that prediction needs, but an encoder's weights."""
        settings = {"given": self.given_, "landmarks": self.landmarks, "seed": self.seed}
        settings["encoder"] = self.encoder and str(self.encoder)
        stored = labeller_file.store(self._stages, self.senses_.thematic, self.classifier_)
        header = stored.header | {"settings": settings}
        write_archive(path, self.ARCHIVE_KIND, Archive(header, stored.arrays))

    @classmethod
    def from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        model = cls(**archive.header["settings"])
        model.stages_, thematic, model.classifier_ = labeller_file.restore(archive, n_jobs)
        model.kernel = model.stages_.classifier.likeness.kernel
        model.senses_ = Senses(
            model.classifier_.label_key_ if model.classifier_ else None, thematic
        )
        return model


def _warn(message: str) -> None:
    warnings.warn(message, VerbkernWarning, stacklevel=3)


def _check_spans(instance: Instance, spans: Iterable[range]) -> None:
    for span in spans:
        if not 0 <= span.start < span.stop <= len(instance.sentence.forms):
            raise VerbkernError(f"{instance.sentence.origin}: {span} lies outside the sentence")
