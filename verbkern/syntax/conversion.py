"""Converting a parse to the scheme of relations that a model was trained on."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

from verbkern.syntax.relations import (
    AFTER_CONVERSION,
    PREDICATIVES,
    PREPOSITIONS,
    SYNONYMS,
    TO_CONTENT_WORD,
)
from verbkern.syntax.sentence import NO_HEAD, Sentence
from verbkern.syntax.tags import NOMINAL_TAGS


def as_universal(sentence: Sentence) -> Sentence:
    """Put content words over prepositions and copulas, and give relations UD version 2's names.

    A parse with none of spaCy's or UD version 1's relations is returned as it is.
    """
    if AFTER_CONVERSION.keys().isdisjoint(sentence.relations):
        return sentence
    arcs = _Arcs(sentence)
    arcs.raise_objects_of_prepositions()
    arcs.raise_predicatives()
    arcs.attach_markers()
    relations = [AFTER_CONVERSION.get(name, name) for name in arcs.relations]
    return replace(sentence, heads=arcs.heads, relations=relations)


def with_known_names(sentence: Sentence, known: Set[str] | None) -> Sentence:
    """Rename the relations that a model knows by a synonym, such as `obl:tmod` for `obl:unmarked`.

    With None for `known`, as in training, each takes its present name.
    """
    renamed = {
        name: next((other for other in SYNONYMS[name] if known is None or other in known), name)
        for name in SYNONYMS.keys() & set(sentence.relations) - (known or set())
    }
    if not renamed:
        return sentence
    return replace(sentence, relations=[renamed.get(name, name) for name in sentence.relations])


def in_scheme_of(sentence: Sentence, known: Set[str]) -> Sentence:
    """Give a parse the scheme of a model whose training parses had the relations `known`."""
    if known >= set(sentence.relations):
        return sentence
    # spaCy names the top relation ROOT, and UD names it root.
    if "ROOT" in sentence.relations and "root" in known and known.isdisjoint(("ROOT", "dobj")):
        sentence = as_universal(sentence)
    return with_known_names(sentence, known)


class _Arcs:
    """An editable copy of a parse's heads and relations, for converting it to UD step by step."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence, self.dependents = sentence, list(map(list, sentence.dependents()))
        self.heads, self.relations = list(sentence.heads), list(sentence.relations)

    def _raise(self, word: int, relation: str) -> None:
        """Put a word in its head's place.

        The old head becomes its dependent with `relation`, and hands over its other dependents.
        """
        heads, dependents, old = self.heads, self.dependents, self.heads[word]
        siblings = dependents[heads[old]]
        siblings[siblings.index(old)] = word
        moved = [old, *(token for token in dependents[old] if token != word)]
        heads[word], self.relations[word] = heads[old], self.relations[old]
        self.relations[old] = relation
        dependents[word], dependents[old] = dependents[word] + moved, []
        for token in moved:
            heads[token] = word

    def _is_under_its_own_head(self, token: int) -> bool:
        """Tell whether a token has a head, and no step has changed it yet."""
        return self.heads[token] == self.sentence.heads[token] != NO_HEAD

    def raise_objects_of_prepositions(self) -> None:
        """Make each preposition a dependent of its object, as UD does."""
        tag, relations = self.sentence.universal_tag, self.relations
        for token, relation in enumerate(self.sentence.relations):
            if relation not in TO_CONTENT_WORD or not self._is_under_its_own_head(token):
                continue
            if token < self.heads[token]:  # a stranded preposition
                continue
            is_clause = relation == "pcomp" and tag(token) != "ADP"
            self._raise(token, "mark" if is_clause else "case")
            while relations[token] in PREPOSITIONS and (head := self.heads[token]) != NO_HEAD:
                if relations[head] in PREPOSITIONS and tag(head) == "ADP":  # as in "out of"
                    self._raise(token, "case")
                elif tag(head) in NOMINAL_TAGS:
                    relations[token] = "acl" if is_clause else "nmod"
                else:
                    relations[token] = "advcl" if is_clause else "obl"

    def raise_predicatives(self) -> None:
        """Make the copula "be" a dependent of its predicative, except in "there is"."""
        for token, relation in enumerate(self.relations):
            head = self.heads[token]
            if relation in PREDICATIVES and head != NO_HEAD and self.sentence.lemma(head) == "be":
                is_existential = any(self.relations[n] == "expl" for n in self.dependents[head])
                if not is_existential:
                    self._raise(token, "cop")

    def attach_markers(self) -> None:
        """Make an infinitive's "to" a `mark`, and attach "and" to the conjunct after it."""
        relations = self.relations
        for token, head in enumerate(self.heads):
            if relations[token] == "aux" and self.sentence.xpos[token] == "TO":
                relations[token] = "mark"
            elif relations[token] == "cc" and token > head:
                later = [n for n in self.dependents[head] if n > token and relations[n] == "conj"]
                self.heads[token] = min(later, default=head)
