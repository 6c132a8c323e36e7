"""Writing the two stages of role labelling to a model file, and reading them back."""

from __future__ import annotations

import numpy as np

from verbkern.kernels.tree import TreeKernel
from verbkern.roles import features
from verbkern.roles.features import DenseFeatures, Scales, Vocabulary
from verbkern.roles.network import Network, RoleInventory
from verbkern.roles.spans import Thresholds
from verbkern.roles.stages import IS_ARGUMENT, Identifier, RoleClassifier, Stages
from verbkern.storage import parts
from verbkern.storage.archive import Archive, require
from verbkern.syntax.labels import NONE

_WEIGHTS = ("embeddings", "projection", "options")


def store_stages(stages: Stages) -> Archive:
    """Store all of the stages but their kernel."""
    first, second = stages.identifier, stages.classifier
    header = {
        "heads": first.heads,
        "paths": sorted(first.paths),
        "relations": sorted(stages.relations),
        "roles": second.inventory.roles,
        "scales": second.dense_features.scales._asdict(),
        "thresholds": stages.thresholds._asdict(),
        "repeatable": sorted(stages.repeatable),
    }
    stored = {
        "identification": _store_stage(first.vocabulary, first.network),
        "classification": _store_stage(second.vocabulary, second.network),
        "landmarks": parts.store_trees(second.dense_features.landmarks),
        "encoding": parts.store_encoding(second.dense_features.encoding),
    }
    return Archive(header, {"components": second.dense_features.components}).with_parts(stored)


def _store_stage(vocabulary: Vocabulary, network: Network) -> Archive:
    arrays = {name: getattr(network, name).astype(np.float16) for name in _WEIGHTS}
    return Archive({"values": vocabulary.values}, arrays)


def restore_stages(archive: Archive, kernel: TreeKernel, has_genres: bool = False) -> Stages:
    """Read what `store_stages` wrote. `has_genres` says that its clauses had a genre."""
    shape_kinds = features.SHAPE_KINDS + has_genres * features.MORE_SHAPE_KINDS
    role_kinds = features.ROLE_KINDS + has_genres * features.MORE_ROLE_KINDS
    dense_features = DenseFeatures(
        kernel,
        parts.restore_trees(archive.part("landmarks")),
        archive.array("components", np.float32, ndim=2),
        parts.restore_encoding(archive.part("encoding")),
        archive.record("scales", Scales),
    )
    require(
        dense_features.components.shape == (len(dense_features.landmarks),) * 2,
        "it lacks some landmarks",
    )
    require(NONE in (roles := archive.value("roles", dict[str, list[str]])), "it lacks some roles")
    inventory = RoleInventory(roles)
    first = _restore_stage(archive.part("identification"), shape_kinds, 0, IS_ARGUMENT)
    vocabulary, network = _restore_stage(
        archive.part("classification"), role_kinds, dense_features.width, inventory
    )
    return Stages(
        Identifier(archive.value("heads", bool), archive.value("paths", frozenset[str]), *first),
        RoleClassifier(inventory, vocabulary, dense_features, network),
        archive.value("relations", frozenset[str]),
        archive.record("thresholds", Thresholds),
        archive.value("repeatable", frozenset[str]),
    )


def _restore_stage(
    archive: Archive, kinds: int, dense: int, inventory: RoleInventory
) -> tuple[Vocabulary, Network]:
    vocabulary = Vocabulary(archive.value("values", list[list[str]]))
    embeddings, *others = (archive.array(name, np.float16, ndim=2) for name in _WEIGHTS)
    # The embeddings are many, and a text needs few of them, so they stay in float16.
    weights = [embeddings, *(each.astype(np.float32) for each in others)]
    shapes = [
        (rows, weights[0].shape[1]) for rows in (len(vocabulary), dense, len(inventory.names))
    ]
    require(len(vocabulary.values) == kinds, "it lacks some features")
    require([each.shape for each in weights] == shapes, "its weights have the wrong shape")
    return vocabulary, Network(*weights)
