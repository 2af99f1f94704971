"""Keep a rater in step with a journal, so that it depends on the rows alone and not on how they came."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import Floats, Ints, State
from olframe.data import order
from olframe.data.contests import Contests, Mask
from olframe.predictor.journal import Journal
from olframe.predictor.raters import SPARE, Answers, Maker, Opening, Rater, capacity_for
from olframe.predictor.roster import Roster

_ROWS_AT_ONCE = 1 << 16
_NO_ROWS = np.zeros(0, np.int64)
_BEFORE_ALL = (-math.inf, -1)

Moment = tuple[float, int]


class Timeline:
    """Plays a journal's rows to a rater, moment by moment.

    The last moment is *open* if it is dated, since more rows may join it. The rater can be rewound to its
    start, so a row that joins it replays it alone. A row that comes earlier replays all. A row with a
    lone time, far from the rest, is played last and at the latest of the others, so it stays open too.

    Items are *seated* at the rater in the order in which they first play.
    """

    def __init__(self, maker: Maker, journal: Journal, roster: Roster, opening: Opening | None) -> None:
        self._maker, self._journal, self._roster, self._opening = maker, journal, roster, opening
        self._rater: Rater | None = None
        self._done = -1  # the journal's rows that the rater holds; -1 if it cannot be trusted

    def _start(self, seated: Ints | None = None) -> Rater:
        """A rater that holds no stored row; or a blank one, to be restored, with these items seated."""
        opening, self._rater = self._opening if seated is None else None, None
        seated = np.arange(opening.names if opening else 0) if seated is None else seated
        self._seats = np.full(len(self._roster.names) + SPARE, -1, np.int32)
        self._seats[seated], self._seated = np.arange(len(seated)), len(seated)
        self._room, self.leans = capacity_for(len(seated)), np.zeros(self._journal.count, np.int8)
        self._played, self._closed, self._earliest = 0, _BEFORE_ALL, -math.inf
        self._open, self._open_at, self._kept = _NO_ROWS, _BEFORE_ALL, (None, 0)
        self._rater = self._maker.rater(len(seated), opening)
        return self._rater

    def rater(self) -> Rater:
        """The rater, having learned every row."""
        if self._done != self._journal.count or self._rater is None:
            self.catch_up(may_replay=True)
        return self._rater  # type: ignore[return-value]

    def seats(self, i: int, j: int) -> tuple[int, int]:
        """The seats of two items. One that has not played gets the seat that it would take."""
        try:
            a, b = self._seats.item(i), self._seats.item(j)
        except IndexError:
            a, b = (self._seats.item(item) if item < len(self._seats) else -1 for item in (i, j))
        if a >= 0 <= b:
            return a, b
        return self._seated if a < 0 else a, self._seated + (a < 0) if b < 0 else b

    @property
    def seating(self) -> NDArray[np.int32]:
        """Each item's seat, or -1."""
        return self._seats

    def seated(self) -> Ints:
        """The item in each seat."""
        items = np.flatnonzero(self._seats >= 0)
        return items[np.argsort(self._seats[items])]

    def seats_of(self, items: Sequence[int]) -> list[int]:
        """As :meth:`seats`, for any number of items."""
        if max(items) >= len(self._seats):
            self._seats = np.pad(self._seats, (0, max(items)), constant_values=-1)
        seats = list(map(self._seats.item, items))
        if -1 in seats:
            free = itertools.count(self._seated)
            seats = [seat if seat >= 0 else next(free) for seat in seats]
            self._grow(next(free) - SPARE)
        return seats

    def follow(self, items: Sequence[int], time: float, duel: Any, row: dict[str, Any] | None = None) -> None:
        """Play the journal's last row at once if it starts a new moment, which is the common case.

        It is a ``duel``'s ground, outcome and scores, or else a ``row`` as the rater takes it.
        """
        journal, rater, at = self._journal, self._rater, self._done
        if at + 1 != journal.count or rater is None:
            return
        span = journal.span
        moment = (time, 0) if time == time else (span.last, journal.turns)
        if span.has_lone or moment <= self._open_at or moment <= self._closed or self._earliest > -math.inf:
            return
        self._done = -1
        seats = self.seats(*items) if duel else self.seats_of(items)
        if row:
            row["item"] = seats
            if "unordered" in row and not self._maker.is_mixed:  # the mixture is blind to order
                row["swap"] = order.coins(np.array([self._played]), self._maker.seed)
        if time == time:
            self._closed = max(self._closed, self._open_at)
            self._kept = rater.checkpoint(row or {"item": seats}, 1), self._seated
            self._open, self._open_at = np.array([at]), moment
        else:
            self._closed, self._open, self._open_at = moment, _NO_ROWS, _BEFORE_ALL
        is_new = max(seats) >= self._seated
        if is_new or at >= len(self.leans):
            self._make_room()
        if row:
            log_odds = rater.play(row, 1)["log_odds"].item()
            self.leans[at] = (log_odds > 0) - (log_odds < 0)
        else:
            self.leans[at] = rater.learn(seats[0], seats[1], duel[0], time, duel[1], duel[2])
        if is_new:
            self._seats[list(items)], self._seated = seats, max(seats) + 1
            self._grow(self._seated)
        self._played += 1
        self._done = at + 1

    def _make_room(self) -> None:
        if (count := self._journal.count) > len(self.leans):
            self.leans = np.pad(self.leans, (0, count))
        if (names := len(self._roster.names) + SPARE) > len(self._seats):
            self._seats = np.pad(self._seats, (0, names), constant_values=-1)

    def _grow(self, count: int) -> None:
        if count + SPARE > self._room and self._rater:
            self._rater.grow(capacity_for(count))
            self._room = capacity_for(count)

    def catch_up(self, may_replay: bool) -> None:
        """Play the rows that the rater lacks. That takes a replay if one belongs before those that it has."""
        journal, done, span = self._journal, self._done, self._journal.span
        first = _first_moment(self._rows(start=max(done, 0)))
        early = span.first if span.has_lone and (journal.rows()["time"] < span.first).any() else -math.inf
        is_valid = done >= 0 and first > self._closed and (early == self._earliest or not done)
        reopens = (
            is_valid and len(self._open) > 0 and (first <= self._open_at or self._open_at[0] > span.last)
        )
        if not is_valid or self._closed[0] > span.last or (reopens and self._kept[0] is None):
            if not may_replay:
                return
            self._done, done, reopens = -1, 0, False
            self._start()
        self._done, self._earliest = -1, early
        self._make_room()
        rows = np.arange(done, journal.count)
        if reopens:
            rows = np.concatenate([self._rewind(), rows])
        elif len(rows):
            self._closed, self._open, self._open_at = max(self._closed, self._open_at), _NO_ROWS, _BEFORE_ALL
        if len(rows):
            self._play_rest(rows)
        self._done = journal.count

    def _rows(self, start: int = 0) -> Contests:
        """The journal's rows, where those of a lone early time come after all others."""
        rows, span = self._journal.rows(start=start), self._journal.span
        if not (span.has_lone and (early := rows["time"] < span.first).any()):
            return rows
        return rows.replace(after=np.where(early, math.inf, rows["after"]))

    def _rewind(self) -> Ints:
        """Undo the open moment, and return its rows."""
        rows, (kept, seated) = self._open, self._kept
        self._rater.rewind(kept)  # type: ignore[union-attr]
        first = int(rows.min())
        items = self._journal.rows(start=first).take(rows - first)["item"]
        self._seats[items[self._seats[items] >= seated]] = -1
        self._seated, self._played = seated, self._played - len(rows)
        self._open, self._open_at = _NO_ROWS, _BEFORE_ALL
        return rows

    def _play_rest(self, rows: Ints) -> None:
        first, last = int(rows.min()), self._journal.span.last
        stored = self._rows(first)
        is_all = len(rows) == len(stored) and (np.diff(rows) == 1).all()
        given = stored if is_all else stored.take(rows - first)
        within, continues = order.arranged(given, self._roster.hashes, self._maker.seed)
        rows, times, turns = rows[within], order.starts(given)[within], np.abs(given["turn"][within])
        usual = int(np.searchsorted(times, last, side="right"))
        closed = usual if not usual or turns[usual - 1] else int(np.searchsorted(times, times[usual - 1]))
        if closed:
            self._closed = float(times[closed - 1]), int(turns[closed - 1])
        open_at = float(times[-1]), int(turns[-1])
        del given, within, times, turns
        for run in _runs(continues[:closed]):
            self._play(stored.take(rows[run] - first), rows[run], continues[run])
        if closed < len(rows):
            self._play(stored.take(rows[closed:] - first), rows[closed:], continues[closed:], is_open=True)
            self._open, self._open_at = rows[closed:].copy(), open_at

    def _play(
        self, batch: Contests, rows: Ints, continues: Mask, is_open: bool = False, scored: bool = False
    ) -> Answers:
        """Play a ``batch`` of whole moments, which are these ``rows`` of the journal."""
        seated, span = self._seated, self._journal.span
        items: NDArray[Any] = self._seats[batch["item"]]
        if (unseated := items < 0).any():
            newcomers, firsts = np.unique(batch["item"][unseated], return_index=True)
            self._seats[newcomers[np.argsort(firsts)]] = seated + np.arange(len(newcomers))
            self._seated += len(newcomers)
            self._grow(self._seated)
            items = self._seats[batch["item"]]
        given = rounds_of(batch, self._played, self._maker.seed) | {"item": items}
        if span.has_lone and "time" in given:
            given["time"] = np.where(_is_lone(given["time"], span), span.last, given["time"])
        if continues.any():
            given["continues"] = continues
        rater: Rater = self._rater  # type: ignore[assignment]
        if is_open:
            self._kept = rater.checkpoint(given, len(rows)), seated
        answers = rater.play(given, len(rows), scored)
        self.leans[rows], self._played = np.sign(answers["log_odds"]), self._played + len(rows)
        return answers

    def forecasts(self, without: Sequence[str] = ()) -> Iterator[tuple[Ints, Contests, Mask, Answers]]:
        """Replay all, perhaps ``without`` some columns. Yields runs of whole moments in the order of play:
        their positions, their rows, whether each row's moment continues, and the scored answers."""
        stored, self._done = self._rows(), -1
        self._start()
        rows, continues = order.arranged(stored, self._roster.hashes, self._maker.seed)
        for run in _runs(continues):
            batch = stored.take(rows[run]).replace(**dict.fromkeys(without))
            yield rows[run], batch, continues[run], self._play(batch, rows[run], continues[run], scored=True)
        self._done = len(stored)

    @contextmanager
    def cache(self) -> Iterator[State]:
        """What :meth:`resume` needs in place of a replay: the rater as it stood before the open moment."""
        rater = self.rater()
        if len(self._open) and self._kept[0] is None:
            yield {}
            return
        self._done = -1
        rows = self._rewind() if len(self._open) else _NO_ROWS
        state = {f"rater/{name}": array for name, array in rater.state().items()}
        marks, leans = np.array([*self._closed, self._earliest]), self.leans[: self._journal.count]
        yield (
            {"seated": self.seated(), "open": rows, "marks": marks, "leans": leans, **state} if state else {}
        )
        self._reopen(rows)

    def resume(self, cache: State) -> None:
        rater = self._start(cache["seated"])
        rater.restore(
            {name.removeprefix("rater/"): cache[name] for name in cache if name.startswith("rater/")}
        )
        time, turn, self._earliest = cache["marks"].tolist()
        self._closed, self._played = (time, int(turn)), self._journal.count - len(cache["open"])
        self.leans[:] = cache["leans"]
        self._reopen(cache["open"])

    def _reopen(self, rows: Ints) -> None:
        if len(rows):
            self._play_rest(rows)
        self._done = self._journal.count


def rounds_of(rows: Contests, position: int, seed: int) -> dict[str, Any]:
    """Rows as a rater takes them, to be played from this position on."""
    given: dict[str, Any] = {**rows.columns, "words": rows.words}
    if "turn" in rows and (timeless := rows["turn"] < 0).any():
        given["timeless"] = timeless
    if "unordered" in rows:
        given["swap"] = rows["unordered"] & order.coins(position + np.arange(len(rows)), seed)
    return given


def _is_lone(times: Floats, span: order.Span) -> Mask:
    return (times < span.first) | (times > span.last)


def _first_moment(rows: Contests) -> Moment:
    if not len(rows):
        return math.inf, 0
    times = order.starts(rows)
    return float(times.min()), int(np.abs(rows["turn"][times == times.min()]).min())


def _runs(continues: Mask) -> Iterator[slice]:
    """Stretches of whole moments, none much longer than it need be."""
    ends, start = 1 + np.flatnonzero(~continues), 0
    while start < len(continues):
        stop = int(ends.take(np.searchsorted(ends, start + _ROWS_AT_ONCE), mode="clip"))
        yield slice(start, stop)
        start = stop
