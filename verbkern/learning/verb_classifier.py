"""The verb classifier, as a scikit-learn estimator."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from verbkern import progress
from verbkern.errors import VerbkernError, check_choice
from verbkern.explain.explanation import Explanation
from verbkern.explain.fragments import Fragments
from verbkern.explain.word_classes import WordClasses
from verbkern.formats.files import PathLike
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning import classifier_file, defaults, insight, stored_parts, unseen
from verbkern.learning.archive import Archive, write_archive
from verbkern.learning.calibration import calibrate
from verbkern.learning.encoding import Encoding
from verbkern.learning.fitted import Decision, Fitted, verbs_of
from verbkern.learning.held_out import Trainer, accuracy
from verbkern.learning.inventory import Inventory
from verbkern.learning.one_against_all import NONE_RULES
from verbkern.learning.splits import Split, splits
from verbkern.learning.support import SupportSet
from verbkern.learning.views import Example, Views
from verbkern.lexical.lsa import learn_lsa
from verbkern.lexical.vectors import WordVectors
from verbkern.markup import styled, table
from verbkern.resources.lexicon import Lexicon, PublishedLexicon, read_lexicon
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.labels import NONE
from verbkern.syntax.representation import Representation, tree_for_kernel
from verbkern.syntax.sentence import Instance

_TREE_SHARES = (0.1, 0.3, 0.6)


class VerbClassifier(ClassifierMixin, BaseEstimator):
    """Labels a verb in its sentence with one of the classes that the verb is compatible with.

    Parameters
    ----------
    kernel : by default SPTK. Without vectors, SPTK gets LSA vectors from the training text.
    tree, prune, depth, ancestors, lean : the tree that stands for a verb; see `Representation`.
        The tree is lean by default, except in the paper's model.
    lexicon : a path, or a mapping from lemma to classes. It adds to what the training data shows.
    paper : use section 5.1's model, with one tree. Every kernel but SPTK does so anyway.
    encoder : the name or folder of a frozen Hugging Face encoder, or "default".
    tree_share : the trees' weight beside an encoder; by default chosen on held-out data.
    units : take candidates from lexical units, such as `order.n`, for any part of speech.
    C : the SVMs' trade-off between margin and training errors.
    balanced : weigh each class's positive examples by its ratio of negatives to positives.
    none_rule : "class" trains `none` like any class; "margin" is the paper's rule, which answers
        `none` when all margins are negative.
    nystrom : a class with more examples than this is trained from that many landmarks.
    seed : picks the held-out sentences that calibrate the probabilities, and any landmarks.
    """

    ARCHIVE_KIND = "verb-classifier"

    def __init__(
        self,
        kernel: TreeKernel | None = None,
        tree: str = "lct",
        *,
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
        seed: int = 0,
    ) -> None:
        self.kernel = kernel
        self.tree = tree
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
        self.seed = seed

    def fit(self, X: Iterable[Any], y: Iterable[str | None]) -> Self:
        """Train on the instances that have a label."""
        instances, labels = labelled(X, y)
        parts: list[Split] = []
        with suppress(VerbkernError):  # a few sentences cannot spare any
            # Models that lack only a tenth of the data are nearly as sure as the final one.
            parts = splits(instances, 10, self.seed)[:3]
        trainer, views, examples = self.prepare(instances, labels, parts)
        kernel = views.tree_kernel

        def solve(views: Views, final: bool) -> Any:
            return trainer.solve(
                views.kernel().index(examples), [self.C], self.balanced, kernel.n_jobs, final
            )

        def held_out_accuracy(share: float) -> float:
            (answers,), _ = solve(replace(views, tree_share=share), False)
            return accuracy(answers)

        if views.encoding and self.tree_share is None and parts:
            shares = progress.track(_TREE_SHARES, "Weighing the trees", len(_TREE_SHARES))
            views = replace(views, tree_share=max(shares, key=held_out_accuracy))
        (answers,), machines = solve(views, True)
        used, machines = SupportSet.renumber(machines)
        support = [examples[number] for number in trainer.needed.searchsorted(used)]
        prototypes = None
        if views.enriched:
            prototypes = unseen.prototypes(
                views.argument_kernel(), trainer.inventory, instances, labels
            )
        self.fitted_ = Fitted(
            views,
            trainer.inventory,
            SupportSet(views.kernel(), support, machines),
            [str(instances[number]) for number in used],
            prototypes,
            calibrate(answers),
            self.units,
            instances[0].key or "Class",
            all(each.sentence.has_lemmas() for each in instances),
        )
        return self

    def prepare(
        self, instances: Sequence[Instance], labels: np.ndarray, parts: Sequence[Split]
    ) -> tuple[Trainer, Views, list[Example]]:
        """Return the problems to solve, and the examples of the instances that they need."""
        lexicon = self.lexicon or {}
        if isinstance(lexicon, str | os.PathLike):
            lexicon = read_lexicon(lexicon, self.units)
        if isinstance(lexicon, PublishedLexicon):
            lexicon.check_labels(label for label in labels if label != NONE)
        kernel, verbs = self.prepared_kernel(instances), verbs_of(instances, self.units)
        gather = partial(Inventory.gather, lexicon=lexicon, always_none=self.none_rule == "margin")
        # Verbs with one class triple the work, and add under 0.05 points to the enriched model.
        ambiguous_only = bool(self.encoder) or self._is_enriched(kernel)
        trainer = Trainer(
            verbs, labels, gather, parts, self.none_rule, ambiguous_only, self.nystrom, self.seed
        )
        needed = [instances[number] for number in trainer.needed]
        views = Views(kernel, self._representation(kernel), self._is_enriched(kernel))
        if self.encoder and needed:
            share = _TREE_SHARES[1] if self.tree_share is None else self.tree_share
            views = replace(views, encoding=Encoding.fitted(self.encoder, needed), tree_share=share)
        elif views.enriched and needed:
            views = views.with_topics(needed)
        with progress.task("Building trees"):
            return (
                trainer,
                views,
                views.examples(needed, [verbs[number] for number in trainer.needed]),
            )

    def prepared_kernel(self, instances: Sequence[Instance]) -> TreeKernel:
        """Check the settings, and return a copy of the kernel that has any vectors it needs."""
        check_choice("the rule for none", self.none_rule, NONE_RULES)
        if not isinstance(self.C, Real) or not 0 < float(self.C) < math.inf:
            raise VerbkernError(f"C must be above 0, not {self.C!r}")
        if self.tree_share is not None and not 0 <= self.tree_share <= 1:
            raise VerbkernError(f"the trees' share must be from 0 to 1, not {self.tree_share!r}")
        if not isinstance(self.kernel, TreeKernel | None):
            raise VerbkernError(f"the kernel must be a TreeKernel, not {self.kernel!r}")
        kernel = clone(self.kernel or default_kernel())
        kernel.rule()
        self._representation(kernel)
        if kernel.kind == "sptk" and kernel.vectors is None:
            texts = {tuple(each.sentence.forms): each.sentence for each in instances}
            kernel.vectors = learn_lsa(texts.values(), seed=self.seed)
        return kernel

    def _representation(self, kernel: TreeKernel) -> Representation:
        return Representation(
            tree_for_kernel(self.tree, kernel.kind),
            self.prune,
            self.depth,
            self.ancestors,
            self._is_enriched(kernel) if self.lean is None else self.lean,
        )

    def _is_enriched(self, kernel: TreeKernel) -> bool:
        return kernel.kind == "sptk" and not self.paper

    @property
    def _fitted(self) -> Fitted:
        check_is_fitted(self)
        return self.fitted_

    @property
    def kernel_(self) -> TreeKernel:
        return self._fitted.views.tree_kernel

    @property
    def inventory_(self) -> Inventory:
        return self._fitted.inventory

    @property
    def label_key_(self) -> str:
        return self._fitted.label_key

    @property
    def classes_(self) -> np.ndarray:
        """The classes of the data and the lexicon, and `none`, which an unknown verb gets."""
        return np.array(sorted({*self.inventory_.class_counts, NONE}), dtype=object)

    def verbs(self, X: Iterable[Any]) -> list[str]:
        """Return the lemma, or the lexical unit, that gives each instance its candidates."""
        return verbs_of(as_instances(X), self.units)

    def classify(self, X: Iterable[Any]) -> list[Decision]:
        """Return each instance's class, with its basis, margins and probabilities.

        A sentence or a spaCy document stands for all its verbs, and a spaCy token for itself.
        """
        return self._fitted.classify(as_instances(X))

    def predict(self, X: Iterable[Any], min_confidence: float = 0.0) -> np.ndarray:
        """Return the classes, or None where the confidence is under `min_confidence`."""
        decisions = self.classify(X)
        return np.array(
            [d.label if d.confidence >= min_confidence else None for d in decisions], dtype=object
        )

    def predict_proba(self, X: Iterable[Any]) -> np.ndarray:
        """Return probabilities of shape (instances, `classes_`), whose rows sum to 1.

        The chance that no candidate is right is spread over the other classes.
        """
        decisions, column = self.classify(X), {name: n for n, name in enumerate(self.classes_)}
        matrix = np.empty((len(decisions), len(column)))
        for row, (_, _, _, known) in zip(matrix, decisions, strict=True):
            row[:] = (1 - sum(known.values())) / max(len(column) - len(known), 1)
            row[[column[name] for name in known]] = list(known.values())
        return matrix.clip(0) / matrix.clip(0).sum(axis=1, keepdims=True)

    def score(
        self, X: Iterable[Any], y: Iterable[str | None], sample_weight: np.ndarray | None = None
    ) -> float:
        """Return the accuracy on the instances that have a label."""
        given = list(y)
        instances, labels = labelled(X, given)
        if sample_weight is not None:
            sample_weight = np.asarray(sample_weight)[[label is not None for label in given]]
        return float(np.average(self.predict(instances) == labels, weights=sample_weight))

    def fragments(
        self,
        name: str,
        versus: str | None = None,
        verb: str | None = None,
        *,
        view: str | None = None,
        **options: Any,
    ) -> Fragments:
        """Return the fragments that weigh most for a class, and against it or for `versus`.

        `verb` keeps those in that verb's sentences. `view` is "tree", "arguments" or "window".
        The options are count=20, words=True, rank="weight" or "frequency", min_nodes=1,
        max_nodes=12 and with_target=False.
        """
        return insight.fragments(self._fitted, name, versus, verb, view, **options)

    def explain(self, x: Any, name: str | None = None) -> Explanation:
        """Take apart one instance's margin for its own class, or for the class `name`."""
        if len(instances := as_instances(x)) != 1:
            raise VerbkernError(
                f"explain takes one instance, but this holds {len(instances)}; see find_verbs"
            )
        return insight.explain(self._fitted, instances[0], name)

    def word_classes(self, verb: str, slot: str) -> WordClasses:
        """Return the groups of similar words that pull a slot, such as dobj, toward each sense."""
        return insight.slot_classes(self._fitted, verb, slot)

    def use_encoder(self, name: str) -> Self:
        """Load the model's encoder from another name or folder. Other weights are refused."""
        views = self._fitted.views
        if views.encoding is None:
            raise VerbkernError("this model was fitted with no encoder")
        self.fitted_ = replace(
            self.fitted_, views=replace(views, encoding=views.encoding.moved_to(name))
        )
        return self

    def save(self, path: PathLike) -> None:
        """Write one file with everything that prediction needs, but an encoder's weights."""
        write_archive(path, self.ARCHIVE_KIND, self.to_archive())

    def to_archive(self) -> Archive:
        stored, settings = classifier_file.store(self._fitted), self.get_params(deep=False)
        del settings["kernel"], settings["lexicon"]
        settings["encoder"] = self.encoder and str(self.encoder)
        return Archive(stored.header | {"settings": settings}, stored.arrays)

    @classmethod
    def from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        kernel = stored_parts.restore_kernel(archive.part("kernel"), n_jobs)
        model = cls(kernel, lexicon=archive.header["candidates"], **archive.header["settings"])
        model.prepared_kernel([])
        shape = model._representation(kernel), model._is_enriched(kernel), model.units
        model.fitted_ = classifier_file.restore(archive, kernel, *shape)
        return model

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not hasattr(self, "fitted_"):
            return super()._repr_mimebundle_(**options)
        fitted, counts = self.fitted_, self.inventory_.counts
        facts = {
            "label key": fitted.label_key,
            "kernel": f"{self.kernel_.kind} on {self.tree}",
            "views": ", ".join(f"{part.view} ({part.weight:.2f})" for part in fitted.views.parts()),
            "classes": f"{len(self.inventory_.class_counts):,}",
            "verbs": f"{len(counts):,}",
            "ambiguous verbs": f"{sum(map(self.inventory_.is_ambiguous, counts)):,}",
            "training instances": f"{self.inventory_.class_counts.total():,}",
            "support examples": f"{len(fitted.sentences):,}",
        }
        return {
            "text/plain": repr(self),
            "text/html": styled(table(("VerbClassifier", ""), facts.items())),
        }


def default_kernel(vectors: WordVectors | None = None, n_jobs: int = -1) -> TreeKernel:
    return TreeKernel(
        "sptk", mu=defaults.MU, leaf_weight=defaults.LEAF_WEIGHT, vectors=vectors, n_jobs=n_jobs
    )


def labelled(X: Iterable[Any], y: Iterable[str | None]) -> tuple[list[Instance], np.ndarray]:
    """Return the instances that have a label, and those labels."""
    instances, labels = as_instances(X), list(y)
    if len(instances) != len(labels):
        raise VerbkernError(f"got {len(instances)} instances, but {len(labels)} labels")
    if wrong := [label for label in labels if not isinstance(label, str | None)]:
        raise VerbkernError(f"labels are class names, so strings, but got {wrong[0]!r}")
    kept = [number for number, label in enumerate(labels) if label is not None]
    if not kept:
        raise VerbkernError("no instance has a label")
    return [instances[n] for n in kept], np.array([str(labels[n]) for n in kept], dtype=object)
