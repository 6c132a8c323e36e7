"""A Jupyter widget for browsing a verb classifier's fragments."""

from __future__ import annotations

from typing import Any

from verbkern.display.html import styled
from verbkern.errors import VerbkernError
from verbkern.extras import need
from verbkern.verbs.classifier import VerbClassifier


def explorer(model: VerbClassifier) -> Any:
    """Build a Jupyter widget for browsing the tree fragments that a classifier has learned.

    Choose a verb, one of its classes and a fragment, to see that fragment drawn. Make the widget
    the last line of a cell to show it. It needs the extra ``jupyter``.

    Parameters
    ----------
    model : VerbClassifier
        The fitted classifier.

    Returns
    -------
    ipywidgets.VBox
        The widget.

    Raises
    ------
    VerbkernError
        If no verb has training examples of several classes.
    """
    widgets, inventory = need("ipywidgets", "jupyter"), model.inventory_
    verbs = [
        verb for verb, counts in inventory.counts.items() if sum(map(bool, counts.values())) > 1
    ]
    if not verbs:
        raise VerbkernError("no verb of this model has examples of several classes")
    verb = widgets.Dropdown(description="Verb", options=verbs)
    name = widgets.Dropdown(description="Class")
    words = widgets.Checkbox(description="Show words", value=False)
    fragment = widgets.Select(description="Fragment", rows=10, layout={"width": "95%"})
    detail = widgets.HTML()

    def choose_verb(_: object = None) -> None:
        name.options = [each for each, count in inventory.candidates(verb.value).items() if count]
        name.index = 0
        choose_class()

    def choose_class(_: object = None) -> None:
        if name.value in inventory.candidates(verb.value):
            found = model.fragments(
                name.value, verb=verb.value, words=words.value, min_nodes=2, count=10
            )
            fragment.options = [(f"{each.weight:+.3f}  {each}", each) for each in found]
            fragment.index = 0 if len(found) else None
            choose_fragment()

    def choose_fragment(_: object = None) -> None:
        detail.value = "" if fragment.value is None else styled(fragment.value.html())

    choose_verb()
    for widget, update in (
        (verb, choose_verb),
        (name, choose_class),
        (words, choose_class),
        (fragment, choose_fragment),
    ):
        widget.observe(update, "value")
    return widgets.VBox([verb, name, words, fragment, detail])
