"""What every kind of model stores: its parameters, its kernels, and trees or other examples."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from inspect import signature
from itertools import pairwise
from os import PathLike
from typing import Any, Literal

import msgspec
import numpy as np
from sklearn.base import BaseEstimator

from verbkern.errors import VerbkernError
from verbkern.kernels.base import Kernel
from verbkern.kernels.combined import Columns, KernelProduct, KernelSum
from verbkern.kernels.forest import ForestKernel
from verbkern.kernels.pairs import PairKernel
from verbkern.kernels.sequence import SequenceKernel
from verbkern.kernels.similarity import SimilarityMatrix
from verbkern.kernels.tree import ContextualKernel, ContextualTree, TreeKernel
from verbkern.kernels.vector import EqualityKernel, VectorKernel
from verbkern.storage.archive import Archive, Count, Scalar, require
from verbkern.syntax.adapters import as_tree
from verbkern.syntax.forest import Forest, PackedTrees, starts
from verbkern.syntax.labels import is_lexical
from verbkern.syntax.tree import Tree
from verbkern.vectors.contexts import WORD_WIDTH, Encoding
from verbkern.vectors.word_vectors import WordVectors

# A kernel class is storable once it is listed here, if its parameters are plain values.
KERNEL_TYPES: dict[str, type[Kernel]] = {
    "tree": TreeKernel,
    "contextual": ContextualKernel,
    "vector": VectorKernel,
    "equality": EqualityKernel,
    "sum": KernelSum,
    "product": KernelProduct,
    "sequence": SequenceKernel,
    "pair": PairKernel,
    "forest": ForestKernel,
}
# These parameters are not stored as settings. `n_jobs` is chosen when the model is loaded, and the
# others have fields of their own.
_NOT_SETTINGS = frozenset({"vectors", "similarity", "parts", "kernel", "n_jobs"})


class _StoredKernel(msgspec.Struct, omit_defaults=True):
    """A kernel as the header describes it. `type` is a key of `KERNEL_TYPES`."""

    type: str
    settings: dict[str, Scalar]
    vectors: Count | None = None  # which of the file's tables of word vectors it uses
    parts: list[tuple[str | None, _StoredKernel, float]] = []
    kernel: _StoredKernel | None = None  # the kernel on the members of a pair or a forest
    similarity: tuple[list[str], str] | None = None  # the labels, and the name of their matrix


def check_storable(item: object, classes: Collection[type]) -> None:
    """Refuse a subclass: a file holds no code, so it would be loaded as its base class."""
    if type(item) not in classes:
        name = type(item).__name__
        raise VerbkernError(f"a model file holds no code, so it cannot hold a {name}; use pickle")


def store_settings(params: Mapping[str, Any], apart: Collection[str]) -> dict[str, Any]:
    """Return an estimator's parameters for the header, except those that are stored `apart`."""
    kept = ((name, value) for name, value in params.items() if name not in apart)
    return {name: str(value) if isinstance(value, PathLike) else value for name, value in kept}


def restore_settings(
    archive: Archive, estimator: type[BaseEstimator], apart: Collection[str]
) -> dict[str, Any]:
    """Read what `store_settings` wrote, and check that it names the estimator's parameters."""
    settings = archive.value("settings", dict[str, Scalar])
    require(set(settings) == set(estimator().get_params(False)) - set(apart), "it has odd settings")
    return settings


def store_kernels(named: Mapping[str, Kernel | None]) -> Archive:
    """Store all the kernels of a model. Each table of word vectors is stored once."""
    tables: list[WordVectors] = []
    arrays: dict[str, np.ndarray] = {}

    def described(kernel: Kernel) -> _StoredKernel:
        check_storable(kernel, KERNEL_TYPES.values())
        name = next(name for name, kind in KERNEL_TYPES.items() if kind is type(kernel))
        stored = _StoredKernel(name, store_settings(kernel.get_params(False), _NOT_SETTINGS))
        if isinstance(kernel, KernelSum | KernelProduct):
            stored.parts = [
                (p.view, described(p.kernel), p.weight) for p in kernel._checked_parts()
            ]
        if isinstance(kernel, TreeKernel) and (vectors := kernel._used_vectors()) is not None:
            check_storable(vectors, [WordVectors])
            tables.extend([] if vectors in tables else [vectors])
            stored.vectors = tables.index(vectors)
        if isinstance(kernel, PairKernel | ForestKernel):
            stored.kernel = described(kernel._own_kernel())
        if isinstance(kernel, TreeKernel) and kernel.similarity is not None:
            if callable(kernel.similarity):
                cause = "a model file holds no code, so it cannot hold a similarity function"
                raise VerbkernError(f"{cause}; give the similarity as a matrix, or use pickle")
            labels, arrays[name := f"similarity{len(arrays)}"] = SimilarityMatrix.of(
                kernel.similarity
            )
            stored.similarity = labels, name
        return stored

    kernels = {name: kernel and described(kernel) for name, kernel in named.items()}
    header = {
        "kernels": msgspec.to_builtins(kernels, enc_hook=np.generic.item),
        "words": [table.words for table in tables],
    }
    for number, table in enumerate(tables):
        arrays |= dict(zip(table_names(number), (table.matrix, table.rows), strict=True))
    return Archive(header, arrays)


def without_vectors(model: Archive) -> Archive:
    """Drop the word vectors from a model's part `kernel`, as they are stored once for several."""
    dropped = {f"kernel/{name}" for name in table_names(0)}
    header = model.header | {"kernel": model.header["kernel"] | {"words": []}}
    return Archive(header, {k: array for k, array in model.arrays.items() if k not in dropped})


def table_names(number: int) -> tuple[str, str]:
    """Return the names of the two arrays of a table of word vectors."""
    return f"vectors{number or ''}", f"word_rows{number or ''}"


def restore_vectors(archive: Archive) -> list[WordVectors]:
    """Return the tables of word vectors that `store_kernels` wrote."""
    tables = [] if archive.vectors is None else [archive.vectors]
    for number, words in enumerate(archive.value("words", list[list[str]])):
        matrix_name, rows_name = table_names(number)
        matrix = archive.array(matrix_name, np.float32, ndim=2)
        matrix.flags.writeable = False  # so that WordVectors need not copy a large table
        tables.append(WordVectors(words, matrix, archive.array(rows_name, np.int64)))
    return tables


def restore_kernels(archive: Archive, names: Sequence[str], n_jobs: int) -> list[Any]:
    """Return the kernels that were stored under these names, each of which may be None."""
    tables = restore_vectors(archive)

    def built(stored: _StoredKernel) -> Kernel:
        require(stored.type in KERNEL_TYPES, f"it has a kernel of the type {stored.type!r}")
        require((stored.vectors or 0) < len(tables) or stored.vectors is None, "it lacks vectors")
        kind, params = KERNEL_TYPES[stored.type], stored.settings
        others = {
            "vectors": None if stored.vectors is None else tables[stored.vectors],
            "parts": [(view, built(inner), weight) for view, inner, weight in stored.parts],
            "kernel": stored.kernel and built(stored.kernel),
            "similarity": stored.similarity
            and (stored.similarity[0], archive.array(stored.similarity[1], np.float32, ndim=2)),
            "n_jobs": n_jobs,
        }
        taken = set(signature(kind).parameters)
        require(set(params) == taken - _NOT_SETTINGS, "a kernel has odd settings")
        kernel = kind(**params, **{name: others[name] for name in taken & _NOT_SETTINGS})
        kernel.check()
        return kernel

    kernels = archive.value("kernels", dict[str, _StoredKernel | None])
    require(set(kernels) == set(names), "it lacks some kernels")
    return [None if kernels[name] is None else built(kernels[name]) for name in names]


def store_fitted(kernel: Kernel, examples: Sequence[Any]) -> dict[str, Archive]:
    """Return the parts that hold a kernel and the examples that it compares others with."""
    rows = examples if kernel.views() else [{"tree": each} for each in examples]
    return {"kernel": store_kernels({"fitted": kernel}), "examples": store_examples(rows)}


def restore_fitted(archive: Archive, n_jobs: int) -> tuple[Kernel, list[Any]]:
    """Read what `store_fitted` wrote."""
    (kernel,) = restore_kernels(archive.part("kernel"), ["fitted"], n_jobs)
    require(kernel, "it lacks its kernel")
    rows = list(restore_examples(archive.part("examples")))
    return kernel, rows if kernel.views() else [each.get("tree") for each in rows]


def store_trees(trees: Sequence[Tree]) -> Archive:
    forest = Forest.from_trees(trees)
    arrays = {"label": forest.label, "arity": forest.arity, "tree_start": forest.tree_start}
    return Archive({"labels": forest.names}, arrays)


def restore_trees(archive: Archive) -> list[Tree]:
    return list(_restore_forest(archive))


def _restore_forest(archive: Archive) -> PackedTrees:
    forest = Forest(
        archive.value("labels", list[str]),
        archive.array("label", np.int32),
        archive.array("arity", np.int32),
        archive.array("tree_start", np.int64),
    )
    require(forest.is_well_formed(), "its trees are malformed")
    return forest.packed()


def store_examples(examples: Sequence[Mapping[str, Any]]) -> Archive:
    """Store what `Kernel.snapshot` returns, each view as a column of its own kind."""
    views = examples[0] if examples else ()
    return Archive({}, {}).with_parts(
        {view: _store_column([example[view] for example in examples]) for view in views}
    )


def _store_column(column: list[Any]) -> Archive:
    """Store one view of all examples. The first value that is not None decides the format."""
    first: Any = next((each for each in column if each is not None), {})
    if isinstance(first, str):
        return Archive({"kind": "names", "names": column}, {})
    if type(first) in (tuple, list):  # pairs, or forests
        members = _store_column([member for each in column for member in each or ()])
        start = starts(np.array([len(each or ()) for each in column]))
        return Archive({"kind": "members"}, {"start": start}).with_parts({"members": members})
    if isinstance(first, Mapping) and not all(isinstance(v, float) for v in first.values()):
        return Archive({"kind": "views"}, {}).with_parts({"views": store_examples(column)})
    if isinstance(first, Mapping):
        return Archive({"kind": "features", "features": [each or {} for each in column]}, {})
    if isinstance(first, np.ndarray):
        vectors = [np.zeros_like(first) if each is None else each for each in column]
        return Archive({"kind": "vectors"}, {"vectors": np.array(vectors)})
    if isinstance(first, ContextualTree):
        header, arrays, _ = store_trees([each.tree for each in column])
        words = np.concatenate([each.vectors for each in column], dtype=np.float16)
        return Archive(header | {"kind": "contextual trees"}, {**arrays, "vectors": words})
    header, arrays, _ = store_trees(list(map(as_tree, column)))
    return Archive(header | {"kind": "trees"}, arrays)


def restore_examples(archive: Archive) -> Columns:
    columns = {view: _restore_column(archive.part(view)) for view in archive.header}
    require(len(set(map(len, columns.values()))) < 2, "its views differ in length")
    return Columns(columns)


def _restore_column(part: Archive) -> Any:
    kinds = Literal["names", "features", "trees", "vectors", "contextual trees", "members", "views"]
    if (kind := part.value("kind", kinds)) == "views":
        return restore_examples(part.part("views"))
    if kind == "members":
        members, start = _restore_column(part.part("members")), part.array("start", np.int64)
        is_whole = start[:1].tolist() == [0] and start[-1] == len(members)
        require(is_whole and (np.diff(start) >= 0).all(), "its pairs or forests are cut short")
        return [[members[n] for n in range(*span)] for span in pairwise(start.tolist())]
    if kind == "names":
        return part.value("names", list[str])
    if kind == "features":
        return part.value("features", list[dict[str, float]])
    if kind == "trees":
        return _restore_forest(part)
    vectors = part.array("vectors", np.float16, np.float32, np.float64, ndim=2)
    if kind == "vectors":
        return vectors
    trees = restore_trees(part)
    ends = np.cumsum([0, *(sum(map(is_lexical, tree.labels)) for tree in trees)])
    require(vectors.shape == (ends[-1], WORD_WIDTH), "some words lack their vectors")
    return list(map(ContextualTree, trees, np.split(vectors, ends[1:-1])))


def store_encoding(encoding: Encoding | None) -> Archive:
    """Store an encoder's name, fingerprint and scaling, but not its weights."""
    if encoding is None:
        return Archive({"encoder": None}, {})
    header = {"encoder": {"name": encoding.name, "fingerprint": encoding.fingerprint}}
    return Archive(header, {"centre": encoding.centre, "spread": encoding.spread})


def restore_encoding(archive: Archive) -> Encoding | None:
    if not (named := archive.value("encoder", dict[str, str] | None)):
        return None
    centre, spread = (archive.array(name, np.float32) for name in ("centre", "spread"))
    require(centre.shape == spread.shape and (spread > 0).all(), "its encoder's scales are wrong")
    require(named.keys() == {"name", "fingerprint"}, "it does not name its encoder")
    return Encoding(named["name"], named["fingerprint"], centre, spread)
