"""A ranking SVM (Joachims, 2002): it learns which of two examples in a group comes first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from verbkern import defaults
from verbkern.errors import VerbkernError
from verbkern.formats.examples import GROUP
from verbkern.kernels.base import Kernel
from verbkern.storage.archive import Archive
from verbkern.svm import exact
from verbkern.svm.estimators import KernelModel, as_numbers
from verbkern.svm.solvers import DecisionFunction
from verbkern.syntax.classes import is_missing

MAX_PREFERENCES = 5_000_000


class TreeRanker(KernelModel):
    """Learn a score that orders the examples of a group, such as a question's candidate answers.

    Every two examples of one group whose targets differ form a preference. The ranker is an SVM on
    those with the preference kernel and no intercept, as with ``svm_learn -z p``.

    Parameters
    ----------
    kernel : Kernel, optional
        The kernel on examples. For a question with its answer, that is a `PairKernel`. The default
        is ``TreeKernel("ptk")``.
    C : float, default=10.0
        The cost of each preference that is broken. A larger C fits the data closer.

    Attributes
    ----------
    support_ : SupportSet
        The fitted kernel, copies of the support examples, and the scoring function.

    Examples
    --------
    >>> trees = ["(a(good))", "(a(bad))", "(b(bad))", "(b(good))"]
    >>> ranker = vk.TreeRanker().fit(trees, [1, 0, 0, 1], groups=["q1", "q1", "q2", "q2"])
    >>> ranker.predict(["(c(bad))", "(c(good))"]).argmax().item()
    1
    """

    ARCHIVE_KIND = "tree-ranker"
    # With scikit-learn's metadata routing on, cross-validation then passes the groups on.
    __metadata_request__fit: ClassVar = {"groups": True}
    __metadata_request__score: ClassVar = {"groups": True}

    def __init__(self, kernel: Kernel | None = None, *, C: float = defaults.C) -> None:
        self.kernel = kernel
        self.C = C

    def fit(
        self, X: Iterable[Any], y: Iterable[Any], groups: Iterable[Hashable] | None = None
    ) -> Self:
        """Train the ranker. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : iterable
            The examples, of the kind that the kernel takes.
        y : iterable of float
            Each example's target. Within a group, a larger one should rank higher.
        groups : iterable, optional
            Each example's group. It is needed unless the examples have the view ``qid``.

        Returns
        -------
        self
            The fitted ranker.
        """
        better, worse = preferences(examples := list(X), y, groups)
        kernel, examples = self._prepared(examples)
        used, places = np.unique([better, worse], return_inverse=True)
        gram = exact.GramMatrix(kernel.index([examples[n] for n in used]), kernel.n_jobs)
        pairs, count = _Differences(gram, *places.reshape(2, -1)), len(better)
        problem = exact.Problem(np.ones(count), np.full(count, float(self.C)), None, False)
        (solution,) = exact.solve(pairs, [problem])
        weights = solution.coefficients @ pairs.signs
        support = np.flatnonzero(weights)
        self._keep(kernel, examples, [DecisionFunction(used[support], weights[support], 0.0)])
        return self

    def predict(self, X: Iterable[Any]) -> np.ndarray:
        """Score some examples. Only the order of the scores within a group has a meaning.

        Parameters
        ----------
        X : iterable
            Examples of the kind that `fit` was given.

        Returns
        -------
        ndarray of shape (examples,)
            The scores, of which the largest ranks first.
        """
        return self._margins(X)[:, 0]

    def score(
        self, X: Iterable[Any], y: Iterable[Any], groups: Iterable[Hashable] | None = None
    ) -> float:
        """Measure the share of preferences that the scores keep. A tie counts as half.

        Parameters
        ----------
        X : iterable
            Examples of the kind that `fit` was given.
        y : iterable of float
            Their targets.
        groups : iterable, optional
            Their groups, as for `fit`.

        Returns
        -------
        float
            The share, from 0 to 1. Chance gives 0.5.
        """
        better, worse = preferences(examples := list(X), y, groups)
        return kept_share(self.predict(examples), better, worse)

    @classmethod
    def _from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        return cls._restored(archive, n_jobs, 1)


def kept_share(scores: np.ndarray, better: np.ndarray, worse: np.ndarray) -> float:
    return float(np.mean(np.sign(scores[better] - scores[worse]) + 1) / 2)


def members_of_groups(
    examples: Sequence[Any], groups: Iterable[Hashable] | None
) -> list[np.ndarray]:
    """Return the places of each group's examples."""
    if groups is None:
        groups = [each.get(GROUP) if isinstance(each, Mapping) else None for each in examples]
        if not any(groups):
            raise VerbkernError(
                "ranking needs each example's group: groups=..., or qid: in a file. "
                "Cross-validation passes them on after "
                "sklearn.set_config(enable_metadata_routing=True)"
            )
    if len(names := list(groups)) != len(examples):
        raise VerbkernError(f"got {len(examples)} examples and {len(names)} groups")
    members = defaultdict(list)
    for place, name in enumerate(names):
        if not isinstance(name, Hashable):
            raise VerbkernError("each example needs one group, such as a string or a number")
        if is_missing(name):
            raise VerbkernError(f"example {place + 1} has no group ({GROUP}), but others have")
        members[name].append(place)
    return list(map(np.array, members.values()))


def preferences(
    examples: Sequence[Any], y: Iterable[Any], groups: Iterable[Hashable] | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of the better and of the worse example of each preference."""
    if len(targets := as_numbers(y)) != len(examples):
        raise VerbkernError(f"got {len(examples)} examples and {len(targets)} targets")
    ranked = [
        own[np.argsort(targets[own], kind="stable")] for own in members_of_groups(examples, groups)
    ]
    beaten = [targets[own].searchsorted(targets[own]) for own in ranked]
    if (count := sum(each.sum() for each in beaten)) > MAX_PREFERENCES:
        raise VerbkernError(
            f"the groups hold {count:,} preferences, over the limit of {MAX_PREFERENCES:,}; "
            "use smaller groups"
        )
    if not count:
        raise VerbkernError("ranking needs a group with two examples whose targets differ")
    both = list(zip(ranked, beaten, strict=True))
    return (
        np.concatenate([own.repeat(counts) for own, counts in both]),
        np.concatenate([own[:count] for own, counts in both for count in counts]),
    )


class _Differences:
    """The preference kernel's matrix, computed from that of the examples in the preferences."""

    def __init__(self, gram: exact.GramMatrix, better: np.ndarray, worse: np.ndarray) -> None:
        self._gram, self._better, self._worse = gram, better, worse
        # A working set of preferences may take in twice as many examples.
        self.sizes = gram.sizes._replace(working_set=gram.sizes.working_set * 2 // 3)
        count = len(better)
        places = np.tile(np.arange(count), 2), np.concatenate([better, worse])
        self.signs = sparse.csr_array((np.repeat([1.0, -1.0], count), places))

    def square(self, chosen: np.ndarray) -> np.ndarray:
        used, places = np.unique([self._better[chosen], self._worse[chosen]], return_inverse=True)
        (better, worse), members = places.reshape(2, -1), self._gram.square(used)
        out = np.empty((len(chosen), len(chosen)))
        for row in range(len(chosen)):
            difference = members[better[row]] - members[worse[row]]
            np.subtract(difference[better], difference[worse], out=out[row])
        return out

    def times(self, coefficients: sparse.csr_array) -> np.ndarray:
        scores = self._gram.times(coefficients @ self.signs)
        return scores[:, self._better] - scores[:, self._worse]
