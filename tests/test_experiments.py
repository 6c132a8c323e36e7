import json

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.model_selection import GridSearchCV, cross_val_score

import verbkern as vk
from tests.examples import conllu
from verbkern import sample
from verbkern.verbs.data import splits


def test_splits_keep_a_sentence_on_one_side(train):
    instances = train[0] * 2
    parts = splits(instances, folds=3)
    assert sorted(np.concatenate([held for _, held in parts])) == list(range(len(instances)))
    for kept, held in parts + splits(instances):
        assert not {str(instances[n]) for n in kept} & {str(instances[n]) for n in held}


@pytest.mark.parametrize("none_rule", ["class", "margin"])
def test_tuning_equals_refitting_for_each_setting(model, train, none_rule):
    data = train[0], np.where(train[1] == "111.1", "none", train[1])
    estimator = vk.VerbClassifier(model.kernel_, none_rule=none_rule, paper=True)
    tuning = vk.tune(estimator, *data, costs=[0.1, 10], leaf_weights=[0.1, 3])
    grid = [{"kernel__leaf_weight": [weight], "C": [0.1, 10]} for weight in (0.1, 3)]
    search = GridSearchCV(estimator, grid, cv=splits(data[0])).fit(*data)
    assert [t.accuracy for t in tuning.trials] == pytest.approx(
        search.cv_results_["mean_test_score"]
    )
    assert (tuning.model.kernel_.leaf_weight, tuning.model.C) == tuning.best[:2]


def test_cross_validation_equals_scikit_learns(run, train):
    printed = run("cross-validate", sample.TRAIN, "--label", "VerbNet", "--kernel", "bow", "--json")
    expected = cross_val_score(
        vk.VerbClassifier(vk.TreeKernel("bow")), *train, cv=splits(train[0], 5)
    )
    assert json.loads(printed)["fold_accuracies"] == pytest.approx(expected)


def test_curve_ends_at_the_full_model(run, tmp_path, model, held_out):
    options = "--label", "VerbNet", "--json", "--plot", tmp_path / "curve.png"
    result = json.loads(run("curve", sample.TRAIN, sample.TEST, *options))
    assert result["accuracy"]["SPTK"][-1] == model.score(*held_out) > result["accuracy"]["SPTK"][0]
    assert (tmp_path / "curve.png").read_bytes()[1:4] == b"PNG"


def test_randomisation_approaches_the_exact_test():
    first, second = ["a"] * 25 + ["b"] * 12 + ["a"] * 60, ["b"] * 25 + ["a"] * 72
    result = vk.compare(["a"] * 97, first, second, shuffles=200_000)
    assert result.p_value == pytest.approx(binomtest(12, 37).pvalue, abs=0.003)


def test_compare_takes_models_and_their_output(run, fail, model_file, tmp_path):
    run("predict", model_file, sample.TEST, "-o", tmp_path / "answers")
    assert "p = 1.0000" in run("compare", model_file, tmp_path / "answers", sample.TEST)
    assert "marks 80 targets" in fail("compare", model_file, tmp_path / "answers", sample.TRAIN)


def test_error_report(run, write, model_file):
    text = conllu("Ann Ann PROPN NNP 2 nsubj", "zorps zorp VERB VBZ 0 root VerbNet=1") + conllu(
        "go zorp VERB VB 0 root VerbNet=1", *["it it PRON PRP 1 obj"] * 3
    )
    report = json.loads(run("evaluate", model_file, write(text), "--errors", "--json"))[
        "error_report"
    ]
    assert list(report["errors"].values()) == [2, 1, 0.5, 0.5]
    assert list(report["confusions"][0].values()) == ["1", "none", 2, "Ann [zorps]"]
    assert "Ann [zorps]" in run("evaluate", model_file, write(text), "--errors")


def test_reproduce_resumes_from_its_cache(run, tmp_path, monkeypatch):
    command = (
        "reproduce",
        "-o",
        tmp_path,
        "--verbnet-corpus",
        sample.TRAIN.parent,
        "--text",
        sample.TRAIN,
    )
    report = run(*command)
    assert "Table 3" in report and "86.72" in report and "Figure 4" in report
    assert (tmp_path / "results.md").read_text() == report and list(tmp_path.glob("*.png"))
    monkeypatch.delattr(vk.VerbClassifier, "fit")
    assert run(*command) == report
