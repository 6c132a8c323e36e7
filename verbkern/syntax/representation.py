"""From a sentence or a target in it to the tree that a kernel compares."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from verbkern.errors import VerbkernError, check_choice
from verbkern.syntax import dependency_trees
from verbkern.syntax.adapters import as_parsed
from verbkern.syntax.constituency import constituency_tree, phrases_of
from verbkern.syntax.sentence import NO_HEAD, Instance, Sentence
from verbkern.syntax.sequences import flat_tree
from verbkern.syntax.tree import Tree

TREES = ("lct", "grct", "loct", "ct", "words")
_NO_CONSTITUENTS = (
    "ct needs a comment '# constituency = (S ...)' on each sentence, "
    "as `verbkern import semlink` and `import propbank` write"
)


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
                words = [dependency_trees.word_label(sentence, token, target) for token in tokens]
                if self.tree == "words":
                    return flat_tree(words), [NO_HEAD, *tokens]
                if not sentence.constituency:
                    raise VerbkernError(_NO_CONSTITUENTS)
                focus = target if self.prune else None
                return constituency_tree(phrases_of(sentence.constituency), words, focus)
            if target is None or not self.prune:
                kept = dependency_trees.whole(sentence)
            else:
                kept = dependency_trees.pruned(sentence, target, self.depth, self.ancestors)
                kept = dependency_trees.lean(sentence, kept, target) if self.lean else kept
            return dependency_trees.dependency_tree(sentence, self.tree, kept, target)
        except VerbkernError as error:
            raise VerbkernError(f"{sentence.origin}: {error}") from None


def tree_for_kernel(tree: str, kind: str) -> str:
    """SK and BOW read the sentence's words, whichever tree was asked for."""
    return "words" if kind in ("sk", "bow") else tree


def build_trees(
    items: Iterable[Any],
    tree: str = "lct",
    *,
    prune: bool = True,
    depth: int = 2,
    ancestors: int = 1,
    lean: bool = False,
) -> list[Tree]:
    """Build a whole tree for each sentence, or a marked and pruned one for each instance.

    spaCy's documents and spans count as sentences, and its tokens as instances.
    """
    return list(map(Representation(tree, prune, depth, ancestors, lean).build, as_parsed(items)))
