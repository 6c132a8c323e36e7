"""Small inputs that several test files use."""

import random

import numpy as np
from hypothesis import strategies as st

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

RELATIONS = [
    "nsubj",
    "dobj",
    "prep",
    "pobj",
    "pcomp",
    "attr",
    "acomp",
    "cc",
    "conj",
    "relcl",
    "punct",
    "aux",
    "det",
    "ccomp",
]


@st.composite
def sentences(draw):
    """Any parse at all: with crossing arcs, several roots, and relations in senseless places."""
    order = draw(st.permutations(range(draw(st.integers(1, 12)))))
    heads = [-1] * len(order)
    for place, token in enumerate(order):
        heads[token] = draw(st.sampled_from([*order[:place], *order[:place], -1]))
    words = [("be", "VERB"), ("order", "VERB"), ("dog", "NOUN"), ("to", "ADP"), (")", "PUNCT")]
    forms, tags = zip(*(draw(st.sampled_from(words)) for _ in order), strict=True)
    relations = [draw(st.sampled_from(RELATIONS)) for _ in order]
    return vk.Sentence(forms, forms, tags, ["_"] * len(order), heads, relations, ["_"] * len(order))
