import sys

import nltk
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import verbkern as vk
from verbkern.formats.plain_text import passages

TEXT = (
    "The judge ordered the company to repay its customers.\n\n"
    "We ordered two  pizzas\r\nand a salad.\n"
)


def test_predict_on_plain_text_equals_parsing_first(run, write, parser, model_file):
    parsed = run("parse", write(TEXT), "--parser", parser)
    assert "# text = We ordered two pizzas and a salad.\n" in parsed
    labelled = run("predict", model_file, write(TEXT), "--parser", parser)
    assert labelled == run("predict", model_file, write(parsed, "parsed"))
    assert labelled.index("VerbNet=58.3") < labelled.index("VerbNet=13.5.1")


def test_one_sentence_a_line(run, write, parser):
    assert run("parse", write(TEXT), "--lines", "--parser", parser).count("# text") == 3


def test_malformed_conllu_is_not_taken_for_text(fail, write, model_file):
    assert "line 2: expected 10" in fail("predict", model_file, write("# id = 1\n1\ta\tb\tc\n"))


def test_lsa_on_plain_text(run, write, parser, tmp_path):
    run("lsa", write(TEXT), "-o", tmp_path / "v", "--parser", parser)
    assert vk.load_vectors(tmp_path / "v").words[0] in ("order::v", "the::d")


def test_the_parse_cache_is_reused(parser, tmp_path, monkeypatch):
    first = list(vk.Parser(parser, cache=tmp_path).parse([TEXT, ["Go", "!"]]))
    monkeypatch.delattr(vk.Parser, "_run")
    assert list(vk.Parser(parser, cache=tmp_path).parse([TEXT, ["Go", "!"]])) == first


@given(st.lists(st.sampled_from(["word ", "end. ", "\n", "\n\n", "x" * 3000, "long " * 900])))
def test_passages_lose_nothing(parts):
    found = list(passages("".join(parts).splitlines()))
    assert "".join("".join(found).split()) == "".join("".join(parts).split())
    assert all(0 < len(passage) <= 5000 for passage in found)


def test_spacy_objects(parser, model):
    nlp, text = spacy.load(parser), "We ordered two pizzas and a salad."
    doc = nlp(text)
    assert vk.build_trees(doc) == vk.build_trees([doc[:]]) == vk.build_trees(vk.parse(text, parser))
    assert model.predict([doc[1]]).tolist() == model.predict(doc).tolist() == ["13.5.1"]
    with pytest.raises(vk.VerbkernError, match="no dependency parse"):
        model.predict(nlp.make_doc(text))
    for source in (nlp, parser):
        assert vk.load_vectors(source)["lunch::n"].tolist() == [1, 2]


def test_nltk_trees():
    texts = ["( (S (NP (DT the) (NN dog)) (VP (VB ran))))", "(NP (DT the) (NN cat))"]
    kernel = vk.TreeKernel("sst")
    assert (kernel(map(nltk.Tree.fromstring, texts)) == kernel(texts)).all()


def test_what_is_missing_names_its_command(fail, write, monkeypatch):
    assert "python -m spacy download xx_no_such_model" in fail(
        "parse", write(TEXT), "--parser", "xx_no_such_model"
    )
    monkeypatch.setitem(sys.modules, "spacy", None)
    assert 'pip install ".[spacy]"' in fail("parse", write(TEXT), "--parser", "other")
