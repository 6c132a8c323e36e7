"""The published sources of the English model: what they are, and finding them on this computer."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from verbkern.defaults import DEFAULT_PARSER
from verbkern.errors import VerbkernError, file_error, nearest
from verbkern.lexicons.locations import Place, locate, nltk_folders

_NLTK = (
    "https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28"
    "/packages/corpora/"
)


class Source(NamedTuple):
    """A zip archive at a pinned version, of which the model uses some files."""

    name: str
    gives: str
    terms: str
    megabytes: int  # of the download, roughly
    url: str
    files: tuple[str, ...]  # patterns for the paths below the archive's top folder
    digest: str  # of those files, since GitHub does not promise the same bytes for an archive
    needs: tuple[str, ...] = ()  # the other sources without which it is of no use

    @property
    def is_from_nltk(self) -> bool:
        return self.url.startswith(_NLTK)

    def uses(self, path: str) -> bool:
        return any(fnmatchcase(path, pattern) for pattern in self.files)

    def digest_of(self, folder: Place) -> str:
        """Return the SHA-256 of the names and contents of the files that are used."""
        digest = hashlib.sha256()
        for path, file in sorted(_files_under(folder), key=lambda each: each[0]):
            if self.uses(path):
                digest.update(path.encode() + hashlib.sha256(file.read_bytes()).digest())
        return digest.hexdigest()


def _files_under(folder: Place, above: str = "") -> Iterator[tuple[str, Place]]:
    for entry in folder.iterdir():
        if not entry.is_dir():
            yield above + entry.name, entry
        elif not entry.name.startswith("."):
            yield from _files_under(entry, f"{above}{entry.name}/")


def _github(repository: str, commit: str) -> str:
    return f"https://github.com/{repository}/archive/{commit}.zip"


FRAMENET = Source(
    "framenet_v17",
    "FrameNet 1.7: frames and their elements",
    "CC BY 3.0",
    99,
    f"{_NLTK}framenet_v17.zip",
    ("README.txt", "frame/*.xml", "fulltext/*.xml", "lu/*.xml"),
    "420733f772682d54610c9c437fd8a6f08bd51a3f5bee64094639d1ba5a9ae993",
)
SEMCOR = Source(
    "semcor",
    "verbs labelled with WordNet's senses",
    "Princeton's licence",
    4,
    f"{_NLTK}semcor.zip",
    ("brown*/tagfiles/*.xml",),
    "60791806cf825eb9251567f29146e8a7b55db8a5305cfb1ccc4d800d7966b6ef",
)
WORDNET = Source(
    "wordnet",
    "WordNet 3.0: synonyms and examples",
    "Princeton's licence",
    11,
    f"{_NLTK}wordnet.zip",
    ("data.verb",),
    "59882ee8d0b9814c2e34546a33c52db71d829e68f2dda656b66e52ddc033d47d",
)
OLDER_VERBNET = Source(
    "verbnet3",
    "VerbNet 3.3, in place of 3.4",
    "University of Colorado's licence",
    1,
    f"{_NLTK}verbnet3.zip",
    ("*.xml",),
    "5bd0ffe4949ea11ef94c1c3fa07ed3e430ca7469a57b273b20286512eb3f16c5",
)
VERBNET = Source(
    "verbnet",
    "VerbNet 3.4: classes and their semantics",
    "University of Colorado's licence",
    2,
    _github("cu-clear/verbnet", "ae8e9cfdc2c0d3414b748763612f1a0a34194cc1"),
    ("verbnet3.4/*.xml",),
    "36fd73360d093721fd8a0a0d847b2870ba1e0d4539c054a92a50a37f685386d8",
)
PROPBANK = Source(
    "propbank-frames",
    "PropBank 3.4: rolesets and examples",
    "CC BY-SA 4.0",
    8,
    _github("propbank/propbank-frames", "4087fa9ab5c40907c34ff91a56acc2cab1670145"),
    ("frames/*.xml",),
    "1fab28dff126d7c0737a5a7ed29ef9466b066679642dd4e00cb295da465fa64d",
)
EWT_ROLES = Source(
    "propbank-release",
    "rolesets and roles on web text",
    "CC BY-SA 4.0",
    70,
    _github("propbank/propbank-release", "4abade0b53ce4a181e1d98b3518101c1a44d395a"),
    ("data/google/ewt/*.gold_skel", "docs/evaluation/ewt.*.txt"),
    "768e875ce6715d723184473be2009b3ec96a0c76bd0d98f2893c4cbdf548a9ae",
    ("UD_English-EWT", "propbank-frames"),
)
EWT = Source(
    "UD_English-EWT",
    "the words of that text",
    "CC BY-SA 4.0",
    8,
    _github("UniversalDependencies/UD_English-EWT", "15d613d8447b3478787d4c278730a1e48a945efb"),
    ("not-to-release/sources/*.conllu",),
    "3b790aa715f2e37a26c48094071470ac78103d104eaf06c16089294b9816f3d6",
    ("propbank-release",),
)
EWT_CLASSES = Source(
    "vn-annotation",
    "classes on that text",
    "none stated",
    3,
    _github("cu-clear/vn-annotation", "1ce724484059e5bbfd637e1e6b1a44465f9ac321"),
    ("ewt/*.ann", "google/*.ann"),
    "930fd92e5f5f16fdcee4ae4198854b61c6ab3445d525a8c1e89d072084f9cc50",
    ("propbank-release",),
)
SEMLINK = Source(
    "semlink",
    "SemLink 2: links between the lexicons",
    "none stated",
    10,
    _github("cu-clear/semlink", "2636bf5a4ae9c93b669a1184a8aaae9ca21552d3"),
    ("instances/pb-vn2.json", "instances/vn-fn2.json", "other_resources/VN-FNRoleMapping.txt"),
    "cb185829e0a02184743272ba991fcf5c1e87277c6f042b25931dc1cb85ffb1dd",
)
PARSER = Source(
    DEFAULT_PARSER,
    "spaCy's English parser",
    "MIT",
    34,
    "https://github.com/explosion/spacy-models/releases/download/"
    f"{DEFAULT_PARSER}-3.8.0/{DEFAULT_PARSER}-3.8.0-py3-none-any.whl",
    (f"{DEFAULT_PARSER}-3.8.0/*",),
    "d351e1766d09800413fcd0af8b9883be611ee4589c8cb4b5af6f0e78a16f19f7",
)
SOURCES = (
    *(FRAMENET, SEMCOR, WORDNET, OLDER_VERBNET, VERBNET),
    *(PROPBANK, EWT_ROLES, EWT, EWT_CLASSES, SEMLINK),
)
# Where each source that was chosen lies, by its name.
Places = Mapping[str, Place]


def chosen_sources(names: Iterable[str] | None) -> list[Source]:
    """Return the named sources, or by default all that are of use. `nltk` names NLTK's four."""
    known = {each.name.lower(): [each] for each in SOURCES}
    known |= {"framenet": [FRAMENET], "nltk": [each for each in SOURCES if each.is_from_nltk]}
    wanted = set(SOURCES) if names is None else set()
    for name in filter(None, map(str.strip, names or ())):
        if name.lower() not in known:
            listed = ", ".join(each.name for each in SOURCES)
            hint = nearest(name, known, 0.6) or f"; the sources are {listed}"
            raise VerbkernError(f"there is no source {name!r}{hint}")
        wanted.update(known[name.lower()])
    if VERBNET in wanted:
        wanted.discard(OLDER_VERBNET)
    sources = [each for each in SOURCES if each in wanted]
    for source in sources:
        if lacking := [n for n in source.needs if n not in {each.name for each in sources}]:
            raise VerbkernError(f"the source {source.name} needs {' and '.join(lacking)} too")
    if wanted.isdisjoint((FRAMENET, PROPBANK)):
        raise VerbkernError(f"roles are learned from {FRAMENET.name} or {PROPBANK.name}; name one")
    return sources


def local_copy(source: Source, folder: Path | None) -> Place | None:
    """Find a source in a folder of sources or, if it is NLTK's, in NLTK's data folder."""
    places = [folder / source.name] if folder else []
    if source.is_from_nltk:
        corpora = [*([folder] if folder else []), *(each / "corpora" for each in nltk_folders())]
        places = [each / f"{source.name}{suffix}" for each in corpora for suffix in ("", ".zip")]
    return next((locate(place) for place in places if place.exists()), None)


def found_in(folder: Path, sources: Sequence[Source]) -> Places:
    """Find sources that the user already has."""
    if not folder.is_dir():
        raise file_error(folder, None, "there is no such folder of sources")
    found = {each.name: place for each in sources if (place := local_copy(each, folder))}
    if missing := [each for each in sources if each.name not in found]:
        listed = "; ".join(f"{each.name} from {each.url}" for each in missing)
        remedy = "Unpack each into a folder of its name, or name only the others with --sources"
        raise file_error(folder, None, f"it lacks {listed}. {remedy}")
    return found
