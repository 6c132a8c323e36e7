"""Section 4.1's dependency representations: LCT, GRCT and the words-only LOCT."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from verbkern.syntax.labels import LEXICAL, SYNTACTIC, TAG, TARGET
from verbkern.syntax.sentence import NO_HEAD, Sentence
from verbkern.syntax.tree import Tree

# The dependents that a tree keeps under each token, with its top tokens under NO_HEAD.
Kept = Mapping[int, Sequence[int]]

_SLIGHT_RELATIONS = frozenset({"punct", "det", "cc", "P"})
_SEVERAL_ROOTS = SYNTACTIC + "ROOTS"


def whole(sentence: Sentence) -> Kept:
    dependents = sentence.dependents()
    return dict(enumerate(dependents, 0)) | {NO_HEAD: dependents[NO_HEAD]}


def pruned(sentence: Sentence, target: int, depth: int, ancestors: int) -> Kept:
    """Keep `depth` levels under the target, and its `ancestors` with their other dependents."""
    dependents, kept, level = sentence.dependents(), {}, [target]
    for _ in range(min(depth, len(dependents))):
        kept.update({token: dependents[token] for token in level})
        level = [below for token in level for below in dependents[token]]
    top = target
    for _ in range(ancestors):
        if sentence.heads[top] == NO_HEAD:
            break
        top = sentence.heads[top]
        kept[top] = dependents[top]
    kept[NO_HEAD] = [top]
    return kept


def lean(sentence: Sentence, kept: Kept, target: int) -> Kept:
    """Drop what hangs from the target's ancestors, and punctuation, determiners and the like."""
    path, token = set(), target
    while token != NO_HEAD:
        path.add(token)
        token = sentence.heads[token]

    def stays(token: int, head: int) -> bool:
        beside_path = head != target and (head in path or head == NO_HEAD)
        return token in path or not (beside_path or sentence.relations[token] in _SLIGHT_RELATIONS)

    return {head: [token for token in below if stays(token, head)] for head, below in kept.items()}


def word_label(sentence: Sentence, token: int, target: int | None) -> str:
    return _lexical_label(sentence.word(token), token == target)


@lru_cache(2**16)
def _lexical_label(word: str, is_target: bool) -> str:
    """Trees then share one string for a word, which also has its hash ready."""
    return LEXICAL + TARGET * is_target + word


def dependency_tree(
    sentence: Sentence, kind: str, kept: Kept, target: int | None
) -> tuple[Tree, list[int]]:
    """Return the tree, and the token that each of its nodes comes from."""
    tops = kept[NO_HEAD]
    nodes = [(_SEVERAL_ROOTS, len(tops), NO_HEAD)] if len(tops) > 1 else []
    # Holds tokens still to expand, and finished nodes that wait for their place in preorder.
    pending: list[int | tuple[str, int, int]] = list(reversed(tops))
    while pending:
        token = pending.pop()
        if not isinstance(token, int):
            nodes.append(token)
            continue
        below, word = kept.get(token, ()), word_label(sentence, token, target)
        if kind == "loct":
            nodes.append((word, len(below), token))
            pending += reversed(below)
            continue
        tag, name = TAG + sentence.tag(token), sentence.relations[token]
        relation = SYNTACTIC + ("ROOT" if name == "root" else name)
        if kind == "lct":
            nodes.append((word, len(below) + 2, token))
            pending += (relation, 0, token), (tag, 0, token), *reversed(below)
        else:
            nodes.append((relation, len(below) + 1, token))
            pending += [after for after in reversed(below) if after > token]
            pending += (word, 0, token), (tag, 1, token)
            pending += [before for before in reversed(below) if before < token]
    labels, arities, tokens = zip(*nodes, strict=True)
    return Tree.from_preorder(labels, arities), list(tokens)
