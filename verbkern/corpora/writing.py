"""What the importers share: their report, and writing labelled sentences."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple

from verbkern.errors import VerbkernError
from verbkern.formats import suffixes
from verbkern.formats.conllu import ConlluSentence, format_sentence, with_comments
from verbkern.formats.files import PathLike, write_text
from verbkern.syntax.sentence import Sentence, with_lemmas


class Target(NamedTuple):
    """A token to label: its index, the lemma to give it, and the items to set in its MISC."""

    token: int
    lemma: str
    marks: Mapping[str, str | None]


class LabelledSentence(NamedTuple):
    sentence: Sentence
    targets: Sequence[Target]
    comments: Mapping[str, str]


@dataclass
class ImportReport:
    """What an import kept and what it left out; print it for a summary.

    Parameters
    ----------
    source : str
        A description of the corpus that was read.
    key : str
        The MISC key of the main label, such as ``"Frame"``.
    labels : Counter of str, optional
        The number of instances that were written with each value of that label.
    left_out : Counter of str, optional
        The number of instances that were left out for each reason.
    notes : Counter of str, optional
        Other counts, such as that of the arguments which point at no word.
    """

    source: str
    key: str
    labels: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)

    @property
    def instances(self) -> int:
        """The number of instances that were written."""
        return self.labels.total()

    def __str__(self) -> str:
        kept = f"{self.instances:,} instances of {len(self.labels):,} classes, as {self.key}="
        lines = [f"{self.source}: {kept}"]
        lines += [f"  left out {n:,}: {reason}" for reason, n in self.left_out.most_common() if n]
        return "\n".join(lines + [f"  {n:,} {note}" for note, n in self.notes.most_common() if n])


def write_labelled(
    items: Iterable[LabelledSentence], output: PathLike, report: ImportReport
) -> None:
    """Write the sentences as CoNLL-U, and count their labels in `report`."""
    suffixes.CONLLU.check(output)
    used_ids: set[str] = set()
    with write_text(output) as out:
        for number, item in enumerate(items, 1):
            out.writelines(_blocks(item, str(number), used_ids))
            report.labels.update(str(target.marks[report.key]) for target in item.targets)
        if not report.instances:
            reasons = "; ".join(f"{n:,}: {reason}" for reason, n in report.left_out.items() if n)
            raise VerbkernError(f"{report.source} gave no instance. {reasons}".strip())


def _unused_id(name: str, used_ids: set[str]) -> str:
    """Return a `sent_id` that is not yet used, as CoNLL-U requires. A repeat becomes `name-2`."""
    names = chain([name], (f"{name}-{copy}" for copy in count(2)))
    used_ids.add(found := next(each for each in names if each not in used_ids))
    return found


def _blocks(item: LabelledSentence, default_id: str, used_ids: set[str]) -> Iterator[str]:
    """Yield a sentence as CoNLL-U, in several copies if a token is a target several times.

    A token's MISC can hold only one value of a key, so each further annotation needs its own copy.
    """
    layers: list[dict[int, Target]] = [{}]
    for target in item.targets:
        if all(target.token in layer for layer in layers):
            layers.append({})
        next(layer for layer in layers if target.token not in layer)[target.token] = target
    for layer in layers:
        sentence = with_lemmas(item.sentence, {token: each.lemma for token, each in layer.items()})
        marks = {token: each.marks for token, each in layer.items()}
        sent_id = _unused_id(item.comments.get("sent_id", default_id), used_ids)
        comments = {"sent_id": sent_id} | {k: v for k, v in item.comments.items() if k != "sent_id"}
        if isinstance(sentence, ConlluSentence):
            sentence = with_comments(sentence, comments)
        yield format_sentence(sentence, marks, **comments)
