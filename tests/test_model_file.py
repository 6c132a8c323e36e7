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
from verbkern import sample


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
    if isinstance(model, vk.RoleLabeller):
        return model.predict(instances), model.senses(instances, predicted=True)
    if isinstance(model, vk.VerbClassifier):
        return model.predict(instances).tolist()
    return model.predict(
        [{"lct": t, "bow": {"a": 1.0}} for t in vk.build_trees(instances)]
    ).tolist()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["model-1.vk", "roles-1.vk", "trees-1.vk"])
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


@pytest.mark.parametrize("name", ["roles-1", "trees-1"])
def test_other_models_of_format_1_still_open(name):
    found = answer(vk.load_model(STORED / f"{name}.vk"), QUERIES)
    assert repr(found) == (STORED / f"{name}.txt").read_text().strip()


def test_files_of_format_1_still_open(held_out):
    uses = [instance for instance in held_out[0] if instance.lemma == "order"]
    margins = [each.margins["58.3"] for each in vk.load_model(STORED / "model-1.vk").classify(uses)]
    assert margins == pytest.approx(json.loads((STORED / "model-1.json").read_text()), abs=1e-4)
    links = vk.LinkTable(STORED / "mapping-1.tsv")
    assert (links.verb_class("Request", "order"), links.frame("13.5.1")) == ("58.3", "Getting")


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
