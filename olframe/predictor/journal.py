"""The rows that a model has learned, in the order given. They are all that it depends on."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import Ints
from olframe.data import order
from olframe.data.contests import Contests, field_of, is_information
from olframe.data.values import MOST_COLUMNS, Words
from olframe.errors import TooLarge

PLACES = {0: (1, 1), 1: (1, 2), -1: (2, 1)}
_LEVELS = {"result": 0, "side": 1, "member": 2}


class Journal:
    """Results, in columns with room to spare. Rows are only ever added: a correction makes a new journal."""

    def __init__(self, rows: Contests | None = None) -> None:
        self.count = self._sides = self._members = self.turns = 0
        self._rooms = [0, 0, 0]
        self._columns: dict[str, NDArray[Any]] = {}
        self._levels: dict[str, int] = {}
        self._span: order.Span | None = order.Span()
        self._ends, self._ended = order.Ends(), 0
        self._counts, self._counted = np.zeros(0, np.int64), 0
        self.words: Words = {}
        self.unordered = 0
        """How many rows have sides whose order means nothing."""
        self.is_set = True
        """Whether every row is of a table with no times."""
        for name in ("item", "place"):
            self._column(name)
        if rows is not None:
            self.extend(rows)

    @property
    def is_duels(self) -> bool:
        return self._members == 2 * self.count

    @property
    def information(self) -> list[str]:
        return list(filter(is_information, self._columns))

    @property
    def has_scores(self) -> bool:
        return "score" in self._columns

    def _starts(self, row: int) -> tuple[int, int, int]:
        """Where a row's results, sides and members begin. It takes as long as the rows from there on."""
        columns, side, member = self._columns, 2 * row, 2 * row
        if row and not self.is_duels:
            side = self._sides - int(columns["sides"][row : self.count].sum()) if "sides" in columns else side
            later = (
                int(columns["members"][side : self._sides].sum())
                if "members" in columns
                else self._sides - side
            )
            member = self._members - later
        return row, side, member

    def rows(self, names: Any = (), start: int = 0) -> Contests:
        """A view of the rows from ``start`` on."""
        parts = list(map(slice, self._starts(start), (self.count, self._sides, self._members), strict=True))
        columns = {name: column[parts[self._levels[name]]] for name, column in self._columns.items()}
        return Contests(names, self.count - start, columns, self.words)

    def _column(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            if is_information(name) and len(self.information) >= MOST_COLUMNS:
                raise TooLarge(f"a model takes at most {MOST_COLUMNS} columns of side information")
            level, dtype, default = field_of(name)
            self._levels[name] = _LEVELS[level]
            self._columns[name] = np.full(self._rooms[_LEVELS[level]], default, dtype)
        return self._columns[name]

    def _make_room(self, *needed: int) -> None:
        rooms = [
            max(count, room + room // 4 + 64) if count > room else room
            for count, room in zip(needed, self._rooms, strict=True)
        ]
        larger = {}
        for name, column in self._columns.items():
            more = rooms[self._levels[name]] - len(column)
            larger[name] = (
                np.pad(column, (0, more), constant_values=field_of(name).default) if more else column
            )
        self._columns, self._rooms = larger, rooms

    def add(self, i: int, j: int, outcome: int, scores: Any, neutral: bool, time: float) -> None:
        """A duel with no side information, more quickly than :meth:`append`."""
        at, side, member, (results, sides, members) = self.count, self._sides, self._members, self._rooms
        if at == results or side + 2 > sides or member + 2 > members:
            self._make_room(at + 1, side + 2, member + 2)
        items, places = self._columns["item"], self._columns["place"]
        items[member], items[member + 1] = i, j
        places[side], places[side + 1] = PLACES[outcome]
        if scores:
            column = self._column("score")
            column[side], column[side + 1] = scores
        if neutral:
            self._column("neutral")[at] = True
        self._close(time, side + 2, member + 2)

    def append(self, row: Mapping[str, Any], time: float) -> None:
        """One result, as a list for each of its columns."""
        starts, rooms = (self.count, self._sides, self._members), self._rooms
        sides, members = self._sides + len(row["place"]), self._members + len(row["item"])
        if self.count == rooms[0] or sides > rooms[1] or members > rooms[2]:
            self._make_room(self.count + 1, sides, members)
        for name, values in row.items():
            column = self._columns[name] if name in self._columns else self._column(name)
            start = starts[self._levels[name]]
            if len(values) == 1:
                column[start] = values[0]
            else:
                column[start : start + len(values)] = values
        self.unordered += "unordered" in row
        self._close(time, sides, members)

    def _close(self, time: float, sides: int, members: int) -> None:
        """Give the next row its moment, and count it. With no time it comes after all that is known."""
        at, self.is_set = self.count, False
        if time == time:
            self._column("time")[at] = time
            self._span = _extended(self._span, time)
        else:
            self.turns += 1
            self._column("turn")[at] = self.turns
            if "time" in self._columns:
                self._column("after")[at] = self.span.last
        self.count, self._sides, self._members = at + 1, sides, members

    def extend(self, rows: Contests) -> None:
        """Rows whose moments are settled."""
        starts = self.count, self._sides, self._members
        stops = [start + rows.size(level) for start, level in zip(starts, _LEVELS, strict=True)]
        self._make_room(*stops)
        for name in [name for name in rows.columns if name != "line"]:
            column = self._column(name)
            column[starts[self._levels[name]] : stops[self._levels[name]]] = rows[name]
        if "turn" in rows:
            self.turns = max(self.turns, int(np.abs(rows["turn"]).max(initial=0)))
        if "time" in rows:
            self._span = None
        self.words.update({code: word for code, word in rows.words.items() if code not in self.words})
        self.unordered += int(rows["unordered"].sum())
        self.is_set = self.is_set and bool((rows["turn"] < 0).all())
        self.count, self._sides, self._members = stops

    def cut(self, count: int) -> None:
        """Take back the rows of a call that failed."""
        self.count, self._sides, self._members = starts = self._starts(count)
        self._span, self._ends, self._ended = None, order.Ends(), 0
        self._counts, self._counted = np.zeros(0, np.int64), 0
        for name, column in self._columns.items():
            column[starts[self._levels[name]] :] = field_of(name).default
        self.unordered = int(self.rows()["unordered"].sum())
        self.is_set = bool((self.rows()["turn"] < 0).all())

    def placed(self, rows: Contests, in_order: bool) -> Contests:
        """A table with its moments. One with no times joins the set that came just before it, if one did."""
        last = self.rows(start=max(0, self.count - 1))
        if not in_order and len(last) and last["turn"][0] < 0:
            return order.placed(rows, False, -int(last["turn"][0]), float(last["after"][0]))
        return order.placed(rows, in_order, self.turns + 1, self.span.last)

    @property
    def span(self) -> order.Span:
        if self._span is None:
            self._ends, self._ended = self._ends.adding(self.rows(start=self._ended)["time"]), self.count
            self._span = self._ends.span()
        return self._span

    def appearances(self, names: int) -> Ints:
        """How many rows each item is in."""
        counts, counted, self._counted = self._counts, self._counted, 0
        if not counted:
            counts = np.zeros(names, np.int64)
        elif len(counts) < names:
            counts = np.pad(counts, (0, names))
        np.add.at(counts, self._columns["item"][counted : self._members], 1)
        self._counts, self._counted = counts, self._members
        return counts[:names]


def _extended(span: order.Span | None, time: float) -> order.Span | None:
    """The span with one more time, or None where that takes a closer look."""
    if span is None or not span.is_calm:
        return None
    if span.last == -math.inf:
        return order.Span(time, time)
    return order.Span(span.first, time) if span.last <= time <= span.last + order.NEAR else None
