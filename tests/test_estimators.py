"""A model is what was fitted, whatever happens to its parameters, its data or its file."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.svm import SVC

import verbkern as vk
from verbkern import sample

TREES, CLASSES = ["(a(b))", "(a(c))", "(d(b))", "(d(e))"], list("xxyy")
LEXICON = {"order": ["58.3", "13.5.1", "60"], "sleep": ["40.4"]}


@pytest.fixture
def reloaded(tmp_path):
    def reloaded(model):
        model.save(tmp_path / "m.vk")
        return vk.load_model(tmp_path / "m.vk")

    return reloaded


def views():
    return [
        {"tree": tree, "bow": {n % 2: 1.0}, "v": np.array([n, 1.0])} for n, tree in enumerate(TREES)
    ]


def summed():
    return vk.KernelSum(
        [("tree", vk.TreeKernel()), ("bow", vk.VectorKernel()), ("v", vk.VectorKernel())]
    )


@pytest.mark.parametrize("lexicon", [None, LEXICON])
def test_a_loaded_model_refits_like_a_fresh_one(train, held_out, reloaded, lexicon):
    fresh = vk.VerbClassifier(lexicon=lexicon)
    loaded = clone(reloaded(clone(fresh).fit(*train)))
    few = held_out[0][:30], held_out[1][:30]
    assert loaded.fit(*few).classify(train[0]) == fresh.fit(*few).classify(train[0])


def test_a_loaded_labeller_keeps_its_lexicon_and_mapping(run, tmp_path, parser, reloaded):
    run("import", "framenet", sample.FRAMENET, "-o", tmp_path / "fn", "--parser", parser)
    run("map", "--framenet", sample.FRAMENET, "--verbnet", sample.VERBNET, "-o", tmp_path / "m.tsv")
    X, y = vk.read_arguments(tmp_path / "fn")
    fresh = vk.RoleLabeller("VerbNet", lexicon=sample.VERBNET, mapping=tmp_path / "m.tsv").fit(X, y)
    loaded = clone(reloaded(fresh))
    assert loaded.fit(X[::2], y[::2]).label(X) == fresh.fit(X[::2], y[::2]).label(X)


def test_parameters_set_after_fitting_change_nothing(train, held_out, reloaded):
    model = vk.VerbClassifier(vk.TreeKernel()).fit(*train)
    expected = model.classify(held_out[0])
    model.set_params(units=True, tree="grct", depth=0, kernel__kind="sst")
    assert model.classify(held_out[0]) == reloaded(model).classify(held_out[0]) == expected
    assert vk.evaluate(model, *held_out).ambiguous_instances == 80
    assert (reloaded(model).units, reloaded(model).kernel.kind) == (False, "ptk")


@pytest.mark.parametrize("make", [lambda kernel: kernel, vk.Nystrom])
def test_a_fitted_transformer_keeps_its_kernel(make):
    fitted = make(kernel := vk.TreeKernel()).fit(TREES)
    expected = fitted.transform(TREES)
    kernel.set_params(kind="bow")
    assert_array_equal(fitted.transform(TREES), expected)


def test_subclasses_are_not_saved_as_their_bases(train, tmp_path):
    kernel, estimator = type("Mine", (vk.TreeKernel,), {}), type("Mine", (vk.TreeClassifier,), {})
    for model in (
        vk.VerbClassifier(kernel()).fit(*train),
        vk.TreeClassifier(kernel()).fit(TREES, CLASSES),
        estimator().fit(TREES, CLASSES),
    ):
        with pytest.raises(vk.VerbkernError, match="cannot hold a Mine"):
            model.save(tmp_path / "m.vk")


def test_vectors_keep_the_default_kernel(model, train, held_out, reloaded):
    given = vk.VerbClassifier(vectors=model.kernel_.vectors).fit(*train)
    assert given.classify(held_out[0]) == model.classify(held_out[0])
    assert reloaded(given).vectors.words == model.kernel_.vectors.words
    with pytest.raises(vk.VerbkernError, match="only for an sptk"):
        given.set_params(kernel__kind="ptk").fit(*train)


@pytest.mark.parametrize(
    "estimator",
    [vk.VerbClassifier, vk.RoleLabeller, vk.TreeClassifier, vk.TreeRegressor, vk.Nystrom],
)
def test_a_default_kernel_takes_parameters(estimator):
    before = estimator().get_params()
    after = estimator().set_params(kernel__lam=0.9).get_params()
    assert {name for name in before if before[name] != after[name]} == {"kernel", "kernel__lam"}


def test_the_parts_of_a_sum_take_parameters():
    shared = vk.TreeKernel()
    kernel = vk.KernelSum([("a", shared), ("b", shared), ("v", vk.VectorKernel())])
    found = kernel.set_params(a__lam=0.1, lam=0.9, v__weight=3).get_params()
    assert [found[name] for name in ("a__lam", "b__lam", "v__weight")] == [0.1, 0.9, 3]
    assert shared.lam == 0.4
    search = GridSearchCV(vk.TreeClassifier(summed()), {"kernel__lam": [0.2]}, cv=2)
    fitted = search.fit(views(), CLASSES).best_estimator_.support_.kernel
    assert fitted.get_params()["tree__lam"] == 0.2
    with pytest.raises(vk.VerbkernError, match="no part has the parameter 'lamb'"):
        kernel.set_params(lamb=1)


def test_a_model_owns_its_examples_and_vectors(reloaded):
    X, matrix = views(), np.ones((1, 2), np.float32)
    model, vectors = vk.TreeClassifier(summed()).fit(X, CLASSES), vk.WordVectors(["a"], matrix)
    expected = vk.TreeClassifier(summed()).fit(views(), CLASSES).decision_function(views())
    for example in X:
        example["bow"].clear()
        example["v"][:] = matrix[:] = 0
        example["tree"] = "(z)"
    for each in (model, reloaded(model)):
        assert_allclose(each.decision_function(views()), expected)
    assert vectors["a"].all()


def test_a_failed_refit_changes_nothing(labeller_file):
    model = vk.TreeClassifier().fit(TREES, CLASSES)
    with pytest.raises(vk.VerbkernError):
        model.fit(["(a", "(b)"], ["p", "q"])
    assert model.predict(TREES).tolist() == CLASSES
    labeller, (X, y) = vk.load_model(labeller_file), vk.read_arguments(sample.TEST)
    with pytest.raises(vk.VerbkernError):
        labeller.set_params(given=None, kernel__lam=7).fit(X, y)
    assert labeller.given_ == "VerbNet" and labeller.classifier_


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, ""])
def test_a_gap_is_not_a_class(train, gap):
    with pytest.raises(vk.VerbkernError, match="example 4 has no label"):
        vk.TreeClassifier().fit(TREES, pd.Series([*"xyy", gap]))
    model = vk.VerbClassifier(vk.TreeKernel()).fit(train[0], pd.Series([gap, *train[1][1:]]))
    assert list(model.classes_) == sorted(set(train[1]))


def test_a_misspelt_view_is_refused():
    wrong = [{"tre" if k == "tree" else k: v for k, v in each.items()} for each in views()]
    for attempt in (
        lambda: summed()(views(), wrong),
        lambda: summed()([*views(), wrong[0]]),
        lambda: summed().fit(views()).transform(wrong),
        lambda: vk.Nystrom(summed()).fit(views()).transform(wrong),
        lambda: vk.TreeClassifier(summed()).fit(views(), CLASSES).predict([*views(), wrong[0]]),
    ):
        with pytest.raises(vk.VerbkernError, match="view 'tree'"):
            attempt()
    assert summed()(views(), [{"tree": "(z)"}]).max() == 0


@pytest.mark.parametrize("lexicon", [None, {"order": ["58.3", "13.5.1", "10.10"]}])
def test_probabilities_under_cross_validation(train, lexicon):
    X, y = train
    model, folds = vk.VerbClassifier(vk.TreeKernel(), lexicon=lexicon), [np.arange(len(y)) % 2] * 2
    cv = [(np.flatnonzero(f == n), np.flatnonzero(f != n)) for n, f in enumerate(folds)]
    found = cross_val_predict(model, X, y, cv=cv, method="predict_proba")
    assert_allclose(found[1::2], clone(model).fit(X[::2], y[::2]).predict_proba(X[1::2]))
    right = found[np.arange(len(y)), np.unique(y, return_inverse=True)[1]]
    losses = cross_val_score(model, X, y, cv=cv, scoring="neg_log_loss", error_score="raise")
    assert losses[0] == pytest.approx(np.log(right[1::2]).mean())


def test_weights_equal_scikit_learns(train):
    trees, positive = vk.build_trees(train[0]), train[1] < "3"
    weights, gram = np.arange(len(trees)) % 3, vk.TreeKernel()(trees)
    kept = np.flatnonzero(weights)
    svm = SVC(kernel="precomputed", C=1).fit(gram[kept][:, kept], positive[kept], weights[kept])
    found = vk.TreeClassifier(C=1).fit(trees, positive, weights).decision_function(trees)
    assert_allclose(found, svm.decision_function(gram[:, kept]), atol=1e-4)


@pytest.mark.parametrize("kind", ["verbs", "regression", "least squares"])
def test_a_weight_counts_as_copies(train, kind):
    X, y, weights = *train, np.arange(len(train[1])) % 3
    model = vk.VerbClassifier(vk.TreeKernel(), C=0.5)
    if kind != "verbs":
        X, y = vk.build_trees(X), np.arange(len(y)) % 5
        model = vk.TreeRegressor(C=0.5, nystrom=999 if kind == "least squares" else None)

    def margins(model):
        if kind == "verbs":
            return [each.margins[min(each.margins)] for each in model.classify(X)]
        return model.predict(X)

    copies = np.arange(len(y)).repeat(weights)
    expected = margins(clone(model).fit([X[n] for n in copies], y[copies]))
    assert_allclose(margins(model.fit(X, y, weights)), expected, atol=1e-2)


def test_weights_settle_conflicting_roles():
    X, y = vk.read_arguments(sample.TEST)
    renamed = [[each._replace(role="Other") for each in found] for found in y]
    for heavy in (0, 1):
        weights = np.repeat([1 + 9 * (1 - heavy), 1 + 9 * heavy], len(X))
        model = vk.RoleLabeller(None, landmarks=0).fit(X * 2, y + renamed, weights)
        share = np.mean([each.role == "Other" for found in model.predict(X) for each in found])
        assert share == pytest.approx(heavy, abs=0.1)


def test_a_class_by_number_or_by_name(train, held_out, model):
    X, y = train
    mixed = np.where((y == "58.3") & (np.arange(len(y)) % 2 == 0), "order-58.3", y)
    named = vk.VerbClassifier(lexicon={"Order": ["order-58.3", "get-13.5.1-1"]}).fit(X, mixed)
    assert named.classify(held_out[0]) == model.classify(held_out[0])
    assert model.score(X, mixed) == vk.evaluate(model, X, mixed).accuracy == model.score(X, y)
    assert model.fragments("order-58.3", count=1) == model.fragments("58.3", count=1)
    assert model.explain(X[0], "get-13.5.1").explained == "13.5.1"
    with pytest.raises(vk.VerbkernError, match="the lexicon has none of the labels"):
        vk.VerbClassifier(lexicon={each.lemma: "Request" for each in X}).fit(X, y)


@pytest.mark.parametrize("classes", [("10.1", "10.10"), ("29.9", "29.90")])
def test_classes_of_verbnet_that_are_equal_as_numbers_stay_apart(train, classes):
    X, y = train[0][:2], list(classes)
    assert vk.VerbClassifier(vk.TreeKernel()).fit(X, y).classes_.tolist() == y
    model = vk.VerbClassifier(vk.TreeKernel(), lexicon={"zap": [y[1]]}).fit(X, [y[0]] * 2)
    assert model.classes_.tolist() == y


def test_numbers_as_labels(write):
    text = "".join(f"{y} |BT:t| (a) |ET|\n" for y in ("+1", "1.0", "0.5", ".50", "10.1", "10.10"))
    assert vk.read_examples(write(text))[1].tolist() == ["+1", "+1", "0.5", "0.5", "10.1", "10.10"]
    model = vk.TreeClassifier().fit(TREES, [1, 1, -1, -1])
    labels = ["+1", "1.0", "-1", "-1"]
    assert model.score(TREES, labels) == vk.evaluate(model, TREES, labels).accuracy == 1
    with pytest.raises(vk.VerbkernError, match="--regression"):
        model.fit(TREES[:2], ["name:1.13", "name:0.2"])


def test_a_model_of_universal_parses_converts_spacys(train, held_out):
    from verbkern.syntax.conversion import as_universal

    def converted(X):
        return [vk.Instance(as_universal(each.sentence), each.target) for each in X]

    model = vk.VerbClassifier(vk.TreeKernel()).fit(converted(train[0]), train[1])
    assert model.classify(held_out[0]) == model.classify(converted(held_out[0]))
