"""A role labeller that reads a frozen encoder's vectors, and so does not depend on the parse.

It is a two-layer BiLSTM that gives each word a BIO tag, once for each predicate. One network serves
PropBank and FrameNet: it is told the sense, and chooses among the roles that the sense allows.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from verbkern import progress
from verbkern.extras import need
from verbkern.formats.targets import Argument
from verbkern.roles.network import RoleInventory
from verbkern.roles.spans import RoleSpan
from verbkern.storage.archive import Archive, require
from verbkern.vectors.encoder import torch_device

_WIDTH, _DROPOUT = 256, 0.2
_EPOCHS, _RATE, _BATCH_WORDS = 5, 3e-3, 1_000
_LEAST_STEPS = 200
_FURTHEST = 8  # A word's distance from the predicate is an input, up to this many words.
# A case's tags are numbered 0 for O, then 1 + 2r for B and 2 + 2r for I of its sense's role r.
_OUTSIDE, _IGNORED = 0, -100


class Case(NamedTuple):
    """A predicate to label."""

    vectors: np.ndarray  # one row for each word of its sentence
    target: int
    key: str  # the inventory
    sense: str


class Tags(NamedTuple):
    """The probability of each tag for each word of one case."""

    roles: Sequence[str]
    chances: np.ndarray

    def chance(self, role: str, start: int, stop: int) -> float:
        """Estimate a span's probability by its least likely word, or that it ends where it does."""
        if role not in self.roles:
            return 0.0
        inside = 2 + 2 * self.roles.index(role)
        own, after = self.chances[start + 1 : stop, inside], self.chances[stop : stop + 1, inside]
        return float(min(self.chances[start, inside - 1], own.min(initial=1), 1 - after.sum()))

    def spans(self) -> Iterator[RoleSpan]:
        """Yield the spans of the likeliest sequence of tags, in which I follows its own B or I."""
        scores = np.log(self.chances + 1e-9)
        best, before = np.where(np.arange(scores.shape[1]) % 2, 0.0, -np.inf), []
        best[_OUTSIDE] = 0
        best += scores[0]
        inside = np.arange(2, scores.shape[1], 2)
        for row in scores[1:]:
            origin = np.full(len(row), best.argmax())
            origin[inside] = inside - (best[inside - 1] > best[inside])
            before.append(origin)
            best = best[origin] + row
        tag, stop = int(best.argmax()), len(scores)
        for word in reversed(range(len(scores))):
            if tag % 2:
                role = self.roles[tag // 2]
                yield RoleSpan(role, word, stop, self.chance(role, word, stop))
            if tag % 2 or tag == _OUTSIDE:
                stop = word
            tag = int(before[word - 1][tag]) if word else tag


class Tagger:
    """The network's weights, with the roles that each sense of each inventory allows."""

    def __init__(
        self, inventories: Mapping[str, RoleInventory], weights: Mapping[str, np.ndarray]
    ) -> None:
        self.inventories, self.weights = inventories, weights
        senses = [(key, sense) for key, own in sorted(inventories.items()) for sense in own.rows]
        self._senses = {each: number for number, each in enumerate(senses)}
        names = sorted({name for own in inventories.values() for name in own.names})
        self._names = {name: number for number, name in enumerate(names)}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Tagger, (self.inventories, self.weights)

    def _roles(self, case: Case) -> list[str]:
        own = self.inventories[case.key]
        return sorted({own.names[option] for option in own.options[own.rows[case.sense]][1:]})

    def _layers(self, inputs: int) -> Any:
        nn = need("torch", "encoder").nn
        layers = {
            "norm": nn.LayerNorm(inputs),
            "word": nn.Linear(inputs, _WIDTH),
            "predicate": nn.Linear(inputs, _WIDTH),
            "distance": nn.Embedding(2 * _FURTHEST + 1, _WIDTH),
            "sense": nn.Embedding(len(self._senses), _WIDTH),
            "inventory": nn.Embedding(len(self.inventories), _WIDTH),
            "first": nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True),
            "second": nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True),
            "tag": nn.Embedding(2 * len(self._names) + 1, _WIDTH),
            "dropout": nn.Dropout(_DROPOUT),
        }
        nn.init.zeros_(layers["sense"].weight)
        for name in ("distance", "inventory", "tag"):
            nn.init.normal_(layers[name].weight, std=0.1)
        return nn.ModuleDict(layers).to(torch_device())

    @cached_property
    def _network(self) -> Any:
        torch, network = need("torch", "encoder"), self._layers(len(self.weights["norm.weight"]))
        shapes = {name: tuple(each.shape) for name, each in network.state_dict().items()}
        require(shapes == {k: w.shape for k, w in self.weights.items()}, "its tagger is damaged")
        network.load_state_dict({k: torch.tensor(w) for k, w in self.weights.items()})
        return network.eval()

    def _scores(self, network: Any, cases: Sequence[Case]) -> Any:
        """Score each tag for each word. The cases' sentences must have the same length."""
        torch, device = need("torch", "encoder"), torch_device()

        def tensor(values: Any) -> Any:
            return torch.as_tensor(np.array(values), device=device)

        roles = [[self._names[role] for role in self._roles(each)] for each in cases]
        tags = np.full((len(cases), 1 + 2 * max(map(len, roles))), -1)
        for row, own in zip(tags, roles, strict=True):
            row[: 1 + 2 * len(own)] = [_OUTSIDE, *(2 * n + step for n in own for step in (1, 2))]
        targets, keys = tensor([each.target for each in cases]), sorted(self.inventories)
        words = network.dropout(network.norm(tensor([each.vectors for each in cases]).float()))
        distances = torch.arange(words.shape[1], device=device) - targets[:, None]
        predicate = (
            network.predicate(words[torch.arange(len(cases)), targets])
            + network.sense(tensor([self._senses[each.key, each.sense] for each in cases]))
            + network.inventory(tensor([keys.index(each.key) for each in cases]))
        )
        hidden = network.word(words) + predicate[:, None]
        hidden = (
            hidden + network.distance(distances.clip(-_FURTHEST, _FURTHEST) + _FURTHEST)
        ).relu()
        for layer in (network.first, network.second):
            hidden = hidden + layer(network.dropout(hidden))[0]
        scores = network.dropout(hidden) @ network.tag(tensor(tags.clip(0))).transpose(1, 2)
        return scores.masked_fill(tensor(tags < 0)[:, None], -1e4)

    def tag(self, cases: Sequence[Case]) -> list[Tags]:
        """Return each case's probabilities."""
        found: dict[int, np.ndarray] = {}
        with need("torch", "encoder").inference_mode():
            for batch in _batches(cases, np.arange(len(cases))):
                scores = self._scores(self._network, [cases[number] for number in batch])
                found.update(zip(batch, scores.softmax(2).cpu().numpy(), strict=True))
        roles = map(self._roles, cases)
        return [Tags(own, found[n][:, : 1 + 2 * len(own)]) for n, own in enumerate(roles)]

    @classmethod
    def fitted(
        cls,
        inventories: Mapping[str, RoleInventory],
        cases: Sequence[Case],
        arguments: Sequence[Sequence[Argument]],
    ) -> Tagger:
        """Train the network."""
        torch, tagger, rng = (
            need("torch", "encoder"),
            cls(inventories, {}),
            np.random.default_rng(0),
        )
        answers = [_tags(c, tagger._roles(c), own) for c, own in zip(cases, arguments, strict=True)]
        batches: list[list[int]] = []
        while len(batches) < _LEAST_STEPS or sum(map(len, batches)) < _EPOCHS * len(cases):
            own = list(_batches(cases, rng.permutation(len(cases))))
            batches += [own[number] for number in rng.permutation(len(own))]
        with torch.random.fork_rng():
            torch.manual_seed(0)
            network = tagger._layers(cases[0].vectors.shape[1])
            optimizer = torch.optim.AdamW(network.parameters(), _RATE, fused=True)
            schedule = torch.optim.lr_scheduler.OneCycleLR(
                optimizer, _RATE, len(batches), pct_start=0.1
            )
            for batch in progress.track(batches, "Training the tagger", len(batches)):
                scores = tagger._scores(network, [cases[number] for number in batch])
                gold = torch.as_tensor(np.array([answers[n] for n in batch]), device=scores.device)
                loss = torch.nn.functional.cross_entropy(
                    scores.flatten(0, 1), gold.flatten(), reduction="sum"
                )
                optimizer.zero_grad()
                (loss / _BATCH_WORDS).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimizer.step()
                schedule.step()
        return cls(inventories, {k: w.cpu().numpy() for k, w in network.state_dict().items()})

    def to_archive(self) -> Archive:
        return Archive({"dimensions": {k: w.ndim for k, w in self.weights.items()}}, self.weights)

    @classmethod
    def from_archive(cls, archive: Archive, inventories: Mapping[str, RoleInventory]) -> Tagger:
        dimensions = archive.value("dimensions", dict[str, int])
        require("norm.weight" in dimensions, "its tagger is damaged")
        return cls(
            inventories, {k: archive.array(k, np.float32, ndim=n) for k, n in dimensions.items()}
        )


def _batches(cases: Sequence[Case], order: np.ndarray) -> Iterator[list[int]]:
    """Group cases whose sentences have one length, so that none needs padding."""
    by_length: dict[int, list[int]] = {}
    for number in order.tolist():
        by_length.setdefault(len(cases[number].vectors), []).append(number)
    for length, own in by_length.items():
        size = _BATCH_WORDS // length + 1
        yield from (own[first : first + size] for first in range(0, len(own), size))


def _tags(case: Case, roles: Sequence[str], arguments: Sequence[Argument]) -> np.ndarray:
    tags = np.full(len(case.vectors), _OUTSIDE)
    for role, pieces in arguments:
        for piece in pieces:
            tags[piece.start : piece.stop] = (
                2 + 2 * roles.index(role) if role in roles else _IGNORED
            )
            tags[piece.start] -= role in roles
    return tags
