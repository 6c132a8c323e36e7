"""Each kernel as a `Rule`: the constants of its Δ."""

from __future__ import annotations

import math

from verbkern.kernels.recurrence import Rule

# The paper's sequence kernel counts subsequences of up to this many words.
_SEQUENCE_LENGTH = 5
# Rounding can put the cosine of a word with itself just under 1.
_HIGHEST_THRESHOLD = 1 - 1e-5


def product_rule(kind: str, lam: float, count_leaves: bool) -> Rule:
    """ST, SST, and the bag of words, in which only equal leaves count."""
    return Rule(
        multiplies=True,
        scale=0.0 if kind == "bow" else lam,
        constant=1.0 if kind == "sst" else 0.0,
        gap_decay=0.0,
        max_length=0,
        leaf_with_leaf=lam if kind == "sst" else 1.0,
        leaf_with_inner=0.0,
        leaves_count=kind == "bow" or (kind == "sst" and count_leaves),
        leaves_nest=kind == "st",
        threshold=-math.inf,
        unit=1.0,
    )


def subsequence_rule(
    kind: str, lam: float, mu: float, leaf_weight: float, threshold: float | None, printed: bool
) -> Rule:
    """PTK, SPTK and SK, as the authors' programs compute them or as Equation 2 is printed.

    The printed form charges λ² more for each matched child. Carrying that factor in every Δ, and
    dividing it out of the total, leaves the recurrence as it is.
    """
    unit = lam * lam if printed else 1.0
    return Rule(
        multiplies=False,
        scale=unit * mu,
        constant=lam * lam,
        gap_decay=lam,
        max_length=_SEQUENCE_LENGTH if kind == "sk" else 0,
        leaf_with_leaf=unit * mu * (lam if printed else lam * lam) * leaf_weight,
        leaf_with_inner=unit * mu * lam * lam * math.sqrt(leaf_weight),
        leaves_count=True,
        leaves_nest=True,
        threshold=-math.inf if threshold is None else min(float(threshold), _HIGHEST_THRESHOLD),
        unit=unit,
    )
