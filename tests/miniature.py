"""Miniature resources in the published formats, written for these tests."""

from html import escape

NAMESPACE = 'xmlns="http://framenet.icsi.berkeley.edu"'


def _label(text, words, name):
    start = text.index(words)
    return f'<label name="{name}" start="{start}" end="{start + len(words) - 1}"/>'


def annotated(number, text, target, roles=(), attributes=""):
    """`roles` are (frame element, words, grammatical function)."""
    layers = {
        "Target": _label(text, target, "Target") if target else "",
        "FE": "".join(_label(text, words, role) for role, words, _ in roles)
        + '<label name="Time" itype="INI"/>',
        "GF": "".join(_label(text, words, function) for _, words, function in roles),
    }
    body = "".join(
        f'<layer rank="1" name="{name}">{labels}</layer>' for name, labels in layers.items()
    )
    return (
        f'<sentence ID="{number}"><text>{text}</text>'
        '<annotationSet><layer name="PENN"/></annotationSet>'
        f"<annotationSet {attributes}>{body}</annotationSet></sentence>"
    )


def framenet_files(frames, exemplars, full_text="", version="1.5"):
    """`frames` maps a name to (elements, units); `exemplars` maps (frame, unit) to sentences."""
    files = {
        "README.txt": f"Welcome to Release {version} of the data",
        "frRelation.xml": f"<frameRelations {NAMESPACE}/>",
        "fulltext/story.xml": f"<fullTextAnnotation {NAMESPACE}>{full_text}</fullTextAnnotation>",
    }
    for frame, (elements, units) in frames.items():
        body = "".join(f'<FE name="{name}" coreType="Core"/>' for name in elements)
        for unit in units:
            number = len(files)
            body += f'<lexUnit name="{unit}" ID="{number}"/>'
            sentences = "".join(exemplars.get((frame, unit), ()))
            files[f"lu/lu{number}.xml"] = f"<lexUnit {NAMESPACE}>{sentences}</lexUnit>"
        files[f"frame/{frame}.xml"] = f'<frame name="{escape(frame)}" {NAMESPACE}>{body}</frame>'
    return files


def verb_class(name, members, roles=(), inside="", tag="VNCLASS"):
    listed = "".join(f'<MEMBER name="{member}" wn=""/>' for member in members)
    typed = "".join(f'<THEMROLE type="{role}"/>' for role in roles)
    themroles = f"<THEMROLES>{typed}</THEMROLES>" if roles else ""
    return f'<{tag} ID="{name}"><MEMBERS>{listed}</MEMBERS>{themroles}{inside}</{tag}>'


def write_folder(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


FRAMENET = framenet_files(
    {
        "Request": (["Speaker", "Addressee"], ["order.v", "order.n"]),
        "Quitting": (["Employee"], ["step down (job).v"]),
    },
    {
        ("Request", "order.v"): [
            annotated(
                1,
                "Zoë ordered the men out .",
                "ordered",
                [("Speaker", "Zoë", "Ext"), ("Addressee", "the men", "Obj")],
            ),
            annotated(2, "Nothing is marked here .", None),
        ],
        ("Request", "order.n"): [annotated(3, "That is an order .", "order")],
        ("Quitting", "step down (job).v"): [annotated(4, "She stepped down .", "stepped down")],
    },
    annotated(
        5, "They re-ordered us .", "ordered", attributes='luName="order.v" frameName="Request"'
    ),
)

FRAME = (
    '<FRAMES><FRAME><DESCRIPTION primary="NP V"/><SYNTAX><NP value="Agent"/><VERB/></SYNTAX>'
    "</FRAME></FRAMES>"
)
SUBCLASS = verb_class("order-60-1", ["call_on"], ["Co-Agent"], tag="VNSUBCLASS")
VERBNET_32 = {
    "order-60.xml": verb_class(
        "order-60", ["order"], ["Agent"], f"{FRAME}<SUBCLASSES>{SUBCLASS}</SUBCLASSES>"
    ),
    "get-13.5.1.xml": verb_class("get-13.5.1", ["order", "buy"]),
}
VERBNET_33 = {"order-58.3.xml": verb_class("order-58.3", ["order"])}

TREEBANK = {
    "00/wsj_0001.mrg": """
( (S (NP-SBJ-1 (NNS Clerks) )
    (VP (VBD were)
      (VP (VBN ordered) (NP-2 (-NONE- *-1) )
        (S (NP-SBJ (-NONE- *-2) ) (VP (TO to) (VP (VB order) (NP (NN lunch) ))))))
    (. .) ))
"""
}
PROPBANK = {
    "prop.txt": (
        "wsj/00/wsj_0001.mrg 0 2 gold order.01 p---p 0:1*3:0-ARG1 2:0-rel 4:2-ARG2\n"
        "wsj/00/wsj_0001.mrg 0 6 gold order.02 i---a 6:0-rel 7:1-ARG1\n"
        "wsj/00/wsj_0002.mrg 0 1 gold go.01 ----- 1:0-rel\n"
    ),
    "frames/order.xml": (
        '<frameset><roleset id="order.02" name="obtain" vncls="13.5.1">'
        '<roles><role n="1" descr="goods"/></roles></roleset></frameset>'
    ),
}
# These count two terminals more than the treebank does, as OntoNotes' offsets can.
SEMLINK = {
    "wsjTokens/00/wsj_0001.sl": (
        "nw/wsj/00/wsj_0001.parse 0 8 gold order-v 13.5.1 NF "
        " order.02 2 ----- 8:0-rel 9:1-ARG1=Theme\n"
        "nw/wsj/00/wsj_0001.parse 0 4 gold order-v 60-1 Request order.01 1 ----- "
        "0:1*5:1-ARG1=Patient;Addressee\n"
        "nw/wsj/00/wsj_0002.parse 0 1 gold go-v 51.1 IN go.01 1 ----- 1:0-rel\n"
    ),
    "vn-pb/vnpbMappings": "<pbvn-typemap/>",
}
