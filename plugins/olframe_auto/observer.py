"""A model of signs or of matches, as the proposer of a guarded learner."""

import math
from collections.abc import Iterator
from operator import index
from typing import Any

import numpy as np
from numpy import empty
from numpy.typing import NDArray

import olframe
from olframe_auto.forecaster import Forecaster
from olframe_common import saved
from olframe_common.moves import bad_query

_ROWS_AT_ONCE = 1 << 16
_WAITING = np.dtype([("waiting", np.float64, (7,))])
"""A round whose moment goes on: first, second, sign, neutral, whether it is dated, time and margin."""


class Observer:
    """A model behind the plugins' protocol, in which context comes through ``observe``."""

    def __init__(self, rater: Forecaster) -> None:
        self.rater = rater
        self._waiting: list[tuple[float, ...]] = []
        self._end_round()

    def _end_round(self) -> None:
        self._has_facts = self._neutral = self._timeless = self._continues = False
        self._time: float = math.nan
        self._scores: Any = None

    def observe(self, facts: olframe.Facts) -> None:
        self._has_facts = True
        self._neutral = bool(facts.get("neutral", self._neutral))
        self._timeless = bool(facts.get("timeless", self._timeless))
        self._continues = bool(facts.get("continues", self._continues))
        time, scores = facts.get("time", self._time), facts.get("scores", self._scores)
        self._time = math.nan if time is None else float(time)
        self._scores = None if scores is None else (float(scores[0]), float(scores[1]))

    def checked(self, items: olframe.Items) -> tuple[int, int]:
        n = self.rater.n
        try:
            first, second = items
            i, j = query = index(first), index(second)
        except TypeError, ValueError:
            raise bad_query(items, n) from None
        if not (0 <= i < n and 0 <= j < n and i != j):
            raise bad_query(items, n)
        return query

    def lean(self, items: tuple[int, int]) -> int:
        log_odds = self.rater.log_odds(items[0], items[1], self._neutral, self._time)
        return (log_odds > 0) - (log_odds < 0)

    def forecast(self, items: olframe.Items) -> olframe.Floats:
        odds, chances = (
            math.exp(self.rater.log_odds(*self.checked(items), self._neutral, self._time)),
            empty(2),
        )
        chances[0], chances[1] = odds / (1 + odds), 1 / (1 + odds)
        return chances

    def draw_probability(self, items: olframe.Items) -> float:
        return self.rater.draw_chance(*self.checked(items), self._neutral, self._time)

    def scores(self) -> olframe.Floats:
        return self.rater.scores(self._time)

    def uncertainties(self) -> olframe.Floats:
        return self.rater.uncertainties(self._time)

    def learn(self, i: int, j: int, sign: float) -> int:
        """Learn a round, or keep it until its moment ends. Returns the lean that it had."""
        if self._continues or self._waiting:
            lean, margin = self.lean((i, j)), self._scores[0] - self._scores[1] if self._scores else 0.0
            dated = math.isfinite(self._time)
            self._waiting.append((i, j, sign, self._neutral, dated, self._time if dated else 0.0, margin))
            if not self._continues:
                self._end_moment()
        else:
            lean = self.rater.learn(i, j, self._neutral, self._time, sign, self._scores, self._timeless)
        if self._has_facts:
            self._end_round()
        return lean

    def _end_moment(self) -> None:
        rounds, self._waiting = np.array(self._waiting), []
        signs, neutral, dated, times, margins = rounds[:, 2:].T
        facts = {
            "neutral": neutral,
            "time": np.where(dated, times, math.nan),
            "continues": np.ones(len(rounds)),
        }
        self._play(rounds[:, :2], signs, {**facts, "scores": np.c_[margins, 0 * margins]})

    def _play(self, items: NDArray[Any], signs: olframe.Floats, facts: dict[str, Any]) -> olframe.Floats:
        if "scores" in facts:
            facts["score"] = facts.pop("scores").ravel()
        rows = {**facts, "item": items.ravel(), "place": np.column_stack([0 * signs, signs]).ravel()}
        return self.rater.play(rows, len(items))["log_odds"]

    def learn_many(
        self, items: olframe.Ints, signs: olframe.Floats, facts: olframe.Facts
    ) -> Iterator[tuple[slice, olframe.Floats]]:
        """Check every row, then learn them. Yields runs of rows with their leans."""
        count = len(items)
        if items.dtype.kind not in "iu" or items.shape[1:] != (2,):
            raise olframe.InputError("each row needs two whole numbers as its items")
        if items.min() < 0 or items.max() >= self.rater.n or (items[:, 0] == items[:, 1]).any():
            wrong = ((items < 0) | (items >= self.rater.n)).any(axis=1) | (items[:, 0] == items[:, 1])
            raise bad_query(tuple(items[wrong.argmax()].tolist()), self.rater.n)
        names = facts.keys() & {"neutral", "time", "scores", "timeless", "continues"}
        known = {name: _column(facts, name, count) for name in names}
        start, goes_on = 0, known.get("continues")
        while start < count:
            # What has been observed holds for the first row, and a moment may have begun before it.
            if not start or self._waiting or (goes_on is not None and goes_on[start:].all()):
                self.observe({name: column[start] for name, column in known.items()})
                i, j = items[start].tolist()
                stop, leans = start + 1, np.array([self.learn(i, j, float(signs[start]))])
            else:
                stop = min(start + _ROWS_AT_ONCE, count)
                if goes_on is not None:
                    ends = start + 1 + np.flatnonzero(goes_on[start:] == 0)
                    stop = int(ends.take(np.searchsorted(ends, stop), mode="clip"))
                run = {name: column[start:stop] for name, column in known.items()}
                leans = np.sign(self._play(items[start:stop], signs[start:stop], run))
            yield slice(start, stop), leans
            start = stop

    def grow(self, n: int) -> None:
        self.rater.grow(n)

    def state(self) -> olframe.State:
        own = {name: array.copy() for name, array in self.rater.state().items()}
        return {**own, "waiting": np.array(self._waiting).reshape(-1, 7)}

    def restore(self, state: olframe.State) -> None:
        waiting = saved.records({"waiting": np.zeros((0, 7)), **state}, _WAITING, 0, math.inf)["waiting"]
        if not ((waiting[:, :2] >= 0) & (waiting[:, :2] < self.rater.n)).all():
            raise saved.damaged("a round of its open moment names an item that it does not hold")
        self.rater.restore(state)
        self._waiting = list(map(tuple, waiting.tolist()))
        self._end_round()


def _column(facts: olframe.Facts, name: str, count: int) -> NDArray[Any]:
    values, shape = np.asarray(facts[name]), (count, 2) if name == "scores" else (count,)
    if values.shape != shape or values.dtype.kind not in "biuf":
        raise olframe.InputError(
            f"{name} must be numbers of shape {shape}, not {values.dtype} {values.shape}"
        )
    return values
