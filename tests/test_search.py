"""Nearest trees, and the concordance that is built on them."""

import json
import pickle
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN, SpectralClustering
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline

import verbkern as vk
from tests.examples import VECTORS, random_trees
from verbkern import sample
from verbkern.formats.queries import Query

TREES = random_trees(60, 5)


def distances(kernel, rows, columns):
    squares = kernel.diag(rows)[:, None] + kernel.diag(columns) - 2 * kernel(rows, list(columns))
    return np.sqrt(np.maximum(squares, 0))


@settings(max_examples=60)
@given(
    st.integers(0, 999),
    st.sampled_from(["st", "sst", "ptk", "sptk"]),
    st.booleans(),
    st.integers(1, 29),
    st.sampled_from([1, 7, 5000]),
    st.booleans(),
)
def test_neighbours_are_the_top_of_the_whole_matrix(
    seed, kind, normalize, k, side, among_themselves
):
    trees, kernel = (
        random_trees(30, seed),
        vk.TreeKernel(kind, vectors=VECTORS, normalize=normalize),
    )
    queries = None if among_themselves else random_trees(5, seed + 1) + trees[:2]
    whole = distances(kernel, queries or trees, trees) ** 2
    if among_themselves:
        np.fill_diagonal(whole, np.inf)
    with (
        patch.multiple("verbkern.similar.neighbors", SIDE=side, _QUERIES_AT_ONCE=4),
        patch("verbkern.kernels.tree._LOW_COVERAGE", 0),
    ):
        found, places = vk.TreeNeighbors(kernel, k).fit(trees).kneighbors(queries)
    room = 1e-5 * max(kernel.diag(trees).max(), 1)
    assert_allclose(found**2, np.sort(whole)[:, :k], atol=room)
    assert_allclose(found**2, np.take_along_axis(whole, places, 1), atol=room)
    assert all(len(set(row)) == k for row in places.tolist())


def test_copies_are_at_distance_zero_and_in_order():
    found, places = (
        vk.TreeNeighbors(n_neighbors=3)
        .fit(TREES * 3)
        .kneighbors([big := max(TREES, key=lambda t: t.size)])
    )
    assert found.tolist() == [[0, 0, 0]] and places.tolist() == [
        [TREES.index(big) + 60 * n for n in range(3)]
    ]


def test_graphs_feed_scikit_learn(train):
    trees, kernel = vk.build_trees(train[0], lean=True), vk.TreeKernel(mu=0.7)
    whole, index = distances(kernel, trees, trees), vk.TreeNeighbors(kernel, 20).fit(trees)
    np.fill_diagonal(whole, 0)
    radius = float(np.quantile(whole, 0.03)) + 1e-3
    dbscan, near = (
        DBSCAN(radius, metric="precomputed"),
        index.radius_neighbors_graph(trees, radius, "distance"),
    )
    assert_array_equal(dbscan.fit_predict(near), expected := dbscan.fit_predict(whole))
    assert len(set(expected)) > 1
    theirs = (
        NearestNeighbors(n_neighbors=20, metric="precomputed")
        .fit(whole)
        .kneighbors_graph(mode="distance")
    )
    assert_allclose(index.kneighbors_graph(mode="distance").data ** 2, theirs.data**2, atol=1e-5)
    assert index.kneighbors_graph().sum() == 20 * len(trees)
    spectral = SpectralClustering(
        3, affinity="precomputed_nearest_neighbors", n_neighbors=20, random_state=0
    )
    assert len(set(make_pipeline(index, spectral).fit_predict(trees))) == 3
    voting = make_pipeline(index, KNeighborsClassifier(1, metric="precomputed"))
    assert voting.fit(trees, train[1]).score(trees, train[1]) > 0.95


def test_an_index_is_saved_and_pickled(tmp_path):
    index = vk.TreeNeighbors(vk.TreeKernel("sptk", vectors=VECTORS), 4).fit(TREES)
    expected = index.kneighbors(queries := random_trees(9, 1))
    index.save(tmp_path / "index.vk")
    for copy in (vk.load_model(tmp_path / "index.vk"), pickle.loads(pickle.dumps(index))):
        assert_array_equal(copy.kneighbors(queries), expected)


def test_too_many_neighbours_are_refused():
    index = vk.TreeNeighbors().fit(TREES)
    assert vk.TreeNeighbors().fit_transform(iter(TREES)).shape == (60, 60)
    assert index.kneighbors([])[1].shape == (0, 5)
    for queries, k, cause in (
        (TREES[:1], 61, "only 60"),
        (None, 60, "only 59"),
        (None, 0, "1 or more"),
        (None, 1.5, "1 or more"),
    ):
        with pytest.raises(vk.VerbkernError, match=cause):
            index.kneighbors(queries, k)


def test_a_concordance_pairs_the_words_that_match(train):
    verbs = train[0]
    by_verb, by_sentence = vk.search(verbs, [verbs[3], verbs[3].sentence], 3)
    for found in (by_verb, by_sentence):
        first = found.hits[0]
        assert (first.item, first.distance) == (
            found.query,
            0,
        ) and first.similarity == pytest.approx(1, abs=1e-5)
        assert first.matches and all(ours == theirs for ours, theirs in first.matches)
    assert all(
        (verbs[3].target, hit.item.target) in hit.matches
        for hit in by_verb.hits
        if hit.item.lemma == verbs[3].lemma
    )
    assert len({line.index("[") for line in str(by_verb).splitlines()[2:] if "[" in line}) == 1
    (found,) = vk.search(
        ["(x)", "(a(b(c))(d(e)))"], ["(a(b(c))(f(g))(h(i)))"], kernel=vk.TreeKernel("sst")
    )
    assert [hit.place for hit in found.hits] == [1]
    assert "<script" not in vk.search(["(<script(a))"], ["(<script(a))"])[0].html()
    with pytest.raises(vk.VerbkernError, match="both be trees"):
        vk.search(verbs, TREES[:1])


def test_marks_find_their_tokens(train):
    sentence = train[0][0].sentence
    forms = [f"[{form}]" if n in (1, 3) else form for n, form in enumerate(sentence.forms)]
    assert [each.target for each in Query.of("  ".join(forms)).items(sentence)] == [1, 3]
    with pytest.raises(vk.VerbkernError, match="mark a verb"):
        Query.of("He [ran home")


def test_command(run, fail, write, sample_folder, tmp_path):
    found = json.loads(
        run("search", sample.TRAIN, sample.TEST, "--label", "VerbNet", "-k", 2, "--json")
    )
    assert (
        len(found) == len(vk.read_instances(sample.TEST, "VerbNet")[0])
        and len(found[0]["hits"]) == 2
    )
    typed = "The judge [ordered] the company to pay."
    printed = run("search", sample.TRAIN, typed, "--html", tmp_path / "hits.html")
    assert (
        printed == run("search", sample.TRAIN, write(f"\n{typed}\r\n"))
        and printed.count("[order") > 2
    )
    assert "<mark>" in (tmp_path / "hits.html").read_text()
    trees = write("".join(f"{tree}\n" for tree in TREES), "trees.txt")
    assert json.loads(run("search", trees, TREES[7], "--json"))[0]["hits"][0]["text"] == str(
        TREES[7]
    )
    assert "only 60" in fail("search", trees, trees, "-k", 61)
    assert "No such file" in fail("search", trees, "querys.txt")
    assert "holds trees" in fail("search", sample.TRAIN, trees)
