"""What the proposers for signs and for matches share: their memory, and every optional protocol."""

from __future__ import annotations

import math
from collections.abc import Iterator
from operator import index
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import clock, pairs, saved

_ROWS_AT_ONCE = 1 << 16
_FIRST, _SECOND, _EVEN = np.array([1.0, 0.0]), np.array([0.0, 1.0]), np.array([0.5, 0.5])


class Pairwise:
    """Plays the likelier outcome of a calibrated forecast.

    ``kernels`` defines three records, ``MODEL``, ``ITEM`` and ``PAIR``; an item or a pair of zeros is a
    newcomer. Its ``look`` returns the log-odds of the first outcome and writes only to the scratch record,
    from which ``learn`` goes on; ``play`` does both for many rows.
    """

    def __init__(self, game: olframe.Game, kernels: ModuleType) -> None:
        self._kernels, self._directed, self._n = kernels, game.directed, 0
        self._model = kernels.new_model(game)
        self._scratch = np.zeros(1, kernels.SCRATCH)
        self._items = np.zeros(0, kernels.ITEM)
        self._pairs = pairs.table(np.zeros(0, kernels.PAIR), 0)
        self._room = 0  # rounds that the table of pairs is sure to have room for
        self._look, self._learn = kernels.look, kernels.learn
        self._looked_at: tuple[Any, ...] | None = None
        self._log_odds = 0.0
        self._neutral, self._time, self._margin = False, math.nan, math.nan
        self.grow(game.n)

    def observe(self, facts: olframe.Facts) -> None:
        if "neutral" in facts:
            self._neutral = bool(facts["neutral"])
        if "time" in facts:
            time = facts["time"]
            self._time = math.nan if time is None else float(time)
        if "scores" in facts:
            scores = facts["scores"]
            self._margin = math.nan if scores is None else float(scores[0]) - float(scores[1])

    def _ask(self, items: olframe.Items) -> float:
        first, second = items
        time = self._time
        query = first, second, self._neutral, time if time == time else None
        if query != self._looked_at:
            i, j = index(first), index(second)
            if not (0 <= i < self._n and 0 <= j < self._n and i != j):
                raise self._not_a_pair(items)
            self._log_odds = self._look(
                self._model, self._items, self._pairs, self._scratch, i, j, self._neutral, time
            )
            self._looked_at = query
        return self._log_odds

    def _not_a_pair(self, items: Any) -> olframe.InputError:
        return olframe.InputError(f"a query is two distinct items from 0 to {self._n - 1}; got {items}")

    def predict(self, items: olframe.Items) -> olframe.Floats:
        log_odds = self._ask(items)
        return (_FIRST if log_odds > 0 else _SECOND if log_odds < 0 else _EVEN).copy()

    def forecast(self, items: olframe.Items) -> olframe.Floats:
        log_odds = self._ask(items)
        return np.array((1 / (1 + math.exp(-log_odds)), 1 / (1 + math.exp(log_odds))))

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        first, second = payoff.tolist()
        if not (-1 <= first <= 1 and -1 <= second <= 1):
            raise olframe.InputError(f"payoffs must be within [-1, 1]; got {[first, second]}")
        self._ask(items)
        if not self._room:
            self._make_room(1)
        self._learn(self._model, self._items, self._pairs, self._scratch, (first - second) / 2, self._margin)
        self._room -= 1
        self._end_round()

    def _end_round(self) -> None:
        self._looked_at, self._neutral, self._time, self._margin = None, False, math.nan, math.nan

    def _make_room(self, rounds: int) -> None:
        held = int(self._model["pairs"][0])
        if pairs.room(self._pairs) - held < rounds:
            self._pairs = pairs.table(self._pairs, held + rounds)
        self._room = pairs.room(self._pairs) - held

    def update_many(self, items: olframe.Ints, payoffs: olframe.Floats, facts: olframe.Facts) -> None:
        for _ in self.play_many(np.asarray(items), np.asarray(payoffs, np.float64), facts):
            pass

    def play_many(
        self, items: olframe.Ints, payoffs: olframe.Floats, facts: olframe.Facts
    ) -> Iterator[tuple[slice, olframe.Floats]]:
        """Check every row, then learn them; yields each run of rows with what ``predict`` gave for them."""
        count = len(items)
        if not count:
            return
        self._check_rows(items, payoffs)
        known = {name: _column(facts, name, count) for name in ("neutral", "time", "scores") if name in facts}
        for start in range(0, count, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            batch = np.zeros(len(items[rows]), pairs.ROW)
            batch["time"] = batch["margin"] = math.nan
            batch[["neutral", "time", "margin"]][0] = self._neutral, self._time, self._margin
            batch["first"], batch["second"] = items[rows].T
            batch["sign"] = (payoffs[rows, 0] - payoffs[rows, 1]) / 2
            for name in known.keys() - {"scores"}:
                batch[name] = known[name][rows]
            if "scores" in known:
                batch["margin"] = np.subtract(*known["scores"][rows].T, dtype=np.float64)
            self._make_room(len(batch))
            self._kernels.play(self._model, self._items, self._pairs, self._scratch, batch)
            self._room -= len(batch)
            self._end_round()
            lean = np.sign(batch["log_odds"])
            yield rows, np.stack([1 + lean, 1 - lean], axis=1) / 2

    def _check_rows(self, items: olframe.Ints, payoffs: olframe.Floats) -> None:
        if items.dtype.kind not in "iu" or not items.shape == payoffs.shape == (len(items), 2):
            raise olframe.InputError("each row needs two whole numbers as its items, and two payoffs")
        if items.min() < 0 or items.max() >= self._n or (items[:, 0] == items[:, 1]).any():
            wrong = ((items < 0) | (items >= self._n)).any(axis=1) | (items[:, 0] == items[:, 1])
            raise self._not_a_pair(tuple(items[wrong.argmax()].tolist()))
        if not (payoffs.min() >= -1 and payoffs.max() <= 1):
            raise olframe.InputError("payoffs must be within [-1, 1]")

    @property
    def _held(self) -> NDArray[np.void]:
        """The items up to the last that has played."""
        return self._items[: self._model["extent"][0]]

    def _absences(self) -> olframe.Floats:
        """The typical gaps for which each item has been away, at the time observed or else the latest."""
        model, time = self._model[0], self._time
        if not math.isfinite(time) and model["dated"]:
            time = float(model["latest"])
        gaps = np.empty(len(self._held))
        clock.absences(self._model, self._held, time, gaps)
        return gaps

    def _for_every_item(self, held: olframe.Floats, newcomer: float) -> olframe.Floats:
        return np.concatenate([held, np.full(self._n - len(held), newcomer)])

    def grow(self, n: int) -> None:
        if index(n) < self._n:
            raise olframe.InputError(f"a learner of {self._n} items cannot shrink to {n}")
        if n > pairs.MOST_ITEMS:
            raise olframe.TooLarge(f"auto takes at most {pairs.MOST_ITEMS:,} items, not {n:,}")
        if n > self._n:
            olframe.require_memory(n * self._items.itemsize, f"auto with {n:,} items")
            self._place(self._held, n)

    def _place(self, held: NDArray[np.void], n: int) -> None:
        items = np.zeros(n, self._items.dtype)  # pages that are never written take no memory
        items[: len(held)].view(np.uint8)[:] = held.view(np.uint8)
        self._items, self._n = items, n

    def state(self) -> olframe.State:
        return {
            **saved.nest("model", saved.columns(self._model)),
            **saved.nest("items", saved.columns(self._held)),
            **saved.nest("pairs", saved.columns(pairs.entries(self._pairs))),
        }

    def restore(self, state: olframe.State) -> None:
        kernels = self._kernels
        model = saved.records(saved.part("model", state), kernels.MODEL, 1, 1)
        extent, count = int(model["extent"][0]), int(model["pairs"][0])
        held = saved.records(saved.part("items", state), kernels.ITEM, extent, min(extent, self._n))
        entries = saved.records(saved.part("pairs", state), kernels.PAIR, count, count)
        if not pairs.are_valid(entries["key"], extent):
            raise saved.damaged("a pair is listed twice, or names an item that it does not hold")
        self._check(model, held)
        self._model, self._pairs, self._room = model, pairs.table(entries, count), 0
        self._place(held, self._n)
        self._end_round()

    def _check(self, model: NDArray[np.void], held: NDArray[np.void]) -> None:
        """Raise if the records that ``restore`` was given would send a kernel out of bounds."""


def _column(facts: olframe.Facts, name: str, count: int) -> NDArray[Any]:
    values, shape = np.asarray(facts[name]), (count, 2) if name == "scores" else (count,)
    if values.shape != shape or values.dtype.kind not in "biuf":
        raise olframe.InputError(
            f"{name} must be numbers of shape {shape}, not {values.dtype} {values.shape}"
        )
    return values
