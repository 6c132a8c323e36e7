"""The role labeller, as a scikit-learn estimator."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from verbkern import defaults, progress
from verbkern.errors import VerbkernError, VerbkernWarning
from verbkern.formats.files import PathLike
from verbkern.formats.targets import FRAME, HEADS, Argument, labels_of, lexical_unit
from verbkern.kernels.tree import TreeKernel
from verbkern.lexicons.lexicon import Resource
from verbkern.roles.clause import candidates, clauses
from verbkern.roles.decoding import as_arguments
from verbkern.roles.senses import AUTO, RoleLexicon, Senses, Thematic
from verbkern.roles.spans import RoleSpan, role_spans, widened
from verbkern.roles.stages import (
    PREDICATES_AT_ONCE,
    Size,
    Stages,
    are_heads,
)
from verbkern.roles.storing import restore_stages, store_stages
from verbkern.runtime import gc_paused
from verbkern.storage import parts
from verbkern.storage.archive import Archive
from verbkern.svm.solvers import MAX_LANDMARKS, checked_weights
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.classes import Spellings
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance
from verbkern.vectors.contexts import Encoding, caching_on_disk
from verbkern.vectors.word_vectors import WordVectors
from verbkern.verbs.base import SmoothedModel
from verbkern.verbs.classifier import VerbClassifier
from verbkern.verbs.data import labelled

# This share of the training predicates is given the sense `none`, so that the model also learns to
# label verbs whose class is unknown.
_HIDDEN_SENSES = 0.1
_MISTAGGED_VERBS = 0.1  # no tagger takes more than this share of verbs for other words
# These parameters are not plain values, so a model file stores them apart from the other settings.
_STORED_APART = ("kernel", "vectors", "lexicon", "mapping")


class RoleLabeller(SmoothedModel):
    """Find a predicate's arguments, and give each a role that its frame or class allows.

    One network finds the phrases that may be arguments, and a second gives them roles, as in
    Giuglea and Moschitti (2006). If every argument in training is one word, the model marks heads
    and not spans.

    Parameters
    ----------
    given : str or None, default="auto"
        The MISC key of the sense that roles depend on, such as "Frame", "VerbNet" or "Roleset".
        "auto" takes whichever of the first two the data has. With None, roles depend on no sense.
    kernel : TreeKernel, optional
        Compares predicate-argument subtrees. The default is that of `VerbClassifier`.
    vectors : WordVectors, str or path-like, optional
        The word vectors for SPTK, or anything that `load_vectors` takes. By default LSA is
        learned from the training sentences.
    landmarks : int, default=400
        How many subtrees each phrase is compared with. With 0, only symbolic features are used.
    lexicon : FrameNet, PropBank, VerbNet, str or path-like, optional
        A lexicon or its folder. It adds roles and verbs to those of the training data.
    mapping : str or path-like, optional
        A table from ``verbkern map``. It turns frame elements into thematic roles, and gives each
        verb of a frame its class.
    encoder : str, optional
        The name or folder of a frozen Hugging Face encoder, or "default" for RoBERTa-base.
    keep_sentences : bool, default=False
        As for `VerbClassifier`.
    seed : int, default=0
        Picks the landmarks, the first weights and the order of training.

    Attributes
    ----------
    classifier_ : VerbClassifier or None
        Predicts the sense where a predicate has none. It is fitted on the same data.
    kernel_ : TreeKernel
        The kernel, with its word vectors.
    senses_ : Senses
        The key of the sense, and any mapping.
    stages_ : Stages
        The two networks.

    Examples
    --------
    >>> from verbkern import sample
    >>> labeller = vk.RoleLabeller().fit(*vk.read_arguments(sample.TRAIN))
    >>> X, y = vk.read_arguments(sample.TEST)
    >>> [argument.role for argument in labeller.predict(X[:1])[0]]
    ['Agent', 'Patient', 'Result']
    """

    ARCHIVE_KIND = "role-labeller"

    def __init__(
        self,
        given: str | None = AUTO,
        *,
        kernel: TreeKernel | None = None,
        vectors: WordVectors | PathLike | None = None,
        landmarks: int = defaults.ROLE_LANDMARKS,
        lexicon: RoleLexicon | Resource | PathLike | None = None,
        mapping: Thematic | PathLike | None = None,
        encoder: str | None = None,
        keep_sentences: bool = False,
        seed: int = 0,
    ) -> None:
        self.given = given
        self.kernel = kernel
        self.vectors = vectors
        self.landmarks = landmarks
        self.lexicon = lexicon
        self.mapping = mapping
        self.encoder = encoder
        self.keep_sentences = keep_sentences
        self.seed = seed

    @caching_on_disk()
    def fit(
        self,
        X: Iterable[Any],
        y: Iterable[Sequence[Argument]],
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train both networks and any classifier. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : iterable of Instance
            The predicates, as `read_arguments` gives them.
        y : iterable of list of Argument
            Each predicate's arguments.
        sample_weight : array-like, optional
            How much each predicate counts. A weight of 0 leaves it out.

        Returns
        -------
        self
            The fitted labeller.
        """
        instances = as_instances(X)
        arguments = _checked(instances, y)
        weights = checked_weights(sample_weight, len(instances))
        instances, arguments = [*compress(instances, weights)], [*compress(arguments, weights)]
        weights = weights[weights > 0]
        if self.landmarks not in range(MAX_LANDMARKS + 1):
            raise VerbkernError(f"the landmarks must number from 0 to {MAX_LANDMARKS:,}")
        thematic = self.mapping
        if not isinstance(thematic, Thematic | None):
            thematic = Thematic.read(thematic, instances)
        senses = Senses.chosen(self.given, thematic, instances)
        arguments, marked = _translated(thematic, instances, arguments), senses.marked(instances)
        if not any(arguments):
            raise VerbkernError("no predicate has an argument")
        if any(each.key == HEADS for each in instances) and not are_heads(arguments):
            raise VerbkernError("some arguments are heads and others spans; fit on one kind")
        if missing := marked.count(None):
            _warn(f"{missing:,} predicates have no {senses.key}=, and count as {NONE} for roles")
        if self.lexicon and not senses.key:
            raise VerbkernError("a lexicon lists the roles of frames or classes, but none is given")
        lexicon = RoleLexicon.of(self.lexicon, _needs_units(instances)) if self.lexicon else None

        needs_kernel = senses.key or self.landmarks
        kernel = self._kernel_with_vectors(instances) if needs_kernel else TreeKernel()
        classifier = self._fitted_classifier(instances, weights, senses, lexicon, kernel)
        names = [sense or NONE for sense in marked]
        inventory = senses.inventory(names, arguments, lexicon)
        if not senses.has_frame_elements:
            is_hidden = np.random.default_rng(self.seed).random(len(names)) < _HIDDEN_SENSES
            names = np.where(is_hidden, NONE, names).tolist()
        encoding = Encoding.fitted(self.encoder, instances) if self.encoder else None
        data = list(clauses(instances, names)), arguments, weights
        self.stages_ = Stages.fitted(
            *data, inventory, kernel, self.landmarks, encoding, self.seed, Size()
        )
        self.senses_, self.classifier_, self.kernel_ = senses, classifier, kernel
        self._fitted_params = self._params_with(kernel) | {"lexicon": lexicon, "mapping": thematic}
        return self

    def _fitted_classifier(
        self,
        instances: Sequence[Instance],
        weights: np.ndarray,
        senses: Senses,
        lexicon: RoleLexicon | None,
        kernel: TreeKernel,
    ) -> VerbClassifier | None:
        """Train the verb classifier that predicts senses, if roles depend on one."""
        if not senses.key:
            return None
        labels = senses.marked(instances)
        shared = "kernel", "vectors", "encoder", "keep_sentences", "seed"
        classifier = VerbClassifier(
            lexicon=lexicon.verbs if lexicon else None, units=_needs_units(instances)
        )
        classifier.set_params(**{name: getattr(self, name) for name in shared})
        keyed = [replace(each, key=senses.key) for each in instances]
        return classifier._fit(labelled(keyed, labels, weights), kernel)

    def set_params(self, **params: Any) -> Self:
        """Set parameters, as for any scikit-learn estimator.

        `keep_sentences` is also passed on to a fitted `classifier_`, so it needs no new fit.

        Parameters
        ----------
        **params : dict
            The new values by name. ``kernel__lam`` names a parameter of the kernel.

        Returns
        -------
        self
            The labeller.
        """
        if "keep_sentences" in params and (classifier := getattr(self, "classifier_", None)):
            classifier.keep_sentences = params["keep_sentences"]  # it acts when the model is saved
        return super().set_params(**params)

    @property
    def given_(self) -> str | None:
        """The MISC key of the sense that roles depend on, if any."""
        check_is_fitted(self)
        return self.senses_.key

    @property
    def roles_(self) -> list[str]:
        """The names of all the roles that the model can give."""
        check_is_fitted(self)
        return sorted(set(self.stages_.classifier.inventory.names) - {""})

    @property
    def encoding_(self) -> Encoding | None:
        """The encoder that the model was fitted with, if any."""
        check_is_fitted(self)
        return self.stages_.classifier.dense_features.encoding

    def gold(
        self, instances: Sequence[Instance], y: Iterable[Sequence[Argument]]
    ) -> list[Sequence[Argument]]:
        """Put annotated arguments into this model's roles, so that they can be compared.

        Parameters
        ----------
        instances : sequence of Instance
            The predicates.
        y : iterable of list of Argument
            Their arguments, which must be heads or spans as the model's are.

        Returns
        -------
        list of list of Argument
            The arguments. With a mapping, those that have no thematic role are left out.
        """
        roles, marks_heads = self.roles_, self.stages_.identifier.heads
        arguments = _translated(self.senses_.thematic, instances, _checked(instances, y))
        if marks_heads and not are_heads(arguments):
            raise VerbkernError("the model marks heads, but these arguments are spans")
        if not marks_heads and any(each.key == HEADS for each in instances):
            raise VerbkernError("the model marks spans, but these arguments are heads")
        if (names := {a.role for found in arguments for a in found}) and names.isdisjoint(roles):
            ours, theirs = (", ".join(sorted(each)[:3]) for each in (roles, names))
            raise VerbkernError(f"the model has roles such as {ours}, but the data has {theirs}")
        return arguments

    def senses(self, X: Iterable[Any], predicted: bool = False) -> list[str]:
        """Give each predicate its frame or class, from MISC or else from `classifier_`.

        Parameters
        ----------
        X : iterable
            Instances or spaCy tokens. A sentence or a spaCy document stands for all its verbs.
        predicted : bool, default=False
            Ignore what MISC says.

        Returns
        -------
        list of str
            The senses; ``"none"`` where there is none.
        """
        check_is_fitted(self)
        senses = self.senses_.marked(instances := as_instances(X))
        asked = [n for n, sense in enumerate(senses) if predicted or sense is None]
        if self.classifier_ and asked:
            answers = self.classifier_.predict([instances[number] for number in asked])
            for number, answer in zip(asked, answers, strict=True):
                senses[number] = answer
        return self._known_senses(sense or NONE for sense in senses)

    def _known_senses(self, senses: Iterable[str]) -> list[str]:
        """Spell each sense as the model does, such as `13.5.1` for `get-13.5.1`."""
        known = self.stages_.classifier.inventory.rows
        if known.keys() >= set(senses := list(senses)):
            return senses
        return list(map(Spellings(known).known, senses))

    def label(
        self,
        X: Iterable[Any],
        senses: Sequence[str] | None = None,
        spans: Sequence[Sequence[range]] | None = None,
        phrases: bool = False,
    ) -> list[list[RoleSpan]]:
        """Find each predicate's roles, with their tokens and confidence.

        Parameters
        ----------
        X : iterable
            What `senses` takes.
        senses : sequence of str, optional
            Each predicate's frame or class. By default it is what `senses` gives.
        spans : sequence of sequence of range, optional
            Each predicate's arguments, if they are known. Just those then get a role each.
        phrases : bool, default=False
            Make a model that marks heads give their whole phrases.

        Returns
        -------
        list of list of RoleSpan
            Each predicate's roles, in the order of the sentence.
        """
        check_is_fitted(self)
        stages, instances = self.stages_, as_instances(X)
        if senses is None or not self.given_:
            senses = self.senses(instances)
        if any(len(each) != len(instances) for each in (senses, spans) if each is not None):
            raise VerbkernError("the senses and the spans must be as many as the predicates")
        for instance, pieces in zip(instances, spans or (), strict=False):
            _check_spans(instance, pieces)
        inventory = stages.classifier.inventory
        senses = list(map(inventory.serving, self._known_senses(senses)))
        if unknown := sorted(set(senses) - set(inventory.rows)):
            listed = ", ".join(unknown[:3]) + ", ..." * (len(unknown) > 3)
            _warn(f"neither training nor a lexicon gave {listed} any roles, so none is found")
        found: list[list[RoleSpan]] = []
        for part in progress.slices(len(instances), PREDICATES_AT_ONCE, "Labelling roles"):
            with gc_paused():
                predicates = list(clauses(instances[part], senses[part], stages.relations))
            own = stages.label(predicates, None if spans is None else spans[part])
            found += map(widened, predicates, own) if phrases and stages.identifier.heads else own
        return found

    def predict(self, X: Iterable[Any]) -> list[list[Argument]]:
        """Find each predicate's arguments.

        Parameters
        ----------
        X : iterable
            What `senses` takes.

        Returns
        -------
        list of list of Argument
            Each predicate's arguments, in the form that `fit` takes.
        """
        return self._arguments(self.label(X))

    def _arguments(self, spans: Iterable[Iterable[RoleSpan]]) -> list[list[Argument]]:
        """Join each predicate's spans into arguments, as the training data has them."""
        separate = set(self.roles_)
        return [as_arguments(each, separate) for each in spans]

    def candidates(self, X: Iterable[Any]) -> list[set[range]]:
        """List the spans that each predicate's parse offers. No other is ever predicted.

        Parameters
        ----------
        X : iterable
            What `senses` takes.

        Returns
        -------
        list of set of range
            Each predicate's candidates, as tokens counted from 0.
        """
        check_is_fitted(self)
        instances, heads = as_instances(X), self.stages_.identifier.heads
        return [
            {range(span.start, span.stop) for span in candidates(clause, heads)}
            for clause in clauses(instances, [NONE] * len(instances), self.stages_.relations)
        ]

    def score(self, X: Iterable[Any], y: Iterable[Sequence[Argument]]) -> float:
        """Measure the labelled F1 on exact spans.

        Parameters
        ----------
        X : iterable of Instance
            The predicates.
        y : iterable of list of Argument
            Their arguments.

        Returns
        -------
        float
            The F1, from 0 to 1. `evaluate_roles` gives more detail.
        """
        instances = as_instances(X)
        predicted, gold = role_spans(self.predict(instances)), role_spans(self.gold(instances, y))
        return 2 * len(gold & predicted) / max(len(gold) + len(predicted), 1)

    def use_encoder(self, name: str) -> Self:
        """Load the model's encoder from another place.

        Parameters
        ----------
        name : str
            The encoder's new name or folder. An encoder with other weights is refused.

        Returns
        -------
        self
            The labeller.
        """
        check_is_fitted(self)
        self.stages_ = self.stages_.with_encoder(name)
        if self.classifier_ and self.classifier_.encoding_:
            self.classifier_.use_encoder(name)
        self.encoder = self._fitted_params["encoder"] = name
        return self

    def _to_archive(self) -> Archive:
        params: dict[str, Any] = self._fitted_params | {"keep_sentences": self.keep_sentences}
        header = {
            "settings": parts.store_settings(params, _STORED_APART),
            "lexicon": params["lexicon"] and params["lexicon"]._asdict(),
            "thematic": params["mapping"] and params["mapping"]._asdict(),
        }
        stages, stored = store_stages(self.stages_), {}
        # The classifier has the same kernel, so its copy of the word vectors serves both.
        if self.classifier_:
            stored["verbs"] = self.classifier_._to_archive()
        else:
            stored["kernel"] = self._store_kernels()
        return Archive(header | stages.header, stages.arrays).with_parts(stored)

    @classmethod
    def _from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        model = cls(**parts.restore_settings(archive, cls, _STORED_APART))
        model.classifier_ = key = None
        if "verbs" in archive.header:
            model.classifier_ = verbs = VerbClassifier._from_archive(archive.part("verbs"), n_jobs)
            model.kernel, model.vectors, model.kernel_ = verbs.kernel, verbs.vectors, verbs.kernel_
            key = verbs.label_key_
        else:
            model._restore_kernels(archive, n_jobs)
        thematic = archive.optional_record("thematic", Thematic)
        model.lexicon, model.mapping = archive.optional_record("lexicon", RoleLexicon), thematic
        model.senses_, model.stages_ = (
            Senses(key, thematic),
            restore_stages(archive, model.kernel_),
        )
        model._fitted_params = model.get_params(deep=False)
        return model


def _needs_units(instances: Sequence[Instance]) -> bool:
    """Tell whether the data has predicates other than verbs, beyond a tagger's mistakes."""
    others = sum(not lexical_unit(each).endswith(".v") for each in instances)
    return others > _MISTAGGED_VERBS * len(instances)


def _warn(message: str) -> None:
    warnings.warn(message, VerbkernWarning, stacklevel=3)


def _checked(instances: Sequence[Instance], y: Iterable[Any]) -> list[Sequence[Argument]]:
    """Return `y` as a list, after checking that it has valid arguments for each predicate."""
    if len(arguments := list(y)) != len(instances):
        raise VerbkernError(f"got {len(instances)} predicates, but {len(arguments)} lists")
    for instance, found in zip(instances, arguments, strict=True):
        if not isinstance(found, list | tuple) or not all(isinstance(a, Argument) for a in found):
            raise VerbkernError(
                "y needs a list of Arguments for each predicate; see read_arguments"
            )
        _check_spans(instance, [piece for each in found for piece in each.pieces])
    return arguments


def _check_spans(instance: Instance, spans: Iterable[range]) -> None:
    for span in spans:
        if not 0 <= span.start < span.stop <= len(instance.sentence.forms):
            raise VerbkernError(f"{instance.sentence.origin}: {span} lies outside the sentence")


def _translated(
    thematic: Thematic | None, instances: Sequence[Instance], arguments: list[Sequence[Argument]]
) -> list[Sequence[Argument]]:
    """Turn frame elements into thematic roles, if there is a mapping."""
    if thematic is None:
        return arguments
    return list(map(thematic.translate, labels_of(instances, FRAME), arguments))
