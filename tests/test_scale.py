import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import verbkern as vk
from tests.examples import VECTORS, random_trees
from verbkern import sample
from verbkern.kernels import gram_file

TREES = random_trees(600, 0)
SMALL = 2**20


@pytest.mark.parametrize("columns", [None, TREES[:450]])
def test_a_matrix_written_in_squares(tmp_path, columns):
    kernel = vk.TreeKernel("sptk", vectors=VECTORS)
    vk.write_gram(kernel, TREES, columns, tmp_path / "K.npy", SMALL)
    assert_allclose(np.load(tmp_path / "K.npy", mmap_mode="r"), kernel(TREES, columns), atol=1e-6)
    assert [path.name for path in tmp_path.iterdir()] == ["K.npy"]


def test_a_killed_run_resumes_only_with_its_own_inputs(tmp_path, monkeypatch):
    script = """
import os, sys, time, verbkern as vk
from tests.test_scale import SMALL, TREES, gram_file
gram_file._SECONDS_BETWEEN_RECORDS = 0
write = gram_file._Unfinished._write
dying = lambda self, *a: time.sleep(1) or os._exit(9) if len(self.done) == 4 else write(self, *a)
gram_file._Unfinished._write = dying
vk.write_gram(vk.TreeKernel(), TREES, None, sys.argv[1], SMALL)
"""
    path = tmp_path / "K.npy"
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 9
    assert not path.exists()
    with pytest.raises(ValueError, match=r"pickle|magic"):
        np.load(tmp_path / "K.npy.unfinished")
    for kernel, trees in (
        (vk.TreeKernel(lam=0.5), TREES),
        (vk.TreeKernel(), TREES[::-1]),
        (vk.TreeKernel(), TREES[1:]),
    ):
        with pytest.raises(vk.VerbkernError, match="started with other trees"):
            vk.write_gram(kernel, trees, None, path, SMALL)

    vk.write_gram(vk.TreeKernel(), TREES, None, tmp_path / "undisturbed.npy", SMALL)
    recorded = len(json.loads((tmp_path / "K.npy.progress").read_text())["done"])
    written, write = [], gram_file._Unfinished._write
    monkeypatch.setattr(gram_file._Unfinished, "_write", lambda *a: written.append(write(*a)))
    vk.write_gram(vk.TreeKernel(), TREES, None, path, 2**30)
    assert len(written) == 10 - recorded < 10
    assert path.read_bytes() == (tmp_path / "undisturbed.npy").read_bytes()
    assert sorted(each.name for each in tmp_path.iterdir()) == ["K.npy", "undisturbed.npy"]


def test_disk_space_is_checked_first(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(vk.VerbkernError, match="the disk has"):
        vk.write_gram(vk.TreeKernel(), TREES, None, tmp_path / "K.npy", SMALL)
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def cluster():
    """A real scheduler and two workers, on loopback."""
    from distributed import Client

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    dask, address = Path(sys.executable).with_name("dask"), f"tcp://127.0.0.1:{port}"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    worker = [dask, "worker", address, "--nthreads", "1", "--no-nanny", *local]
    commands = [[dask, "scheduler", "--port", str(port), *local], worker, worker]
    processes = [subprocess.Popen(each, stderr=subprocess.DEVNULL) for each in commands]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_fitting_and_tuning_on_a_cluster(cluster, run, tmp_path, held_out):
    options = sample.TRAIN, "--label", "VerbNet", "--kernel", "sst", "--tune"
    run("fit", *options, "-o", tmp_path / "here")
    run("fit", *options, "-o", tmp_path / "there", "--scheduler", cluster[0])
    assert (tmp_path / "here").read_bytes() == (tmp_path / "there").read_bytes()


def test_gram_on_a_cluster_survives_the_loss_of_a_worker(cluster, tmp_path, monkeypatch):
    from distributed import Client

    kernel, write = vk.TreeKernel("sptk", vectors=VECTORS), gram_file._Unfinished._write
    vk.write_gram(kernel, TREES * 3, None, tmp_path / "here.npy", SMALL)
    expected = kernel(TREES)
    with Client(cluster[0]), joblib.parallel_config(backend="dask"):
        assert_array_equal(kernel(TREES), expected)
        monkeypatch.setattr(
            gram_file._Unfinished, "_write", lambda *a: (cluster[1][1].kill(), write(*a))
        )
        vk.write_gram(kernel, TREES * 3, None, tmp_path / "there.npy", SMALL)
    assert (tmp_path / "here.npy").read_bytes() == (tmp_path / "there.npy").read_bytes()
