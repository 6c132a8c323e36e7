"""Word vectors, and how words are looked up in them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from verbkern.errors import VerbkernError
from verbkern.syntax.labels import normal_lemma, split_word


class WordVectors:
    """A read-only table of word vectors, from which SPTK takes the similarity of words.

    ``word in vectors`` and ``vectors[word]`` look a word up as `find` does. A word whose vector is
    all zeros counts as missing, and of a repeated word the first vector is used.

    Parameters
    ----------
    words : sequence of str
        The words, either plain or as ``lemma::pos``.
    matrix : array-like of shape (vectors, dimensions)
        The vectors, which must be finite.
    rows : array-like of int, optional
        Each word's row of `matrix`, so that words can share a vector. By default the rows are in
        the order of the words.

    Attributes
    ----------
    words : list of str
        The words.
    matrix : ndarray of float32
        The vectors. The array cannot be written to.
    rows : ndarray of int
        Each word's row of `matrix`.

    Examples
    --------
    >>> vectors = vk.WordVectors(["dog", "run::v"], [[3, 4], [0, 1]])
    >>> vectors["dog::n"].tolist()
    [3.0, 4.0]
    >>> "run::n" in vectors
    False
    """

    def __init__(
        self, words: Sequence[str], matrix: ArrayLike, rows: ArrayLike | None = None
    ) -> None:
        self.words = list(words)
        # Models share the table, so it must not change with an array that the caller still holds.
        is_frozen = isinstance(matrix, np.ndarray) and not matrix.flags.writeable
        self.matrix = np.array(matrix, np.float32, copy=None if is_frozen else True, order="C")
        self.matrix.flags.writeable = False
        self.rows = np.arange(len(self.matrix)) if rows is None else np.array(rows, np.int64)
        inside = ((self.rows >= 0) & (self.rows < len(self.matrix))).all()
        if self.matrix.ndim != 2 or self.rows.shape != (len(self.words),) or not inside:
            shape = self.matrix.shape
            raise VerbkernError(f"{len(self.words)} words need a row each, not the shape {shape}")
        self._lengths = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix, dtype=np.float64))
        if not np.isfinite(self._lengths).all():
            word = self.words[np.isfinite(self._lengths)[self.rows].argmin()]
            raise VerbkernError(f"the vector of {word!r} holds a value that is not a finite number")
        # The engine scales vectors as it reads them, unless that could overflow float32.
        lengths = np.where(self._lengths > 0, self._lengths, 1)
        is_safe = ((lengths > 1e-15) & (lengths < 1e15)).all()
        self._inverse_lengths = (1 / lengths).astype(np.float32) if is_safe else None
        # A vector of zeros has no cosine. Of a repeated word, the first vector counts.
        usable = np.flatnonzero(self._lengths[self.rows])[::-1]
        words_last_first = map(self.words.__getitem__, usable.tolist())
        self._rows = dict(zip(words_last_first, self.rows[usable].tolist(), strict=True))
        # Trees hold lower-case lemmas, so "london" must find a table's "London" if it has no other.
        for word, row in reversed(list(self._rows.items())):
            self._rows.setdefault(normal_lemma(word), row)

    def find(self, word: str) -> int | None:
        """Look up a word's row of `matrix`.

        Parameters
        ----------
        word : str
            A plain word, or ``lemma::pos``. If the table lacks that, the plain lemma is tried.

        Returns
        -------
        int or None
            The row, or None if the word has no vector.
        """
        row = self._rows.get(word)
        return self._rows.get(split_word(word)[0]) if row is None else row

    def unit_rows(self, rows: np.ndarray) -> np.ndarray:
        """Scale some vectors to length 1, so that their dot products are cosines.

        Parameters
        ----------
        rows : ndarray of int
            Rows of `matrix`, as `find` gives them.

        Returns
        -------
        ndarray of shape (len(rows), dimensions)
            The scaled copies.
        """
        chosen = self.matrix[rows]
        chosen /= self._lengths[rows, None].astype(np.float32)
        return chosen

    def __contains__(self, word: str) -> bool:
        return self.find(word) is not None

    def __getitem__(self, word: str) -> np.ndarray:
        if (row := self.find(word)) is None:
            raise KeyError(word)
        return self.matrix[row]

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words, {self.matrix.shape[1]} dimensions>"

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.matrix.flags.writeable = False

    def __sklearn_clone__(self) -> WordVectors:
        return self  # read-only and large, so clones of an estimator share it
