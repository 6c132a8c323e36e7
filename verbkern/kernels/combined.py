"""Weighted sums and products of kernels, over examples with several named views."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import clone

from verbkern.errors import VerbkernError, nearest
from verbkern.kernels.base import Kernel
from verbkern.kernels.blocks import Indexed, own_bytes
from verbkern.kernels.tree import TreeKernel
from verbkern.syntax.adapters import as_tree, is_one_tree
from verbkern.syntax.tree import Tree

# This view, unless an example has one so named, is the list of all the example's trees.
ALL_TREES = "trees"


class Part(NamedTuple):
    """A kernel on one view of each example or, with no view, on the whole example."""

    view: str | None
    kernel: Kernel
    weight: float = 1.0


class Columns(Sequence[Any]):
    """Examples that are held view by view, and become dictionaries only when they are asked for.

    A large model has hundreds of thousands of them, and a kernel can index a view as it is.
    """

    def __init__(self, views: Mapping[str, Any]) -> None:
        self.views, self._places = views, range(max(map(len, views.values()), default=0))

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(own := self._places[place], range):
            return [self[each] for each in own]
        return {view: column[own] for view, column in self.views.items()}

    def take(self, chosen: np.ndarray) -> Columns:
        return Columns(
            {
                view: [column[n] for n in chosen.tolist()]
                if isinstance(column, Sequence)
                else column[chosen]
                for view, column in self.views.items()
            }
        )


class _Combination(Kernel):
    """What `KernelSum` and `KernelProduct` share. They differ only in `operation`."""

    operation: ClassVar[np.ufunc]

    def __init__(self, parts: Sequence[tuple[Any, ...]], *, n_jobs: int | None = -1) -> None:
        self.parts = parts
        self.n_jobs = n_jobs

    def _checked_parts(self) -> list[Part]:
        is_listed = isinstance(self.parts, Sequence) and all(
            isinstance(each, tuple | list) and len(each) in (2, 3) for each in self.parts
        )
        parts = [Part(*each) for each in self.parts] if is_listed else []
        if not parts or not all(
            isinstance(p.view, str | None)
            and isinstance(p.kernel, Kernel)
            and isinstance(p.weight, Real)
            and 0 <= p.weight < math.inf
            for p in parts
        ):
            raise VerbkernError(
                "the parts must be (view, kernel) or (view, kernel, weight of 0 or more)"
            )
        return parts

    def check(self) -> None:
        """Raise `VerbkernError` if a part is malformed, or its kernel has a bad parameter."""
        for part in self._checked_parts():
            part.kernel.check()

    def views(self) -> list[str]:
        """Name the keys that the parts read in each example.

        Returns
        -------
        list of str
            Each key once, in the order of the parts, including those of nested sums and products.
        """
        found = (
            [part.view] if part.view else part.kernel.views() for part in self._checked_parts()
        )
        return list(dict.fromkeys(chain.from_iterable(found)))

    def snapshot(self, X: Iterable[Any]) -> list[Any]:
        """Return the examples in the form in which a model keeps them.

        Parameters
        ----------
        X : iterable of dict
            The examples.

        Returns
        -------
        list
            Copies of the examples that hold only the views which the parts read.
        """
        examples, readers = _listed(X, self.views()), self._readers()
        if not self.views():
            return _snapshot(readers[None], examples)
        columns = {view: _snapshot(each, _view(examples, view)) for view, each in readers.items()}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _readers(self) -> dict[str | None, list[Kernel]]:
        """Return the kernels that read each view, through any nested sums and products."""
        readers: dict[str | None, list[Kernel]] = {}
        for view, kernel, _ in self._checked_parts():
            is_nested = view is None and isinstance(kernel, _Combination)
            for name, found in (kernel._readers() if is_nested else {view: [kernel]}).items():
                readers.setdefault(name, []).extend(found)
        return readers

    def index(self, X: Iterable[Any]) -> IndexedParts:
        """Prepare examples once, so that they can be compared many times.

        Parameters
        ----------
        X : iterable of dict
            The examples.

        Returns
        -------
        IndexedParts
            The prepared examples. Its `gram` and `against` methods give kernel values.
        """
        examples, parts = _listed(X, self.views()), self._checked_parts()
        check_views(examples, self.views())
        indexed = [part.kernel.index(_view(examples, part.view)) for part in parts]
        return IndexedParts(self.operation, indexed, [part.weight for part in parts])

    def index_like(self, reference: IndexedParts, X: Iterable[Any]) -> IndexedParts:
        """Prepare other examples, to be compared with `reference` or any part of it.

        Parameters
        ----------
        reference : IndexedParts
            What `index` returned.
        X : iterable of dict
            The other examples.

        Returns
        -------
        IndexedParts
            The prepared examples, for ``reference.against``.
        """
        examples = _listed(X, self.views())
        pairs = zip(self._checked_parts(), reference.parts, strict=True)
        check_spelling(examples, self.views())
        return replace(
            reference, parts=[p.kernel.index_like(r, _view(examples, p.view)) for p, r in pairs]
        )

    def _named_parts(self) -> dict[str, Part]:
        """Name each part by its view or, if it has none to itself, by its place: `part0`."""
        parts, views = self._checked_parts(), Counter(part.view for part in self._checked_parts())
        return {
            part.view if part.view and views[part.view] == 1 else f"part{place}": part
            for place, part in enumerate(parts)
        }

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters.

        Parameters
        ----------
        deep : bool, default=True
            Also list each part's, as ``VIEW__lam`` or ``VIEW__weight``. A part with no view of
            its own is named by its place: ``part0``, ``part1`` and so on.

        Returns
        -------
        dict
            Each parameter's value.
        """
        params = super().get_params(deep=False)
        with suppress(VerbkernError):  # malformed parts are reported when the kernel is used
            for name, (_, kernel, weight) in self._named_parts().items() if deep else ():
                own = kernel.get_params() | {"weight": weight}
                params |= {f"{name}__{key}": value for key, value in own.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters of this kernel or of its parts.

        Parameters
        ----------
        **params : dict
            The new values, named as `get_params` lists them. A bare name, such as ``lam``, sets
            that parameter in every part that has it.

        Returns
        -------
        self
            The kernel.
        """
        super().set_params(**{key: params.pop(key) for key in {"parts", "n_jobs"} & set(params)})
        # The parts are copied, since one kernel object may serve as several of them.
        parts = {n: p._replace(kernel=clone(p.kernel)) for n, p in self._named_parts().items()}
        for key, value in sorted(params.items(), key=lambda item: "__" in item[0]):
            name, _, inner = key.partition("__")
            if name in parts and inner == "weight":
                parts[name] = parts[name]._replace(weight=value)
            elif name in parts and inner:
                parts[name].kernel.set_params(**{inner: value})
            elif takers := [p.kernel for p in parts.values() if _has_parameter(p.kernel, key)]:
                for kernel in takers:
                    kernel.set_params(**{key: value})
            else:
                raise VerbkernError(
                    f"no part has the parameter {key!r}{nearest(key, self.get_params())}"
                )
        if params:
            self.parts = list(parts.values())
        return self

    def __sklearn_clone__(self) -> _Combination:
        parts = [part._replace(kernel=clone(part.kernel)) for part in self._checked_parts()]
        return type(self)(parts, n_jobs=self.n_jobs)


class KernelSum(_Combination):
    """The weighted sum of some kernels, each on one view of an example.

    An example is a dictionary from the name of a view to a tree or a vector. A view that an
    example lacks counts as empty.

    Parameters
    ----------
    parts : list of tuple
        Each is ``(view, kernel)`` or ``(view, kernel, weight)``. A part whose view is None sees
        the whole example, so sums and products nest.
    n_jobs : int, default=-1
        The number of threads; -1 uses all cores.

    Examples
    --------
    >>> both = vk.KernelSum([("tree", vk.TreeKernel("sst"), 2.0), ("bow", vk.VectorKernel())])
    >>> both([{"tree": "(a(b))", "bow": {"b": 1}}], [{"tree": "(a(b))", "bow": {"c": 1}}])
    array([[2.]], dtype=float32)
    """

    operation = np.add


class KernelProduct(_Combination):
    """The product of some kernels, each on one view of an example.

    Parameters
    ----------
    parts : list of tuple
        As for `KernelSum`. A part whose view is None can be a whole `KernelSum`.
    n_jobs : int, default=-1
        The number of threads; -1 uses all cores.

    Examples
    --------
    >>> both = vk.KernelProduct([("tree", vk.TreeKernel("sst")), ("bow", vk.VectorKernel())])
    >>> both([{"tree": "(a(b))", "bow": {"b": 3, "c": 4}}], [{"tree": "(a(b))", "bow": {"b": 1}}])
    array([[0.6]], dtype=float32)
    """

    operation = np.multiply


def _has_parameter(kernel: Kernel, name: str) -> bool:
    if isinstance(kernel, _Combination):
        return any(_has_parameter(part.kernel, name) for part in kernel._checked_parts())
    return name in kernel.get_params()


def _snapshot(readers: Sequence[Kernel], column: list[Any]) -> list[Any]:
    """Copy one view of the examples. Trees stay whole if `readers` would keep different parts."""
    first, *others = (kernel.snapshot(column) for kernel in readers)
    is_tree = all(isinstance(kernel, TreeKernel) for kernel in readers)
    return list(map(as_tree, column)) if is_tree and any(o != first for o in others) else first


def with_all_views(X: Iterable[Any], kernel: Kernel) -> list[Any]:
    """Check a data set's views and set missing ones to None, so any subset passes the check too."""
    if isinstance(X, Mapping) or is_one_tree(X):
        raise VerbkernError("expected a list of examples, but got a single one; write [example]")
    check_views(examples := _listed(X, views := kernel.views()), views)
    empty = dict.fromkeys(views)
    if not views:
        return examples
    return [each if empty.keys() <= each.keys() else {**empty, **each} for each in examples]


def trees_of(example: Mapping[str, Any]) -> list[Any]:
    """Return an example's view `trees` or, if it has none, all its views that are trees."""
    if ALL_TREES in example:
        return example[ALL_TREES]
    return [view for view in example.values() if isinstance(view, Tree)]


def _listed(X: Iterable[Any], views: Sequence[str]) -> Any:
    """List the examples, each with the view `trees` if that is one of `views`."""
    if isinstance(X, Columns) and X.views.keys() >= set(views):
        return X
    if ALL_TREES not in views:
        return list(X)
    return [
        {**each, ALL_TREES: trees} if (trees := trees_of(each)) else each
        for each in _as_dictionaries(list(X))
    ]


def check_views(examples: list[Any], views: Sequence[str]) -> None:
    """Refuse a data set in which no example has one of the views, or some misspell it."""
    if isinstance(examples, Columns):  # `_listed` has found that they have all the views.
        return
    for view in views:
        if examples and not any(view in example for example in _as_dictionaries(examples)):
            listed = ", ".join(map(str, examples[0]))
            raise VerbkernError(f"no example has the view {view!r}; the first has {listed}")
    check_spelling(examples, views)


def check_spelling(examples: list[Any], views: Sequence[str]) -> None:
    """Refuse examples that seem to misspell a view, which would silently count as empty.

    A key is suspect if the kernel does not read it, and it occurs only in examples that lack the
    view. If other examples do have the view, the key must also resemble its name.
    """
    for view in views:
        if not (lacking := [each for each in _as_dictionaries(examples) if view not in each]):
            continue
        beside = set().union(*(each for each in examples if view in each))
        strays = sorted(map(str, set().union(*lacking) - beside - set(views)))
        if found := nearest(view, strays, cutoff=0.7 if beside else 0):
            raise VerbkernError(
                f"some examples lack the view {view!r}{found}; None is an empty one"
            )


def _view(examples: list[Any], view: str | None) -> list[Any]:
    """Return one view of each example, which is None where an example lacks it."""
    if view is not None and isinstance(examples, Columns):
        return examples.views[view]
    return examples if view is None else [each.get(view) for each in _as_dictionaries(examples)]


def _as_dictionaries(examples: list[Any]) -> list[Mapping[str, Any]]:
    if not all(issubclass(kind, Mapping) for kind in set(map(type, examples))):
        raise VerbkernError(
            "a sum or product of kernels takes dictionaries from view to tree or vector"
        )
    return examples


@dataclass(frozen=True)
class IndexedParts:
    """Examples as each part of a sum or product has indexed them."""

    operation: np.ufunc
    parts: Sequence[Indexed]
    weights: Sequence[float]

    def __len__(self) -> int:
        return len(self.parts[0])

    @property
    def nbytes(self) -> int:
        return sum(map(own_bytes, self.parts))

    def take(self, examples: np.ndarray) -> IndexedParts:
        return replace(self, parts=[part.take(examples) for part in self.parts])

    def _combine(self, matrices: Callable[[], Iterable[np.ndarray]]) -> np.ndarray:
        """Combine the parts' matrices, and do so again in float64 if float32 overflows."""
        for least_type in (np.float32, np.float64):
            with suppress(FloatingPointError):
                return self._fold(
                    each.astype(np.result_type(each, least_type), copy=False) for each in matrices()
                )
        raise VerbkernError("the kernel's values overflow float64; normalise its parts")

    def _fold(self, matrices: Iterable[np.ndarray]) -> np.ndarray:
        """Weight and combine matrices in place, so that no more than two exist at once."""
        total = None
        for matrix, weight in zip(matrices, self.weights, strict=True):
            with np.errstate(over="raise"):
                if weight != 1:
                    matrix *= weight
                if total is not None:
                    out = total if total.dtype == matrix.dtype else None
                    matrix = self.operation(total, matrix, out=out)
            total = matrix
        assert total is not None
        return total

    def diagonal(self) -> np.ndarray:
        return self._combine(lambda: (part.diagonal() for part in self.parts))

    def gram(self, n_jobs: int | None = 1) -> np.ndarray:
        return self._combine(lambda: (part.gram(n_jobs) for part in self.parts))

    def against(self, columns: IndexedParts, n_jobs: int | None = 1) -> np.ndarray:
        pairs = list(zip(self.parts, columns.parts, strict=True))
        return self._combine(lambda: (ours.against(theirs, n_jobs) for ours, theirs in pairs))
