"""Section 4.1's dependency representations: LCT, GRCT and the words-only LOCT."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from verbkern.syntax.labels import LEXICAL, SYNTACTIC, TAG, TARGET
from verbkern.syntax.sentence import NO_HEAD, Sentence, word_of
from verbkern.syntax.tags import EMPTY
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
        above, level = level, []
        for token in above:
            kept[token] = dependents[token]
            level += dependents[token]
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

    relations = sentence.relations
    return {
        head: [token for token in below if token in path]
        if head != target and (head in path or head == NO_HEAD)
        else [token for token in below if relations[token] not in _SLIGHT_RELATIONS]
        for head, below in kept.items()
    }


def word_label(sentence: Sentence, token: int, target: int | None) -> str:
    lemma = sentence.lemmas[token]
    lemma = sentence.forms[token] if lemma == EMPTY else lemma
    return _lexical_label(lemma, sentence.upos[token], sentence.xpos[token], token == target)


# Through these two, trees share one string for a label, which also has its hash ready.
@lru_cache(2**16)
def _lexical_label(lemma: str, upos: str, xpos: str, is_target: bool) -> str:
    return LEXICAL + TARGET * is_target + word_of(lemma, upos, xpos)


@lru_cache(2**12)
def _grammar_labels(upos: str, xpos: str, relation: str) -> tuple[str, str]:
    return TAG + (upos if xpos == EMPTY else xpos), SYNTACTIC + (
        "ROOT" if relation == "root" else relation
    )


def dependency_tree(
    sentence: Sentence, kind: str, kept: Kept, target: int | None
) -> tuple[Tree, list[int]]:
    """Return the tree, and the token that each of its nodes comes from."""
    tops, upos, xpos, relations = kept[NO_HEAD], sentence.upos, sentence.xpos, sentence.relations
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
        tag, relation = _grammar_labels(upos[token], xpos[token], relations[token])
        if kind == "lct" and not below:
            nodes += (word, 2, token), (tag, 0, token), (relation, 0, token)
        elif kind == "lct":
            nodes.append((word, len(below) + 2, token))
            pending += (relation, 0, token), (tag, 0, token), *reversed(below)
        else:
            nodes.append((relation, len(below) + 1, token))
            pending += [after for after in reversed(below) if after > token]
            pending += (word, 0, token), (tag, 1, token)
            pending += [before for before in reversed(below) if before < token]
    labels, arities, tokens = zip(*nodes, strict=True)
    return Tree.from_preorder(labels, arities), list(tokens)
