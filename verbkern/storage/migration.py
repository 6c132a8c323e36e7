"""Bring the contents of an older model file up to the present format.

Format 1 left part of a model's definition to constants in the code. They are frozen here, so
that such a model answers as it always did, whatever today's defaults are.
"""

from __future__ import annotations

from typing import Any

from verbkern.storage.archive import Archive, Count, Scalar, Share, require
from verbkern.storage.parts import table_names

# Each field of the calibration: its name in format 1, and its present name.
_CALIBRATION_NAMES = {
    "sharpness": "inverse_temperature",
    "reach": "candidate_recall",
    "sole_reach": "only_candidate_accuracy",
    "unknown_reach": "unknown_verb_accuracy",
    "slope": "slope",
    "shift": "shift",
}
_UNSEEN = {"context_weight": 21.0, "members_weight": 7.0, "prior_count": 5, "nearest_members": 3}
_ROLE_SCALES = {"subtree": 5.0, "head_word": 2.0, "predicate": 1.0, "in_context": 0.5}
_ROLE_THRESHOLDS = {"candidate": 0.1, "role": 0.3, "repeated_role": 0.5}


def upgraded(archive: Archive) -> Archive:
    """Return a file's contents in the present format."""
    require(version := archive.value("version", Count), "it has no format version")
    if version > 1:
        return archive
    kind = archive.value("kind", str)
    if kind == "verb-classifier":
        return _verb_classifier(archive)
    return _role_labeller(archive) if kind == "role-labeller" else _tree_model(archive)


def _tree_kernel(part: Archive, table: int = 0) -> dict[str, Any]:
    """Describe a format 1 tree kernel, whose word vectors, if any, become table number `table`."""
    vectors = table if "words" in part.header else None
    return {
        "type": "tree",
        "settings": part.value("settings", dict[str, Scalar]),
        "vectors": vectors,
    }


def _kernels(kernels: dict[str, Any], tables: list[Archive]) -> Archive:
    """Assemble what `store_kernels` would write, from descriptions and format 1's vector tables."""
    tables = [table for table in tables if "words" in table.header]
    arrays = {
        new: table.arrays[old]
        for number, table in enumerate(tables)
        for old, new in zip(table_names(0), table_names(number), strict=True)
        if old in table.arrays
    }
    return Archive({"kernels": kernels, "words": [t.header["words"] for t in tables]}, arrays)


def _tree_model(archive: Archive) -> Archive:
    """Upgrade a `TreeClassifier` or `TreeRegressor`, in which only the kernel's layout differs."""
    old, tables = archive.part("kernel"), list[Archive]()

    def converted(shape: Archive) -> dict[str, Any]:
        if (kind := shape.value("type", str)) == "tree":
            number = sum("words" in table.header for table in tables)
            tables.append(old.part(shape.value("part", str)))
            return _tree_kernel(tables[-1], number)
        if kind == "vector":
            return shape.header
        parts = shape.value("parts", list[tuple[str | None, dict[str, Any], float]])
        inner = [(view, converted(Archive(each, {})), weight) for view, each, weight in parts]
        return {"type": kind, "settings": {}, "parts": inner}

    kernel = converted(old.part("shape"))
    return archive.with_parts({"kernel": _kernels({"fitted": kernel}, tables)})


def _verb_classifier(archive: Archive) -> Archive:
    """Upgrade a `VerbClassifier`. Format 1 stored one tree kernel, and implied the whole sum."""
    tree, settings = _tree_kernel(archive.part("kernel")), archive.part("settings")
    kind, encoder = tree["settings"].get("kind"), archive.value("encoder", Any)
    enriched = kind == "sptk" and not settings.value("paper", Scalar)

    def changed(**values: Any) -> dict[str, Any]:
        return tree | {"settings": tree["settings"] | values}

    trees = {"tree": tree}
    if enriched:
        trees |= {"arguments": changed(leaf_weight=3.0), "window": changed(leaf_weight=8.0)}
    if encoder and kind not in ("sk", "bow"):
        trees["contextual"] = changed(kind="sptk") | {"type": "contextual", "vectors": None}
    share = archive.value("tree_share", Share)
    vector = {"kind": "linear", "gamma": 1.0, "degree": 2, "coef0": 1.0, "normalize": True}
    vector |= {"kind": "rbf", "gamma": 0.5} if encoder else {}
    parts = [(view, kernel, share / len(trees)) for view, kernel in trees.items()]
    parts += [("target" if encoder else "topic", {"type": "vector", "settings": vector}, 1 - share)]
    whole = {"type": "sum", "settings": {}, "parts": [part for part in parts if part[2] > 0]}
    if enriched:
        same_verb = {"type": "equality", "settings": {"otherwise": 0.8 if encoder else 0.5}}
        factors = [(None, whole, 1.0), ("verb", same_verb, 1.0)]
        whole = {"type": "product", "settings": {}, "parts": factors}
    kernels = {"given": tree, "vectors": None, "tree": tree, "whole": whole}

    lean, calibration = settings.value("lean", Scalar), archive.part("calibration")
    header = {
        "settings": settings.header | {"keep_sentences": True},
        "lexicon": _lexicon(archive),
        "units": bool(settings.value("units", Scalar)),
        "needs_lemmas": bool(archive.header.get("needs_lemmas")),
        "relations": None,
        "label_codes": None,
        "representation": {
            "tree": "words" if kind in ("sk", "bow") else settings.value("tree", str),
            "prune": bool(settings.value("prune", Scalar)),
            "depth": settings.value("depth", int),
            "ancestors": settings.value("ancestors", int),
            "lean": enriched if lean is None else bool(lean),
        },
        "context": {"before": 4, "after": 5, "topic_decay": 0.9} if enriched else None,
        "unseen": _UNSEEN,
        "calibration": {
            new: calibration.value(old, float) for old, new in _CALIBRATION_NAMES.items()
        },
    }
    if not encoder:  # format 1 ignored `tree_share` without an encoder, and `fit` refuses it
        header["settings"] = settings.header | {"keep_sentences": True, "tree_share": None}
    kernels["prototypes"] = trees.get("arguments")
    kernel_part = _kernels(kernels, [archive.part("kernel")])
    return Archive(archive.header | header, archive.arrays).with_parts({"kernel": kernel_part})


def _lexicon(archive: Archive) -> dict[str, list[str]] | None:
    """Recover the lexicon's classes for each verb, as far as format 1 allows.

    That format merged them with the classes of the training labels. Only a class with no training
    example of the verb surely came from the lexicon.
    """
    counts = archive.value("candidates", dict[str, dict[str, Count]])
    unlabelled = {
        verb: sorted(name for name, count in own.items() if not count and name != "none")
        for verb, own in counts.items()
    }
    return {verb: names for verb, names in unlabelled.items() if names} or None


def _role_labeller(archive: Archive) -> Archive:
    """Upgrade a `RoleLabeller`, and the verb classifier inside it if it has one."""
    header: dict[str, Any] = {"scales": _ROLE_SCALES, "thresholds": _ROLE_THRESHOLDS}
    header |= {"lexicon": None, "repeatable": []}
    header["settings"] = archive.part("settings").header | {"keep_sentences": True}
    if archive.value("thematic", Any) is not None:
        header["thematic"] = archive.part("thematic").header | {"verb_classes": {}}
    if "verbs" in archive.header:
        parts = {"verbs": _verb_classifier(archive.part("verbs"))}
        if verbs := parts["verbs"].header["lexicon"]:
            header["lexicon"] = {"verbs": verbs, "roles": {}}
    else:
        tree = _tree_kernel(old := archive.part("kernel"))
        parts = {"kernel": _kernels({"given": tree, "vectors": None, "tree": tree}, [old])}
    return Archive(archive.header | header, archive.arrays).with_parts(parts)
