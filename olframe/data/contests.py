"""The one record of results, from every reader to every user."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import Floats, Ints
from olframe.data.values import Words
from olframe.data.words import listed, quoted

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
    "strength": Field("result", np.float64, 1.0),
    "draw_odds": Field("result", np.float64, math.nan),
    "context/": Field("result", np.float64, math.nan),
    "members": Field("side", np.int32, 1),
    "place": Field("side", np.int16, 0),
    "score": Field("side", np.float64, math.nan),
    "odds": Field("side", np.float64, math.nan),
    "before/": Field("side", np.float64, math.nan),
    "after/": Field("side", np.float64, math.nan),
    "item": Field("member", np.int32, 0),
}
"""Every column that results can have. Saved models hold them under these names.

``sides`` and ``members`` count a result's sides and a side's members. ``place`` is 1 more than the number of
sides ahead, or 0 if not yet played; a sign of +1 is stored as a win for the first side. ``unordered`` says
that the sides are listed by result, so that their order gives it away. ``line`` is a row's place in its file.
``strength`` is the size of a rating, such as 7 for -7.
``time``, ``turn`` and ``after`` make up the moment; see :mod:`olframe.data.order`. A name that ends in a
slash is followed by that of a piece of side information, held as :mod:`olframe.data.values` says.
"""

MOST_SIDES = 30_000

PLACES = np.array([[1, 1], [1, 2], [2, 1]], np.int16)
"""The places in a duel for each outcome: 0 is a draw, +1 a win for the first, and -1 (the last) a loss."""


def field_of(name: str) -> Field:
    return FIELDS[name[: name.find("/") + 1] or name]


def is_information(name: str) -> bool:
    return "/" in name or name in ("odds", "draw_odds")


@attrs.frozen(eq=False, slots=False)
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
    words: Words = attrs.field(factory=dict)

    @classmethod
    def duels(cls, names: Any, pairs: NDArray[Any], **columns: NDArray[Any] | None) -> Contests:
        """From arrays with a row for each result. A column that is None is left out."""
        given = {name: column for name, column in {"item": pairs, **columns}.items() if column is not None}
        flat = {name: np.asarray(column, field_of(name).dtype).reshape(-1) for name, column in given.items()}
        return cls(names, len(pairs), flat)

    def __len__(self) -> int:
        return self.count

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name in self.columns:
            return self.columns[name]
        level, dtype, default = field_of(name)
        return np.full(self.size(level), default, dtype)

    def size(self, level: str) -> int:
        """How many results, sides or members there are."""
        if level == "side":
            return int(self["sides"].sum()) if "sides" in self.columns else 2 * self.count
        return self.count if level == "result" else len(self.columns["item"])

    @property
    def is_duels(self) -> bool:
        """Whether every result is between two items."""
        return len(self.columns["item"]) == 2 * self.count

    @property
    def information(self) -> list[str]:
        return list(filter(is_information, self.columns))

    @functools.cached_property
    def first_sides(self) -> Ints:
        """Where each result's sides begin."""
        return np.cumsum(self["sides"]) - self["sides"]

    @functools.cached_property
    def first_members(self) -> Ints:
        """Where each side's members begin."""
        return np.cumsum(self["members"]) - self["members"]

    def owners(self, level: Level) -> Ints:
        """The result that each side, or each member, belongs to."""
        rows = np.arange(self.count).repeat(self["sides"])
        return rows if level == "side" else rows.repeat(self["members"])

    def replace(self, **columns: NDArray[Any] | None) -> Contests:
        """With these columns set, or dropped where they are None."""
        merged = {**self.columns, **columns}
        kept = {
            name: np.asarray(column, field_of(name).dtype)
            for name, column in merged.items()
            if column is not None
        }
        return attrs.evolve(self, columns={name: column.reshape(-1) for name, column in kept.items()})

    def take(self, rows: NDArray[Any]) -> Contests:
        """The results at these positions, in that order."""
        if not self.is_duels:
            return self._rearranged(rows, runs(self.first_sides[rows], self._counts("sides", rows)))
        taken = {
            name: column[rows] if len(column) == self.count else column.reshape(-1, 2).take(rows, 0).ravel()
            for name, column in self.columns.items()
        }
        return Contests(self.names, len(rows), taken, self.words)

    def _counts(self, name: str, at: Ints) -> NDArray[Any]:
        return self.columns[name][at] if name in self.columns else np.full(len(at), FIELDS[name].default)

    def _rearranged(self, rows: Ints, sides: Ints) -> Contests:
        at = {
            "result": rows,
            "side": sides,
            "member": runs(self.first_members[sides], self._counts("members", sides)),
        }
        taken = {name: column[at[field_of(name).level]] for name, column in self.columns.items()}
        return Contests(self.names, len(rows), taken, self.words)

    @property
    def pairs(self) -> NDArray[np.int32]:
        """The two items of each duel."""
        return self.columns["item"].reshape(self.count, 2)

    def both(self, name: str) -> NDArray[Any]:
        """A side's column, for the first two sides of each result."""
        column = self[name]
        return (
            column.reshape(-1, 2)
            if len(column) == 2 * self.count
            else column[self.first_sides[:, None] + np.arange(2)]
        )

    @property
    def outcomes(self) -> NDArray[np.int8]:
        """For the first two sides: +1 (the first wins, or the same side), -1 (the opposite) or 0 (a draw)."""
        first, second = self.both("place").T
        return np.sign(second - first).astype(np.int8)

    @property
    def scores(self) -> Floats:
        return self.both("score")

    def swapped(self, rows: Mask) -> Contests:
        """With the first two sides of these results exchanged."""
        sides, firsts = np.arange(self.size("side")), self.first_sides[rows]
        sides[firsts], sides[firsts + 1] = firsts + 1, firsts
        return self._rearranged(np.arange(self.count), sides)

    def in_text_order(self) -> Contests:
        """With each team's members, and each event's sides, in the order of their names.

        The order in which they were listed may give the result away, and must change nothing.
        """
        if self.is_duels and "sides" not in self.columns:
            return self
        used, items = np.unique(self["item"], return_inverse=True)
        texts = [str(self.names[at]) for at in used.tolist()]
        ranks = np.argsort(sorted(range(len(texts)), key=texts.__getitem__))[items]
        members = np.argsort(np.arange(self.size("side")).repeat(self["members"]) * len(texts) + ranks)
        rows, owners = self.replace(item=self["item"][members]), self.owners("side")
        if "sides" not in self.columns:
            return rows
        keys = owners * len(texts) + ranks[members][self.first_members] * self["unordered"][owners]
        return rows._rearranged(np.arange(self.count), np.argsort(keys, kind="stable"))

    def repeats(self) -> Mask:
        """Which results name an item twice."""
        if self.is_duels:
            return self.pairs[:, 0] == self.pairs[:, 1]
        keys = np.sort(self.owners("member") << 32 | self["item"])
        return np.bincount(keys[1:][keys[1:] == keys[:-1]] >> 32, minlength=self.count) > 0

    def sides_of(self, items: Sequence[int]) -> Ints:
        """The positions of the sides whose members are just these items."""
        among = np.add.reduceat(np.isin(self["item"], items), self.first_members, dtype=np.int32)
        return np.flatnonzero((among == len(items)) & (self["members"] == len(items)))

    def teams(self) -> list[list[Any]]:
        """Each side's names."""
        names, stops = [self.names[item] for item in self["item"].tolist()], np.cumsum(self["members"])
        return [
            names[start:stop] for start, stop in zip(self.first_members.tolist(), stops.tolist(), strict=True)
        ]

    def describe(self, row: int, calendar: bool) -> str:
        """A result, for a message. ``calendar`` says that times are dates."""
        one = self.take(np.array([row]))
        sides = [" + ".join(map(str, team)) for team in one.teams()]
        (scores,), (outcome,), (time,) = one.scores, one.outcomes, one["time"]
        when = f" {'on' if calendar else 'at time'} {time_text(time, calendar)}" if np.isfinite(time) else ""
        if len(sides) > 2:
            return f"the event of {listed([sides[at] for at in np.argsort(one['place'])], 3)}{when}"
        rating = f"{outcome * one['strength'][0]:+g}" if outcome else "0"
        result = "{:g}-{:g}".format(*scores) if np.isfinite(scores).all() else rating
        ground = ", neutral" if one["neutral"][0] else ""
        return f"{quoted(sides[0])} and {quoted(sides[1])}{when} ({result}{ground})"


def time_text(time: float, calendar: bool) -> str:
    return str(np.datetime64(int(time // 1), "D")) if calendar and abs(time) < 1e7 else f"{time:.10g}"


def places_of(marks: Floats, sides: Ints) -> Ints:
    """Each side's place in its result, where a lower mark is better.

    >>> places_of(np.array([7.0, 3.0, 7.0, 9.0, 2.0, 1.0]), np.array([4, 2])).tolist()
    [2, 1, 2, 4, 2, 1]
    """
    owners, at = np.arange(len(sides)).repeat(sides), np.arange(len(marks))
    order, places = np.lexsort((marks, owners)), np.empty_like(at)
    is_new = (np.diff(marks[order], prepend=np.nan) != 0) | (np.diff(owners, prepend=-1) != 0)
    places[order] = 1 + np.maximum.accumulate(at * is_new) - (np.cumsum(sides) - sides)[owners]
    return places


def runs(starts: Ints, sizes: NDArray[Any]) -> Ints:
    """The positions in runs of these sizes, from these starts."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
