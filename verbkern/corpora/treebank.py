"""The Penn Treebank's `.mrg` files: NLTK's sample, or the whole Wall Street Journal."""

from __future__ import annotations

from verbkern.errors import file_error
from verbkern.formats.files import PathLike
from verbkern.formats.trees import parse_brackets
from verbkern.lexicons.locations import files_in, locate, text_of
from verbkern.lexicons.propbank import document_name
from verbkern.syntax.tree import Tree

_WSJ_DOCUMENTS = 2312


class Treebank:
    """The `.mrg` files under a folder. With no path, the sample in NLTK's data folder."""

    def __init__(self, path: PathLike | None = None) -> None:
        folder = locate(path, "treebank")
        self.files = {document_name(f.name): f for f in files_in(folder, ".mrg", recursive=True)}
        if not self.files:
            raise file_error(str(folder), None, "not a treebank: it has no .mrg files")

    @property
    def is_sample(self) -> bool:
        return sum(name.startswith("wsj_") for name in self.files) < _WSJ_DOCUMENTS

    def __str__(self) -> str:
        return f"the Penn Treebank{' sample' * self.is_sample} ({len(self.files):,} files)"

    def trees(self, document: str) -> list[Tree]:
        """Return the trees of a document such as `wsj_0001`."""
        file = self.files[document]
        lines = text_of(file).split("\n")
        # Some files open with a copyright notice, whose lines start with *x*.
        return list(
            parse_brackets(("" if line.startswith("*x*") else line for line in lines), str(file))
        )
