"""Downloading the English model's sources, and unpacking the files that are used."""

from __future__ import annotations

import errno
import os
import shutil
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import urlsplit

import pooch

from verbkern import progress
from verbkern.english.sources import PARSER, Source, local_copy
from verbkern.errors import VerbkernError
from verbkern.lexicons.locations import Place

_TIMEOUT_SECONDS = 60
# No source is near this size, packed or unpacked, so a larger one is not what was pinned.
_MOST_BYTES = 2 * 10**9


class _Bar:
    """Passes pooch's progress on. pooch calls the methods of a tqdm bar."""

    total = 0

    def __init__(self, advance: progress.Advance) -> None:
        self._advance, self._done = advance, 0

    def update(self, size: int) -> None:
        self._done += size
        if self._done > _MOST_BYTES:
            raise VerbkernError("it is far larger than it should be")
        self._advance(size)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        pass


def fetch(source: Source, folder: Path) -> Place:
    """Return a checked copy of a source, and download it into `folder` if there is none."""
    if (copy := local_copy(source, folder)) and source.digest_of(copy) == source.digest:
        return copy
    url, partial = _address(source), folder / f".{source.name}.partial"
    try:
        with ExitStack() as stack:
            shutil.rmtree(partial, ignore_errors=True)  # An earlier run may have been killed.
            stack.callback(shutil.rmtree, partial, ignore_errors=True)
            (unpacked := partial / "files").mkdir(parents=True)
            task = progress.task(f"Downloading {source.name}", source.megabytes * 1e6)
            bar = _Bar(stack.enter_context(task))
            downloader = pooch.HTTPDownloader(bar, 2**16, timeout=_TIMEOUT_SECONDS)
            downloader(url, str(partial / "archive.zip"), None)
            _unpack(source, partial / "archive.zip", unpacked)
            if source.digest_of(unpacked) != source.digest:
                raise VerbkernError("its files do not have the digest of the pinned version")
            shutil.rmtree(folder / source.name, ignore_errors=True)
            return unpacked.rename(folder / source.name)
    except (VerbkernError, OSError, zipfile.BadZipFile, zlib.error) as error:
        raise VerbkernError(_failure(source, url, folder, error)) from None


def _address(source: Source) -> str:
    """Return a source's URL, on the mirror that `VERBKERN_MIRROR` names if it is set."""
    mirror = os.environ.get("VERBKERN_MIRROR")
    return mirror.rstrip("/") + urlsplit(source.url).path if mirror else source.url


def _unpack(source: Source, archive: Path, folder: Path) -> None:
    """Write the files that are used, without the archive's top folder."""
    with zipfile.ZipFile(archive) as zipped:
        wanted = {}
        for member in zipped.infolist():
            # Windows' reading of a path is the wider one: it knows drives and both slashes.
            if (path := PureWindowsPath(member.filename)).anchor or ".." in path.parts:
                raise VerbkernError(f"its entry {member.filename[:80]!r} points outside its folder")
            inner = PurePosixPath(*path.parts[1:])
            if source.uses(str(inner)) and not member.is_dir() and ":" not in str(inner):
                wanted[folder / inner] = member
        if sum(member.file_size for member in wanted.values()) > _MOST_BYTES:
            raise VerbkernError("it is far larger than it should be")
        for file, member in progress.track(wanted.items(), f"Unpacking {source.name}", len(wanted)):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(zipped.read(member))


def _failure(source: Source, url: str, folder: Path, error: Exception) -> str:
    """Name the source that failed, the cause and the remedy."""
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        move = "" if source is PARSER else ", or set VERBKERN_CACHE to another disk,"
        return f"{source.name}: the disk of {folder} is full; free 2 GB{move} and run this again"
    if isinstance(error, zipfile.BadZipFile | zlib.error):
        cause = "what came is not a whole zip archive"
    elif (response := getattr(error, "response", None)) is not None:
        cause = f"the server answered {response.status_code} {response.reason}"
    elif type(error).__module__.startswith("requests"):
        cause = f"the connection failed or was cut ({type(error).__name__})"
    else:
        cause = str(error)
    instead = (
        f"run `python -m spacy download {source.name}`"
        if source is PARSER
        else "fetch the sources yourself and give --data DIR, or leave this one out with --sources"
    )
    return (
        f"{source.name} could not be downloaded from {url}: {cause}. "
        f"Run this again, which keeps what is finished, or {instead}"
    )
