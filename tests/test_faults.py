"""Interrupts, kills, full disks, and use from several threads and processes."""

import multiprocessing
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sklearn.model_selection import GridSearchCV

import verbkern as vk
from tests.examples import DOGS_BARK
from verbkern import sample

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

# Stands for a long SVM: native code that releases the GIL, and would not return for hours.
STUCK_WHILE_WRITING = """
import hashlib, signal, verbkern.cli, verbkern.formats.conllu as writer
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
def stuck(*_, **__):
    print("writing", flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1, 640)
writer.format_sentence = stuck
verbkern.cli.main()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_stops_native_code_and_keeps_the_old_output(write, number):
    path = write("old")
    words = [sys.executable, "-c", STUCK_WHILE_WRITING, "parse", sample.TEST, "-o", path]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"writing\n"
            process.send_signal(number)
            assert process.communicate(timeout=60)[1] == b""
        finally:
            process.kill()
    assert path.read_text() == "old"
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["out", "out.gz"])
@pytest.mark.parametrize("command", ["gram", "fit", "predict", "analyze", "lsa"])
def test_a_failing_disk_keeps_the_old_output(fail, write, model_file, command, name):
    import resource

    inputs = {"fit": [sample.TRAIN, "--label", "VerbNet"]}
    inputs |= {each: [model_file, sample.TRAIN] for each in ("predict", "analyze")}
    path, limits = write("old", name), resource.getrlimit(resource.RLIMIT_FSIZE)
    arguments = command, *inputs.get(command, [sample.TRAIN]), "-o", path
    resource.setrlimit(
        resource.RLIMIT_FSIZE, (12_000 if command in ("fit", "lsa") else 2_000, limits[1])
    )
    try:
        message = fail(*arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"{path}: File too large" in message
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "command",
    [
        "gram x.conllu -o link",
        "gram train.conllu x.conllu -o x.conllu",
        "fit x.conllu --label VerbNet -o ./x.conllu",
        "fit train.conllu --label VerbNet --lexicon verbnet -o verbnet/say-37.7.xml",
        "predict m.vk x.conllu -o m.vk",
        "evaluate m.vk x.conllu --html x.conllu",
        "explain m.vk x.conllu --html link",
        "fragments m.vk --class 58.3 --html m.vk",
        "analyze m.vk x.conllu -o x.conllu",
        "roles fit train.conllu x.conllu -o x.conllu",
        "roles evaluate m.vk x.conllu --html m.vk",
        "parse x.conllu -o x.conllu",
        "lsa train.conllu x.conllu -o x.conllu",
        "curve train.conllu x.conllu --label VerbNet -o x.conllu",
        "import propbank x.conllu -o x.conllu",
        "import framenet framenet -o framenet/frRelation.xml",
        "map --framenet framenet --verbnet verbnet -o m.tsv --export verbnet/say-37.7.xml",
    ],
)
def test_no_command_overwrites_its_input(fail, tmp_path, monkeypatch, model_file, command):
    shutil.copytree(sample.TRAIN.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    shutil.copy(model_file, "m.vk")
    shutil.copy(sample.TEST, "x.conllu")
    (tmp_path / "link").symlink_to("x.conllu")
    assert "would replace an input" in fail(*command.split())


def test_models_answer_alike_in_threads_and_after_a_fork(model_file, labeller_file, held_out):
    def answers(models):
        return models[0].classify(held_out[0]), models[1].label(held_out[0])

    def loaded():
        return vk.load_model(model_file), vk.load_model(labeller_file)

    expected, fresh = answers(loaded()), loaded()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, [fresh] * 8)) == [expected] * 8
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(answers(fresh) != expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_grid_search_in_two_processes(model, train):
    roles = (
        vk.RoleLabeller(None, kernel=model.kernel_, landmarks=20),
        vk.read_arguments(sample.TEST),
    )
    for estimator, data in (roles, (vk.VerbClassifier(model.kernel_), train)):
        scores = [
            GridSearchCV(estimator, {"kernel__lam": [0.2, 0.9]}, cv=2, n_jobs=jobs, refit=False)
            .fit(*data)
            .cv_results_["mean_test_score"]
            for jobs in (1, 2)
        ]
        assert scores[0] == pytest.approx(scores[1])


def test_the_seed_alone_decides_the_model(run, tmp_path, labeller_file):
    words = ["roles", "fit", sample.TRAIN, "-o", tmp_path / "m.vk"]
    other = os.environ | {"PYTHONHASHSEED": "7", "OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-m", "verbkern", *words], env=other, check=True)
    assert (tmp_path / "m.vk").read_bytes() == labeller_file.read_bytes()
    run(*words, "--seed", 1)
    assert (tmp_path / "m.vk").read_bytes() != labeller_file.read_bytes()


def test_standard_streams_are_not_replaced(write, model_file):
    with (log := write("earlier\n")).open("a") as out, sample.TEST.open() as source:
        words = [sys.executable, "-m", "verbkern", "predict", model_file, "-", "-o", "-"]
        subprocess.run(words, stdin=source, stdout=out, check=True)
    assert log.read_text().startswith("earlier\n# sent_id")


def test_standard_streams_may_be_sockets(model_file):
    (ours, theirs), words = socket.socketpair(), ["-m", "verbkern", "predict", model_file, "-"]
    with ours, theirs:
        ours.sendall(DOGS_BARK.encode())
        ours.shutdown(socket.SHUT_WR)
        subprocess.run([sys.executable, *words, "-o", "-"], stdin=theirs, stdout=theirs, check=True)
        assert b"VerbNet=none" in ours.recv(999)
