import json
import shutil
import sqlite3
import sys

import numpy as np
import pytest

import verbkern as vk
from tests import naive
from tests.examples import conllu
from verbkern import sample
from verbkern.kernels.tree import ContextualKernel, ContextualTree
from verbkern.vectors.contexts import cache_file
from verbkern.vectors.encoder import Encoder, load_encoder


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VERBKERN_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def encoders(tmp_path_factory, train):
    """Two tiny BERTs with random weights and a window of 32 pieces."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    words = {form.lower() for each in train[0] for form in each.sentence.forms}
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", "##zz", *sorted(words)]
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": 3,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    folders = [tmp_path_factory.mktemp("encoder") for _ in range(2)]
    for seed, folder in enumerate(folders):
        torch.manual_seed(seed)
        config = transformers.BertConfig(
            vocab_size=len(pieces), max_position_embeddings=34, **sizes
        )
        transformers.BertModel(config).save_pretrained(folder)
        (folder / "vocab.txt").write_text("\n".join(pieces))
    return list(map(str, folders))


def test_word_vectors_average_their_pieces(encoders):
    import torch
    import transformers

    words = ["The", "judgezzs", "\u200b", "ordered"]
    (found, _) = load_encoder(encoders[0]).encode([words, ["a"] * 9])
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoders[0])
    ids = tokenizer("The judgezzs [UNK] ordered", return_tensors="pt")
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(encoders[0])(
            **ids, output_hidden_states=True
        )
    pieces = states.hidden_states[2][0].numpy()
    expected = [pieces[1], pieces[2:5].mean(axis=0), pieces[5], pieces[6]]
    np.testing.assert_allclose(found[:, 0], expected, atol=0.06)


def test_text_longer_than_the_window(encoders):
    encoder, words = load_encoder(encoders[0]), ["the", "judge", "ordered"] * 40
    long, first, last = encoder.encode([words, words[:30], words[-30:]])
    np.testing.assert_allclose(long[:15], first[:15], atol=0.06)
    np.testing.assert_allclose(long[-5:], last[-5:], atol=0.06)


def test_contextual_kernel_equals_the_oracle():
    rng, shape = np.random.default_rng(0), "(TARGET-{}::v({}::n(POS##NN))({}::n)(A))"
    vectors = [rng.normal(size=(3, 5)) for _ in range(4)]
    trees = [ContextualTree(vk.Tree.from_string(shape.format(*"xxx")), each) for each in vectors]
    named = [vk.Tree.from_string(shape.format(*(f"w{n}{k}" for k in range(3)))) for n in range(4)]
    table = {f"w{n}{k}": vectors[n][k] for n in range(4) for k in range(3)}
    expected, kernel = (
        naive.gram(named, named, "sptk", vectors=table),
        ContextualKernel("sptk", normalize=False),
    )
    np.testing.assert_allclose(kernel(trees), expected, atol=1e-5)
    np.testing.assert_allclose(kernel(trees[:1], trees[1:]), expected[:1, 1:], atol=1e-5)


def test_fit_save_explain_and_cache(encoders, train, held_out, tmp_path, write, monkeypatch):
    model = vk.VerbClassifier(encoder=encoders[0]).fit(*train)
    decisions = model.classify(held_out[0])
    model.save(tmp_path / "m")
    monkeypatch.delattr(
        Encoder, "encode"
    )  # neither a cached sentence nor an unambiguous verb needs it
    loaded = vk.load_model(tmp_path / "m")
    assert loaded.classify(held_out[0]) == decisions
    assert loaded.predict(vk.read_sentences(write(conllu("Go go VERB VB 0 root")))).tolist() == [
        "none"
    ]
    found = loaded.explain(held_out[0][0])
    assert sum(found.contributions) + sum(found.other.values()) + found.bias == pytest.approx(
        found.margin, abs=1e-4
    )
    assert model.score(*held_out) > 0.6

    with sqlite3.connect(cache_file()) as database:
        database.execute("update contexts set crc = 1")
    database.close()
    with pytest.raises(vk.VerbkernError, match=r"the cache is damaged.*delete it"):
        loaded.fit(*train)
    cache_file().write_text("not a database" * 100)
    with pytest.raises(vk.VerbkernError, match="the cache is damaged"):
        loaded.fit(*train)


def test_the_cache_is_bounded_and_prediction_leaves_it_alone(
    encoders, train, held_out, monkeypatch
):
    monkeypatch.setattr("verbkern.vectors.contexts._DISK_BYTES", 200_000)
    model = vk.VerbClassifier(encoder=encoders[0], tree_share=0.3).fit(*train)
    assert 0 < cache_file().stat().st_size <= 250_000
    cache_file().unlink()
    model.predict(held_out[0])
    assert not cache_file().exists()


def test_the_cache_tells_precisions_apart(encoders, monkeypatch):
    import torch

    keys = set()
    for has_bfloat16 in (False, True):
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda x=has_bfloat16: x, False)
        keys.add(Encoder(encoders[0]).cache_key)
    assert len(keys) == 2


@pytest.mark.parametrize("lacking", ["weights", "vocabulary"])
def test_an_incomplete_encoder_is_refused(encoders, tmp_path, lacking):
    from safetensors.numpy import load_file, save_file

    folder = shutil.copytree(encoders[0], tmp_path / "copy")
    weights = load_file(folder / "model.safetensors")
    if lacking == "weights":
        kept = {name: array for name, array in weights.items() if "layer.1." not in name}
        save_file(kept, folder / "model.safetensors", {"format": "pt"})
    else:
        (folder / "vocab.txt").unlink()
    with pytest.raises(vk.VerbkernError, match=r"is incomplete|could not be loaded"):
        Encoder(str(folder))


def test_another_encoder_is_refused(run, fail, encoders, tmp_path):
    run(
        "fit",
        sample.TRAIN,
        "--label",
        "VerbNet",
        "--encoder",
        encoders[0],
        "--tree-share",
        0,
        "-o",
        tmp_path / "m",
    )
    assert "accuracy" in run("evaluate", tmp_path / "m", sample.TEST, "--encoder", encoders[0])
    assert "other weights" in fail(
        "evaluate", tmp_path / "m", sample.TEST, "--encoder", encoders[1]
    )


def test_no_code_from_a_model_is_run(encoders, folder, tmp_path):
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "code.A", "AutoModel": "code.B"}}
    source = folder(
        {"config.json": json.dumps(config), "code.py": f"open({str(tmp_path / 'ran')!r}, 'w')"}
    )
    with pytest.raises(vk.VerbkernError, match="could not be loaded"):
        Encoder(str(source))
    assert not (tmp_path / "ran").exists()


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(vk.VerbkernError, match=r'pip install "\.\[encoder\]"'):
        Encoder("anything")


def test_roles_with_an_encoder(encoders, tmp_path):
    X, y = vk.read_arguments(sample.TEST)
    model = vk.RoleLabeller(encoder=encoders[0], landmarks=20).fit(X, y)
    model.save(tmp_path / "roles.vk")
    moved = shutil.copytree(encoders[0], tmp_path / "moved")
    assert vk.load_model(tmp_path / "roles.vk", str(moved)).label(X) == model.label(X)
    assert model.score(X, y) > 0.9
    with pytest.raises(vk.VerbkernError, match="other weights"):
        vk.Analyzer(tmp_path / "roles.vk", encoder=encoders[1])


@pytest.mark.filterwarnings("ignore:not the pinned")
def test_the_english_model_with_an_encoder(encoders, english_sources, parser, tmp_path):
    file = vk.setup(tmp_path / "e.vk", data=english_sources, parser=parser, encoder=encoders[0])
    text = "The judge ordered the company to repay its customers."
    verb = vk.analyze(text, file, parser=parser)[0].verbs[0]
    assert (verb.roleset, verb.roles[0].text) == ("order.01", "The judge")
    assert verb.roles[0].names == {"VerbNet": "Agent", "Frame": "Speaker", "Roleset": "ARG0"}
    moved = shutil.copytree(encoders[0], tmp_path / "moved")
    assert vk.analyze(text, file, parser=parser, encoder=str(moved))[0].verbs[0] == verb
    with pytest.raises(vk.VerbkernError, match="other weights"):
        vk.load_model(file, encoder=encoders[1])
