import multiprocessing
import os
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import verbkern as vk
from tests import naive
from tests.examples import LABELS, PLAIN_VECTORS, VECTORS, random_trees
from verbkern.kernels.engine.gram import Engine, Tiling
from verbkern.runtime import gc_paused

KINDS = ["st", "sst", "ptk", "sptk"]
pytestmark = pytest.mark.filterwarnings("ignore::verbkern.errors.VerbkernWarning")


def forests(labels):
    trees = st.recursive(
        st.sampled_from(labels).map(vk.Tree),
        lambda below: st.builds(vk.Tree, st.sampled_from(labels), st.lists(below, max_size=4)),
        max_leaves=8,
    )
    return st.lists(trees, min_size=1, max_size=5)


SETTINGS = st.fixed_dictionaries(
    {
        "lam": st.sampled_from([0.1, 0.4, 1.0]),
        "mu": st.sampled_from([0.4, 0.9]),
        "leaf_weight": st.sampled_from([0.0, 0.3, 1.0, 5.0]),
        "threshold": st.sampled_from([None, 0.0, 0.3, 1.0]),
        "count_leaves": st.booleans(),
        "printed_form": st.booleans(),
    }
)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=60)
@given(forests(LABELS) | forests(LABELS[:2]), forests([*LABELS[1:], "new", "new::n"]), SETTINGS)
def test_values_equal_the_naive_oracle(kind, rows, columns, chosen):
    kernel = vk.TreeKernel(kind, vectors=VECTORS, normalize=False, **chosen)
    trees = rows + columns
    expected = naive.gram(trees, trees, kind, vectors=PLAIN_VECTORS, **chosen)
    close = {"rtol": 1e-4, "atol": 1e-5}
    assert_allclose(kernel(trees), expected, **close)
    assert_allclose(kernel(rows, columns), expected[: len(rows), len(rows) :], **close)
    assert_allclose(kernel.diag(trees), expected.diagonal(), **close)


@pytest.mark.parametrize("kind", [*KINDS, "sk", "bow"])
@pytest.mark.parametrize("seed", range(3))
def test_normalised_matrix_is_a_kernel(kind, seed):
    trees = random_trees(150, seed) + random_trees(20, seed, [*LABELS, "new", "new::n"])
    kernel = vk.TreeKernel(kind, vectors=VECTORS, leaf_weight=0.3, printed_form=seed == 1)
    gram = kernel(trees)
    assert_array_equal(gram, gram.T)
    has_value = [kind not in ("st", "sst") or tree.size > 1 for tree in trees]
    assert_array_equal(gram.diagonal(), has_value)
    assert_array_equal(kernel.diag(trees), has_value)
    assert np.linalg.eigvalsh(gram.astype(float)).min() > -1e-5
    assert_allclose(kernel(trees[:100], trees[90:]), gram[:100, 90:], atol=1e-5)
    assert_allclose(kernel(trees[-1:], trees), gram[-1:], atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "tiling",
    [
        Tiling(block_nodes=1, tile_nodes=1, threaded_values=0),
        Tiling(block_nodes=500, tile_nodes=170, tile_trees=5, threaded_values=0),
        Tiling(block_words=3, arena=2000, threaded_values=0),
    ],
)
def test_tiles_and_threads_change_nothing(kind, threads, tiling):
    trees = random_trees(20 if tiling.block_nodes == 1 else 120, 7)
    indexed = vk.TreeKernel(kind, vectors=VECTORS).index(trees)
    engine, expected = Engine(indexed.rule, threads, tiling), indexed.gram()
    assert_allclose(engine.matrix(indexed.side), expected, atol=1e-6)
    assert_allclose(engine.matrix(indexed.side, indexed.side), expected, atol=1e-5)


def test_a_matrix_is_freed_without_the_garbage_collector():
    kernel, trees = vk.TreeKernel("sptk", vectors=VECTORS), random_trees(30, 1)
    kernel(trees)
    with gc_paused():
        matrix = weakref.ref(kernel(trees))
        assert matrix() is None


def test_sequence_kernel_caps_length_and_window():
    words = [f"w{n % 2}::n" for n in range(8)]
    trees = [vk.Tree("SYNT##WORDS", map(vk.Tree, words[n:])) for n in range(3)]
    kernel = vk.TreeKernel("sk", lam=0.9, mu=1.0, normalize=False)
    expected = naive.gram(trees, trees, "sk", lam=0.9, mu=1.0)
    assert_allclose(kernel(trees), expected, rtol=1e-5)
    assert_allclose(kernel.diag(trees), expected.diagonal(), rtol=1e-5)
    assert expected[0, 0] < naive.kernel(trees[0], trees[0], "ptk", lam=0.9, mu=1.0)

    near = [*words, "x::n", "y::n", "TARGET-go::v"]
    far, close = (vk.Tree("S", map(vk.Tree, each)) for each in (["z::n", *near], near))
    assert np.ptp(kernel([far, close])) < 1e-3


def test_bag_of_words_counts_shared_words():
    trees = ["(S (N a) (N b) (N a))", "(T (M b) (M c) (M a))", "(S (N d))"]
    gram = vk.TreeKernel("bow", normalize=False)(trees)
    assert gram.tolist() == [[2, 2, 0], [2, 3, 0], [0, 0, 1]]


@pytest.mark.parametrize("shape", ["lct", "grct"])
@pytest.mark.parametrize("name", ["st", "sst", "ptk", "sptk", "sptk-b"])
def test_matches_kelp_and_svm_light_tk(data, lsa250, shape, name):
    trees = vk.read_trees(data / f"trees/framenet-{shape}.txt.gz")[:100]
    chosen = {"lam": 0.7, "mu": 0.3, "leaf_weight": 0.2} if name == "sptk-b" else {}
    kernel = vk.TreeKernel(
        name.split("-")[0], vectors=lsa250, threshold=0, normalize=False, **chosen
    )
    expected = np.load(data / "reference/peer-grams.npz")[f"{shape}-{name}"]
    assert_allclose(kernel(trees), expected, rtol=1e-4)


def test_deep_tree():
    chain = vk.Tree.from_string("(a" * 2000 + ")" * 2000)
    # Two nodes at heights h and k have the Δ of the lower height.
    delta = [0.4**3]
    for _ in range(1999):
        delta.append(0.4 * (0.16 + delta[-1]))
    expected = sum(value * (2 * (2000 - height) - 1) for height, value in enumerate(delta))
    assert vk.TreeKernel("ptk", normalize=False)([chain])[0, 0] == pytest.approx(expected, rel=1e-4)


def test_wide_tree_widens_to_float64():
    wide = vk.Tree.from_string("(r" + "(a(b))" * 500 + ")")
    gram = vk.TreeKernel("sst", normalize=False)([wide, "(a(b))"])
    assert_allclose(gram, [[0.4 * 1.4**500, 200], [200, 0.4]])
    assert vk.TreeKernel("ptk", lam=0.8, mu=0.8)([wide], [wide])[0, 0] == pytest.approx(1)


@pytest.mark.parametrize("normalize", [True, False])
def test_overflow_is_an_error(normalize):
    wide = vk.Tree.from_string("(r" + "(a(b))" * 1500 + ")")
    with pytest.raises(vk.VerbkernError, match="overflow"):
        vk.TreeKernel("sst", lam=1, normalize=normalize)([wide])


def test_no_trees():
    kernel = vk.TreeKernel("sptk", vectors=VECTORS)
    assert kernel([]).shape == (0, 0)
    assert kernel([], ["(a)"]).shape == (0, 1)
    assert kernel(["(a)"], []).shape == (1, 0)


@pytest.mark.parametrize(
    "wrong",
    [
        {"kind": "stk"},
        {"lam": 0},
        {"mu": 2},
        {"lam": np.nan},
        {"leaf_weight": -1},
        {"n_jobs": 0},
        {"threshold": 3},
        {"kind": "sptk"},
    ],
)
def test_bad_settings(wrong):
    with pytest.raises(vk.VerbkernError):
        vk.TreeKernel(**wrong)(["(a)"])


def test_vectors_that_cover_little_are_reported():
    with pytest.warns(vk.VerbkernWarning, match="only 0 of the trees' 2 words"):
        vk.TreeKernel("sptk", vectors=VECTORS)(["(hund::n(katze::n))"])


def test_works_in_a_scikit_learn_pipeline(train):
    instances, labels = train
    pipeline = make_pipeline(vk.TreeKernel("ptk"), SVC(kernel="precomputed", C=10))
    trees = vk.build_trees(instances)
    search = GridSearchCV(pipeline, {"treekernel__lam": [0.3, 0.6]}, cv=2).fit(trees, labels)
    assert pickle.loads(pickle.dumps(search)).score(trees, labels) > 0.95


def threaded_gram(_=None):
    return vk.TreeKernel("ptk", n_jobs=2)(random_trees(3000, 1, LABELS[:2]))[::50, ::50]


def test_concurrent_threads_and_forked_children():
    expected = threaded_gram()
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(threaded_gram, range(3)))
    if hasattr(os, "fork"):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            results.append(pool.apply_async(threaded_gram).get(timeout=60))
    for result in results:
        assert_array_equal(result, expected)


def test_no_index_is_out_of_bounds_with_the_jit_off(tmp_path):
    script = """
import sys, numpy as np, verbkern as vk
from tests.examples import VECTORS, random_trees
trees = random_trees(40, 3)
kernels = [vk.TreeKernel(kind, vectors=VECTORS) for kind in ("st", "sptk", "sk")]
np.save(sys.argv[1], [[k(trees), k(trees[:], trees)] for k in kernels])
"""
    for off in "01":
        environment = os.environ | {"NUMBA_DISABLE_JIT": off}
        command = [sys.executable, "-Wignore", "-c", script, tmp_path / off]
        subprocess.run(command, env=environment, check=True)
    assert_allclose(np.load(tmp_path / "1.npy"), np.load(tmp_path / "0.npy"), atol=1e-5)
