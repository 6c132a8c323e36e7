"""Fragments, explanations and word classes of a fitted verb classifier."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from verbkern.errors import VerbkernError, check_choice, nearest
from verbkern.explain.attribution import node_contributions
from verbkern.explain.explanation import Explanation, Neighbour
from verbkern.explain.fragments import (
    Fragment,
    Fragments,
    Weighted,
    fired_fragments,
    heaviest_fragments,
)
from verbkern.explain.word_classes import WordClasses, word_classes
from verbkern.kernels.combined import Part
from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning.fitted import Fitted, verbs_of
from verbkern.learning.inventory import Basis
from verbkern.learning.views import ARGUMENTS, CONTEXTUAL, TREE, VERB, WINDOW
from verbkern.syntax import labels
from verbkern.syntax.sentence import NO_HEAD, Instance
from verbkern.syntax.sequences import kept_words
from verbkern.syntax.tree import Tree

_FIRED, _NEIGHBOURS = 4, 5


def _known_verb(fitted: Fitted, verb: str) -> str:
    if (lemma := labels.normal_lemma(verb)) not in fitted.inventory.counts:
        raise VerbkernError(
            f"the model has no verb {verb!r}{nearest(verb, fitted.inventory.counts)}"
        )
    return lemma


def _tree_part(fitted: Fitted, view: str) -> Part:
    parts = {
        part.view: part for part in fitted.views.parts() if part.view in (TREE, ARGUMENTS, WINDOW)
    }
    if not parts:
        raise VerbkernError("this model gives its trees no weight, so it has no fragments")
    check_choice("the view", view, list(map(str, parts)))
    return parts[view]


def _function(
    fitted: Fitted, part: Part, signs: dict[str, int], verb: str | None
) -> tuple[Weighted, np.ndarray]:
    """Return one view's share of a signed sum of margins, and which of its trees have the verb."""
    total = np.zeros(len(fitted.sentences))
    for name, sign in signs.items():
        machine = fitted.support.machines[name]
        total[machine.support] += sign * machine.weights
    used = np.flatnonzero(total).tolist()
    examples = [fitted.support.examples[number] for number in used]
    own = np.array([verb in (None, each[VERB]) for each in examples], bool)
    weights = total[used] * part.weight * np.where(own, 1, fitted.views.other_verb)
    assert isinstance(part.kernel, TreeKernel) and part.view
    trees = [each[part.view] for each in examples]
    return Weighted(part.kernel, trees, weights, [fitted.sentences[number] for number in used]), own


def fragments(
    fitted: Fitted,
    name: str,
    versus: str | None,
    verb: str | None,
    view: str | None,
    **options: Any,
) -> Fragments:
    signs = {fitted.inventory.known_class(name): 1}
    if versus is not None:
        signs[fitted.inventory.known_class(versus)] = -1
    trained = {each: sign for each, sign in signs.items() if each in fitted.support.machines}
    verb = verb and _known_verb(fitted, verb)
    source, own = _function(fitted, _tree_part(fitted, view or TREE), trained, verb)
    if not own.any():
        which = f"sentence of {verb!r}" if verb else "other class"
        raise VerbkernError(
            f"in training no {which} was told apart from {name}, so there are no fragments"
        )
    return Fragments(name, versus, *heaviest_fragments(source, own, **options))


def explain(fitted: Fitted, instance: Instance, name: str | None) -> Explanation:
    (decision,), (verb,) = fitted.classify([instance]), verbs_of([instance], fitted.units)
    aligned, margins = fitted.views.aligned(instance), decision.margins
    if name is not None and fitted.inventory.known_class(name) not in fitted.inventory.candidates(
        verb
    ):
        raise VerbkernError(
            f"{verb!r} can be {', '.join(fitted.inventory.candidates(verb))}, but not {name}"
        )
    name = name or decision.label
    head = instance, decision.label, decision.basis, margins, name, aligned[TREE][0]
    margin, contributions = margins.get(name, math.inf), [0.0] * len(instance.sentence.forms)
    if not math.isfinite(margin):
        return Explanation(*head)
    if fitted.prototypes and decision.basis == Basis.UNSEEN_VERB:
        return Explanation(
            *head, margin, 0.0, contributions, {"likeness to the class's other verbs": margin}
        )

    machine, other = fitted.support.machines[name], defaultdict[str, float](float)
    fired: list[Fragment] = []
    neighbours: list[Neighbour] = []
    if len(machine.support):
        (example,) = fitted.views.examples([instance], [verb])
        for part in fitted.views.parts():
            if part.view not in (*aligned, CONTEXTUAL):
                continue
            source, _ = _function(fitted, part, {name: 1}, verb)
            tree, tokens = aligned.get(part.view, aligned[TREE])
            if source.kernel.kind in ("sk", "bow") and part.view != CONTEXTUAL:
                tokens = [NO_HEAD, *(tokens[node] for node in kept_words(tree, source.kernel.kind))]
            for token, value in zip(
                tokens, node_contributions(source, example[part.view]).tolist(), strict=True
            ):
                if token == NO_HEAD:
                    other["structure"] += value
                else:
                    contributions[token] += value
            if part.view in (TREE, ARGUMENTS) and not source.kernel.printed_form:
                fired += fired_fragments(source, tree, str(instance), _FIRED, min_nodes=2)
        values = fitted.support.kernel_values(name, example)
        neighbours = [
            Neighbour(
                fitted.sentences[machine.support[n]],
                float(values[n]),
                bool(machine.weights[n] > 0),
            )
            for n in np.argsort(-values, kind="stable")[:_NEIGHBOURS]
        ]
    if fitted.views.encoding or fitted.views.enriched:  # the one view that is no tree has the rest
        other["the target in context" if fitted.views.encoding else "the topic"] = (
            margin - machine.bias - sum(contributions) - sum(other.values())
        )
    parts = {key: value for key, value in other.items() if value}
    return Explanation(
        *head,
        margin,
        machine.bias,
        contributions,
        parts,
        sorted(fired, key=lambda f: -f.weight),
        neighbours,
    )


def slot_classes(fitted: Fitted, verb: str, slot: str) -> WordClasses:
    verb, part = _known_verb(fitted, verb), _tree_part(fitted, TREE)
    if fitted.views.tree_kernel.kind != "sptk":
        raise VerbkernError("word classes need a model with the kernel sptk")
    counts, machines = fitted.inventory.candidates(verb), fitted.support.machines
    names = [
        name
        for name, count in counts.items()
        if count and name in machines and len(machines[name].support)
    ]
    if not names:
        raise VerbkernError(f"{verb!r} has no examples of rival classes")
    functions = {name: _function(fitted, part, {name: 1}, verb)[0] for name in names}
    vocabulary = Counter(
        label for each in functions.values() for tree in each.trees for label in tree.labels
    )

    def margins(trees: list[Tree]) -> dict[str, np.ndarray]:
        return {
            name: np.einsum("s,st->t", f.weights, f.kernel(f.trees, trees))
            for name, f in functions.items()
        }

    trees = [each[TREE] for each in fitted.support.examples if each[VERB] == verb]
    assert fitted.views.tree_kernel.vectors is not None
    return word_classes(verb, slot, trees, vocabulary, fitted.views.tree_kernel.vectors, margins)
