"""The spaCy pipeline component `verbkern`.

spaCy imports this module through an entry point whenever it builds any pipeline, so the rest of
verbkern is imported only when the component is used.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import minibatch

import verbkern as vk


@Language.factory(
    "verbkern",
    default_config={"models": [], "mapping": None, "predicates": "verbs", "min_confidence": 0.0},
    requires=["token.dep"],
)
def make_component(
    nlp: Language,
    name: str,
    models: list[str],
    mapping: str | None,
    predicates: str,
    min_confidence: float,
) -> "Component":
    return Component(
        vk.Analyzer(*models, mapping=mapping, predicates=predicates, min_confidence=min_confidence)
    )


def _verb(token: Token) -> dict[str, Any] | None:
    """Return a token's stored analysis, with its offsets moved to where the token is.

    The token's offset changes if its document is joined to others or split after the analysis.
    """
    if not (stored := token._.verbkern):
        return None
    shift = token.idx + len(token) - stored["end"]

    def shifted(part: dict[str, Any]) -> dict[str, Any]:
        return part | {"start": part["start"] + shift, "end": part["end"] + shift}

    return shifted(stored) | {
        "pieces": [[start + shift, end + shift] for start, end in stored.get("pieces", ())],
        "noun": stored.get("noun") and shifted(stored["noun"]),
        "roles": list(map(shifted, stored["roles"])),
    }


def _roles(token: Token) -> list[Span]:
    """Return a verb's arguments as labelled spans, except those outside its document."""
    roles = (role for role in (_verb(token) or {}).get("roles", ()) if role["start"] >= 0)
    spans = (token.doc.char_span(role["start"], role["end"], role["role"]) for role in roles)
    return [span for span in spans if span is not None]


def _register_attributes() -> None:
    """Register `token._.verbkern` and the attributes that are computed from it.

    Only that one is stored, and it holds plain data, so that documents can still be serialised.
    """
    Token.set_extension("verbkern", default=None, force=True)
    for name, getter in {
        "verb": _verb,
        "roles": _roles,
        "frame": lambda token: (_verb(token) or {}).get("frame"),
        "roleset": lambda token: (_verb(token) or {}).get("roleset"),
        "verb_class": lambda token: (_verb(token) or {}).get("class"),
    }.items():
        Token.set_extension(name, getter=getter, force=True)


class Component:
    """Runs an `Analyzer` on parsed documents, and stores each result on the verb's token."""

    def __init__(self, analyzer: "vk.Analyzer") -> None:
        self.analyzer = analyzer
        _register_attributes()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        from verbkern.analysis.offsets import in_document

        for batch in minibatch(docs, batch_size):
            sentences = [each for doc in batch for each in in_document(doc)]
            found = self.analyzer.analyze(located for located, _ in sentences)
            for (_, tokens), analysis in zip(sentences, found, strict=True):
                for verb in analysis.verbs:
                    tokens[verb.token]._.verbkern = verb.as_json()
            yield from batch
