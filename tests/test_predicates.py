"""Finding predicates, their lemmas, multiword entries and polarity, and roles that fit together."""

import json
import re

import pytest
from hypothesis import given

import verbkern as vk
from tests.examples import conllu, sentences
from verbkern.roles.clause import clauses
from verbkern.roles.decoding import Choices, as_arguments, decode
from verbkern.roles.spans import RoleSpan, Thresholds
from verbkern.syntax.morphology import VerbForms
from verbkern.syntax.spelling import as_ordinary
from verbkern.syntax.tags import PENN_TO_UNIVERSAL
from verbkern.verbs.predicates import PredicateFinder

VERBS = "be have give go eat drink sing singe realize enter kill can carry make take"
LEXICON = {verb: [verb.title()] for verb in VERBS.split()} | {
    "give-up": ["Quit"],
    "carry out": ["Perform"],
    "go_on": ["Continue"],
    "take_place": ["Happen"],
    "there_be": ["Exist"],
}


def parsed(text):
    """Make CoNLL-U from tokens written form/tag/head/relation, perhaps with /lemma and /MISC."""
    rows = []
    for form, tag, head, relation, *rest in (token.split("/") for token in text.split()):
        lemma, misc = [*rest, *[form.lower(), "_"][len(rest) :]]
        upos = "AUX" if relation in ("aux", "cop") else PENN_TO_UNIVERSAL[tag]
        rows.append(f"{form} {lemma} {upos} {tag} {head} {relation} {misc}")
    return conllu(*rows)


@pytest.fixture(scope="module")
def frames(train):
    X = [vk.Instance(each.sentence, each.target, "Frame") for each in train[0]]
    return vk.VerbClassifier(vk.TreeKernel(), lexicon=LEXICON).fit(X, train[1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Soup/NN/3/nsubj is/VBZ/3/cop/be cold/JJ/0/root", "be=Be"),
        ("It/PRP/4/nsubj has/VBZ/4/aux/have been/VBN/4/cop/be cold/JJ/0/root", "be=Be"),
        ("We/PRP/3/nsubj are/VBP/3/aux/be singing/VBG/0/ROOT/singe", "sing=Sing"),
        ("We/PRP/2/nsubj realised/VBD/0/ROOT/realise", "realize=Realize"),
        ("We/PRP/3/nsubj can/MD/3/aux eat/VB/0/ROOT", "can=Can eat=Eat"),
        ("We/PRP/3/nsubj will/MD/3/aux eat/VB/0/ROOT", "eat=Eat"),
        ("There/EX/2/expl is/VBZ/0/ROOT/be tea/NN/2/attr", "there_be=Exist"),
        (
            "ate/VBD/0/ROOT/eat pie/NN/1/dobj and/CC/2/cc drank/JJ/5/amod tea/NN/2/conj",
            "eat=Eat drink=Drink",
        ),
        ("gave/VBD/0/ROOT/give him/PRP/1/dative tea/NN/1/dobj", "give=Give"),
        ("gave/VBD/0/ROOT/give it/PRP/1/dobj up/RP/1/prt", "give_up=Quit"),
        ("carry/VB/0/root the/DT/3/det plan/NN/1/obj out/RP/1/compound:prt", "carry_out=Perform"),
        ("go/VB/0/ROOT on/RP/1/prt", "go_on=Continue"),
        ("go/VB/0/ROOT on/IN/1/prep trips/NNS/2/pobj", "go=Go"),
        ("take/VB/0/ROOT place/NN/1/dobj", "take_place=Happen"),
        ("take/VB/0/ROOT his/PRP$/3/poss place/NN/1/dobj", "take=Take"),
        ("news/NN/0/ROOT regarding/VBG/1/prep tea/NN/2/pobj", ""),
        ("tea/NN/0/ROOT/tea/Frame=_", "tea=None"),
    ],
)
def test_predicates_of_analyze_and_predict(frames, write, text, expected):
    (analysis,) = vk.analyze(parsed(text), frames)
    assert " ".join(f"{verb.lemma}={verb.frame}" for verb in analysis.verbs) == expected
    (written,) = vk.annotate(frames, vk.read_sentences(write(parsed(text))))
    assert re.findall(r"Frame=(\w+)", written) == [v.frame or "none" for v in analysis.verbs]


def test_pieces_and_a_divided_prefix(frames):
    text = "re/VBD/0/ROOT/re/SpaceAfter=No -/VBD/1/punct/-/SpaceAfter=No entered/VBD/1/dep/enter"
    (verb,) = vk.analyze(parsed(text), frames)[0].verbs
    assert (verb.text, verb.start, verb.frame) == ("re-entered", 0, "Enter")
    (verb,) = vk.analyze(parsed("gave/VBD/0/ROOT/give it/PRP/1/dobj up/RP/1/prt"), frames)[0].verbs
    assert verb.as_json()["pieces"] == [[0, 4], [8, 10]]


def test_given_instances_are_labelled(frames, write):
    (sentence,) = vk.read_sentences(write(parsed("a/DT/2/det drink/NN/0/ROOT")))
    assert not vk.analyze([sentence], frames)[0].verbs
    assert [v.frame for v in vk.analyze([vk.Instance(sentence, 1)], frames)[0].verbs] == ["Drink"]


def test_a_multiword_label_is_never_the_plain_verbs(write, tmp_path):
    # The second parse hides the particle, and the third is a literal use of the two words.
    texts = [
        "gave/VBD/0/ROOT/give/Roleset=give_up.07 up/RP/1/prt",
        "gave/VBD/0/ROOT/give/Roleset=give_up.07 it/PRP/1/dobj up/RP/2/dep",
        "gave/VBD/0/ROOT/give/Roleset=give.01 up/RP/1/prt tea/NN/1/dobj",
    ]
    X, y = vk.read_instances(write("".join(map(parsed, texts))), "Roleset")
    vk.VerbClassifier(vk.TreeKernel()).fit(X, y).save(tmp_path / "m.vk")
    model = vk.load_model(tmp_path / "m.vk")
    assert list(model.inventory_.candidates("give")) == ["give.01"]
    found = vk.analyze([X[0].sentence, X[2].sentence], model)
    assert [each.verbs[0].lemma for each in found] == ["give_up", "give"]


def test_all_predicates_and_light_verbs(write):
    text = parsed(
        "made/VBD/0/ROOT/make/Frame=Light a/DT/3/det choice/NN/1/dobj/choice/Frame=Choose"
    )
    model = vk.VerbClassifier(vk.TreeKernel(), units=True)
    model.fit(*vk.read_instances(write(text), "Frame"))
    plain = re.sub(r"Frame=\w+", "_", text)
    assert [verb.lemma for verb in vk.analyze(plain, model)[0].verbs] == ["make"]
    light, noun = vk.analyze(plain, model, predicates="all")[0].verbs
    assert (noun.pos, noun.frame, light.noun["start"]) == ("n", "Choose", noun.start)


@pytest.mark.parametrize(
    ("text", "negated", "modal"),
    [
        ("did/VBD/3/aux/do not/RB/3/neg kill/VB/0/ROOT", True, None),
        ("ca/MD/3/aux n’t/RB/3/advmod kill/VB/0/root", True, "can"),
        ("may/MD/2/aux kill/VB/0/ROOT", False, "may"),
        ("Nobody/NN/2/nsubj killed/VBD/0/ROOT/kill", True, None),
        ("not/RB/3/neg only/RB/3/advmod killed/VBD/0/ROOT/kill", False, None),
        ("is/VBZ/3/cop/be not/RB/3/advmod cold/JJ/0/root", True, None),
        ("must/MD/3/aux not/RB/3/neg eat/VB/0/ROOT or/CC/3/cc drink/VB/3/conj", True, "must"),
        ("never/RB/2/neg ate/VBD/0/ROOT/eat but/CC/2/cc drank/VBD/2/conj/drink", False, None),
    ],
)
def test_polarity_of_the_last_verb(frames, text, negated, modal):
    verb = vk.analyze(parsed(text), frames)[0].as_json()["verbs"][-1]
    assert (verb["negated"], verb["modal"]) == (negated, modal)


@given(sentences())
def test_any_parse_stays_a_tree_and_gives_offsets_in_its_text(frames, labeller, sentence):
    for instance in PredicateFinder([frames]).find(sentence)[:1]:
        assert vk.build_trees([instance.sentence], "loct")[0].size >= len(sentence.forms)
    (analysis,) = vk.analyze([sentence], frames, labeller)
    assert all(analysis.text[verb.start : verb.end] == verb.text for verb in analysis.verbs)


def test_forms_agree_with_a_treebanks_lemmas(data):
    tokens = [
        (each.forms[n].lower(), each.xpos[n], each.lemma(n))
        for each in vk.read_sentences(data / "propbank-ewt/train.conllu.gz")
        for n in each.verbs()
    ]
    forms = VerbForms(lemma for _, _, lemma in tokens)
    right = sum(forms.lemma(form, tag, "?") == lemma for form, tag, lemma in tokens)
    assert right > 0.98 * len(tokens)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("THE BANK SAID I'M RICH. It did.", "The bank said I'm rich. It did."),
        ("Senate Passes the NATO Bill", "Senate passes the NATO bill"),
        ("She re-entered (a)(b) and its not so", "She entered (a) (b) and it's not so"),
        ("Mary Ann Smith joined NATO.", "Mary Ann Smith joined NATO."),
    ],
)
def test_respelling(text, expected):
    respelt, places = as_ordinary(text)
    assert respelt == expected and len(places) == len(respelt) + 1
    assert (places[0], places[-1]) == (0, len(text))


def test_text_keeps_its_spelling_lines_and_tokens(frames, parser):
    text = "WE ORDERED TEA. WE LEFT\nShe re-entered it. Then,she left"
    found = vk.analyze(text, frames, parser=parser, lines=True)
    assert [each.text for each in found] == text.split("\n")
    assert "re-entered" in found[1].located.sentence.forms
    tokens = [["We", "re-ordered", "New York", "pizza"], ["STOP", "IT"]]
    found = vk.analyze(tokens, frames, parser=parser)
    assert [list(each.located.sentence.forms) for each in found] == tokens
    with pytest.raises(vk.VerbkernError, match=r"\[tokens\]"):
        vk.parse(tokens[0], parser)


@pytest.mark.parametrize("text", ["", "\n", "Yes.", "Der Hund bellt.", "这是一个句子。"])
def test_text_with_little_in_it(run, write, labeller_file, parser, text):
    for form in ("jsonl", "bio"):
        output = run("analyze", labeller_file, write(text), "--format", form, "--parser", parser)
        assert bool([json.loads(line)["verbs"] for line in output.splitlines()]) == bool(
            text.strip()
        )


def test_bio_tags_spell_the_roles(labeller, held_out):
    (analysis,) = vk.analyze([held_out[0][0].sentence], labeller)
    verb, record = analysis.verbs[0], analysis.as_bio()
    tags = record["verbs"][0]["tags"]
    assert verb.roles and tags[verb.token] == "B-V" and len(tags) == len(record["words"])
    for role in verb.roles:
        own = [tags[token] for token in role.tokens]
        assert own == [f"B-{role.role}"] + [f"I-{role.role}"] * (len(own) - 1)


def decoded(write, text, target, *options):
    """Each option is a start, a stop, and one or two roles with their probabilities."""
    (sentence,) = vk.read_sentences(write(parsed(text)))
    (clause,) = clauses([vk.Instance(sentence, target)], ["none"])
    choices = [
        Choices(
            RoleSpan(role, a, b, p),
            RoleSpan(rest[0], a, b, rest[1]) if rest else RoleSpan("", a, b, 0),
        )
        for a, b, role, p, *rest in options
    ]
    return decode(clause, choices, Thresholds(), (), heads=False)


def test_a_core_role_has_one_participant(write):
    text = "Police/NNS/2/nsubj told/VBD/0/root us/PRP/2/obj to/TO/5/mark go/VB/2/xcomp"
    found = decoded(write, text, 4, (0, 1, "ARG0", 0.8), (2, 3, "ARG0", 0.9))
    assert [each[:3] for each in found] == [("ARG0", 2, 3)]
    found = decoded(write, text, 1, (0, 1, "ARG0", 0.9), (2, 3, "ARG0", 0.6, "ARG2", 0.3))
    assert [each.role for each in found] == ["ARG0", "ARG2"]


def test_a_divided_argument_is_one(write):
    text = "He/PRP/2/nsubj seems/VBZ/0/root to/TO/4/mark sleep/VB/2/xcomp"
    found = decoded(write, text, 1, (0, 1, "ARG1", 0.9), (2, 4, "ARG1", 0.9))
    assert [each.role for each in found] == ["ARG1", "C-ARG1"]
    assert as_arguments(found) == [("ARG1", [range(1), range(2, 4)])]


def test_a_relative_pronoun_points_to_its_noun(write):
    text = "the/DT/2/det man/NN/0/root who/WP/4/nsubj left/VBD/2/acl:relcl"
    for options in ([(2, 3, "Agent", 0.9)], [(0, 2, "Agent", 0.7), (2, 3, "Agent", 0.9)]):
        found = decoded(write, text, 3, *options)
        assert [each[:3] for each in found] == [("Agent", 0, 2), ("R-Agent", 2, 3)]


def test_propbanks_frame_files_are_a_lexicon(lexicons):
    propbank = vk.PropBank(folder := lexicons / "propbank-frames-3.4")
    give = propbank.rolesets["give.01"]
    assert (str(propbank), len(propbank.rolesets)) == (
        "PropBank 3.4",
        11_205,
    )  # one ID is used twice
    assert (give.roles["ARG0"], give.frames, give.verb_classes) == ("giver", ["Giving"], ["13.1-1"])
    assert give.role_links["ARG0"] == {"13.1-1": "agent", "Giving": "donor"}
    assert give.aliases == ["giving.n", "give.v"]
    assert ("ARG2", "the chefs") in give.examples[0].arguments
    lexicon = vk.read_lexicon(folder)
    assert "give_up.07" in lexicon["give_up"] and "give_up.07" not in lexicon["give"]
