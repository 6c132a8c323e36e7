"""Collections of documents in, and tables out."""

import csv
import html
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from distributed import LocalCluster
from hypothesis import given
from hypothesis import strategies as st

import verbkern as vk
from verbkern.analysis import chunks
from verbkern.folders import cache_folder
from verbkern.formats.documents import Document, read_documents

TEXTS = {
    "007": "We ordered two pizzas, and\nthe judge ordered the company to pay.",
    "b": "The firm fired its lawyer.",
}
CLEAN = f'id,text\n007,"{TEXTS["007"]}"\nb,{TEXTS["b"]}\n'


def documents(path, text=None, name=None):
    return [(each.id, "".join(each.parts)) for each in read_documents(path, text, name)]


def table(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", "My survey, 2020\n\n" + CLEAN),
        ("a.csv", "sep=;\n" + CLEAN.replace("id,", "id;").replace("7,", "7;").replace("b,", "b;")),
        ("a.tsv", CLEAN.replace("id,", "id\t").replace("7,", "7\t").replace("b,", "b\t")),
        (
            "a.csv",
            CLEAN.replace("id,text", "Survey,,\n,,\n ID , Text ,").replace("\nb", "\n,,\n\nb"),
        ),
        ("a.jsonl", "".join(json.dumps({"text": t, "id": n}) + "\n\n" for n, t in TEXTS.items())),
    ],
)
def test_a_table_as_people_save_it(write, name, content):
    assert documents(write(content, name)) == list(TEXTS.items())


def test_no_row_is_lost(write):
    path = write("no,body\n1,\n1,One\n,Two\n2\n", "a.csv")
    assert documents(path, "body", "no") == [("1", ""), ("1", "One"), ("", "Two"), ("2", "")]
    assert documents(write('text\nOne, two; three\n"Four"\n', "b.csv")) == [
        ("1", "One, two; three"),
        ("2", "Four"),
    ]
    assert documents(write('{"id": 1.10, "text": null}', "c.jsonl")) == [("1.10", "")]
    assert documents(write(f"text\n{'a' * 200_000}\n", "d.csv")) == [("1", "a" * 200_000)]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "Text,,\nid,text,stars\n1,One,5\n", ["One"]),
        ("a.csv", "Text\nid,text\n1,One\n", ["One"]),
        ("a.csv", '"Your\nname, please",id,text\nx,1,One\n', ["One"]),
        ("a.csv", ",text\n0,One\n1,text\n", ["One", "text"]),
        ("a.tsv", 'id\ttext\n1\t"Open\n2\tTwo\n3\t6 foot 2"\n', ['"Open', "Two", '6 foot 2"']),
        (
            "a.tsv",
            'id\ttext\n1\t"Go," she said.\n2\t"Open\n3\tx\n',
            ['"Go," she said.', '"Open', "x"],
        ),
    ],
)
def test_titles_headers_and_unquoted_tabs(write, name, content, texts):
    assert [text for _, text in documents(write(content, name))] == texts


def test_half_an_emoji_and_ids_from_pandas(sample_folder):
    texts = pd.Series(["\ud83d We ordered pizza."] * 2, [pd.Timestamp("2020-01-02"), None], object)
    first, *_, last = (json.loads(json.dumps(each.as_json())) for each in vk.analyze(texts))
    assert first["text"][0] == "\ufffd" and first["document"].startswith("2020-01-02")
    assert (last["document"], last["document_number"]) == ("", 2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "a.csv",
            "Title\nno;body\n1;One\n",
            "line 2: there is no column 'text', only 'no', 'body'",
        ),
        ("a.csv", "id,text\n1,One, two\n", "line 2: it has more cells"),
        ("a.csv", 'id,text\n1,"One\n2,Two\n', "line 2: a cell that opens with a quotation mark"),
        ("a.csv", "id,text,,\n1,One, two,\n", "line 2: it has more cells"),
        ("a.csv", "id,type,body\n1,text,One\n", "no column 'text', only 'id', 'type', 'body'"),
        ("a.csv", "text,text\nOne,Two\n", "two columns"),
        ("a.csv", "text\nCafé".encode("cp1252"), "save it as UTF-8"),
        ("a.jsonl", '{"text": "One"}\n{"body": "Two"}\n', "line 2: there is no column 'text'"),
        ("a.jsonl", '[\n{"text": "One"}]', "line 1: not one JSON object a line"),
    ],
)
def test_an_unclear_table_names_the_cause(write, name, content, cause):
    with pytest.raises(vk.VerbkernError, match=cause):
        documents(write(content, name))


def test_a_folder(folder):
    path = folder({"b/two.txt": "Two", "one.TXT": "One", ".git/x": "No", "logo.png": "No"})
    with pytest.warns(vk.VerbkernWarning, match=r"1 \.png"):
        assert documents(path) == [("b/two.txt", "Two"), ("one.TXT", "One")]
    (path / "logo.png").rename(path / "bad.txt").write_bytes(b"\xff\xfe")
    with pytest.raises(vk.VerbkernError, match=r"bad\.txt.*--skip-bad"):
        documents(path)
    with pytest.warns(vk.VerbkernWarning, match="left out"):
        assert len(list(read_documents(path, None, None, skip_bad=True))) == 2


def test_every_route_gives_one_table(sample_folder, write, folder, run):
    run("analyze", path := write(CLEAN, "in.csv"), "-o", "out.csv")
    run("analyze", path, "-o", "out.parquet")
    expected = pd.read_csv("out.csv", dtype={"document": str})
    assert " ".join(expected.columns[:11]) == (
        "document sentence start end text lemma negated modal class_name frame roleset"
    )
    assert all(
        TEXTS[row.document][row.start : row.end] == row.text for row in expected.itertuples()
    )
    last = expected.iloc[-1]
    assert (last.class_name, last.ARG0, last.ARG0_head, last.ARG0_description) == (
        "fire-10.10",
        "The firm",
        "firm",
        "doer",
    )
    frame = pd.DataFrame({"name": list(TEXTS), "body": list(TEXTS.values())})
    for other in (
        pd.read_parquet("out.parquet"),
        vk.analyze(path).to_pandas(),
        vk.analyze(pd.Series(TEXTS)).to_pandas(),
        vk.analyze(frame, text_column="body", id_column="name").to_pandas(),
        vk.analyze(folder(TEXTS)).to_pandas(),
    ):
        assert other.to_csv() == expected.to_csv()
    found = vk.analyze([TEXTS["b"], None, "", TEXTS["b"]])
    assert [(each.document, each.start) for each in found] == [(0, 0), (3, 0)]


def test_a_row_for_each_role(sample_folder, write, run):
    run("analyze", path := write(CLEAN, "in.csv"), "--rows", "roles", "-o", "out.csv")
    sentences = map(json.loads, run("analyze", path).splitlines())
    roles = [
        r for each in sentences for verb in each["verbs"] for r in verb["roles"] or [{"names": {}}]
    ]
    names = [(row["propbank_role"], row["frame_element"], row["head"]) for row in table("out.csv")]
    assert names == [
        (r["names"].get("Roleset") or "", r["names"].get("Frame") or "", r.get("head", ""))
        for r in roles
    ]


def test_text_stays_text(sample_folder, write, run):
    path = write('id,text\n=1+1,"@SUM(1) we ordered <b>pizza</b>."\n', "in.csv")
    run("analyze", path, "-o", "out.csv")
    assert {row["document"] for row in table("out.csv")} == {"'=1+1"}
    assert not any(
        cell.startswith(tuple("=+-@")) for row in table("out.csv") for cell in row.values()
    )
    run("analyze", path, "-o", "out.html")
    assert "<b>" not in Path("out.html").read_text("utf-8")


def test_the_page_has_each_sentence_once(english_file, held_out):
    for each in vk.analyze(held_out[0][:20], english_file):
        (paragraph,) = re.findall("<p>(.*?)</p>", page := each.html())
        assert html.unescape(re.sub("<small.*?</small>|<.*?>", "", paragraph)) == each.text
        assert page.count('type="radio"') == page.count('class="panel') == len(each.verbs)


def test_options_that_do_not_apply(sample_folder, fail):
    assert "--rows: only for a table" in fail("analyze", "story.txt", "--rows", "roles")
    assert "--text-column: only for" in fail("analyze", "story.txt", "--text-column", "a")
    assert "needs a file" in fail("analyze", "story.txt", "--format", "parquet")


@given(st.lists(st.lists(st.text(" \n.ab", max_size=40), max_size=6), max_size=4), st.booleans())
def test_chunks_cover_their_documents(parts, by_line):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "_CHUNK_CHARACTERS", 10)
        found = list(chunks.chunks_of(map(Document._make, enumerate(parts)), by_line))
    pieces = [piece for chunk in found for piece in chunk]
    for number, text in enumerate(map("".join, parts)):
        own = [each for each in pieces if each.document == number]
        assert all(text.startswith(each.text, each.start) and len(each.text) <= 20 for each in own)
        assert "".join(each.text for each in own).strip() == text.strip()


@pytest.fixture
def collection(sample_folder, write, monkeypatch, held_out, run, parser):
    """A table of several chunks, and the output of one core."""
    monkeypatch.setattr(chunks, "_CHUNK_CHARACTERS", 400)
    path = write(
        "text\n" + "".join(f'"{each.sentence.text()}"\n' for each in held_out[0]), "in.csv"
    )
    return path, run("analyze", path, "--format", "csv", "--jobs", 1, "--parser", parser)


def test_workers_give_the_same_rows(collection, run, parser):
    path, expected = collection
    options = "--format", "csv", "--parser", parser
    assert run("analyze", path, *options, "--jobs", 2) == expected
    with LocalCluster(n_workers=2, processes=False, dashboard_address=None) as cluster:
        assert run("analyze", path, *options, "--scheduler", cluster.scheduler_address) == expected
    assert not chunks._works


def test_an_interrupted_run_goes_on(collection, run, fail, monkeypatch, parser):
    (path, expected), calls, real = collection, [], vk.Analyzer._chunk

    def fails_once(analyzer, chunk):
        calls.append(chunk)
        if len(calls) == 4:
            raise vk.VerbkernError("stopped")
        return real(analyzer, chunk)

    monkeypatch.setattr(vk.Analyzer, "_chunk", fails_once)
    assert "stopped" in fail("analyze", path, "-o", "out.csv", "--jobs", 1, "--parser", parser)
    assert not Path("out.csv").exists()
    run("analyze", path, "-o", "out.csv", "--jobs", 1, "--parser", parser)
    assert Path("out.csv").read_text("utf-8") == expected
    assert [calls.count(each) for each in calls[:4]] == [1, 1, 1, 2]
    assert not list((cache_folder() / "analyses").iterdir())
