"""Find the distinct subtrees of some trees, so that each is compared once, and their groups."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verbkern.kernels.engine.jit import entry_point, helper
from verbkern.kernels.engine.nodes import NOTHING, UNMATCHABLE, Nodes
from verbkern.kernels.engine.numbering import Table, mix, new_table, number_of
from verbkern.kernels.engine.pointers import Pointer, as_keys, empty, open_pool, pointer
from verbkern.kernels.engine.recurrence import Rule
from verbkern.syntax.label_table import ARITY_BITS

_ARITY = (1 << ARITY_BITS) - 1


class Shared(NamedTuple):
    """The distinct subtrees of some trees, numbered from the last node backwards.

    So children come before their parents. A subtree whose top node matches nothing has the number
    NOTHING. Children are listed from the last to the first, which changes no kernel's value.
    """

    size: int
    subtree: Pointer  # the number of the subtree under each node
    group: Pointer
    word: Pointer
    height: Pointer  # 0 for a leaf
    child_start: Pointer  # where each subtree's children start in `child`
    child: Pointer  # the children, as numbers of subtrees


@helper
def share_subtrees(
    rule: Rule,
    code: Pointer,
    size: int,
    key: Pointer,
    word: Pointer,
    groups: Table,
    add: bool,
    pool: Pointer,
) -> Shared:
    """Find the distinct subtrees among `size` nodes, which make up whole trees.

    `groups` numbers the match groups. With `add` it learns new ones, and otherwise their nodes
    match nothing. A subtree is known by a 64-bit hash of its label and its children's hashes.
    """
    seen, found_as = new_table(size, pool), empty(pool, size)
    subtree, group, words = empty(pool, size), empty(pool, size), empty(pool, size)
    height, child_start, child = empty(pool, size), empty(pool, size + 1), empty(pool, size)
    # In reverse preorder, a node's children are the top items of these stacks when it is reached.
    stack, hashes, symbols = (
        empty(pool, size),
        as_keys(empty(pool, 2 * size)),
        as_keys(empty(pool, 2 * size)),
    )
    top = count = child_start[0] = 0
    for node in range(size - 1, -1, -1):
        label, bottom = code[node] >> ARITY_BITS, top - (code[node] & _ARITY)
        found, own = NOTHING, mix(key[label], np.uint64(word[label] - UNMATCHABLE))
        if word[label] != UNMATCHABLE and (bottom < top or rule.leaves_count or rule.leaves_nest):
            for place in range(bottom, top):
                own = mix(own, hashes[place])
            known = seen.size[0]
            number = number_of(seen, own, True)
            if number == known:
                production, tallest, slot = key[label], 0, child_start[count] - bottom
                for place in range(bottom, top):
                    below = child[slot + place] = stack[place]
                    tallest = max(tallest, 1 if below == NOTHING else height[below] + 1)
                    production = mix(production, symbols[place]) if rule.multiplies else production
                group[count], found_as[number] = number_of(groups, production, add), NOTHING
                if group[count] != NOTHING:
                    words[count], height[count], found_as[number] = word[label], tallest, count
                    child_start[count + 1] = slot + top
                    count += 1
            found = found_as[number]
        # Subtrees that match nothing are all alike to a parent, but for its production.
        if found == NOTHING:
            own = key[label] if rule.multiplies else np.uint64(0)
        subtree[node], stack[bottom], hashes[bottom], symbols[bottom] = (
            found,
            found,
            own,
            key[label],
        )
        top = bottom + 1
    return Shared(count, subtree, group, words, height, child_start, child)


@entry_point
def list_groups(rule: Rule, nodes: Nodes, memory: np.ndarray, out: np.ndarray) -> None:
    """Write each node's match group to `out`, or NOTHING if it matches nothing."""
    pool, code, key, word = (
        open_pool(memory),
        pointer(nodes.code),
        pointer(nodes.key),
        pointer(nodes.word),
    )
    shared = share_subtrees(rule, code, len(out), key, word, new_table(len(out), pool), True, pool)
    for node in range(len(out)):
        out[node] = (
            NOTHING if shared.subtree[node] == NOTHING else shared.group[shared.subtree[node]]
        )
