"""Fragments and explanations of a fitted `TreeClassifier`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from verbkern.errors import VerbkernError, check_choice
from verbkern.explain import margins
from verbkern.explain.explanation import Explanation, Neighbour
from verbkern.explain.fragments import WeightedTrees
from verbkern.kernels.base import Kernel
from verbkern.kernels.combined import KernelSum, Part
from verbkern.kernels.tree import TreeKernel
from verbkern.svm.support import SupportSet
from verbkern.syntax.adapters import EMPTY_TREE


def terms(kernel: Kernel) -> list[Part]:
    """Return the terms of a sum, through any nested sums. Any other kernel is one term."""
    if not isinstance(kernel, KernelSum):
        return [Part(None, kernel)]
    return [
        inner._replace(view=view or inner.view, weight=weight * inner.weight)
        for view, part, weight in kernel._checked_parts()
        for inner in (terms(part) if view is None else [Part(view, part)])
    ]


def tree_term(kernel: Kernel, view: str | None) -> Part | None:
    """Return the tree kernel on a view or, with no view, the first tree kernel of the sum."""
    trees = [part for part in terms(kernel) if isinstance(part.kernel, TreeKernel)]
    if view is not None:
        check_choice("the view", view, [part.view for part in trees if part.view] or ["None"])
    return next((part for part in trees if view in (None, part.view)), None)


def weighted_trees(support: SupportSet, part: Part, signs: Mapping[str, int]) -> WeightedTrees:
    """Express one term's part of some margins, each with its sign, as a sum over support trees."""
    used, weights = support.combined(signs)
    if not used:
        raise VerbkernError("the model has no support examples to explain it by")
    trees = [_view(support.examples[number], part) for number in used]
    return WeightedTrees(part.kernel, trees, weights * part.weight, [""] * len(used))


def _view(example: Any, part: Part) -> Any:
    return example if part.view is None else example[part.view]


def with_parts(
    found: Explanation, support: SupportSet, example: Any, name: str, sign: int, view: str | None
) -> Explanation:
    """Divide the margin of the function `name`, times `sign`, among one tree's nodes."""
    main, function = tree_term(support.kernel, view), support.functions[name]
    tree = main.kernel._as_tree(_view(example, main)) if main else EMPTY_TREE
    contributions, other, fragments = [0.0] * tree.size, defaultdict[str, float](float), []
    for part in terms(support.kernel):
        source, own = weighted_trees(support, part, {name: sign}), _view(example, part)
        is_shown = main is not None and part.view == main.view and tree != EMPTY_TREE
        if not (values := margins.node_values(source, own, tree) if is_shown else []):
            other[f"the {part.view} view" if part.view else "the whole"] += margins.whole_value(
                source, own
            )
            continue
        for node, value in values:
            if node is None:
                other["structure"] += value
            else:
                contributions[node] += value
        fragments += margins.top_fragments(source, tree, "")
    similarities = support.kernel_values(name, example)
    neighbours = []
    for place in margins.nearest(similarities) if main else ():
        near = _view(support.examples[function.support[place]], main or Part(None, support.kernel))
        in_class = bool(sign * function.dual_coef[place] > 0)
        label = found.explained if in_class else None
        neighbours.append(Neighbour(str(near), float(similarities[place]), in_class, label))
    return replace(
        found,
        tree=tree,
        bias=sign * function.intercept,
        contributions=contributions,
        other={key: value for key, value in other.items() if np.any(value)},
        fragments=sorted(fragments, key=lambda fragment: -fragment.weight),
        neighbours=neighbours,
    )
