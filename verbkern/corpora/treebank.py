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
    """The constituency trees of the Penn Treebank, or of NLTK's sample of it.

    Parameters
    ----------
    path : str or path-like, optional
        A folder or zip file with ``.mrg`` files at any depth. By default it is the sample in NLTK's
        data folder.

    Attributes
    ----------
    files : dict of str to pathlib.Path or zipfile.Path
        The file of each document, by a name such as ``"wsj_0001"``.

    Raises
    ------
    VerbkernError
        If no ``.mrg`` file is found.

    Examples
    --------
    >>> vk.Treebank().trees("wsj_0001")[0].labels[0]
    'S'
    """

    def __init__(self, path: PathLike | None = None) -> None:
        folder = locate(path, "treebank")
        self.files = {document_name(f.name): f for f in files_in(folder, ".mrg", recursive=True)}
        if not self.files:
            raise file_error(str(folder), None, "not a treebank: it has no .mrg files")

    @property
    def is_sample(self) -> bool:
        """Whether it has fewer than the Wall Street Journal's 2,312 documents."""
        return sum(name.startswith("wsj_") for name in self.files) < _WSJ_DOCUMENTS

    def __str__(self) -> str:
        return f"the Penn Treebank{' sample' * self.is_sample} ({len(self.files):,} files)"

    def trees(self, document: str) -> list[Tree]:
        """Read the trees of one document.

        Parameters
        ----------
        document : str
            A key of `files`, such as ``"wsj_0001"``.

        Returns
        -------
        list of Tree
            A tree for each sentence, with its traces and function tags.
        """
        file = self.files[document]
        lines = text_of(file).split("\n")
        # Some files open with a copyright notice, whose lines start with *x*.
        return list(
            parse_brackets(("" if line.startswith("*x*") else line for line in lines), str(file))
        )
