"""The role labeller, as a scikit-learn estimator."""

from __future__ import annotations

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from verbkern.errors import VerbkernError, VerbkernWarning
from verbkern.formats.arguments import Argument
from verbkern.formats.files import PathLike
from verbkern.formats.instances import labels_of
from verbkern.formats.keys import FRAME, VERB_CLASS
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning import defaults
from verbkern.learning.archive import Archive, write_archive
from verbkern.learning.encoding import Encoding
from verbkern.learning.verb_classifier import VerbClassifier
from verbkern.resources.framenet import FrameNet
from verbkern.resources.lexicon import lexicon_of, published, roles_of
from verbkern.resources.verbnet import VerbNet
from verbkern.roles import labeller_file
from verbkern.roles.classification import Labelled
from verbkern.roles.clause import clauses
from verbkern.roles.menus import NO_SENSE, Menus
from verbkern.roles.stages import Stages
from verbkern.roles.thematic import Thematic
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance

AUTO = "auto"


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
        frames = list(filter(None, labels_of(instances, FRAME)))
        if self.mapping and not frames:
            raise VerbkernError(f"a mapping applies to FrameNet, but no predicate has {FRAME}=")
        self.thematic_ = Thematic.read(self.mapping, frames) if self.mapping else None
        self.given_ = self._given_key(instances)
        arguments, senses = self.gold(instances, y), self._marked_senses(instances)
        if not any(arguments):
            raise VerbkernError("no predicate has an argument")
        if self.lexicon and not self.given_:
            raise VerbkernError("a lexicon lists the roles of frames or classes, but none is given")
        lexicon = (
            published(self.lexicon) if isinstance(self.lexicon, str | os.PathLike) else self.lexicon
        )
        menus = self._menus([sense or NO_SENSE for sense in senses], arguments, lexicon)

        classifier = VerbClassifier(
            self.kernel,
            lexicon=lexicon_of(lexicon) if lexicon else None,
            encoder=self.encoder,
            seed=self.seed,
        )
        kernel, self.classifier_ = classifier.prepared_kernel(instances), None
        if self.given_:
            keyed = [replace(each, key=self.given_) for each in instances]
            labels = [NONE if sense == NO_SENSE else sense for sense in senses]
            self.classifier_ = classifier.set_params(kernel=kernel).fit(keyed, labels)
        self.stages_ = Stages.fitted(
            list(clauses(instances, (sense or NO_SENSE for sense in senses))),
            arguments,
            menus,
            kernel,
            self.landmarks,
            Encoding.fitted(self.encoder, instances) if self.encoder else None,
            self.seed,
        )
        return self

    @property
    def roles_(self) -> list[str]:
        check_is_fitted(self, "stages_")
        return sorted(set(self.stages_.classifier.menus.names) - {""})

    def _given_key(self, instances: Sequence[Instance]) -> str | None:
        def count(key: str) -> int:
            return sum(sense is not None for sense in self._marked_senses(instances, key))

        if self.given == AUTO:
            key = max((FRAME, VERB_CLASS), key=count)
            return key if count(key) else None
        if self.given not in (None, NONE) and not count(str(self.given)):
            hint = "; --mapping gives each frame a class" * (self.given == VERB_CLASS)
            raise VerbkernError(f"no predicate has {self.given}= in MISC{hint}")
        return None if self.given == NONE else self.given

    def _marked_senses(self, instances: Sequence[Instance], key: str = "") -> list[str | None]:
        """Return what MISC says, or None where it is silent. The class `none` is NO_SENSE."""
        if not (key := key or self.given_ or ""):
            return [NO_SENSE] * len(instances)
        senses = labels_of(instances, key).tolist()
        if self.thematic_ and key == VERB_CLASS:
            mapped = map(self.thematic_.classes.get, labels_of(instances, FRAME))
            senses = [own or other for own, other in zip(senses, mapped, strict=True)]
        return [NO_SENSE if sense == NONE else sense for sense in senses]

    def _menus(
        self,
        senses: Sequence[str],
        arguments: Sequence[Sequence[Argument]],
        lexicon: FrameNet | VerbNet | None,
    ) -> Menus:
        roles, listed = defaultdict[str, set[str]](set), list[tuple[str, Iterable[str]]]()
        for sense, found in zip(senses, arguments, strict=True):
            roles[sense].update(each.role for each in found)
        learned = set().union(*roles.values())
        if self.thematic_ and self.given_ in (FRAME, VERB_CLASS):
            for frame, elements in self.thematic_.roles.items():
                sense = frame if self.given_ == FRAME else self.thematic_.classes[frame]
                listed += [(sense, elements.values())] * (sense != NONE)
        if lexicon and not (self.thematic_ and self.given_ == FRAME):
            listed += roles_of(lexicon).items()
        for sense, names in listed:
            roles[sense] |= learned.intersection(names)
        if self.given_ != FRAME or self.thematic_:  # an element means nothing outside its frame
            roles[NO_SENSE] = learned
        return Menus(roles)

    def gold(
        self, instances: Sequence[Instance], y: Iterable[Sequence[Argument]]
    ) -> list[Sequence[Argument]]:
        """Check annotated arguments, and return them in this model's roles."""
        if len(arguments := list(y)) != len(instances):
            raise VerbkernError(f"got {len(instances)} predicates, but {len(arguments)} lists")
        for instance, found in zip(instances, arguments, strict=True):
            _check_spans(instance, [piece for each in found for piece in each.pieces])
        if self.thematic_ is None:
            return arguments
        return [
            self.thematic_.translate(frame, found) if frame else found
            for frame, found in zip(labels_of(instances, FRAME), arguments, strict=True)
        ]

    def senses(self, X: Iterable[Any], predicted: bool = False) -> list[str]:
        """Return each predicate's frame or class from MISC or, failing that, from `classifier_`."""
        check_is_fitted(self, "stages_")
        instances = as_instances(X)
        senses = self._marked_senses(instances)
        asked = [n for n, sense in enumerate(senses) if predicted or sense is None]
        if self.classifier_ and asked:
            answers = self.classifier_.predict([instances[number] for number in asked])
            for number, answer in zip(asked, answers, strict=True):
                senses[number] = answer
        return [sense if sense and sense != NONE else NO_SENSE for sense in senses]

    def label(
        self,
        X: Iterable[Any],
        senses: Sequence[str] | None = None,
        spans: Sequence[Sequence[range]] | None = None,
    ) -> list[list[Labelled]]:
        """Return each predicate's roles, with their tokens and confidence.

        `senses` overrides the frames or classes. With `spans`, just those get a role each.
        """
        check_is_fitted(self, "stages_")
        instances = as_instances(X)
        if senses is None or not self.given_:
            senses = self.senses(instances)
        senses = [NO_SENSE if sense == NONE else sense for sense in senses]
        self._warn_of_unknown(senses)
        if any(len(each) != len(instances) for each in (senses, spans) if each is not None):
            raise VerbkernError("the senses and the spans must be as many as the predicates")
        for instance, pieces in zip(instances, spans or (), strict=False):
            _check_spans(instance, pieces)
        return self.stages_.label(instances, senses, spans)

    def predict(self, X: Iterable[Any]) -> list[list[Argument]]:
        return [[each.argument() for each in found] for found in self.label(X)]

    def candidates(self, X: Iterable[Any]) -> list[set[range]]:
        """Return the spans that each predicate's parse offers. No other is ever predicted."""
        check_is_fitted(self, "stages_")
        instances, identifier = as_instances(X), self.stages_.identifier
        return [
            {range(span.start, span.stop) for span in clause.candidates(identifier.heads)}
            for clause in clauses(instances, [NO_SENSE] * len(instances))
        ]

    def score(self, X: Iterable[Any], y: Iterable[Sequence[Argument]]) -> float:
        """Return the labelled F1 on exact spans."""
        instances = as_instances(X)
        predicted, gold = role_spans(self.predict(instances)), role_spans(self.gold(instances, y))
        return 2 * len(gold & predicted) / max(len(gold) + len(predicted), 1)

    def _warn_of_unknown(self, senses: Iterable[str]) -> None:
        menus = self.stages_.classifier.menus
        if any(sense and not menus.row(sense) and not menus.offers(sense) for sense in senses):
            cause = f"the model knows no roles for some values of {self.given_}, so they get none"
            warnings.warn(f"{cause}; fit it with --lexicon", VerbkernWarning, stacklevel=3)

    def use_encoder(self, name: str) -> Self:
        """Load the model's encoder from another name or folder. Other weights are refused."""
        self.stages_ = self.stages_.with_encoder(name)
        if self.classifier_ and self.classifier_.fitted_.views.encoding:
            self.classifier_.use_encoder(name)
        return self

    def save(self, path: PathLike) -> None:
        """Write one file with everything that prediction needs, but an encoder's weights."""
        check_is_fitted(self, "stages_")
        settings = {"given": self.given_, "landmarks": self.landmarks, "seed": self.seed}
        settings["encoder"] = self.encoder and str(self.encoder)
        stored = labeller_file.store(self.stages_, self.thematic_, self.classifier_)
        header = stored.header | {"settings": settings}
        write_archive(path, self.ARCHIVE_KIND, Archive(header, stored.arrays))

    @classmethod
    def from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        model = cls(**archive.header["settings"])
        model.stages_, model.thematic_, model.classifier_ = labeller_file.restore(archive, n_jobs)
        model.kernel = model.stages_.classifier.likeness.kernel
        model.given_ = model.classifier_.label_key_ if model.classifier_ else None
        return model


def role_spans(arguments: Iterable[Iterable[Argument]]) -> set[tuple[int, range, str]]:
    """Return each predicate's number with each of its spans and that span's role."""
    return {
        (number, piece, role)
        for number, found in enumerate(arguments)
        for role, pieces in found
        for piece in pieces
    }


def _check_spans(instance: Instance, spans: Iterable[range]) -> None:
    for span in spans:
        if not 0 <= span.start < span.stop <= len(instance.sentence.forms):
            raise VerbkernError(f"{instance.sentence.origin}: {span} lies outside the sentence")
