"""Timing a function or a whole process, with peak memory. Needs Linux."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from verbkern.defaults import DEFAULT_PARSER

# A child's own high-water mark. The one that wait4 reports starts from this process's.
_REPORT_PEAK = (
    "import atexit, sys; "
    "atexit.register(lambda: print(open('/proc/self/status').read(), file=sys.stderr)); "
)


class Measure(NamedTuple):
    seconds: float
    megabytes: float  # a process's peak, or what a function adds to this process


def _megabytes(status: str, field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", status)[-1]) / 1024


def seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def call(function: Callable[[], object], budget: float = 1.5, least: int = 2) -> Measure:
    """Return the best of `least` calls, or of as many as start within `budget` seconds."""
    status, times, began = Path("/proc/self/status"), [], time.perf_counter()
    Path("/proc/self/clear_refs").write_text("5")
    before = _megabytes(status.read_text(), "VmRSS")
    while len(times) < least or time.perf_counter() - began < budget:
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
        del result
    return Measure(min(times), _megabytes(status.read_text(), "VmHWM") - before)


def python(code: str, *arguments: object, env: dict[str, str] | None = None) -> Measure:
    start = time.perf_counter()
    words = [sys.executable, "-P", "-c", _REPORT_PEAK + code, *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, env=env, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.partition("Name:")[0])
    return Measure(time.perf_counter() - start, _megabytes(done.stderr, "VmHWM"))


def command(*arguments: object, env: dict[str, str] | None = None) -> Measure:
    return python("from verbkern.cli import main; main()", *arguments, env=env)


ONE_CORE = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# Loads the components that verbkern does, as they come, and parses a file's paragraphs.
SPACY_ALONE = (
    f"import spacy; nlp = spacy.load({DEFAULT_PARSER!r}, exclude=['ner']); "
    "sum(map(len, nlp.pipe((p.strip() for p in open(sys.argv[1]) if p.strip()), batch_size=128)))"
)


def plain_spacy() -> Any:
    import spacy

    return spacy.load(DEFAULT_PARSER, exclude=["ner"])


def report(case: str, measure: Measure, rate: str = "") -> None:
    seconds = measure.seconds
    duration = f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
    print(
        f"| {case:<58} | {duration:>9} | {max(measure.megabytes, 0):6.0f} | {rate:<44} |",
        flush=True,
    )


def heading(title: str) -> None:
    print(f"\n| {title:<58} | {'time':>9} | {'MB':>6} | {'':<44} |")
    print(f"|{'-' * 60}|{'-' * 10}:|{'-' * 7}:|{'-' * 46}|")
