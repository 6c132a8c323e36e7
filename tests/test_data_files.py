import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR

import verbkern as vk
from tests.examples import PLAIN_VECTORS, VECTORS, random_trees

KELP = "A B |BT:t| (a(b)) |ET| |BV:v| x:y:1.5 z:2 |EV| |BDV:d| 1,2 3 |EDV| |BS:s| Why ? |ES|\n"
LIGHT = "+1 |BT| (a (b c)) |BT| |ET| 1:0.5 3:2 |BV| 2:1 |EV| # a note\n-0.5 1:1\n"


def plain(examples):
    return [
        {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in e.items()} for e in examples
    ]


def test_kelp_files(write, tmp_path):
    examples, labels = vk.read_examples(write("\ufeff\r\n" + KELP.replace("\n", " \r\n")))
    views = {
        "t": vk.Tree.from_string("(a(b))"),
        "v": {"x:y": 1.5, "z": 2},
        "d": [1, 2, 3],
        "s": "Why ?",
    }
    assert (plain(examples), labels.tolist()) == ([views], ["A B"])
    examples[0]["t"] = vk.Tree("|ET|")
    vk.write_kelp(tmp_path / "out.klp", examples, labels)
    assert plain(vk.read_examples(tmp_path / "out.klp")[0]) == plain(examples)


def test_svm_light_files(write, tmp_path):
    examples, labels = vk.read_examples(write(LIGHT))
    first = {
        "tree1": vk.Tree.from_string("(a(b(c)))"),
        "tree2": None,
        "vector1": {"1": 0.5, "3": 2},
        "vector2": {"2": 1},
    }
    assert (examples, labels.tolist()) == ([first, {"vector1": {"1": 1}}], ["1", "-0.5"])
    vk.write_svm_light(tmp_path / "out", examples, labels)
    assert vk.read_examples(tmp_path / "out")[0] == examples


@pytest.mark.parametrize(
    "bad",
    [
        "A |BT:t| (a |ET|",
        "A |BT:t| (a)",
        "A |BV:v| x |EV|",
        "A |BV:v| x:nan |EV|",
        "A |BT:t| (a) |ET| x",
        "A",
    ],
)
def test_bad_lines_are_named(write, bad):
    with pytest.raises(vk.VerbkernError, match=r"input\.txt, line 2"):
        vk.read_examples(write(KELP + bad))


@given(
    st.lists(
        st.sampled_from(
            ["1", " ", "|BT|", "|BT:t|", "|ET|", "|BV|", "|EV|", "(a", ")", "2:1", "#", "\n"]
        )
    )
)
def test_any_text_is_read_or_refused(write, parts):
    try:
        examples, labels = vk.read_examples(write("".join(parts)))
    except vk.VerbkernError:
        return
    assert len(examples) == len(labels) > 0


def test_word_spaces(write, tmp_path):
    vectors = vk.load_vectors(write("2 2 0 0\na::n\t1.0\t0\t1,2\nb::v\t1.0\t0\t3,4\n"))
    vk.save_vectors(vectors, tmp_path / "out", word_space=True)
    assert vk.load_vectors(tmp_path / "out").matrix.tolist() == [[1, 2], [3, 4]]


def test_libsvm_output(run, write, tmp_path):
    run("gram", write("Y |BT:t| (a(b)) |ET|\nX |BT:t| |ET|\n"), "--libsvm", "-o", tmp_path / "K")
    assert (tmp_path / "K").read_text() == "2 0:1 1:1 2:0\n1 0:2 1:0 2:0\n"


@pytest.mark.parametrize("kind", ["linear", "poly", "rbf"])
def test_sums_and_products_equal_their_parts(kind):
    trees, dense = random_trees(30, 0), np.random.default_rng(0).normal(size=(30, 4))
    X = [{"t": t, "d": d, "s": dict(enumerate(d))} for t, d in zip(trees, dense, strict=True)]
    X = [x | {"s": {str(k): v for k, v in x["s"].items()}} for x in X]
    settings = {"gamma": 0.3, "degree": 2, "coef0": 1}
    by_vector = pairwise_kernels(dense, metric=kind, filter_params=True, **settings)
    normalised = by_vector / np.sqrt(np.outer(by_vector.diagonal(), by_vector.diagonal()))
    inner = vk.KernelSum(
        [("t", vk.TreeKernel(), 2), ("d", vk.VectorKernel(kind, normalize=False, **settings))]
    )
    kernel = clone(vk.KernelProduct([(None, inner), ("s", vk.VectorKernel(kind, **settings))]))
    expected = (2 * vk.TreeKernel()(trees) + by_vector) * normalised
    assert_allclose(kernel(X), expected, atol=1e-4)
    assert_allclose(kernel(X[:10], X[10:]), expected[:10, 10:], atol=1e-4)
    assert_allclose(kernel.diag(X), expected.diagonal(), atol=1e-4)


@pytest.mark.filterwarnings("ignore::verbkern.errors.VerbkernWarning")
def test_compositional_nodes_match_by_their_summed_vectors():
    unit = {word: vector / np.linalg.norm(vector) for word, vector in PLAIN_VECTORS.items()}
    a, b = unit["eat::v"] + unit["cat::n"], unit["see::v"]
    nodes = [
        "(COMP##obj<eat::v,cat::n>)",
        "(COMP##subj<see::v,rare::n>)",
        "(COMP##obj<cat::n,eat::v>)",
    ]
    assert_allclose(
        vk.TreeKernel("sptk", vectors=VECTORS)(nodes)[0],
        [1, a @ b / np.linalg.norm(a), 0],
        atol=1e-6,
    )


@pytest.mark.parametrize(
    ("name", "kernel"),
    [
        ("ptk", vk.TreeKernel("ptk", leaf_weight=5)),
        ("sstk", vk.TreeKernel("sst", count_leaves=True)),
    ],
)
def test_kelps_own_test_values(data, name, kernel):
    trees, expected = (
        vk.read_trees(data / "trec/test.klp.gz", view="grct"),
        np.loadtxt(data / f"reference/kelp-trec-{name}.txt"),
    )
    assert_allclose(kernel(trees).diagonal(1), expected, atol=1e-5)


def test_general_models_equal_scikit_learns(train, held_out, tmp_path):
    trees, others, kernel = (
        vk.build_trees(train[0]),
        vk.build_trees(held_out[0]),
        vk.TreeKernel("sst"),
    )
    sizes, labels = [tree.size for tree in trees], train[1].astype(str)
    pairs = [
        (vk.TreeClassifier(kernel), OneVsRestClassifier(SVC(kernel="precomputed", C=10)), labels),
        (vk.TreeClassifier(kernel), SVC(kernel="precomputed", C=10), labels < "3"),
        (vk.TreeRegressor(kernel), SVR(kernel="precomputed", C=10), sizes),
    ]
    for ours, theirs, y in pairs:
        ours.fit(trees, y).save(tmp_path / "m")
        method = "decision_function" if hasattr(ours, "classes_") else "predict"
        expected = getattr(theirs.fit(kernel(trees), y), method)(kernel(others, trees))
        assert_allclose(getattr(vk.load_model(tmp_path / "m"), method)(others), expected, atol=1e-4)


def test_nystrom(train, held_out):
    trees, kernel = vk.build_trees(train[0]), vk.TreeKernel()
    features = vk.Nystrom(kernel, len(trees)).fit_transform(trees)
    assert_allclose(features @ features.T, kernel(trees), atol=1e-4)
    pipeline = make_pipeline(vk.Nystrom(kernel, 60), RidgeClassifier(alpha=0.25)).fit(
        trees, train[1]
    )
    streamed = vk.TreeClassifier(kernel, nystrom=60).fit(trees, train[1])
    assert_allclose(streamed.decision_function(trees), pipeline.decision_function(trees), atol=1e-2)
    exact, approximate = (
        vk.VerbClassifier(nystrom=n).fit(*train).score(*held_out) for n in (None, 20)
    )
    assert approximate > exact - 0.15


def test_too_many_examples_are_refused_at_once():
    with pytest.raises(vk.VerbkernError, match=r"1,000,000 examples.*--nystrom"):
        vk.TreeClassifier().fit([vk.Tree("a")] * 1_000_000, [0, 1] * 500_000)


def test_commands(run, fail, write, tmp_path):
    lines = [f"{n % 2} |BT:t| (a(b{n % 2})) |ET| |BV:v| f{n % 2}:1 |EV|\n" for n in range(6)]
    data, model = write("".join(lines), "data.klp"), tmp_path / "m"
    assert "--view: t, v" in fail("fit", data, "-o", model)
    run("fit", data, "-o", model, "--view", "t:sst", "--view", "v:rbf:0.5", "--combine", "product")
    assert run("predict", model, data).split() == list("010101")
    assert json.loads(run("evaluate", model, data, "--json"))["accuracy"] == 1
    run("fit", data, "-o", model, "--view", "v", "--regression")
    assert json.loads(run("evaluate", model, data, "--json"))[
        "mean_absolute_error"
    ] == pytest.approx(0.1, abs=1e-3)
    assert "needs a verb classifier" in fail("fragments", model, "--class", "1")


def test_libsvm_keeps_numeric_targets(run, write, tmp_path):
    run("gram", write("1e-3 |BT| (a) |ET|\n2.5 |BT| (b) |ET|"), "--libsvm", "-o", tmp_path / "K")
    assert [line.split()[0] for line in (tmp_path / "K").read_text().splitlines()] == [
        "0.001",
        "2.5",
    ]


@pytest.mark.parametrize(
    "options", ["--paper", "--epsilon 1", "--regression --balanced", "--nystrom 1 --balanced"]
)
def test_options_without_effect_are_refused(fail, write, tmp_path, options):
    path = write("1 |BT| (a) |ET|\n2 |BT| (b) |ET|")
    message = fail("fit", path, "-o", tmp_path / "m.vk", *options.split())
    assert "only for" in message or "no balance" in message


@pytest.mark.filterwarnings("error")
def test_one_uncovered_support_tree_gives_no_warning(tmp_path):
    trees = ["(S (rare::n))", *(f"(S (cat::n) (A{n}))" for n in range(9))]
    model = vk.TreeClassifier(vk.TreeKernel("sptk", vectors=VECTORS)).fit(trees, list("ab" * 5))
    model.save(tmp_path / "m.vk")
    assert (vk.load_model(tmp_path / "m.vk").predict(trees) == model.predict(trees)).all()
