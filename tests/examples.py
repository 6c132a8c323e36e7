"""Small inputs that several test files use."""

import random

import numpy as np

import verbkern as vk

LABELS = [
    *["A", "B", "SYNT##A", "POS##A", "cat::n", "LEX##cat::n", "dog::n", "bird::n", "rare::n"],
    *["eat::v", "see::v", "TARGET-eat::v", "TARGET-see::v", "dog::v"],
]
WORDS = ["cat::n", "dog", "bird::n", "eat::v", "see::v"]
PLAIN_VECTORS = dict(zip(WORDS, np.random.default_rng(0).normal(size=(5, 7)), strict=True))
VECTORS = vk.WordVectors(WORDS, list(PLAIN_VECTORS.values()))


def random_trees(count, seed, labels=LABELS, depth=3):
    rng = random.Random(seed)

    def grow(levels):
        width = rng.choice([0, 1, 1, 2, 2, 3, 4]) if levels else 0
        return vk.Tree(rng.choice(labels), [grow(levels - 1) for _ in range(width)])

    return [grow(depth) for _ in range(count)]


def conllu(*tokens):
    """Make a sentence's block from tokens written as "form lemma upos xpos head relation misc"."""
    lines = []
    for number, token in enumerate(tokens, 1):
        form, lemma, upos, xpos, head, relation, *misc = token.split()
        columns = [number, form, lemma, upos, xpos, "_", head, relation, "_", *(misc or "_")]
        lines.append("\t".join(map(str, columns)) + "\n")
    return "".join(lines) + "\n"


DOGS_BARK = conllu("Dogs dog NOUN NNS 2 nsubj", "bark bark VERB VBP 0 root Frame=Noise")
