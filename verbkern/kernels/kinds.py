"""The definition of each kind of tree kernel. To add a kind, add it to `KINDS`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from verbkern.errors import check_choice
from verbkern.kernels.engine.recurrence import Rule
from verbkern.syntax import labels
from verbkern.syntax.tree import Tree

# The paper's sequence kernel counts subsequences of up to 5 words, among 10 on each side.
_SEQUENCE_LENGTH, _SEQUENCE_WINDOW = 5, 10
# Rounding can put the cosine of a word with itself just under 1.
_HIGHEST_THRESHOLD = 1 - 1e-5


class KernelKind(NamedTuple):
    """What sets one kind of `TreeKernel` apart from the others."""

    # The parameters of `TreeKernel` that it uses. The commands refuse the others.
    parameters: tuple[str, ...]
    # Returns the engine's constants. It is called with those parameters, except `vectors`.
    rule: Callable[..., Rule]
    # What a fragment is made of, for `explain`: any nodes, whole productions, or a whole subtree.
    # Only the rules of PTK, SST and ST can be divided so. Give any other rule None.
    fragments: Literal["nodes", "productions", "subtree"] | None = None
    # If set, the kernel compares only these nodes of a tree, in a row under a dummy root.
    words: Callable[[Tree], Sequence[int]] | None = None

    @property
    def is_smoothed(self) -> bool:
        """Whether similar words match, by the cosine of their vectors."""
        return "vectors" in self.parameters

    @property
    def is_flat(self) -> bool:
        """Whether it compares a sentence's words, and ignores its parse."""
        return self.words is not None


def _product_rule(scale: float, **constants: Any) -> Rule:
    """Return a rule in which Δ of two equal productions is `scale` times a product."""
    unused: dict[str, Any] = {
        "gap_decay": 0.0,
        "max_length": 0,
        "leaf_with_inner": 0.0,
        "threshold": -math.inf,
    }
    return Rule(multiplies=True, scale=float(scale), unit=1.0, **(unused | constants))


def subtree_rule(lam: float) -> Rule:
    """ST: Δ = λ·∏Δ(children), where equal leaves give a factor of 1."""
    return _product_rule(
        lam, constant=0.0, leaf_with_leaf=1.0, leaves_count=False, leaves_nest=True
    )


def subset_tree_rule(lam: float, count_leaves: bool) -> Rule:
    """SST: Δ = λ·∏(1 + Δ(children))."""
    leaves = {"leaf_with_leaf": float(lam), "leaves_count": bool(count_leaves)}
    return _product_rule(lam, constant=1.0, leaves_nest=False, **leaves)


def bag_of_words_rule() -> Rule:
    """BOW: only equal leaves count."""
    return _product_rule(0, constant=0.0, leaf_with_leaf=1.0, leaves_count=True, leaves_nest=False)


def partial_tree_rule(
    lam: float,
    mu: float,
    leaf_weight: float,
    printed_form: bool,
    threshold: float | None = None,
    max_length: int = 0,
) -> Rule:
    """PTK, SPTK and SK: Equation 2, as the authors' programs compute it or as it is printed.

    The printed form charges λ² more for each matched child. Carrying that factor in every Δ, and
    dividing it out of the total, leaves the recurrence as it is.
    """
    lam, mu = float(lam), float(mu)
    unit = lam * lam if printed_form else 1.0
    return Rule(
        multiplies=False,
        scale=unit * mu,
        constant=lam * lam,
        gap_decay=lam,
        max_length=max_length,
        leaf_with_leaf=unit * mu * (lam if printed_form else lam * lam) * float(leaf_weight),
        leaf_with_inner=unit * mu * lam * lam * math.sqrt(leaf_weight),
        leaves_count=True,
        leaves_nest=True,
        threshold=-math.inf if threshold is None else min(float(threshold), _HIGHEST_THRESHOLD),
        unit=unit,
    )


def _words(tree: Tree) -> list[int]:
    return labels.word_nodes(tree.labels, tree.arities)


def subsequence_rule(lam: float, max_length: int) -> Rule:
    """KeLP's sequence kernel: Δ of two dummy roots, with λ² for each pair of matched items."""
    plain = partial_tree_rule(lam, 1.0, 1.0, False, max_length=int(max_length))
    return plain._replace(constant=0.0, leaf_with_inner=0.0, leaves_count=False)


def _items(tree: Tree) -> Sequence[int]:
    """Return all the children of a dummy root, whatever their types, or else the tree's words."""
    return range(1, tree.size) if tree.label in labels.DUMMY_ROOTS else _words(tree)


def _words_near_target(tree: Tree) -> list[int]:
    """Return the words within a window around the target, or all words if there is no target."""
    for place, node in enumerate(words := _words(tree)):
        if labels.is_target(tree.labels[node]):
            return words[max(place - _SEQUENCE_WINDOW, 0) : place + _SEQUENCE_WINDOW + 1]
    return words


def _distinct_words(tree: Tree) -> list[int]:
    """Return one node for each distinct word."""
    distinct = {labels.typed(tree.labels[node]): node for node in _words(tree)}
    return [distinct[word] for word in sorted(distinct)]  # so that a model keeps no word order


_PARTIAL = "lam", "mu", "leaf_weight", "printed_form"
_sequence_rule = partial(partial_tree_rule, max_length=_SEQUENCE_LENGTH)

KINDS = {
    "st": KernelKind(("lam",), subtree_rule, "subtree"),
    "sst": KernelKind(("lam", "count_leaves"), subset_tree_rule, "productions"),
    "ptk": KernelKind(_PARTIAL, partial_tree_rule, "nodes"),
    "sptk": KernelKind((*_PARTIAL, "vectors", "threshold"), partial_tree_rule, "nodes"),
    "sk": KernelKind(_PARTIAL, _sequence_rule, "nodes", _words_near_target),
    "bow": KernelKind((), bag_of_words_rule, "productions", _distinct_words),
}


# `SequenceKernel` has parameters of its own, so this is not among the kinds of `TreeKernel`.
SEQUENCE = KernelKind(("lam", "max_length"), subsequence_rule, None, _items)


def kind_named(name: str) -> KernelKind:
    """Return a kind of kernel, or refuse its name."""
    if not isinstance(name, str) or name not in KINDS:
        check_choice("the kernel", name, KINDS)
    return KINDS[name]


def tree_for_kernel(tree: str, kind: str) -> str:
    """Return the representation to build: a flat kernel reads the words, whatever was asked for."""
    return "words" if kind_named(kind).is_flat else tree
