import pickle

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import verbkern as vk
from tests.examples import conllu
from verbkern import defaults
from verbkern.evaluation.classifiers import calibration_error
from verbkern.svm.calibration import Answered, calibrate


def test_margins_equal_an_svm_on_the_compatible_verbs(model, train, held_out):
    instances, labels = train
    model = vk.VerbClassifier(model.kernel_, paper=True).fit(*train)
    rows = [n for n, instance in enumerate(instances) if instance.lemma in ("run", "charge")]
    queries = [instance for instance in held_out[0] if instance.lemma in ("run", "charge")]
    trees, positive = vk.build_trees([instances[n] for n in rows]), labels[rows] == "51.3.2"
    svm = SVC(kernel="precomputed", C=model.C, class_weight={1: (~positive).sum() / positive.sum()})
    svm.fit(model.kernel_(trees), positive.astype(int))
    expected = svm.decision_function(model.kernel_(vk.build_trees(queries), trees))
    found = [decision.margins["51.3.2"] for decision in model.classify(queries)]
    np.testing.assert_allclose(found, expected, atol=5e-3)


def test_each_kind_of_verb_gets_a_defined_answer(train, write):
    lexicon = write("command\t58.3\ncommand\t13.5.1\nsleep\t40.4\n", "lexicon.tsv")
    model = vk.VerbClassifier(vk.TreeKernel("ptk"), lexicon=lexicon).fit(*train)
    text = "".join(conllu(f"{v} {v} VERB VB 0 root") for v in ("order", "command", "sleep", "zorp"))
    decisions = model.classify(vk.find_verbs(vk.read_sentences(write(text))))
    assert [d.basis for d in decisions] == ["svm", "unseen-verb", "only-candidate", "unknown-verb"]
    assert set(decisions[1].margins) == {"58.3", "13.5.1"}
    assert [decision.label for decision in decisions[2:]] == ["40.4", "none"]


def test_the_papers_rule_answers_none_when_all_margins_are_negative(train, held_out):
    labels = np.where(train[1] == "111.1", "none", train[1])
    model = vk.VerbClassifier(vk.TreeKernel("ptk"), none_rule="margin").fit(train[0], labels)
    decisions = model.classify(held_out[0])
    negative = [all(m < 0 for name, m in d.margins.items() if name != "none") for d in decisions]
    assert any(negative) and [d.label == "none" for d in decisions] == negative


def test_training_with_no_ambiguous_verb(train, tmp_path):
    vk.VerbClassifier().fit(train[0][:3], train[1][:3]).save(tmp_path / "m")
    assert vk.load_model(tmp_path / "m").score(train[0][:3], train[1][:3]) == 1


def test_scikit_learn_contract(model, train, held_out):
    estimator = vk.VerbClassifier(model.kernel_)
    search = GridSearchCV(estimator, {"kernel__lam": [0.2, 0.6]}, cv=2, n_jobs=2).fit(*train)
    assert search.best_estimator_.kernel_.lam == search.best_params_["kernel__lam"]
    assert not hasattr(estimator, "support_")
    assert pickle.loads(pickle.dumps(model)).classify(held_out[0]) == model.classify(held_out[0])


def test_evaluation_agrees_with_scikit_learn(model, held_out):
    result = vk.evaluate(model, *held_out)
    names = [row.name for row in result.classes]
    expected = precision_recall_fscore_support(
        held_out[1], model.predict(held_out[0]), labels=names, zero_division=0
    )
    found = [(row.precision, row.recall, row.f1, row.instances) for row in result.classes]
    np.testing.assert_allclose(found, np.transpose(expected))
    assert result.accuracy == model.score(*held_out) > result.baseline_accuracy


@pytest.mark.parametrize(
    ("corpus", "key", "lexicon", "least"),
    [("framenet15", "Frame", "lexicon.tsv", 0.935), ("verbnet-ewt", "VerbNet", None, 0.778)],
)
@pytest.mark.parametrize("paper", [False, True])
def test_accuracy_on_real_data(data, lsa250, corpus, key, lexicon, least, paper):
    kernel = vk.TreeKernel("sptk", vectors=lsa250, mu=defaults.MU, leaf_weight=defaults.LEAF_WEIGHT)
    model = vk.VerbClassifier(kernel, lexicon=lexicon and data / corpus / lexicon, paper=paper)
    model.fit(*vk.read_instances(data / corpus / "train.conllu.gz", key))
    assert model.score(*vk.read_instances(data / corpus / "test.conllu.gz", key)) >= least


def test_probabilities(model, held_out):
    probabilities = model.predict_proba(held_out[0])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (
        model.classes_[probabilities.argmax(axis=1)].tolist() == model.predict(held_out[0]).tolist()
    )
    confidences = [decision.confidence for decision in model.classify(held_out[0])]
    np.testing.assert_allclose(probabilities.max(axis=1), confidences)


def test_calibration_recovers_a_known_model():
    rng, answers = np.random.default_rng(0), []
    for margin in rng.normal(size=5000):
        gold = (
            "c" if rng.random() < 0.1 else "ab"[int(rng.random() > 1 / (1 + np.exp(-3 * margin)))]
        )
        answers.append(Answered({"a": margin, "b": 0.0}, {"a": 1, "b": 1}, gold))
    assert calibrate(answers)[:2] == pytest.approx((3, 0.9), rel=0.1)
    assert calibration_error(np.array([0.95, 0.95, 0.55]), np.array([1, 0, 1])) == pytest.approx(
        0.45
    )


def test_unseen_verbs_are_ranked_by_their_classes_other_members(data, lsa250, tmp_path):
    instances, labels = vk.read_instances(data / "framenet15/test.conllu.gz", "Frame")
    held = np.array([instance.lemma < "f" for instance in instances])
    seen, unseen = ([instances[n] for n in np.flatnonzero(part)] for part in (~held, held))
    model = vk.VerbClassifier(
        vk.TreeKernel("sptk", vectors=lsa250), lexicon=data / "framenet15/lexicon.tsv"
    )
    model.fit(seen, labels[~held]).save(tmp_path / "m")
    result = vk.evaluate(vk.load_model(tmp_path / "m"), unseen, labels[held])
    assert set(result.bases) == {"unseen-verb", "only-candidate"}
    assert result.ambiguous_accuracy > result.ambiguous_baseline_accuracy + 0.1


def test_units_tell_parts_of_speech_apart(write):
    text = conllu("order order NOUN NN 0 root F=Sequence") + conllu(
        "order order VERB VB 0 root F=Request"
    )
    data = vk.read_instances(
        write(text + conllu("give give VERB VB 0 root F=Quit|LU=give_up.v")), "F"
    )
    model = vk.VerbClassifier(vk.TreeKernel(), units=True).fit(*data)
    assert list(model.inventory_.counts) == ["give_up.v", "order.n", "order.v"]
    assert model.score(*data) == 1


def test_single_predictions_keep_to_the_caches_budget(train, held_out, monkeypatch):
    monkeypatch.setattr("verbkern.svm.support._MOST_MERGED_BYTES", 200_000)
    model = vk.VerbClassifier().fit(*train)
    assert [model.predict([x])[0] for x in held_out[0]] == model.predict(held_out[0]).tolist()
    kept = model.support_._cache.values()
    assert 0 < sum(support.nbytes for support, _, _ in kept) <= 200_000
    assert len(kept) < sum(map(model.inventory_.is_ambiguous, model.inventory_.counts))
