"""Whether a predicate is negated, and the modal verb that it stands under."""

from __future__ import annotations

from collections.abc import Iterator

from verbkern.syntax.relations import SUBJECTS, base
from verbkern.syntax.sentence import NO_HEAD, Sentence

_NEGATORS = frozenset({"not", "n't", "nt", "never", "neither", "nor", "nowhere", "cannot"})
_NEGATIVE_PRONOUNS = frozenset({"nobody", "nothing", "none", "noone", "neither"})
_CONTRACTED = {"ca": "can", "wo": "will", "sha": "shall", "'ll": "will", "'d": "would"}
_CONTRACTED |= {"ll": "will", "cannot": "can"}
MODALS = frozenset({"can", "could", "may", "might", "must", "ought", "shall", "should"})
MODALS |= {"will", "would"}
_LONGEST_CHAIN = 10  # of coordinated verbs that share an auxiliary


def modal_at(sentence: Sentence, token: int) -> str | None:
    """Return the modal verb that a token is, in its full form, or None."""
    is_modal = sentence.xpos[token] == "MD" or sentence.upos[token] == "AUX"
    word = _CONTRACTED.get(form := _form(sentence, token), form)
    # "'d" is also short for "had".
    is_had = form == "'d" and sentence.xpos[token] != "MD" and sentence.lemma(token) != "would"
    return word if is_modal and word in MODALS and not is_had else None


def polarity(sentence: Sentence, predicate: int) -> tuple[bool, str | None]:
    """Return whether a predicate is negated, and its modal. The parse must be in UD's scheme.

    "not", "never", "no longer" and a subject or object such as "nobody" or "no money" negate it.
    """
    is_negated, modal, dependents = False, None, sentence.dependents()
    for clause, own in _clauses(sentence, predicate):
        for token in (
            dependents[clause] if clause != predicate or _is_verb(sentence, clause) else ()
        ):
            relation = base(sentence.relations[token])
            if relation == "aux" and token != predicate:
                modal = modal or modal_at(sentence, token)
            # spaCy's "there were no tears" has the noun as a predicative.
            is_object = relation == "obj" or (
                relation == "xcomp" and sentence.lemma(clause) == "be"
            )
            if relation in SUBJECTS or (own and is_object):
                is_negated |= _is_negative_phrase(sentence, token)
            elif own or token < clause:
                is_negated |= _is_negator(sentence, token)
        above = sentence.heads[clause]
        if base(sentence.relations[clause]) == "xcomp" and modal_at(sentence, above):  # "ought to"
            modal = modal or modal_at(sentence, above)
            is_negated |= any(_is_negator(sentence, token) for token in dependents[above])
    if not _is_verb(sentence, predicate):
        below = dependents[predicate]
        is_negated |= any(_is_negator(sentence, n) or _form(sentence, n) == "no" for n in below)
    return is_negated, modal


def _clauses(sentence: Sentence, predicate: int) -> Iterator[tuple[int, bool]]:
    """Yield the heads whose auxiliaries and negation a predicate has, and whether each is its own.

    A copula or a modal has those of its head. In "did not eat or drink" the second verb shares
    those of the first, but not in "did not eat, but drank".
    """
    heads, dependents = sentence.heads, sentence.dependents()
    is_auxiliary = base(sentence.relations[predicate]) in ("cop", "aux")
    yield (clause := heads[predicate] if is_auxiliary else predicate), True
    for _ in range(_LONGEST_CHAIN):
        if clause == NO_HEAD or base(sentence.relations[clause]) != "conj":
            return
        below = dependents[clause]
        stands_alone = any(
            base(sentence.relations[n]) in (*SUBJECTS, "aux") or _form(sentence, n) == "but"
            for n in below
        )
        if stands_alone or sentence.xpos[clause] in ("VBD", "VBZ") or heads[clause] == NO_HEAD:
            return
        yield (clause := heads[clause]), False


def _form(sentence: Sentence, token: int) -> str:
    return sentence.forms[token].lower().replace("’", "'")


def _is_verb(sentence: Sentence, token: int) -> bool:
    return sentence.universal_tag(token) in ("VERB", "AUX")


def _is_negator(sentence: Sentence, token: int) -> bool:
    after = _form(sentence, token + 1) if token + 1 < len(sentence.forms) else ""
    if (form := _form(sentence, token)) in ("longer", "more"):
        return token > 0 and _form(sentence, token - 1) == "no" and after != "than"
    return form in _NEGATORS and after != "only"


def _is_negative_phrase(sentence: Sentence, head: int) -> bool:
    before = (_form(sentence, token) for token in sentence.dependents()[head] if token < head)
    return _form(sentence, head) in _NEGATIVE_PRONOUNS or not {"no", "neither"}.isdisjoint(before)
