import gzip
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import verbkern as vk
from tests.examples import DOGS_BARK, conllu
from verbkern.syntax.arguments import understood_slots

LABEL = st.text(min_size=1) | st.sampled_from(["(", "\\", "\\u0028", "a b", "1\\/2"])
TREES = st.recursive(
    LABEL.map(vk.Tree), lambda below: st.builds(vk.Tree, LABEL, st.lists(below)), max_leaves=8
)


@given(TREES)
def test_any_tree_survives_text_and_pickling(tree):
    assert vk.Tree.from_string(str(tree)) == tree == pickle.loads(pickle.dumps(tree))
    assert vk.Tree(tree.label, tree.children) == tree


@given(st.text("() ab\n\\"))
def test_any_text_parses_or_is_refused(text):
    try:
        tree = vk.Tree.from_string(text)
    except vk.VerbkernError:
        return
    assert sum(tree.arities) == tree.size - 1


def test_penn_style_and_files_as_saved(write):
    text = "\ufeff( (NP (DT the)\r\n    (NN 1\\/2)) )\r\n\r\n(a(b)) (c)  "
    expected = ["(NP(DT(the))(NN(1\\/2)))", "(a(b))", "(c)"]
    assert list(map(str, vk.read_trees(write(text)))) == expected
    assert list(map(str, vk.read_trees(write(gzip.compress(text.encode()), "t.gz")))) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a)\n(b(c)\n(d)\n", "line 2: unbalanced"),
        ("(a)\n(b))\n", "line 2: unbalanced"),
        ("(a)\nword (b)\n", "line 2: 'word' stands outside"),
        ("(a())", "line 1: a '.' has no label"),
        ('(Str "f(x)")', "part of a word"),
        ('(Str "f (x) y")', "part of a word"),
        (" \n", "empty"),
        ("(a" * 20_001 + ")" * 20_001, "limit of 20,000 nodes"),
        ("(a" + "(b)" * 2001 + ")", "limit of 2,000 children"),
        (b"(caf\xe9)", "not UTF-8"),
    ],
    ids=range(10),
)
def test_bad_brackets(write, text, message):
    with pytest.raises(vk.VerbkernError, match=f"input.txt.*{message}"):
        vk.read_trees(write(text))


def test_an_outer_bracket_with_several_trees():
    text = "( (S (NP (PRP We)) (VP (VBD left))) (. .))"
    assert str(vk.Tree.from_string(text)) == "(ROOT(S(NP(PRP(We)))(VP(VBD(left))))(.(.)))"


def test_kelps_untyped_nodes_match_the_originals():
    assert vk.TreeKernel("sst")(["(NP(DT(a)))"], ["(NOTYPE##NP(NOTYPE##DT(NOTYPE##a)))"]) == 1


def test_each_representation(write):
    path = write(DOGS_BARK)
    built = {tree: str(vk.read_trees(path, tree, "Frame")[0]) for tree in ("lct", "grct", "loct")}
    assert built == {
        "lct": "(LEX##TARGET-bark::v(LEX##dog::n(POS##NNS)(SYNT##nsubj))(POS##VBP)(SYNT##ROOT))",
        "grct": "(SYNT##ROOT(SYNT##nsubj(POS##NNS(LEX##dog::n)))(POS##VBP(LEX##TARGET-bark::v)))",
        "loct": "(LEX##TARGET-bark::v(LEX##dog::n))",
    }
    assert str(vk.read_trees(path, "loct")[0]) == "(LEX##bark::v(LEX##dog::n))"


@pytest.mark.parametrize(
    ("pruning", "expected"),
    [
        ({}, "(b(TARGET-c(d(e)))(g))"),
        ({"depth": 0, "ancestors": 0}, "(TARGET-c)"),
        ({"depth": 3, "ancestors": 9}, "(a(b(TARGET-c(d(e(f))))(g)))"),
        ({"lean": True}, "(b(TARGET-c(d(e))))"),
        ({"prune": False}, "(SYNT##ROOTS(a(b(TARGET-c(d(e(f))))(g(h))))(i))"),
    ],
)
def test_pruning(write, pruning, expected):
    heads = dict(zip("abcdefghi", [0, 1, 2, 3, 4, 5, 2, 7, 0], strict=True))
    tokens = [f"{w} {w} X _ {head} dep {'K=x' * (w == 'c')}" for w, head in heads.items()]
    (tree,) = vk.read_trees(write(conllu(*tokens)), "loct", "K", **pruning)
    assert str(tree).replace("LEX##", "").replace("::f", "") == expected


def test_other_languages_use_universal_tags(write):
    path = write(
        conllu(
            "Hunde Hund NOUN _ 2 nsubj", "bellen _ VERB VVFIN 0 root", "laut laut ADV ADJD 2 advmod"
        )
    )
    (tree,) = vk.read_trees(path)
    assert [label for label in tree.labels if "::" in label or "POS" in label] == [
        "LEX##bellen::v", "LEX##hund::n", "POS##NOUN", "LEX##laut::r", "POS##ADJD", "POS##VVFIN"
    ]  # fmt: skip


def test_a_sentence_2000_deep(write):
    path = write(conllu(*(f"w w X _ {head} dep" for head in range(2000))))
    assert vk.read_trees(path, "grct")[0].size == 6000


@pytest.mark.parametrize("shape", ["lct", "grct"])
def test_pruned_trees_have_the_reference_shapes(data, shape):
    ours = vk.read_trees(data / "framenet15/train.conllu.gz", shape, "Frame")
    reference = vk.read_trees(data / f"trees/framenet-{shape}.txt.gz")
    assert [tree.arities for tree in ours[:10_000]] == [tree.arities for tree in reference]


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        (
            [
                "cake cake NOUN NN 2 nsubj:pass",
                "eaten eat VERB VBN 0 root K=x",
                "by by ADP IN 4 case",
                "Al Al PROPN NNP 2 obl:agent",
            ],
            [("subject", "Al"), ("object", "cake")],
        ),
        (
            [
                "I I PRON PRP 2 nsubj",
                "told tell VERB VBD 0 root",
                "Al Al PROPN NNP 2 dobj",
                "sit sit VERB VB 2 xcomp K=x",
                "down down ADP RP 4 prt",
                "on on ADP IN 4 prep",
                "it it PRON PRP 6 pobj",
            ],
            [("subject", "Al"), ("particle", "down"), ("on", "it")],
        ),
        (
            [
                "Al Al PROPN NNP 2 nsubj",
                "sang sing VERB VBD 0 root",
                "left leave VERB VBD 2 conj K=x",
            ],
            [("subject", "Al")],
        ),
        (
            [
                "cake cake NOUN NN 0 root",
                "which which PRON WDT 4 obj",
                "Al Al PROPN NNP 4 nsubj",
                "ate eat VERB VBD 1 acl:relcl K=x",
            ],
            [("subject", "Al"), ("object", "cake")],
        ),
    ],
)
def test_understood_arguments(write, tokens, expected):
    (verb,), _ = vk.read_instances(write(conllu(*tokens)), "K")
    slots = understood_slots(verb.sentence, verb.target)
    assert [(role, verb.sentence.forms[head]) for role, head in slots] == expected
