"""Fragments, explanations and word classes of a fitted verb classifier."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from verbkern.errors import VerbkernError, check_choice, nearest
from verbkern.explain import margins as parts_of
from verbkern.explain.explanation import Explanation, Neighbour
from verbkern.explain.fragments import (
    Fragment,
    Fragments,
    WeightedTrees,
    heaviest_fragments,
)
from verbkern.explain.word_classes import WordClasses, word_classes
from verbkern.kernels.combined import Part
from verbkern.svm.support import SupportSet
from verbkern.syntax import labels
from verbkern.syntax.sentence import NO_HEAD, Instance
from verbkern.syntax.tree import Tree
from verbkern.verbs.inventory import Basis, Inventory
from verbkern.verbs.unseen import UnseenRanker
from verbkern.verbs.views import ARGUMENTS, TARGET, TOPIC, TREE, VERB, WINDOW, Views, kernel_terms

_VECTOR_VIEWS = {TOPIC: "the topic", TARGET: "the target in context"}


@dataclass(frozen=True)
class Explainer:
    """Does the work of `VerbClassifier.fragments`, `explain` and `word_classes`.

    Its fields are the classifier's fitted attributes, which `VerbClassifier` documents.
    """

    views: Views
    inventory: Inventory
    support: SupportSet
    sentences: Sequence[str] | None
    sentence_labels: Sequence[str] | None
    unseen: UnseenRanker | None
    inverse_temperature: float

    def fragments(
        self, name: str, versus: str | None, verb: str | None, view: str | None, **options: Any
    ) -> Fragments:
        signs = {(name := self.inventory.known_class(name)): 1}
        if versus is not None:
            signs[versus := self.inventory.known_class(versus)] = -1
        trained = {each: sign for each, sign in signs.items() if each in self.support.functions}
        verb = verb and self._known_verb(verb)
        source, own = self._function(self._tree_part(view or TREE), trained, verb)
        if not own.any():
            which = f"sentence of {verb!r}" if verb else "other class"
            cause = f"in training no {which} was told apart from {name}"
            raise VerbkernError(f"{cause}, so there are no fragments")
        return Fragments(name, versus, *heaviest_fragments(source, own, **options))

    def explain(
        self,
        instance: Instance,
        verb: str,
        label: str,
        basis: Basis,
        margins: Mapping[str, float],
        name: str | None,
    ) -> Explanation:
        candidates = self.inventory.candidates(verb)
        if name is not None and (name := self.inventory.known_class(name)) not in candidates:
            raise VerbkernError(f"{verb!r} can be {', '.join(candidates)}, but not {name}")
        name, tree = name or label, self.views.representation.build(instance)
        found = Explanation(instance, label, basis, margins, name, tree)
        if not math.isfinite(margin := margins.get(name, math.inf)):
            return found
        found = replace(found, margin=margin, contributions=[0.0] * len(instance.sentence.forms))
        if self.unseen and basis == Basis.UNSEEN_VERB:
            context, members = self.unseen.scores(self.inventory, [instance], [verb])[0][name]
            parts = {"the class's sentences": context, "the class's other verbs": members}
            return replace(found, other={k: v / self.inverse_temperature for k, v in parts.items()})
        found = replace(found, bias=self.support.functions[name].intercept)
        has_support = len(self.support.functions[name].support)
        return self._with_parts(found, instance, verb) if has_support else found

    def _with_parts(self, found: Explanation, instance: Instance, verb: str) -> Explanation:
        """Split an SVM's margin among the views, and each tree's part among the tokens."""
        name, contributions = found.explained, list(found.contributions)
        (example,), aligned = self.views.examples([instance], [verb]), self.views.aligned(instance)
        other, fragments = defaultdict[str, float](float), list[Fragment]()
        for part in kernel_terms(self.support.kernel)[0]:
            view, (source, _) = str(part.view), self._function(part, {name: 1}, verb)
            tree, tokens = aligned.get(view, aligned[TREE])
            if not (values := parts_of.node_values(source, example[view], tree)):
                title = _VECTOR_VIEWS.get(view, f"the {view} view, too large to divide")
                other[title] = parts_of.whole_value(source, example[view])
                continue
            for node, value in values:
                if node is None or tokens[node] == NO_HEAD:
                    other["structure"] += value
                else:
                    contributions[tokens[node]] += value
            if view in (TREE, ARGUMENTS):
                fragments += parts_of.top_fragments(source, tree, str(instance))
        return replace(
            found,
            contributions=contributions,
            other={key: value for key, value in other.items() if value},
            fragments=sorted(fragments, key=lambda fragment: -fragment.weight),
            neighbours=self._neighbours(name, example),
        )

    def _neighbours(self, name: str, example: Mapping[str, Any]) -> list[Neighbour]:
        """Return the sentences of the class's support examples that are most like `example`."""
        if not self.sentences:
            return []
        values, function = self.support.kernel_values(name, example), self.support.functions[name]
        return [
            Neighbour(
                self.sentences[function.support[n]],
                float(values[n]),
                bool(function.dual_coef[n] > 0),
                self._class_of(function.support[n]),
            )
            for n in parts_of.nearest(values)
        ]

    def _class_of(self, example: int) -> str | None:
        """Return a support example's class: as stored, or else the one that it speaks for."""
        if self.sentence_labels:
            return self.sentence_labels[example]
        functions = self.support.functions.items()
        return next((n for n, f in functions if example in f.support[f.dual_coef > 0]), None)

    def word_classes(self, verb: str, slot: str) -> WordClasses:
        verb, part = self._known_verb(verb), self._tree_part(TREE)
        if (vectors := part.kernel._used_vectors()) is None:
            raise VerbkernError("word classes need a model with the kernel sptk")
        trained = {name for name, each in self.support.functions.items() if len(each.support)}
        names = [
            n for n, count in self.inventory.candidates(verb).items() if count and n in trained
        ]
        if not names:
            raise VerbkernError(f"{verb!r} has no examples of rival classes")
        functions = {name: self._function(part, {name: 1}, verb)[0] for name in names}
        vocabulary = Counter(
            label for each in functions.values() for tree in each.trees for label in tree.labels
        )

        def margins(trees: list[Tree]) -> dict[str, np.ndarray]:
            return {name: f.weights @ f.kernel(f.trees, trees) for name, f in functions.items()}

        trees = [each[TREE] for each in self.support.examples if each[VERB] == verb]
        return word_classes(verb, slot, trees, vocabulary, vectors, margins)

    def _known_verb(self, verb: str) -> str:
        lemma = labels.normal_lemma(verb)
        lemma += ".v" * (f"{lemma}.v" in self.inventory.counts)  # as a model of units spells it
        if lemma not in self.inventory.counts:
            hint = nearest(verb, self.inventory.counts)
            raise VerbkernError(f"the model has no verb {verb!r}{hint}")
        return lemma

    def _tree_part(self, view: str) -> Part:
        """Return the term of the model's kernel that compares the trees of this view."""
        terms, _ = kernel_terms(self.support.kernel)
        parts = {str(part.view): part for part in terms if part.view in (TREE, ARGUMENTS, WINDOW)}
        if not parts:
            raise VerbkernError("this model gives its trees no weight, so it has no fragments")
        check_choice("the view", view, parts)
        return parts[view]

    def _function(
        self, part: Part, signs: Mapping[str, int], verb: str | None
    ) -> tuple[WeightedTrees, np.ndarray]:
        """Express one view's part of a margin as a weighted sum over support trees.

        `signs` gives each class 1 to add its margin, or -1 to subtract it. The second result marks
        the support examples of `verb`, or all of them if `verb` is None.
        """
        used, total = self.support.combined(signs)
        examples = [self.support.examples[number] for number in used]
        own = np.array([verb in (None, each[VERB]) for each in examples], bool)
        weights = total * part.weight * np.where(own, 1, kernel_terms(self.support.kernel)[1])
        sentences = [self.sentences[number] if self.sentences else "" for number in used]
        return WeightedTrees(
            part.kernel, [each[part.view] for each in examples], weights, sentences
        ), own
