"""Trees from other sources, a similarity of one's own, and the exact SVM's working set."""

import ast
import math
import pickle
from collections import Counter
from xml.etree import ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC, SVR

import verbkern as vk
from tests import naive
from tests.examples import VECTORS, random_trees
from verbkern.evaluation.classifiers import calibration_error
from verbkern.svm import exact
from verbkern.syntax import label_table

NAMES = ["a", "b", "c", "d", "e"]
TREES = random_trees(25, 2, [*NAMES, "other"])
ROOTS = np.random.default_rng(0).normal(size=(5, 3)) * [[1], [1], [1], [0], [1]]
MATRIX = ROOTS @ ROOTS.T / 3


def listed(a, b):
    return MATRIX[NAMES.index(a), NAMES.index(b)] if a in NAMES and b in NAMES else float(a == b)


@pytest.mark.parametrize(
    "similarity",
    [listed, (NAMES, MATRIX), pd.DataFrame(MATRIX, NAMES, NAMES)],
    ids=["function", "matrix", "frame"],
)
def test_own_similarity_follows_the_definition(monkeypatch, similarity):
    monkeypatch.setattr(naive, "similarity", lambda u, v, *_: listed(u.label, v.label))
    expected = naive.gram(TREES, TREES, "ptk", leaf_weight=0.5)
    kernel = vk.TreeKernel(similarity=similarity, leaf_weight=0.5, normalize=False)
    assert_allclose(kernel(TREES), expected, atol=1e-5)
    assert_allclose(kernel.diag(TREES), expected.diagonal(), atol=1e-5)
    small = min(range(25), key=lambda n: TREES[n].size)  # Its index lacks most of the labels.
    fitted = pickle.loads(pickle.dumps(kernel.fit([TREES[small]])))
    assert_allclose(fitted.transform(TREES)[:, 0], expected[small], atol=1e-5)
    assert kernel.explain(*TREES[1:3]).value == pytest.approx(expected[1, 2], abs=1e-5)


def test_a_function_is_asked_once_for_each_pair_of_labels():
    asked = Counter()
    kernel = vk.TreeKernel("sptk", similarity=lambda a, b: asked.update([(a, b)]) or listed(a, b))
    kernel.fit(TREES[:1]).transform(TREES)
    kernel.transform(TREES)
    assert set(asked.values()) == {1} and len(asked) == 36


@pytest.mark.parametrize(
    ("similarity", "cause"),
    [
        (lambda a, b: a <= b, "must be symmetric, but '"),
        (lambda a, b: math.inf if "c" in (a, b) else 1, "'c'.* not a finite number"),
        (lambda a, b: None, "not a finite number"),
        (lambda a, b: "high", "must be a number"),
        ((NAMES, np.triu(MATRIX)), "must be symmetric"),
        ((NAMES, MATRIX * np.nan), "not a finite number"),
        ((NAMES[1:], MATRIX), "square matrix"),
        ((["a", "SYNT##a"], np.eye(2)), "twice"),
        (MATRIX, "function of two labels"),
    ],
)
def test_a_bad_similarity_is_refused(similarity, cause):
    with pytest.raises(vk.VerbkernError, match=cause):
        vk.TreeKernel(similarity=similarity)(TREES)


def test_a_similarity_is_stored_or_refused(tmp_path):
    for kernel in (
        vk.TreeKernel("sst", similarity=listed),
        vk.TreeKernel("sptk", vectors=VECTORS, similarity=listed),
    ):
        with pytest.raises(vk.VerbkernError, match="only for ptk"):
            kernel(TREES)
    model = vk.TreeClassifier(vk.TreeKernel(similarity=(NAMES, MATRIX))).fit(
        TREES, np.arange(25) % 3
    )
    model.save(tmp_path / "m.vk")
    assert_allclose(
        vk.load_model(tmp_path / "m.vk").decision_function(TREES),
        model.decision_function(TREES),
        atol=1e-5,
    )
    with pytest.raises(vk.VerbkernError, match="similarity function"):
        model.set_params(kernel__similarity=listed).fit(TREES, np.arange(25) % 3).save(
            tmp_path / "m.vk"
        )


LABEL = st.text(st.characters(), min_size=1)


@given(
    st.recursive(
        LABEL,
        lambda below: st.builds(lambda a, b: [a, *b], LABEL, st.lists(below, max_size=3)),
        max_leaves=8,
    )
)
def test_labels_may_hold_any_characters(nested):
    def flat(node):
        return [node] if isinstance(node, str) else [label for each in node for label in flat(each)]

    tree = vk.tree_from_lists(nested)
    assert list(tree.labels) == flat(nested) and vk.Tree.from_string(str(tree)) == tree
    assert_allclose(vk.TreeKernel()([tree], [str(tree)]), 1, atol=1e-5)


def test_python_code():
    one, renamed = "def f(x):\n  return x.y + 'a (b)'", "def g(z):\n  return z.w + 2"
    tree = vk.tree_from_ast(one)
    assert {"f", "x", "y", "'a (b)'", "Add"} <= set(tree.labels) and "Load" not in tree.labels
    assert vk.tree_from_ast(one, values=False) == vk.tree_from_ast(renamed, values=False) != tree
    assert_array_equal(
        vk.TreeKernel()([ast.parse(one), ast.parse(renamed)]),
        vk.TreeKernel()([tree, vk.tree_from_ast(renamed)]),
    )
    alike = (
        "if a:\n b\n c",
        "if a:\n b\nelse:\n c",
        "x[1:]",
        "x[:1]",
        "lambda *a: 1",
        "lambda **a: 1",
    )
    assert len(set(map(vk.tree_from_ast, alike))) == len(alike)
    with pytest.raises(vk.VerbkernError, match="not Python"):
        vk.tree_from_ast("def (")


def test_elements_of_three_libraries_give_one_tree():
    import bs4
    import lxml.html

    text = '<div id="" class="a b">One\n <!-- note -->two<b>(3)</b> four <br/></div>'
    expected = vk.tree_from_lists(
        ["div", ["@class", "a b"], ["@id", ""], "One two", ["b", "(3)"], "four", "br"]
    )
    for element in (
        ET.fromstring(text),
        lxml.html.fromstring(text),
        bs4.BeautifulSoup(text, "html.parser").div,
    ):
        assert vk.tree_from_element(element) == expected
        assert str(vk.tree_from_element(element, text=False, attributes=False)) == "(div(b)(br))"
        assert vk.TreeKernel()([element], [expected]) == pytest.approx(1, abs=1e-5)
        with pytest.raises(vk.VerbkernError, match="single one"):
            vk.TreeKernel()(element)


def test_a_list_that_holds_itself_is_refused():
    (endless := ["a"]).append(endless)
    with pytest.raises(vk.VerbkernError, match="limit"):
        vk.tree_from_lists(endless)


def test_the_table_of_labels_is_bounded_and_changes_no_value(monkeypatch):
    kernel = vk.TreeKernel("sptk", vectors=VECTORS)
    before = random_trees(30, 4)
    expected = kernel(before)
    monkeypatch.setattr(label_table, "_MOST_BYTES", 1500)
    after = random_trees(30, 4)
    assert len({id(tree._table) for tree in after}) > 3 and after == before
    assert_array_equal(kernel(after), expected)
    assert_array_equal(kernel(before[:15] + after[15:]), expected)


def parse_of(grct):
    """Recover the dependency parse that a GRCT was made from."""
    tokens, children, heads, own = [], grct.child_lists(), {}, {}
    for node, label in enumerate(grct.labels):
        heads |= dict.fromkeys(children[node], node)
        if label.startswith("POS##"):
            own[heads[node]] = len(tokens)
            lemma = grct.labels[node + 1][5:].rpartition("::")[0]
            tokens.append((lemma, label[5:], heads[node]))
    lemmas, tags, tops = zip(*tokens, strict=True)
    above, none = [own[heads[top]] if top else -1 for top in tops], ["_"] * len(tokens)
    return vk.Sentence(
        lemmas, lemmas, none, tags, above, [grct.labels[top][6:] for top in tops], none
    )


@pytest.mark.parametrize("kind", ["clct", "cgrct"])
def test_compositional_trees_are_those_of_kelps_trec_file(data, lsa250, kind):
    examples, _ = vk.read_examples(data / "trec/test.klp.gz")
    built = vk.build_trees([parse_of(each["grct"]) for each in examples], kind)
    kernel = vk.TreeKernel("sptk", vectors=lsa250)
    assert_allclose(kernel(built), kernel([each[kind] for each in examples]), atol=1e-5)


@pytest.mark.parametrize(
    "sizes", [exact.Sizes(40, 600, 1000), exact.Sizes(40, 600, 0), exact.Sizes(30, 80, 0)]
)
def test_a_working_set_gives_the_whole_matrixs_solution(monkeypatch, sizes):
    monkeypatch.setattr(exact.GramMatrix, "sizes", sizes)
    trees, kernel, rng = random_trees(500, 8), vk.TreeKernel(), np.random.default_rng(0)
    gram, weights = kernel(trees).astype(float), rng.uniform(0.5, 2, 500)
    sizes_of = np.log([tree.size for tree in trees])
    for labels in (
        sizes_of + rng.normal(size=500) / 3 > 1.5,
        np.array([tree.label == "A" for tree in trees]),
    ):
        ratio = weights[~labels].sum() / weights[labels].sum()
        whole = SVC(C=3, kernel="precomputed", class_weight={0: 1, 1: ratio}).fit(
            gram, labels, weights
        )
        model = vk.TreeClassifier(kernel, C=3, balanced=True).fit(trees, labels, weights)
        assert_allclose(model.decision_function(trees), whole.decision_function(gram), atol=1e-2)
    whole = SVR(C=2, epsilon=0.3, kernel="precomputed").fit(gram, sizes_of, weights)
    model = vk.TreeRegressor(kernel, C=2, epsilon=0.3).fit(trees, sizes_of, weights)
    assert_allclose(model.predict(trees), whole.predict(gram), atol=1e-2)


@pytest.mark.parametrize("nystrom", [None, 300])
def test_probabilities_are_calibrated(data, nystrom):
    examples, labels = vk.read_examples(data / "trec/train.klp.gz")
    trees = [each["grct"] for each in examples]
    model = vk.TreeClassifier(vk.TreeKernel("sst"), nystrom=nystrom).fit(
        trees[:3000], labels[:3000]
    )
    shares, predicted = model.predict_proba(trees[3000:]), model.predict(trees[3000:])
    assert_allclose(shares.sum(axis=1), 1)
    assert_array_equal(model.classes_[shares.argmax(axis=1)], predicted)
    assert calibration_error(shares.max(axis=1), predicted == labels[3000:]) < 0.04


@pytest.mark.parametrize("classes", [2, 3])
def test_a_tree_classifier_explains_itself(run, tmp_path, classes):
    trees = [
        vk.Tree("S", [tree, vk.Tree("cue", [vk.Tree(f"c{n % classes}")])])
        for n, tree in enumerate(random_trees(60, 1, depth=2))
    ]
    examples, labels = (
        [{"t": t, "v": {"x": n / 60}} for n, t in enumerate(trees)],
        np.arange(60) % classes,
    )
    model = vk.TreeClassifier(
        vk.KernelSum([("v", vk.VectorKernel(), 0.1), ("t", vk.TreeKernel("sst"))])
    ).fit(examples, labels)
    for name in range(classes):
        assert str(model.fragments(name).in_favour[0]) == f"(cue(c{name}))"
        why = model.explain(examples[name])
        assert why.label == str(name) and why.neighbours[0].in_class
        assert max(why.records(), key=lambda row: row["contribution"])["word"] == "cue"
        assert why.margin == pytest.approx(
            why.bias + sum(why.contributions) + sum(why.other.values()), abs=1e-4
        )
    assert str(model.fragments(0, 1).against[0]) == "(cue(c1))"
    with pytest.raises(vk.VerbkernError, match="class must be one of"):
        model.explain(examples[0], 7)
    model.save(tmp_path / "m.vk")
    vk.write_kelp(tmp_path / "a.klp", examples, labels)
    assert "(cue(c1))" in run("fragments", tmp_path / "m.vk", "--class", 1)
    assert "nearest support trees" in run(
        "explain",
        tmp_path / "m.vk",
        tmp_path / "a.klp",
        "--limit",
        1,
        "--html",
        tmp_path / "a.html",
    )
