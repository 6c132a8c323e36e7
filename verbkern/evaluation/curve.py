"""Learning curves, as in Figure 4 of the 2012 paper."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.base import clone

from verbkern import progress
from verbkern.display.tables import percent
from verbkern.errors import VerbkernError, check_choice
from verbkern.evaluation.classifiers import evaluate
from verbkern.extras import need
from verbkern.formats.files import PathLike, write_bytes
from verbkern.syntax.sentence import Instance
from verbkern.verbs.classifier import VerbClassifier
from verbkern.verbs.data import labelled, shuffled_places

SHARES = (0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
BASELINE = "most frequent class"

Data = tuple[Sequence[Instance], Sequence[str | None] | np.ndarray]


@dataclass(frozen=True)
class Curve:
    """The accuracy of some models as their training data grows, from `learning_curve`.

    Parameters
    ----------
    shares : list of float
        The share of the training sentences at each point, in increasing order.
    instances : list of int
        The number of training instances at each point.
    accuracy : dict of str to list of float
        Each model's accuracy at each point, from 0 to 1. The baseline is under the name "most
        frequent class".
    """

    shares: list[float]
    instances: list[int]
    accuracy: dict[str, list[float]]

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Tabulate the accuracy of each model at each point.

        Returns
        -------
        header : list of str
            The names of the columns.
        rows : list of list of str
            A row for each share of the data, formatted for printing.
        """
        points = zip(self.shares, self.instances, *self.accuracy.values(), strict=True)
        rows = [[f"{share:.0%}", f"{n:,}", *map(percent, values)] for share, n, *values in points]
        return ["training data", "instances", *self.accuracy], rows

    def plot(self, path: PathLike) -> None:
        """Draw the curves into a file. This needs matplotlib, from the extra ``plot``.

        Parameters
        ----------
        path : str or path-like
            The file to write. Its suffix sets the format: ``.png``, ``.svg`` or ``.pdf``.
        """
        check_plot(path)
        figure = need("matplotlib.figure", "plot").Figure(figsize=(6, 4), layout="constrained")
        axes = figure.subplots()
        for name, values in self.accuracy.items():
            style = {"color": "gray", "linestyle": "--"} if name == BASELINE else {"marker": "o"}
            axes.plot(np.multiply(self.shares, 100), np.multiply(values, 100), label=name, **style)
        axes.set(xlabel="Training examples (%)", ylabel="Accuracy (%)", xlim=(0, 102))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
        with write_bytes(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=150)


def check_plot(path: PathLike) -> None:
    """Raise an error if a plot could not be drawn, so that this is known before a long run."""
    check_choice("a plot's suffix", Path(path).suffix.lower(), (".png", ".svg", ".pdf"))
    need("matplotlib", "plot")


def learning_curve(
    models: Mapping[str, VerbClassifier],
    train: Data,
    test: Data,
    shares: Sequence[float] = SHARES,
    seed: int = 0,
) -> Curve:
    """Fit verb classifiers on growing parts of the training data, and score each fit.

    The parts are random sets of whole sentences, and each contains the smaller ones. LSA vectors
    are learned once from all the training sentences, so that only the number of labels varies.

    Parameters
    ----------
    models : mapping of str to VerbClassifier
        The classifiers, by the name of their curve. They are cloned, and not changed.
    train : tuple of (instances, labels)
        The training data, as `read_instances` gives it.
    test : tuple of (instances, labels)
        The test data.
    shares : sequence of float, default=(0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
        The shares of the training sentences to fit on, each above 0 and at most 1.
    seed : int, default=0
        Sets the order in which sentences are added.

    Returns
    -------
    Curve
        The accuracy of each model, and of the most-frequent-class baseline, at each share.
    """
    if not models or not all(0 < share <= 1 for share in shares):
        raise VerbkernError("a curve needs a model, and shares above 0 and at most 1")
    instances, labels, _ = labelled(*train)
    place, shares = shuffled_places(instances, seed), sorted(shares)
    parts = [np.flatnonzero(place < share) for share in shares]
    accuracy = {}
    for name, model in models.items():
        # Any LSA comes from all the text, so that only the number of labels varies.
        model = clone(model).set_params(kernel=model._kernel_with_vectors(instances), vectors=None)
        results = [
            evaluate(model.fit([instances[n] for n in part], labels[part]), *test)
            for part in progress.track(parts, f"Curve of {name}", len(parts))
        ]
        accuracy[name] = [result.accuracy for result in results]
    accuracy[BASELINE] = [result.baseline_accuracy for result in results]
    return Curve(shares, list(map(len, parts)), accuracy)
