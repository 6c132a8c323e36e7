"""The command `map`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import verbkern as vk
from verbkern.cli.checks import check_output, only_for
from verbkern.cli.options import Output
from verbkern.cli.terminal import say
from verbkern.errors import VerbkernError
from verbkern.formats import suffixes


def map_frames(
    *,
    output: Output,
    framenet: Annotated[Path | None, Option(help="FrameNet.  [default: NLTK's]")] = None,
    verbnet: Annotated[Path | None, Option(help="VerbNet.  [default: NLTK's]")] = None,
    semlink: Annotated[Path | None, Option(help="SemLink, for its roles and for scoring.")] = None,
    propbank: Annotated[
        Path | None,
        Option(help="PropBank, if SemLink has no instances.  [default: NLTK's, if there]"),
    ] = None,
    treebank: Annotated[
        Path | None, Option(help="The treebank, for the prepositions of ARGM-DIR.")
    ] = None,
    method: Annotated[str, Option(help="ranked, or the 2006 paper's: paper.")] = "ranked",
    vectors: Annotated[
        Path | None, Option(help="Word vectors.  [default: LSA from FrameNet]")
    ] = None,
    review: Annotated[
        Path | None, Option(help="An edited table, whose decisions are kept.")
    ] = None,
    roles: Annotated[Path | None, Option(help="A table of frame, element and role to use.")] = None,
    html: Annotated[Path | None, Option(help="Write a report too.")] = None,
    export: Annotated[
        Path | None, Option(help="Write the verb links as SemLink's JSON too.")
    ] = None,
    ablation: Annotated[
        bool, Option("--ablation", help="Score without each kind of evidence.")
    ] = False,
) -> None:
    """Link FrameNet's frames to VerbNet's classes, and score that if SemLink's links are there."""
    from verbkern.mapping.frame_mapping import check_outputs
    from verbkern.mapping.review import beside

    only_for("--method ranked", method != "paper", "vectors", "ablation")
    only_for("--semlink", semlink, "propbank", "treebank", "ablation")
    inputs = framenet, verbnet, semlink, propbank, treebank, vectors
    role_table, class_table = beside(output, "roles"), beside(output, "classes")
    tables, others = (output, role_table, class_table), list(filter(None, (html, export)))
    if len({each.resolve() for each in (*tables, *others)}) < len(tables) + len(others):
        raise VerbkernError("the table, the report and the export need different names")
    # The output may replace `review`, whose decisions it keeps.
    check_output(output, suffixes.TABLE, *inputs, roles)
    check_output(role_table, None, *inputs, review)
    for each, form in ((class_table, None), (html, suffixes.HTML), (export, suffixes.JSON)):
        check_output(each, form, *inputs, review, roles)
    check_outputs(output, review, roles)
    links = vk.SemLink(semlink) if semlink else None
    lexicons = vk.Lexicons.read(framenet, verbnet, links, propbank, treebank)
    found = lexicons.framenet, lexicons.verbnet, links, lexicons.propbank
    say(f"Using {', '.join(str(each) for each in found if each)}.")

    mapping = vk.FrameMapping(
        lexicons,
        method,
        vectors=vk.load_vectors(vectors) if vectors else None,
        reviewed=review,
        roles=roles,
    )
    scores = mapping.score(ablation) if ablation or (links and links.has_frame_links) else None
    mapping.save(output)
    if html:
        mapping.save_report(html, scores)
    if export:
        mapping.export(export)
    linked = sum(link.verb_class is not None for link in mapping.links.values())
    say(f"Linked {linked} of {len(mapping.links)} frames. Wrote {', '.join(map(str, tables))}.")
    if scores:
        print(scores)
