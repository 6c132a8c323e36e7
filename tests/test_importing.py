import pytest

import verbkern as vk
from tests import miniature
from verbkern.formats.targets import misc_values


def targets(path, key):
    instances, _ = vk.read_instances(path, key)
    return [(str(i), i.lemma, dict(misc_values(i.sentence.misc[i.target]))) for i in instances]


def test_framenet(run, folder, parser, tmp_path):
    out, source = tmp_path / "out.conllu.gz", folder(miniature.FRAMENET)
    report = run("import", "framenet", source, "-o", out, "--min-examples", 2, "--parser", parser)
    assert "FrameNet 1.5: 2 instances" in report
    assert "left out 1: no target" in report and "left out 1: their 1 frames" in report
    marks = {"Frame": "Request", "LU": "order.v"}
    assert targets(out, "Frame") == [
        ("Zoë [ordered] the men out .", "order", marks | {"Args": "Speaker:1,Addressee:3-4"}),
        ("They re- [ordered] us .", "order", marks | {"Args": None}),
    ]


def test_unannotated_sets_have_no_arguments_and_ids_are_unique(run, folder, parser, tmp_path):
    sets = [
        miniature.annotated(7, "We ordered it .", "ordered", attributes=f'status="{status}"')
        for status in ("UNANN", "MANUAL")
    ]
    files = miniature.framenet_files({"Request": ([], ["order.v"])}, {("Request", "order.v"): sets})
    run("import", "framenet", folder(files), "-o", tmp_path / "out", "--parser", parser)
    assert ["Args" in marks for _, _, marks in targets(tmp_path / "out", "Frame")] == [False, True]
    assert [each.comment("sent_id") for each in vk.read_sentences(tmp_path / "out")] == ["7", "7-2"]


def test_imported_columns_keep_what_conllu_can_hold(write, tmp_path):
    words = "1-2 Dogsbark _ _ _ _ _ _ _ _\n1 Dogs dog NOUN NNS Number=Plur 2 nsubj 2:nsubj _ _ A0\n"
    words += "2 bark bark VERB VBP _ 0 root 0:root _ bark.01 V\n\n"
    text = "# sent_id = a\n" + words.replace(" ", "\t") * 2
    vk.import_propositions(write(text), tmp_path / "out")
    first, second = vk.read_sentences(tmp_path / "out")
    assert (first.comment("sent_id"), second.comment("sent_id")) == ("a", "2")
    assert all(part in second.block for part in ("1-2\t", "Number=Plur", "2:nsubj", "# text = "))


@pytest.fixture
def semlink_file(run, folder, parser, tmp_path):
    sources = "--treebank", folder(miniature.TREEBANK), "--propbank", folder(miniature.PROPBANK)
    out = tmp_path / "semlink.conllu"
    report = run(
        "import", "semlink", folder(miniature.SEMLINK), *sources, "-o", out, "--parser", parser
    )
    assert "2 instances" in report and "left out 1: its document is not" in report
    return out


def test_semlink_is_aligned_through_propbank(semlink_file):
    first, second = targets(semlink_file, "VerbNet")
    assert first[0] == "Clerks were [ordered] to order lunch ."
    assert first[2] == {
        **{"VerbNet": "60", "Subclass": "60-1", "Frame": "Request", "Roleset": "order.01"},
        **{"Args": "ARG1:1,ARG2:4-6", "ThematicArgs": "Patient:1"},
    }
    assert second[0] == "Clerks were ordered to [order] lunch ."
    assert (second[2]["VerbNet"], second[2]["ThematicArgs"]) == ("13.5.1", "Theme:6")


def test_constituency_trees_keep_the_targets_clause(semlink_file, run, tmp_path):
    trees = vk.read_trees(semlink_file, "ct", "VerbNet")
    shapes = [
        str(
            vk.Tree.from_preorder(
                [label if "TARGET" in label or "::" not in label else "w" for label in t.labels],
                t.arities,
            )
        )
        for t in trees
    ]
    outer, inner = (text.replace("SYNT##", "").replace("POS##", "") for text in shapes)
    assert outer.startswith("(S(NP-SBJ(NNS(w)))(VP(VBD(w))(VP(VBN(LEX##TARGET-order::")
    assert outer.endswith("(S(VP))))(.(w)))")
    assert inner.startswith("(S(VP(TO(w))(VP(VB(LEX##TARGET-order::")
    run(
        "fit",
        semlink_file,
        "--label",
        "VerbNet",
        "--tree",
        "ct",
        "--kernel",
        "sst",
        "-o",
        tmp_path / "m",
    )
    assert '"accuracy": 1.0' in run("evaluate", tmp_path / "m", semlink_file, "--json")


def test_treebank_files_as_ct(write):
    (tree,) = vk.read_trees(write("( (S (NP-SBJ-1 (-NONE- *)) (VP-2 (VB Go))) )"), "ct")
    assert str(tree) == "(SYNT##S(SYNT##VP(POS##VB(LEX##go::v))))"


def test_propbank(run, folder, parser, tmp_path):
    sources = folder(miniature.PROPBANK), "--treebank", folder(miniature.TREEBANK)
    run("import", "propbank", *sources, "-o", tmp_path / "out", "--parser", parser)
    assert [marks["Roleset"] for _, _, marks in targets(tmp_path / "out", "Roleset")] == [
        "order.01",
        "order.02",
    ]


COLUMNS = {
    "CoNLL-2008": (
        "1 Dogs dog NNS NNS Dogs dog NNS 2 SBJ _ A0\n"
        "2 bark bark VBP VBP bark bark VBP 0 ROOT bark.01 _\n"
    ),
    "CoNLL-2009": (
        "1 Dogs dog x NNS x _ _ 2 0 SBJ x _ _ A0\n2 bark bark x VBP x _ _ 0 1 ROOT x Y bark.01 _\n"
    ),
    "Universal PropBank, multilingual": (
        "1 Dogs dog NOUN NNS _ 2 SBJ _ _ A0\n2 bark bark VERB VBP _ 0 ROOT Y bark.01 _\n"
    ),
    "Universal PropBank": (
        "1 Dogs dog NOUN NNS _ 2 SBJ _ _ _ A0\n2 bark bark VERB VBP _ 0 ROOT _ _ bark.01 V\n"
    ),
}


@pytest.mark.parametrize("layout", COLUMNS)
def test_predicate_columns(run, fail, write, tmp_path, layout):
    text, out = COLUMNS[layout].replace(" ", "\t"), tmp_path / "out"
    assert run("import", "propbank", write(text), "-o", out).startswith(layout)
    assert targets(out, "Roleset") == [
        ("Dogs [bark]", "bark", {"Roleset": "bark.01", "ArgHeads": "A0:1"})
    ]
    assert vk.read_trees(out)[0].labels[1:4] == ("LEX##dog::n", "POS##NNS", "SYNT##SBJ")
    assert "line 1" in fail("import", "propbank", write(text.replace("A0", "A0\tA1")), "-o", out)


def test_universal_propbank(data, tmp_path):
    assert vk.import_propositions(data / "up-ewt/dev.conllu.gz", tmp_path / "out").instances == 4977
