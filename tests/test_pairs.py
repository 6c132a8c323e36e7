"""Kernels on pairs, forests and sequences, their files, and the ranker."""

import json
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.svm import LinearSVC

import verbkern as vk
from tests import naive
from tests.examples import PLAIN_VECTORS, VECTORS, random_trees
from verbkern.svm import exact

TREES = random_trees(40, 3)
PAIRS = list(zip(TREES[:20], TREES[20:], strict=True))
KLP = (
    "a |<| |BT:tree| (S(NP(D(the))(N(dog)))(VP(V(barks)))) |ET| "
    "|,| |BT:tree| (S(NP(N(dog)))(VP(V(eats))(NP(N(meat))))) |ET| |>| "
    "|BSQ:words| (the)(dog)(saw)(the)(big)(dog) |ESQ|\n"
    "b |<| |BT:tree| (S(NP(D(a))(N(cat)))(VP(V(eats)))) |ET| "
    "|,| |BT:tree| (NP(D(the))(N(meat))) |ET| |>| "
    "|BSQ:words| (the)(big)(cat)(saw)(the)(dog) |ESQ|\n"
)
MEMBERS = vk.KernelSum([("tree", vk.TreeKernel())])
# What KeLP computes for KLP, from bench/drivers/KelpPairs.java: K(a, a), K(b, a) and K(b, b).
KELP_VALUES = [
    (vk.PairKernel(MEMBERS), [2.0, 1.17431, 2.0]),
    (vk.PairKernel(MEMBERS, "product"), [1.0, 0.34244, 1.0]),
    (vk.PairKernel(MEMBERS, crossed=True), [3.339452, 2.400103, 2.788492]),
    (vk.PairKernel(MEMBERS, "product", crossed=True), [1.448533, 0.714853, 1.15543]),
    (vk.PairKernel(MEMBERS, "preference"), [0.660548, -0.051482, 1.211508]),
    (vk.PairKernel(MEMBERS, within=True), [2.448533, 1.438347, 2.15543]),
    (vk.PairKernel(MEMBERS, "product", crossed=True, within=True), [1.897066, 0.978889, 1.31086]),
    (
        vk.KernelSum([("words", vk.SequenceKernel(normalize=False))]),
        [12.211185, 7.012889, 10.044269],
    ),
]


@pytest.mark.parametrize(("kernel", "expected"), KELP_VALUES)
def test_values_are_kelps(write, kernel, expected):
    examples, _ = vk.read_examples(write(KLP, "pairs.klp"))
    for gram in (kernel(examples), kernel(examples, list(examples))):
        assert_allclose(gram[np.tril_indices(2)], expected, atol=1e-5)
    assert_allclose(kernel.diag(examples), expected[::2], atol=1e-5)


@pytest.mark.parametrize(
    "settings", [{"kind": "preference"}, {"crossed": True, "within": True}, {"kind": "product"}]
)
def test_normalised_pairs(settings):
    pairs = [*PAIRS, (TREES[0], TREES[0])]
    plain = vk.PairKernel(**settings)(pairs).astype(float)
    own = np.where(plain.diagonal() > 0, plain.diagonal(), np.inf)
    kernel, expected = (
        vk.PairKernel(**settings, normalize=True),
        plain / np.sqrt(np.outer(own, own)),
    )
    assert_allclose(kernel(pairs), expected, atol=1e-4)
    assert_allclose(kernel(pairs[:3], pairs), expected[:3], atol=1e-4)
    assert np.linalg.eigvalsh(plain).min() > -1e-4


@pytest.mark.parametrize("side", [3, 5000])
def test_a_forest_kernel_sums_over_all_pairs_of_trees(monkeypatch, side):
    monkeypatch.setattr("verbkern.kernels.forest.SIDE", side)
    forests = [TREES[:5], [], TREES[5:6], TREES[6:17], [], TREES[3:9], []]
    trees = vk.TreeKernel(normalize=False)
    expected = np.array([[naive.gram(a, b, "ptk").sum() for b in forests] for a in forests])
    kernel = vk.ForestKernel(trees)
    assert_allclose(kernel(forests), expected, rtol=1e-5)
    assert_allclose(kernel(forests[1:4], forests), expected[1:4], rtol=1e-5)
    assert_allclose(kernel.diag(forests), expected.diagonal(), rtol=1e-5)
    assert_allclose(vk.ForestKernel(normalize=True).diag(forests), [1, 0, 1, 1, 0, 1, 0], atol=1e-5)
    with pytest.raises(vk.VerbkernError, match="example 1 is not a list of trees"):
        kernel(TREES)


def test_sequences_follow_the_definition():
    def alike(a, b):
        return naive.similarity(vk.Tree(a), vk.Tree(b), PLAIN_VECTORS, None)

    def by_definition(a, b):
        return sum(
            0.6 ** (i[-1] - i[0] + j[-1] - j[0] + 2)
            * np.prod([alike(a[m], b[n]) for m, n in zip(i, j, strict=True)])
            for length in (1, 2, 3)
            for i in combinations(range(len(a)), length)
            for j in combinations(range(len(b)), length)
        )

    rows = [list(tree.labels[:7]) for tree in TREES[:8]] + [[]]
    kernel = vk.SequenceKernel(lam=0.6, max_length=3, vectors=VECTORS, normalize=False)
    expected = np.array([[by_definition(a, b) for b in rows] for a in rows])
    assert_allclose(kernel(rows), expected, atol=1e-5)
    assert_allclose(kernel.diag(rows), expected.diagonal(), atol=1e-5)


def test_files_round_trip(write, tmp_path):
    nested = f"1 |<| {KLP.splitlines()[0]} |,| {KLP.splitlines()[1]} |>| |BV:v| a:1 |EV|\n"
    examples, labels = vk.read_examples(write(KLP + nested + "c |BSQ:words| |ESQ|", "a.klp"))
    assert examples[2]["pair"] == tuple(examples[:2]) and examples[3] == {"words": None}
    vk.write_kelp(tmp_path / "b.klp", examples, labels)
    assert vk.read_examples(tmp_path / "b.klp")[0] == examples
    light = "2 qid:07 |BT| (a b) |ET| 1:1\n1 |BT| (a qid:3) |ET| qid:7 1:2 # qid:9\n0 qid:x 1:3\n"
    examples, labels = vk.read_examples(write(light))
    assert [each["qid"] for each in examples] == ["7", "7", "x"]
    vk.write_svm_light(tmp_path / "c.txt", examples, labels)
    assert vk.read_examples(tmp_path / "c.txt")[0] == examples


BLOCK = "|BT:t| (a) |ET|"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"1 |<| {BLOCK} |>|", "a pair is written"),
        (f"1 |<| {BLOCK} |,| {BLOCK}", "a pair is written"),
        (f"1 |<| {BLOCK} |,| |>|", "a pair is written"),
        (f"1 |<| {BLOCK} |,| {BLOCK} |,| {BLOCK} |>|", "a pair is written"),
        (f"1 {BLOCK} |,| {BLOCK} |>|", "out of place"),
        ("1 " + "|<| " * 2000 + BLOCK, "nested more than"),
        ("1 |BG:g| 1 a%2 b%%1 2 |EG|", "no kernels on graphs"),
        ("1 |BSQ:s| (a) b |ESQ|", "a sequence is written"),
        ("1 |BSQ:s| (a)() |ESQ|", "not empty"),
    ],
    ids=range(9),
)
def test_malformed_lines_are_named(write, line, cause):
    with pytest.raises(vk.VerbkernError, match=f"line 1: .*{cause}"):
        vk.read_examples(write(line, "a.klp"))


def test_malformed_pairs_are_refused():
    for examples, cause in (
        ([TREES[0]], "1 is not one"),
        ([PAIRS[0], TREES[:3]], "2 has 3"),
        (["ab"], "not one"),
    ):
        with pytest.raises(vk.VerbkernError, match=cause):
            vk.PairKernel()(examples)
    for pair in (PAIRS[0], ("(a)", "(b)")):
        with pytest.raises(vk.VerbkernError, match="PairKernel"):
            vk.TreeKernel()([pair])


@pytest.mark.parametrize(
    ("kernel", "examples"),
    [
        (vk.PairKernel(kind="product", within=True), PAIRS),
        (
            vk.PairKernel(vk.PairKernel(MEMBERS), "preference"),
            [(({"tree": a}, {"tree": b}), ({"tree": b}, {"tree": a})) for a, b in PAIRS],
        ),
        (vk.ForestKernel(vk.TreeKernel("sst")), [TREES[n : n + n % 4] for n in range(20)]),
        (vk.PairKernel(vk.VectorKernel()), [({"a": n}, {"b": n % 2}) for n in range(20)]),
        (vk.SequenceKernel(vectors=VECTORS), [list(tree.labels) for tree in TREES[:20]]),
    ],
)
def test_models_are_stored_whole(tmp_path, kernel, examples):
    model = vk.TreeClassifier(kernel).fit(examples, [0, 1] * 10)
    model.save(tmp_path / "m.vk")
    loaded = vk.load_model(tmp_path / "m.vk")
    assert_allclose(loaded.predict_proba(examples), model.predict_proba(examples), atol=1e-5)
    why = loaded.explain(examples[1])
    assert why.margin == pytest.approx(
        why.bias + sum(why.contributions) + sum(why.other.values()), abs=1e-4
    )


def test_shared_words_are_marked_in_each_kind_of_tree():
    lct = "(see::v(dog::n(the::d(POS##DT)(SYNT##det))(POS##NN)(SYNT##dobj))(POS##VB)(SYNT##ROOT))"
    grct = "(SYNT##ROOT(SYNT##nsubj(SYNT##det(POS##DT(the::d)))(POS##NN(dog::n)))(POS##VB(run::v)))"
    one, other = vk.mark_shared(lct, grct)
    assert [n for n in one.labels if "REL-" in n] == ["POS##REL-NN", "SYNT##REL-dobj"]
    assert [n for n in other.labels if "REL-" in n] == ["SYNT##REL-nsubj", "POS##REL-NN"]
    assert vk.mark_shared(one, other) == (one, other)
    assert "SYNT##REL-det" in vk.mark_shared(lct, grct, all_words=True)[0].labels
    penn = vk.mark_shared("(NP (DT the) (NN dog))", "(S (DT the) (NN dog))", levels=1)[0]
    assert str(penn) == "(NP(DT(the))(REL-NN(dog)))"
    assert vk.mark_shared(["old", "dog"], ["dog"])[0].labels[1:] == ("old", "REL-dog")
    words = vk.mark_shared("(see::v(dog::n))", "(see::v(cat::n)(dog::n))")
    assert words[0].labels == ("REL-see::v", "REL-dog::n")
    smoothed = vk.TreeKernel("sptk", vectors=VECTORS)
    assert smoothed(["(REL-dog::n)"], ["(REL-cat::n)", "(cat::n)"])[0].astype(bool).tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize("sizes", [exact.Sizes(), exact.Sizes(20, 90, 0)])
def test_the_ranker_is_an_svm_on_differences_with_no_intercept(monkeypatch, sizes):
    monkeypatch.setattr(exact.GramMatrix, "sizes", sizes)
    rng = np.random.default_rng(0)
    points, groups = rng.normal(size=(100, 6)), np.arange(100) // 5
    targets = (points[:, 0] + rng.normal(size=100)).round()
    beats = (groups[:, None] == groups) & (targets[:, None] > targets)
    differences = np.subtract(*points[np.array(np.nonzero(beats))])
    signs = np.resize([1, -1], len(differences))
    oracle = LinearSVC(
        C=0.5, loss="hinge", fit_intercept=False, tol=1e-8, max_iter=10**6, random_state=0
    )
    expected = oracle.fit(differences * signs[:, None], signs).decision_function(points)
    ranker = vk.TreeRanker(vk.VectorKernel(normalize=False), C=0.5).fit(points, targets, groups)
    assert_allclose(ranker.predict(points), expected, atol=2e-2)
    assert ranker.score(points, targets, groups) == pytest.approx(
        (differences @ oracle.coef_[0] > 0).mean(), abs=0.02
    )


def test_cross_validation_passes_the_groups_on():
    trees, groups = ["(a(good))", "(a(bad))", "(b(bad))", "(b(good))"] * 2, np.arange(8) // 2
    with config_context(enable_metadata_routing=True):
        targets, options = [11, 10, 0, 1, 1, 0, 10, 11], {"params": {"groups": groups}}
        scores = cross_val_score(vk.TreeRanker(), trees, targets, cv=GroupKFold(2), **options)
    assert scores.tolist() == [1, 1]


def test_the_ranker_refuses_what_it_cannot_order():
    for X, y, groups, cause in (
        (TREES[:2], [1, 0], ["a", "b"], "targets differ"),
        (TREES[:2], [1, 0], ["a"], "1 groups"),
        ([{"qid": "1"}, {}], [1, 0], None, "example 2 has no group"),
        (TREES[:1] * 4000, range(4000), [0] * 4000, "over the limit"),
        (TREES[:2], [1, 0], None, "needs each example's group"),
    ):
        with pytest.raises(vk.VerbkernError, match=cause):
            vk.TreeRanker().fit(X, y, groups)


def test_commands(run, fail, write, tmp_path):
    model = tmp_path / "m.vk"
    ranked = write(
        "".join(
            f"{n % 3} qid:{n // 3} {'|BT| (pad x) ' * (n % 2)}"
            f"|BT| (S (q{n // 3} x) (grade g{n % 3})) |ET|\n"
            for n in range(12)
        )
    )
    run("fit", ranked, "--rank", "--view", "trees:sst", "-o", model)
    scores = json.loads(run("evaluate", model, ranked, "--json"))
    assert (scores["groups"], scores["preferences_kept"], scores["mean_reciprocal_rank"]) == (
        4,
        1,
        1,
    )
    assert len(run("predict", model, ranked).split()) == 12
    assert "only for files of pairs" in fail(
        "fit", ranked, "--view", "tree1", "--within", "-o", model
    )
    pairs = write(KLP, "pairs.klp")
    run(
        "fit",
        pairs,
        "--view",
        "tree",
        "--view",
        "words",
        "--pairs",
        "crossed-product",
        "--max-length",
        2,
        "-o",
        model,
    )
    assert run("predict", model, pairs).split() == ["a", "b"]
    run("fit", ranked, "--rank", "--view", "trees", "-o", model)
    assert "no example has the view 'trees'" in fail(
        "predict", model, write(KLP.replace("words", "w").split(" |BSQ")[0], "bare.klp")
    )
    assert "nested 1 deep" in fail(
        "fit", pairs, "--view", "tree", "--pairs", "preference,sum", "-o", model
    )
