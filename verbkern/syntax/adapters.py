"""Converting other libraries' objects to trees and sentences, without importing them."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from verbkern.errors import VerbkernError
from verbkern.syntax.nested import (
    is_element,
    tree_from_ast,
    tree_from_element,
    tree_from_lists,
    unfolded,
)
from verbkern.syntax.sentence import NO_HEAD, Instance, Sentence
from verbkern.syntax.tags import EMPTY
from verbkern.syntax.tree import UNLABELLED_ROOT, Tree

# Stands for an example that lacks a tree. It matches nothing, not even itself.
EMPTY_TREE = Tree("EMPTY##tree")


def is_from(item: object, library: str, *names: str) -> bool:
    """Tell whether an object is an instance of one of a library's classes, by their names."""
    return any(c.__module__.startswith(library) and c.__name__ in names for c in type(item).__mro__)


def is_one_tree(item: object) -> bool:
    """Tell whether an object is surely a single tree, although it may be iterable."""
    return isinstance(item, str | ast.AST) or hasattr(item, "label") or is_element(item)


def as_tree(item: Any) -> Tree:
    """Accept anything that stands for a tree, or None for no tree."""
    if isinstance(item, Tree):
        return item
    if item is None:
        return EMPTY_TREE
    if isinstance(item, str):
        return Tree.from_string(item)
    if is_from(item, "nltk", "Tree"):
        return _from_nltk(item)
    if isinstance(item, ast.AST):
        return tree_from_ast(item)
    if is_element(item):
        return tree_from_element(item)
    if not isinstance(item, list | tuple):
        raise VerbkernError(
            f"a kernel compares trees, not {type(item).__name__}; "
            "build_trees makes them from sentences, instances and spaCy documents"
        )
    if item and (not isinstance(item[0], str | int | float) or str(item[0]).strip()[:1] == "("):
        raise VerbkernError(
            "this looks like several trees: use PairKernel or ForestKernel for those, or "
            "tree_from_lists if it is one tree whose label starts with a bracket"
        )
    return tree_from_lists(item)


def _from_nltk(tree: Any) -> Tree:
    if not tree.label() and len(tree) == 1:  # the treebank's outer bracket
        tree = tree[0] if isinstance(tree[0], list) else tree

    def expand(node: Any) -> tuple[str, list[Any]]:
        if not hasattr(node, "label"):
            return str(node) or EMPTY, []
        return str(node.label()) or (UNLABELLED_ROOT if node is tree else EMPTY), node

    return unfolded(tree, expand)


def sentence_from_spacy(span: Any) -> Sentence:
    """Convert a span. White-space tokens are left out, and a head outside it makes a root."""
    tokens = [token for token in span if not token.is_space]
    place = {token.i: number for number, token in enumerate(tokens)}

    def head(token: Any) -> int:
        above = token.head
        while above.is_space and above.head.i != above.i:
            above = above.head
        return NO_HEAD if above.i == token.i else place.get(above.i, NO_HEAD)

    ends = [token.idx + len(token) for token in tokens]
    touching = [end == after.idx for end, after in zip(ends, tokens[1:], strict=False)] + [False]
    return Sentence(
        forms=[token.text for token in tokens],
        lemmas=[token.lemma_ or EMPTY for token in tokens],
        upos=[token.pos_ or EMPTY for token in tokens],
        xpos=[token.tag_ or EMPTY for token in tokens],
        heads=[head(token) for token in tokens],
        relations=[token.dep_ or EMPTY for token in tokens],
        misc=["SpaceAfter=No" if joined else EMPTY for joined in touching[: len(tokens)]],
    )


def _check_parsed(doc: Any) -> None:
    if len(doc) and not doc.has_annotation("DEP"):
        raise VerbkernError("the spaCy document has no dependency parse")
    if len(doc) and not (doc.has_annotation("TAG") or doc.has_annotation("POS")):
        raise VerbkernError("the spaCy document has no part-of-speech tags")


def spacy_sentences(item: Any) -> Iterator[Any]:
    """Yield a `Doc`'s sentences, or a `Span` as one, unless they are only white space."""
    _check_parsed(item.doc)
    spans = item.sents if item.doc is item else [item]
    return (span for span in spans if not all(token.is_space for token in span))


def as_items(items: Any) -> Iterable[Any]:
    """Return an iterable of items. A string, a `Doc` or a `Span` counts as one item."""
    is_single = isinstance(items, str) or is_from(items, "spacy", "Doc", "Span")
    return [items] if is_single or not isinstance(items, Iterable) else items


def as_parsed(items: Any) -> Iterator[Sentence | Instance]:
    """Pass on sentences and instances, and convert spaCy's objects.

    A `Doc` gives its sentences, a `Span` one sentence, and a `Token` an instance.
    """
    for item in as_items(items):
        if isinstance(item, Sentence | Instance):
            yield item
        elif is_from(item, "spacy", "Token") and not item.is_space:
            _check_parsed(item.doc)
            target = sum(not token.is_space for token in item.doc[item.sent.start : item.i])
            yield Instance(sentence_from_spacy(item.sent), target)
        elif is_from(item, "spacy", "Doc", "Span"):
            yield from map(sentence_from_spacy, spacy_sentences(item))
        else:
            cause = f"expected sentences, instances or spaCy's objects, not {type(item).__name__}"
            raise VerbkernError(f"{cause}; vk.parse(text) gives a text's sentences")


def as_instances(items: Any) -> list[Instance]:
    """Return the given instances, and one for each verb of a given sentence or document."""
    instances: list[Instance] = []
    for item in as_parsed(items):
        if isinstance(item, Instance):
            instances.append(item)
        else:
            instances += [Instance(item, token) for token in item.verbs()]
    return instances
