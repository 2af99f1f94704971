"""Put rounds, given as columns by name, into the arrays that the kernels read."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olframe_auto.rounds import ROUND, SIDE

Rows = Mapping[str, Any]
"""Arrays or lists, with a value for each round, each side or each member, one after another.

``item`` is needed. The others are those of ``_DEFAULTS``, and side information: ``odds``, and names that
start with ``context/`` (for each round), ``before/`` or ``after/`` (for each side). A list that
has been given must not be changed.
"""

_DEFAULTS = {"sides": 2, "time": math.nan, "draw_odds": math.nan, "neutral": 0, "timeless": 0, "continues": 0}
_OF_ROUNDS = frozenset(_DEFAULTS)
_DEFAULTS |= {"members": 1, "place": 0, "score": math.nan}


def is_information(name: str) -> bool:
    return "/" in name or name == "odds"


class Inputs:
    """Room for this many members, and so for as many sides and half as many rounds."""

    def __init__(self, room: int, columns: list[str]) -> None:
        self.room = room
        self.rounds, self.sides = np.zeros(room // 2, ROUND), np.zeros(room, SIDE)
        self.members, self.values = np.zeros(room, np.int64), np.full((room, len(columns)), math.nan)
        self._fields: dict[str, NDArray[Any]] = {
            name: (self.rounds if name in _OF_ROUNDS else self.sides)[name] for name in _DEFAULTS
        }
        for name, field in self._fields.items():
            field[:] = _DEFAULTS[name]
        self._fields |= {"item": self.members, **dict(zip(columns, self.values.T, strict=True))}
        self.log_odds, self.draws, self.wins = self.rounds["log_odds"], self.rounds["draw"], self.sides["win"]
        self._written: dict[str, int] = {}
        self._last: dict[str, Any] = {}
        self._met: set[str] = set()

    def lacks(self, rows: Rows) -> list[str]:
        """The side information that has no column here."""
        if rows.keys() <= self._met:
            return []
        self._met.update(name for name in rows if name in self._fields or not is_information(name))
        return [name for name in rows if name not in self._met]

    def load(self, rows: Rows) -> None:
        """Side information that has no column here is left out."""
        fields, written, last = self._fields, self._written, self._last
        if not written.keys() <= rows.keys():
            for name in written.keys() - rows.keys():
                fields[name][: written[name]] = _DEFAULTS.get(name, math.nan)
                del written[name], last[name]
        for name, values in rows.items():
            # A round is mostly like the last, and to compare lists is quicker than to copy one.
            if name in fields and (type(values) is np.ndarray or values != last.get(name)):
                if name.startswith("context/"):
                    values = np.asarray(values).repeat(rows.get("sides", 2))
                if (count := len(values)) > written.get(name, 0):
                    written[name] = count
                fields[name][:count], last[name] = values, None if type(values) is np.ndarray else values
