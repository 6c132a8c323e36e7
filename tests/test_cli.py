import gzip
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

import verbkern as vk
from tests.examples import DOGS_BARK, conllu
from verbkern import sample
from verbkern.cli import app
from verbkern.kernels.kinds import KINDS
from verbkern.sample.files import write_sample


def test_demo(run):
    printed = run("demo")
    assert "model-labelled" in printed and "[ordered]" in printed


def test_fit_and_evaluate_equal_the_python_defaults(run, tmp_path, model, held_out):
    run("fit", sample.TRAIN, "--label", "VerbNet", "-o", tmp_path / "m.vk")
    assert vk.load_model(tmp_path / "m.vk").classify(held_out[0]) == model.classify(held_out[0])
    result = json.loads(run("evaluate", tmp_path / "m.vk", sample.TEST, "--json"))
    assert (result["instances"], result["accuracy"]) == (len(held_out[0]), model.score(*held_out))
    table = run("evaluate", tmp_path / "m.vk", sample.TEST)
    assert f"{result['baseline_accuracy']:.2%}" in table and "58.3" in table


def test_predict_changes_only_the_labels(run, write, model_file, model, held_out):
    blank = re.sub(r"VerbNet=[\d.]+", "VerbNet=_", sample.TEST.read_text())
    answers = iter(model.predict(held_out[0]))
    expected = re.sub("VerbNet=_", lambda _: f"VerbNet={next(answers)}", blank)
    printed = run("predict", model_file, write(blank))
    assert re.sub(r"\|VerbNetConfidence=[\d.]+", "", printed) == expected
    unsure = list(model.predict(held_out[0], 0.8)).count(None)
    assert (
        0
        < unsure
        == run("predict", model_file, sample.TEST, "--min-confidence", 0.8).count("VerbNet=_")
    )


def test_predict_finds_verbs_and_says_when_it_knows_none(run, write, model_file):
    printed = run("predict", model_file, write(DOGS_BARK))
    assert printed == DOGS_BARK.replace(
        "Noise", "Noise|VerbNet=none|VerbNetConfidence=0.00|VerbNetBasis=unknown-verb"
    )


def test_lsa_and_gram(run, tmp_path, train, held_out):
    vectors, out = tmp_path / "lsa.txt.gz", tmp_path / "K"
    run("lsa", sample.TRAIN, sample.TEST, "-o", vectors, "--dimensions", 20)
    options = "--label", "VerbNet", "--tree", "grct", "--vectors", vectors, "--lambda", 0.7
    run("gram", sample.TEST, sample.TRAIN, "-o", out, *options, "--no-normalize")
    kernel = vk.TreeKernel("sptk", lam=0.7, vectors=vk.load_vectors(vectors), normalize=False)
    expected = kernel(vk.build_trees(held_out[0], "grct"), vk.build_trees(train[0], "grct"))
    np.testing.assert_array_equal(np.load(out), expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "empty"), (conllu("a a X X 2 dep"), "line 1: HEAD"), (DOGS_BARK, "label key 'Key'")],
)
@pytest.mark.parametrize("command", ["fit", "gram"])
def test_bad_input_leaves_no_output(fail, write, command, content, cause):
    path = write(content)
    message = fail(command, path, "--label", "Key", "-o", path.with_name("out"))
    assert str(path) in message and cause in message
    assert list(path.parent.iterdir()) == [path]


def test_paths_are_checked_first(fail, write, tmp_path):
    path = write("(a)")
    assert "would replace an input" in fail("gram", path, "-o", path)
    assert "no folder" in fail("gram", path, "-o", tmp_path / "absent" / "K.npy")
    assert "absent: No such file" in fail("gram", tmp_path / "absent", "-o", tmp_path / "K.npy")


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "verbkern", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "gram" in done.stdout and not re.search("numba|sklearn|numpy", done.stderr)


@pytest.fixture
def in_sample(tmp_path, monkeypatch, model_file):
    write_sample(tmp_path / "sample")
    monkeypatch.chdir(tmp_path / "sample")
    shutil.copy(model_file, "m.vk")


@pytest.mark.parametrize(
    "command",
    [
        "gram trees.txt -o K --kernel ptk --vectors story.txt",
        "gram trees.txt -o K --kernel sst --mu 0.4",
        "gram trees.txt -o K --kernel bow --lambda 0.5",
        "gram trees.txt -o K --tree grct",
        "gram trees.txt -o K --libsvm --memory 2G",
        "gram train.conllu -o K --depth 3",
        "gram train.conllu -o K --label VerbNet --no-prune --ancestors 2",
        "fit train.conllu --label VerbNet -o out --tree-share 0.5",
        "fit train.conllu --label VerbNet -o out --tune --cost 3",
        "fit train.conllu --label VerbNet -o out --count-leaves",
        "fit train.klp -o out --view lct:sst --view bow --leaf-weight 2",
        "fit train.klp -o out --view lct --combine product",
        "cross-validate train.conllu --label VerbNet --kernel sk --tree grct",
        "predict m.vk test.conllu --parser other",
        "analyze m.vk story.txt --skip-bad",
        "fragments m.vk --verb order --slot dobj --top 3",
        "map -o out --method paper --vectors story.txt",
        "import propbank train.conllu -o out --treebank verbnet",
        "reproduce --only verbs --verbnet verbnet",
    ],
)
def test_an_option_with_no_effect_is_refused(fail, in_sample, command):
    assert f"--{command.rpartition('--')[2].split()[0]}: only for" in fail(*command.split())


@pytest.mark.parametrize(
    "command",
    [
        "gram trees.txt -o K.csv",
        "gram trees.txt --libsvm -o K.npy",
        "predict m.vk test.conllu -o p.json",
        "analyze m.vk test.conllu --format conllu -o a.json",
        "map -o m.xlsx",
        "lsa train.conllu -o v.bin",
        "fit train.conllu --label VerbNet -o m.pkl",
        "evaluate m.vk test.conllu --html e.pdf",
    ],
)
def test_a_suffix_that_names_another_format_is_refused(fail, in_sample, command):
    assert "does not name; end the name in" in fail(*command.split())


def test_suffixes_are_honoured(run, in_sample):
    run("analyze", "m.vk", "test.conllu", "-o", "a.json")
    assert len(json.loads(Path("a.json").read_text())) == 80
    run("map", "--framenet", "framenet", "--verbnet", "verbnet", "-o", "m.CSV.gz")
    assert gzip.decompress(Path("m.roles.CSV.gz").read_bytes()).startswith(b"frame,element")


@pytest.mark.parametrize(
    "command",
    [
        "explain v.vk x --limit 1",
        "evaluate v.vk x --errors",
        "evaluate v.vk x",
        "fragments v.vk --class 13.5.1",
        "roles evaluate v.vk x",
    ],
)
def test_escape_codes_do_not_reach_the_terminal(run, in_sample, command):
    text = re.sub(r"\b(the|Agent|58\.3)\b", "\\1\x1b[2J\x9b", sample.TEST.read_text())
    Path("x").write_text(text)
    run("roles", "fit", "x", "-o", "v.vk", "--keep-sentences")
    Path("x").write_text(text.replace("VerbNet=13.5.1", "VerbNet=\x1bc", 1))
    printed = run(*command.split())
    assert "\\x1b" in printed and not re.search("[\x1b\x9b]", printed)


@pytest.mark.parametrize("command", ["gram", "fit"])
def test_help_names_every_kind_of_kernel(command):
    options = get_command(app).commands[command].params
    (text,) = (each.help for each in options if each.name == "kernel")
    assert set(KINDS) <= set(re.findall(r"\w+", text))
