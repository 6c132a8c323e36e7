"""The formats that verbkern writes, and the file suffixes that may name each."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import NamedTuple

from verbkern.errors import file_error


class Format(NamedTuple):
    """An output format. Its first suffix is the usual one."""

    name: str
    suffixes: tuple[str, ...]

    def check(self, path: str | PathLike[str]) -> None:
        """Refuse a file name that promises another format. Any unknown suffix is allowed."""
        suffix = format_suffix(path)
        if suffix in _WELL_KNOWN and suffix not in self.suffixes:
            cause = f"this writes {self.name}, which {suffix} does not name"
            raise file_error(path, None, f"{cause}; end the name in {self.suffixes[0]}")


NPY = Format("a NumPy array", (".npy", ".bin"))
MODEL = Format("a verbkern model", (".vk", ".zip", ".bin"))
CONLLU = Format("CoNLL-U", (".conllu", ".conll", ".conllup", ".txt"))
TEXT = Format("plain text", (".txt",))
JSON = Format("JSON", (".json", ".txt"))
JSON_LINES = Format("JSON Lines", (".jsonl", ".ndjson", ".txt"))
HTML = Format("HTML", (".html", ".htm"))
TABLE = Format("a table of text", (".tsv", ".csv", ".txt"))
CSV = Format("CSV", (".csv", ".txt"))
TSV = Format("TSV", (".tsv", ".txt"))
PARQUET = Format("Parquet", (".parquet",))
WORD_VECTORS = Format("word vectors as text", (".txt", ".vec"))
KELP = Format("a KeLP data file", (".klp", ".txt"))
SVM_LIGHT = Format("an SVM-Light-TK data file", (".txt", ".svm"))
LIBSVM = Format("LIBSVM's text format", (".txt", ".libsvm", ".svm"))

_OURS = NPY, MODEL, CONLLU, JSON, JSON_LINES, HTML, TABLE, WORD_VECTORS, KELP, LIBSVM
_WELL_KNOWN = {suffix for each in _OURS for suffix in each.suffixes} | {
    *(".xlsx", ".xls", ".ods", ".parquet", ".feather", ".arrow", ".sqlite", ".db"),
    *(".npz", ".mat", ".mtx", ".h5", ".hdf5", ".rds", ".pkl", ".pickle", ".joblib"),
    *(".pt", ".onnx", ".safetensors", ".spacy", ".kv", ".xml", ".yaml", ".yml"),
    *(".pdf", ".doc", ".docx", ".png", ".svg", ".jpg", ".bz2", ".xz", ".zst", ".7z", ".tar"),
}


def format_suffix(path: str | PathLike[str]) -> str:
    """Return the suffix that names a file's format: `.csv` for `table.CSV.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix
