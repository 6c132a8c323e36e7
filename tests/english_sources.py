"""The English model's sources in miniature, laid out as their repositories are.

The sentences are the bundled sample's, so they are model-written and model-labelled.
"""

import json
import shutil
from collections import defaultdict

import verbkern as vk
from tests.miniature import write_folder
from verbkern import sample
from verbkern.formats.conllu import format_sentence
from verbkern.formats.targets import labels_of

# Each verb's classes, with their rolesets and frames.
SENSES = {
    ("order", "58.3"): ("order.01", "Request"),
    ("order", "13.5.1"): ("order.02", "Getting"),
    ("fire", "17.1"): ("fire.01", "Shoot_projectiles"),
    ("fire", "10.10"): ("fire.02", "Firing"),
}
NUMBERED = {"Agent": "ARG0", "Theme": "ARG1", "Patient": "ARG1", "Time": "ARGM-TMP"}
TEST_DOCUMENT = "held"
GIVE = """<VNCLASS ID="give-13.1"><MEMBERS><MEMBER name="give" wn="give%2:40:00"/></MEMBERS>
<THEMROLES><THEMROLE type="Agent"/><THEMROLE type="Theme"/><THEMROLE type="Recipient"/></THEMROLES>
<FRAMES><FRAME><DESCRIPTION primary="NP V NP PP.recipient"/>
<EXAMPLES><EXAMPLE>They gave a bicycle to me.</EXAMPLE></EXAMPLES>
<SYNTAX><NP value="Agent"/><VERB/><NP value="Theme"/><PREP value="to"/>
<NP value="Recipient"/></SYNTAX>
</FRAME></FRAMES></VNCLASS>"""
GET_SEMANTICS = """</SYNTAX><SEMANTICS>
<PRED value="has_possession" bool="!"><ARGS><ARG type="Event" value="e1"/>
<ARG type="ThemRole" value="Agent"/><ARG type="ThemRole" value="Theme"/></ARGS></PRED>
<PRED value="transfer"><ARGS><ARG type="Event" value="e2"/><ARG type="ThemRole" value="?Source"/>
<ARG type="ThemRole" value="Theme"/></ARGS></PRED></SEMANTICS>"""
SEMCOR = """<contextfile><context><p><s snum="1"><wf pos="PRP">We</wf>
<wf pos="VB" lemma="give" wnsn="1" lexsn="2:40:00::">gave</wf><wf pos="NN">money</wf></s></p>
</context></contextfile>"""
WORDNET = '  1 The licence\n00000001 40 v 02 give 0 gift 0 000 | pass on; "Ann gives alms"\n'
EXAMPLE = """<example><text>{}</text><propbank><rel relloc="2">ordered</rel>
<arg type="ARG0" start="0" end="1">{}</arg></propbank></example>"""


def _roleset(name, verb, number, frame, example=""):
    return f"""<roleset id="{name}" name="{frame.lower()}"><aliases><alias pos="v">{verb}</alias>
    </aliases><roles><role n="0" descr="doer"/><role n="1" descr="undergoer"/></roles><lexlinks>
    <lexlink class="{frame}" resource="FrameNet"/><lexlink class="x-{number}" resource="VerbNet"/>
    </lexlinks>{example}</roleset>"""


def _skeleton(document, number, instance, roleset, arguments):
    cells = ["*"] * len(instance.sentence.forms)
    cells[instance.target] = "(V*)"
    for role, (piece, *_) in arguments:
        cells[piece[0]] = f"({NUMBERED.get(role, 'ARG2')}*"
        cells[piece[-1]] += ")"
    senses = {instance.target: f"{instance.lemma} {roleset}"}
    rows = (
        f"ewt/a/00/{document}.xml {number} {n} [WORD] {tag} * {senses.get(n, '- -')} {cells[n]}\n"
        for n, tag in enumerate(instance.sentence.xpos)
    )
    return "".join(rows) + "\n"


def _web_text():
    """Return the files of EWT and its labels, and the words of its one test sentence."""
    files, documents, test_words = defaultdict(str), defaultdict(int), None
    instances, arguments = vk.read_arguments(sample.TRAIN)
    labelled = zip(instances, labels_of(instances, "VerbNet"), arguments, strict=True)
    for place, (instance, label, own) in enumerate(labelled):
        if (instance.lemma, label) not in SENSES:
            continue
        document = f"d{place % 25}" if test_words else TEST_DOCUMENT
        test_words = test_words or instance.sentence.forms
        number, roleset = documents[document], SENSES[instance.lemma, label][0]
        documents[document] += 1
        skeleton = _skeleton(document, number, instance, roleset, own)
        files[f"propbank-release/data/google/ewt/a/00/{document}.xml.gold_skel"] += skeleton
        words = format_sentence(instance.sentence, {}).split("\n", 1)[1]
        treebank = f"UD_English-EWT/not-to-release/sources/a/{document}.xml.conllu"
        files[treebank] += f"# sent_id = a-{document}-{number}\n{words}"
        # The pointer counts a trace before the verb.
        pointer = f"word/{document}.xml.parse {number} {instance.target + 1} {instance.lemma}"
        files[f"vn-annotation/ewt/{instance.lemma}.ann"] += f"{pointer} x-{label}-1\n"
    training = (f"a/00/{name}.xml\n" for name in documents if name != TEST_DOCUMENT)
    files["propbank-release/docs/evaluation/ewt.train.txt"] = "".join(training)
    return files, test_words


def write_sources(folder):
    """Write every source into a folder of its name. Return the words of the test sentence."""
    files, test_words = _web_text()
    # One of PropBank's examples quotes the test sentence.
    quoted = EXAMPLE.format(" ".join(test_words), " ".join(test_words[:2]))
    examples = quoted + EXAMPLE.format("The admiral ordered silence", "The admiral")
    for verb in ("order", "fire"):
        rolesets = (
            _roleset(name, verb, number, frame, examples * (name == "order.01"))
            for (own, number), (name, frame) in SENSES.items()
            if own == verb
        )
        opening = "<!-- PropBank Frame v3.4 --><frameset><predicate>"
        files[f"propbank-frames/frames/{verb}.xml"] = (
            f"{opening}{''.join(rolesets)}</predicate></frameset>"
        )
    for release in ("verbnet/verbnet3.4", "verbnet3"):
        files[f"{release}/give-13.1.xml"] = GIVE
        for file in sample.VERBNET.glob("*.xml"):
            semantics = GET_SEMANTICS if file.stem == "get-13.5.1" else "</SYNTAX>"
            files[f"{release}/{file.name}"] = file.read_text().replace("</SYNTAX>", semantics)
    links = {f"{number}-{verb}": [frame] for (verb, number), (_, frame) in SENSES.items()}
    files |= {
        "semcor/brown1/tagfiles/br-a01.xml": SEMCOR,
        "wordnet/data.verb": WORDNET,
        "semlink/instances/vn-fn2.json": json.dumps(links),
        "semlink/instances/pb-vn2.json": json.dumps({"order.02": {"13.5.1": {"ARG1": "theme"}}}),
        "semlink/other_resources/VN-FNRoleMapping.txt": "<links/>",
    }
    write_folder(folder, files)
    shutil.copytree(sample.FRAMENET, folder / "framenet_v17")
    return test_words
