"""The verb classifier, as a scikit-learn estimator."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from verbkern import defaults, progress
from verbkern.display.html import styled, table
from verbkern.errors import VerbkernError, check_choice
from verbkern.explain.explanation import Explanation
from verbkern.explain.fragments import Fragments
from verbkern.explain.word_classes import WordClasses
from verbkern.formats.files import PathLike
from verbkern.formats.targets import lexical_unit
from verbkern.kernels.combined import KernelProduct, KernelSum
from verbkern.kernels.kinds import tree_for_kernel
from verbkern.kernels.tree import TreeKernel
from verbkern.lexicons.lexicon import Lexicon, PublishedLexicon, for_labels, read_lexicon
from verbkern.runtime import gc_paused, one_blas_thread
from verbkern.storage import parts
from verbkern.storage.archive import Archive, Count, require
from verbkern.svm.calibration import Calibration, Margins, calibrate, winner
from verbkern.svm.solvers import check_positive
from verbkern.svm.support import SupportSet, restore_functions, store_functions
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.classes import Spellings
from verbkern.syntax.conversion import in_scheme_of
from verbkern.syntax.labels import NONE
from verbkern.syntax.representation import Representation
from verbkern.syntax.sentence import Instance
from verbkern.vectors.contexts import Encoding, caching_on_disk
from verbkern.vectors.word_vectors import WordVectors
from verbkern.verbs import explaining
from verbkern.verbs.base import SmoothedModel
from verbkern.verbs.data import Dataset, Split, labelled, splits
from verbkern.verbs.entries import Entries, training_keys
from verbkern.verbs.inventory import Basis, Inventory
from verbkern.verbs.training import NONE_RULES, Trainer, accuracy
from verbkern.verbs.unseen import UnseenRanker, UnseenSettings
from verbkern.verbs.views import (
    VERB,
    Built,
    ContextSize,
    Example,
    Views,
    argument_kernel,
    kernel_terms,
    whole_kernel,
)

_INSTANCES_AT_ONCE = 20_000
# These parameters are not plain values, so a model file stores them apart from the other settings.
_STORED_APART = ("kernel", "vectors", "lexicon")


class Decision(NamedTuple):
    """A verb's class, with the evidence for it. `VerbClassifier.classify` returns these.

    Parameters
    ----------
    label : str
        The class, or ``"none"`` if the verb is unknown.
    basis : Basis
        What the answer rests on, such as ``"svm"`` or ``"only-candidate"``.
    margins : dict of str to float
        Each candidate's margin. It is empty if the verb has fewer than two candidates.
    probabilities : dict of str to float
        Each candidate's probability. What they leave of 1 is the chance that none is right.
    """

    label: str
    basis: Basis
    margins: Mapping[str, float]
    probabilities: Mapping[str, float]

    @property
    def confidence(self) -> float:
        """The probability of `label`."""
        return self.probabilities[self.label]


class TrainingSet(NamedTuple):
    """The training problems and the kernel's examples, which `fit` and `tune` both start from."""

    trainer: Trainer
    views: Views
    examples: list[Example]  # one for each instance in `trainer.needed`
    tree_share: float
    lexicon: dict[str, list[str]] | None


class VerbClassifier(ClassifierMixin, SmoothedModel):
    """Label a verb in its sentence with one of the classes that the verb can have.

    A verb's candidates are the classes that the lexicon or the training data gives it. Each class
    has an SVM over tree kernels, and the candidate with the largest margin wins. This extends the
    model of Croce, Moschitti, Basili and Palmer (2012).

    Parameters
    ----------
    kernel : TreeKernel, optional
        The kernel on trees, which is used with all its own settings. The default is SPTK with
        ``mu=0.7`` and ``leaf_weight=0.3``; ``set_params(kernel__lam=...)`` changes one setting.
    tree : {"lct", "grct", "loct", "clct", "cgrct", "ct"}, default="lct"
        The kind of tree that stands for a verb; see `build_trees`.
    vectors : WordVectors, str or path-like, optional
        The word vectors for SPTK, or anything that `load_vectors` takes. By default LSA is
        learned from the training sentences.
    lexicon : str, path-like or mapping, optional
        A VerbNet or FrameNet folder, a file for `read_lexicon`, or each lemma's classes. It adds
        candidates to those of the training data.
    paper : bool, default=False
        Use the model of section 5.1 of the 2012 paper, which has one tree. By default the verb's
        arguments, nearby words and topic are compared too. Kernels other than SPTK always use
        the paper's model.
    encoder : str, optional
        The name or folder of a frozen Hugging Face encoder, or "default" for RoBERTa-base.
    tree_share : float, optional
        The trees' weight beside an encoder, from 0 to 1. By default it is chosen on held-out data.
    units : bool, default=False
        Take candidates from lexical units, such as ``order.n``, and not from lemmas. Targets may
        then have any part of speech.
    C : float, default=10.0
        The trade-off between the margin and training errors. A larger C fits the data closer.
    balanced : bool, default=True
        Weigh each class's positive examples by its ratio of negatives to positives.
    none_rule : {"class", "margin", "attested"}, default="class"
        With "class", the label ``none`` is trained like any other. "margin" is the paper's rule,
        which answers ``none`` when all margins are negative. "attested" keeps that rule for the
        verbs that have the label ``none`` in training.
    prune : bool, default=True
        Keep only the part of the tree that is near the verb.
    depth : int, default=2
        The levels that are kept under the verb.
    ancestors : int, default=1
        The levels that are kept above the verb.
    lean : bool, optional
        Also drop the verb's siblings, punctuation and determiners. By default that is done,
        except in the paper's model.
    nystrom : int, optional
        Train a class with more examples than this from that many landmarks.
    keep_sentences : bool, default=False
        Store the support examples' sentences when the model is saved or pickled, so that the
        loaded model can quote them. Anyone who has the file can then read them.
    seed : int, default=0
        Picks the held-out sentences that calibrate the probabilities, and any landmarks.

    Attributes
    ----------
    classes_ : ndarray
        The classes of the training data and the lexicon, sorted: the columns of `predict_proba`.
    kernel_ : TreeKernel
        The kernel on trees, with its word vectors.
    inventory_ : Inventory
        Each verb's candidates, with their counts in the training data.
    entries_ : Entries
        Finds an instance's entry in the inventory, which may have several words.
    views_ : Views
        Turns an instance into the trees and vectors that are compared.
    support_ : SupportSet
        The kernel over those views, the support examples, and each class's decision function.
    sentences_ : list of str or None
        The support examples' sentences, if the model has them.
    unseen_ : UnseenRanker or None
        Ranks the classes of a verb that only the lexicon knows.
    calibration_ : Calibration
        Turns margins into probabilities.
    label_key_ : str
        The MISC key of the training labels, such as "VerbNet".
    label_codes_ : dict of str to int or None
        Each class's number, if the labels were numbers.
    units_ : bool
        Whether candidates come from lexical units.
    needs_lemmas_ : bool
        Whether the training data had lemmas, which the input then needs too.
    relations_ : frozenset of str or None
        The relations of the training parses. spaCy's are converted if these are universal.

    Examples
    --------
    >>> from verbkern import sample
    >>> model = vk.VerbClassifier().fit(*vk.read_instances(sample.TRAIN, "VerbNet"))
    >>> X, y = vk.read_instances(sample.TEST, "VerbNet")
    >>> model.predict(X[:1]).tolist()
    ['58.3']
    """

    ARCHIVE_KIND = "verb-classifier"

    def __init__(
        self,
        kernel: TreeKernel | None = None,
        tree: str = "lct",
        *,
        vectors: WordVectors | PathLike | None = None,
        lexicon: Lexicon | PathLike | None = None,
        paper: bool = False,
        encoder: str | None = None,
        tree_share: float | None = None,
        units: bool = False,
        C: float = defaults.C,
        balanced: bool = True,
        none_rule: str = "class",
        prune: bool = True,
        depth: int = 2,
        ancestors: int = 1,
        lean: bool | None = None,
        nystrom: int | None = None,
        keep_sentences: bool = False,
        seed: int = 0,
    ) -> None:
        self.kernel = kernel
        self.tree = tree
        self.vectors = vectors
        self.lexicon = lexicon
        self.paper = paper
        self.encoder = encoder
        self.tree_share = tree_share
        self.units = units
        self.C = C
        self.balanced = balanced
        self.none_rule = none_rule
        self.prune = prune
        self.depth = depth
        self.ancestors = ancestors
        self.lean = lean
        self.nystrom = nystrom
        self.keep_sentences = keep_sentences
        self.seed = seed

    def fit(
        self, X: Iterable[Any], y: Iterable[Any], sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train on the instances that have a label. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : iterable of Instance
            The verbs, as `read_instances` gives them. A spaCy token also counts as one.
        y : iterable of str or int
            Each verb's class. None or a pandas gap leaves the verb out.
        sample_weight : array-like, optional
            Multiplies C for each instance. A weight of 0 leaves the instance out.

        Returns
        -------
        self
            The fitted classifier.
        """
        data = labelled(X, y, sample_weight)
        self._check_params()
        return self._fit(data, self._kernel_with_vectors(data.instances))

    def _check_params(self) -> None:
        check_choice("the rule for none", self.none_rule, NONE_RULES)
        check_positive("C", self.C)
        share = self.tree_share
        if share is not None and not (isinstance(share, Real) and 0 <= float(share) <= 1):
            raise VerbkernError(f"the trees' share must be from 0 to 1, not {share!r}")
        if share is not None and not self.encoder:
            raise VerbkernError("tree_share is only for a model with an encoder")
        Representation(self.tree, self.prune, self.depth, self.ancestors)

    def _fit(self, data: Dataset, kernel: TreeKernel, calibrated: bool = True) -> Self:
        """Train with a kernel that already has its vectors."""
        data, codes = data.with_names()
        folds: list[Split] = []
        # With too few sentences to hold any out, the calibration keeps its defaults.
        with suppress(VerbkernError):
            # Calibration holds out three of ten folds in turn. A model that lacks only a tenth of
            # the data has margins much like those of the final one.
            folds = splits(data.instances, 10, self.seed)[:3] if calibrated else []
        trainer, views, examples, share, lexicon = self._training_set(data, kernel, folds, codes)

        def solve(share: float, final: bool) -> Any:
            indexed = whole_kernel(kernel, views, share).index(examples)
            return trainer.solve(indexed, [self.C], self.balanced, kernel.n_jobs, final)

        if views.encoding and self.tree_share is None and folds:
            shares = progress.track(defaults.TREE_SHARES, "Weighing the trees", 3)
            share = max(shares, key=lambda share: accuracy(solve(share, False)[0][0]))
        (answers,), functions = solve(share, True)
        used, functions = SupportSet.renumber(functions)
        whole = whole_kernel(kernel, views, share)
        chosen = [examples[number] for number in trainer.needed.searchsorted(used)]
        support = [
            {VERB: example[VERB], **kept}
            for example, kept in zip(chosen, whole.snapshot(chosen), strict=True)
        ]
        unseen = views.context and UnseenRanker.fitted(
            argument_kernel(kernel), trainer.inventory, data.instances, data.labels
        )
        calibration, sentences = calibrate(answers), [each.sentence for each in data.instances]

        # Nothing below can fail, so a model is never left half fitted.
        self.kernel_, self.views_, self.inventory_ = kernel, views, trainer.inventory
        self.support_, self.unseen_ = SupportSet(whole, support, functions), unseen or None
        self.sentences_: list[str] | None = [str(data.instances[number]) for number in used]
        self._sentence_labels: list[str] | None = data.labels[used].tolist()
        self.calibration_, self.units_, self.label_codes_ = calibration, bool(self.units), codes
        self.entries_ = Entries(self.inventory_.counts, self.units_)
        self.label_key_ = data.instances[0].key or "Class"
        self.needs_lemmas_ = all(sentence.has_lemmas() for sentence in sentences)
        self.relations_: frozenset[str] | None = frozenset().union(
            *(s.relations for s in sentences)
        )
        self._fitted_params = self._params_with(kernel) | {"lexicon": lexicon}
        return self

    @caching_on_disk()
    def _training_set(
        self,
        data: Dataset,
        kernel: TreeKernel,
        folds: Sequence[Split],
        codes: Mapping[str, int] | None = None,
    ) -> TrainingSet:
        """Set up each class's binary problem, and build the examples that those problems need."""
        needs_names = self.lexicon or self.none_rule != "class"
        if needs_names and codes and all(name == str(code) for name, code in codes.items()):
            raise VerbkernError("a lexicon and the rule for none need class names, not numbers")
        lexicon = self._lexicon(data)
        verbs, listed = training_keys(
            data.instances, list(data.labels), lexicon or {}, bool(self.units)
        )
        gather = partial(Inventory.gather, lexicon=listed, always_none=self.none_rule == "margin")
        is_extended = kernel._definition().is_smoothed and not self.paper
        # Training on the verbs that have only one class triples the work, and adds under 0.05
        # points of accuracy to the extended model (the default, which has more views than the
        # paper's).
        ambiguous_only = bool(self.encoder) or is_extended
        settings = self.none_rule, ambiguous_only, self.nystrom, self.seed
        trainer = Trainer(verbs, data.labels, data.weights, gather, folds, *settings)

        tree = tree_for_kernel(self.tree, kernel.kind)
        lean = is_extended if self.lean is None else self.lean
        representation = Representation(
            tree, bool(self.prune), self.depth, self.ancestors, bool(lean)
        )
        views = Views(representation, ContextSize() if is_extended else None, kernel.vectors)
        needed, share = data.take(trainer.needed), 1.0
        if self.encoder and needed.instances:
            views = replace(views, encoding=Encoding.fitted(self.encoder, needed.instances))
            share = defaults.TREE_SHARES[1] if self.tree_share is None else self.tree_share
        elif is_extended and needed.instances:
            views = views.with_topics(needed.instances, needed.weights)
            share = 1 - defaults.TOPIC_SHARE
        with progress.task("Building trees"):
            examples = views.examples(needed.instances, [verbs[n] for n in trainer.needed])
        return TrainingSet(trainer, views, examples, share, lexicon)

    def _lexicon(self, data: Dataset) -> dict[str, list[str]] | None:
        """Read the lexicon, and return each verb's classes as the training labels spell them."""
        if not (lexicon := self.lexicon):
            return None
        if isinstance(lexicon, str | os.PathLike):
            lexicon = read_lexicon(lexicon, self.units)
        if isinstance(lexicon, PublishedLexicon):
            lexicon.check_labels(label for label in data.labels if label != NONE)
        seen = defaultdict(set)
        for instance, label in zip(data.instances, data.labels, strict=True):
            seen[lexical_unit(instance) if self.units else instance.lemma].add(label)
        return for_labels(lexicon, seen)

    @property
    def classes_(self) -> np.ndarray:
        """The columns of `predict_proba`."""
        check_is_fitted(self)
        if self.label_codes_:
            return np.array(sorted(self.label_codes_.values()))
        return np.array(sorted(self.inventory_.class_counts), dtype=object)

    @property
    def encoding_(self) -> Encoding | None:
        """The encoder that the model was fitted with, if any."""
        check_is_fitted(self)
        return self.views_.encoding

    def verbs(self, X: Iterable[Any]) -> list[str]:
        """Name what gives each instance its candidates.

        Parameters
        ----------
        X : iterable
            What `classify` takes.

        Returns
        -------
        list of str
            Each instance's lemma, or a multiword entry such as ``give_up`` if its words are there.
            In a model of `units` these end in their part of speech.
        """
        check_is_fitted(self)
        return list(map(self.entries_.key, as_instances(X)))

    def _entry(self, instance: Instance, label: str) -> tuple[str, tuple[int, ...]]:
        """Return the lemma and the tokens of the entry that has given an instance its label."""
        entries, alone = self.entries_, (instance.lemma, (instance.target,))
        if not entries.multiword(instance):
            return alone
        name = (key := entries.key(instance)).replace(" ", "_")
        if "_" not in name or not (found := entries.match(instance, key)):
            return alone
        is_listed = label in (self._fitted_params["lexicon"] or {}).get(name, ())
        is_literal = label in self.inventory_.candidates(entries.plain(instance))
        is_own = not found.is_doubtful if label == NONE else is_listed or not is_literal
        return (entries.split(name)[0], found.tokens) if is_own else alone

    def classify(self, X: Iterable[Any]) -> list[Decision]:
        """Decide each verb's class, and say what the decision rests on.

        Parameters
        ----------
        X : iterable
            Instances or spaCy tokens. A sentence or a spaCy document stands for all its verbs.

        Returns
        -------
        list of Decision
            Each verb's class, with its candidates' margins and probabilities.
        """
        instances = as_instances(X)
        margins = self._margins(instances, verbs := self.verbs(instances))
        return [self._decide(verb, margins.get(number)) for number, verb in enumerate(verbs)]

    @gc_paused()
    @one_blas_thread()
    def _margins(
        self, instances: Sequence[Instance], verbs: Sequence[str], built: Built | None = None
    ) -> dict[int, Margins]:
        """Return the margins of the instances whose verbs are ambiguous, by their positions."""
        inventory = self.inventory_
        for sentence in (each.sentence for each in instances if self.needs_lemmas_):
            if not sentence.has_lemmas():
                cause = "it has no lemmas, which the model needs; fill LEMMA, or run a lemmatizer"
                raise VerbkernError(f"{sentence.origin}: {cause}")
        ambiguous = [n for n, verb in enumerate(verbs) if inventory.is_ambiguous(verb)]
        new = [n for n in ambiguous if self._is_ranked_as_unseen(verbs[n])]
        trained, margins = sorted(set(ambiguous) - set(new)), dict[int, Margins]()
        with progress.task("Classifying", len(ambiguous)) as advance, progress.listening(None):
            for numbers, find in (
                (trained, partial(self._svm_margins, built=built)),
                (new, self._unseen_margins),
            ):
                for first in range(0, len(numbers), _INSTANCES_AT_ONCE):
                    batch = numbers[first : first + _INSTANCES_AT_ONCE]
                    chosen = [self._in_own_scheme(instances[n]) for n in batch]
                    margins.update(zip(batch, find(chosen, [verbs[n] for n in batch]), strict=True))
                    advance(len(batch))
        return margins

    def _in_own_scheme(self, instance: Instance) -> Instance:
        """Convert an instance's dependency relations to the scheme of the training parses."""
        if self.relations_ is None:
            return instance
        sentence = in_scheme_of(instance.sentence, self.relations_)
        return instance if sentence is instance.sentence else replace(instance, sentence=sentence)

    def _is_ranked_as_unseen(self, verb: str) -> bool:
        return self.unseen_ is not None and self.inventory_.basis(verb) == Basis.UNSEEN_VERB

    def _svm_margins(
        self, instances: Sequence[Instance], verbs: Sequence[str], built: Built | None
    ) -> list[Margins]:
        examples = self.views_.examples(instances, verbs, built)
        return self.support_.margins(examples, self.inventory_.compatible(verbs))

    def _unseen_margins(self, instances: Sequence[Instance], verbs: Sequence[str]) -> list[Margins]:
        """Score the candidates of verbs that have no training examples, on the SVMs' scale."""
        assert self.unseen_
        # The scores are log-odds already, so this cancels the calibration's scaling.
        scale = self.calibration_.inverse_temperature
        found = self.unseen_.scores(self.inventory_, instances, verbs)
        return [{name: sum(score) / scale for name, score in each.items()} for each in found]

    def _decide(self, verb: str, margins: Margins | None) -> Decision:
        """Choose a verb's class. `margins` is None if it has fewer than two candidates."""
        basis, calibration = self.inventory_.basis(verb), self.calibration_
        label = winner(margins or {}, self.inventory_.candidates(verb))
        if margins:
            return Decision(label, basis, margins, calibration.probabilities(margins, label))
        if basis == Basis.ONLY_CANDIDATE:
            return Decision(label, basis, {}, {label: calibration.only_candidate_accuracy})
        return Decision(label, basis, {}, {label: calibration.unknown_verb_accuracy})

    def predict(self, X: Iterable[Any], min_confidence: float = 0.0) -> np.ndarray:
        """Give each verb its class.

        Parameters
        ----------
        X : iterable
            What `classify` takes.
        min_confidence : float, default=0.0
            Answer None where the class is less probable than this.

        Returns
        -------
        ndarray of shape (instances,)
            The classes. An unknown verb gets ``"none"``, or None if the labels were numbers.
        """
        found = [d.label if d.confidence >= min_confidence else None for d in self.classify(X)]
        if self.label_codes_:
            return np.array([self.label_codes_.get(name or "") for name in found])
        return np.array(found, dtype=object)

    def predict_proba(self, X: Iterable[Any]) -> np.ndarray:
        """Estimate each class's probability for each verb.

        Parameters
        ----------
        X : iterable
            What `classify` takes.

        Returns
        -------
        ndarray of shape (instances, n_classes)
            Rows that sum to 1. The chance that no candidate is right is spread over the rest.
        """
        decisions, codes = self.classify(X), self.label_codes_
        names = sorted(codes, key=codes.__getitem__) if codes else self.classes_
        column = {name: place for place, name in enumerate(names)}
        matrix = np.empty((len(decisions), len(column)))
        for row, decision in zip(matrix, decisions, strict=True):
            known = {column[n]: p for n, p in decision.probabilities.items() if n in column}
            row[:] = (1 - sum(known.values())) / max(len(column) - len(known), 1)
            row[list(known)] = list(known.values())
        matrix = matrix.clip(np.finfo(float).tiny)
        return matrix / matrix.sum(axis=1, keepdims=True)

    def score(
        self, X: Iterable[Any], y: Iterable[Any], sample_weight: ArrayLike | None = None
    ) -> float:
        """Measure the accuracy on the instances that have a label.

        Parameters
        ----------
        X : iterable
            What `classify` takes.
        y : iterable of str or int
            Each verb's class, or None.
        sample_weight : array-like, optional
            The weight of each instance.

        Returns
        -------
        float
            The share of right answers, from 0 to 1.
        """
        instances, labels, weights = labelled(X, y, sample_weight)
        answers = [decision.label for decision in self.classify(instances)]
        return float(np.average(self._class_names(labels) == answers, weights=weights))

    def _class_names(self, labels: Iterable[Any]) -> np.ndarray:
        """Convert labels to the model's class names, from numbers or other spellings."""
        names = {code: name for name, code in (self.label_codes_ or {}).items()}
        spellings = Spellings(self.inventory_.class_counts)
        found = [names.get(label) or spellings.known(str(label)) for label in labels]
        return np.array(found, dtype=object)

    def fragments(
        self,
        name: str,
        versus: str | None = None,
        verb: str | None = None,
        *,
        view: str | None = None,
        **options: Any,
    ) -> Fragments:
        """Find the tree fragments that weigh most for a class, and against it.

        Parameters
        ----------
        name : str
            The class. A VerbNet class may be given by number or by name.
        versus : str, optional
            Another class, whose weights are subtracted.
        verb : str, optional
            Keep only the fragments that occur in this verb's sentences.
        view : {"tree", "arguments", "window"}, optional
            Which of the model's trees to search. The default is "tree".
        **options : dict
            ``count=20`` fragments on each side; ``words=False`` to merge those that differ only
            in their words; ``rank="frequency"`` for the paper's ranking; ``min_nodes=1`` and
            ``max_nodes=12``; ``with_target=True`` for those that hold the verb.

        Returns
        -------
        Fragments
            The fragments of each side, the heaviest first.
        """
        return self._explainer().fragments(name, versus, verb, view, **options)

    def explain(self, x: Any, name: str | None = None) -> Explanation:
        """Take one verb's margin apart, into what each word and each fragment adds.

        Parameters
        ----------
        x : Instance
            The verb. A spaCy token, or a sentence with one verb, also serves.
        name : str, optional
            The class whose margin is explained. The default is the predicted one.

        Returns
        -------
        Explanation
            The parts of the margin. It prints as tables, and draws itself in Jupyter.
        """
        if len(instances := as_instances(x)) != 1:
            cause = f"explain takes one instance, but this holds {len(instances)}"
            raise VerbkernError(f"{cause}; see find_verbs")
        (decision,), (verb,) = self.classify(instances), self.verbs(instances)
        instance = self._in_own_scheme(instances[0])
        return self._explainer().explain(instance, verb, *decision[:3], name)

    def word_classes(self, verb: str, slot: str) -> WordClasses:
        """Find the groups of similar words that pull one slot of a verb toward each class.

        Parameters
        ----------
        verb : str
            The verb's lemma.
        slot : str
            A dependency relation, such as "dobj".

        Returns
        -------
        WordClasses
            The groups, with how far each moves the margin. The kernel must be SPTK.
        """
        return self._explainer().word_classes(verb, slot)

    def _explainer(self) -> explaining.Explainer:
        check_is_fitted(self)
        state = self.views_, self.inventory_, self.support_, self.sentences_, self._sentence_labels
        return explaining.Explainer(*state, self.unseen_, self.calibration_.inverse_temperature)

    def use_encoder(self, name: str) -> Self:
        """Load the model's encoder from another place.

        Parameters
        ----------
        name : str
            The encoder's new name or folder. An encoder with other weights is refused.

        Returns
        -------
        self
            The classifier.
        """
        if self.encoding_ is None:
            raise VerbkernError("this model was fitted with no encoder")
        self.views_ = replace(self.views_, encoding=self.encoding_.moved_to(name))
        self.encoder = self._fitted_params["encoder"] = name
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "sentences_" in state and not self.keep_sentences:
            state["sentences_"] = None
        return state

    def _to_archive(self) -> Archive:
        views, encoding = self.views_, parts.store_encoding(self.views_.encoding)
        params = self._fitted_params | {"keep_sentences": self.keep_sentences}
        header = {
            "settings": parts.store_settings(params, _STORED_APART),
            "lexicon": params["lexicon"],
            "candidates": self.inventory_.counts,
            "sentences": self.sentences_ if self.keep_sentences else None,
            "label_key": self.label_key_,
            "label_codes": self.label_codes_,
            "units": self.units_,
            "needs_lemmas": self.needs_lemmas_,
            "relations": self.relations_ and sorted(self.relations_),
            "representation": asdict(views.representation),
            "context": views.context and views.context._asdict(),
            "unseen": self.unseen_ and self.unseen_.settings._asdict(),
            "calibration": self.calibration_._asdict(),
            **encoding.header,
        }
        header |= {"sentence_labels": self._sentence_labels} if self.keep_sentences else {}
        arrays = dict(encoding.arrays)
        if views.usual_topic is not None:
            arrays["usual_topic"] = views.usual_topic
        prototypes = self.unseen_.prototypes if self.unseen_ else None
        stored = {
            "kernel": self._store_kernels(
                whole=self.support_.kernel, prototypes=prototypes.kernel if prototypes else None
            ),
            "examples": parts.store_examples(self.support_.examples),
            "machines": store_functions(self.support_.functions),
        }
        if prototypes:
            stored["prototypes"] = parts.store_trees(prototypes.examples)
            stored["prototype_machines"] = store_functions(prototypes.functions)
        return Archive(header, arrays).with_parts(stored)

    @classmethod
    def _from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        lexicon = archive.value("lexicon", dict[str, list[str]] | None)
        model = cls(lexicon=lexicon, **parts.restore_settings(archive, cls, _STORED_APART))
        whole, by_arguments = model._restore_kernels(archive, n_jobs, "whole", "prototypes")
        model._fitted_params = model.get_params(deep=False)
        model.views_ = views = _restore_views(archive, model.kernel_._used_vectors())
        model.inventory_ = Inventory(archive.value("candidates", dict[str, dict[str, Count]]))
        model.calibration_ = archive.record("calibration", Calibration)
        model.label_key_ = archive.value("label_key", str)
        model.label_codes_ = archive.value("label_codes", dict[str, int] | None)
        model.units_, model.needs_lemmas_ = (
            archive.value(n, bool) for n in ("units", "needs_lemmas")
        )
        model.entries_ = Entries(model.inventory_.counts, model.units_)
        model.relations_ = archive.value("relations", frozenset[str] | None)
        model.sentences_ = archive.value("sentences", list[str] | None)

        has_labels = "sentence_labels" in archive.header
        labels = archive.value("sentence_labels", list[str] | None) if has_labels else None
        model._sentence_labels, examples = labels, parts.restore_examples(archive.part("examples"))
        require(len(labels or examples) == len(examples), "it lacks its sentences' classes")
        functions = restore_functions(archive.part("machines"), len(examples))
        require(isinstance(whole, KernelSum | KernelProduct), "it lacks its kernel")
        require((used := {VERB, *whole.views()}) <= views.names(), "it has odd views")
        require(all(used <= each.keys() for each in examples[:1]), "it lacks some views")
        require(len(model.sentences_ or examples) == len(examples), "it lacks support sentences")
        require(set(model.inventory_.contested()) == set(functions), "it lacks some classes' SVMs")
        model.support_, model.unseen_ = SupportSet(whole, examples, functions), None
        if views.context:
            trees = parts.restore_trees(archive.part("prototypes"))
            means = restore_functions(archive.part("prototype_machines"), len(trees))
            require(set(means) == set(model.inventory_.of_unseen_verbs()), "it lacks prototypes")
            require(getattr(by_arguments, "vectors", None), "its prototypes lack word vectors")
            settings = archive.record("unseen", UnseenSettings)
            model.unseen_ = UnseenRanker(SupportSet(by_arguments, trees, means), settings)
        return model

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not hasattr(self, "support_"):
            return super()._repr_mimebundle_(**options)
        inventory, (terms, _) = self.inventory_, kernel_terms(self.support_.kernel)
        facts = {
            "label key": self.label_key_,
            "kernel": f"{self.kernel_.kind} on {self.views_.representation.tree}",
            "views": ", ".join(f"{part.view} ({part.weight:.2f})" for part in terms),
            "classes": f"{len(inventory.class_counts):,}",
            "verbs": f"{len(inventory.counts):,}",
            "ambiguous verbs": f"{sum(map(inventory.is_ambiguous, inventory.counts)):,}",
            "training instances": f"{inventory.class_counts.total():,}",
            "support examples": f"{len(self.support_.examples):,}",
        }
        page = styled(table(("VerbClassifier", ""), facts.items()))
        return {"text/plain": repr(self), "text/html": page}


def _restore_views(archive: Archive, vectors: WordVectors | None) -> Views:
    context = archive.optional_record("context", ContextSize)
    topic = archive.array("usual_topic", np.float32) if "usual_topic" in archive.arrays else None
    has_room = context and vectors and topic is not None and topic.shape == vectors.matrix.shape[1:]
    require(topic is None or has_room, "its topic does not fit its word vectors")
    representation = archive.record("representation", Representation)
    return Views(representation, context, vectors, parts.restore_encoding(archive), topic)
