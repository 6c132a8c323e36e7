"""LIBSVM's precomputed-kernel format."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from verbkern.formats import suffixes
from verbkern.formats.files import PathLike, write_text
from verbkern.formats.views import (
    parse_number,
)


def write_libsvm(path: PathLike, gram: np.ndarray, labels: Iterable[object]) -> None:
    """Write LIBSVM's precomputed-kernel format, for `svm-train -t 4`. Its labels are numbers."""
    suffixes.LIBSVM.check(path)
    values = "".join(f" {column}:%.7g" for column in range(1, gram.shape[1] + 1))
    with write_text(path) as out:
        for number, (label, row) in enumerate(zip(labels, gram, strict=True), 1):
            out.write(f"{parse_number(str(label)):.17g} 0:{number}{values % tuple(row.tolist())}\n")


def numbered_labels(labels: Iterable[str | None], known: Iterable[str | None]) -> list[str]:
    """Number named classes from 1, in the alphabetical order of those `known`. Any other is 0."""
    numbers = {name: str(n) for n, name in enumerate(sorted(set(filter(None, known))), 1)}
    return [numbers.get(name or "", "0") for name in labels]
