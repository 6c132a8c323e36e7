"""Two ways to train one class on any part of its examples: exactly, or from landmarks."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from verbkern.kernels.squares import Indexed
from verbkern.learning.nystrom import chunks, least_squares, pick_landmarks
from verbkern.learning.svm import Machine, train_machine


class Exact:
    """Computes the Gram matrix once, for every part and every C."""

    def __init__(self, examples: Indexed, balanced: bool) -> None:
        self._gram, self._balanced = examples.gram(), balanced

    def train(
        self, chosen: np.ndarray, positive: np.ndarray, costs: Sequence[float]
    ) -> list[Machine]:
        gram = self._gram if len(chosen) == len(self._gram) else self._gram[chosen].take(chosen, 1)
        gram = gram.astype(float, copy=False)
        machines = (train_machine(gram, positive, C, self._balanced) for C in costs)
        return [each._replace(support=chosen[each.support]) for each in machines]

    def margins(self, machine: Machine, asked: np.ndarray) -> np.ndarray:
        return machine.margins(self._gram[machine.support].take(asked, 1))


class Approximate:
    def __init__(self, examples: Indexed, landmarks: int, seed: int) -> None:
        self._examples, self._landmarks, self._seed = examples, landmarks, seed

    def train(
        self, chosen: np.ndarray, positive: np.ndarray, costs: Sequence[float]
    ) -> list[Machine]:
        support = chosen[pick_landmarks(len(chosen), self._landmarks, self._seed)]
        landmarks, targets = self._examples.take(support), np.where(positive, 1.0, -1.0)[:, None]

        def fitted(C: float) -> Machine:
            parts = chunks(len(chosen), len(support))
            blocks = (
                (landmarks.against(self._examples.take(chosen[p])), targets[p]) for p in parts
            )
            return least_squares(landmarks, blocks, C)[0]._replace(support=support)

        return list(map(fitted, costs))

    def margins(self, machine: Machine, asked: np.ndarray) -> np.ndarray:
        support, parts = self._examples.take(machine.support), chunks(len(asked), self._landmarks)
        return np.concatenate(
            [machine.margins(support.against(self._examples.take(asked[p]))) for p in parts]
        )
