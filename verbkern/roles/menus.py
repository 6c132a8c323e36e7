"""The roles that each frame or class allows, as the options of a network."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

import numpy as np

from verbkern.syntax.labels import NONE

NO_ROLE = 0  # the option that every menu has
_NUMBERED = re.compile(r"A(RG)?[0-5]")


class Menus:
    """`roles` lists each sense's roles. A predicate with no sense has those under `none`."""

    def __init__(self, roles: Mapping[str, Iterable[str]]) -> None:
        self.roles = {sense: sorted(names) for sense, names in sorted(roles.items())}
        # PropBank's labels mean something for any predicate, whatever its sense.
        self._is_propbank = any(map(_NUMBERED.fullmatch, self.roles[NONE]))
        shared = self.roles[NONE] if self._is_propbank else []
        pairs = [(NONE, ""), *((sense, name) for sense, own in self.roles.items() for name in own)]
        self._options = {pair: number for number, pair in enumerate(pairs)}
        self.names = [name for _, name in pairs]  # of each option's role
        self.rows = {sense: row for row, sense in enumerate(self.roles)}
        self.options = [
            np.unique([NO_ROLE, *(self.option(sense, name) for name in (*shared, *own))])
            for sense, own in self.roles.items()
        ]

    def serving(self, sense: str) -> str:
        """Return the sense whose menu is used for this one."""
        return NONE if self._is_propbank and sense not in self.rows else sense

    def offers(self, sense: str) -> bool:
        return sense in self.rows and len(self.options[self.rows[sense]]) > 1

    def option(self, sense: str, role: str) -> int:
        return self._options.get((sense, role)) or self._options[NONE, role]

    def option_parts(self) -> np.ndarray:
        """Give each option a part of its own, and one shared by all roles of its name."""
        shared = np.unique(self.names, return_inverse=True)[1]
        return np.column_stack([shared, shared.max() + 1 + np.arange(len(shared))])
