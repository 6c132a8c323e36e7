"""The kernels straight from their definitions, enumerating every pair of child subsequences."""

import math
from functools import cache
from itertools import combinations

import numpy as np


def nodes(tree):
    yield tree
    for child in tree.children:
        yield from nodes(child)


def type_and_name(label):
    for kind in ("LEX", "POS", "SYNT"):
        if label.startswith(kind + "##"):
            return kind, label[len(kind) + 2 :]
    return ("LEX" if "::" in label else "SYNT"), label


def similarity(u, v, vectors, threshold):
    (kind, a), (other_kind, b) = type_and_name(u.label), type_and_name(v.label)
    if (kind, a) == (other_kind, b):
        return 1.0
    if not kind == other_kind == "LEX" or a.startswith("TARGET-") != b.startswith("TARGET-"):
        return 0.0
    if a.partition("::")[2] != b.partition("::")[2]:
        return 0.0
    x, y = (
        vectors.get(w, vectors.get(w.split("::")[0]))
        for w in (a.removeprefix("TARGET-"), b.removeprefix("TARGET-"))
    )
    if x is None or y is None:
        return 0.0
    cosine = x @ y / np.linalg.norm(x) / np.linalg.norm(y)
    return 0.0 if threshold is not None and cosine < threshold else cosine


def production(node):
    return [type_and_name(each.label) for each in (node, *node.children)]


def kernel(
    a, b, kind, lam=0.4, mu=0.4, leaf_weight=1.0, vectors=None, threshold=None,
    count_leaves=False, printed_form=False,
):  # fmt: skip
    def by_production(u, v):
        if not u.children or production(u) != production(v):
            return 0.0
        pairs = zip(u.children, v.children, strict=True)
        if kind == "sst":
            return lam * math.prod(1 + by_production(x, y) for x, y in pairs)
        return lam * math.prod(
            by_production(x, y) if x.children or y.children else 1 for x, y in pairs
        )

    @cache
    def by_subsequences(u, v):
        left, right = u.children, v.children
        sigma = similarity(u, v, vectors if kind == "sptk" else {}, threshold)
        sigma *= math.sqrt(leaf_weight) ** ((not left) + (not right))
        if printed_form and not left and not right:
            return mu * lam * sigma
        total = lam * lam
        for length in range(1, (5 if kind == "sk" else len(left)) + 1 if sigma else 0):
            for ours in combinations(range(len(left)), length):
                for theirs in combinations(range(len(right)), length):
                    spans = ours[-1] - ours[0] + theirs[-1] - theirs[0] + 2
                    pairs = zip(ours, theirs, strict=True)
                    matched = math.prod(by_subsequences(left[i], right[j]) for i, j in pairs)
                    total += lam ** (spans if printed_form else spans - 2 * length) * matched
        return sigma * mu * total

    delta = by_production if kind in ("st", "sst") else by_subsequences
    total = sum(delta(u, v) for u in nodes(a) for v in nodes(b))
    if kind == "sst" and count_leaves:
        leaves = [[production(n) for n in nodes(tree) if not n.children] for tree in (a, b)]
        total += lam * sum(x == y for x in leaves[0] for y in leaves[1])
    return total


def gram(rows, columns, kind, **settings):
    return np.array([[kernel(a, b, kind, **settings) for b in columns] for a in rows])
