"""Dependency relations: one name for each across schemes, and the groups that we tell apart.

Parses come in three schemes: Universal Dependencies (UD), spaCy's English models and CoNLL-2008.
Code that asks what a relation means passes its name through `canonical` or `base`, and compares the
result with the groups below. Trees and features keep each parse's own names, as models store those.
"""

from __future__ import annotations

from functools import lru_cache

# spaCy's and UD version 1's names for relations that UD version 2 only renamed.
_SPACY = {
    **{"dobj": "obj", "nsubjpass": "nsubj:pass", "csubjpass": "csubj:pass"},
    **{"auxpass": "aux:pass", "relcl": "acl:relcl", "prt": "compound:prt", "agent": "obl:agent"},
}
_CONLL_2008 = {
    **{"SBJ": "nsubj", "OBJ": "obj", "PRT": "compound:prt", "LGS": "obl:agent", "P": "punct"},
    **{"COORD": "conj", "CONJ": "conj", "APPO": "acl", "NMOD": "acl"},
    **{"PMOD": "pobj", "SUB": "pobj", "IM": "pcomp"},
}
_CANONICAL = _SPACY | _CONLL_2008

# The name that each relation takes once `conversion` has given a spaCy parse UD's shape.
AFTER_CONVERSION = _SPACY | {
    **{"ROOT": "root", "dative": "iobj", "acomp": "xcomp", "oprd": "xcomp", "attr": "xcomp"},
    **{"neg": "advmod", "poss": "nmod:poss", "npadvmod": "obl:npmod", "predet": "det:predet"},
    **{"preconj": "cc:preconj", "intj": "discourse", "quantmod": "advmod", "prep": "advmod"},
    **{"pobj": "nmod", "pcomp": "acl"},
    **{"agent": "obl", "obl:agent": "obl"},  # Only some treebanks tell the agent apart.
}
# UD 2.15 merged the subtypes of nominals that have no preposition. The merged name comes first.
SYNONYMS = {
    f"{kind}:{subtype}": [f"{kind}:{each}" for each in ("unmarked", "tmod", "npmod")]
    for kind in ("obl", "nmod")
    for subtype in ("unmarked", "tmod", "npmod")
}


def _group(names: str) -> frozenset[str]:
    return frozenset(names.split())


UNIVERSAL = _group(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp"""
)
# Nearly every scheme has these, so they say nothing about which scheme a parse is in.
IN_EVERY_SCHEME = _group("punct dep")
# In CoNLL-2008 an auxiliary heads its verb, through this relation.
VERB_CHAIN = "VC"
PARTICLE = "compound:prt"

# These groups hold canonical names. Those that UD lacks (pobj, prep, OPRD) keep their own.
AUXILIARIES = _group("aux aux:pass cop")
PASSIVE = _group("aux:pass nsubj:pass csubj:pass")
SURFACE_SUBJECTS = _group("nsubj nsubj:pass csubj")
DEEP_SUBJECTS = _group("nsubj obl:agent")
DEEP_OBJECTS = _group("obj nsubj:pass")
COMPLEMENTS = _group("obj iobj ccomp xcomp")
MARKERS = _group("case mark")
# Where a preposition or an infinitive's "to" heads its phrase, these lead to the content word.
TO_CONTENT_WORD = _group("pobj pcomp")
# What spaCy attaches a preposition by, and the complement of "be".
PREPOSITIONS, PREDICATIVES = _group("prep dative"), _group("attr acomp")
# A lean tree leaves these out.
DROPPED_WHEN_LEAN = _group("punct det cc")
# These only complete a phrase, so nothing under them can bear a semantic role.
FUNCTION_WORDS = _group("punct det case cc aux:pass cop fixed flat goeswith")
# A role's span may or may not include a first word that has one of these.
OPENS_PHRASE = _group("case mark cc advmod")

# These groups hold base names, so they cover every subtype.
SUBJECTS = _group("nsubj csubj")
# A word of a multiword entry that has one of these may stand apart from its verb.
SEPARABLE = _group("compound advmod prep xcomp oprd acomp")
# These attach a function word to the phrase that it opens.
LEADS_PHRASE = _group("case mark aux det poss nmod")
# What only a verb governs, what only a noun does, and where each kind of word stands.
VERB_ARGUMENTS, DETERMINERS = _group("nsubj obj aux ccomp xcomp"), _group("det poss nummod")
NOMINAL, ADJECTIVAL = _group("compound obj pobj dative nsubj advmod"), _group("amod acomp compound")
CLAUSES = _group("ROOT root acl advcl ccomp conj")
MODIFIES_NOUN = _group("acl amod")
# A verb's dependents that fill no slot, and those that fill one without being arguments.
NO_SLOT = _group("punct cc det aux conj parataxis discourse")
NO_ARGUMENT = _group("case compound cop expl mark neg VC")
# A verb that has one of these, and no subject of its own, shares an argument of its head. Under
# control ("told him to go") that is the head's object, if it has one.
CONTROLLED = _group("xcomp OPRD")
SHARES_SUBJECT = CONTROLLED | _group("conj advcl pcomp prep VC")
# What a noun governs beyond its own phrase, when it heads a clause or follows a preposition.
OUTSIDE_NOUN_PHRASE = _group(
    "case mark cc cop aux nsubj csubj expl advcl obl parataxis discourse vocative advmod"
)


def canonical(relation: str) -> str:
    """Return UD's name for a relation of any scheme: `obj` for `dobj` and for `OBJ`."""
    return _CANONICAL.get(relation, relation)


def without_subtype(relation: str) -> str:
    """Return `obl` for `obl:tmod`, in the relation's own scheme."""
    return relation.partition(":")[0]


@lru_cache(2**10)
def base(relation: str) -> str:
    """Return the canonical name without its subtype: `nsubj` for `nsubjpass`."""
    return without_subtype(canonical(relation))
