"""A fitted verb classifier, into an archive and back."""

from __future__ import annotations

import numpy as np

from verbkern.kernels.tree_kernel import TreeKernel
from verbkern.learning import stored_parts
from verbkern.learning.archive import Archive, require
from verbkern.learning.calibration import Calibration
from verbkern.learning.encoding import restore_encoding, store_encoding
from verbkern.learning.fitted import Fitted
from verbkern.learning.inventory import Inventory
from verbkern.learning.support import SupportSet
from verbkern.learning.views import VERB, Views
from verbkern.syntax.representation import Representation


def store(fitted: Fitted) -> Archive:
    views, support, encoding = fitted.views, fitted.support, store_encoding(fitted.views.encoding)
    header = {
        "label_key": fitted.label_key,
        "needs_lemmas": fitted.needs_lemmas,
        "candidates": fitted.inventory.counts,
        "sentences": fitted.sentences,
        "calibration": fitted.calibration._asdict(),
        "tree_share": views.tree_share,
        **encoding.header,
    }
    arrays = dict(encoding.arrays)
    if views.usual_topic is not None:
        arrays["usual_topic"] = views.usual_topic
    used = [VERB, *(str(part.view) for part in views.parts())]
    parts = {
        "kernel": stored_parts.store_kernel(views.tree_kernel),
        "examples": stored_parts.store_examples(support.examples, used, [VERB]),
        "machines": stored_parts.store_machines(support.machines),
    }
    if fitted.prototypes:
        parts["prototypes"] = stored_parts.store_trees(fitted.prototypes.examples)
        parts["prototype_machines"] = stored_parts.store_machines(fitted.prototypes.machines)
    return Archive(header, arrays).with_parts(parts)


def restore(
    archive: Archive,
    kernel: TreeKernel,
    representation: Representation,
    enriched: bool,
    units: bool,
) -> Fitted:
    header, encoding = archive.header, restore_encoding(archive)
    topic = archive.array("usual_topic", np.float32) if "usual_topic" in archive.arrays else None
    require(
        topic is None or (kernel.vectors and topic.shape == kernel.vectors.matrix.shape[1:]),
        "a bad topic",
    )
    views = Views(kernel, representation, enriched, encoding, header["tree_share"], topic)
    require(
        0 <= views.tree_share <= 1 and (encoding or topic is not None or views.tree_share == 1),
        "its weights are wrong",
    )

    examples = stored_parts.restore_examples(archive.part("examples"))
    machines = stored_parts.restore_machines(archive.part("machines"), len(examples))
    inventory, prototypes = Inventory(header["candidates"]), None
    if enriched:
        trees = stored_parts.restore_trees(archive.part("prototypes"))
        means = stored_parts.restore_machines(archive.part("prototype_machines"), len(trees))
        require(set(means) == set(inventory.of_unseen_verbs()), "it lacks some classes' prototypes")
        prototypes = SupportSet(views.argument_kernel(), trees, means)
    calibration, sentences = Calibration(**header["calibration"]), archive.strings("sentences")
    wanted = {VERB, *(part.view for part in views.parts())}
    require(all(each.keys() == wanted for each in examples[:1]), "it lacks some views")
    require(all(n >= 0 for each in inventory.counts.values() for n in each.values()), "a bad count")
    require(calibration.is_sound(), "a bad calibration")
    require(isinstance(header["label_key"], str), "its label key is not text")
    require(len(sentences) == len(examples), "it lacks support sentences")
    require(set(inventory.contested()) == set(machines), "it lacks some classes' SVMs")
    support = SupportSet(views.kernel(), examples, machines)
    return Fitted(
        views,
        inventory,
        support,
        sentences,
        prototypes,
        calibration,
        units,
        header["label_key"],
        bool(header.get("needs_lemmas")),
    )
