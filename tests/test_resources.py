import shutil

import pytest

import verbkern as vk
from tests import miniature
from verbkern import sample


def test_framenet(folder):
    framenet = vk.FrameNet(folder(miniature.FRAMENET))
    assert str(framenet) == "FrameNet 1.5"
    assert list(framenet.frames["Request"].elements) == ["Speaker", "Addressee"]
    sentence = next(s for s in framenet.exemplars({"v"}) if s.id == "1")
    spans = sentence.annotations[0].spans
    found = [
        (s.role, sentence.text[s.characters.start : s.characters.stop], s.function) for s in spans
    ]
    assert found == [("Speaker", "Zoë", "Ext"), ("Addressee", "the men", "Obj")]
    assert vk.read_lexicon(framenet.folder) == {"order": ["Request"], "step_down": ["Quitting"]}


def test_verbnet_subclasses_inherit(folder):
    verbnet = vk.VerbNet(folder(miniature.VERBNET_32))
    subclass = verbnet.subclasses["60-1"]
    assert (verbnet.version, subclass.roles) == ("3.2", ["Agent", "Co-Agent"])
    assert subclass.frames[0].slots == [("NP", "Agent"), ("VERB", "")]
    expected = {"order": ["13.5.1", "60"], "call_on": ["60"], "buy": ["13.5.1"]}
    assert vk.read_lexicon(verbnet.folder) == expected


def test_propbank(folder):
    propbank = vk.PropBank(folder(miniature.PROPBANK))
    assert next(propbank.instances()).arguments[0][:2] == ("ARG1", [[(0, 1)], [(3, 0)]])
    assert propbank.rolesets["order.02"][:3] == ("obtain", {"ARG1": "goods"}, ["13.5.1"])
    with pytest.raises(vk.VerbkernError, match=r"prop\.txt, line 1: not an instance"):
        list(vk.PropBank(folder({"prop.txt": "wsj_0001.mrg zero 1\n"})).instances())


def test_nltk_folder_is_searched_even_when_zipped(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("verbkern.lexicons.locations.nltk_folders", lambda: [tmp_path])
    with pytest.raises(vk.VerbkernError, match=r"python -m nltk\.downloader verbnet3"):
        vk.VerbNet()
    source = folder(miniature.VERBNET_33)
    shutil.make_archive(tmp_path / "corpora" / "verbnet3", "zip", tmp_path, source.name)
    assert vk.VerbNet().version == "3.3"


@pytest.mark.parametrize("entity", ['"expanded"', 'SYSTEM "secret.txt"'])
def test_entities_are_refused(folder, entity):
    text = f"<!DOCTYPE VNCLASS [<!ENTITY e {entity}>]>" + miniature.verb_class("a-1", ["&e;"])
    with pytest.raises(vk.VerbkernError, match=r"a\.xml, line 1: it declares an XML entity"):
        vk.VerbNet(folder({"a.xml": text}))


@pytest.mark.parametrize("text", ["<VNCLASS", "<VNCLASS/>"])
def test_malformed_xml_names_its_file(folder, text):
    with pytest.raises(vk.VerbkernError, match=r"a\.xml"):
        vk.VerbNet(folder({"a.xml": text}))


def test_mixed_versions_are_named(folder, fail, tmp_path):
    semlink, verbnet = folder(miniature.SEMLINK), folder(miniature.VERBNET_33)
    message = fail("import", "semlink", semlink, "--verbnet", verbnet, "-o", tmp_path / "out")
    assert "VerbNet 3.2" in message and "VerbNet 3.3" in message
    options = "--label", "VerbNet", "--lexicon", folder(miniature.VERBNET_32), "-o", tmp_path / "m"
    assert "the lexicon is VerbNet 3.2, but" in fail("fit", sample.TRAIN, *options)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffLemma\tClass\r\n\r\nCafé \t10.10\t\r\n",
        '# a note\n"cafe\u0301"\t"10.10"',
        "café  10.10\n",
    ],
)
def test_lexicon_files_as_saved(write, text):
    assert vk.read_lexicon(write(text)) == {"café": ["10.10"]}


@pytest.mark.parametrize(
    "text",
    [
        "buy, 13.5.1\nwalk, 51.3.2\nwalk,13.5.1",
        "buy\tget-13.5.1\nwalk\t51.3.2, 13.5.1",
        'Verb;VerbNet class\n"buy";13.5.1\n;\nwalk;"run-51.3.2; get-13.5.1"',
        "Verb\tVerbNet class\nbuy.v\t13.5.1\nwalk\t51.3.2\t13.5.1",
        "My verbs,,\nClass,Note,Verb\n13.5.1,,buy\n13.5.1,sure,walk\n51.3.2,,walk",
        "buy 13.5.1\nwalk 51.3.2, 13.5.1",
    ],
)
def test_lexicon_lines_as_typed(write, text):
    assert vk.read_lexicon(write(text)) == {"buy": ["13.5.1"], "walk": ["13.5.1", "51.3.2"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("give;13,1", "spreadsheet"),
        ("buy\t13.05.2001", "spreadsheet"),
        ("13.5.1\tbuy", "before the class"),
        ("buy\t13.5.1\t27", "expected a lemma"),
    ],
)
def test_ambiguous_lexicon_lines(write, text, cause):
    with pytest.raises(vk.VerbkernError, match=f"line 1: .*{cause}"):
        vk.read_lexicon(write(text))


def test_verbnet_keeps_negation(lexicons):
    predicates = vk.VerbNet(lexicons / "verbnet-3.4").classes["42.1"].frames[0].predicates
    assert [name for name in predicates if "alive" in name] == ["alive", "!alive"]


def test_bad_lexicon_line(write):
    with pytest.raises(vk.VerbkernError, match="line 1: expected a lemma, a tab and a class"):
        vk.read_lexicon(write("My verbs\norder\t60\n"))


def test_the_real_releases(lexicons):
    for version, classes in (("3.2", 272), ("3.4", 329)):
        verbnet = vk.VerbNet(lexicons / f"verbnet-{version}")
        assert (verbnet.version, len(verbnet.classes)) == (version, classes)
    old, new = vk.SemLink(lexicons / "semlink-1.2.2c"), vk.SemLink(lexicons / "semlink-2")
    assert (old.version, new.version) == ("1.2.2c", "2")
    instances = list(old.instances())
    assert len(instances) == 74_977 and not {"IN", "NF"} & {each.frame for each in instances}
    assert ("21.1-1", "chip", "Damaging") in new.frame_links
    assert old.role_links["9.1", "Placing"]["Goal"] == "Destination"
    assert old.roleset_links["FedEx.01"]["11.1-1"]["ARG1"] == "Theme"
