import pytest

import verbkern as vk
from tests.test_importing import targets
from verbkern.corpora.joining import aligned_sentences

CONLL_2012 = """\
#begin document (nw/x/00/x_01); part 000
nw/x/00/x_01 0 0 Prices NNS (TOP(S(S(NP*) price - 1 - * (ARG1* (ARG1*) (0)
nw/x/00/x_01 0 1 , , * - - - - * *) * -
nw/x/00/x_01 0 2 Ann NNP (PRN(NP*) - - - - (PERSON) (ARG0*) * -
nw/x/00/x_01 0 3 said VBD (VP*)) say 01 1 - * (V*) * -
nw/x/00/x_01 0 4 went VBD (VP* go 13 - - * (C-ARG1* (V*) -
nw/x/00/x_01 0 5 up RP (PRT*))) - - - - * *) (C-V*) -
nw/x/00/x_01 0 6 /. . *)) - - - - * * * -

nw/x/00/x_01 0 0 Yes UH (TOP(INTJ*)) - - - - * -

#end document
"""

SKELETON = """\
web/mail/00/a.xml 0 0 [WORD] NNS (TOP(NP(NP*) - - (ARG0*)
web/mail/00/a.xml 0 1 [WORD] WDT (SBAR(WHNP*) - - (R-ARG0*)
web/mail/00/a.xml 0 2 [WORD] VBP (S(VP*))))) bark bark.01 (V*)

web/mail/00/a.xml 1 0 [WORD] VB (TOP(S(VP* send send.01 (V*)
web/mail/00/a.xml 1 1 [WORD] NN (NP*)))) - - (ARG1*)

web/mail/00/a.xml 2 0 [WORD] PRP (TOP(S(NP*) - - (ARG0*)
web/mail/00/a.xml 2 1 [WORD] VBD (VP*))) leave leave.11 (V*)
"""


def conllu(*sentences):
    """Return flat trees for sentences that are written as `ID word/TAG word/TAG`."""
    lines = []
    for name, *words in map(str.split, sentences):
        lines.append(f"# sent_id = {name}")
        for n, (form, tag) in enumerate((word.split("/") for word in words), 1):
            lines.append(f"{n}\t{form}\t{form}\t_\t{tag}\t_\t{int(n > 1)}\tdep\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"


# The skeleton lacks the second sentence, and has "e mail" as one token.
TREEBANK = conllu(
    "mail-a-1 Dogs/NNS that/WDT bark/VBP",
    "mail-a-2 Hello/UH !/.",
    "mail-a-3 Send/VB e/GW mail/NN",
    "mail-a-4 We/PRP left/VBD",
)

STAND_OFF = """\
# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS
# sent_id = mail-a-3
# text = Send e..........
1 send.01 A1:2|A1:3 A1:2-3|A1:2-3
2-3 _ _ _
2 _ _ _
3 _ _ _

# sent_id = mail-a-4
# text = They r..........
1 _ _ _
2 run.01 A0:1 A0:1-1

# sent_id = mail-a-1
1 go.01 _ _

# sent_id = elsewhere
1 go.01 _ _
"""

SEMCOR = """\
<contextfile concordance="brown"><context filename="br-x01"><p pnum="1"><s snum="1">
<wf pos="NNP" lemma="person" wnsn="1" lexsn="1:03:00::">Ann_Lee</wf>
<wf pos="VBD" ot="notag">had</wf>
<wf pos="VB" lemma="give_up" wnsn="1" lexsn="2:40:00::">given_up</wf>
<punc>,</punc>
<wf pos="VB" lemma="double_cross" wnsn="1" lexsn="2:41:00::">double-crossed</wf>
<wf pos="VB" lemma="run" wnsn="1" lexsn="2:38:00::">run</wf>
<wf pos="VB" lemma="do" wnsn="1;2" lexsn="2:41:01::;2:36:01::">done</wf>
</s></p></context></contextfile>
"""


def test_conll_2012(run, folder, parser, tmp_path):
    other = CONLL_2012.replace("say 01", "say 02")
    files = {"a/x.v4_auto_conll": other, "a/x.v4_gold_conll": CONLL_2012, "b/x.gold_conll": other}
    out = tmp_path / "out.conllu"
    report = run("import", "propbank", folder(files), "-o", out, "--parser", parser)
    assert "left out 2: an earlier file has the same document" in report
    assert [(text, lemma, m["Roleset"], m["Args"]) for text, lemma, m in targets(out, "Args")] == [
        ("Prices , Ann [said] went up .", "say", "say.01", "ARG1:1-2+5-6,ARG0:3"),
        ("Prices , Ann said [went] up .", "go", "go.13", "ARG1:1"),
    ]
    (sentence,) = vk.read_sentences(out)
    assert sentence.constituency.startswith("(TOP(S(S(NP(NNS(Prices)))(,(,))")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("* *) * -", "* * * -", "line 2: the bracket of ARG1 never closes"),
        ("(ARG0*)", "*)", "line 4: a bracket closes here"),
        ("(ARG0*)", "B-ARG0", "line 4: 'B-ARG0' is not a role's bracket"),
        ("say 01", "say -", "1 predicates, but 2 columns"),
        ("0 2 Ann", "0 2 Ann Lee", "line 4: expected 14 columns"),
        ("0 2 Ann", "0 3 Ann", "line 4: expected the index 2"),
    ],
)
def test_malformed_brackets(fail, write, tmp_path, old, new, message):
    source = write(CONLL_2012.replace(old, new))
    assert message in fail("import", "propbank", source, "-o", tmp_path / "out")


def test_skeletons(run, folder, write, tmp_path):
    files = {"a.gold_skel": SKELETON, "b.gold_skel": SKELETON.replace("a.xml", "b.xml")}
    out, treebank = tmp_path / "out.conllu", folder({"ud/dev.conllu": TREEBANK})
    command = "import", "propbank", folder(files), "--treebank", treebank, "-o", out
    report = run(*command)
    assert "left out 3: its document is not" in report and "left out 1: no sentence" in report
    assert targets(out, "Roleset") == [
        ("Dogs that [bark]", "bark", {"Roleset": "bark.01", "Args": "ARG0:1,R-ARG0:2"}),
        ("We [left]", "left", {"Roleset": "leave.11", "Args": "ARG0:1"}),
    ]
    report = run(*command, "--documents", write("mail/00/a.xml.conllu\nmail/00/c.xml\n"))
    assert "its document is not" not in report and "1 of the listed documents" in report


@pytest.mark.parametrize(
    ("ours", "theirs", "pairs"),
    [
        (["A B C D"], ["A B C X"], {0: 0}),  # A tag was revised.
        (["A B C"], ["X Y Z"], {}),
        (["A B", "C D E", "F G"], ["A B", "C", "D E", "F G"], {0: 0, 2: 3}),
        (["A", "B C", "B C", "D"], ["A", "B C", "D"], {0: 0, 3: 2}),
        # One token is split, and two others are merged.
        (["A A A A A A B C D E"], ["A A A A A A X B C D"], {}),
    ],
)
def test_alignment(ours, theirs, pairs):
    tags = ([tuple(sentence.split()) for sentence in side] for side in (ours, theirs))
    assert aligned_sentences(*tags) == pairs


def test_universal_propbank_2(run, fail, write, tmp_path):
    out = tmp_path / "out.conllu"
    options = "--treebank", write(TREEBANK, "ud.conllu"), "-o", out
    report = run("import", "propbank", write(STAND_OFF), *options)
    assert "left out 2: the treebank's sentence" in report and "left out 1: its sent_id" in report
    marks = {"Roleset": "send.01", "Args": "A1:2-3", "ArgHeads": "A1:2,A1:3"}
    assert targets(out, "Roleset") == [("[Send] e mail", "send", marks)]
    beyond = write(STAND_OFF.replace("A0:1-1", "A0:1-3"))
    assert "line 12: 'A0:1-3'" in fail("import", "propbank", beyond, *options)


def test_merged_universal_propbank_needs_no_treebank(run, write, tmp_path):
    source = write(
        "# global.columns = ID FORM LEMMA HEAD DEPREL UP:PRED UP:ARGHEADS UP:ARGSPANS\n"
        "1 Dogs dog 2 nsubj _ _ _\n2 bark bark 0 root bark.01 A0:1 _\n"
    )
    run("import", "propbank", source, "-o", tmp_path / "out")
    marks = {"Roleset": "bark.01", "ArgHeads": "A0:1"}
    assert targets(tmp_path / "out", "Roleset") == [("Dogs [bark]", "bark", marks)]


@pytest.mark.parametrize("text", [SKELETON, STAND_OFF])
def test_missing_words_and_idle_options(fail, write, tmp_path, text):
    command = "import", "propbank", write(text), "-o", tmp_path / "out"
    assert "has no words; name the CoNLL-U" in fail(*command)
    treebank = write(TREEBANK, "ud/ud.conllu")
    assert "--jobs: only for" in fail(*command, "--treebank", treebank, "--jobs", 1)
    assert "replace an input" in fail(*command[:-1], treebank, "--treebank", treebank.parent)


def test_languages_are_not_mixed(fail, folder, tmp_path):
    source = folder({f"{name}/x.gold_conll": CONLL_2012 for name in ("chinese", "english")})
    assert "mixes chinese and english" in fail("import", "propbank", source, "-o", tmp_path / "o")


def test_semcor(run, folder, parser, tmp_path):
    members = {"resign-10.11": "give_up%2:40:00 ?run%2:38:00", "run-51.3.2": "run%2:38:00"}
    verbnet = {
        f"{name}.xml": f'<VNCLASS ID="{name}"><MEMBERS><MEMBER name="x" wn="{keys}"/></MEMBERS>'
        "</VNCLASS>"
        for name, keys in members.items()
    }
    sources = folder({"brown1/tagfiles/br-x01.xml": SEMCOR}), "--verbnet", folder(verbnet)
    report = run("import", "semcor", *sources, "-o", tmp_path / "out", "--parser", parser)
    assert "left out 1: it has no sense" in report and "left out 1: it was given several" in report
    assert "1 have a sense that several classes list" in report
    found = targets(tmp_path / "out", "WordNet")
    assert found[0] == (
        "Ann Lee had [given] up , double-crossed run done",
        "give",
        {"WordNet": "give_up%2:40:00::", "LU": "give_up.v", "VerbNet": "10.11"},
    )
    assert [(lemma, "VerbNet" in marks) for _, lemma, marks in found[1:]] == [
        ("double-cross", False),
        ("run", False),
    ]
