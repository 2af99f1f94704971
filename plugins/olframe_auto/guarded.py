"""A learner whose proposals pass through a backstop."""

from __future__ import annotations

from typing import Any

import numpy as np

import olframe
from olframe_auto import saved
from olframe_auto.backstop import Backstop

_FORWARDED = ("observe", "forecast", "draw_probability", "scores", "uncertainties")


class Guarded:
    """Plays as much of ``proposer``'s distribution as ``backstop`` allows.

    It offers the optional methods that the proposer has. Forecasts and scores are the proposer's own: the
    bound covers only the distribution played.
    """

    def __init__(self, proposer: Any, backstop: Backstop) -> None:
        self._proposer, self._backstop = proposer, backstop
        self._asked: olframe.Items | None = None
        self.bound, self.certificate = backstop.bound, backstop.certificate
        for name in _FORWARDED:
            if hasattr(proposer, name):
                setattr(self, name, getattr(proposer, name))
        for name in ("grow", "state", "restore", "update_many"):
            if hasattr(proposer, name):
                setattr(self, name, getattr(self, f"_{name}"))

    def predict(self, items: olframe.Items) -> olframe.Floats:
        played = self._backstop.limit(items, self._proposer.predict(items))
        self._asked = tuple(items)
        return played

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        if self._asked != tuple(items):
            self.predict(items)
        payoff = np.asarray(payoff, np.float64)
        self._proposer.update(items, payoff)
        self._asked = None
        self._backstop.settle(items, payoff)

    def details(self) -> dict[str, str | float | bool]:
        inner = self._proposer.details() if hasattr(self._proposer, "details") else {}
        return {**inner, **self._backstop.details()}

    def _update_many(self, items: olframe.Ints, payoffs: olframe.Floats, facts: olframe.Facts) -> None:
        self._asked = None
        items, payoffs = np.asarray(items), np.asarray(payoffs, np.float64)
        if hasattr(self._proposer, "play_many"):
            for rows, proposals in self._proposer.play_many(items, payoffs, facts):
                self._backstop.play_many(items[rows], proposals, payoffs[rows])
            return
        observe = getattr(self._proposer, "observe", lambda facts: None)
        for row, (query, payoff) in enumerate(zip(map(tuple, items.tolist()), payoffs, strict=True)):
            observe({name: values[row] for name, values in facts.items() if name != "scores"})
            self.predict(query)
            if "scores" in facts:
                observe({"scores": facts["scores"][row]})
            self.update(query, payoff)

    def _grow(self, n: int) -> None:
        self._proposer.grow(n)
        self._backstop.grow(n)
        self._asked = None

    def _state(self) -> olframe.State:
        return saved.nest("learner", self._proposer.state()) | saved.nest("guard", self._backstop.state())

    def _restore(self, state: olframe.State) -> None:
        backstop = self._backstop.restored(saved.part("guard", state))
        self._proposer.restore(saved.part("learner", state))
        self._backstop, self._asked = backstop, None
        self.bound, self.certificate = backstop.bound, backstop.certificate
