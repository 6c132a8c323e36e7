"""Gildea and Jurafsky's features in their dependency form, and the predicate-argument subtree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from verbkern.roles.clause import Clause
from verbkern.roles.parse import Span
from verbkern.roles.vocabulary import Features
from verbkern.syntax.dependency_trees import dependency_tree
from verbkern.syntax.sentence import NO_HEAD
from verbkern.syntax.tree import Tree

SHAPE_KINDS, ROLE_KINDS = 14, 31  # a stored model depends on these features, and on their order

_ROUGHLY = "0123445555666666"  # indexed by a count, gives it on a scale that grows coarser
_EDGE = "|"


def _compared(ours: int, theirs: int) -> str:
    return "=" if ours == theirs else "<" if ours < theirs else ">"


def shape_features(clause: Clause, span: Span) -> Features:
    """Return what tells an argument from other phrases, with few words in it."""
    parse, target, (start, stop, head) = clause.parse, clause.target, span
    tags, path = parse.tags, clause.path(head)
    side, gap = ("<", target - stop) if head < target else (">", max(start - target - 1, 0))
    first, last = parse.trimmed(*clause.phrase(head))
    cut = _compared(start, first) + _compared(stop, last)  # how it differs from the whole phrase
    before, after = tags[start - 1] if start else _EDGE, tags[stop] if stop < len(tags) else _EDGE
    return (
        path + side,  # path and position
        path + cut,
        f"{path}{clause.has_subject}",
        f"{path}{parse.marker[head]}",
        tags[head],  # phrase type
        parse.sentence.relations[head] + cut,  # governing category
        f"{clause.slots.get(head)}{side}",
        side + _ROUGHLY[max(min(gap, 15), 0)],
        _ROUGHLY[min(stop - start, 15)],
        f"{before} {tags[start]}",
        f"{tags[stop - 1]} {after}",
        cut + (parse.lemmas[stop] if stop < len(tags) else _EDGE),
        parse.lemmas[start] + side,
        f"{tags[target]} {clause.voice} {parse.sentence.relations[target]}",
    )


def role_features(clause: Clause, span: Span) -> Features:
    """Return what tells one role from another."""
    parse, target, (start, stop, head) = clause.parse, clause.target, span
    lemmas, sentence, path = parse.lemmas, parse.sentence, clause.path(head)
    slot = clause.slots.get(head) or f"{path}{parse.marker[head]}"
    above, governor = sentence.heads[head], sentence.heads[target]
    return (
        *shape_features(clause, span),
        clause.sense,
        clause.verb,  # predicate
        lemmas[head],  # head word
        parse.marker[head],
        f"{path} {clause.voice}",  # voice
        f"{clause.sense} {slot}",
        f"{clause.verb} {slot}",
        f"{clause.valence} {slot}",
        f"{parse.marker[head]} {lemmas[head]}",
        lemmas[head][-3:],
        lemmas[start - 1] if start else _EDGE,
        lemmas[min(start + 1, stop - 1)],
        lemmas[stop - 1],
        lemmas[above] if above not in (NO_HEAD, target) else _EDGE,
        lemmas[governor] if governor != NO_HEAD else _EDGE,
        lemmas[target + 1] if target + 1 < len(lemmas) else _EDGE,
        " ".join([sentence.relations[token] for token in parse.near(head, head)][:6]),
    )


def argument_subtree(clause: Clause, head: int, parts: Sequence[int]) -> Tree:
    """Return the LCT that joins a predicate to an argument's head, with that head's `parts`."""
    parse, kept = clause.parse, defaultdict(list, {head: list(parts)})
    heads, top = parse.sentence.heads, head
    if clause.path(head) != "far":
        while top not in clause.line:
            kept[heads[top]].append(top)
            top = heads[top]
        for token in clause.line[: clause.line.index(top)]:
            kept[heads[token]] = sorted([*kept[heads[token]], token])
    kept[NO_HEAD] = [top]
    tree, tokens = dependency_tree(parse.sentence, "lct", kept, clause.target)
    labels = list(tree.labels)
    labels[len(tokens) - 1 - tokens[::-1].index(head)] += "-ARG"  # the head's relation
    return Tree.from_preorder(labels, tree.arities)
