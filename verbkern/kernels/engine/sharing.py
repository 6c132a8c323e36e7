"""Find the distinct subtrees and child lists of some trees, so that each is compared once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.jit import array_entry_point, helper, zeros
from verbkern.kernels.engine.nodes import NOTHING, Nodes


class Shared(NamedTuple):
    """The distinct subtrees of some trees, numbered so that children come before parents.

    A subtree whose top node matches nothing has the number NOTHING. Child lists are shared too:
    each is a shorter list plus one child. They run from the last child to the first, which changes
    no kernel's value, because lists most often agree at their ends (tags, relations, full stops).
    """

    subtree: np.ndarray  # the number of the subtree under each node
    example: np.ndarray  # a node at the top of each subtree
    height: np.ndarray  # each subtree's height, which is 0 for a leaf
    child_start: np.ndarray  # where each subtree's children start in `child`
    child: np.ndarray  # the children, as numbers of subtrees
    child_list: np.ndarray  # each subtree's list; the empty list of group g is -1 - g
    list_before: np.ndarray  # for each list, the shorter list that it extends
    list_child: np.ndarray  # for each list, the child that it adds


@helper
def _intern(
    slots: np.ndarray, firsts: np.ndarray, seconds: np.ndarray, a: np.int32, b: np.int32
) -> np.int32:
    """Return the number of the pair (a, b), giving it the next number if it is new.

    `firsts` and `seconds` hold the pairs by number. `slots` is a hash table with linear probing,
    whose items are a pair's number plus 1, or 0 if empty. Its last item counts the pairs.
    """
    mask = len(slots) - 2
    mixed = (np.uint64(a) * np.uint64(0x1F123BB5) + np.uint64(b)) * np.uint64(0x9E3779B97F4A7C15)
    place = np.int64(mixed >> np.uint64(36)) & mask
    while slots[place]:
        number = slots[place] - 1
        if firsts[number] == a and seconds[number] == b:
            return np.int32(number)
        place = (place + 1) & mask
    number = slots[-1]
    firsts[number], seconds[number] = a, b
    slots[place] = slots[-1] = number + 1
    return np.int32(number)


@array_entry_point
def share_subtrees(nodes: Nodes, first_node: int, stop_node: int, pool: np.ndarray) -> Shared:
    """Find the distinct subtrees of a range of whole trees. `subtree[0]` is for `first_node`."""
    size, capacity = stop_node - first_node, 2
    while capacity < size + size // 4 + 1:
        capacity *= 2
    subtree_slots, list_slots = zeros(pool, capacity + 1), zeros(pool, capacity + 1)
    space = zeros(pool, 10 * (size + 1)).reshape(10, -1)
    subtree, example, height, child_start, child = space[0], space[1], space[2], space[3], space[4]
    label, child_list, list_before, list_child = space[5], space[6], space[7], space[8]
    stack, top, count = space[9], 0, 0
    # In reverse preorder, a node's children are the top items of the stack when it is reached.
    for node in range(stop_node - 1, first_node - 1, -1):
        bottom, found = top - nodes.arity[node], np.int32(NOTHING)
        if nodes.group[node] != NOTHING:
            children = np.int32(-1 - nodes.group[node])
            for place in range(bottom, top):
                children = _intern(list_slots, list_before, list_child, children, stack[place])
            found = _intern(subtree_slots, label, child_list, nodes.label[node], children)
        if found == count:
            tallest, slot = 0, child_start[count] - bottom
            for place in range(bottom, top):
                below = child[slot + place] = stack[place]
                tallest = max(tallest, 1 if below == NOTHING else height[below] + 1)
            example[count], height[count], child_start[count + 1] = node, tallest, slot + top
            count += 1
        subtree[node - first_node] = stack[bottom] = found
        top = bottom + 1
    lists = list_slots[-1]
    return Shared(
        subtree[:size],
        example[:count],
        height[:count],
        child_start[: count + 1],
        child[: child_start[count]],
        child_list[:count],
        list_before[:lists],
        list_child[:lists],
    )


@array_entry_point
def sort_by_key(
    keys: np.ndarray, key_count: int, pool: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return a stable order of the items whose key is not NOTHING, and where each key starts."""
    start = zeros(pool, key_count + 2)
    for key in keys:
        start[key + 2] += key != NOTHING
    for key in range(key_count):
        start[key + 2] += start[key + 1]
    order = zeros(pool, start[-1])
    for item in range(len(keys)):
        if keys[item] != NOTHING:
            order[start[keys[item] + 1]] = item
            start[keys[item] + 1] += 1
    return order, start[:-1]
