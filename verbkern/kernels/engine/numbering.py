"""Two ways to put things in order in compiled code: a hash table, and a counting sort."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from verbkern.kernels.engine.jit import helper
from verbkern.kernels.engine.nodes import NOTHING
from verbkern.kernels.engine.pointers import Pointer, as_keys, empty, zeros

_FIRST, _SECOND, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(32)


@helper
def mix(key: np.uint64, other: Any) -> np.uint64:
    """Hash a key and another number to a new key."""
    mixed = (key * _FIRST + np.uint64(other)) * _SECOND
    return mixed ^ (mixed >> _HALF)


class Table(NamedTuple):
    """Numbers 64-bit keys from 0, in the order in which they come. It uses linear probing."""

    size: Pointer  # size[0] is the number of keys
    slots: Pointer  # a key's number plus 1, or 0 if empty
    keys: Pointer  # the keys by number
    mask: int


@helper
def table_size(keys: int) -> int:
    """Return how many integers a table for this many keys takes."""
    return 6 * keys + 8


@helper
def table_at(space: Pointer, keys: int) -> Table:
    """View `table_size(keys)` integers as a table. It is empty if they are zeros."""
    mask = 1
    while mask < 2 * keys - 1:
        mask = 2 * mask + 1
    return Table(space, space[2:], as_keys(space[mask + 3 :]), mask)


@helper
def number_of(table: Table, key: np.uint64, add: bool) -> int:
    """Return a key's number. A new key gets the next one with `add`, and otherwise NOTHING."""
    place = np.int64(key >> _HALF) & table.mask
    while table.slots[place]:
        if table.keys[table.slots[place] - 1] == key:
            return table.slots[place] - 1
        place = (place + 1) & table.mask
    if not add:
        return NOTHING
    number = table.size[0]
    table.keys[number] = key
    table.slots[place] = table.size[0] = number + 1
    return number


@helper
def new_table(keys: int, pool: Pointer) -> Table:
    table = table_at(empty(pool, table_size(keys)), keys)
    for place in range(table.mask + 3):  # the count and the slots
        table.size[place] = 0
    return table


@helper
def sort_by_key(
    items: Pointer, count: int, keys: Pointer, key_count: int, pool: Pointer
) -> tuple[Pointer, Pointer]:
    """Sort items stably by `keys[item]`. Also return where each key starts, and the last ends."""
    start, order = zeros(pool, key_count + 2), empty(pool, count)
    for at in range(count):
        start[keys[items[at]] + 2] += 1
    for key in range(key_count):
        start[key + 2] += start[key + 1]
    for at in range(count):
        key = keys[items[at]] + 1
        order[start[key]] = items[at]
        start[key] += 1
    return order, start


@helper
def in_order(count: int, pool: Pointer) -> Pointer:
    """Return 0, 1, 2, ..."""
    numbers = empty(pool, count)
    for number in range(count):
        numbers[number] = number
    return numbers
