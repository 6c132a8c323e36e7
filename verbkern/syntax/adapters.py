"""Converting spaCy's and NLTK's objects to trees and sentences, without importing either."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from verbkern.errors import VerbkernError
from verbkern.syntax.sentence import NO_HEAD, Instance, Sentence
from verbkern.syntax.tags import EMPTY
from verbkern.syntax.tree import UNLABELLED_ROOT, Tree

# Stands for an example that lacks a tree. It matches nothing, not even itself.
EMPTY_TREE = Tree("EMPTY##tree")


def is_from(item: object, library: str, *names: str) -> bool:
    """Tell whether an object is an instance of one of a library's classes, by their names."""
    return any(c.__module__.startswith(library) and c.__name__ in names for c in type(item).__mro__)


def as_tree(item: Any) -> Tree:
    """Accept a `Tree`, a bracketed string, an NLTK tree, or None for no tree."""
    if item is None:
        return EMPTY_TREE
    if isinstance(item, Tree):
        return item
    if isinstance(item, str):
        return Tree.from_string(item)
    if not is_from(item, "nltk", "Tree"):
        raise VerbkernError(
            f"a kernel compares trees, not {type(item).__name__}; "
            "build_trees makes them from sentences, instances and spaCy documents"
        )
    if not item.label() and len(item) == 1:  # the treebank's outer bracket
        item = item[0] if isinstance(item[0], list) else item
    labels, arities, pending = [], [], [item]
    while pending:
        node = pending.pop()
        inner = isinstance(node, list)
        labels.append(str(node.label() if inner else node) or EMPTY)
        arities.append(len(node) if inner else 0)
        pending += node[::-1] if inner else []
    labels[0] = labels[0] if item.label() else UNLABELLED_ROOT
    return Tree.from_preorder(labels, arities)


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
