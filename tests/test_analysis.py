import json
from dataclasses import replace
from itertools import pairwise

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

import verbkern as vk
from tests.examples import DOGS_BARK, conllu, sentences
from verbkern import sample
from verbkern.analysis import analyzer

TEXT = "  We ordered two pizzas.\n\n\nThe judge ordered the  company to\nrepay its\tcustomers.\n"


def check_offsets(text, record):
    for each in (record, *record["verbs"], *(r for v in record["verbs"] for r in v["roles"])):
        assert text[each["start"] : each["end"]] == each["text"]


def test_every_interface_gives_the_same_answers(run, write, parser, labeller, labeller_file):
    printed = run("analyze", labeller_file, write(TEXT), "--parser", parser)
    records = list(map(json.loads, printed.splitlines()))
    assert records == [each.as_json() for each in vk.analyze(TEXT, labeller, parser=parser)]
    verb = records[1]["verbs"][0]
    assert (verb["class"], verb["frame"], verb["text"]) == ("58.3", None, "ordered")
    roles = [
        ("Agent", "The judge"),
        ("Patient", "the  company"),
        ("Result", "to\nrepay its\tcustomers"),
    ]
    assert [(each["role"], each["text"]) for each in verb["roles"]] == roles
    for record in records:
        check_offsets(TEXT, record)
    saved = "\ufeff" + TEXT.replace("\n", "\r\n")
    assert run("analyze", labeller_file, write(saved), "--parser", parser) == printed

    nlp = spacy.load(parser)
    nlp.add_pipe("verbkern", config={"models": [str(labeller_file)]})
    doc, empty = nlp.pipe(["The judge ordered the company to repay its customers.", ""])
    doc = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert doc[2]._.verb_class == "58.3" and doc[0]._.verb is None
    assert not doc[0]._.roles and not len(empty)
    assert [(span.label_, span.text.split()) for span in doc[2]._.roles] == [
        (role, text.split()) for role, text in roles
    ]


@settings(max_examples=40)
@given(st.lists(st.sampled_from([*TEXT.split(), " ", " ", "\r\n", "\n\n", "\x0c", "é", "😀", "#"])))
def test_offsets_hold_in_any_text(labeller, parser, parts):
    found = vk.analyze(text := "".join(parts), labeller, parser=parser)
    assert "".join("".join(each.text for each in found).split()) == "".join(text.split())
    for each in found:
        check_offsets(text, each.as_json())


@pytest.fixture(scope="module")
def head_labeller():
    X, y = vk.read_arguments(sample.TRAIN)
    heads = [[vk.Argument(role, [pieces[0][-1:]]) for role, pieces in found] for found in y]
    return vk.RoleLabeller(None).fit(X, heads)


@given(sentences())
def test_heads_widen_to_phrases_that_stay_apart(head_labeller, sentence):
    for verb in vk.analyze([sentence], head_labeller)[0].verbs:
        spans = sorted([(verb.start, verb.end), *((each.start, each.end) for each in verb.roles)])
        assert all(first[1] < second[0] for first, second in pairwise(spans))


def test_conllu_output_reads_back(run, labeller, labeller_file, tmp_path):
    run("analyze", labeller_file, sample.TEST, "-o", tmp_path / "out.conllu")
    X, y = vk.read_arguments(tmp_path / "out.conllu")
    assert len(X) >= 70 and labeller.predict(X) == y


@pytest.mark.parametrize("form", ["jsonl", "conllu", "text"])
@pytest.mark.parametrize("text", ["", "\n \n"])
def test_empty_text(run, write, labeller_file, form, text):
    assert run("analyze", labeller_file, write(text), "--format", form) == ""


def test_no_verb_and_an_unknown_verb(run, write, labeller_file, model_file):
    path = write(conllu("Hello hello INTJ UH 0 root") + DOGS_BARK)
    for model in (labeller_file, model_file):
        first, second = map(json.loads, run("analyze", model, path).splitlines())
        assert first == {"text": "Hello", "start": 0, "end": 5, "verbs": []}
        assert second["verbs"][0]["class"] is None
        assert second["verbs"][0]["senses"]["VerbNet"]["basis"] == "unknown-verb"


def test_text_stays_text(run, write, labeller_file, tmp_path):
    path = write(conllu("<b>\x1b[2J x NOUN NN 2 nsubj", "ran run VERB VBD 0 root"))
    assert "\x1b" not in run("analyze", labeller_file, path, "--format", "text")
    run("analyze", labeller_file, path, "-o", tmp_path / "page.html")
    assert "&lt;b&gt;" in (tmp_path / "page.html").read_text()
    found = vk.analyze(path, labeller_file)
    assert "<mark" in found._repr_html_() and found.to_pandas().text.tolist() == ["ran"]


def test_input_is_read_as_output_is_taken(labeller, monkeypatch):
    monkeypatch.setattr(analyzer, "_SENTENCES_AT_ONCE", 10)
    source = iter(vk.read_sentences(sample.TEST))
    next(vk.Analyzer(labeller).stream(source))
    assert len(list(source)) == 70


def test_models_must_fit_together(fail, write, labeller_file, model_file):
    assert "one role labeller" in fail("analyze", labeller_file, labeller_file, write(DOGS_BARK))
    assert "needs a role labeller" in fail("roles", "evaluate", model_file, sample.TEST)


@pytest.mark.parametrize("command", ["parse", "predict", "analyze"])
def test_parsed_text_gets_sentence_ids(run, write, parser, labeller_file, tmp_path, command):
    inputs = *[labeller_file] * (command != "parse"), write("(See (a) above.) " + TEXT)
    run(command, *inputs, "--parser", parser, "-o", tmp_path / "out.conllu")
    ids = [each.comment("sent_id") for each in vk.read_sentences(tmp_path / "out.conllu")]
    assert len(ids) > 1 and ids == [str(number + 1) for number in range(len(ids))]


def test_spacy_offsets_follow_the_document(parser, labeller, labeller_file):
    nlp, text = spacy.load(parser), "The judge ordered the company to repay its customers."
    nlp.add_pipe("verbkern", config={"models": [str(labeller_file)]})
    joined = spacy.tokens.Doc.from_docs([nlp("We ordered pizza."), nlp(text)])
    assert [span.text for span in joined[6]._.roles][:2] == ["The judge", "the company"]
    check_offsets(joined.text, vk.analyze(joined, labeller)[1].as_json())
    assert len(vk.analyze([joined[6], joined[:4]], labeller)) == 2


def test_a_text_comment_with_other_spacing(labeller):
    text = "# text = Do gs bark\n" + DOGS_BARK
    assert vk.analyze(text, labeller)[0].text == "Dogs bark"


def test_the_first_model_gives_the_confidence(labeller, train):
    frames = vk.VerbClassifier().fit([replace(x, key="Frame") for x in train[0][:9]], ["F"] * 9)
    verb = vk.analyze(train[0][-1:], labeller, frames)[0].verbs[0]
    assert list(verb.senses) == ["VerbNet", "Frame"] and verb.frame is None
    assert verb.confidence > 0.5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("(S (NP (DT The) (NN dog)) (VP (VBD ran)))", "holds trees"),
        ("*x* A notice *x*\n( (S \n    (NP-SBJ \n  (NNP Pierre) (NNP Vinken) ))", "holds trees"),
        ('{"id": 1, "text": "Dogs bark."}', "holds JSON"),
        ("<?xml version='1.0'?><p>Dogs bark.</p>", "holds XML"),
        ("Dogs\tNNS\nbark\tVBP\n.\t.\n", "holds columns"),
        ("A |BT:t| (a) |ET|", "holds trees"),
        ("Dogs bark.".encode("utf-16-le"), "not UTF-8"),
        (conllu("We _ PRON PRP 2 nsubj", "ordered _ VERB VBD 0 root"), "no lemmas"),
        (conllu("We we _ _ 2 nsubj", "ordered order _ _ 0 root"), "needs tags"),
    ],
)
@pytest.mark.parametrize("command", ["analyze", "predict"])
def test_input_that_would_give_nonsense(fail, write, labeller_file, command, content, cause):
    assert cause in fail(command, labeller_file, write(content))
