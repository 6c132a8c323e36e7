"""Kernel values stay right where floating point is stretched."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

import verbkern as vk
from tests import naive
from tests.examples import LABELS, VECTORS, random_trees

pytestmark = pytest.mark.filterwarnings("ignore::verbkern.errors.VerbkernWarning")


@pytest.mark.parametrize("offset", [0, 5000, 1e9])
@pytest.mark.parametrize("form", [np.array, lambda row: dict(enumerate(row))])
def test_rbf_far_from_the_origin(offset, form):
    points = np.array([[0.1, 0.2], [0.3, 0.1], [1, 0.7]]) + offset
    points = np.concatenate([points, -points])
    expected, X = np.exp(-cdist(points, points, "sqeuclidean")), list(map(form, points))
    assert_allclose(vk.VectorKernel("rbf")(X), expected, atol=1e-6)
    assert_allclose(vk.VectorKernel("rbf")(X[:2], X[1:]), expected[:2, 1:], atol=1e-6)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
@pytest.mark.parametrize("dtype", [np.float32, float])
def test_vectors_of_any_scale(scale, dtype):
    X = np.array([[3, 4], [4, 3]], dtype) * scale
    assert_allclose(vk.VectorKernel()(X), [[1, 0.96], [0.96, 1]], rtol=1e-6)
    assert_allclose(vk.VectorKernel(normalize=False)(X)[0] / scale**2, [25, 24], rtol=1e-6)


def test_products_widen_or_refuse():
    linear = vk.VectorKernel(normalize=False)
    assert vk.KernelProduct([(None, linear)] * 2)([[1e14]]) == pytest.approx(1e56)
    with pytest.raises(vk.VerbkernError, match="overflow"):
        vk.VectorKernel("poly", degree=99, normalize=False)([[1e9]])


@pytest.mark.parametrize("kind", ["st", "sst", "ptk", "sptk", "sk", "bow"])
def test_normalised_values_never_pass_one(kind):
    trees, kernel = (
        [t for t in random_trees(200, 0) if t.size > 1],
        vk.TreeKernel(kind, vectors=VECTORS),
    )
    assert kernel(trees * 2).max() == kernel(trees, trees[:]).max() == 1
    assert_allclose(kernel(trees, trees[:]).diagonal(), 1, atol=2e-6)


@pytest.mark.parametrize("kind", ["linear", "poly", "rbf"])
def test_normalised_vector_kernels_never_pass_one(kind):
    X = list(np.random.default_rng(0).normal(size=(99, 5)).astype(np.float32) / 9)
    assert vk.VectorKernel(kind)(X * 2).max() == 1


def test_wide_trees_keep_their_precision():
    def wide(count):
        return "(a" + "(b(c))" * count + ")"

    def plain(m, n):  # the recurrence, on children that are all equal
        match, leaf = 0.4 * (0.16 + 0.064), 0.064
        decayed, total = np.zeros(n), 0.0
        for _ in range(m):
            ending = match * (1 + np.convolve(decayed, 0.4 ** np.arange(60))[: n - 1])
            decayed = 0.4 * decayed + (ending := np.append(match, ending))
            total += ending.sum()
        return 0.4 * (0.16 + total) + m * n * (match + leaf)

    kernel, trees = vk.TreeKernel(), [wide(1500), "(a(b))", wide(1400)]
    expected = plain(1500, 1400) / np.sqrt(plain(1500, 1500) * plain(1400, 1400))
    assert kernel(trees)[0, 2] == kernel(trees)[2, 0] == pytest.approx(expected, abs=1e-6)
    assert kernel(trees[:1], trees)[0, ::2] == pytest.approx([1, expected], abs=1e-6)


@pytest.mark.parametrize("lam", [1e-12, 1e-30, 1e-60])
@pytest.mark.parametrize("kind", ["sst", "ptk"])
@pytest.mark.parametrize("printed", [False, True])
def test_a_very_small_decay(lam, kind, printed):
    trees = [tree for tree in random_trees(12, 0, LABELS[:2], 2) if tree.size > 1]
    expected = naive.gram(trees, trees, kind, lam=lam, printed_form=printed)
    kernel, norms = vk.TreeKernel(kind, lam=lam, printed_form=printed), expected.diagonal() ** 0.5
    assert_allclose(kernel(trees), expected / np.outer(norms, norms), atol=1e-5)
    assert_allclose(kernel.set_params(normalize=False)(trees), expected, rtol=1e-5)


def test_a_decay_past_float64_is_refused():
    with pytest.raises(vk.VerbkernError, match="too small"):
        vk.TreeKernel(lam=1e-200, printed_form=True)(["(a)"])
    with pytest.raises(vk.VerbkernError, match="too small for the SVM"):
        vk.TreeClassifier(vk.TreeKernel(lam=1e-30, normalize=False)).fit(["(a)", "(b)"], [0, 1])
