"""What is known of each verb of a sentence, as JSON, CoNLL-U, text and HTML."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from verbkern.analysis.annotation import Answer
from verbkern.analysis.offsets import Located
from verbkern.display.html import Displayable, Markup, join, tag
from verbkern.display.tables import printable
from verbkern.formats.conllu import format_sentence
from verbkern.formats.targets import FRAME, ROLESET, SPANS, VERB_CLASS, Argument, format_arguments
from verbkern.syntax.labels import NONE

_SPACES = re.compile(r"\s+")


class Role(NamedTuple):
    """`start` and `end` count characters, and `tokens` the sentence's tokens from 0."""

    role: str
    text: str
    start: int
    end: int
    confidence: float
    tokens: range


@dataclass(frozen=True)
class Verb:
    text: str
    lemma: str
    start: int
    end: int
    token: int
    senses: Mapping[str, Answer]  # by MISC key, in the order of the models
    roles: Sequence[Role] | None  # None if no role labeller was given

    def _label(self, keys: Iterable[str]) -> str | None:
        labels = (self.senses[key].label for key in keys if key in self.senses)
        return None if (label := next(labels, NONE)) == NONE else label

    @property
    def frame(self) -> str | None:
        return self._label([FRAME])

    @property
    def verb_class(self) -> str | None:
        return self._label([VERB_CLASS, *(k for k in self.senses if k not in (FRAME, ROLESET))])

    @property
    def confidence(self) -> float | None:
        """That of the first classifier's answer."""
        return next((each.confidence for each in self.senses.values()), None)

    def as_json(self) -> dict[str, Any]:
        def rounded(fields: dict[str, Any]) -> dict[str, Any]:
            fields.pop("tokens", None)
            return fields | {"confidence": fields["confidence"] and round(fields["confidence"], 3)}

        own = {"text": self.text, "lemma": self.lemma, "start": self.start, "end": self.end}
        own |= {"class": self.verb_class, "frame": self.frame, "confidence": self.confidence}
        return rounded(own) | {
            "senses": {key: rounded(each._asdict()) for key, each in self.senses.items()},
            "roles": [rounded(each._asdict()) for each in self.roles or ()],
        }

    def marks(self) -> dict[str, str | None]:
        marks = {k: v for key, each in self.senses.items() for k, v in each.marks(key).items()}
        if self.roles is not None:
            found = (Argument(each.role, [each.tokens]) for each in self.roles)
            marks[SPANS] = format_arguments(found)
        return marks

    def caption(self) -> str:
        answers = (f"{key} {a.label} ({a.confidence:.2f})" for key, a in self.senses.items())
        return f"{self.lemma}: {', '.join(answers)}" if self.senses else self.lemma


@dataclass(frozen=True)
class Analysis(Displayable):
    """One sentence. Offsets count from the start of a raw text, or of a parsed sentence's own."""

    located: Located
    verbs: Sequence[Verb]
    number: int  # among the input's sentences, from 1

    @property
    def text(self) -> str:
        return self.located.text

    @property
    def start(self) -> int:
        return self.located.start

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def as_json(self) -> dict[str, Any]:
        verbs = [verb.as_json() for verb in self.verbs]
        return {"text": self.text, "start": self.start, "end": self.end, "verbs": verbs}

    def as_conllu(self) -> str:
        marks = {verb.token: verb.marks() for verb in self.verbs}
        return format_sentence(self.located.sentence, marks, sent_id=str(self.number))

    def _pieces(self, verb: Verb) -> Iterator[tuple[str, str | None]]:
        """Yield the text in order, each piece with its role; "" for the verb, and else None."""
        spans = [(verb.start, verb.end, ""), *((r.start, r.end, r.role) for r in verb.roles or ())]
        place = self.located.start
        for start, end, role in sorted(spans):
            yield self.located.between(place, start), None
            yield self.located.between(start, place := end), role
        yield self.text[place - self.located.start :], None

    def as_text(self, paint: Callable[[str, str], str] = lambda text, role: text) -> str:
        """Return a line for each verb. `paint` may colour a piece by its role."""

        def shown(text: str, role: str | None = None) -> str:
            text = printable(_SPACES.sub(" ", f"[{role} {text}]" if role else text))
            return text if role is None else paint(text, role)

        lines = [
            f"{''.join(shown(*each) for each in self._pieces(verb))}\n    {shown(verb.caption())}"
            for verb in self.verbs
        ]
        return "\n".join(lines) or shown(self.text)

    def __str__(self) -> str:
        return self.as_text()

    def html(self) -> Markup:
        def shown(text: str, role: str | None) -> object:
            if not role:
                return text if role is None else tag("b", tag("u", text))
            colour = f"background: hsla({zlib.crc32(role.encode()) % 360},80%,55%,.3)"
            return tag("mark", text, " ", tag("small", tag("b", role)), style=colour)

        lines = [
            tag("p", *(shown(*p) for p in self._pieces(v)), Markup("<br>"), tag("i", v.caption()))
            for v in self.verbs
        ]
        return join(lines or [tag("p", self.text)])

    def records(self) -> list[dict[str, Any]]:
        """Return a row for each role, and one for a verb with none."""
        return [
            {"verb": verb.text, "class": verb.verb_class, "frame": verb.frame} | role
            for verb in self.verbs
            for role in verb.as_json()["roles"] or [{}]
        ]


class Analyses(Displayable, list[Analysis]):
    """The sentences of a text."""

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def html(self) -> Markup:
        return join(each.html() for each in self)

    def records(self) -> list[dict[str, Any]]:
        return [{"sentence": n} | row for n, each in enumerate(self) for row in each.records()]
