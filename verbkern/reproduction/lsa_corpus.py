"""English text for LSA, gathered from NLTK's data folder."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verbkern.errors import VerbkernError
from verbkern.lexicons.framenet import FrameNet
from verbkern.lexicons.locations import Place, files_in, locate

# Each package, and its folder of English text.
PACKAGES = {
    "abc": "",
    "brown": "",
    "europarl_raw": "english",
    "gutenberg": "",
    "inaugural": "",
    "movie_reviews": "",
    "reuters": "",
    "state_union": "",
    "webtext": "",
}
_NOT_TEXT = re.compile(r"README.*|CONTENTS|cats\.txt|stopwords")
_BROWN_TAG = re.compile(r"/[^/\s]+(?=\s|$)")


def text_folders() -> dict[str, Place]:
    folders, missing = {}, []
    for package, part in PACKAGES.items():
        try:
            folders[package] = locate(None, package) / part
        except VerbkernError:
            missing.append(package)
    if missing:
        raise VerbkernError(
            "LSA needs text: give --text or --vectors, "
            f"or run: pip install nltk && python -m nltk.downloader {' '.join(missing)}"
        )
    return folders


def corpus_texts(framenet: FrameNet | None) -> Iterator[str]:
    """Yield documents, and FrameNet's exemplars that no verb experiment tests on."""
    for package, folder in text_folders().items():
        for file in files_in(folder, recursive=True):
            if not _NOT_TEXT.fullmatch(file.name):
                # A few of these files are not UTF-8, and LSA can spare their accented words.
                text = file.read_text(encoding="utf-8", errors="replace")
                yield (_BROWN_TAG.sub("", text) if package == "brown" else text) + "\n\n"
    if framenet:
        others = {unit.pos for frame in framenet.frames.values() for unit in frame.units.values()}
        verbs = [*framenet.exemplars({"v"}), *framenet.full_text({"v"})]
        seen = {sentence.text.strip() for sentence in verbs if sentence.annotations}
        for sentence in framenet.exemplars(others - {"v"}):
            if (text := sentence.text.strip()) not in seen:
                seen.add(text)
                yield text + "\n\n"
