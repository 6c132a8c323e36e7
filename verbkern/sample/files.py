"""The sample as a folder of files in each format, for trying the manual's commands."""

from __future__ import annotations

import shutil
from pathlib import Path

from verbkern import sample
from verbkern.errors import file_error
from verbkern.formats.examples import Example, write_kelp
from verbkern.formats.files import PathLike, write_text
from verbkern.formats.targets import read_instances
from verbkern.syntax.representation import build_trees

_STORY = """The judge ordered the company to repay its customers. Its manager admitted the mistake.

We left the office at noon and ordered two pizzas.
"""


def write_sample(folder: PathLike) -> None:
    """Write the sample's corpora, lexicons, trees and text into a new or empty folder."""
    if (folder := Path(folder)).exists() and any(folder.iterdir()):
        raise file_error(folder, None, "this folder is not empty; name a new one")
    for source in (sample.FRAMENET, sample.VERBNET):
        # `copytree` would also copy the permissions of a read-only installation.
        for file in source.rglob("*.xml"):
            copy = folder / file.relative_to(source.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    for source in (sample.TRAIN, sample.TEST):
        shutil.copyfile(source, folder / source.name)
        instances, labels = read_instances(source, sample.LABEL)
        examples: list[Example] = [
            {"lct": lct, "grct": grct, "bow": dict.fromkeys(each.sentence.words(), 1.0)}
            for each, lct, grct in zip(
                instances, build_trees(instances), build_trees(instances, "grct"), strict=True
            )
        ]
        write_kelp(folder / f"{source.stem}.klp", examples, labels)
    for name, text in (
        ("story.txt", _STORY),
        ("trees.txt", "".join(f"{each['grct']}\n" for each in examples)),
    ):
        with write_text(folder / name) as out:
            out.write(text)
