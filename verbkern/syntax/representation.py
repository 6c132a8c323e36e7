"""From a sentence, or a target in it, to the tree that a kernel compares.

The trees are those of section 4.1 of the 2012 paper. `build_trees` describes each kind.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral
from typing import Any

from verbkern.errors import VerbkernError, check_choice
from verbkern.syntax import labels
from verbkern.syntax.adapters import as_parsed
from verbkern.syntax.constituency import constituency_tree, phrases_of
from verbkern.syntax.labels import LEXICAL, SYNTACTIC, TAG, TARGET
from verbkern.syntax.relations import DROPPED_WHEN_LEAN, canonical
from verbkern.syntax.sentence import NO_HEAD, Instance, Sentence, word_of
from verbkern.syntax.tags import EMPTY
from verbkern.syntax.tree import Tree

# The dependents that a tree keeps under each token, with its top tokens under NO_HEAD.
Kept = Mapping[int, Sequence[int]]

_SEVERAL_ROOTS = SYNTACTIC + "ROOTS"

TREES = ("lct", "grct", "loct", "ct", "words", "clct", "cgrct")
_NO_WORD = "*::*"  # the head of a root, in a compositional node
_NO_CONSTITUENTS = (
    "ct needs a comment '# constituency = (S ...)' on each sentence, "
    "as `verbkern import semlink` and `import propbank` write"
)


def flat_tree(words: list[str]) -> Tree:
    """Return a tree with the words as the children of a dummy root."""
    return Tree.from_preorder([labels.WORDS, *words], [len(words)] + [0] * len(words))


def sequence_tree(items: Sequence[str]) -> Tree | None:
    """Return a sequence as the children of a dummy root, or None if it is empty."""
    if not all(isinstance(item, str) and item for item in items):
        raise VerbkernError("the items of a sequence must be strings, and not empty ones")
    arities = [len(items)] + [0] * len(items)
    return Tree.from_preorder([labels.SEQUENCE, *items], arities) if items else None


def whole(sentence: Sentence) -> Kept:
    """Keep every token of the sentence."""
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
    """Prune further, keeping of the ancestors only the path down to the target.

    Under the target, punctuation, determiners and coordinating conjunctions are dropped.
    """
    path, token = set(), target
    while token != NO_HEAD:
        path.add(token)
        token = sentence.heads[token]

    relations = sentence.relations
    return {
        head: [token for token in below if token in path]
        if head != target and (head in path or head == NO_HEAD)
        else [token for token in below if canonical(relations[token]) not in DROPPED_WHEN_LEAN]
        for head, below in kept.items()
    }


def word_label(sentence: Sentence, token: int, target: int | None) -> str:
    """Return a token's node label, such as `LEX##dog::n`, or `LEX##TARGET-order::v` if marked."""
    lemma = sentence.lemmas[token]
    lemma = sentence.forms[token] if lemma == EMPTY else lemma
    return _lexical_label(lemma, sentence.upos[token], sentence.xpos[token], token == target)


# These two functions are cached so that all trees share one string for each label. That saves
# memory, and the string's hash is computed only once.
@lru_cache(2**16)
def _lexical_label(lemma: str, upos: str, xpos: str, is_target: bool) -> str:
    return LEXICAL + TARGET * is_target + word_of(lemma, upos, xpos)


@lru_cache(2**12)
def _grammar_labels(upos: str, xpos: str, relation: str) -> tuple[str, str]:
    """Return the node labels of a token's part of speech and of its relation."""
    return TAG + (upos if xpos == EMPTY else xpos), SYNTACTIC + (
        "ROOT" if relation == "root" else relation
    )


def _composition(sentence: Sentence, token: int, relation: str) -> str:
    """Return the label that joins a token to its head, as `COMP##dobj<eat::v,apple::n>`."""
    head = _NO_WORD if sentence.heads[token] == NO_HEAD else sentence.word(sentence.heads[token])
    return (
        f"{labels.COMPOSITIONAL}{relation.removeprefix(SYNTACTIC)}<{head},{sentence.word(token)}>"
    )


def dependency_nodes(
    sentence: Sentence, kind: str, kept: Kept, target: int | None
) -> tuple[Sequence[str], Sequence[int], Sequence[int]]:
    """Return the labels, arities and tokens of a tree of any kind but "ct" and "words"."""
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
        elif kind == "clct":
            nodes.append((_composition(sentence, token, relation), len(below) + 3, token))
            pending += (word, 0, token), (relation, 0, token), (tag, 0, token), *reversed(below)
        else:
            top = relation if kind == "grct" else _composition(sentence, token, relation)
            nodes.append((top, len(below) + 1, token))
            pending += [after for after in reversed(below) if after > token]
            pending += (word, 0, token), (tag, 1, token)
            pending += [before for before in reversed(below) if before < token]
    labels, arities, tokens = zip(*nodes, strict=True)
    return labels, arities, tokens


@dataclass(frozen=True)
class Representation:
    """A kind of tree, and how it is pruned around a target. The defaults are the paper's.

    `depth` levels are kept under the target, and `ancestors` levels above it, each with its other
    dependents. `lean` drops those, and punctuation, determiners and conjunctions. The tree `words`
    is the whole sentence under a dummy root, for SK and BOW.
    """

    tree: str = "lct"
    prune: bool = True
    depth: int = 2
    ancestors: int = 1
    lean: bool = False

    def __post_init__(self) -> None:
        check_choice("the tree", self.tree, TREES)
        for name, levels in (("depth", self.depth), ("ancestors", self.ancestors)):
            if not isinstance(levels, Integral) or levels < 0:
                raise VerbkernError(f"{name} must be a whole number, 0 or more, not {levels!r}")

    def build(self, item: Sentence | Instance) -> Tree:
        return self.aligned(item)[0]

    def aligned(self, item: Sentence | Instance) -> tuple[Tree, list[int]]:
        """Return the tree, and each node's token, which is NO_HEAD where there is none."""
        sentence, target = (
            (item.sentence, item.target) if isinstance(item, Instance) else (item, None)
        )
        try:
            if self.tree in ("words", "ct"):
                tokens = range(len(sentence.forms))
                words = [word_label(sentence, token, target) for token in tokens]
                if self.tree == "words":
                    return flat_tree(words), [NO_HEAD, *tokens]
                if not sentence.constituency:
                    raise VerbkernError(_NO_CONSTITUENTS)
                focus = target if self.prune else None
                return constituency_tree(phrases_of(sentence.constituency), words, focus)
            if target is None or not self.prune:
                kept = whole(sentence)
            else:
                kept = pruned(sentence, target, self.depth, self.ancestors)
                kept = lean(sentence, kept, target) if self.lean else kept
            names, arities, owners = dependency_nodes(sentence, self.tree, kept, target)
            return Tree.from_preorder(names, arities), list(owners)
        except VerbkernError as error:
            raise VerbkernError(f"{sentence.origin}: {error}") from None


def build_trees(
    items: Iterable[Any],
    tree: str = "lct",
    *,
    prune: bool = True,
    depth: int = 2,
    ancestors: int = 1,
    lean: bool = False,
) -> list[Tree]:
    """Turn parsed sentences, or verbs in them, into the trees that a kernel compares.

    A sentence gives its whole tree. An instance gives a tree in which its target is marked, and
    which is pruned around that target.

    Parameters
    ----------
    items : iterable
        Sentences or instances. spaCy's documents and spans count as sentences, and its tokens as
        instances.
    tree : {"lct", "grct", "loct", "clct", "cgrct", "ct", "words"}, default="lct"
        The kind of tree. In the lexical-centred tree, "lct", each word is over its dependents, its
        tag and its relation. In the grammatical-relation-centred tree, "grct", each relation is
        over its dependents and its tagged word. The lexical-only tree, "loct", has just the words.
        "ct" is the constituency tree, which the sentence must have. "words" is the whole sentence
        under a dummy root, for the kernels SK and BOW. "clct" and "cgrct" are the compositional
        forms of the first two, whose inner nodes each join a word to its head.
    prune : bool, default=True
        Keep only the part near an instance's target. For "ct" that is the target's clause.
    depth : int, default=2
        The levels of dependents that are kept under the target.
    ancestors : int, default=1
        The levels that are kept above the target, each with its other dependents.
    lean : bool, default=False
        Also drop those other dependents, and punctuation, determiners and conjunctions.

    Returns
    -------
    list of Tree
        One tree for each sentence or instance.

    Examples
    --------
    >>> X, y = vk.read_instances("train.conllu", "VerbNet")
    >>> print(vk.build_trees(X[:1], "loct", depth=1, lean=True)[0])
    (LEX##TARGET-order::v(LEX##judge::n)(LEX##company::n)(LEX##repay::v))
    """
    return list(map(Representation(tree, prune, depth, ancestors, lean).build, as_parsed(items)))
