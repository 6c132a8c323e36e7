import gzip
import json
import pickle
import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import verbkern as vk
from tests.examples import conllu, sentences
from verbkern import sample
from verbkern.formats.targets import format_arguments, parse_arguments
from verbkern.roles.clause import Span, candidates, clauses
from verbkern.roles.features import argument_subtree
from verbkern.roles.network import Inputs, RoleInventory, train_network
from verbkern.roles.spans import RoleSpan, widened
from verbkern.syntax.conversion import as_universal

PASSIVE = conllu(
    *["Tea tea NOUN NN 3 nsubjpass", "was be AUX VBD 3 auxpass", "sent send VERB VBN 0 ROOT"],
    *["to to ADP IN 3 prep", "men man NOUN NNS 4 pobj", "who who PRON WP 7 nsubj"],
    *["are be AUX VBP 5 relcl", "ill ill ADJ JJ 7 acomp", ". . PUNCT . 3 punct"],
)


@pytest.fixture(scope="module")
def held():
    return vk.read_arguments(sample.TEST)


@pytest.fixture
def frames(run, tmp_path, parser):
    """The miniature FrameNet as CoNLL-U."""
    run("import", "framenet", sample.FRAMENET, "-o", tmp_path / "fn.conllu", "--parser", parser)
    return tmp_path / "fn.conllu"


def test_spacy_parses_become_universal(write):
    (parsed,) = map(as_universal, vk.read_sentences(write(PASSIVE)))
    assert [head + 1 for head in parsed.heads] == [3, 3, 0, 5, 3, 8, 8, 5, 3]
    expected = "nsubj:pass aux:pass root case obl nsubj cop acl:relcl punct"
    assert " ".join(parsed.relations) == expected
    assert as_universal(parsed) is parsed


def test_candidates_paths_and_subtrees(write):
    (clause,) = clauses([vk.Instance(vk.read_sentences(write(PASSIVE))[0], 2)], [""])
    assert {Span(0, 1, 0), Span(3, 8, 4), Span(3, 5, 4)} <= set(candidates(clause, heads=False))
    assert (clause.voice, clause.path(7)) == ("passive", "↓obl↓acl:relcl")
    assert str(argument_subtree(clause, 0, [])) == (
        "(LEX##TARGET-send::v(LEX##tea::n(POS##NN)(SYNT##nsubj:pass-ARG))(POS##VBN)(SYNT##ROOT))"
    )


def test_the_network_agrees_with_logistic_regression():
    rng, inventory = np.random.default_rng(0), RoleInventory({"none": ["A", "B"]})
    features = rng.integers(0, 4, (6000, 1), np.int32)
    odds = np.array([[6, 3, 1], [1, 8, 1], [2, 2, 6], [1, 3, 6]]) / 10
    answers = np.array([rng.choice(3, p=odds[each]) for each in features[:, 0]])
    cases = Inputs(features, np.empty((6000, 0), np.float32), np.zeros(6000, int), answers < 0)
    best, chances = train_network(cases, answers, inventory, 4, 32, rng).best_roles(
        cases, inventory, 999
    )
    indicators = np.eye(4)[features[:, 0]]
    expected = LogisticRegression().fit(indicators, answers).predict_proba(indicators)[:, 1:]
    assert (best[:, 0] == 1 + expected.argmax(axis=1)).all()
    np.testing.assert_allclose(chances, -np.sort(-expected)[:, :2], atol=0.05)


def test_scores_equal_a_count_of_the_predictions(run, labeller, labeller_file, held):
    gold, found = (
        [(n, each.role, each.pieces[0]) for n, listed in enumerate(side) for each in listed]
        for side in (held[1], labeller.predict(held[0]))
    )
    right = sum(each in gold for each in found)
    result = json.loads(run("roles", "evaluate", labeller_file, sample.TEST, "--json"))
    assert (result["precision"], result["recall"]) == (right / len(found), right / len(gold))
    assert 0.85 < result["f1"] == labeller.score(*held) <= result["ceiling"]
    predicted = vk.evaluate_roles(labeller, *held, predict_senses=True)
    assert predicted.sense_accuracy == labeller.classifier_.score(
        *vk.read_instances(sample.TEST, "VerbNet")
    )
    assert predicted.f1 < result["f1"] and "Agent" in predicted._repr_html_()


def test_the_command_writes_the_same_file_as_python(run, tmp_path, labeller_file):
    run("roles", "fit", sample.TRAIN, "-o", tmp_path / "roles.vk", "--jobs", 1)
    assert (tmp_path / "roles.vk").read_bytes() == labeller_file.read_bytes()


def test_the_estimator_contract(labeller, labeller_file, held):
    for copy in (vk.load_model(labeller_file), pickle.loads(pickle.dumps(labeller))):
        assert copy.label(held[0]) == labeller.label(held[0])
    unconditioned = clone(labeller).set_params(given=None, landmarks=0)
    assert cross_val_score(unconditioned, *held, cv=2).min() > 0.4
    assert labeller.predict([]) == []


@settings(max_examples=60)
@given(sentences(), st.sampled_from(["58.3", "30.2", "51.1", "none"]))
def test_on_any_parse_roles_are_valid_and_apart(labeller, sentence, sense):
    X, y = vk.read_arguments(sample.TRAIN)
    valid = {
        each.role
        for found, name in zip(y, labeller.senses(X), strict=True)
        for each in found
        if sense in (name, "none")
    }
    instances = [vk.Instance(sentence, token) for token in range(len(sentence.forms))]
    for instance, found in enumerate(labeller.label(instances, [sense] * len(instances))):
        assert {each.role.removeprefix("C-").removeprefix("R-") for each in found} <= valid
        assert all(first.stop <= second.start for first, second in pairwise(found))
        assert not any(each.start <= instance < each.stop for each in found)


def test_frame_elements_belong_to_their_frame(frames):
    X, y = vk.read_arguments(frames)
    model, known = vk.RoleLabeller(lexicon=sample.FRAMENET).fit(X, y), vk.FrameNet(sample.FRAMENET)
    spans = [[each.pieces[0] for each in found] for found in y]
    for frame in ("Request", "Self_motion"):
        found = {each.role for own in model.label(X, [frame] * len(X), spans) for each in own}
        assert found and found <= set(known.frames[frame].elements)
    assert not any(model.label(X, ["none"] * len(X)))
    with pytest.warns(vk.VerbkernWarning, match="gave Unheard_of any roles"):
        assert not any(model.label(X, ["Unheard_of"] * len(X)))


def test_thematic_roles_through_a_mapping(run, fail, frames, tmp_path):
    table, model = tmp_path / "map.tsv", tmp_path / "roles.vk"
    run("map", "--framenet", sample.FRAMENET, "--verbnet", sample.VERBNET, "-o", table)
    assert "--mapping" in fail("roles", "fit", frames, "-o", model, "--given", "VerbNet")
    run("roles", "fit", frames, "-o", model, "--given", "VerbNet", "--mapping", table)
    result = json.loads(run("roles", "evaluate", model, frames, "--json"))
    names = {each["name"] for each in result["roles"]}
    assert "Agent" in names and "Speaker" not in names and result["accuracy"] > 0.9
    verb = vk.analyze(vk.read_sentences(frames)[:1], model, mapping=table)[0].verbs[0]
    assert (verb.verb_class, verb.frame) == ("58.3", "Request")


def test_reproduce_has_the_role_experiment(run, tmp_path, parser, monkeypatch):
    monkeypatch.setattr("verbkern.reproduction.paper.FRAMENET_MIN_EXAMPLES", 1)
    sources = "--framenet", sample.FRAMENET, "--verbnet", sample.VERBNET, "--text", sample.TRAIN
    command = "reproduce", "--only", "roles", "-o", tmp_path, "--parser", parser, *sources
    report = run(*command)
    assert "automatic class" in report and "84.45" in report and "Table 2" not in report
    monkeypatch.delattr(vk.RoleLabeller, "fit")
    assert run(*command) == report


@given(st.lists(st.tuples(st.text(min_size=1), st.lists(st.integers(0, 8), min_size=1))))
def test_arguments_survive_misc(drawn):
    found = [vk.Argument(role, [range(n, n + n % 3 + 1) for n in firsts]) for role, firsts in drawn]
    assert parse_arguments(format_arguments(found).removeprefix("_" * (not found)), 11) == found


@pytest.mark.parametrize(
    ("misc", "cause"),
    [
        ("Args=Agent:3", "outside tokens 1 to 2"),
        ("Args=Agent", "not an argument"),
        ("Args=_", "no predicate has an argument"),
        ("Frame=Noise", "label key 'Args'"),
    ],
)
def test_bad_training_files(fail, write, tmp_path, misc, cause):
    path = write(conllu("Dogs dog NOUN NNS 2 nsubj", f"bark bark VERB VBP 0 root {misc}"))
    assert cause in fail("roles", "fit", path, "-o", tmp_path / "m.vk")


@pytest.mark.parametrize("relations", ["A B C D", "sb punct", "sb oa nk cp punct dep"])
def test_parses_of_another_scheme_are_refused(labeller, write, relations):
    names = ["ROOT", *relations.split()]
    text = conllu(*(f"a a X X {head} {name}" for head, name in enumerate(names)))
    with pytest.raises(vk.VerbkernError, match="same kind of parse"):
        labeller.label([vk.Instance(vk.read_sentences(write(text))[0], 1)], ["none"])


def test_universal_propbank(run, data, tmp_path, write):
    model = tmp_path / "up.vk"
    run("roles", "fit", data / "up-ewt/dev.conllu.gz", "-o", model)
    result = json.loads(run("roles", "evaluate", model, data / "up-ewt/test.conllu.gz", "--json"))
    assert result["f1"] > 0.72
    verb, copula = vk.analyze(PASSIVE, model)[0].verbs
    assert copula.lemma == "be"
    assert [each[:2] for each in verb.roles] == [("ARG1", "Tea"), ("ARG2", "to men who are ill")]


def test_renamed_relations_give_the_same_roles(data, write):
    model = vk.RoleLabeller(landmarks=0).fit(*vk.read_arguments(data / "up-ewt/dev.conllu.gz"))
    old = gzip.decompress((data / "up-ewt/test.conllu.gz").read_bytes()).decode()
    texts = old, re.sub(":(tmod|npmod)", ":unmarked", old)
    first, second = (model.label(vk.read_arguments(write(text))[0]) for text in texts)
    assert first == second


@pytest.mark.parametrize(
    ("tokens", "heads", "expected"),
    [
        ("She 2 nsubj, left 0 root, last 4 amod, year 2 obl", {2: "T", 3: "T"}, ["last year"]),
        ("live 0 root, in 4 case, a 4 det, world 1 obl, left 4 acl", {3: "A"}, ["a world"]),
        ("Al 4 nsubj, is 4 cop, a 4 det, man 0 root, left 4 acl", {3: "A"}, ["a man"]),
    ],
)
def test_heads_widen_to_their_own_phrases(write, tokens, heads, expected):
    rows = [token.replace(" ", " _ NOUN NN ", 1) for token in tokens.split(", ")]
    (sentence,) = vk.read_sentences(write(conllu(*rows)))
    (clause,) = clauses([vk.Instance(sentence, sentence.forms.index("left"))], [""])
    found = widened(clause, [RoleSpan(role, n, n + 1, 1.0) for n, role in heads.items()])
    assert [" ".join(sentence.forms[each.start : each.stop]) for each in found] == expected


def test_stacked_prepositions_and_two_objects(write):
    text = conllu(
        *["Run run VERB VB 0 ROOT", "out out ADP IN 1 prep", "of of ADP IN 2 prep"],
        *["Stan Stan PROPN NNP 3 pobj", "house house NOUN NN 3 pobj"],
    )
    (parsed,) = map(as_universal, vk.read_sentences(write(text)))
    assert parsed.heads == [-1, 3, 3, 0, 3]
    assert parsed.relations == ["root", "case", "case", "obl", "nmod"]


def test_a_verb_with_no_class_still_gets_its_roles(labeller, held):
    found = labeller.label(held[0], ["none"] * len(held[0]))
    agents = [n for n, own in enumerate(held[1]) if own and own[0].role == "Agent"]
    assert np.mean([bool(found[n]) and found[n][0].role == "Agent" for n in agents]) > 0.85


def test_propbank_labels_serve_an_unknown_sense(held):
    numbered = {"Agent": "ARG0", "Theme": "ARG1"}
    y = [[vk.Argument(numbered.get(role, "C-V"), spans) for role, spans in own] for own in held[1]]
    model = vk.RoleLabeller(landmarks=0).fit(held[0], y)
    assert model.label(held[0][:1], ["unheard.01"])[0][0].role == "ARG0"


def test_data_of_another_kind_is_refused(run, fail, write, labeller_file, frames, tmp_path):
    text, out = sample.TEST.read_text(), tmp_path / "m.vk"
    heads = write(re.sub(r"Args=[^|\n]*", "ArgHeads=Agent:1", text), "heads")
    assert "marks spans" in fail("roles", "evaluate", labeller_file, heads)
    assert "heads and others spans" in fail("roles", "fit", sample.TEST, heads, "-o", out)
    assert "roles such as Agent" in fail(
        "roles", "evaluate", labeller_file, write(re.sub(r"(\w+):(\d)", r"X\1:\2", text))
    )
    assert "only 80 of the" in fail("roles", "fit", sample.TEST, frames, "-o", out)
    no_class = write(text.replace("VerbNet=", "Other="))
    assert "--predicted" in fail("roles", "evaluate", labeller_file, no_class)
    printed = run("roles", "evaluate", labeller_file, no_class, "--predicted", "--json")
    assert json.loads(printed)["sense_accuracy"] is None
