"""Finding the published resources on this computer, and reading their files."""

from __future__ import annotations

import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from verbkern.errors import VerbkernError, file_error
from verbkern.formats.files import PathLike

# NLTK leaves some packages zipped, and zipfile.Path reads those in place.
Place = Path | zipfile.Path


def nltk_folders() -> list[Path]:
    """Return the folders that NLTK searches, in its order."""
    given = filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))
    bases = [Path.home(), *(Path(sys.prefix, part) for part in ("", "share", "lib"))]
    if os.name == "nt":
        bases += [Path(os.environ.get("APPDATA", "C:/")), *map(Path, ("C:/", "D:/", "E:/"))]
    else:
        bases += map(Path, ("/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"))
    return [
        *(Path(folder).expanduser() for folder in given),
        *(base / "nltk_data" for base in bases),
    ]


def locate(path: PathLike | Place | None, *packages: str) -> Place:
    """Return the resource at `path` or, with no path, the first of NLTK's `packages` found."""
    if path is None:
        for package in packages:
            for folder in nltk_folders():
                for place in (folder / "corpora" / package, folder / "corpora" / f"{package}.zip"):
                    if place.exists():
                        return locate(place)
        raise VerbkernError(
            f"{packages[0]} is not in NLTK's data folder; give its path, "
            f"or run: pip install nltk && python -m nltk.downloader {packages[0]}"
        )
    if isinstance(path, zipfile.Path):
        return path
    if not Path(path).exists():
        raise file_error(path, None, "No such file or directory")
    if Path(path).suffix == ".zip" and zipfile.is_zipfile(path):
        inside = list(zipfile.Path(path).iterdir())
        return inside[0] if len(inside) == 1 and inside[0].is_dir() else zipfile.Path(path)
    return Path(path)


def files_in(place: Place, *suffixes: str, recursive: bool = False) -> Iterator[Place]:
    """Yield the files with these suffixes, or with any, in order of name."""
    entries: list[Place] = list(place.iterdir()) if place.is_dir() else []
    for entry in sorted(entries, key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from files_in(entry, *suffixes, recursive=True) if recursive else ()
        elif entry.name.lower().endswith(suffixes or ""):
            yield entry


def text_of(file: Place) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise file_error(str(file), None, "not UTF-8 text; save it as UTF-8") from None


@contextmanager
def read_xml(file: Place) -> Iterator[ElementTree.Element]:
    """Yield the root element of an XML file.

    A `KeyError` or `ValueError` in the `with` block is reported as an error in the file, so callers
    can read attributes without checking each one.
    """
    text = text_of(file)
    # ElementTree fetches nothing, but it does expand the entities that a file declares.
    if (place := text.find("<!ENTITY")) >= 0:
        line = text.count("\n", 0, place) + 1
        raise file_error(
            str(file), line, "it declares an XML entity, which verbkern does not expand"
        )
    try:
        yield ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise file_error(str(file), None, f"malformed XML: {error}") from None
    except VerbkernError:
        raise
    except KeyError as error:
        raise file_error(str(file), None, f"an element lacks the attribute {error}") from None
    except (ValueError, RecursionError) as error:
        raise file_error(str(file), None, f"malformed content: {error}") from None
