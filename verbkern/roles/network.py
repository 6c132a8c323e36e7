"""The neural network that chooses a phrase's role, with one hidden layer.

An SVM for each role would compare every phrase with thousands of support examples, and could not
share what it learns of `Agent` between frames. scikit-learn's networks update every weight at every
step, and cannot restrict which outputs an example may have.

A "case" is one phrase to label, and an "option" is one output: a role of one sense. An option's
vector is the sum of a part of its own and a part shared by all roles of the same name.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from verbkern import progress
from verbkern.syntax.labels import NONE

NO_ROLE = 0  # the option "not an argument", which every sense has
_NUMBERED = re.compile(r"A(RG)?[0-5]")

# Chosen on held-out parts of FrameNet 1.7's and Universal PropBank's training data.
_BATCH = 256
_FEATURE_RATE, _DENSE_RATE, _OPTION_RATE = 0.05, 0.02, 0.03
_FEATURE_DROPOUT, _HIDDEN_DROPOUT = 0.1, 0.2
_LEAST_STEPS, _LEAST_EPOCHS, _MOST_EPOCHS = 400, 4, 60


class RoleInventory:
    """The roles that each sense allows, numbered as the network's options.

    `roles` lists each sense's roles, with those of a predicate with no sense under `none`. `rows`
    numbers the senses, `options` holds the options of each row, and `names` each option's role.
    """

    def __init__(self, roles: Mapping[str, Iterable[str]]) -> None:
        self.roles = {sense: sorted(names) for sense, names in sorted(roles.items())}
        # PropBank's labels mean something for any predicate, whatever its sense.
        self._is_propbank = any(map(_NUMBERED.fullmatch, self.roles[NONE]))
        shared = self.roles[NONE] if self._is_propbank else []
        pairs = [(NONE, ""), *((sense, name) for sense, own in self.roles.items() for name in own)]
        self._options = {pair: number for number, pair in enumerate(pairs)}
        self.names = [name for _, name in pairs]
        self.rows = {sense: row for row, sense in enumerate(self.roles)}
        self.options = [
            np.unique([NO_ROLE, *(self.option(sense, name) for name in (*shared, *own))])
            for sense, own in self.roles.items()
        ]

    def serving(self, sense: str) -> str:
        """Return the sense whose roles to use: `none` for an unseen PropBank sense, else itself."""
        return NONE if self._is_propbank and sense not in self.rows else sense

    def offers(self, sense: str) -> bool:
        """Tell whether a sense is known and has any role."""
        return sense in self.rows and len(self.options[self.rows[sense]]) > 1

    def option(self, sense: str, role: str) -> int:
        """Return the option for a role of a sense, or else for that role with no sense."""
        return self._options.get((sense, role)) or self._options[NONE, role]

    def option_parts(self) -> np.ndarray:
        """Return each option's two rows of weights: one shared by its role's name, one its own."""
        shared = np.unique(self.names, return_inverse=True)[1]
        return np.column_stack([shared, shared.max() + 1 + np.arange(len(shared))])


class Inputs(NamedTuple):
    """The network's inputs for some cases, with one row for each."""

    features: np.ndarray  # numbers from a `Vocabulary`, of shape (cases, kinds)
    dense: np.ndarray  # of shape (cases, any)
    sense: np.ndarray  # each case's row of the inventory
    is_argument: np.ndarray  # true for a case that is known to be an argument, and so needs a role

    def take(self, chosen: np.ndarray | slice) -> Inputs:
        return Inputs(*(each[chosen] for each in self))


@dataclass(frozen=True)
class Network:
    """The weights. The hidden layer is the ReLU of summed embeddings and projected dense inputs."""

    embeddings: np.ndarray  # of shape (features, width)
    projection: np.ndarray  # of shape (dense inputs, width)
    options: np.ndarray  # of shape (options, width)

    def best_roles(
        self, cases: Inputs, inventory: RoleInventory, step: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each input's two likeliest options other than NO_ROLE, and their probabilities."""
        is_used = np.zeros(len(self.embeddings), bool)
        is_used[cases.features] = True
        used = np.flatnonzero(is_used)
        numbers = np.empty(len(is_used), np.int32)
        numbers[used] = np.arange(len(used))
        summed = _indicators(numbers[cases.features], len(used)) @ self.embeddings[used].astype(
            np.float32
        )
        hidden = np.maximum(summed + cases.dense @ self.projection, 0)
        best, chances = np.empty((len(hidden), 2), int), np.empty((len(hidden), 2))
        for first in range(0, len(hidden), step or 1):
            part = slice(first, first + step)
            offered, allowed = _offer(cases.take(part), inventory)
            found = _softmax(hidden[part] @ self.options[offered].T, allowed)
            found[:, NO_ROLE] = 0
            rows = np.arange(len(found))
            for rank in range(2):
                top = found.argmax(axis=1)
                best[part, rank], chances[part, rank] = offered[top], found[rows, top]
                found[rows, top] = 0
        return best, chances


def _indicators(numbers: np.ndarray, size: int) -> sparse.csr_array:
    """Return a sparse matrix with `size` columns, and a 1 at each of each row's `numbers`."""
    starts = np.arange(0, numbers.size + 1, numbers.shape[1], dtype=np.int32)
    ones = np.ones(numbers.size, np.float32)
    return sparse.csr_array((ones, numbers.ravel(), starts), (len(numbers), size))


def _offer(cases: Inputs, inventory: RoleInventory) -> tuple[np.ndarray, np.ndarray]:
    """Return the options that any case allows, and a mask of shape (cases, those options)."""
    used, sense = np.unique(cases.sense, return_inverse=True)
    rows = [inventory.options[row] for row in used.tolist()]
    sizes = np.array(list(map(len, rows)))
    offered, column = np.unique(np.concatenate(rows), return_inverse=True)
    allowed = np.zeros((len(used), len(offered)), bool)
    allowed[np.arange(len(used)).repeat(sizes), column] = True
    allowed = allowed[sense]
    allowed[cases.is_argument, NO_ROLE] = False
    return offered, allowed


def _softmax(scores: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Take each row's softmax over only its allowed entries, which are usually few."""
    sizes = np.count_nonzero(allowed, axis=1)
    firsts, kept = sizes.cumsum() - sizes, scores[allowed]
    odds = np.exp(np.maximum(kept - np.maximum.reduceat(kept, firsts).repeat(sizes), -50))
    shares = np.zeros_like(scores)
    shares[allowed] = odds / np.add.reduceat(odds, firsts).repeat(sizes)
    return shares


class _Table:
    """A matrix of weights trained by AdaGrad, so that rarely used rows take larger steps."""

    def __init__(self, weights: np.ndarray, rate: float) -> None:
        self.weights, self._rate = weights, rate
        self._squares = np.full(len(weights), 0.1, np.float32)

    def step(self, rows: np.ndarray | slice, gradient: np.ndarray, pace: float) -> None:
        self._squares[rows] += np.einsum("rw,rw->r", gradient, gradient) / gradient.shape[1]
        gradient *= (self._rate * pace / np.sqrt(self._squares[rows]))[:, None]
        self.weights[rows] -= gradient


def _gather(numbers: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """Return the rows of a table that some cases use, and the matrix that sums each case's."""
    rows, places = np.unique(numbers, return_inverse=True)
    return rows, _indicators(places.reshape(numbers.shape).astype(np.int32), len(rows))


def train_network(
    cases: Inputs,
    answers: np.ndarray,
    inventory: RoleInventory,
    feature_count: int,
    width: int,
    rng: np.random.Generator,
    sample_weight: np.ndarray | None = None,
) -> Network:
    """Train a network to give each case its answer, among the options of its sense.

    The loss is cross-entropy, minimised on mini-batches with dropout. `answers` holds each case's
    right option, `feature_count` is the size of the vocabulary, and `width` that of the hidden
    layer.
    """

    def drawn(rows: int) -> np.ndarray:
        return 0.02 * rng.standard_normal((rows, width), np.float32)

    def kept(shape: tuple[int, ...], dropout: float) -> np.ndarray:
        return (rng.random(shape, np.float32) >= dropout) * np.float32(1 / (1 - dropout))

    parts_of = inventory.option_parts()
    embeddings = _Table(drawn(feature_count), _FEATURE_RATE)
    projection = _Table(drawn(cases.dense.shape[1]), _DENSE_RATE)
    parts = _Table(np.zeros((parts_of.max() + 1, width), np.float32), _OPTION_RATE)
    epochs = np.clip(_LEAST_STEPS * _BATCH // len(answers), _LEAST_EPOCHS, _MOST_EPOCHS)
    order = np.concatenate([rng.permutation(len(answers)) for _ in range(epochs)])
    for step in progress.slices(len(order), _BATCH, "Training"):
        batch, pace = cases.take(order[step]), min(1.0, 2 * (1 - step.start / len(order)))
        rows, inputs = _gather(batch.features)
        inputs.data *= kept(inputs.data.shape, _FEATURE_DROPOUT)
        dense = batch.dense.astype(np.float32)
        summed = inputs @ embeddings.weights[rows] + dense @ projection.weights
        gate = (summed > 0) * kept(summed.shape, _HIDDEN_DROPOUT)
        hidden = summed * gate

        offered, allowed = _offer(batch, inventory)
        part_rows, summing = _gather(parts_of[offered])
        options = summing @ parts.weights[part_rows]
        error = _softmax(hidden @ options.T, allowed)
        error[np.arange(len(error)), offered.searchsorted(answers[order[step]])] -= 1
        if sample_weight is not None:
            error *= sample_weight[order[step], None]

        backward = (error @ options) * gate
        parts.step(part_rows, summing.T @ (error.T @ hidden), pace)
        embeddings.step(rows, inputs.T @ backward, pace)
        projection.step(slice(None), dense.T @ backward, pace)
    # The weights are rounded to float16, as in a model file, so that saving changes no answer.
    weights = embeddings.weights, projection.weights, parts.weights[parts_of].sum(axis=1)
    return Network(*(each.astype(np.float16).astype(np.float32) for each in weights))
