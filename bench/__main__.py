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
from bench import english, kernels, models, pairs, peers, roles, scale, search, svm
from bench.inputs import Inputs

SECTIONS = {
    "peers": peers.run,
    "kernels": kernels.run,
    "pairs": pairs.run,
    "models": models.run,
    "roles": roles.run,
    "english": english.run,
    "setup": english.run_setup,
    "encoder": english.run_encoder,
    "map": english.run_map,
    "search": search.run,
    "svm": svm.run,
    "released": models.run_released,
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
    parser.add_argument("--english", type=Path, help="a model from `verbkern setup`")
    parser.add_argument("--english-sources", type=Path, help="a folder for `setup --data`")
    parser.add_argument("--english-encoder", type=Path, help="a model from `setup --encoder`")
    parser.add_argument("--lexicons", type=Path, nargs=2, help="FrameNet's and VerbNet's folders")
    parser.add_argument("--released", type=Path, help="a checkout of the released commit")
    given = vars(parser.parse_args())

    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "scikit-learn"))
    print(f"{names[0] if names else platform.machine()}, {os.cpu_count()} cores; ", end="")
    print(f"Python {platform.python_version()}, {libraries}")
    for kind in ("sst", "ptk"):  # compiles, so that only the section "start" times that
        vk.TreeKernel(kind)([f"(a(b{n % 7})(c{n}))" for n in range(9000)])
    with tempfile.TemporaryDirectory() as scratch:
        chosen = given.pop("only")
        inputs = Inputs(scratch=Path(scratch), **given)
        for name in chosen:
            SECTIONS[name](inputs)


if __name__ == "__main__":
    main()
