"""Signs in a parse that the tagger took a verb for another word, or another word for a verb."""

from __future__ import annotations

import re
from collections.abc import Set

from verbkern.syntax import relations
from verbkern.syntax.morphology import BASE, GERUND, PARTICIPLE, PAST, THIRD_PERSON
from verbkern.syntax.relations import base, canonical
from verbkern.syntax.sentence import NO_HEAD, Sentence

_WORD = re.compile(r"[^\W\d_]+([-'’][^\W\d_]+)*|['’][a-zA-Z]+")
# The forms of a verb that may follow each auxiliary.
_FOLLOWS = {
    "be": (GERUND, PARTICIPLE, PAST),
    "get": (PARTICIPLE, PAST),
    "have": (PARTICIPLE, PAST),
    "do": (BASE, "VBP"),
}


def _below(sentence: Sentence, token: int) -> set[str]:
    return {base(sentence.relations[each]) for each in sentence.dependents()[token]}


def is_main_verb(sentence: Sentence, token: int, adjectives: Set[str]) -> bool:
    """Tell whether a word that is tagged or attached as an auxiliary is a copula or a main verb."""
    relation, head = canonical(sentence.relations[token]), sentence.heads[token]
    below = _below(sentence, token)
    if relation == "cop" or relation not in relations.AUXILIARIES or head == NO_HEAD:
        return relations.VERB_CHAIN not in below
    if (lemma := sentence.lemma(token)) not in _FOLLOWS:
        return lemma.isalpha() and len(lemma) > 2  # Others are clitics, such as "'s" and "na".
    # In UD the "has" of "has been ill" depends on the adjective, beside the copula.
    if "cop" in _below(sentence, head):
        return False
    if sentence.universal_tag(head) not in ("VERB", "AUX") or below & relations.SUBJECTS:
        return True
    own = {canonical(sentence.relations[each]) for each in sentence.dependents()[head]}
    if lemma == "be" and sentence.forms[head].lower() in adjectives and "obl:agent" not in own:
        return (
            relation == "aux:pass"
        )  # "is closed" may be a state, as the lexicon has the adjective.
    is_last = not any(
        n > token and base(sentence.relations[n]) == "aux" for n in sentence.dependents()[head]
    )
    tag = sentence.xpos[head]
    return is_last and token < head and tag.startswith("VB") and tag not in _FOLLOWS[lemma]


def is_mistagged(sentence: Sentence, token: int, is_known: bool, is_adjective: bool) -> bool:
    """Tell whether a word that is tagged as a verb is really something else.

    `is_known` says that the lexicon has it as a verb, and `is_adjective` that this form, if it is
    a participle with no arguments, counts as an adjective.
    """
    relation, below = base(sentence.relations[token]), _below(sentence, token)
    if not is_known and not _WORD.fullmatch(sentence.forms[token]):  # such as a web address
        return True
    if relation in ("prep", "case", "intj", "discourse"):  # such as "regarding" and "please"
        return not below & relations.VERB_ARGUMENTS or sentence.xpos[token] == GERUND
    if sentence.xpos[token] in (GERUND, PARTICIPLE):
        return is_adjective and relation in relations.ADJECTIVAL and below <= {"advmod"}
    if below & relations.VERB_ARGUMENTS or (
        token and sentence.lemma(token - 1) in ("to", "do", "i")
    ):
        return False
    return relation in relations.NOMINAL or bool(below & relations.DETERMINERS)


def acts_as_verb(sentence: Sentence, token: int, tags: Set[str]) -> bool:
    """Tell whether a word, whose form a verb has under these `tags`, stands where a verb would."""
    relation, below = base(sentence.relations[token]), _below(sentence, token)
    if "cop" in below or below & relations.DETERMINERS:
        return False
    before = [form.lower() for form in sentence.forms[max(token - 2, 0) : token] if form != ","]
    head, is_preposition = sentence.heads[token], sentence.universal_tag(token) == "ADP"
    has_agent = any(
        canonical(sentence.relations[n]) == "obl:agent" for n in sentence.dependents()[token]
    )
    if has_agent or "aux" in below:
        return not is_preposition or "nsubj" in below
    if PAST in tags and below & {"xcomp", "ccomp"} and relation in relations.CLAUSES:
        return True
    if "obj" in below or ("nsubj" in below and relation in relations.CLAUSES):
        return tags != {GERUND} or sentence.universal_tag(token) != "ADJ"
    if BASE in tags and before[-1:] == ["please"] and not is_preposition:
        return True
    if tags == {PAST} and sentence.universal_tag(token) == "ADJ":  # "forgot" modifies no noun.
        return True
    if not token and relation == "nsubj" and PARTICIPLE in tags and BASE not in tags:
        return True  # as in "Attached is a copy"
    is_conjunct = relation == "conj" and head != NO_HEAD and sentence.universal_tag(head) == "VERB"
    if is_conjunct and (before[-1:] in (["and"], ["or"]) or below <= {"punct", "cc", "conj"}):
        return sentence.xpos[head] in tags
    # In "as demand soars", the subject was read as half of a compound noun.
    is_clause = relation in ("ROOT", "root", "advcl") and THIRD_PERSON in tags
    return (
        is_clause and "compound" in below and "amod" not in below and bool(below & {"mark", "prep"})
    )
