"""Which classes each verb can have."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from verbkern.errors import VerbkernError, file_error
from verbkern.formats.files import PathLike, peek_text
from verbkern.resources.framenet import FrameNet
from verbkern.resources.locations import locate
from verbkern.resources.verbnet import VerbNet
from verbkern.syntax.labels import normal_lemma

Lexicon = Mapping[str, Iterable[str]]

_HEADERS = {(verb, name) for verb in ("lemma", "verb") for name in ("class", "frame", "label")}
# A corpus may use a few stray classes. Another release's labels miss far more than this share.
_MOST_UNKNOWN_LABELS = 0.02


class PublishedLexicon(dict[str, list[str]]):
    """The verbs of a release of VerbNet or FrameNet, which knows all its classes."""

    release: str
    classes: Collection[str]

    def check_labels(self, labels: Iterable[str]) -> None:
        """Refuse labels of another release or lexicon: the same number can mean another class."""
        counts = Counter(labels)
        unknown = Counter({name: n for name, n in counts.items() if name not in self.classes})
        if unknown.total() > _MOST_UNKNOWN_LABELS * counts.total():
            examples = ", ".join(name for name, _ in unknown.most_common(3))
            raise VerbkernError(
                f"the lexicon is {self.release}, but {unknown.total() / counts.total():.0%} of the "
                f"labels are not its top-level classes ({examples}); "
                "give the lexicon and version that they use"
            )


def read_lexicon(path: PathLike, units: bool = False) -> dict[str, list[str]]:
    """Read a VerbNet or FrameNet folder, or a file of `lemma<TAB>class` lines.

    A verb of several words is listed under its first, and VerbNet's under their top-level class.
    With `units`, a folder gives lexical units of every part of speech, such as `give_up.v`.
    """
    if Path(path).is_dir() or Path(path).suffix == ".zip":
        return lexicon_of(published(path), units)
    if not (lexicon := _grouped(_table_pairs(path))):
        raise file_error(path, None, "the lexicon lists no verb")
    return lexicon


def published(path: PathLike) -> FrameNet | VerbNet:
    return FrameNet(path) if FrameNet.is_in(locate(path)) else VerbNet(path)


def roles_of(resource: FrameNet | VerbNet) -> dict[str, list[str]]:
    """Return each frame's elements, or each top-level class's thematic roles."""
    if isinstance(resource, FrameNet):
        return {name: list(frame.elements) for name, frame in resource.frames.items()}
    classes = resource.classes.items()
    return {number: [r for sub in each.family() for r in sub.roles] for number, each in classes}


def lexicon_of(resource: FrameNet | VerbNet, units: bool = False) -> PublishedLexicon:
    if isinstance(resource, FrameNet) and units:
        verbs = {
            name: [unit.key for unit in frame.units.values()]
            for name, frame in resource.frames.items()
        }
    elif isinstance(resource, FrameNet):
        verbs = {
            name: [unit.lemma for unit in frame.verbs] for name, frame in resource.frames.items()
        }
    else:
        classes = resource.classes.items()
        verbs = {
            number: [verb.words[0] + ".v" * units for verb in each.all_members()]
            for number, each in classes
        }
    lexicon = PublishedLexicon(_grouped((verb, name) for name in verbs for verb in verbs[name]))
    lexicon.release, lexicon.classes = str(resource), frozenset(verbs)
    return lexicon


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    classes: dict[str, set[str]] = {}
    for lemma, name in pairs:
        classes.setdefault(normal_lemma(lemma), set()).add(name)
    return {lemma: sorted(names) for lemma, names in classes.items()}


def _table_pairs(path: PathLike) -> Iterator[tuple[str, str]]:
    with peek_text(path) as (_, lines):
        texts = [line.strip() for line in lines]
    separator = "\t" if any("\t" in text for text in texts) else None  # typed with spaces
    for number, text in enumerate(texts, 1):
        if not text or text.startswith("#"):
            continue
        fields = list(filter(None, map(_unquoted, text.split(separator))))
        if len(fields) != 2:
            cause = f"expected a lemma, a tab and a class, but found {text[:60]!r}"
            raise file_error(path, number, cause)
        if (fields[0].lower(), fields[1].lower()) not in _HEADERS:
            yield fields[0], fields[1]


def _unquoted(field: str) -> str:
    """Undo a spreadsheet's quoting."""
    field = field.strip()
    quoted = len(field) > 1 and field[0] == field[-1] == '"'
    return field[1:-1].replace('""', '"').strip() if quoted else field
