"""What all the readers owe their users: files as people save them, damaged ones, and limits."""

import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verbkern as vk
from tests.examples import DOGS_BARK, conllu
from verbkern import sample
from verbkern.mapping.review import read_review

UNIVERSAL = (
    "1\tDogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\t_\tARG0\n"
    "2\tbark\tbark\tVERB\tVBP\t_\t0\troot\t_\t_\tbark.01\tV\n\n"
)
CONLL_2009 = (
    "1\tDogs\tdog\tdog\tNNS\tNNS\t_\t_\t2\t2\tSBJ\tSBJ\t_\t_\tA0\n"
    "2\tbark\tbark\tbark\tVBP\tVBP\t_\t_\t0\t0\tROOT\tROOT\tY\tbark.01\t_\n\n"
)
PLUS = (
    "# global.columns = ID FORM HEAD DEPREL MISC\n"
    "1\tDogs\t2\tnsubj\t_\n2\tbark\t0\troot\tArgs=Agent:1\n\n"
)


def arguments(path):
    X, y = vk.read_arguments(path)
    return list(map(str, vk.build_trees(X))), y


def examples(path):
    return repr(vk.read_examples(path))


def vectors(path):
    found = vk.load_vectors(path)
    return found.words, found.matrix.tolist()


def review(path):
    return [
        (row.frame, row.verb_class, row.status, row.verbs) for row in read_review(path).values()
    ]


FILES = {
    "CoNLL-U": (arguments, "\n\n".join(sample.TEST.read_text().split("\n\n")[:2]) + "\n\n"),
    "CoNLL-U Plus": (arguments, PLUS),
    "Universal PropBank": (arguments, UNIVERSAL * 2),
    "CoNLL-2009": (arguments, CONLL_2009 * 2),
    "brackets": (vk.read_trees, "(a(b)(c::n))\n(NP (DT the)\n  (NN dog))\n"),
    "KeLP": (
        examples,
        "A |BT:t| (a(b)) |ET| |BV:v| x:1.5 |EV| |BDV:d| 1 2 |EDV|\nB |BS:s| hi |ES|\n",
    ),
    "SVM-Light-TK": (examples, "+1 |BT| (a (b)) |ET| 1:0.5 |EV|\n-1 |BT| (c) |BT| |ET| 2:1\n"),
    "lexicon": (vk.read_lexicon, "order\t58.3\norder\t13.5.1\nrun\t51.3.2\n"),
    "word2vec": (vectors, "2 3\ndog::n 1 2 3\ncat 0.5 -1 2e-3\n"),
    "GloVe": (vectors, "dog 1 2 3\ncat 0.5 -1 2e-3\n"),
    "word space": (vectors, "2 2\ndog::n\t1.0\t0\t1,2\ncat::n\t1.0\t0\t3,4\n"),
    "review table": (
        review,
        Path(__file__).with_name("stored").joinpath("mapping-1.tsv").read_text(),
    ),
}
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n \n" + text.replace("\n\n", "\n\n\t\n\n") + "\n\n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no final newline": str.rstrip,
}
PIECES = [
    *'\t\n ()|:=_#-.,+"0129a\x00é',
    "\n\n",
    "|BT|",
    "|ET|",
    "nan",
    "1e999",
    "9" * 30,
    "²",
    "\ufeff",
]


@pytest.mark.parametrize("kind", FILES)
def test_files_as_people_save_them(write, kind):
    read, text = FILES[kind]
    expected = read(write(text))
    for change in SAVED.values():
        assert read(write(change(text))) == expected
    for change in reversed(SAVED.values()):
        text = change(text)
    assert read(write(gzip.compress(text.encode()), "input.gz")) == expected


@pytest.mark.parametrize("kind", FILES)
@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(
            st.floats(0, 1), st.sampled_from([0, 1, 1, 3, 30]), st.sampled_from(["", *PIECES])
        ),
        min_size=1,
        max_size=4,
    )
)
def test_a_mangled_file_is_read_or_refused_by_name(write, kind, edits):
    read, text = FILES[kind]
    for share, length, piece in edits:
        place = int(share * len(text))
        text = text[:place] + piece + text[place + length :]
    try:
        read(path := write(text))
    except vk.VerbkernError as error:
        assert str(path) in str(error) and "\n" not in str(error)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("(a" * 2_000_000, "20,000 nodes"),
        ("(a\n" * 100_000, "20,000 nodes"),
        ("(a" + "(b)" * 2_001 + ")", "2,000 children"),
        (conllu(*(f"a a X X {n} dep" for n in range(5_001))), "5,000 tokens"),
        (DOGS_BARK[:-1] * 60_000, "5,000 tokens"),
    ],
    ids=["deep", "endless", "wide", "long", "no blank lines"],
)
def test_limits(write, text, limit):
    with pytest.raises(vk.VerbkernError, match=f"line .*{limit}"):
        vk.read_trees(write(text))


@pytest.mark.parametrize("good", [conllu("Go go VERB VB 0 root Args=Theme:1"), UNIVERSAL])
def test_bad_sentences_are_skipped_only_on_request(write, good):
    path = write(good + good.replace("\t0\t", "\t9\t") * 2 + good)
    with pytest.raises(vk.VerbkernError, match="HEAD is '9'"):
        vk.read_arguments(path)
    with pytest.warns(vk.VerbkernWarning, match="skipped 2 of 4 sentences.*HEAD is '9'"):
        assert len(vk.read_arguments(path, skip_bad=True)[0]) == 2


def test_commands_skip_bad_sentences(run, fail, write, model_file):
    path = write(conllu("a a X X 2 dep VerbNet=1") + sample.TEST.read_text())
    assert "line 1" in fail("evaluate", model_file, path)
    assert json.loads(run("evaluate", model_file, path, "--skip-bad", "--json"))["instances"] == 80
    assert run("predict", model_file, path, "--skip-bad") == run("predict", model_file, sample.TEST)


def test_review_headers_may_be_retyped(write):
    read, text = FILES["review table"]
    assert read(write(text.replace("verb_links", "Verb links"))) == read(write(text))


def test_a_bad_argument_is_a_bad_sentence(write):
    path = write(PLUS + PLUS.partition("\n")[2].replace("Agent:1", "Agent:7"))
    with pytest.raises(vk.VerbkernError, match="line 6: the argument Agent:7"):
        vk.read_arguments(path)
    with pytest.warns(vk.VerbkernWarning, match="skipped 1 of 2"):
        vk.read_arguments(path, skip_bad=True)


def test_predicate_columns_may_start_with_a_sentence_that_has_none(write):
    assert arguments(write(conllu("Hi hi X UH 0 root") + UNIVERSAL)) == arguments(write(UNIVERSAL))
