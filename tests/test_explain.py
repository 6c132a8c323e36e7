import json
import math
from collections import Counter
from itertools import combinations, pairwise, product
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.base import clone

import verbkern as vk
from tests import naive
from tests.examples import LABELS, PLAIN_VECTORS, VECTORS, conllu, random_trees
from verbkern import sample
from verbkern.explain.attribution import node_contributions
from verbkern.explain.fragments import WeightedTrees, fired_fragments, heaviest_fragments
from verbkern.kernels import kinds

pytestmark = pytest.mark.filterwarnings("ignore::verbkern.errors.VerbkernWarning")
KINDS = ["st", "sst", "ptk", "sptk"]
SETTINGS = {"lam": 0.6, "mu": 0.8, "leaf_weight": 2.0}
NAMES = ["A", "B", "cat::n", "dog::n", "bird::n", "TARGET-eat::v"]


def occurrences(tree, node, kind):
    """Enumerate (fragment, feature value, the nodes with a factor) for the fragments at a node."""
    lam, mu, leaf_weight = SETTINGS.values()
    label, below = tree.labels[node], tree.child_lists()[node]
    if kind in ("st", "sst"):
        ways = []
        for child in below:
            stub = [(vk.Tree(tree.labels[child]), 1, ())] * (
                kind == "sst" or not tree.arities[child]
            )
            ways.append(stub + list(occurrences(tree, child, kind)))
        groups, own = [(ways, 1)] * bool(below), math.sqrt(lam)
    else:
        own = math.sqrt(mu)
        yield vk.Tree(label), own * lam * (1 if below else math.sqrt(leaf_weight)), (node,)
        picks = (p for n in range(len(below)) for p in combinations(range(len(below)), n + 1))
        groups = [
            (
                [list(occurrences(tree, below[i], kind)) for i in p],
                lam ** (p[-1] - p[0] + 1 - len(p)),
            )
            for p in picks
        ]
    for ways, decay in groups:
        for parts in product(*ways):
            value = own * decay * math.prod(part[1] for part in parts)
            yield (
                vk.Tree(label, [part[0] for part in parts]),
                value,
                sum((p[2] for p in parts), (node,)),
            )


def features(tree, kind):
    values = Counter()
    for node in range(tree.size):
        for fragment, value, _ in occurrences(tree, node, kind):
            values[fragment] += value
    return values


def norm(tree, kind):
    return math.sqrt(naive.kernel(tree, tree, kind, vectors=PLAIN_VECTORS, **SETTINGS)) or math.inf


def weigher(trees, weights, kind):
    """Return the function that gives a fragment's weight, by enumerating everything."""
    exact = Counter()
    for tree, weight in zip(trees, weights / [norm(t, kind) for t in trees], strict=True):
        exact.update({fragment: weight * value for fragment, value in features(tree, kind).items()})

    def smoothed(ours):
        def sigma(theirs):
            pairs = zip(map(vk.Tree, ours.labels), map(vk.Tree, theirs.labels), strict=True)
            return math.prod(naive.similarity(u, v, PLAIN_VECTORS, None) for u, v in pairs)

        return sum(value * sigma(f) for f, value in exact.items() if f.arities == ours.arities)

    return exact, smoothed if kind == "sptk" else exact.__getitem__


def weighted(kind, seed, count=12):
    trees = [t for t in random_trees(200, seed, NAMES, depth=2) if 2 < t.size < 8][:count]
    kernel = vk.TreeKernel(kind, vectors=VECTORS, **SETTINGS)
    return WeightedTrees(
        kernel, trees, np.random.default_rng(seed).normal(size=count), list(map(str, trees))
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("min_nodes", [1, 3])
def test_pruned_search_equals_full_enumeration(kind, seed, min_nodes):
    source = weighted(kind, seed)
    exact, weight_of = weigher(source.trees, source.weights, kind)
    everything = sorted(weight_of(fragment) for fragment in exact if fragment.size >= min_nodes)
    in_favour, against = heaviest_fragments(source, np.ones(12, bool), 8, min_nodes=min_nodes)
    assert [f.weight for f in in_favour] == pytest.approx(
        [w for w in everything[::-1][:8] if w > 0], abs=1e-5
    )
    assert [f.weight for f in against] == pytest.approx(
        [w for w in everything[:8] if w < 0], abs=1e-5
    )
    for fragment in in_favour + against:
        assert fragment.weight == pytest.approx(weight_of(fragment.tree), abs=1e-5)
        assert fragment.support == sum(
            fragment.tree in features(tree, kind) for tree in source.trees
        )


@pytest.mark.parametrize("kind", KINDS)
def test_all_fragments_rebuild_the_decision_function(kind):
    source = weighted(kind, 5)
    listed = [f for side in heaviest_fragments(source, np.ones(12, bool), 10_000) for f in side]
    for tree in source.trees[:4]:
        values = features(tree, kind)
        rebuilt = sum(f.weight * values[f.tree] for f in listed) / norm(tree, kind)
        assert rebuilt == pytest.approx(
            source.weights @ source.kernel(source.trees, [tree])[:, 0], abs=1e-5
        )
    for tree in weighted(kind, 6).trees[:3]:
        fired = sum(f.weight for f in fired_fragments(source, tree, "", 10_000))
        assert fired == pytest.approx(
            source.weights @ source.kernel(source.trees, [tree])[:, 0], abs=1e-5
        )


@pytest.mark.parametrize("kind", KINDS)
def test_ranking_by_frequency(kind):
    source = weighted(kind, 1)
    positive = [
        tree for tree, weight in zip(source.trees, source.weights, strict=True) if weight > 0
    ]
    counts = Counter(fragment for tree in positive for fragment in features(tree, kind))
    found, _ = heaviest_fragments(source, np.ones(12, bool), 6, rank="frequency")
    assert [counts[f.tree] for f in found] == [count for _, count in counts.most_common(6)]


@pytest.mark.parametrize("kind", KINDS)
def test_each_fragment_is_split_evenly_among_its_nodes(kind):
    source = weighted(kind, 2)
    _, weight_of = weigher(source.trees, source.weights, kind)
    tree = max(source.trees, key=lambda each: each.size)
    expected = np.zeros(tree.size)
    for node in range(tree.size):
        for fragment, value, nodes in occurrences(tree, node, kind):
            expected[list(nodes)] += weight_of(fragment) * value / norm(tree, kind) / len(nodes)
    found = node_contributions(source, tree)
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_node_matches_add_up_to_the_kernel(kind):
    kernel = vk.TreeKernel(kind, vectors=VECTORS)
    for a, b in pairwise(random_trees(12, 0, LABELS[:7])):
        assert sum(m.value for m in kernel.explain(a, b).matches) == pytest.approx(
            kernel([a], [b])[0, 0], abs=1e-4
        )
    matches = vk.TreeKernel("sst", normalize=False).explain("(a(b(c))(d))", "(x(b(c)))").matches
    assert [match[:4] for match in matches] == [(1, 1, "b", "b")]


@pytest.mark.parametrize("kind", [*KINDS, "sk", "bow"])
@pytest.mark.parametrize("tree", ["lct", "grct", "loct"])
def test_contributions_and_bias_add_up_to_the_margin(model, train, held_out, kind, tree):
    fitted = vk.VerbClassifier(vk.TreeKernel(kind, vectors=model.kernel_.vectors), tree).fit(*train)
    found = fitted.explain(held_out[0][0])
    total = sum(found.contributions) + sum(found.other.values()) + found.bias
    assert total == pytest.approx(
        fitted.classify(held_out[0][:1])[0].margins[found.label], abs=1e-5
    )
    assert all("TARGET" in str(f.tree) for f in fitted.fragments("58.3", with_target=True, count=3))


def test_each_part_of_a_margin_equals_its_own_kernel(model, held_out):
    instance = held_out[0][0]
    found, function = model.explain(instance), model.support_.functions["58.3"]
    (ours,) = model.views_.examples([instance], ["order"])
    theirs = [model.support_.examples[number] for number in function.support]
    weights = function.dual_coef * [1 if each["verb"] == "order" else 0.5 for each in theirs]
    topics = np.array([each["topic"] for each in [ours, *theirs]], float)
    topics /= np.linalg.norm(topics, axis=1, keepdims=True)
    assert found.other["the topic"] == pytest.approx(
        0.1 * weights @ topics[1:] @ topics[0], abs=1e-6
    )
    by_trees = sum(
        clone(model.kernel_).set_params(leaf_weight=weight)([ours[view]], [e[view] for e in theirs])
        for view, weight in {"tree": 0.3, "arguments": 3, "window": 8}.items()
    )
    words = sum(found.contributions) + found.other["structure"]
    assert words == pytest.approx(0.3 * by_trees[0] @ weights, abs=1e-5)


def test_wrong_contributions_do_not_add_up(model, held_out, monkeypatch):
    monkeypatch.setattr(
        "verbkern.explain.margins.node_contributions", lambda _, tree: np.ones(tree.size)
    )
    found = model.explain(held_out[0][0])
    assert abs(sum(found.contributions) + sum(found.other.values()) + found.bias - found.margin) > 1


def test_each_pair_of_nodes_equals_the_oracle():
    def below(a, b):
        return naive.kernel(a, b, "ptk")

    for a, b in pairwise(random_trees(8, 1, LABELS[:2], depth=2)):
        for match in vk.TreeKernel("ptk", normalize=False).explain(a, b).matches:
            u, v = a.subtree(match.first_node), b.subtree(match.second_node)
            # With other labels on their roots, two subtrees lose just the pairs with a root.
            x, y = vk.Tree("X", u.children), vk.Tree("Y", v.children)
            expected = below(u, v) - below(x, v) - below(u, y) + below(x, y)
            assert match.value == pytest.approx(expected)


@pytest.mark.parametrize("phrases", [80, 1_500])
def test_a_very_long_sentence_is_explained(model, write, phrases):
    tokens = ["We we PRON PRP 2 nsubj", "ordered order VERB VBD 0 ROOT"]
    for first in range(3, 3 * phrases + 3, 3):
        tokens += ["pizza pizza NOUN NN 2 dobj", f", , PUNCT , {first} punct"]
        tokens += [f"salad salad NOUN NN {first} conj"]
    found = model.explain(vk.read_sentences(write(conllu(*tokens))))
    total = sum(found.contributions) + sum(found.other.values()) + found.bias
    assert total == pytest.approx(found.margin, abs=1e-4) and any(found.contributions)


def test_the_senses_of_order(model):
    found = model.fragments("58.3", versus="13.5.1", words=False, count=5)
    assert "(target(*::v))" in map(str, found.in_favour)
    assert "(target(*::n))" in map(str, found.against)
    groups = model.word_classes("order", "dobj").groups
    assert "company" in {word for group in groups if group.name == "58.3" for word in group.words}
    assert list(found.to_pandas().columns[:3]) == ["side", "fragment", "weight"]


def test_commands(run, fail, model_file, write, tmp_path):
    listed = json.loads(run("fragments", model_file, "--class", "58.3", "--top", 3, "--json"))
    assert len(listed["fragments"]) == 6
    assert "the nearest are 58.3" in fail("fragments", model_file, "--class", "58.4")
    assert "they have: " in fail("fragments", model_file, "--verb", "order", "--slot", "nope")
    hostile = conllu(
        "<script> <script> NOUN NN 2 nsubj", "orders order VERB VBZ 0 root", "& & X X 2 dobj"
    )
    printed = run("explain", model_file, write(hostile), "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "<script>" in printed and "&lt;script&gt;" in page and "<script" not in page
    assert len(json.loads(run("explain", model_file, sample.TEST, "--limit", 2, "--json"))) == 2


def test_drawn_labels_do_not_overlap():
    for tree in random_trees(30, 4, ["a", "a-much-longer-label", "<&>", "名詞句"], depth=5):
        texts = ElementTree.fromstring(tree._repr_html_()).findall(".//{*}text")
        assert [text.text for text in texts] == list(tree.labels)
        half = {label: 3.65 * len(label) * (2 if label == "名詞句" else 1) for label in tree.labels}
        boxes = sorted((float(t.get("y")), float(t.get("x")), half[t.text]) for t in texts)
        assert all(x >= width for _, x, width in boxes)
        assert all(a[1] + a[2] < b[1] - b[2] for a, b in pairwise(boxes) if a[0] == b[0])


def test_explorer_goes_from_verb_to_sentences(model):
    verb, name, _, fragment, detail = vk.explorer(model).children
    verb.value = "order"
    assert set(name.options) == {"58.3", "13.5.1"}
    name.value, fragment.index = "13.5.1", 1
    assert "<mark>order" in detail.value


def test_a_kind_that_names_no_fragments_is_not_explained(monkeypatch):
    monkeypatch.setitem(kinds.KINDS, "toy", kinds.KernelKind(("lam",), kinds.subtree_rule))
    tree = vk.Tree.from_string("(a(b))")
    source = WeightedTrees(vk.TreeKernel("toy"), [tree], np.ones(1), [""])
    with pytest.raises(vk.VerbkernError, match="not defined for the kernel toy"):
        fired_fragments(source, tree, "", 10)


def test_a_neighbour_is_shown_with_its_own_class(train, tmp_path):
    classes = {str(instance): label for instance, label in zip(*train, strict=True)}
    vk.VerbClassifier(keep_sentences=True).fit(*train).save(tmp_path / "m.vk")
    explanation = vk.load_model(tmp_path / "m.vk").explain(train[0][0], "13.5.1")
    assert all(each.label == classes[each.sentence] for each in explanation.neighbours)
    assert not all(each.in_class for each in explanation.neighbours)
