"""A user's own similarity between node labels, given as a matrix or as a function."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from verbkern import progress
from verbkern.errors import VerbkernError
from verbkern.kernels.engine.nodes import NOTHING
from verbkern.syntax import labels
from verbkern.syntax.adapters import EMPTY_TREE

MAX_LABELS = 20_000  # Their matrix takes 1.6 GB.
_ROUNDING = 1e-5


class SimilarityMatrix(NamedTuple):
    """Labels, and the checked similarity of each with each."""

    labels: list[str]
    values: np.ndarray

    @classmethod
    def of(cls, given: Any) -> SimilarityMatrix:
        """Accept `(labels, matrix)`, or a data frame with the labels on both its sides."""
        if hasattr(given, "columns"):
            if list(given.index) != list(given.columns):
                raise VerbkernError("the similarity's rows and columns must have the same labels")
            given = given.index, given.to_numpy()
        try:
            names, values = given
            names, values = list(names), _as_float32(values)
        except (TypeError, ValueError):
            raise VerbkernError(
                "the similarity must be a function of two labels, (labels, matrix), or a data frame"
            ) from None
        if values.shape != (len(names),) * 2 or not all(isinstance(n, str) for n in names):
            raise VerbkernError(
                f"the similarity needs {len(names)} labels that are strings and a square matrix "
                f"of that size, not one of the shape {values.shape}"
            )
        if len(set(map(labels.typed, names))) < len(names):
            raise VerbkernError("the similarity lists a label twice")
        _check(names, names, values, values.T)
        return cls(names, values)


def _as_float32(values: Any) -> np.ndarray:
    with np.errstate(over="ignore"):  # `_check` reports an infinity
        return np.ascontiguousarray(values, np.float32)


def _check(rows: Sequence[str], columns: Sequence[str], one: np.ndarray, back: np.ndarray) -> None:
    """Refuse values that are not finite, or that differ from those in the other direction."""
    if not (is_finite := np.isfinite(one) & np.isfinite(back)).all():
        row, column = np.argwhere(~is_finite)[0]
        pair = f"{rows[row]!r} and {columns[column]!r}"
        raise VerbkernError(f"the similarity of {pair} is not a finite number")
    if not (agrees := np.isclose(one, back, _ROUNDING, _ROUNDING / 10)).all():
        row, column = np.argwhere(~agrees)[0]
        raise VerbkernError(
            f"the similarity must be symmetric, but {rows[row]!r} with {columns[column]!r} gives "
            f"{one[row, column]:g}, and the other way round {back[row, column]:g}"
        )


class MatrixLookup:
    """Finds labels in a matrix. Labels that no chain of similarities joins get separate groups."""

    def __init__(self, given: Any) -> None:
        names, self.values = SimilarityMatrix.of(given)
        self._rows = {labels.typed(name): row for row, name in enumerate(names)}
        self._groups = np.append(connected_components(self.values != 0, directed=False)[1], NOTHING)

    def find(self, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return each label's row of `values` and its group, or NOTHING if it is not listed."""
        rows = np.array([self._rows.get(labels.typed(name), NOTHING) for name in names], np.int64)
        return rows, self._groups[rows]


class FunctionLookup:
    """Calls a function once for each ordered pair of labels, as the labels are met."""

    def __init__(self, function: Callable[[str, str], float]) -> None:
        self._function, self._rows = function, dict[str, int]()
        self.values = np.zeros((0, 0), np.float32)
        self._lock = threading.Lock()

    def find(self, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return each label's row of `values`, and its group, which is the same for all."""
        dummies = (*labels.DUMMY_ROOTS, EMPTY_TREE.label)
        with self._lock:
            if new := [name for name in names if name not in self._rows and name not in dummies]:
                self._add(new)
        rows = np.array([self._rows.get(name, NOTHING) for name in names], np.int64)
        return rows, np.minimum(rows, 0)

    def _add(self, new: list[str]) -> None:
        old, count = list(self._rows), len(self._rows) + len(new)
        if count > MAX_LABELS:
            raise VerbkernError(
                f"a similarity function takes up to {MAX_LABELS:,} distinct labels, and these "
                f"trees have {count:,}; give word vectors instead"
            )
        everything, across = old + new, self._evaluate(old, new)
        down = self._evaluate(new, everything)
        _check(new, everything, down, np.vstack([across, down[:, len(old) :]]).T)
        if count > len(self.values):  # Spare room saves copying the matrix for every new label.
            self.values = np.pad(self.values, (0, count + count // 8 - len(self.values)))
        self.values[: len(old), len(old) : count], self.values[len(old) : count, :count] = (
            across,
            down,
        )
        self._rows |= {name: row for row, name in enumerate(new, len(old))}

    def _evaluate(self, rows: list[str], columns: list[str]) -> np.ndarray:
        out = np.empty((len(rows), len(columns)), np.float32)
        for row, name in enumerate(progress.track(rows, "Comparing labels", len(rows))):
            found = [self._function(name, other) for other in columns]
            try:
                out[row] = _as_float32(found)
            except (TypeError, ValueError):
                raise VerbkernError(f"the similarity must be a number, as for {name!r}") from None
        return out

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())


def lookup_for(similarity: Any) -> MatrixLookup | FunctionLookup:
    return FunctionLookup(similarity) if callable(similarity) else MatrixLookup(similarity)
