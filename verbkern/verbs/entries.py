"""The lexicon entry of each target: its lemma, its lexical unit, or a multiword entry.

An inventory lists candidates under *keys*. A key is an entry such as `give` or `give_up`, with its
part of speech (`give_up.v`) in a model of lexical units. Where the particle has an object, as in
"go on a trip", the entry is in doubt. Such uses have the key `go on`, with a space, if training has
shown that they can be the entry, and otherwise count as the plain verb.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from verbkern.formats.targets import ROLESET, lexical_unit, misc_values
from verbkern.syntax.multiword import (
    Match,
    entry_name,
    head_word,
    match_adjacent,
    match_verb,
    needed_words,
    words_after,
)
from verbkern.syntax.sentence import Instance


class Entries:
    """Finds which of some keys an instance has."""

    def __init__(self, keys: Collection[str], units: bool) -> None:
        self.keys, self.units = keys, units
        # Each head word's multiword keys, the longest first.
        self._multiword: dict[str, list[str]] = defaultdict(list)
        for key in sorted((k for k in keys if "_" in k.strip("_")), key=lambda k: (-len(k), k)):
            self._multiword[head_word(self.split(key)[0])].append(key)
        self._needed = {
            key: needed_words(self.split(key)[0]) for own in self._multiword.values() for key in own
        }

    def split(self, key: str) -> tuple[str, str]:
        """Return a key's entry and part of speech. Without lexical units all count as verbs."""
        entry, dot, pos = key.rpartition(".")
        return (entry, pos) if self.units and dot else (key, "v")

    def plain(self, instance: Instance) -> str:
        """Return the key of the target alone, or the lexical unit that its MISC names."""
        return lexical_unit(instance) if self.units else instance.lemma

    def multiword(self, instance: Instance) -> list[str]:
        """Return the multiword keys that have the target as their head word."""
        return self._multiword.get(instance.lemma, [])

    def match(self, instance: Instance, key: str) -> Match | None:
        """Find the words of a multiword key in an instance's sentence."""
        entry, pos = self.split(key.replace(" ", "_"))
        if pos != "v":
            return match_adjacent(instance.sentence, instance.target, entry)
        is_verb = self.split(self.plain(instance))[1] == "v"
        return match_verb(instance.sentence, instance.target, entry) if is_verb else None

    def key(self, instance: Instance) -> str:
        """Return the longest key whose words are in the sentence."""
        if not (self.units and _marked(instance, "LU")):
            keys = self.multiword(instance)
            later = words_after(instance.sentence, instance.target) if keys else set()
            for key in (key for key in keys if later >= self._needed[key]):
                found = self.match(instance, key)
                if found and (key := _key_of(key, found)) in self.keys:
                    return key
        return self.plain(instance)


def training_keys(
    instances: Sequence[Instance],
    labels: Sequence[str],
    lexicon: Mapping[str, Collection[str]],
    units: bool,
) -> tuple[list[str], dict[str, list[str]]]:
    """Return each training instance's key, and the lexicon with what those keys add to it.

    An instance that is annotated as a multiword entry gets that key even if the parse hides its
    words, so that its label never becomes a candidate of the plain verb. One that has the words but
    a literal sense gets the key too, so that the classifier learns to tell the two apart.
    """
    listed = Entries(lexicon, units)
    pairs = list(zip(instances, labels, strict=True))
    annotated = [_annotated_key(listed, lexicon, *pair) for pair in pairs]
    keys = [
        own and _key_of(own, listed.match(instance, own))
        for instance, own in zip(instances, annotated, strict=True)
    ]
    known = Entries({*lexicon, *filter(None, annotated), *filter(None, keys)}, units)
    added = defaultdict(set, {key: set(names) for key, names in lexicon.items()})
    found = []
    for (instance, label), own, key in zip(pairs, annotated, keys, strict=True):
        found.append(key or known.key(instance))
        if found[-1] != (entry := own or known.plain(instance)):
            added[entry].add(label)
    return found, {key: sorted(names) for key, names in added.items()}


def _annotated_key(
    listed: Entries, lexicon: Mapping[str, Collection[str]], instance: Instance, label: str
) -> str | None:
    """Return the multiword key that an instance's annotation names or implies, if any."""
    plain = listed.plain(instance)
    if name := _marked(instance, "LU") or _marked(instance, ROLESET):
        entry = entry_name(name.rpartition(".")[0])
        if "_" in entry and instance.lemma in (head_word(entry), entry.partition("_")[0]):
            return f"{entry}.{listed.split(plain)[1]}" if listed.units else entry
    keys = [key for key in listed.multiword(instance) if label in lexicon[key]]
    if not keys or _marked(instance, "LU"):
        return None
    matched = (key for key in keys if listed.match(instance, key))
    later = {form.lower() for form in instance.sentence.forms[instance.target + 1 :]}
    # The parser may have misplaced the words. If only the entry has the label, that is enough.
    loose: Iterable[str] = (k for k in keys if later >= set(listed.split(k)[0].split("_")[1:]))
    return next(matched, None) or next(iter(() if label in lexicon.get(plain, ()) else loose), None)


def _marked(instance: Instance, key: str) -> str | None:
    return misc_values(instance.sentence.misc[instance.target]).get(key)


def _key_of(key: str, found: Match | None) -> str:
    return key.replace("_", " ") if found and found.is_doubtful else key
