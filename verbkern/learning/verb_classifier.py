"""The verb classifier of section 5.1, as a scikit-learn estimator."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from verbkern import progress
from verbkern.errors import VerbkernError, check_choice
from verbkern.formats.files import PathLike
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning import defaults, stored_parts
from verbkern.learning.archive import Archive, require, write_archive
from verbkern.learning.inventory import Inventory
from verbkern.learning.one_against_all import (
    NONE_RULES,
    Decision,
    decide,
    pose_problems,
    train_classes,
)
from verbkern.learning.support import SupportSet
from verbkern.lexical.lsa import learn_lsa
from verbkern.resources.lexicon import Lexicon, PublishedLexicon, read_lexicon
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.labels import NONE
from verbkern.syntax.representation import Representation, tree_for_kernel
from verbkern.syntax.sentence import Instance

_BATCH = 20_000


class VerbClassifier(ClassifierMixin, BaseEstimator):
    """Labels a verb in its sentence with one of the classes that the verb is compatible with.

    Parameters
    ----------
    kernel : by default SPTK. Without vectors, SPTK gets LSA vectors from the training text.
    tree, prune, depth, ancestors : the tree that stands for a verb; see `Representation`.
    lexicon : a path, or a mapping from lemma to classes. It adds to what the training data shows.
    C : the SVMs' trade-off between margin and training errors.
    balanced : weigh each class's positive examples by its ratio of negatives to positives.
    none_rule : "class" trains `none` like any class; "margin" is the paper's rule, which answers
        `none` when all margins are negative.
    """

    ARCHIVE_KIND = "verb-classifier"

    def __init__(
        self,
        kernel: TreeKernel | None = None,
        tree: str = "lct",
        *,
        lexicon: Lexicon | PathLike | None = None,
        C: float = defaults.C,
        balanced: bool = True,
        none_rule: str = "class",
        prune: bool = True,
        depth: int = 2,
        ancestors: int = 1,
    ) -> None:
        self.kernel = kernel
        self.tree = tree
        self.lexicon = lexicon
        self.C = C
        self.balanced = balanced
        self.none_rule = none_rule
        self.prune = prune
        self.depth = depth
        self.ancestors = ancestors

    def fit(self, X: Iterable[Instance], y: Iterable[str | None]) -> Self:
        """Train on the instances that have a label."""
        instances, labels = labelled(X, y)
        lexicon, kernel = self.checked_lexicon(labels), self.prepared_kernel(instances)
        verbs = [instance.lemma for instance in instances]
        inventory = self.inventory(verbs, labels, lexicon)
        problems, machines = pose_problems(inventory, verbs, labels, self.none_rule)

        # An instance that no SVM is trained on needs no tree.
        needed = np.unique(np.concatenate([[], *(p.examples for p in problems)])).astype(np.int64)
        problems = [p._replace(examples=needed.searchsorted(p.examples)) for p in problems]
        build = self.representation().build
        trees = [build(instances[n]) for n in progress.track(needed, "Building trees", len(needed))]
        if problems:
            indexed = kernel.index(trees)
            machines |= train_classes(indexed, problems, self.C, self.balanced, kernel.n_jobs)
        used, machines = SupportSet.renumber(machines)

        self.inventory_ = inventory
        self.support_ = SupportSet(kernel, [trees[number] for number in used], machines)
        self.support_sentences_ = [str(instances[number]) for number in needed[used]]
        self.label_key_ = instances[0].key or "Class"
        return self

    @property
    def kernel_(self) -> TreeKernel:
        return self.support_.kernel

    @property
    def classes_(self) -> np.ndarray:
        return np.array(sorted(self.inventory_.class_counts), dtype=object)

    def classify(self, X: Iterable[Instance]) -> list[Decision]:
        """Return each instance's class, with its basis and the candidates' margins.

        A sentence or a spaCy document stands for all its verbs, and a spaCy token for itself.
        """
        check_is_fitted(self)
        instances, inventory = as_instances(X), self.inventory_
        verbs, build = [instance.lemma for instance in instances], self.representation().build
        ambiguous = [number for number, verb in enumerate(verbs) if inventory.is_ambiguous(verb)]
        margins: dict[int, dict[str, float]] = {}
        with progress.task("Classifying", len(ambiguous)) as advance, progress.listening(None):
            for first in range(0, len(ambiguous), _BATCH):
                batch = ambiguous[first : first + _BATCH]
                wanted = inventory.compatible([verbs[number] for number in batch])
                found = self.support_.margins(
                    [build(instances[number]) for number in batch], wanted
                )
                margins.update(zip(batch, found, strict=True))
                advance(len(batch))
        return [
            decide(inventory, verb, margins.get(number, {})) for number, verb in enumerate(verbs)
        ]

    def predict(self, X: Iterable[Instance]) -> np.ndarray:
        return np.array([decision.label for decision in self.classify(X)], dtype=object)

    def score(
        self,
        X: Iterable[Instance],
        y: Iterable[str | None],
        sample_weight: np.ndarray | None = None,
    ) -> float:
        """Return the accuracy on the instances that have a label."""
        given = list(y)
        instances, labels = labelled(X, given)
        if sample_weight is not None:
            sample_weight = np.asarray(sample_weight)[[label is not None for label in given]]
        return float(np.average(self.predict(instances) == labels, weights=sample_weight))

    def representation(self) -> Representation:
        tree = tree_for_kernel(self.tree, self.kernel.kind) if self.kernel else self.tree
        return Representation(tree, self.prune, self.depth, self.ancestors)

    def checked_lexicon(self, labels: np.ndarray) -> Lexicon:
        lexicon = self.lexicon or {}
        if isinstance(lexicon, str | os.PathLike):
            lexicon = read_lexicon(lexicon)
        if isinstance(lexicon, PublishedLexicon):
            lexicon.check_labels(label for label in labels if label != NONE)
        return lexicon

    def inventory(self, verbs: Sequence[str], labels: np.ndarray, lexicon: Lexicon) -> Inventory:
        return Inventory.gather(verbs, labels, lexicon, always_none=self.none_rule == "margin")

    def prepared_kernel(self, instances: Sequence[Instance]) -> TreeKernel:
        """Check the settings, and return a copy of the kernel that has any vectors it needs."""
        check_choice("the rule for none", self.none_rule, NONE_RULES)
        if not isinstance(self.C, Real) or not 0 < float(self.C) < math.inf:
            raise VerbkernError(f"C must be above 0, not {self.C!r}")
        if not isinstance(self.kernel, TreeKernel | None):
            raise VerbkernError(f"the kernel must be a TreeKernel, not {self.kernel!r}")
        self.representation()
        default = TreeKernel("sptk", mu=defaults.MU, leaf_weight=defaults.LEAF_WEIGHT)
        kernel = clone(self.kernel or default)
        kernel.rule()
        if kernel.kind == "sptk" and kernel.vectors is None:
            texts = {tuple(each.sentence.forms): each.sentence for each in instances}
            kernel.vectors = learn_lsa(texts.values())
        return kernel

    def save(self, path: PathLike) -> None:
        """Write one file with everything that prediction needs. `load_model` reads it."""
        check_is_fitted(self)
        settings = self.get_params(deep=False)
        del settings["kernel"], settings["lexicon"]
        header = {
            "settings": settings,
            "label_key": self.label_key_,
            "candidates": self.inventory_.counts,
            "sentences": self.support_sentences_,
        }
        archive = stored_parts.join(
            Archive(header, {}),
            stored_parts.store_kernel(self.kernel_),
            stored_parts.store_trees(self.support_.trees),
            stored_parts.store_machines(self.support_.machines),
        )
        write_archive(path, self.ARCHIVE_KIND, archive)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        kernel, trees = stored_parts.restore_kernel(archive), stored_parts.restore_trees(archive)
        machines = stored_parts.restore_machines(archive, len(trees))
        candidates = archive.header["candidates"]
        model = cls(kernel, lexicon=candidates, **archive.header["settings"])
        model.prepared_kernel([])
        model.inventory_ = Inventory(candidates)
        model.support_ = SupportSet(kernel, trees, machines)
        model.support_sentences_ = archive.strings("sentences")
        model.label_key_ = archive.header["label_key"]
        require(isinstance(model.label_key_, str), "its label key is not text")
        require(len(model.support_sentences_) == len(trees), "it lacks support sentences")
        require(set(model.inventory_.contested()) == set(machines), "it lacks some classes' SVMs")
        return model


def labelled(X: Iterable[Instance], y: Iterable[str | None]) -> tuple[list[Instance], np.ndarray]:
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
