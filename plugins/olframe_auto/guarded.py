"""A learner whose proposals pass through a backstop."""

from __future__ import annotations

from collections.abc import Mapping
from operator import mul, sub
from typing import Any

import numpy as np

import olframe
from olframe_auto import saved
from olframe_auto.backstop import Backstop
from olframe_auto.moves import payoffs_of
from olframe_auto.stranger import uniform

_FORWARDED = ("observe", "forecast", "draw_probability", "scores", "uncertainties")


class Guarded:
    """Plays as much of ``proposer``'s distribution as ``backstop`` allows.

    It offers the optional methods that the proposer has. Forecasts and scores are the proposer's own: the
    bound covers only the distribution played.
    """

    def __init__(self, proposer: Any, backstop: Backstop) -> None:
        self._proposer, self._backstop, self._n = proposer, backstop, backstop.game.n
        self._asked: olframe.Items | None = None
        self._played: list[float] = []
        self._anchor: list[float] = []  # the base's distribution, if it is awake
        for name in _FORWARDED:
            if method := olframe.optional_method(proposer, name):
                setattr(self, name, method)
        for name in ("grow", "state", "restore"):
            if olframe.optional_method(proposer, name):
                setattr(self, name, getattr(self, f"_{name}"))

    def predict(self, items: olframe.Items) -> olframe.Floats:
        game = self._backstop.game
        query = game.check_query(items)
        played, safe = self._proposer.predict(query), self._backstop.safe(query)
        self._anchor = [] if safe is None else safe.ravel().tolist()
        if played is None:
            played = uniform(game.shape) if safe is None else safe.copy()
        elif safe is not None:
            share = self._backstop.share(sum(map(abs, map(sub, played.ravel().tolist(), self._anchor))))
            if share < 1:
                played = (1 - share) * safe + share * played
        self._asked, self._played = query, played.ravel().tolist()
        return played

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        game = self._backstop.game
        query, payoff = game.check_query(items), payoffs_of(payoff, game.shape)
        if self._asked != query:
            self.predict(query)
        paid = payoff.ravel().tolist()
        earned = sum(map(mul, self._played, paid))
        self._proposer.update(query, payoff)
        self._asked = None
        self._backstop.teach(query, payoff)
        self._backstop.settle(max(paid) - earned, earned - sum(map(mul, self._anchor, paid)))

    def _accounts(self) -> Backstop:
        """The backstop, with every round so far settled."""
        return self._backstop

    def bound(self) -> float | None:
        return self._accounts().bound()

    def certificate(self) -> float | None:
        return self._accounts().certificate()

    def details(self) -> dict[str, str | float | bool]:
        own = olframe.optional_method(self._proposer, "details")
        return joined(own() if own else {}, self._accounts().details())

    def _grow(self, n: int) -> None:
        self._proposer.grow(n)
        if n > self._n:
            self._grow_backstop(n)
            self._n, self._asked = n, None

    def _grow_backstop(self, n: int) -> None:
        self._backstop.grow(n)

    def _state(self) -> olframe.State:
        parts = saved.nest("learner", self._proposer.state()) | saved.nest("guard", self._backstop.state())
        return {"layout": np.array([saved.LAYOUT]), "n": np.array([self._n]), **parts}

    def _restore(self, state: olframe.State) -> None:
        layout, n = saved.records(state, np.dtype([("layout", np.int64), ("n", np.int64)]), 1, 1)[0].item()
        if layout != saved.LAYOUT:
            raise saved.damaged(f"its layout is number {layout}, which needs a newer olframe")
        if n > self._n and hasattr(self, "grow"):
            self._grow(n)
        if n != self._n:
            raise saved.damaged(f"it has {n:,} items, not {self._n:,}")
        backstop = self._backstop.restored(saved.part("guard", state))
        self._proposer.restore(saved.part("learner", state))
        self._backstop, self._asked = backstop, None


def joined(*parts: Mapping[str, str | float | bool]) -> dict[str, str | float | bool]:
    """The details of all the parts, with their notes in a row."""
    notes = " ".join(str(part["note"]) for part in parts if "note" in part)
    return {key: value for part in parts for key, value in part.items()} | ({"note": notes} if notes else {})
