"""The pipeline component `verbkern`. spaCy imports this for every pipeline, so it stays light."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import minibatch

import verbkern as vk
from verbkern.syntax.adapters import check_parsed, sentence_from_spacy


@Language.factory("verbkern", default_config={"mapping": None}, requires=["token.dep"])
def make_component(nlp: Language, name: str, models: list[str], mapping: str | None) -> "Component":
    return Component(vk.Analyzer(*models, mapping=mapping))


def _register_attributes() -> None:
    """Only plain data is stored, so that documents still serialise. The rest are views of it."""

    def field(name: str) -> Any:
        return lambda token: (token._.verb or {}).get(name)

    def roles(token: Token) -> list[Span | None]:
        found = field("roles")(token) or ()
        return [token.doc.char_span(each["start"], each["end"], each["role"]) for each in found]

    Token.set_extension("verb", default=None, force=True)
    for name, getter in {
        "frame": field("frame"),
        "verb_class": field("class"),
        "roles": roles,
    }.items():
        Token.set_extension(name, getter=getter, force=True)


class Component:
    def __init__(self, analyzer: "vk.Analyzer") -> None:
        self.analyzer = analyzer
        _register_attributes()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        from verbkern.analysis.offsets import Located

        for batch in minibatch(docs, batch_size):
            sentences, words = [], []
            for doc in batch:
                check_parsed(doc)
                for span in doc.sents:
                    if tokens := [token for token in span if not token.is_space]:
                        ends = [(token.idx, token.idx + len(token)) for token in tokens]
                        parsed = sentence_from_spacy(span)
                        sentences.append(Located(parsed, span.text, span.start_char, ends))
                        words.append(tokens)
            for tokens, analysis in zip(words, self.analyzer.analyze(sentences), strict=True):
                for verb in analysis.verbs:
                    tokens[verb.token]._.verb = verb.as_json()
            yield from batch
