"""What is known of each verb of a sentence, as JSON, CoNLL-U, text and HTML."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from numbers import Integral
from typing import Any, NamedTuple

from verbkern.analysis import page
from verbkern.analysis.annotation import LEMMA
from verbkern.analysis.offsets import Located
from verbkern.analysis.tables import Layout
from verbkern.display.html import Displayable, Markup, join, styled, tag
from verbkern.display.tables import printable
from verbkern.english.semantics import Statement
from verbkern.extras import need
from verbkern.formats.conllu import format_sentence
from verbkern.formats.targets import (
    ELEMENT_SPANS,
    FRAME,
    ROLESET,
    SPANS,
    THEMATIC_SPANS,
    VERB_CLASS,
    format_arguments,
)
from verbkern.roles.decoding import REFERS, as_arguments
from verbkern.roles.spans import RoleSpan
from verbkern.syntax.labels import NONE
from verbkern.verbs.reading import Answer

_MOST_DRAWN = 1_000
_SPACES = re.compile(r"\s+")


class Role(NamedTuple):
    """One argument of a verb, with its semantic role and its place in the text.

    Parameters
    ----------
    role : str
        The name of the role, such as "Agent". From the English model it is the first of `names`
        that is not None.
    text : str
        The argument as it is written.
    start, end : int
        Its character offsets, counted as in `Analysis`. The end is exclusive.
    confidence : float
        The probability of the role.
    tokens : range
        Its tokens in the sentence, counted from 0.
    part_of : int or None, default=None
        For a later piece of a divided argument (such as "C-ARG1") or a relative pronoun
        ("R-ARG0"), the place of the argument itself among the verb's roles.
    head : str, default=""
        Its head word, such as "book" for "to the old book".
    names : dict or None, default=None
        From the English model, its name under "VerbNet", "Frame" and "Roleset". It is None in an
        inventory that gives this span no role.
    confidences : dict or None, default=None
        The probability of the frame element and of the PropBank role, under the same keys.
        `confidence` is PropBank's, if there is one.
    description : str or None, default=None
        What the roleset says of the role, such as "giver".
    """

    role: str
    text: str
    start: int
    end: int
    confidence: float
    tokens: range
    part_of: int | None = None
    head: str = ""
    names: dict[str, str | None] | None = None
    confidences: dict[str, float] | None = None
    description: str | None = None


@dataclass(frozen=True)
class Verb:
    """One verb of an analysed sentence, with its frame, class and roles.

    Parameters
    ----------
    text : str
        The verb as it is written.
    lemma : str
        Its lemma, in lower case. That of a multiword entry has all its words, as in "give_up".
    start, end : int
        Its character offsets, counted as in `Analysis`. The end is exclusive.
    token : int
        Its token in the sentence, counted from 0.
    senses : mapping of str to Answer
        The `label`, `confidence` and `basis` of each answer, by label key, such as "VerbNet". The
        answers are in the order of the models.
    roles : sequence of Role or None
        Its arguments, or None if no role labeller was given.
    pieces : sequence of (int, int)
        The character offsets of each of its words: two pairs for "gave it up".
    pos : str
        Its part of speech as FrameNet writes it, such as "v", "n" or "a".
    negated : bool
        Whether the sentence denies it, with "not", "never", "nobody" or the like.
    modal : str or None
        The modal verb that it stands under, such as "may".
    noun : dict or None
        For a light verb, the "text", "start" and "end" of the noun that names the event, as
        "decision" does in "made a decision". That noun is among the sentence's predicates too.
    class_name : str or None, default=None
        From the English model, the class with its name, such as "resign-10.11".
    semantics : sequence of Statement, default=()
        From the English model, what VerbNet says holds before, during and after the event.
    """

    text: str
    lemma: str
    start: int
    end: int
    token: int
    senses: Mapping[str, Answer]
    roles: Sequence[Role] | None
    pieces: Sequence[tuple[int, int]]
    pos: str
    negated: bool
    modal: str | None
    noun: dict[str, Any] | None
    class_name: str | None = None
    semantics: Sequence[Statement] = ()

    def _label(self, keys: Iterable[str]) -> str | None:
        """Return the label under the first of these keys that the verb has, unless it is `none`."""
        labels = (self.senses[key].label for key in keys if key in self.senses)
        return None if (label := next(labels, NONE)) == NONE else label

    @property
    def frame(self) -> str | None:
        """The FrameNet frame, or None if no model gave one."""
        return self._label([FRAME])

    @property
    def roleset(self) -> str | None:
        """The PropBank roleset, or None if no model gave one."""
        return self._label([ROLESET])

    @property
    def verb_class(self) -> str | None:
        """The VerbNet class, or None if no model gave one.

        Without a "VerbNet" answer, this is the answer under a label key of your own.
        """
        return self._label([VERB_CLASS, *(k for k in self.senses if k not in (FRAME, ROLESET))])

    @property
    def confidence(self) -> float | None:
        """The probability of the first classifier's answer, or None if there is no classifier."""
        return next((each.confidence for each in self.senses.values()), None)

    def as_json(self) -> dict[str, Any]:
        """Convert the verb to plain data for `json.dumps`.

        Returns
        -------
        dict
            The keys are "text", "lemma", "start", "end", "pieces", "pos", "negated", "modal",
            "noun", "class", "frame", "confidence", "senses" and "roles". Confidences are rounded to
            three places.
        """

        def rounded(fields: dict[str, Any]) -> dict[str, Any]:
            fields.pop("tokens", None)
            if fields.get("names") is not None:
                fields["confidences"] = {k: round(p, 3) for k, p in fields["confidences"].items()}
            elif "names" in fields:  # Only the English model names a role in several inventories.
                del fields["names"], fields["confidences"], fields["description"]
            return fields | {"confidence": fields["confidence"] and round(fields["confidence"], 3)}

        own = {"text": self.text, "lemma": self.lemma, "start": self.start, "end": self.end}
        own |= {"pieces": list(map(list, self.pieces)), "pos": self.pos}
        own |= {"negated": self.negated, "modal": self.modal, "noun": self.noun}
        own |= {"class": self.verb_class, "class_name": self.class_name, "frame": self.frame}
        own |= {"roleset": self.roleset, "confidence": self.confidence}
        return rounded(own) | {
            "senses": {key: rounded(each._asdict()) for key, each in self.senses.items()},
            "roles": [rounded(each._asdict()) for each in self.roles or ()],
            "semantics": [each.as_json() for each in self.semantics],
        }

    def _named_roles(self, key: str) -> list[Role]:
        """Return the roles that have a name in an inventory, under that name."""
        own = (
            (each, each.names.get(key) if each.names else each.role) for each in self.roles or ()
        )
        return [each._replace(role=name) for each, name in own if name]

    def _main_roles(self) -> list[Role]:
        """Return PropBank's roles or, from a model that has no rolesets, the frame's."""
        own = self._named_roles(ROLESET)
        return own if own or ROLESET in self.senses else self._named_roles(FRAME)

    def _shown_roles(self) -> list[Role]:
        """Return roles that do not overlap, each under all its names."""
        shown: list[Role] = []
        for role in sorted(self.roles or (), key=lambda r: not (r.names or {}).get(ROLESET)):
            if all(role.end <= other.start or other.end <= role.start for other in shown):
                names = dict.fromkeys(filter(None, (role.names or {}).values()))
                shown.append(role._replace(role="/".join(names) or role.role))
        return shown

    def marks(self) -> dict[str, str | None]:
        """Express the verb's answers and roles as items of CoNLL-U's MISC column.

        Returns
        -------
        dict of str to str or None
            The value of each MISC key. A key whose value is None is left out of the column.
        """
        marks = {k: v for key, each in self.senses.items() for k, v in each.marks(key).items()}
        marks |= {"Negated": "Yes" if self.negated else None, "Modal": self.modal}
        columns = {} if self.roles is None else {SPANS: self._main_roles()}
        if any(each.names for each in self.roles or ()):
            columns[THEMATIC_SPANS] = self._named_roles(VERB_CLASS)
            columns[ELEMENT_SPANS] = self._named_roles(FRAME)
        for key, roles in columns.items():
            spans = [RoleSpan(r.role, r.tokens.start, r.tokens.stop, r.confidence) for r in roles]
            pronouns = [each.role for each in spans if each.role.startswith(REFERS)]
            marks[key] = format_arguments(as_arguments(spans, pronouns))
        return marks

    def caption(self) -> str:
        """Describe the verb's answers in one line.

        Returns
        -------
        str
            The lemma and each answer with its probability, as in ``order: VerbNet 58.3 (0.97)``.
        """
        names = {VERB_CLASS: self.class_name}
        answers = (
            f"{key} {names.get(key) or each.label} ({each.confidence:.2f})"
            for key, each in self.senses.items()
        )
        lemma = " ".join(filter(None, (self.modal, "not" * self.negated, self.lemma)))
        return f"{lemma}: {', '.join(answers)}" if self.senses else lemma


@dataclass(frozen=True)
class Analysis(Displayable):
    """One sentence, with the class, frame and roles of each of its verbs.

    It prints as text, and draws itself in Jupyter. Character offsets count from the start of the
    raw text or of its document. For input that was already parsed, such as CoNLL-U, they count
    from the start of each sentence.

    Parameters
    ----------
    located : Located
        The parsed `sentence`, with the character offsets of its `tokens`.
    verbs : sequence of Verb
        The verbs, in the order of the text.
    number : int
        The sentence's place in the input, counted from 1.
    document : object, default=None
        The id of its document, if the input was a collection.
    document_number : int or None, default=None
        That document's place in the collection, from 1. It tells repeated ids apart.
    layout : Layout, optional
        The columns that the model's answers need in a table.
    """

    located: Located
    verbs: Sequence[Verb]
    number: int
    document: Any = None
    document_number: int | None = None
    layout: Layout = field(default=Layout(), repr=False)

    @property
    def text(self) -> str:
        """The sentence as it is written."""
        return self.located.text

    @property
    def start(self) -> int:
        """The offset of the sentence's first character."""
        return self.located.start

    @property
    def end(self) -> int:
        """The offset just after the sentence's last character."""
        return self.start + len(self.text)

    def as_json(self) -> dict[str, Any]:
        """Convert the sentence to plain data for `json.dumps`.

        Returns
        -------
        dict
            The keys are "text", "start", "end" and "verbs"; see `Verb.as_json`. A sentence of a
            collection has "document" and "document_number" too.
        """
        is_whole = isinstance(self.document, Integral)  # pandas has integers and dates of its own.
        name = int(self.document) if is_whole else str(self.document)
        own = {"document": name, "document_number": self.document_number}
        verbs = [verb.as_json() for verb in self.verbs]
        place = {"text": self.text, "start": self.start, "end": self.end, "verbs": verbs}
        return own | place if self.document_number else place

    def as_conllu(self) -> str:
        """Format the sentence as CoNLL-U.

        Returns
        -------
        str
            The parse, with each verb's answers and roles in its MISC column.
        """
        sentence = self.located.sentence
        # What an earlier analysis wrote must not stay where this one is not sure enough.
        stale = [key + own for key in self.layout.keys for own in ("", "Confidence", "Basis")]
        cleared = dict.fromkeys(stale + [THEMATIC_SPANS, ELEMENT_SPANS] * self.layout.is_english)
        marks = {
            v.token: cleared
            | v.marks()
            | {LEMMA: None if v.lemma == sentence.lemma(v.token) else v.lemma}
            for v in self.verbs
        }
        document = (
            {"document": " ".join(str(self.document).split())} if self.document_number else {}
        )
        return format_sentence(sentence, marks, sent_id=str(self.number), **document)

    def as_bio(self) -> dict[str, Any]:
        """Convert the sentence to the form that AllenNLP's role labeller gives.

        Returns
        -------
        dict
            The "words", and the "verbs". Each has its text as "verb", a "description" with the
            arguments in brackets, and "tags" for the words, such as "B-V", "B-ARG0" and "O".
        """
        words, verbs = list(self.located.sentence.forms), []
        for verb in self.verbs:
            tags, shown = ["O"] * len(words), words.copy()
            spans = [(role.role, role.tokens) for role in verb._main_roles()]
            for name, tokens in [*spans, ("V", range(verb.token, verb.token + 1))]:
                tags[tokens.start : tokens.stop] = [f"B-{name}", *[f"I-{name}"] * (len(tokens) - 1)]
                shown[tokens[0]] = f"[{name}: {shown[tokens[0]]}"
                shown[tokens[-1]] += "]"
            verbs.append({"verb": words[verb.token], "description": " ".join(shown), "tags": tags})
        return {"verbs": verbs, "words": words} | (
            {"document": self.document} if self.document_number else {}
        )

    def _pieces(self, verb: Verb) -> Iterator[tuple[str, str | None]]:
        """Yield the sentence in pieces, each with its role: "" for the verb, None for the rest."""
        spans = [(role.start, role.end, role.role) for role in verb._shown_roles()]
        # A word of the entry may lie in an argument, as "for" does in "look [for it]".
        spans += [(*p, "") for p in verb.pieces if not any(s[0] <= p[0] < s[1] for s in spans)]
        place = self.located.start
        for start, end, role in sorted(spans):
            yield self.located.between(place, start), None
            yield self.located.between(start, place := end), role
        yield self.text[place - self.located.start :], None

    def as_text(self, paint: Callable[[str, str], str] = lambda text, role: text) -> str:
        """Format the sentence as text, once for each verb.

        Parameters
        ----------
        paint : callable, optional
            Called as ``paint(text, role)`` on each argument, and on the verb with the role ``""``.
            It returns the text to show, which it may colour.

        Returns
        -------
        str
            For each verb, the sentence with its arguments in brackets, and then a line with its
            answers. A sentence with no verb is given as it is.
        """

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
        """Render the sentence once. Choosing one of its verbs shows that verb's senses and roles.

        Returns
        -------
        str
            An HTML fragment.
        """
        return join(as_html([self]))

    def _html(self) -> Markup:
        shown = [
            page.Shown(
                verb.as_json(),
                [(role.start, role.end, role.role) for role in verb._shown_roles()],
                list(map(str, verb.semantics)),
            )
            for verb in self.verbs
        ]
        return page.sentence_html(self.text, self.start, shown)

    def records(self, rows: str = "predicates") -> list[dict[str, Any]]:
        """List the rows of the table that `to_pandas` gives.

        Parameters
        ----------
        rows : {"predicates", "roles"}, default="predicates"
            What each row is. With "roles", a predicate that has none still gets a row.

        Returns
        -------
        list of dict
            The rows.
        """
        meanings = ("; ".join(map(str, verb.semantics)) for verb in self.verbs)
        sentence = self.as_json() | {"document": self.document}
        return list(self.layout.records(sentence, meanings, rows))

    def to_pandas(self, rows: str = "predicates") -> Any:
        """Convert the sentence to a data frame, as `Analyses.to_pandas` does.

        Parameters
        ----------
        rows : {"predicates", "roles"}, default="predicates"
            What each row is.

        Returns
        -------
        pandas.DataFrame
            The table.
        """
        return Analyses([self]).to_pandas(rows)


def as_html(analyses: Iterable[Analysis]) -> Iterator[Markup]:
    """Yield a page's content piece by piece, with a heading for each document."""
    yield page.STYLE
    for number, own in groupby(analyses, lambda each: each.document_number):
        for place, analysis in enumerate(own):
            if number and not place:
                yield tag("h2", analysis.document, class_="document")
            yield analysis._html()


class Analyses(Displayable, list[Analysis]):
    """The analysed sentences of a text: a list that also prints and draws itself.

    Parameters
    ----------
    iterable : iterable of Analysis, optional
        The sentences, in order.
    """

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def _repr_html_(self) -> str:
        more = len(self) - _MOST_DRAWN  # A notebook would grow too large to open.
        note = tag("p", f"… and {more:,} more sentences; see .to_pandas() and .html()")
        return styled(*as_html(self[:_MOST_DRAWN]), *[note] * (more > 0))

    def html(self) -> Markup:
        """Render every sentence once, with its verbs to choose from.

        Returns
        -------
        str
            An HTML fragment.
        """
        return join(as_html(self))

    def records(self, rows: str = "predicates") -> list[dict[str, Any]]:
        """List the rows of the table that `to_pandas` gives.

        Parameters
        ----------
        rows : {"predicates", "roles"}, default="predicates"
            What each row is. With "roles", a predicate that has none still gets a row.

        Returns
        -------
        list of dict
            The rows.
        """
        return [row for each in self for row in each.records(rows)]

    def to_pandas(self, rows: str = "predicates") -> Any:
        """Convert the sentences to a data frame. This needs pandas, from the extra ``jupyter``.

        Parameters
        ----------
        rows : {"predicates", "roles"}, default="predicates"
            What each row is.

        Returns
        -------
        pandas.DataFrame
            The table that ``verbkern analyze -o out.csv`` writes.
        """
        layouts = dict.fromkeys(each.layout for each in self) or [Layout()]
        columns = dict.fromkeys(name for each in layouts for name in each.columns(rows))
        return need("pandas", "jupyter").DataFrame(self.records(rows), columns=list(columns))
