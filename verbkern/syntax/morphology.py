"""English verb forms, for checking a tagger's lemmas against the verbs that a model knows."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

# Each item is a verb, its irregular past forms and its irregular participles.
_IRREGULAR_TEXT = """
arise/arose/arisen awake/awoke/awoken be/was,were/been bear/bore/borne,born beat/beat/beaten
become/became/become begin/began/begun bend/bent bet/bet bid/bid,bade/bid,bidden bind/bound
bite/bit/bitten bleed/bled blow/blew/blown break/broke/broken breed/bred bring/brought build/built
burn/burnt burst/burst buy/bought cast/cast catch/caught choose/chose/chosen cling/clung
come/came/come cost/cost creep/crept cut/cut deal/dealt dig/dug dive/dove/dived do/did/done
draw/drew/drawn dream/dreamt drink/drank/drunk drive/drove/driven dwell/dwelt eat/ate/eaten
fall/fell/fallen feed/fed feel/felt fight/fought find/found fit/fit flee/fled fling/flung
fly/flew/flown forsake/forsook/forsaken freeze/froze/frozen get/got/got,gotten give/gave/given
go/went/gone grind/ground grow/grew/grown hang/hung have/had hear/heard hide/hid/hidden hit/hit
hold/held hurt/hurt keep/kept kneel/knelt know/knew/known lay/laid lead/led lean/leant leap/leapt
learn/learnt leave/left lend/lent let/let lie/lay/lain light/lit lose/lost make/made mean/meant
meet/met mow/mowed/mown pay/paid plead/pled prove/proved/proven put/put quit/quit read/read rid/rid
ride/rode/ridden ring/rang/rung rise/rose/risen run/ran/run say/said see/saw/seen seek/sought
sell/sold send/sent set/set sew/sewed/sewn shake/shook/shaken shed/shed shine/shone shoot/shot
show/showed/shown shrink/shrank/shrunk shut/shut sing/sang/sung sink/sank/sunk sit/sat
slay/slew/slain sleep/slept slide/slid sling/slung smell/smelt sneak/snuck sow/sowed/sown
speak/spoke/spoken speed/sped spell/spelt spend/spent spill/spilt spin/spun spit/spat split/split
spoil/spoilt spread/spread spring/sprang/sprung stand/stood steal/stole/stolen stick/stuck
sting/stung stink/stank/stunk stride/strode/stridden strike/struck/struck,stricken string/strung
strive/strove/striven swear/swore/sworn sweep/swept swell/swelled/swollen swim/swam/swum swing/swung
take/took/taken teach/taught tear/tore/torn tell/told think/thought throw/threw/thrown thrust/thrust
tread/trod/trodden wake/woke/woken wear/wore/worn weave/wove/woven weep/wept win/won wind/wound
wring/wrung write/wrote/written
"""
_IRREGULAR = {
    verb: (forms[0].split(","), forms[-1].split(","))
    for verb, *forms in (item.split("/") for item in _IRREGULAR_TEXT.split())
}
_PRESENT = {"be": ["am", "is", "are", "'m", "'re", "'s"], "have": ["has", "'ve"], "do": ["does"]}
# A prefixed verb inflects as its stem does: withdraw, withdrew.
_PREFIXED = re.compile(r"(be|fore|for|mis|out|over|re|under|un|up|with)(.+)")
_KEEPS_E = re.compile(r"([eoy]e|^be|^singe|^swinge)$")  # "singeing", since "singing" is taken
_MAY_DOUBLE = re.compile(r"(^|[^aeiou]|qu)[aeiou][bdfgklmnprstvz]$")
_ONE_SYLLABLE = re.compile(r"(qu|[^aeiouy])*[aeiou][^aeiouy]")
# The lexicons are American. Each pair turns their spelling into the British one.
_BRITISH = [
    (r"(?<=..[iy])ze$", "se"),
    (r"(?<=..[^aeiout])or$", "our"),
    (r"(?<=..[tv])er$", "re"),
    (r"(?<=pract)ice$", "ise"),
    (r"(?<=...)log$", "logue"),
    (r"(?<=..[io]l)l$", ""),
]

# The kinds of form, by their Penn tags.
BASE, THIRD_PERSON, PAST, PARTICIPLE, GERUND = "VB", "VBZ", "VBD", "VBN", "VBG"


def _stems(verb: str) -> list[str]:
    """Return the stems that -ed and -ing follow. Stress decides on doubling, so allow both."""
    if verb.endswith("c"):
        return [verb + "k", verb]
    if not _MAY_DOUBLE.search(verb):
        return [verb]
    return [verb + verb[-1]] + [verb] * (not _ONE_SYLLABLE.fullmatch(verb))


def inflections(verb: str) -> Iterator[tuple[str, str]]:
    """Yield each form that a verb may have, with its tag. A few of them are never written."""
    yield verb, BASE
    ends_in_y, stems = bool(re.search(r"[^aeiou]y$", verb)), _stems(verb)
    third = verb[:-1] + "ies" if ends_in_y else verb + "e" * bool(re.search("[sxzho]$", verb)) + "s"
    yield from ((form, THIRD_PERSON) for form in _PRESENT.get(verb, {third, verb + "s"}))
    if verb.endswith("e"):
        gerund = verb[:-2] + "y" if verb.endswith("ie") else verb[:-1]
        yield (verb if _KEEPS_E.search(verb) else gerund) + "ing", GERUND
    else:
        yield from ((stem + "ing", GERUND) for stem in stems)
    for stem in [verb[:-1] + "i"] if ends_in_y else stems if verb != "be" else ():
        yield from ((stem.removesuffix("e") + "ed", tag) for tag in (PAST, PARTICIPLE))
    prefixed = verb not in _IRREGULAR and _PREFIXED.fullmatch(verb)
    prefix, stem = prefixed.groups() if prefixed else ("", verb)
    for forms, tag in zip(_IRREGULAR.get(stem, ()), (PAST, PARTICIPLE), strict=False):
        yield from ((prefix + form, tag) for form in forms)


def british(verb: str) -> list[str]:
    """Return the ways in which a verb may be spelt in Britain, where those differ."""
    return [re.sub(ours, theirs, verb) for ours, theirs in _BRITISH if re.search(ours, verb)]


class VerbForms:
    """The forms of some verbs, in American and British spelling.

    Where a form has several lemmas, they come in the order of `verbs`, so list the likeliest first.
    """

    def __init__(self, verbs: Iterable[str]) -> None:
        self._forms: dict[str, dict[str, set[str]]] = defaultdict(dict)
        known = dict.fromkeys(verbs)
        spellings = [(verb, verb) for verb in known]
        spellings += [(own, verb) for verb in known for own in british(verb) if own not in known]
        for spelling, verb in spellings:
            for form, tag in inflections(spelling):
                self._forms[form].setdefault(verb, set()).add(tag)

    def readings(self, form: str) -> dict[str, set[str]]:
        """Return each verb that has this lower-case form, with the tags that the form may have."""
        return self._forms.get(form.replace("’", "'"), {})

    def lemma(self, form: str, tag: str, tagged: str) -> str:
        """Return the known verb that a form belongs to, or else `tagged`, the tagger's lemma."""
        readings = self.readings(form)
        wanted = (
            {PAST, PARTICIPLE} if tag in (PAST, PARTICIPLE) else {BASE if tag == "VBP" else tag}
        )
        # The tag tells "found" the past of "find" from "found" the infinitive.
        fitting = [verb for verb, tags in readings.items() if tags & wanted]
        if not fitting and not (wanted == {BASE} and tagged == form):
            fitting = list(readings)
        return tagged if tagged in fitting or not fitting else fitting[0]
