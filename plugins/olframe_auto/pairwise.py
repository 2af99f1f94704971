"""What the proposers for signs and for matches share: their memory, and every optional protocol."""

from __future__ import annotations

import importlib
import math
from collections.abc import Iterator
from operator import index
from types import ModuleType
from typing import Any

import numpy as np
from numpy import empty, ndarray
from numpy.typing import NDArray

import olframe
from olframe_auto import pairs, saved
from olframe_auto.moves import bad_payoff, bad_query, payoffs_of

_ROWS_AT_ONCE = 1 << 16


class Pairwise:
    """A calibrated forecast of which of two outcomes pays more.

    ``kernels`` defines three records, ``MODEL``, ``ITEM`` and ``PAIR``; an item or a pair of zeros is a
    newcomer. Its ``look`` returns the log-odds of the first outcome and writes only to the scratch record,
    from which ``learn`` goes on; ``play`` does both for many rows.
    """

    def __init__(self, game: olframe.Game, kernels: ModuleType) -> None:
        self._directed, self._n = game.directed, 0
        self._model = kernels.new_model(game)
        self._scratch = np.zeros(1, kernels.SCRATCH)
        self._items = np.zeros(0, kernels.ITEM)
        self._pairs = pairs.table(np.zeros(0, kernels.PAIR), 0)
        self._room = 0  # rounds that the table of pairs is sure to have room for
        self.query = (0, 0)
        """The pair last asked about or learned."""
        self._log_odds: float | None = None  # its forecast, for as long as that holds
        self._neutral, self._time, self._margin = False, math.nan, math.nan
        self.grow(game.n)
        self._bind(kernels)

    def _bind(self, kernels: ModuleType) -> None:
        memory = self._model, self._items, self._pairs, self._scratch
        self._kernels = kernels
        self._look = olframe.bind_kernel(kernels.look, *memory, 0, 0, False, 0.0)
        self._learn = olframe.bind_kernel(kernels.learn, *memory, 0.0, 0.0)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kernels": self._kernels.__name__, "_look": None, "_learn": None}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._bind(importlib.import_module(attributes["_kernels"]))

    def observe(self, facts: olframe.Facts) -> None:
        neutral, time = bool(facts.get("neutral", self._neutral)), facts.get("time", self._time)
        time = math.nan if time is None else float(time)
        if neutral != self._neutral or (time != self._time and (time == time or self._time == self._time)):
            self._neutral, self._time, self._log_odds = neutral, time, None
        if "scores" in facts:
            scores = facts["scores"]
            self._margin = math.nan if scores is None else float(scores[0]) - float(scores[1])

    def log_odds(self, items: olframe.Items) -> float:
        try:
            first, second = items
            i, j = query = index(first), index(second)
        except (TypeError, ValueError):
            raise bad_query(items, self._n) from None
        log_odds = self._log_odds
        if log_odds is None or query != self.query:
            if not (0 <= i < self._n and 0 <= j < self._n and i != j):
                raise bad_query(items, self._n)
            self.query = query
            log_odds = self._log_odds = self._look(
                self._model, self._items, self._pairs, self._scratch, i, j, self._neutral, self._time
            )
        return log_odds

    def forecast(self, items: olframe.Items) -> olframe.Floats:
        odds, chances = math.exp(self.log_odds(items)), empty(2)
        chances[0], chances[1] = odds / (1 + odds), 1 / (1 + odds)
        return chances

    def learn(self, items: olframe.Items, payoff: olframe.Floats) -> tuple[float, float, float]:
        """Learn a round. Returns the log-odds that it had, and its two payoffs."""
        try:
            one, other = payoff.tolist() if type(payoff) is ndarray else map(float, payoff)
            legal = -1.0 <= one <= 1.0 and -1.0 <= other <= 1.0
        except (TypeError, ValueError):
            legal = False
        if not legal:
            raise bad_payoff(payoff)
        log_odds = self.log_odds(items)
        if not self._room:
            self._make_room(1)
        self._learn(self._model, self._items, self._pairs, self._scratch, (one - other) / 2, self._margin)
        self._room -= 1
        self._end_round()
        return log_odds, one, other

    def _end_round(self) -> None:
        self._log_odds, self._neutral, self._time, self._margin = None, False, math.nan, math.nan

    def _make_room(self, rounds: int) -> None:
        held = int(self._model["pairs"][0])
        if pairs.room(self._pairs) - held < rounds:
            self._pairs = pairs.table(self._pairs, held + rounds)
        self._room = pairs.room(self._pairs) - held

    def learn_many(
        self, items: olframe.Ints, payoffs: olframe.Floats, facts: olframe.Facts
    ) -> Iterator[olframe.Floats]:
        """Check every row, then learn them. Yields runs of (first, second, the lean, the two payoffs)."""
        items, count = np.asarray(items), len(items)
        if not count:
            return
        self._check_items(items)
        payoffs = payoffs_of(payoffs, (count, 2))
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
            yield np.column_stack([items[rows], np.sign(batch["log_odds"]), payoffs[rows]])

    def _check_items(self, items: olframe.Ints) -> None:
        if items.dtype.kind not in "iu" or items.shape[1:] != (2,):
            raise olframe.InputError("each row needs two whole numbers as its items")
        if items.min() < 0 or items.max() >= self._n or (items[:, 0] == items[:, 1]).any():
            wrong = ((items < 0) | (items >= self._n)).any(axis=1) | (items[:, 0] == items[:, 1])
            raise bad_query(tuple(items[wrong.argmax()].tolist()), self._n)

    @property
    def _held(self) -> NDArray[np.void]:
        """The items up to the last that has played."""
        return self._items[: self._model["extent"][0]]

    @property
    def _now(self) -> float:
        """The time observed, or else the latest learned."""
        model = self._model[0]
        return float(model["latest"]) if model["dated"] and not math.isfinite(self._time) else self._time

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
