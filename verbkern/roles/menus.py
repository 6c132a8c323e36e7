"""The roles that each frame or class allows, as the options of a network."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

import numpy as np

NO_SENSE = ""
NO_ROLE = 0  # the option that every menu has
# PropBank's labels mean something for any predicate, whatever its sense.
_PROPBANK = re.compile(r"([RC]-)?A(RG)?[0-9AM](-[A-Z]+)?")


class Menus:
    """`roles` lists each sense's roles. A predicate with no sense has those under NO_SENSE."""

    def __init__(self, roles: Mapping[str, Iterable[str]]) -> None:
        self.roles = {sense: sorted(names) for sense, names in sorted(roles.items())}
        names = sorted(set().union(*self.roles.values()))
        general = [name for name in names if _PROPBANK.fullmatch(name)]
        pairs = [(NO_SENSE, ""), *((NO_SENSE, name) for name in general)]
        pairs += [(sense, name) for sense, own in self.roles.items() for name in own]
        self._options = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
        self.names = [name for _, name in self._options]  # of each option's role
        self._rows = {sense: row for row, sense in enumerate(self.roles, 1)}
        # Row 0 serves a sense that the model does not know.
        self.options = [
            np.unique([NO_ROLE, *(self.option(sense, name) for name in (*general, *own))])
            for sense, own in [(NO_SENSE, []), *self.roles.items()]
        ]

    def row(self, sense: str) -> int:
        return self._rows.get(sense, 0)

    def offers(self, sense: str) -> bool:
        return len(self.options[self.row(sense)]) > 1

    def option(self, sense: str, role: str) -> int:
        return self._options.get((sense, role)) or self._options[NO_SENSE, role]

    def option_parts(self) -> np.ndarray:
        """Give each option a part of its own, and one shared by all roles of its name."""
        shared = np.unique(self.names, return_inverse=True)[1]
        return np.column_stack([shared, shared.max() + 1 + np.arange(len(shared))])
