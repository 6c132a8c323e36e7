"""Time verbkern through each interface, and print Markdown tables."""

from __future__ import annotations

import argparse
import os
import platform
import re
import tempfile
from importlib.metadata import version
from pathlib import Path

import verbkern as vk
from bench import kernels, models, pairs, peers, roles, scale
from bench.inputs import Inputs

SECTIONS = {
    "peers": peers.run,
    "kernels": kernels.run,
    "pairs": pairs.run,
    "models": models.run,
    "roles": roles.run,
    "reading": models.run_reading,
    "start": models.run_start,
    "scale": scale.run,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora; see docs/speed.md")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--kelp", type=Path, help="a folder with KeLP's jars and those it needs")
    parser.add_argument("--svm-light-tk", type=Path, help="its svmlight_tk.so, beside its headers")
    parser.add_argument("--role-model", type=Path, help="for analyze; else one from up-ewt")
    given = parser.parse_args()

    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "scikit-learn"))
    print(f"{names[0] if names else platform.machine()}, {os.cpu_count()} cores; ", end="")
    print(f"Python {platform.python_version()}, {libraries}")
    for kind in ("sst", "ptk"):  # compiles, so that only the section "start" times that
        vk.TreeKernel(kind)([f"(a(b{n % 7})(c{n}))" for n in range(9000)])
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Inputs(given.data, Path(scratch), given.kelp, given.svm_light_tk, given.role_model)
        for name in given.only:
            SECTIONS[name](inputs)


if __name__ == "__main__":
    main()
