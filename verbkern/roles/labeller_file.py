"""A fitted role labeller, into an archive and back."""

from __future__ import annotations

import numpy as np

from verbkern.learning import stored_parts
from verbkern.learning.archive import Archive, require
from verbkern.learning.encoding import restore_encoding, store_encoding
from verbkern.learning.verb_classifier import VerbClassifier
from verbkern.roles import features
from verbkern.roles.classification import RoleClassifier
from verbkern.roles.identification import YES_OR_NO, Identifier
from verbkern.roles.likeness import Likeness
from verbkern.roles.menus import Menus
from verbkern.roles.network import Network
from verbkern.roles.stages import Stages
from verbkern.roles.thematic import Thematic
from verbkern.roles.vocabulary import Vocabulary

_WEIGHTS = ("embeddings", "projection", "options")


def store(stages: Stages, thematic: Thematic | None, verbs: VerbClassifier | None) -> Archive:
    first, second, likeness = stages.identifier, stages.classifier, stages.classifier.likeness
    header = {
        "heads": first.heads,
        "paths": sorted(first.paths),
        "relations": stages.relations,
        "roles": second.menus.roles,
        "thematic": thematic and thematic._asdict(),
    }
    parts = {
        "identification": _store_stage(first.vocabulary, first.network),
        "classification": _store_stage(second.vocabulary, second.network),
        "landmarks": stored_parts.store_trees(likeness.landmarks),
        "encoding": store_encoding(likeness.encoding),
    }
    if verbs:  # it has the same kernel, whose vectors are then stored once
        parts["verbs"] = verbs.to_archive()
    else:
        parts["kernel"] = stored_parts.store_kernel(likeness.kernel)
    return Archive(header, {"components": likeness.components}).with_parts(parts)


def _store_stage(vocabulary: Vocabulary, network: Network) -> Archive:
    arrays = {name: getattr(network, name).astype(np.float16) for name in _WEIGHTS}
    return Archive({"values": vocabulary.values}, arrays)


def restore(archive: Archive, n_jobs: int) -> tuple[Stages, Thematic | None, VerbClassifier | None]:
    header, verbs = archive.header, None
    if "verbs" in header:
        verbs = VerbClassifier.from_archive(archive.part("verbs"), n_jobs)
    likeness = Likeness(
        verbs.kernel_ if verbs else stored_parts.restore_kernel(archive.part("kernel"), n_jobs),
        stored_parts.restore_trees(archive.part("landmarks")),
        archive.array("components", np.float32, ndim=2),
        restore_encoding(archive.part("encoding")),
    )
    require(likeness.components.shape == (len(likeness.landmarks),) * 2, "it lacks some landmarks")
    require(isinstance(header["heads"], bool), "it marks neither heads nor spans")
    roles = archive.part("roles")
    menus = Menus({sense: roles.strings(sense) for sense in roles.header})
    identifying = _restore_stage(archive.part("identification"), features.SHAPE_KINDS, 0, YES_OR_NO)
    vocabulary, network = _restore_stage(
        archive.part("classification"), features.ROLE_KINDS, likeness.width, menus
    )
    stages = Stages(
        Identifier(header["heads"], frozenset(archive.strings("paths")), *identifying),
        RoleClassifier(menus, vocabulary, likeness, network),
        archive.strings("relations"),
    )
    thematic = Thematic.restored(archive.part("thematic")) if header["thematic"] else None
    return stages, thematic, verbs


def _restore_stage(
    archive: Archive, kinds: int, dense: int, menus: Menus
) -> tuple[Vocabulary, Network]:
    vocabulary = Vocabulary(archive.header["values"])
    weights = [archive.array(name, np.float16, ndim=2).astype(np.float32) for name in _WEIGHTS]
    shapes = [(rows, weights[0].shape[1]) for rows in (len(vocabulary), dense, len(menus.names))]
    require(len(vocabulary.values) == kinds, "it lacks some features")
    require([each.shape for each in weights] == shapes, "its weights have the wrong shape")
    return vocabulary, Network(*weights)
