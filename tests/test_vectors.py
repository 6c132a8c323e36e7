import gzip
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

import verbkern as vk

MATRIX = np.array([[1, 2, -3], [0.5, 0, 4]], "<f4")
GLOVE = "cat::n 1 2 -3\nhünd 0.5 0 4e0\n"
BINARY = b"2 3\ncat::n " + MATRIX[0].tobytes() + "\nhünd ".encode() + MATRIX[1].tobytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("word2vec.txt", "2 3\n" + GLOVE),
        ("fasttext.vec", "2 3\n" + GLOVE.replace("\n", " \n")),
        ("windows.txt", "\ufeff2 3\r\n\r\n" + GLOVE.replace("\n", "\r\n").rstrip()),
        ("tabs.txt", GLOVE.replace(" ", "\t")),
        ("word2vec.bin", BINARY),
        ("word2vec.bin.gz", gzip.compress(BINARY + b"\n", mtime=0)),
    ],
)
def test_formats(write, name, content):
    vectors = vk.load_vectors(write(content, name))
    assert vectors.words == ["cat::n", "hünd"]
    assert_allclose(vectors.matrix, MATRIX)


def test_lookup_and_round_trip(tmp_path):
    vectors = vk.WordVectors(
        ["run::v", "run", "London", "nil", "new york"], [[1], [2], [3], [0], [5]]
    )
    vk.save_vectors(vectors, tmp_path / "v.txt.gz")
    vectors = vk.load_vectors(tmp_path / "v.txt.gz")
    found = [vectors[word][0] for word in ("run::v", "run::n", "london::n", "new york::n")]
    assert found == [1, 2, 3, 5]
    assert "nil::n" not in vectors


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2\nb 1\n", "line 2: 'b' has 1 numbers, but a vector needs 2"),
        ("a 1 2\nb 1 2 3\n", "line 2: 'b' has 3 numbers"),
        ("a 1 2\nb\n", "line 2: 'b' has 0 numbers"),
        ("a 1 2\nb 1 x\n", "line 2: 'x' is not a number"),
        ("a 1 2\nb 1 nan\n", "'b' holds a value that is not a finite"),
        ("3 3\n" + GLOVE, "announces 3 vectors, but the file has 2"),
        (BINARY[:-1], "ends after 1 of 2"),
        ("", "empty"),
    ],
)
def test_bad_vectors(write, content, message):
    with pytest.raises(vk.VerbkernError, match=f"input.txt.*{message}"):
        vk.load_vectors(write(content))


def test_lsa_follows_the_recipe(monkeypatch):
    monkeypatch.setattr("verbkern.vectors.lsa._CHUNK_TOKENS", 100)
    rng = random.Random(0)
    corpus = [
        rng.choices("abcdefghijkl", range(30, 6, -2), k=rng.randint(1, 9)) for _ in range(300)
    ]
    vectors = vk.learn_lsa(corpus, dimensions=4, vocabulary=10)

    frequency = {word: sum(text.count(word) for text in corpus) for word in "abcdefghijkl"}
    assert set(vectors.words) == set(sorted(frequency, key=frequency.get)[2:])
    row, counts = {word: n for n, word in enumerate(vectors.words)}, np.zeros((10, 10))
    for text in corpus:
        for i, word in enumerate(text):
            for other in text[max(i - 3, 0) : i] + text[i + 1 : i + 4]:
                if word in row and other in row:
                    counts[row[word], row[other]] += 1
    ratio = counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0))
    left, singular, _ = np.linalg.svd(np.log(np.maximum(ratio, 1)))
    expected = left[:, :4] * singular[:4] ** 0.5
    assert_allclose(vectors.matrix @ vectors.matrix.T, expected @ expected.T, atol=1e-4)
