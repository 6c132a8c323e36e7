"""The benchmark's inputs, read once."""

from __future__ import annotations

import ast
import random
import sysconfig
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

import verbkern as vk
from verbkern.syntax.constituency import treebank_to_ct
from verbkern.syntax.labels import is_lexical


def _functions(count: int) -> list[vk.Tree]:
    """Return the syntax trees of functions in Python's standard library, of 20 to 1,000 nodes."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    trees = (vk.tree_from_ast(node) for node in nodes if isinstance(node, ast.FunctionDef))
    return list(islice((tree for tree in trees if 20 <= tree.size <= 1000), count))


@dataclass
class Inputs:
    data: Path
    scratch: Path
    kelp: Path | None
    svm_light_tk: Path | None
    role_model: Path | None
    english: Path | None
    english_sources: Path | None
    english_encoder: Path | None
    lexicons: list[Path] | None
    released: Path | None

    @property
    def vector_file(self) -> Path:
        return self.data / "lsa250.txt.gz"

    @cached_property
    def vectors(self) -> vk.WordVectors:
        return vk.load_vectors(self.vector_file)

    @cached_property
    def framenet(self) -> tuple[list[vk.Instance], np.ndarray]:
        return vk.read_instances(self.data / "framenet15/train.conllu.gz", "Frame")

    @cached_property
    def all_framenet(self) -> list[vk.Instance]:
        return (
            self.framenet[0]
            + vk.read_instances(self.data / "framenet15/test.conllu.gz", "Frame")[0]
        )

    @cached_property
    def sentences(self) -> list[str]:
        """FrameNet's sentences as raw text, shuffled, since its file goes verb by verb."""
        texts = sorted({each.sentence.text() for each in self.framenet[0]})
        return random.Random(0).sample(texts, len(texts))

    def text_file(self, count: int) -> Path:
        """Write so many sentences, five to a paragraph."""
        chosen, path = self.sentences[:count], self.scratch / f"text{count}.txt"
        path.write_text(
            "\n\n".join(" ".join(chosen[n : n + 5]) for n in range(0, count, 5)), "utf-8"
        )
        return path

    def unmarked(self, shape: str) -> list[vk.Tree]:
        return vk.read_trees(self.data / f"trees/framenet-{shape}.txt.gz")

    def shapes(self) -> dict[str, list[vk.Tree]]:
        """The first two are like the trees that the engine was tuned on; the others are not."""
        verbs, treebank = self.framenet[0][:20_000], vk.Treebank()
        parses = [tree for name in treebank.files for tree in treebank.trees(name)]
        return {
            "FrameNet LCT": vk.build_trees(verbs, "lct"),
            "FrameNet GRCT": vk.build_trees(verbs, "grct"),
            "treebank CT": list(map(treebank_to_ct, parses)),
            "EWT sentences, LCT": vk.read_trees(self.data / "verbnet-ewt/train.conllu.gz"),
            "TREC GRCT": vk.read_trees(self.data / "trec/train.klp.gz", view="grct"),
            "Python functions": _functions(2000),
        }

    def with_more_words(
        self, trees: list[vk.Tree], times: int
    ) -> tuple[list[vk.Tree], vk.WordVectors]:
        """Respell each word in one of `times` ways, each with a vector of its own."""
        rng, words = random.Random(0), self.vectors.words

        def respelt(label: str) -> str:
            return label.replace("::", f"{rng.randrange(times)}::") if is_lexical(label) else label

        spellings = [word.replace("::", f"{n}::") for n in range(times) for word in words]
        return (
            [
                vk.Tree.from_preorder(list(map(respelt, tree.labels)), tree.arities)
                for tree in trees
            ],
            vk.WordVectors(spellings, np.tile(self.vectors.matrix, (times, 1))),
        )

    def tree_file(self, trees: list[vk.Tree]) -> Path:
        path = self.scratch / "trees.txt"
        path.write_text("".join(f"{tree}\n" for tree in trees), encoding="utf-8")
        return path
