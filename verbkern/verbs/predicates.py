"""Finding a sentence's predicates, by checking its tags against the words that the models know."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from verbkern.errors import VerbkernError, check_choice
from verbkern.formats.targets import FRAME, ROLESET
from verbkern.syntax.attachment import better_arcs
from verbkern.syntax.morphology import (
    BASE,
    GERUND,
    PARTICIPLE,
    PAST,
    THIRD_PERSON,
    VerbForms,
    british,
)
from verbkern.syntax.polarity import modal_at
from verbkern.syntax.relations import PARTICLE, canonical
from verbkern.syntax.sentence import NO_HEAD, Instance, Sentence
from verbkern.syntax.tagging import acts_as_verb, is_main_verb, is_mistagged
from verbkern.syntax.tags import EMPTY, FRAMENET_POS
from verbkern.verbs.classifier import VerbClassifier

KINDS = ("verbs", "all")
PREFIXES = frozenset({"co", "de", "dis", "e", "mis", "out", "over", "pre", "re", "un", "under"})
TRANSPARENT_PREFIXES = ("re", "co", "pre")  # With these a verb keeps its senses.
# FrameNet's `will.v` is "to bequeath", and not the modal.
_UNLISTED_MODALS = ("will", "would")
_BARE_CLITICS = ("m", "r", "re", "s")  # as in "im", "they r" and "thats"
_MISTAKEN_FOR = frozenset({"NOUN", "PROPN", "ADJ", "ADV", "ADP", "PART", "INTJ"})


class PredicateFinder:
    """Finds predicates for `predict`, `analyze` and the spaCy component.

    `kind` is "verbs", or "all" for the models' nouns, adjectives and other words too.
    """

    def __init__(self, classifiers: Iterable[VerbClassifier], kind: str = "verbs") -> None:
        check_choice("the predicates", kind, KINDS)
        self._classifiers, self._wants_all = list(classifiers), kind == "all"
        if self._wants_all and not self._classifiers:
            raise VerbkernError("finding all predicates needs a model that gives them senses")
        # Unlike FrameNet, PropBank seldom labels the participle of "a revised copy".
        keys = {each.label_key_ for each in self._classifiers}
        self._skips_attributes = keys == {ROLESET} and not self._wants_all
        self._verbs: Counter[str] = Counter()
        self._modals: set[str] = set()
        self._adjectives: set[str] = set()
        self._nouns: set[str] = set()
        for each in self._classifiers:
            own = Counter[str]()
            for key, counts in each.inventory_.counts.items():
                entry, pos = each.entries_.split(key)
                self._adjectives.update([entry] if pos == "a" else [])
                self._nouns.update([entry] if pos == "n" else [])
                own.update(
                    {entry.partition("_")[0]: 1 + sum(counts.values())} if pos == "v" else {}
                )
            self._verbs += own
            if each.label_key_ == FRAME:  # Elsewhere `can` is only "to put in a can".
                self._modals.update(own.keys() - _UNLISTED_MODALS)

    @cached_property
    def _forms(self) -> VerbForms:
        """The known verbs' forms. Of two spellings of one verb, the better trained is kept."""
        verbs = self._verbs
        variants = {
            own
            for verb in verbs
            for own in british(verb)
            if 0 < verbs[own] <= verbs[verb] and self._senses(own) & self._senses(verb)
        }
        return VerbForms(verb for verb, _ in verbs.most_common() if verb and verb not in variants)

    def _senses(self, verb: str) -> set[str]:
        own = (each.inventory_.candidates(verb + ".v" * each.units_) for each in self._classifiers)
        return set[str]().union(*own)

    def find(self, sentence: Sentence, marked: Sequence[int] = ()) -> list[Instance]:
        """Return the predicates in order, among them the `marked` tokens.

        Their sentence is a copy with corrected tags, lemmas and arcs, if any needed that.
        """
        tagged, draft = set(sentence.verbs()), _Draft(sentence)
        absorbed = self._join_hyphenated(draft, tagged, marked)
        tokens = set(marked)
        for token in range(len(sentence.forms)):
            if token in absorbed:
                continue
            if modal := modal_at(sentence, token):
                if modal in self._modals:
                    draft.put("lemmas", token, modal)
                    tokens.add(token)
            elif self._is_verb(draft, token, token in tagged, token in marked):
                # A marked target's lemma is the user's, if the models know it.
                if token not in marked or sentence.lemma(token) not in self._verbs:
                    draft.put("lemmas", token, self._lemma(draft, token))
                tokens.add(token)
                for arc in better_arcs(sentence, token):
                    draft.attach(*arc)
        found = draft.sentence()
        if self._wants_all:
            others = (n for n in range(len(found.forms)) if n not in absorbed)
            tokens.update(n for n in others if self.is_listed(Instance(found, n)))
        return [Instance(found, token) for token in sorted(tokens)]

    def can_label(self, key: str, instance: Instance) -> bool:
        """Tell whether a lexicon has senses for a predicate. Only FrameNet lists the modals."""
        return key == FRAME or not self._modals or not modal_at(instance.sentence, instance.target)

    def _lemma(self, draft: _Draft, token: int) -> str:
        """Return a verb's lemma as the models spell it, or else the tagger's."""
        sentence = draft.original
        if not sentence.has_lemmas():  # A model that needs them will say so.
            return sentence.lemmas[token]
        if sentence.forms[token].lower() in _BARE_CLITICS and sentence.upos[token] == "AUX":
            return "be"
        prefix, _, form = (draft.prefix(token) + sentence.forms[token].lower()).rpartition("-")
        tag, tagged = draft.columns["xpos"][token], sentence.lemma(token).rpartition("-")[2]
        for start in (f"{prefix}-", prefix) if prefix else ():
            if self._forms.readings(start + form):
                return self._forms.lemma(start + form, tag, start + tagged)
        lemma = self._forms.lemma(form, tag, tagged)
        # "re-order" is a kind of ordering, where the lexicon has no entry for it.
        if prefix and not (prefix in TRANSPARENT_PREFIXES and lemma in self._verbs):
            lemma = f"{prefix}-{lemma}"
        return sentence.lemmas[token] if lemma == sentence.lemma(token) else lemma

    def _join_hyphenated(self, draft: _Draft, tagged: set[int], marked: Sequence[int]) -> set[int]:
        """Make one verb of tokens such as "re", "-" and "entered", and return the two absorbed."""
        sentence, absorbed = draft.original, set[int]()
        for verb in range(2, len(sentence.forms)) if "-" in sentence.forms else ():
            first = first_token(sentence, verb)
            if first == verb or tagged.isdisjoint(range(first, verb + 1)):
                continue
            prefix, form = sentence.forms[first].lower(), sentence.forms[verb].lower()
            if prefix in PREFIXES or self._forms.readings(f"{prefix}-{form}"):
                draft.absorb(first, verb)
                absorbed.update({first, first + 1} - set(marked))
                tagged.add(verb)
            tagged.discard(first + 1)
        return absorbed

    def _is_verb(self, draft: _Draft, token: int, is_tagged: bool, is_marked: bool) -> bool:
        """Tell whether a token is a main verb or a copula. If so, make sure it is tagged as one."""
        sentence = draft.original
        readings = self._forms.readings(form := sentence.forms[token].lower())
        tags = set[str]().union(*readings.values())
        if is_tagged:
            is_known = bool(tags or draft.prefix(token)) or sentence.lemma(token) in self._verbs
            # A new verb, as in "to lube", is seldom a word that a lexicon lists as something else.
            is_other = form in self._nouns or form in self._adjectives
            if (
                not is_known
                and not is_marked
                and is_other
                and sentence.xpos[token] in (BASE, "VBP")
            ):
                return False
            is_adjective = form in self._adjectives or (
                self._skips_attributes and sentence.relations[token] == "amod"
            )
            return is_marked or not is_mistagged(sentence, token, is_known, is_adjective)
        if sentence.universal_tag(token) in ("AUX", "VERB"):
            return is_main_verb(sentence, token, self._adjectives)
        if is_marked or not tags or sentence.universal_tag(token) not in _MISTAKEN_FOR:
            return False
        if not (draft.raise_conjunct(token, tags) or acts_as_verb(sentence, token, tags)):
            return False
        draft.put("upos", token, "VERB")
        if sentence.xpos[token] != EMPTY:
            order = (GERUND, THIRD_PERSON, BASE, PAST, PARTICIPLE)
            is_modifier = PARTICIPLE in tags and draft.columns["relations"][token] != "conj"
            usual = next(tag for tag in order if tag in tags)
            draft.put("xpos", token, PARTICIPLE if is_modifier and usual == PAST else usual)
        return True

    def is_listed(self, instance: Instance) -> bool:
        """Tell whether some model has an entry for a word that is not a verb."""
        if canonical(instance.sentence.relations[instance.target]) == PARTICLE:
            return False
        tag = instance.sentence.universal_tag(instance.target)
        for each in self._classifiers:
            key = each.entries_.key(instance)
            is_possible = tag in FRAMENET_POS if each.units_ else tag in ("NOUN", "ADJ")
            if is_possible and key in each.entries_.keys and (tag != "PROPN" or "_" in key):
                return True
        return False


def first_token(sentence: Sentence, token: int) -> int:
    """Return where a word starts, if the tokenizer divided it at a hyphen: "re" for "entered"."""
    is_joined = (
        token > 1
        and sentence.forms[token - 1] == "-"
        and all("SpaceAfter=No" in misc for misc in sentence.misc[token - 2 : token])
    )
    return token - 2 if is_joined else token


class _Draft:
    """A sentence that is being corrected. A column is copied only when it changes."""

    def __init__(self, sentence: Sentence) -> None:
        self.original, self._changed, self._prefixes = sentence, set[str](), dict[int, str]()
        names = ("lemmas", "upos", "xpos", "heads", "relations")
        self.columns = {name: getattr(sentence, name) for name in names}

    def put(self, column: str, token: int, value: str | int) -> None:
        if self.columns[column][token] != value:
            if column not in self._changed:
                self.columns[column] = list(self.columns[column])
                self._changed.add(column)
            self.columns[column][token] = value

    def attach(self, token: int, head: int, relation: str) -> None:
        self.put("heads", token, head)
        self.put("relations", token, relation)

    def sentence(self) -> Sentence:
        changed = {name: self.columns[name] for name in self._changed}
        return replace(self.original, **changed) if changed else self.original

    def prefix(self, token: int) -> str:
        """Return what a verb absorbed, such as "re-", or else nothing."""
        return self._prefixes.get(token, "")

    def absorb(self, first: int, verb: int) -> None:
        """Give a verb the place and the dependents of the prefix and hyphen before it."""
        heads, parts = list(self.columns["heads"]), range(first, verb + 1)
        top = verb
        above = heads[verb]
        while above != NO_HEAD:  # Its highest ancestor among the three tokens leads out of them.
            top, above = above if above in parts else top, heads[above]
        self.attach(verb, heads[top], self.columns["relations"][top])
        for token, head in enumerate(heads):
            if head in parts and token not in parts and token != heads[top]:
                self.put("heads", token, verb)
        for token in parts[:-1]:
            self.attach(token, verb, "punct")
            self.put("upos", token, "PUNCT")
        self.put("upos", verb, "VERB")
        self._prefixes[verb] = f"{self.original.forms[first].lower()}-"

    def raise_conjunct(self, token: int, tags: set[str]) -> bool:
        """Mend "ate pizza and drank beer", where "drank beer" was read as a second thing eaten.

        The word must be a past form that cannot modify a noun, and follow "and" or the like.
        """
        heads, names = self.columns["heads"], self.columns["relations"]
        if tags != {PAST} or not token or self.original.universal_tag(token - 1) != "CCONJ":
            return False
        noun = heads[token] if names[token] in ("amod", "compound", "nmod") else None
        verb = heads[token]
        while verb != NO_HEAD and self.original.universal_tag(verb) != "VERB":
            verb = heads[verb]
        if verb == NO_HEAD or verb > token or token - 1 in heads:
            return False
        self.attach(token, verb, "conj")
        is_spacy = "ROOT" in names
        if noun is not None and noun > token:
            self.attach(noun, token, "dobj" if is_spacy else "obj")
        self.attach(token - 1, verb if is_spacy else token, "cc")
        return True
