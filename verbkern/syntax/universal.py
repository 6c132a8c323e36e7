"""spaCy's English parses in Universal Dependencies, so that one role model serves both schemes."""

from __future__ import annotations

from dataclasses import replace

from verbkern.syntax.sentence import NO_HEAD, Sentence

_RENAMED = {
    **{"ROOT": "root", "dobj": "obj", "dative": "iobj", "acomp": "xcomp", "oprd": "xcomp"},
    **{"attr": "xcomp", "nsubjpass": "nsubj:pass", "csubjpass": "csubj:pass", "neg": "advmod"},
    **{"auxpass": "aux:pass", "relcl": "acl:relcl", "poss": "nmod:poss", "prt": "compound:prt"},
    **{"npadvmod": "obl:npmod", "predet": "det:predet", "preconj": "cc:preconj"},
    **{"intj": "discourse", "quantmod": "advmod", "prep": "advmod", "agent": "obl"},
    **{"pobj": "obl", "pcomp": "advcl"},
}
_NOMINAL_TAGS = frozenset({"NOUN", "PROPN", "PRON", "NUM", "SYM", "DET"})


def as_universal(sentence: Sentence) -> Sentence:
    """Make content words the heads of prepositions and copulas, and rename the relations.

    A sentence of any other scheme is returned as it is.
    """
    if _RENAMED.keys().isdisjoint(sentence.relations):
        return sentence
    heads, relations = list(sentence.heads), list(sentence.relations)
    dependents = sentence.dependents()

    def promote(word: int, function_word: int, relation: str) -> None:
        """Put a word in its head's place, over that head and its other dependents."""
        above, moved = heads[function_word], dependents[function_word]
        moved.remove(word)
        dependents[above][dependents[above].index(function_word)] = word
        for token in (*moved, function_word):
            heads[token] = word
        dependents[word], dependents[function_word] = [*dependents[word], *moved, function_word], []
        heads[word], relations[word] = above, relations[function_word]
        relations[function_word] = relation

    for token, relation in enumerate(sentence.relations):
        head = heads[token]
        if head == NO_HEAD or relations[token] != relation:
            continue
        if relation in ("pobj", "pcomp") and token > head:
            is_clause = relation == "pcomp" and sentence.universal_tag(token) != "ADP"
            promote(token, head, "mark" if is_clause else "case")
            if relations[token] in ("prep", "dative"):
                of_noun = sentence.universal_tag(heads[token]) in _NOMINAL_TAGS
                relations[token] = (("obl", "nmod"), ("advcl", "acl"))[is_clause][of_noun]
        elif relation in ("attr", "acomp") and sentence.lemma(head) == "be":
            if not any(relations[each] == "expl" for each in dependents[head]):
                promote(token, head, "cop")
        elif relation == "aux" and sentence.xpos[token] == "TO":
            relations[token] = "mark"
    for token, head in enumerate(heads):
        if relations[token] == "cc" and token > head:  # it belongs to the conjunct that follows
            later = [n for n in dependents[head] if n > token and relations[n] == "conj"]
            heads[token] = min(later, default=head)
    return replace(sentence, heads=heads, relations=[_RENAMED.get(r, r) for r in relations])
