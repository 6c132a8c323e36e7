import csv
import json
import math
import re

import pytest

import verbkern as vk
from tests import miniature
from tests.examples import conllu
from verbkern import sample
from verbkern.formats.spreadsheet import read_sheet, write_sheet
from verbkern.mapping.positions import Positions, class_positions, role_score
from verbkern.mapping.review import read_review

FRAMES = {
    "Request": (["Speaker", "Addressee"], ["order.v", "command.v", "urge.v"]),
    "Getting": (["Recipient", "Theme"], ["order.v", "buy.v", "fetch.v"]),
    "Firing": (["Employer"], ["fire.v"]),
    "=Odd<b>": (["Thing"], ["zorp.v"]),
}
ROLES = [("Speaker", "Ann", "Ext"), ("Addressee", "Bob", "Obj")]
EXEMPLARS = {
    ("Request", "order.v"): [miniature.annotated(1, "Ann ordered Bob out .", "ordered", ROLES)],
    ("Getting", "buy.v"): [
        miniature.annotated(2, "We bought tea", "bought", [("Theme", "tea", "Obj")])
    ],
}


def verb_class(name, members, second_role):
    syntax = f'<NP value="Agent"/><VERB/><NP value="{second_role}"/>'
    frames = f"<FRAMES><FRAME><SYNTAX>{syntax}</SYNTAX></FRAME></FRAMES>"
    return miniature.verb_class(name, members, ["Agent", second_role], frames)


CLASSES = {
    "order.xml": verb_class("order-60", ["order", "command", "urge"], "Recipient"),
    "get.xml": verb_class("get-13.5.1", ["order", "buy", "hire"], "Theme"),
    "fire.xml": verb_class("fire-10.10", ["fire"], "Co-Agent"),
    "remove.xml": verb_class("remove-10.1", ["dismiss"], "Theme"),
}


@pytest.fixture
def command(folder, tmp_path):
    framenet = folder(miniature.framenet_files(FRAMES, EXEMPLARS))
    sources = (
        "--framenet",
        framenet,
        "--verbnet",
        folder(CLASSES),
        "--semlink",
        folder(miniature.SEMLINK),
    )
    return "map", *sources, "-o", tmp_path / "mapping.tsv"


def rows_of(path):
    return {row.cells["frame"]: row.cells for row in read_sheet(path, (), ["frame"])}


def edit(path, frame, /, **cells):
    rows = rows_of(path)
    rows[frame] |= {name.rstrip("_"): value for name, value in cells.items()}
    write_sheet(path, list(rows.values()))


def test_positions_and_the_papers_score():
    frame, verb_class = Positions(), Positions()
    frame.add([("Time", 0), ("Agent", 2), ("Theme", 5), ("Goal", 8)], verb=4)
    assert (frame.adjacent, frame.distant) == ({"Agent": 1, "Theme": 1}, {"Time": 1, "Goal": 1})
    verb_class.add([("Agent", 0), ("Patient", 2), ("Goal", 3)], verb=1)
    assert role_score(frame, verb_class)[0] == pytest.approx(2 / 3 * 0.5 + 1 / 3 / math.sqrt(2))


def test_adjuncts_of_pointers(folder):
    line = "wsj/00/wsj_0001.mrg 0 2 gold go-v 51.1-2 NF go.01 1 ----- 0:0-ARG0 1:0-ARGM-DIS "
    line += "3:0-ARGM-ADV 4:2-ARGM-DIR 8:0-ARGM-TMP"
    instances = vk.SemLink(folder({"a.sl": line})).instances()
    treebank = vk.Treebank(folder(miniature.TREEBANK))
    found = class_positions(instances, {"go.01": {"51.1-2": {"ARG0": "theme"}}}, treebank)["51.1"]
    assert (found.adjacent, found.distant) == ({"Theme": 1, "Destination": 1}, {"Time": 1})


def test_default_links_every_frame_in_both_directions(run, command, tmp_path):
    run(*command, "--html", tmp_path / "report.html", "--export", tmp_path / "links.json")
    text, rows = command[-1].read_text(), rows_of(command[-1])
    assert text.startswith("frame\tclass\tscore\t") and "\n'=Odd<b>\tnone\t" in text
    assert [rows[frame]["class"] for frame in FRAMES] == [
        "order-60",
        "get-13.5.1",
        "fire-10.10",
        "none",
    ]
    exported = json.loads((tmp_path / "links.json").read_text())
    assert (exported["60-order"], exported["13.5.1-order"]) == (["Request"], ["Getting"])
    assert "remove-10.1\tnone" in (tmp_path / "mapping.classes.tsv").read_text()
    assert "Request\tAddressee\tRecipient" in (tmp_path / "mapping.roles.tsv").read_text()
    page = (tmp_path / "report.html").read_text()
    assert "=Odd&lt;b&gt;" in page and "Odd<b>" not in page


def test_the_page_puts_doubtful_links_first(run, command, tmp_path):
    run(*command, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    scores = list(map(float, re.findall(r"→ (?!none)\S+ · ([\d.]+) · proposed", page)))
    assert len(scores) > 1 and scores == sorted(scores) and 'type="search"' in page


def test_the_papers_method_needs_three_verbs_and_takes_given_roles(run, command, write):
    roles = write("frame,element,role\nRequest,Speaker,patient\nRequest,Addressee,none\n")
    run(*command, "--method", "paper", "--roles", roles)
    rows = rows_of(command[-1])
    assert [rows[frame]["class"] for frame in FRAMES] == ["order-60", "none", "none", "none"]
    assert rows["Request"]["score"] == "0.667"


def test_decisions_are_kept_and_never_overwritten(run, fail, command):
    table = command[-1]
    run(*command)
    edit(table, "Firing", class_="remove-10.1", note="=1+1", Checker="me")
    edit(table, "Request", status="Rejected")
    edit(table, "Getting", verb_links="order=order-60")
    edited = table.read_bytes()
    assert "holds edits" in fail(*command) and table.read_bytes() == edited
    for _ in range(2):
        run(*command, "--review", table)
        rows = rows_of(table)
        kept = [rows["Firing"][name] for name in ("class", "status", "note", "Checker")]
        assert kept == ["remove-10.1", "corrected", "=1+1", "me"]
        assert (rows["Request"]["class"], rows["Request"]["status"]) == ("none", "rejected")
        assert rows["Getting"]["verb_links"] == "order=order-60"
    edit(table.with_name("mapping.roles.tsv"), "Request", role="Theme")
    assert "--roles" in fail(*command, "--review", table)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"class_": "order-58.3"}, "has no class 'order-58.3'; the nearest are order-60"),
        ({"class_": "10.1"}, "a spreadsheet turns fire-10.10 into 10.1"),
        ({"class_": ""}, "the class is empty"),
        ({"status": "maybe"}, "the status must be"),
        ({"lexicons": "FrameNet 1.7, VerbNet 3.3"}, "made for FrameNet 1.7"),
        ({"format": "verbkern-mapping 2"}, "upgrade verbkern"),
        ({"verb_links": "fire"}, "a verb link is written"),
    ],
)
def test_bad_review_files(run, fail, command, cells, message):
    run(*command)
    edit(command[-1], "Firing", **cells)
    found = fail(*command, "--review", command[-1])
    assert "mapping.tsv, line " in found and message in found


def test_a_trip_through_a_spreadsheet(run, command, tmp_path):
    run(*command)
    rows = list(csv.reader(command[-1].read_text().splitlines(), delimiter="\t"))
    for row in rows[1:]:
        row[2] = row[2].replace(".", ",")
    with (tmp_path / "saved.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";", quoting=csv.QUOTE_ALL).writerows(
            [["Title"], [], *rows, [""] * 3]
        )
    ours, theirs = (read_review(path).values() for path in (command[-1], tmp_path / "saved.csv"))
    assert [vars(row) | {"line": 0} for row in ours] == [vars(row) | {"line": 0} for row in theirs]
    assert not any(row.is_edited for row in theirs)


def test_one_model_gives_both_labels(run, fail, command, write, tmp_path, model_file):
    run(*command)
    for key, label, expected in (
        ("Frame", "Getting", "VerbNet=13.5.1"),
        ("VerbNet", "60", "Frame=Request"),
    ):
        data = write(conllu(f"order order VERB VB 0 root {key}={label}"))
        run("fit", data, "--label", key, "--kernel", "ptk", "-o", tmp_path / "m")
        assert expected in run("predict", tmp_path / "m", data, "--mapping", command[-1])
    assert "lacks many of the model's classes" in fail(
        "predict", model_file, data, "--mapping", command[-1]
    )


def test_a_class_or_frame_is_one_of_the_verbs_own(run, command):
    run(*command)
    links = vk.LinkTable(command[-1])
    assert (links.frame("get-13.5.1", "buy"), links.frame("13.5.1", "hire")) == ("Getting", "none")
    assert [links.verb_class("Getting", verb) for verb in ("buy", "fetch")] == ["13.5.1", "none"]
    edit(command[-1], "Request", class_="get-13.5.1")
    links = vk.LinkTable(command[-1])
    assert [links.verb_class("Request", verb) for verb in ("order", "urge")] == ["13.5.1", "60"]


def test_a_thematic_model_learns_each_verbs_own_class(run, command, write):
    run(*command)
    edit(command[-1], "Getting", verb_links="buy=get-13.5.1 order=order-60")
    text = "".join(
        conllu("We we PRON PRP 2 nsubj", f"{v} {v} VERB VB 0 root Frame=Getting|Args=Theme:1")
        for v in ("buy", "order", "fetch")
    )
    X, y = vk.read_arguments(write(text * 2))
    model = vk.RoleLabeller("VerbNet", mapping=command[-1]).fit(X, y)
    assert model.senses(X[:3], predicted=True) == ["13.5.1", "60", "none"]


@pytest.mark.parametrize("typed", ["10.1", "1010", "???", "remove-10.10"])
@pytest.mark.parametrize("has_class_table", [True, False])
def test_predict_checks_an_edited_class(run, fail, command, model_file, typed, has_class_table):
    run(*command)
    edit(command[-1], "Request", class_=typed)
    if not has_class_table:
        command[-1].with_name("mapping.classes.tsv").unlink()
    assert "mapping.tsv, line" in fail("predict", model_file, sample.TEST, "--mapping", command[-1])


def test_the_table_of_classes_is_not_overwritten(run, fail, command):
    run(*command)
    table = command[-1].with_name("mapping.classes.tsv")
    table.write_text(table.read_text().replace("\t0.", "\t0,"))
    run(*command)
    edit(table, "Firing", frame="Quitting")
    assert "holds edits" in fail(*command) and "Quitting" in table.read_text()
    table.write_text("class\tframe\nfire-10.10\tQuitting\n")  # as format 1 had it, with no checks
    run(*command)
    assert "Quitting" in table.with_name("mapping.classes.old1.tsv").read_text()


def test_gold_links_are_scored_but_change_nothing(run, command):
    semlink = command[command.index("--semlink") + 1]
    assert run(*command) == ""
    without_gold = command[-1].read_text()
    links = [
        ("60", "order", "Request"),
        ("13.5.1", "order", "Getting"),
        ("10.1", "dismiss", "Firing"),
    ]
    listed = "".join(f"<vncls class='{c}' vnmember='{v}' fnframe='{f}'/>" for c, v, f in links)
    miniature.write_folder(semlink, {"vn-fn/VNC-FNF.s": f"<links>{listed}</links>"})
    assert "no least overlap    66.67%  100.00%" in run(*command, "--ablation")
    assert command[-1].read_text() == without_gold


def test_mixed_versions(fail, command, folder):
    assert "VerbNet 3.3" in fail(*command, "--verbnet", folder(miniature.VERBNET_33))
    newer = folder(miniature.framenet_files(FRAMES, EXEMPLARS, version="1.7"))
    assert "this is FrameNet 1.7" in fail(*command, "--framenet", newer)
