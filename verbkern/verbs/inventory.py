"""Each verb's candidate classes, from the lexicon and the training data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from verbkern.errors import VerbkernError, nearest
from verbkern.lexicons.lexicon import Lexicon
from verbkern.syntax.classes import Spellings
from verbkern.syntax.labels import NONE


class Basis(StrEnum):
    """What a verb classifier's answer rests on. Each member equals its string value.

    Attributes
    ----------
    SVM : "svm"
        The verb has several candidates and training examples, and the largest margin won.
    ONLY_CANDIDATE : "only-candidate"
        The verb has just one candidate.
    UNSEEN_VERB : "unseen-verb"
        The lexicon gives the verb several candidates, but it has no training example.
    UNKNOWN_VERB : "unknown-verb"
        Neither the lexicon nor the training data has the verb, so the answer is ``none``.

    Examples
    --------
    >>> vk.Basis.ONLY_CANDIDATE == "only-candidate"
    True
    """

    SVM = "svm"
    ONLY_CANDIDATE = "only-candidate"
    UNSEEN_VERB = "unseen-verb"
    UNKNOWN_VERB = "unknown-verb"


class Inventory:
    """Each verb's candidate classes, likeliest first, with their counts in the training data."""

    def __init__(self, counts: Mapping[str, Mapping[str, int]]) -> None:
        self.class_counts: Counter[str] = Counter()
        for classes in counts.values():
            self.class_counts.update(classes)
        self.counts = {
            verb: dict(sorted(classes.items(), key=self._likeliest_first))
            for verb, classes in sorted(counts.items())
        }

    def _likeliest_first(self, counted: tuple[str, int]) -> tuple[int, int, str]:
        name, count = counted
        return -count, -self.class_counts[name], name

    @classmethod
    def gather(
        cls, verbs: Iterable[str], labels: Iterable[str], lexicon: Lexicon, always_none: bool
    ) -> Inventory:
        """Count each verb's classes in the training data, and add the lexicon's with a count of 0.

        With `always_none`, `none` becomes a candidate of every verb if any instance has that label.
        """
        counts: dict[str, dict[str, int]] = {}
        for verb, names in lexicon.items():
            for name in names:
                counts.setdefault(verb, {})[name] = 0
        for (verb, name), count in Counter(zip(verbs, labels, strict=True)).items():
            counts.setdefault(verb, {})[name] = count
        if always_none and any(classes.get(NONE) for classes in counts.values()):
            for classes in counts.values():
                classes.setdefault(NONE, 0)
        return cls(counts)

    def candidates(self, verb: str) -> Mapping[str, int]:
        return self.counts.get(verb, {})

    def is_ambiguous(self, verb: str) -> bool:
        return len(self.candidates(verb)) > 1

    def most_frequent(self, verb: str) -> str:
        return next(iter(self.candidates(verb)), NONE)

    def basis(self, verb: str) -> Basis:
        candidates = self.candidates(verb)
        if len(candidates) < 2:
            return Basis.ONLY_CANDIDATE if candidates else Basis.UNKNOWN_VERB
        return Basis.SVM if any(candidates.values()) else Basis.UNSEEN_VERB

    def contested(self) -> list[str]:
        """Return the classes that share some verb with another class. Only they need an SVM."""
        return sorted({name for names in self.counts.values() if len(names) > 1 for name in names})

    def of_unseen_verbs(self) -> list[str]:
        """Return the candidate classes of the ambiguous verbs that have no training examples."""
        unseen = (
            names for verb, names in self.counts.items() if self.basis(verb) == Basis.UNSEEN_VERB
        )
        return sorted({name for names in unseen for name in names})

    def known_class(self, name: str) -> str:
        """Return the model's spelling of a class, which may be given by number or by name."""
        if (name := Spellings(self.class_counts).known(str(name))) not in self.class_counts:
            raise VerbkernError(
                f"the model has no class {name!r}{nearest(name, self.class_counts)}"
            )
        return name

    def compatible(self, verbs: Sequence[str]) -> dict[str, list[int]]:
        """Return, for each class, the positions of the verbs that can have it."""
        positions: dict[str, list[int]] = {}
        for position, verb in enumerate(verbs):
            for name in self.candidates(verb):
                positions.setdefault(name, []).append(position)
        return positions
