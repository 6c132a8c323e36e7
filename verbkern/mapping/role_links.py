"""Induce the thematic role of each frame element, which the paper's authors assigned by hand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from scipy.optimize import linear_sum_assignment

from verbkern.lexicons.framenet import FrameNet
from verbkern.lexicons.verbnet import VerbNet
from verbkern.mapping.positions import cosine
from verbkern.mapping.valence import Slots, Usage, role_slots

# Common names of frame elements, with the roles that they suggest, likeliest first.
_SUGGESTIONS = {
    "Agent Speaker Communicator Self_mover Creator Donor Seller Buyer Protagonist": "Agent",
    "Cognizer Perceiver Perceiver_passive Perceiver_agentive": "Experiencer Agent",
    "Cause": "Cause Causer Agent Stimulus",
    "Addressee": "Recipient Patient",
    "Message Content Information Topic": "Topic Theme Stimulus",
    "Phenomenon": "Stimulus Theme",
    "Undergoer Victim Patient": "Patient Theme",
    "Theme Entity Item Goods Evaluee": "Theme Patient",
    "Goal": "Destination Goal Recipient Result",
    "Source": "Source Initial_Location",
    "Path Area": "Trajectory Location",
    "Place Ground": "Location",
    "Money": "Asset",
    "Created_entity": "Product Result",
    "Distance Difference": "Extent",
    "Reason Explanation": "Cause Attribute",
}
_SUGGESTED = {
    name: roles.split() for names, roles in _SUGGESTIONS.items() for name in names.split()
}
# Outside a frame's core, these take the roles that PropBank's adjuncts have in every class.
_ADJUNCTS = {
    **{"Time": "Time", "Duration": "Time", "Frequency": "Time", "Place": "Location"},
    **{"Manner": "Manner", "Means": "Manner", "Purpose": "Purpose"},
    **{"Reason": "Cause", "Explanation": "Cause"},
}
_SENTIENT_ROLES = frozenset(
    {"Agent", "Co-Agent", "Experiencer", "Recipient", "Beneficiary", "Pivot"}
)
# A name's evidence is multiplied by this for each step up the frame hierarchy, and for each step
# down its list of suggested roles.
_DECAY = 0.7
_LEAST_AFFINITY = 0.3  # A core element with less affinity for every role gets none.


class RoleLinker:
    """Links frame elements to roles by their names, their ancestors' names, and their syntax."""

    def __init__(self, framenet: FrameNet, verbnet: VerbNet, usage: Mapping[str, Usage]) -> None:
        self._frames, self._classes, self._usage = framenet.frames, verbnet.classes, usage
        self._parents: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for relation in framenet.relations:
            if relation.kind in ("Inheritance", "Using", "Perspective_on"):
                for element, inherited in relation.elements.items():
                    self._parents[relation.child, element].append((relation.parent, inherited))
        self._everywhere = role_slots(
            f for each in self._classes.values() for f in each.all_frames()
        )
        self._slots_in = cache(lambda number: role_slots(self._classes[number].all_frames()))

    def induce(self, frame: str, verb_class: str | None = None) -> dict[str, str]:
        """Return the role of each element of a frame that gets one.

        The roles are those of `verb_class` or, with no class, all of VerbNet's.
        """
        slots = self._slots_in(verb_class) if verb_class else self._everywhere
        kinds, roles = self._frames[frame].elements, sorted(slots)
        links = {
            name: _ADJUNCTS[name] for name in kinds if name in _ADJUNCTS and kinds[name] != "Core"
        }
        elements = [name for name in kinds if name not in links]
        if not roles or not elements:
            return links
        commonest = max(sum(each.values()) for each in slots.values())
        affinity = [
            list(self._affinities(frame, name, roles, slots, commonest)) for name in elements
        ]
        for name, row in zip(elements, affinity, strict=True):
            if max(row) >= (_LEAST_AFFINITY if kinds[name].startswith("Core") else 1):
                links[name] = roles[row.index(max(row))]
        # The frequent core elements are different participants, so they are assigned distinct
        # roles, even where several have the same best one.
        counts = {name: sum(self._usage[frame].slots.get(name, {}).values()) for name in elements}
        main = [
            n
            for n, e in enumerate(elements)
            if kinds[e] == "Core" and counts[e] >= 0.3 * max(counts.values())
        ]
        for row_number, column in zip(
            *linear_sum_assignment([affinity[n] for n in main] or [[]], True), strict=True
        ):
            if affinity[main[row_number]][column] >= _LEAST_AFFINITY:
                links[elements[main[row_number]]] = roles[column]
        return links

    def _affinities(
        self,
        frame: str,
        element: str,
        roles: list[str],
        slots: Mapping[str, Slots],
        commonest: float,
    ) -> Iterable[float]:
        """Yield how well an element fits each role, by its name, syntax and semantic type.

        `commonest` is the count of the most frequent role in `slots`.
        """
        named = self._named_roles(frame, element)
        seen = self._usage[frame].slots.get(element, {})
        sentient = self._frames[frame].semantic_types.get(element) in ("Sentient", "Human")
        for role in roles:
            frequency = (sum(slots[role].values()) / commonest) ** 0.25
            syntax = cosine(seen, slots[role]) * frequency + 0.1 * frequency
            yield named.get(role, 0) + syntax + 0.3 * (sentient and role in _SENTIENT_ROLES)

    def _named_roles(self, frame: str, element: str) -> dict[str, float]:
        """Return how strongly the names of an element and of its ancestors suggest each role."""
        strength: dict[str, float] = {}
        level, weight = {(frame, element)}, 1.0
        while level and weight > 0.1:
            for _, name in level:
                for rank, role in enumerate(_SUGGESTED.get(name, [name.title()])):
                    strength[role] = max(strength.get(role, 0), weight * _DECAY**rank)
            level, weight = (
                {up for each in level for up in self._parents.get(each, ())},
                weight * _DECAY,
            )
        return strength
