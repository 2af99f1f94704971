"""What the models of signs and of matches share: their memory, and how they are asked and taught.

This is the rater that ``olframe.Predictor`` uses. Each call brings its own context, and the caller has
checked the items.
"""

from __future__ import annotations

import functools
import importlib
import math
from operator import index
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import moments, pairs
from olframe_common import saved

_LAYOUT = 2
"""Raise this when an array of the state changes its name, shape or meaning."""

_Kept = tuple[Any, ...]


class Pairwise:
    """A calibrated forecast of which of two outcomes pays more.

    ``kernels`` defines three records, ``MODEL``, ``ITEM`` and ``PAIR``; an item or a pair of zeros is a
    newcomer. Its ``look`` returns the log-odds of the first outcome and writes only to the scratch record,
    from which ``learn`` goes on; ``play`` does both for many rows. A missing time is NaN.
    """

    def __init__(self, game: olframe.Game, kernels: ModuleType) -> None:
        self.n = 0
        self._model = kernels.new_model(game)
        self._scratch = np.zeros(1, kernels.SCRATCH)
        self._items = np.zeros(0, kernels.ITEM)
        self._pairs = pairs.table(np.zeros(0, kernels.PAIR), 0)
        self._room = 0  # rounds that the table of pairs is sure to have room for
        self._asked: object = None  # the question that the scratch record answers
        self._log_odds = 0.0
        self.grow(game.n)
        self._bind(kernels)

    def _bind(self, kernels: ModuleType) -> None:
        self._kernels = kernels
        self._look, self._learn, self._play = _bound(kernels)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kernels": self._kernels.__name__, "_look": None, "_learn": None, "_play": None}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._bind(importlib.import_module(attributes["_kernels"]))

    def log_odds(self, i: int, j: int, neutral: bool, time: float) -> float:
        question = i, j, neutral, time
        if question != self._asked:
            self._asked = None
            self._log_odds = self._look(
                self._model, self._items, self._pairs, self._scratch, i, j, neutral, time
            )
            self._asked = question
        return self._log_odds

    def chance(self, i: int, j: int, neutral: bool, time: float) -> float:
        return 1 / (1 + math.exp(-self.log_odds(i, j, neutral, time)))

    def draw_chance(self, i: int, j: int, neutral: bool, time: float) -> float:
        self.log_odds(i, j, neutral, time)
        return self._scratch["draw_chance"].item()

    def learn(
        self, i: int, j: int, neutral: bool, time: float, sign: float, scores: Any, timeless: bool = False
    ) -> int:
        """Learn a round that is a moment of its own. Returns which way its forecast leaned."""
        log_odds = (
            self._log_odds if (i, j, neutral, time) == self._asked else self.log_odds(i, j, neutral, time)
        )
        self._asked = None
        if not self._room:
            self._make_room(1)
        self._room -= 1
        margin = math.nan if scores is None else scores[0] - scores[1]
        self._learn(self._model, self._items, self._pairs, self._scratch, sign, margin, timeless)
        return (log_odds > 0) - (log_odds < 0)

    def play(
        self, items: olframe.Ints, signs: NDArray[Any], facts: olframe.Facts, scored: bool = False
    ) -> tuple[olframe.Floats, olframe.Floats]:
        """Learn whole moments. Returns each round's log-odds and chance of a draw from before its moment.

        Unless they are ``scored``, only the signs of the log-odds hold.
        """
        rounds = np.zeros(len(items), moments.ROUND)
        rounds["first"], rounds["second"], rounds["sign"] = items[:, 0], items[:, 1], signs
        rounds["time"] = facts.get("time", math.nan)
        scores = facts.get("scores")
        rounds["margin"] = math.nan if scores is None else np.subtract(*scores.T, dtype=np.float64)
        for name in facts.keys() & {"neutral", "timeless", "continues"}:
            rounds[name] = facts[name]
        self._make_room(len(rounds))
        self._asked, self._room = None, self._room - len(rounds)
        self._play(self._model, self._items, self._pairs, self._scratch, rounds, scored)
        return rounds["log_odds"], rounds["draw"]

    def _make_room(self, rounds: int) -> None:
        if self._room < rounds:
            held = int(self._model["pairs"][0])
            if pairs.room(self._pairs) - held < rounds:
                self._pairs = pairs.table(self._pairs, held + rounds)
            self._room = pairs.room(self._pairs) - held

    def checkpoint(self, items: olframe.Ints) -> _Kept:
        """All that rounds between these ``items`` can change, for :meth:`rewind`."""
        self._make_room(len(items))
        touched, slots = self._reach(items.ravel()), np.empty(len(items), np.int64)
        pairs.locate(self._pairs, items, slots)
        kept = _whole(self._model).copy(), _whole(self._items)[touched], _whole(self._pairs)[slots]
        return items, touched, *kept

    def rewind(self, kept: _Kept) -> None:
        """Undo the rounds that were played straight after :meth:`checkpoint`."""
        items, touched, model, records, met = kept
        slots = np.empty(len(items), np.int64)
        pairs.locate(self._pairs, items, slots)
        _whole(self._model)[:], _whole(self._items)[touched], _whole(self._pairs)[slots] = model, records, met
        self._asked, self._room = None, self._room + len(items)

    def _reach(self, items: olframe.Ints) -> olframe.Ints:
        """The items whose records can change when these play."""
        return items

    @property
    def _held(self) -> NDArray[np.void]:
        """The items up to the last that has played."""
        return self._items[: self._model["extent"][0]]

    def _now(self, time: float) -> float:
        """``time``, or else the latest learned."""
        model = self._model[0]
        return float(model["latest"]) if model["dated"] and not math.isfinite(time) else time

    def scores(self, time: float) -> olframe.Floats:
        raise NotImplementedError

    def uncertainties(self, time: float) -> olframe.Floats:
        raise NotImplementedError

    def grow(self, n: int) -> None:
        if index(n) < self.n:
            raise olframe.InputError(f"a learner of {self.n} items cannot shrink to {n}")
        if n > pairs.MOST_ITEMS:
            raise olframe.TooLarge(f"auto takes at most {pairs.MOST_ITEMS:,} items, not {n:,}")
        if n > self.n:
            olframe.require_memory(n * self._items.itemsize, f"auto with {n:,} items")
            self._place(self._held, n)

    def _place(self, held: NDArray[np.void], n: int) -> None:
        items = np.zeros(n, self._items.dtype)  # pages that are never written take no memory
        _whole(items)[: len(held)] = _whole(held)
        self._items, self.n = items, n

    def state(self) -> olframe.State:
        """The arrays are views, which hold until the next round is learned."""
        return {
            "layout": np.array([_LAYOUT]),
            **saved.nest("model", saved.columns(self._model)),
            **saved.nest("items", saved.columns(self._held)),
            **saved.nest("pairs", saved.columns(pairs.entries(self._pairs))),
        }

    def restore(self, state: olframe.State) -> None:
        kernels = self._kernels
        if "layout" not in state:
            from olframe_auto.layout1 import upgraded

            state = upgraded(state, kernels)
        elif (layout := np.ravel(state["layout"]).tolist()) != [_LAYOUT]:
            raise saved.damaged(f"its layout is {layout}, which needs a newer olframe")
        model = saved.records(saved.part("model", state), kernels.MODEL, 1, 1)
        extent, count = int(model["extent"][0]), int(model["pairs"][0])
        held = saved.records(saved.part("items", state), kernels.ITEM, extent, min(extent, self.n))
        entries = saved.records(saved.part("pairs", state), kernels.PAIR, count, count)
        if not pairs.are_valid(entries["key"], extent):
            raise saved.damaged("a pair is listed twice, or names an item that it does not hold")
        self._check(model, held)
        self._model, self._pairs, self._room, self._asked = model, pairs.table(entries, count), 0, None
        self._place(held, self.n)

    def _check(self, model: NDArray[np.void], held: NDArray[np.void]) -> None:
        """Raise if the records that ``restore`` was given would send a kernel out of bounds."""


@functools.cache
def _bound(kernels: ModuleType) -> tuple[Any, Any, Any]:
    memory = [np.zeros(1, kind) for kind in (kernels.MODEL, kernels.ITEM, kernels.PAIR, kernels.SCRATCH)]
    return (
        olframe.bind_kernel(kernels.look, *memory, 0, 0, False, 0.0),
        olframe.bind_kernel(kernels.learn, *memory, 0.0, 0.0, False),
        olframe.bind_kernel(kernels.play, *memory, np.zeros(1, moments.ROUND), False),
    )


def _whole(records: NDArray[Any]) -> NDArray[Any]:
    """Records as plain bytes, which NumPy copies at once and not field by field."""
    return records.view(_bytes(records.itemsize))


@functools.cache
def _bytes(size: int) -> np.dtype[np.void]:
    return np.dtype((np.void, size))
