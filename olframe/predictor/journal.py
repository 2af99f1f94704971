"""The rows that a model has learned, in the order given. They are all that it depends on."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import Ints
from olframe.data import order
from olframe.data.contests import FIELDS, Contests

_PLACES = {0: (1, 1), 1: (1, 2), -1: (2, 1)}


class Journal:
    """Duels, in columns with room to spare. Rows are only ever added: a correction makes a new journal."""

    def __init__(self, rows: Contests | None = None) -> None:
        self.count = self.turns = self._room = 0
        self._columns: dict[str, NDArray[Any]] = {}
        self._span: order.Span | None = order.Span()
        self._ends, self._ended = order.Ends(), 0
        self._counts, self._counted = np.zeros(0, np.int64), 0
        self.unordered = 0
        """How many rows have sides whose order means nothing."""
        for name in ("item", "place"):
            self._column(name)
        if rows is not None:
            self.extend(rows)

    def rows(self, names: Any = (), start: int = 0) -> Contests:
        """A view of the rows from ``start`` on."""
        columns = {name: column[start : self.count].reshape(-1) for name, column in self._columns.items()}
        return Contests(names, self.count - start, columns)

    def _blank(self, name: str, count: int) -> NDArray[Any]:
        level, dtype, _ = FIELDS[name]
        return np.empty(count if level == "result" else (count, 2), dtype)

    def _column(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            column = self._blank(name, self._room)
            column[:] = FIELDS[name].default
            self._columns[name] = column
        return self._columns[name]

    def _make_room(self, count: int) -> None:
        room = max(count, self._room + self._room // 4 + 64)
        larger = {name: self._blank(name, room) for name in self._columns}
        for name, column in larger.items():
            column[: self.count], column[self.count :] = (
                self._columns[name][: self.count],
                FIELDS[name].default,
            )
        self._columns, self._room = larger, room

    def add(self, i: int, j: int, outcome: int, scores: Any, neutral: bool, time: float) -> None:
        """One row. With no time it comes after all that is known."""
        at = self.count
        if at == self._room:
            self._make_room(at + 1)
        columns = self._columns
        items, places = columns["item"], columns["place"]
        items[at, 0], items[at, 1] = i, j
        places[at, 0], places[at, 1] = _PLACES[outcome]
        if scores:
            self._column("score")[at] = scores
        if neutral:
            self._column("neutral")[at] = True
        if time == time:
            self._column("time")[at] = time
            self._span = _extended(self._span, time)
        else:
            self.turns += 1
            self._column("turn")[at] = self.turns
            if "time" in columns:
                self._column("after")[at] = self.span.last
        self.count = at + 1

    def extend(self, rows: Contests) -> None:
        """Rows whose moments are settled."""
        start, stop = self.count, self.count + len(rows)
        if stop > self._room:
            self._make_room(stop)
        for name in rows.columns.keys() - {"line"}:
            self._column(name)[start:stop].reshape(-1)[:] = rows[name]
        if "turn" in rows:
            self.turns = max(self.turns, int(np.abs(rows["turn"]).max(initial=0)))
        if "time" in rows:
            self._span = None
        self.count, self.unordered = stop, self.unordered + int(rows["unordered"].sum())

    def cut(self, count: int) -> None:
        """Take back the rows of a call that failed."""
        self.count, self._span, self._ends, self._ended = count, None, order.Ends(), 0
        self._counts, self._counted = np.zeros(0, np.int64), 0
        for name, column in self._columns.items():
            column[count:] = FIELDS[name].default
        self.unordered = int(self.rows()["unordered"].sum())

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
        np.add.at(counts, self._columns["item"][counted : self.count].ravel(), 1)
        self._counts, self._counted = counts, self.count
        return counts[:names]


def _extended(span: order.Span | None, time: float) -> order.Span | None:
    """The span with one more time, or None where that takes a closer look."""
    if span is None or not span.is_calm:
        return None
    if span.last == -math.inf:
        return order.Span(time, time)
    return order.Span(span.first, time) if span.last <= time <= span.last + order.NEAR else None
