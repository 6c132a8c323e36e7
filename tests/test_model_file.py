import io
import json
import pickle
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verbkern as vk
from verbkern import defaults, sample
from verbkern.verbs.unseen import UnseenSettings
from verbkern.verbs.views import ContextSize


def test_round_trip_and_repeatability(model, model_file, train, held_out, tmp_path):
    assert vk.load_model(model_file).classify(held_out[0]) == model.classify(held_out[0])
    vk.VerbClassifier().fit(*train).save(tmp_path / "again.vk")
    assert (tmp_path / "again.vk").read_bytes() == model_file.read_bytes()


@pytest.mark.parametrize("content", [b"", b"text", pickle.dumps([1]), b"PK\x05\x06" + bytes(18)])
def test_foreign_files(write, content):
    with pytest.raises(vk.VerbkernError, match="not a verbkern model"):
        vk.load_model(write(content))


def test_a_damaged_file_never_predicts_differently(model, model_file, held_out, write):
    whole, rng, queries = model_file.read_bytes(), random.Random(0), held_out[0][:5]
    for _ in range(20):
        with pytest.raises(vk.VerbkernError, match="damaged"):
            vk.load_model(write(whole[: rng.randrange(50, len(whole))]))
    for place in [*rng.sample(range(len(whole)), 50), *range(len(whole) - 500, len(whole), 2)]:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << rng.randrange(8)
        try:
            loaded = vk.load_model(write(bytes(damaged)))
        except vk.VerbkernError:
            continue
        assert loaded.classify(queries) == model.classify(queries)


def rewritten(model_file, path, member, change):
    with zipfile.ZipFile(model_file) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == member == "model.json":
                content = json.dumps(json.loads(content) | change)
            elif name == member:
                buffer = io.BytesIO()
                np.save(buffer, change(np.load(io.BytesIO(content))))
                content = buffer.getvalue()
            new.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("examples/tree/label.npy", lambda array: array + 10**6),
        ("examples/window/arity.npy", lambda array: np.roll(array, 1)),
        ("examples/tree/tree_start.npy", lambda array: array[:-1]),
        ("machines/support.npy", lambda array: array - 1),
        ("machines/support.npy", lambda array: array.astype(object)),
        ("machines/weights.npy", lambda array: array * np.nan),
        ("kernel/vectors.npy", lambda array: array[1:]),
        ("model.json", {"machines": {"biases": {}}}),
        ("model.json", {"kernel": {"settings": {"lam": 7}}}),
        ("model.json", {"candidates": {"order": 3}}),
    ],
)
def test_inconsistent_contents_are_refused(model_file, tmp_path, member, change):
    with pytest.raises(vk.VerbkernError, match="damaged"):
        vk.load_model(rewritten(model_file, tmp_path / "bad.vk", member, change))


STORED = Path(__file__).with_name("stored")
QUERIES = vk.read_instances(sample.TEST, sample.LABEL)[0][:6]
ODD_VALUES = [None, True, -1, 0, 1.5, 10**30, "", "x", [], [1], ["x"], [[]], {}, {"x": 1}]
ARRAY_CHANGES = [
    *(lambda a: a[1:], lambda a: a[..., 1:], lambda a: a[:0], lambda a: a[::-1], lambda a: a.T),
    *(lambda a: a - 1, lambda a: a * 0, lambda a: a.astype("U3"), lambda a: a[None]),
]


def answer(model, instances):
    if isinstance(model, vk.EnglishModel):
        return [each.as_json() for each in vk.analyze(instances, model)]
    if isinstance(model, vk.RoleLabeller):
        return model.predict(instances), model.senses(instances, predicted=True)
    if isinstance(model, vk.VerbClassifier):
        return model.predict(instances).tolist()
    trees = vk.build_trees(instances)
    if isinstance(model, vk.TreeNeighbors):
        return model.kneighbors(trees, return_distance=False).tolist()
    if isinstance(model, vk.TreeRanker):
        examples = [
            {"pair": (t, trees[0]), "trees": trees[:n], "words": t} for n, t in enumerate(trees)
        ]
        return model.predict(examples).round(2).tolist()
    return model.predict([{"lct": t, "bow": {"a": 1.0}} for t in trees]).tolist()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", sorted(path.name for path in STORED.glob("*.vk")))
@settings(max_examples=200)
@given(st.randoms(use_true_random=False))
def test_a_forged_model_is_refused_or_works(tmp_path, name, rng):
    """Its checksums are right, so only validation stands between it and the compiled code."""
    with zipfile.ZipFile(STORED / name) as zipped:
        header, members = json.loads(zipped.read("model.json")), zipped.namelist()[1:]
    if rng.random() < 0.3:
        member, change = rng.choice(members), rng.choice(ARRAY_CHANGES)
    else:
        member, change, inner = "model.json", header, header
        while True:
            key = rng.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
            if not (inner[key] and isinstance(inner[key], dict | list) and rng.random() < 0.85):
                break
            inner = inner[key]
        inner[key] = rng.choice(ODD_VALUES)
    try:
        model = vk.load_model(rewritten(STORED / name, tmp_path / "forged.vk", member, change))
    except vk.VerbkernError as error:
        assert "forged.vk" in str(error)
        return
    with suppress(vk.VerbkernError):
        assert answer(model, QUERIES)


@pytest.mark.parametrize(
    "name", ["roles-1", "trees-1", "roles-2", "trees-2", "ranker-2", "neighbors-2"]
)
def test_other_stored_models_still_open(name):
    found = answer(vk.load_model(STORED / f"{name}.vk"), QUERIES)
    assert repr(found) == (STORED / f"{name}.txt").read_text().strip()


def test_a_stored_english_model_still_opens(held_out):
    model = vk.load_model(STORED / "english-2.vk")
    found = [each.as_json() for each in vk.analyze(held_out[0][::10], model)]
    text = (STORED / "english-2.json").read_text()
    assert found == json.loads(text, parse_float=lambda n: pytest.approx(float(n), abs=2e-3))


def test_files_of_format_1_still_open(held_out):
    uses = [instance for instance in held_out[0] if instance.lemma == "order"]
    margins = [each.margins["58.3"] for each in vk.load_model(STORED / "model-1.vk").classify(uses)]
    assert margins == pytest.approx(json.loads((STORED / "model-1.json").read_text()), abs=1e-4)
    links = vk.LinkTable(STORED / "mapping-1.tsv")
    assert (links.verb_class("Request", "order"), links.frame("13.5.1")) == ("58.3", "Getting")


@pytest.mark.parametrize("name", ["unseen-1", "paper-1", "unseen-2"])
def test_stored_models_ignore_todays_defaults(name, held_out, tmp_path, monkeypatch):
    for constant in ("ARGUMENT_LEAF_WEIGHT", "WINDOW_LEAF_WEIGHT", "TOPIC_SHARE", "OTHER_VERB"):
        monkeypatch.setattr(defaults, constant, 0.77)
    for record in (UnseenSettings, ContextSize):
        monkeypatch.setattr(record.__new__, "__defaults__", (1,) * len(record._fields))
    queries = [each for each in held_out[0] if each.lemma in ("run", "order")][::3]
    expected = [
        pytest.approx(e, abs=1e-5) for e in json.loads((STORED / f"{name}.json").read_text())
    ]
    (model := vk.load_model(STORED / f"{name}.vk")).save(tmp_path / "again.vk.gz")
    for each in (model, vk.load_model(tmp_path / "again.vk.gz")):
        assert [decision.probabilities for decision in each.classify(queries)] == expected
    assert model.lexicon == {"order": ["10.10", "51.3.2", "54.5"]}


def test_format_1_keeps_its_sentences_until_told_otherwise(held_out, tmp_path):
    model = vk.load_model(STORED / "model-1.vk")
    assert "until dawn" in model.sentences_[0] and model.explain(held_out[0][0]).neighbours
    model.set_params(keep_sentences=False).save(tmp_path / "m.vk")
    assert b"until dawn" not in (tmp_path / "m.vk").read_bytes()


def test_a_bug_in_loading_is_not_called_damage(model_file, monkeypatch):
    monkeypatch.setattr("verbkern.storage.parts.restore_examples", lambda archive: {}["a bug"])
    with pytest.raises(KeyError, match="a bug"):
        vk.load_model(model_file)


@pytest.mark.parametrize("command", ["fit", "roles fit"])
def test_sentences_are_stored_only_on_request(run, tmp_path, command):
    words = *command.split(), sample.TRAIN, *["--label", "VerbNet"] * (command == "fit")
    quoted = b"] the company to"
    for flag in ([], ["--keep-sentences"]):
        run(*words, "-o", tmp_path / "m.vk", *flag)
        printed = run("explain", tmp_path / "m.vk", sample.TEST, "--limit", 1)
        pickled = pickle.dumps(vk.load_model(tmp_path / "m.vk"))
        found = quoted in (tmp_path / "m.vk").read_bytes(), quoted in pickled, "nearest" in printed
        assert found == (bool(flag),) * 3


def test_a_pickle_and_a_bag_of_words_hold_no_sentence(model, train):
    assert b"] the company to" not in pickle.dumps(model) and model.sentences_
    for example in vk.VerbClassifier(vk.TreeKernel("bow")).fit(*train).support_.examples:
        assert list(words := example["tree"].labels[1:]) == sorted(words)


def test_a_newer_format_is_refused_by_name(model_file, tmp_path):
    with pytest.raises(vk.VerbkernError, match=r"format version 99.*upgrade"):
        vk.load_model(rewritten(model_file, tmp_path / "new.vk", "model.json", {"version": 99}))


def test_a_failed_write_keeps_the_old_file(model, write, monkeypatch):
    path = write("old")

    def disk_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", disk_full)
    with pytest.raises(OSError, match=r"input\.txt"):
        model.save(path)
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]
