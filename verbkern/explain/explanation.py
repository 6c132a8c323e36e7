"""Why an instance got its class."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from verbkern.display.html import Displayable, Markup, join, table, tag
from verbkern.display.tables import printable, text_table
from verbkern.explain.fragments import Fragment, fragment_table, marked_sentence
from verbkern.syntax.adapters import EMPTY_TREE
from verbkern.syntax.drawing import draw
from verbkern.syntax.labels import untyped
from verbkern.syntax.sentence import Instance
from verbkern.syntax.tree import Tree


class Neighbour(NamedTuple):
    """A support sentence, its kernel with the instance, and whether it is a positive example."""

    sentence: str
    similarity: float
    in_class: bool
    label: str | None = None  # its own class, which a model of format 1 does not always know


@dataclass(frozen=True)
class Explanation(Displayable):
    """Why a verb got its class: a margin, divided among the words of the sentence.

    `VerbClassifier.explain` returns it. So does `TreeClassifier.explain`, with the nodes of a tree
    in place of the words. Print it for tables; in Jupyter it draws itself. The
    `contributions`, `other` and `bias` add up to `margin`. A verb with only one candidate class has
    no margin, so the fields from `margin` on keep their defaults.

    Parameters
    ----------
    instance : Instance or None
        The sentence and its target verb, or None for a `TreeClassifier`.
    label : str
        The predicted class.
    basis : str
        What the prediction rests on, as a value of `Basis`.
    margins : mapping of str to float
        The margin of each candidate class.
    explained : str
        The class whose margin is divided. It is `label`, unless another was asked for.
    tree : Tree
        The tree that the model built for the instance.
    margin : float, default=0.0
        The margin of `explained`.
    bias : float, default=0.0
        The intercept of that class's SVM.
    contributions : list of float, optional
        What each word of the sentence adds to the margin.
    other : mapping of str to float, optional
        The parts of the margin that belong to no one word, such as ``"structure"``.
    fragments : list of Fragment, optional
        The fragments that move the margin most. The `weight` of each is what it adds.
    neighbours : list of Neighbour, optional
        The nearest support sentences. Each has its `sentence`, its kernel value as `similarity`,
        and `in_class`, which tells whether it is an example of `explained`.

    Examples
    --------
    >>> from verbkern import sample
    >>> X, y = vk.read_instances(sample.TRAIN, "VerbNet")
    >>> why = vk.VerbClassifier().fit(X, y).explain(X[0])
    >>> max(why.records(), key=lambda row: row["contribution"])["word"]
    'repay'
    """

    instance: Instance | None
    label: str
    basis: str
    margins: Mapping[str, float]
    explained: str
    tree: Tree
    margin: float = 0.0
    bias: float = 0.0
    contributions: list[float] = field(default_factory=list)
    other: Mapping[str, float] = field(default_factory=dict)
    fragments: list[Fragment] = field(default_factory=list)
    neighbours: list[Neighbour] = field(default_factory=list)

    @property
    def _words(self) -> Sequence[str]:
        return self.instance.sentence.forms if self.instance else [*map(untyped, self.tree.labels)]

    @property
    def _subject(self) -> str:
        return "(no one tree)" if self.tree == EMPTY_TREE else str(self.instance or self.tree)

    @property
    def _unit(self) -> str:
        return "word" if self.instance else "node"

    @property
    def _nearest(self) -> str:
        return f"nearest support {'sentences' if self.instance else 'trees'}"

    def records(self) -> list[dict[str, Any]]:
        """List the words' contributions as plain data, for a table or for JSON.

        Returns
        -------
        list of dict
            The ``word`` and its ``contribution``, in the order of the sentence.
        """
        words = zip(self._words, self.contributions, strict=False)
        return [{"word": word, "contribution": value} for word, value in words]

    def as_json(self) -> dict[str, Any]:
        """Convert the explanation to plain data that `json.dumps` accepts.

        Returns
        -------
        dict
            Every field but `tree`, with the instance as text under ``sentence``. Infinite values
            are left out of ``margins``.
        """
        return {
            "sentence": self._subject,
            "label": self.label,
            "basis": self.basis,
            "margins": {
                name: value for name, value in self.margins.items() if math.isfinite(value)
            },
            "explained": self.explained,
            "margin": self.margin,
            "bias": self.bias,
            "contributions": self.records(),
            "other": dict(self.other),
            "fragments": [each.records()[0] for each in self.fragments],
            "neighbours": [each._asdict() for each in self.neighbours],
        }

    def _margin_rows(self) -> list[tuple[str, str]]:
        ranked = sorted(self.margins.items(), key=lambda each: -each[1])
        return [
            (name, f"{value:+.3f}" if math.isfinite(value) else "no examples")
            for name, value in ranked
        ]

    def _part_rows(self) -> list[tuple[str, str]]:
        words = [
            (each["word"], each["contribution"]) for each in self.records() if each["contribution"]
        ]
        rest = [(f"({name})", value) for name, value in (*self.other.items(), ("bias", self.bias))]
        return [(name, f"{value:+.3f}") for name, value in words + rest]

    def _neighbour_rows(self) -> list[tuple[str, str, str]]:
        return [
            (f"{n.similarity:.2f}", n.label or f"not {self.explained}", n.sentence)
            for n in self.neighbours
        ]

    def __str__(self) -> str:
        parts = [f"{self._subject}\n=> {self.label} ({self.basis})"]
        if self.margins:
            parts.append(text_table(("class", "margin"), self._margin_rows()))
        if self.contributions:
            fired = [(f"{each.weight:+.3f}", str(each)) for each in self.fragments]
            parts += [
                text_table((self._unit, f"toward {self.explained}"), self._part_rows()),
                *([text_table(("adds", "fragment"), fired, slice(1))] if fired else []),
            ]
        if self.neighbours:
            header = "kernel", "class", self._nearest
            parts.append(text_table(header, self._neighbour_rows(), slice(1)))
        return printable("\n\n".join(parts))

    def _shaded_words(self) -> Markup:
        """Shade words blue if they speak for the class, and red if they speak against it."""
        forms, words, target = self._words, [], self.instance.target if self.instance else None
        largest = max(map(abs, self.contributions), default=0) or 1
        for token, (form, value) in enumerate(
            zip(forms, self.contributions or [0.0] * len(forms), strict=True)
        ):
            colour = "59,130,246" if value > 0 else "232,90,58"
            style = f"background: rgba({colour},{0.55 * abs(value) / largest:.2f}); padding: 2px"
            word = tag("b", tag("u", form)) if token == target else form
            words += [tag("span", word, style=style, title=f"{value:+.3f}"), " "]
        return tag(
            "p", *words, "→ ", tag("b", self.label), f" ({self.basis})", style="font-size: 120%"
        )

    def html(self) -> Markup:
        """Show the sentence shaded by contribution, its tree, and the tables.

        Returns
        -------
        Markup
            The HTML, as a string.
        """
        # In the drawing, mark the largest of the fragments that speak for the class.
        helping = [
            each for each in self.fragments if each.weight > 0 and each.example_tree == self.tree
        ]
        marked = max((each.example_nodes for each in helping), key=len, default=[])
        parts = [self._shaded_words(), draw(self.tree.labels, self.tree.child_lists(), set(marked))]
        tables = [table(("class", "margin"), self._margin_rows())] if self.margins else []
        if self.contributions:
            tables += [table((self._unit, f"toward {self.explained}"), self._part_rows())]
            tables += [fragment_table("fragment", self.fragments, "adds")]
        parts.append(tag("div", *(tag("div", each) for each in tables), class_="beside"))
        if self.neighbours:
            rows = [
                (value, name, marked_sentence(text)) for value, name, text in self._neighbour_rows()
            ]
            parts.append(table(("kernel", "class", self._nearest), rows))
        return join(parts)
