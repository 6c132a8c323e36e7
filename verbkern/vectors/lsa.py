"""Latent semantic analysis (LSA), as in sections 3.1 and 5.1 of the 2012 paper."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import IO

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from verbkern import progress
from verbkern.errors import VerbkernError
from verbkern.runtime import one_blas_thread
from verbkern.syntax.sentence import Sentence
from verbkern.vectors.word_vectors import WordVectors

_CHUNK_TOKENS = 1_000_000
_GAP = 0  # This word number pads the space between sentences, so that no window spans two of them.
_MAX_WINDOW = 100


def learn_lsa(
    sentences: Iterable[Sentence | Sequence[str]],
    *,
    dimensions: int = 250,
    vocabulary: int = 20_000,
    window: int = 3,
    seed: int = 0,
) -> WordVectors:
    """Learn word vectors from a corpus by latent semantic analysis (LSA).

    The matrix of positive pointwise mutual information between words and their neighbours is
    reduced by a truncated SVD, and the vectors are the rows of U·S^½. The corpus is read once and
    kept in a temporary file, so it need not fit in memory.

    Parameters
    ----------
    sentences : iterable of Sentence or of sequence of str
        Tagged sentences, whose words are taken as ``lemma::pos``, or lists of words.
    dimensions : int, default=250
        The length of a vector. It is cut to the number of words if that is smaller.
    vocabulary : int, default=20000
        How many of the most frequent words get a vector and count as neighbours.
    window : int, default=3
        The number of neighbours on each side of a word, at most 100.
    seed : int, default=0
        Seeds the randomised SVD.

    Returns
    -------
    WordVectors
        The vectors, the most frequent word first.

    Raises
    ------
    VerbkernError
        If there is so little text that no two words occur together more than by chance.

    Examples
    --------
    >>> vectors = vk.learn_lsa(vk.read_sentences("train.conllu"), dimensions=20)
    >>> vectors["order::v"].shape
    (20,)
    """
    if min(dimensions, vocabulary, window) < 1 or window > _MAX_WINDOW:
        raise VerbkernError(
            f"dimensions and vocabulary must be 1 or more, and the window 1 to {_MAX_WINDOW}"
        )
    with tempfile.TemporaryFile() as spool:
        words, frequency, chunks = _spool(sentences, window, spool)
        frequency[_GAP] = 0
        kept = np.argsort(-frequency, kind="stable")[: min(vocabulary, len(words) - 1)]
        rank = np.full(len(words), -1, np.int32)
        rank[kept] = np.arange(len(kept))
        spool.seek(0)
        counts = sparse.csr_array((len(kept), len(kept)), dtype=np.float64)
        for _ in progress.track(range(chunks), "Counting neighbours", chunks):
            counts += _pairs(rank[np.load(spool)], window, len(kept))
    association = _positive_pmi(counts + counts.T)
    if not association.nnz:
        raise VerbkernError("LSA needs more text: no two words occur together more than by chance")
    with progress.task("Reducing dimensions"), one_blas_thread():
        left, singular, _ = randomized_svd(
            association, min(dimensions, len(kept)), n_iter=5, random_state=seed
        )
    # A word with no associations gets zeros, or its rounding noise would act as a vector.
    left[np.diff(association.indptr) == 0] = 0
    return WordVectors([words[number] for number in kept], left * np.sqrt(singular))


def _spool(
    sentences: Iterable[Sentence | Sequence[str]], window: int, spool: IO[bytes]
) -> tuple[list[str], np.ndarray, int]:
    """Write the corpus to `spool` as chunks of word numbers.

    Return the word that each number stands for, the count of each, and the number of chunks.
    """
    numbers: dict[str, int] = defaultdict(count().__next__)
    gap = [numbers[""]] * window

    def chunks() -> Iterator[list[int]]:
        chunk: list[int] = []
        for sentence in sentences:
            if isinstance(sentence, str):
                raise VerbkernError("LSA takes parsed sentences or lists of words, not strings")
            words = sentence.words() if isinstance(sentence, Sentence) else sentence
            chunk += map(numbers.__getitem__, words)
            chunk += gap
            if len(chunk) >= _CHUNK_TOKENS:
                yield chunk
                chunk = []
        yield chunk

    frequency, written = np.zeros(1, np.int64), 0
    for chunk in chunks():
        array = np.array(chunk, np.int32)
        np.save(spool, array)
        frequency = np.pad(frequency, (0, len(numbers) - len(frequency)))
        frequency += np.bincount(array, minlength=len(numbers))
        written += 1
    return list(numbers), frequency, written


def _pairs(ranks: np.ndarray, window: int, size: int) -> sparse.csr_array:
    """Count each word with those that follow it within the window."""
    counts = sparse.csr_array((size, size), dtype=np.float64)
    for distance in range(1, window + 1):
        left, right = ranks[:-distance], ranks[distance:]
        both = (left >= 0) & (right >= 0)
        counts += sparse.csr_array((np.ones(both.sum()), (left[both], right[both])), (size, size))
    return counts


def _positive_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    pairs, totals = counts.tocoo(), counts.sum(axis=1)
    pmi = np.log(pairs.data * totals.sum() / (totals[pairs.row] * totals[pairs.col]))
    keep = pmi > 0
    values = pmi[keep].astype(np.float32)
    return sparse.csr_array((values, (pairs.row[keep], pairs.col[keep])), counts.shape)
