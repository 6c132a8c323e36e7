"""Converting SemLink's and PropBank's instances to labelled CoNLL-U.

Both hold only pointers into the Wall Street Journal, so the text comes from the Penn Treebank.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from verbkern.corpora.treebank import Treebank
from verbkern.corpora.writing import ImportReport, LabelledSentence, Target, write_labelled
from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.formats.targets import (
    FRAME,
    ROLESET,
    SPANS,
    THEMATIC_SPANS,
    VERB_CLASS,
    Argument,
    format_arguments,
)
from verbkern.lexicons.propbank import Pointer, PropBank, Proposition
from verbkern.lexicons.semlink import SemLink
from verbkern.lexicons.verbnet import VerbNet
from verbkern.parsing import Parser
from verbkern.syntax.classes import top_class
from verbkern.syntax.constituency import Phrases
from verbkern.syntax.labels import NONE
from verbkern.syntax.tree import Tree

TREEBANK_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LCB-": "{",
    "-RCB-": "}",
    "-LSB-": "[",
    "-RSB-": "]",
}

# A function that returns the MISC items to write for an instance.
Marker = Callable[[Proposition], Mapping[str, str | None]]


def import_semlink(
    semlink: SemLink,
    output: PathLike,
    treebank: Treebank,
    propbank: PropBank,
    *,
    verbnet: VerbNet | None = None,
    derive_none: bool = False,
    parser: Parser | None = None,
) -> ImportReport:
    """Write SemLink's instances as labelled CoNLL-U, with the text of the Penn Treebank.

    Each verb gets its top-level class as ``VerbNet=`` in MISC, with ``Roleset=`` and ``Args=``, and
    ``Subclass=``, ``Frame=`` and ``ThematicArgs=`` where SemLink has them. The parser gives the
    dependencies, and a ``# constituency`` comment keeps the treebank's own tree.

    Parameters
    ----------
    semlink : SemLink
        A release that has its files of instances.
    output : str or path-like
        The CoNLL-U file to write.
    treebank : Treebank
        The trees. Instances in documents that it lacks are left out.
    propbank : PropBank
        It locates the verbs and arguments, where SemLink counts tokens as OntoNotes does.
    verbnet : VerbNet, optional
        If it is given, instances whose class it lacks are left out.
    derive_none : bool, default=False
        Add instances of the class ``none``, which SemLink lacks. They are PropBank's uses of
        SemLink's verbs, in senses that SemLink never labels and links to no class.
    parser : Parser, optional
        The dependency parser. By default it is ``Parser()``.

    Returns
    -------
    ImportReport
        The number of instances of each class, and of those left out.

    Raises
    ------
    VerbkernError
        If `verbnet` is not the release that SemLink uses, or no instance is left.
    """
    semlink.check_versions(verbnet)
    if not semlink.instance_files:
        raise file_error(str(semlink.folder), None, f"this copy of {semlink} has no instances")
    source = f"{semlink} (VerbNet {semlink.verbnet_versions[0]}) on {treebank}"
    report, everything = ImportReport(source, VERB_CLASS), list(semlink.instances())
    labelled = [each for each in everything if each.verb_class]
    report.left_out["it has no VerbNet class"] += len(everything) - len(labelled)
    places = [each for each in propbank.instances() if each.document in treebank.files]
    instances = list(align(_in_treebank(labelled, treebank, report), places, report.left_out))
    if verbnet:
        known = [each for each in instances if top_class(each.verb_class or "") in verbnet.classes]
        report.left_out[f"its class is not in {verbnet}"] += len(instances) - len(known)
        instances = known
    if derive_none:
        verbs = {each.lemma for each in labelled}
        linked = {each.roleset for each in labelled} | set(semlink.roleset_links)
        taken = {(each.document, each.sentence, each.terminal) for each in instances}
        instances += [
            each
            for each in places
            if each.lemma in verbs
            and each.roleset not in linked
            and not each.roleset.endswith(".XX")  # PropBank left the sense open
            and (each.document, each.sentence, each.terminal) not in taken
        ]

    def marks(each: Proposition) -> dict[str, str | None]:
        top = top_class(each.verb_class) if each.verb_class else NONE
        return {
            VERB_CLASS: top,
            "Subclass": each.verb_class,
            FRAME: each.frame,
            ROLESET: each.roleset,
        }

    write_labelled(_on_trees(instances, treebank, marks, parser, report), output, report)
    return report


def import_propbank(
    propbank: PropBank, output: PathLike, treebank: Treebank, *, parser: Parser | None = None
) -> ImportReport:
    """Write PropBank's instances as labelled CoNLL-U, with the text of the Penn Treebank.

    Each verb gets ``Roleset=`` and ``Args=`` in MISC. The parser gives the dependencies, and a ``#
    constituency`` comment keeps the treebank's own tree.

    Parameters
    ----------
    propbank : PropBank
        The instances. Those whose roleset was left open, as ``.XX``, are left out.
    output : str or path-like
        The CoNLL-U file to write.
    treebank : Treebank
        The trees. Instances in documents that it lacks are left out.
    parser : Parser, optional
        The dependency parser. By default it is ``Parser()``.

    Returns
    -------
    ImportReport
        The number of instances of each roleset, and of those left out.

    Raises
    ------
    VerbkernError
        If no instance is left.
    """
    report = ImportReport(f"{propbank} on {treebank}", ROLESET)
    present = list(_in_treebank(propbank.instances(), treebank, report))
    instances = [each for each in present if not each.roleset.endswith(".XX")]
    report.left_out["its roleset was left open (.XX)"] += len(present) - len(instances)
    items = _on_trees(instances, treebank, lambda each: {ROLESET: each.roleset}, parser, report)
    write_labelled(items, output, report)
    return report


def _in_treebank(
    instances: Iterable[Proposition], treebank: Treebank, report: ImportReport
) -> Iterator[Proposition]:
    for each in instances:
        if each.document in treebank.files:
            yield each
        else:
            report.left_out["its document is not in this treebank"] += 1


def _on_trees(
    instances: Iterable[Proposition],
    treebank: Treebank,
    marks: Marker,
    parser: Parser | None,
    report: ImportReport,
) -> Iterator[LabelledSentence]:
    """Join the treebank's constituents with a parser's dependencies over the same tokens."""
    by_document: dict[str, dict[int, list[Proposition]]] = defaultdict(lambda: defaultdict(list))
    for each in instances:
        by_document[each.document][each.sentence].append(each)
    found: list[tuple[str, Tree, list[str], list[Target]]] = []
    for document, by_sentence in sorted(by_document.items()):
        trees = treebank.trees(document)
        for number, verbs in sorted(by_sentence.items()):
            if number >= len(trees):
                report.left_out["its sentence is not in the document"] += len(verbs)
                continue
            phrases = Phrases(trees[number])
            if targets := list(_targets(verbs, phrases, marks, report)):
                forms = [TREEBANK_ESCAPES.get(form, form) for form in phrases.forms]
                forms = [form.replace("\\/", "/").replace("\\*", "*") for form in forms]
                found.append((f"{document}-{number}", trees[number], forms, targets))
    parsed = (parser or Parser()).parse((forms for _, _, forms, _ in found), len(found))
    for (name, tree, _, targets), sentence in zip(found, parsed, strict=True):
        yield LabelledSentence(
            replace(sentence, constituency=str(tree)), targets, {"sent_id": name}
        )


def _targets(
    verbs: Iterable[Proposition], phrases: Phrases, marks: Marker, report: ImportReport
) -> Iterator[Target]:
    """Yield a target for each verb of one sentence, unless its pointer is wrong or repeated."""
    taken = set()
    for verb in verbs:
        word = phrases.pointed(verb.terminal, 0)
        # The treebank tags some verbs as nouns or adjectives, so a word with another tag is
        # accepted if it starts with the lemma's first letter.
        if not word or not (
            phrases.tags[word.start].startswith("V")
            or phrases.forms[word.start].lower().startswith(verb.lemma[:1])
        ):
            report.left_out["its pointer does not hit the verb"] += 1
        elif word.start in taken:
            report.left_out["the same token is listed twice"] += 1
        else:
            taken.add(word.start)
            spans = [(pointer, _pieces(pointer, phrases)) for pointer in verb.arguments]
            expressed = [(pointer, pieces) for pointer, pieces in spans if pieces]
            report.notes["arguments point at no word, and are omitted"] += len(spans) - len(
                expressed
            )
            numbered = [Argument(pointer.function, pieces) for pointer, pieces in expressed]
            thematic = [
                Argument(p.thematic_role, pieces) for p, pieces in expressed if p.thematic_role
            ]
            columns = {
                SPANS: format_arguments(numbered),
                THEMATIC_SPANS: format_arguments(thematic) if thematic else None,
            }
            yield Target(word.start, verb.lemma, {**marks(verb), **columns})


def _pieces(pointer: Pointer, phrases: Phrases) -> list[range]:
    """Return the tokens of the argument's first mention that is more than a trace."""
    for link in pointer.chain:
        if pieces := [tokens for node in link if (tokens := phrases.pointed(*node))]:
            return pieces
    return []


def align(
    instances: Iterable[Proposition], propbank: Iterable[Proposition], left_out: Counter[str]
) -> Iterator[Proposition]:
    """Yield SemLink's instances with pointers that are valid in the treebank's `.mrg` trees.

    An instance that names a `.parse` file counts terminals as OntoNotes does, which differs. It
    takes the position and the pointers of PropBank's instance with the same sentence, lemma and
    order. Instances with no such match are counted in `left_out`.
    """
    groups: dict[tuple[str, int, str], tuple[list[Proposition], list[Proposition]]]
    groups = defaultdict(lambda: ([], []))
    for side, propositions in enumerate((instances, propbank)):
        for each in propositions:
            groups[each.document, each.sentence, each.lemma][side].append(each)
    for ours, theirs in groups.values():
        direct = [each for each in ours if each.file.endswith(".mrg")]
        shifted = [each for each in ours if not each.file.endswith(".mrg")]
        free = [each for each in theirs if all(each.terminal != d.terminal for d in direct)]
        matched = list(_matched(shifted, free))
        left_out["PropBank has no such verb in the sentence"] += len(shifted) - len(matched)
        yield from direct + matched


def _matched(
    shifted: Sequence[Proposition], places: Sequence[Proposition]
) -> Iterator[Proposition]:
    """Move SemLink's `shifted` instances of a lemma to PropBank's `places` in that sentence.

    They are paired by least squared distance, which keeps their order.
    """
    if not shifted or not places:
        return
    distance = np.subtract.outer([a.terminal for a in shifted], [b.terminal for b in places])
    for ours, theirs in zip(*linear_sum_assignment(distance**2), strict=True):
        instance, place = shifted[ours], places[theirs]
        roles = {pointer.function: pointer.thematic_role for pointer in instance.arguments}
        pointers = [
            each._replace(thematic_role=roles.get(each.function)) for each in place.arguments
        ]
        yield instance._replace(terminal=place.terminal, arguments=pointers)
