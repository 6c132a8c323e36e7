"""Numbers for the values of features."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, count, islice, repeat

import numpy as np

Features = tuple[str, ...]  # a value for each kind of feature, always in the same order

_LEAST_COUNT = 2
_ROWS_AT_ONCE = 20_000


class Vocabulary:
    """`values` lists each kind's. A kind's first number stands for all its rare values."""

    def __init__(self, values: Sequence[Sequence[str]]) -> None:
        self.values = values
        self._numbers = [{value: n for n, value in enumerate(kind, 1)} for kind in values]
        self._first = np.cumsum([0, *(len(kind) + 1 for kind in values)], dtype=np.int32)

    @classmethod
    def learn(cls, rows: Iterable[Features]) -> tuple[Vocabulary, np.ndarray]:
        """Return the rows' vocabulary and their numbers, without holding all their strings."""
        seen, numbers = _number_all(rows)
        values = []
        for column, found in zip(numbers.T, seen, strict=True):
            is_common = np.bincount(column) >= _LEAST_COUNT
            values.append(list(compress(found, is_common)))
            new_numbers = np.where(is_common, is_common.cumsum(), 0)
            column[:] = new_numbers[column]
        vocabulary = cls(values)
        return vocabulary, numbers + vocabulary._first[:-1]

    def __len__(self) -> int:
        return int(self._first[-1])

    def number(self, rows: Sequence[Features]) -> np.ndarray:
        """Return an array of shape (rows, kinds)."""
        numbers = np.empty((len(rows), len(self.values)), np.int32)
        for kind, column in enumerate(zip(*rows, strict=True)):
            numbers[:, kind] = list(map(self._numbers[kind].get, column, repeat(0)))
        return numbers + self._first[:-1]


def _number_all(rows: Iterable[Features]) -> tuple[list[list[str]], np.ndarray]:
    """Return each kind's values in the order met, and the rows as places among them."""
    rows, parts = iter(rows), []
    tables: list[dict[str, int]] = []
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        tables = tables or [defaultdict(count().__next__) for _ in batch[0]]
        columns = zip(tables, zip(*batch, strict=True), strict=True)
        parts.append(np.array([[table[v] for v in column] for table, column in columns], np.int32))
    return list(map(list, tables)), np.concatenate(parts, axis=1).T.copy()
