"""The one record of results, from every reader to every user."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import Floats, Ints
from olframe.data.words import quoted

Level = Literal["result", "side", "member"]
Mask = NDArray[np.bool_]


class Field(NamedTuple):
    level: Level
    dtype: type[np.generic]
    default: float


FIELDS = {
    "sides": Field("result", np.int32, 2),
    "time": Field("result", np.float64, math.nan),
    "neutral": Field("result", np.bool_, False),
    "unordered": Field("result", np.bool_, False),
    "turn": Field("result", np.int32, 0),
    "after": Field("result", np.float64, -math.inf),
    "line": Field("result", np.int32, 0),
    "members": Field("side", np.int32, 1),
    "place": Field("side", np.int16, 0),
    "score": Field("side", np.float64, math.nan),
    "item": Field("member", np.int32, 0),
}
"""Every column that results can have. Saved models hold them under these names.

``sides`` and ``members`` count a result's sides and a side's members. ``place`` is 1 for the best, equal in
a tie, and 0 if not yet played; a sign of +1 is stored as a win for the first side. ``unordered`` says that
the sides are listed by result, so that their order gives it away. ``line`` is a row's place in its source.
``time``, ``turn`` and ``after`` make up the moment; see :mod:`olframe.data.order`.
"""

PLACES = np.array([[1, 1], [1, 2], [2, 1]], np.int16)
"""The places in a duel for each outcome: 0 is a draw, +1 a win for the first, and -1 (the last) a loss."""


@attrs.frozen(eq=False)
class Contests:
    """Results in the order given. Each has several sides, and each side one or more of the ``names``.

    A column has a value for each result, each side or each member, one after another. One that is absent
    has its default throughout, so duels take no room for what only teams and races need.

    >>> race = Contests("abcd", 2, {"sides": np.array([3, 2]), "item": np.array([0, 1, 2, 3, 0])})
    >>> race.take(np.array([1]))["item"].tolist()
    [3, 0]
    """

    names: Sequence[Any]
    count: int
    columns: Mapping[str, NDArray[Any]]

    @classmethod
    def duels(cls, names: Sequence[Any], pairs: NDArray[Any], **columns: NDArray[Any] | None) -> Contests:
        """From arrays with a row for each result. A column that is None is left out."""
        given = {name: column for name, column in {"item": pairs, **columns}.items() if column is not None}
        flat = {name: np.asarray(column, FIELDS[name].dtype).reshape(-1) for name, column in given.items()}
        return cls(names, len(pairs), flat)

    def __len__(self) -> int:
        return self.count

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name in self.columns:
            return self.columns[name]
        level, dtype, default = FIELDS[name]
        return np.full(self.count if level == "result" else int(self["sides"].sum()), default, dtype)

    def replace(self, **columns: NDArray[Any] | None) -> Contests:
        """With these columns set, or dropped where they are None."""
        merged = {**self.columns, **columns}
        kept = {
            name: np.asarray(column, FIELDS[name].dtype)
            for name, column in merged.items()
            if column is not None
        }
        return Contests(self.names, self.count, {name: column.reshape(-1) for name, column in kept.items()})

    def take(self, rows: NDArray[Any]) -> Contests:
        """The results at these positions, in that order."""
        if "sides" in self.columns or "members" in self.columns:
            sides = _parts(self["sides"], rows)
            at = {"result": rows, "side": sides, "member": _parts(self["members"], sides)}
            taken = {name: column[at[FIELDS[name].level]] for name, column in self.columns.items()}
        else:
            taken = {
                name: column[rows]
                if len(column) == self.count
                else column.reshape(-1, 2).take(rows, 0).ravel()
                for name, column in self.columns.items()
            }
        return Contests(self.names, len(rows), taken)

    @property
    def pairs(self) -> NDArray[np.int32]:
        """The two items of each duel."""
        return self.columns["item"].reshape(self.count, 2)

    @property
    def outcomes(self) -> NDArray[np.int8]:
        """Each duel's outcome: +1 (the first wins, or the same side), -1 (the opposite) or 0 (a draw)."""
        places = self["place"]
        return (places[1::2] - places[::2]).astype(np.int8)

    @property
    def scores(self) -> Floats:
        return self["score"].reshape(self.count, 2)

    def swapped(self, rows: Mask) -> Contests:
        """With the two sides of these duels exchanged."""
        both = {name: self[name].reshape(-1, 2) for name in self.columns if FIELDS[name].level != "result"}
        return self.replace(
            **{name: np.where(rows[:, None], two[:, ::-1], two) for name, two in both.items()}
        )

    def describe(self, row: int, calendar: bool) -> str:
        """A duel, for a message. ``calendar`` says that times are dates."""
        one = self.take(np.array([row]))
        first, second = (quoted(self.names[item]) for item in one["item"])
        (scores,), (outcome,), (time,) = one.scores, one.outcomes, one["time"]
        result = (
            "{:g}-{:g}".format(*scores) if np.isfinite(scores).all() else f"{outcome:+d}" if outcome else "0"
        )
        when = f" {'on' if calendar else 'at time'} {time_text(time, calendar)}" if np.isfinite(time) else ""
        return f"{first} and {second}{when} ({result}{', neutral' if one['neutral'][0] else ''})"


def time_text(time: float, calendar: bool) -> str:
    return str(np.datetime64(int(time // 1), "D")) if calendar and abs(time) < 1e7 else f"{time:.10g}"


def _parts(counts: NDArray[Any], rows: NDArray[Any]) -> Ints:
    """The positions of the parts of these rows, where the rows have ``counts`` parts in turn."""
    sizes = counts[rows]
    return np.repeat(np.cumsum(counts)[rows] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
