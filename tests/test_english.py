"""What the English model says of a predicate, and looking words up in it."""

import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import verbkern as vk
from tests.examples import conllu
from verbkern.english.alternations import best_fit, syntactic_phrases
from verbkern.english.examples import universal_clauses
from verbkern.english.model import Proposition
from verbkern.english.semantics import event_semantics
from verbkern.english.senses import _maximise
from verbkern.english.tagger import Tags
from verbkern.formats.conllu import parse_conllu
from verbkern.lexicons.unified import unify
from verbkern.lexicons.wordnet import verb_synsets
from verbkern.syntax.attachment import better_arcs
from verbkern.verbs.reading import Answer, Reading

PIZZAS = "We we PRON PRP 2 nsubj", "ordered order VERB VBD 0 ROOT", "pizzas pizza NOUN NNS 2 dobj"


def parsed(*rows):
    return next(parse_conllu(conllu(*rows).splitlines(keepends=True), "test", False))


@pytest.fixture(scope="module")
def english(english_file):
    return vk.load_model(english_file)


@pytest.fixture(scope="module")
def lexicon(lexicons):
    verbnet, propbank = (
        vk.VerbNet(lexicons / "verbnet-3.4"),
        vk.PropBank(lexicons / "propbank-frames-3.4"),
    )
    return unify(verbnet, None, propbank, vk.SemLink(lexicons / "semlink-2"))


def test_one_analysis_has_all_three_inventories(english):
    verb = vk.analyze([parsed(*PIZZAS)], english)[0].as_json()["verbs"][0]
    assert [verb[k] for k in ("class_name", "frame", "roleset")] == [
        "get-13.5.1",
        "Getting",
        "order.02",
    ]
    assert [(role["text"], role["names"], role["description"]) for role in verb["roles"]] == [
        ("We", {"VerbNet": "Agent", "Frame": "Recipient", "Roleset": "ARG0"}, "doer"),
        ("pizzas", {"VerbNet": "Theme", "Frame": "Theme", "Roleset": "ARG1"}, "undergoer"),
    ]


def test_the_senses_agree_on_new_sentences(english, held_out):
    verbs = [
        v for each in vk.analyze(held_out[0], english) for v in each.verbs if v.lemma == "order"
    ]
    triples = {(verb.verb_class, verb.frame, verb.roleset) for verb in verbs}
    assert triples == {("58.3", "Request", "order.01"), ("13.5.1", "Getting", "order.02")}


def test_semantics_are_filled_in_and_marked(english):
    (plain,) = vk.analyze([parsed(*PIZZAS)], english)[0].verbs
    assert list(map(str, plain.semantics)) == [
        "not has_possession(e1, We, pizzas)",
        "transfer(e2, ?Source, pizzas)",
    ]
    hedged = parsed(
        "We we PRON PRP 4 nsubj", "may may AUX MD 4 aux", "not not PART RB 4 neg",
        "order order VERB VB 0 ROOT", "pizzas pizza NOUN NNS 4 dobj",
    )  # fmt: skip
    statement = vk.analyze([hedged], english)[0].verbs[0].semantics[0]
    assert (statement.negated, statement.denied, statement.modal) == (True, True, "may")


def test_min_confidence_drops_what_is_less_sure(english, held_out):
    everything = [verb for each in vk.analyze(held_out[0], english) for verb in each.verbs]
    least = float(
        np.median(
            [a.confidence for v in everything for a in v.senses.values() if a.label != "none"]
        )
    )
    sure = [
        v for each in vk.analyze(held_out[0], english, min_confidence=least) for v in each.verbs
    ]
    for whole, part in zip(everything, sure, strict=True):
        assert part.senses == {k: a for k, a in whole.senses.items() if a.confidence >= least}
        assert all(role.confidence >= least for role in part.roles)
        if "VerbNet" not in part.senses:
            assert not part.semantics and not any(role.names["VerbNet"] for role in part.roles)
    assert (
        0
        < sum(v.class_name is not None for v in sure)
        < sum(v.class_name is not None for v in everything)
    )
    with pytest.raises(vk.VerbkernError, match="from 0 to 1"):
        vk.Analyzer(english, min_confidence=80)


def test_a_new_analysis_clears_what_it_is_unsure_of(english, write):
    first = vk.analyze([parsed(*PIZZAS)], english)[0].as_conllu()
    again = vk.analyze(write(first, "a.conllu"), english, min_confidence=1)[0].as_conllu()
    assert "VerbNet=13.5.1" in first and "ThematicArgs=Agent" in first
    assert "13.5.1" not in again and "Agent" not in again


def test_an_auxiliary_is_dropped_unless_it_is_marked(english, monkeypatch):
    def as_auxiliary(instances):
        senses = {"Roleset": Answer("be.03", 1.0, "svm")}
        return [Proposition(Reading("be", (each.target,), senses), []) for each in instances]

    monkeypatch.setattr(english, "_propositions", as_auxiliary)
    assert vk.analyze([parsed(*PIZZAS)], english)[0].verbs == []
    assert len(vk.analyze([vk.Instance(parsed(*PIZZAS), 1)], english)[0].verbs) == 1


def test_a_light_verb_brings_its_noun(english, monkeypatch):
    def as_light(instances, real=english._propositions):
        for each in (found := real(instances)):
            if each.reading.lemma == "order":
                each.reading.senses["Roleset"] = Answer("order.LV", 1.0, "svm")
        return found

    analyzer = vk.Analyzer(english)
    monkeypatch.setattr(english, "_propositions", as_light)
    monkeypatch.setattr(analyzer._finder, "is_listed", lambda each: each.lemma == "pizza")
    verb, noun = analyzer([parsed(*PIZZAS)])[0].verbs
    assert (verb.noun["text"], noun.text, noun.pos) == ("pizzas", "pizzas", "n")


def test_the_default_model_serves_every_interface(sample_folder, run):
    import spacy

    nlp = spacy.load("en_core_web_md")
    nlp.add_pipe("verbkern")
    assert nlp("The judge ordered the company to repay its customers.")[2]._.roleset == "order.01"
    assert (
        vk.analyze("The judge ordered the company to repay its customers.")[0].verbs[0].frame
        == "Request"
    )
    explained = json.loads(run("explain", "story.txt", "--json", "--limit", 1))
    assert [each["label"] for each in explained] == ["order-58.3", "Request", "order.01"]
    for each in explained:
        parts = [*(word["contribution"] for word in each["contributions"]), *each["other"].values()]
        assert sum(parts) + each["bias"] == pytest.approx(each["margin"], abs=1e-3)
    assert "order-58.3" in run("fragments", "--class", "58.3", "--verb", "order")
    assert json.loads(run("fragments", "--class", "Firing", "--json"))["fragments"]
    assert json.loads(run("fragments", "--verb", "order", "--slot", "obj", "--json"))["groups"]
    assert "B-ARG0" in run("analyze", "story.txt", "--format", "bio")
    assert "FrameArgs=Speaker:1-2" in run("analyze", "story.txt", "--format", "conllu")


def test_without_a_model_each_interface_says_what_to_run(fail, write, monkeypatch):
    for command in (("lookup", "give"), ("explain", write("Go.")), ("fragments", "--class", "x")):
        assert "verbkern setup" in fail(*command)
    with pytest.raises(vk.VerbkernError, match="verbkern setup"):
        vk.analyze("Go.")
    monkeypatch.setenv("VERBKERN_MODEL", "absent.vk")
    assert "VERBKERN_MODEL names absent.vk" in fail("lookup", "give")


def test_a_saved_copy_is_the_same_and_a_damaged_one_is_refused(english, english_file, tmp_path):
    english.save(tmp_path / "copy.vk")
    assert (tmp_path / "copy.vk").read_bytes() == english_file.read_bytes()
    with zipfile.ZipFile(english_file) as whole, zipfile.ZipFile(tmp_path / "bad.vk", "w") as bad:
        header = json.loads(whole.read("model.json")) | {"calibration": {"Frame": [1.0]}}
        for name in whole.namelist():
            bad.writestr(name, json.dumps(header) if name == "model.json" else whole.read(name))
    with pytest.raises(vk.VerbkernError, match="damaged"):
        vk.load_model(tmp_path / "bad.vk")


def test_joint_weights_recover_a_known_frequency():
    """Of two triples, the one with a feature is right 80% of the time, so its weight is ln 4."""
    triples, right = (
        [np.array([[0, 1]])] * 1000,
        [np.array([n % 5 > 0, n % 5 == 0], float) for n in range(1000)],
    )
    assert _maximise([{"x": 1.0}, {}], triples, right)["x"] == pytest.approx(np.log(4), abs=0.02)


def test_the_taggers_spans_obey_bio():
    # The tags are O, B-A, I-A, B-B and I-B. Word by word, the likeliest are I-A, I-A, O and B-B.
    chances = [[0.1, 0.4, 0.5, 0, 0], [0.1, 0, 0.9, 0, 0], [0.8, 0, 0.2, 0, 0], [0.3, 0, 0, 0.7, 0]]
    spans = sorted(Tags(["A", "B"], np.array(chances)).spans())
    assert spans == [("A", 0, 2, 0.4), ("B", 3, 4, 0.7)]


@pytest.mark.parametrize(
    "rows",
    [
        (
            "She she PRON PRP 2 nsubj",
            "gave give VERB VBD 0 ROOT",
            "him he PRON PRP 2 dative",
            "it it PRON PRP 2 dobj",
        ),
        (
            "She she PRON PRP 2 nsubj",
            "gave give VERB VBD 0 ROOT",
            "it it PRON PRP 2 dobj",
            "to to ADP IN 2 dative",
            "him he PRON PRP 4 pobj",
        ),
        (
            "him he PRON PRP 3 nsubjpass",
            "was be AUX VBD 3 auxpass",
            "given give VERB VBN 0 ROOT",
            "it it PRON PRP 3 dobj",
            "by by ADP IN 3 agent",
            "She she PRON PRP 5 pobj",
        ),
    ],
)
def test_alternations_of_real_verbnet_mean_the_same(lexicon, rows):
    (clause,) = universal_clauses(vk.find_verbs([sentence := parsed(*rows)]))
    fit = best_fit(lexicon.classes["13.1"].syntax_of("give"), syntactic_phrases(clause))
    words = [
        sentence.forms[token] for token in sorted(clause.slots) if sentence.upos[token] == "PRON"
    ]
    fillers = {role: words[number] for number, role in fit.roles.items()}
    assert {
        "has_possession(e1, She, it)",
        "not has_possession(e1, him, it)",
        "transfer(e2, She, it, him)",
        "has_possession(e3, him, it)",
    } <= set(map(str, event_semantics(fit.frame, fillers)))


def test_real_lexicons_are_linked(lexicon):
    assert lexicon.rolesets["give.01"].role_links["13.1"] == {
        "ARG0": "Agent",
        "ARG1": "Theme",
        "ARG2": "Recipient",
    }
    assert lexicon.class_name("10.11") == "resign-10.11" and "10.11" in lexicon.classes_of("resign")
    # "lend" is in the top class, so it lacks the frames of the subclass that "sell" is in.
    give = lexicon.classes["13.1"]
    assert len(give.syntax_of("lend")) < len(give.syntax_of("sell"))


def test_wordnets_sense_keys(folder):
    line = '00000001 29 v 02 Exhale 1 give_forth b 000 | give out; "It exhales smoke"; "Exhale!"\n'
    (synset,) = verb_synsets(folder({"data.verb": "  1 Licence\n" + line}))
    assert synset == (["exhale%2:29:01", "give_forth%2:29:11"], ["It exhales smoke", "Exhale!"])


@pytest.mark.parametrize(
    ("rows", "verb", "arcs"),
    [
        (
            (
                "He he PRON PRP 2 nsubj",
                "urged urge VERB VBD 0 ROOT",
                "us we PRON PRP 2 dobj",
                "to to PART TO 5 aux",
                "go go VERB VB 2 advcl",
            ),
            1,
            [(4, 1, "xcomp")],
        ),
        (
            (
                "He he PRON PRP 2 nsubj",
                "ordered order VERB VBD 0 ROOT",
                "rice rice NOUN NN 2 dobj",
                "to to PART TO 5 aux",
                "eat eat VERB VB 2 advcl",
            ),
            1,
            [],
        ),
        (
            (
                "was be AUX VBD 2 auxpass",
                "sent send VERB VBN 0 ROOT",
                "mail mail NOUN NN 2 dobj",
                "by by ADP IN 3 prep",
                "Al Al PROPN NNP 4 pobj",
            ),
            1,
            [(3, 1, "agent")],
        ),
        (
            (
                "was be AUX VBD 2 auxpass",
                "sent send VERB VBN 0 ROOT",
                "mail mail NOUN NN 2 dobj",
                "by by ADP IN 3 prep",
                "air air NOUN NN 4 pobj",
            ),
            1,
            [],
        ),
        (
            (
                "No no INTJ UH 4 intj",
                ", , PUNCT , 4 punct",
                "” ” PUNCT '' 4 punct",
                "said say VERB VBD 0 ROOT",
                "Al Al PROPN NNP 4 dobj",
            ),
            3,
            [(4, 3, "nsubj")],
        ),
    ],
)
def test_participants_are_attached_again(rows, verb, arcs):
    assert list(better_arcs(parsed(*rows), verb)) == arcs


def test_lookup(sample_folder, run, fail):
    found = vk.lookup("Ordered")
    assert [
        [each["name"] for each in own] for own in (found.classes, found.frames, found.rolesets)
    ] == [
        ["get-13.5.1", "order-58.3"],
        ["Getting", "Request"],
        ["order.01", "order.02"],
    ]
    assert found.rolesets[1]["links"] == {"VerbNet": ["get-13.5.1"], "Frame": ["Getting"]}
    assert found.frames[0]["links"] == {"VerbNet": ["get-13.5.1"], "Roleset": ["order.02"]}
    assert "They gave a bicycle to me." in run("lookup", "give")
    for name in ("13.5.1", "get-13.5.1", "GET-13.5.1-1"):
        assert "fetch" in json.loads(run("lookup", name, "--json"))["classes"][0]["members"]
    assert "obtain" in run("lookup", "Getting") and "ARG0 (doer)" in run("lookup", "order.01")
    assert "nearest are order" in fail("lookup", "ordr")
    assert "no word or sense" in fail("lookup", "put-13.5.1")
    assert "<details" in found._repr_html_() and len(found.to_pandas()) == 6


def test_lookup_loads_neither_spacy_nor_numba(english_file, model_file):
    code = "import sys, verbkern as vk; vk.lookup('give', sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, english_file], text=True).split()
    assert "verbkern.english.lookup" in modules and not {"spacy", "numba", "sklearn"} & set(modules)
    with pytest.raises(vk.VerbkernError, match="only a model from `verbkern setup`"):
        vk.lookup("give", model_file)
