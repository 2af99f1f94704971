"""The learner ``guard``: any learner's proposals, passed through the guard on regret."""

import math
from collections.abc import Mapping
from operator import sub
from typing import Any

import numpy as np

import olframe
from olframe_common import saved
from olframe_common.moves import payoffs_of
from olframe_guard.regret import RegretGuard
from olframe_guard.shielded import Shielded, uniform

_AUTO = olframe.learner_factory("auto")


def guard(
    game: olframe.Game,
    rng: np.random.Generator,
    learner: olframe.LearnerFactory = _AUTO,
    base: olframe.LearnerFactory | None = None,
) -> olframe.Learner:
    """Any learner, held to the regret bound of a guaranteed one plus 2 + 0.1√(nT).

    ``base`` is the guaranteed learner: by default ``per-query`` for single items, ``logdet-omd`` for pairs
    and ``lifted`` otherwise.

    >>> match = olframe.play("guard:learner=per-query", "lure:n=8,rounds=400")
    >>> match.regret.upper <= match.certificate <= match.bound
    True
    """
    if game.rules.asks_once:
        if base is not None:
            raise olframe.Unsupported("in a game of vertex labels the guard takes no base")
        return olframe.learner_factory(olframe.Spec("rel-guarded", learner=learner))(game, rng)
    regret_guard = RegretGuard(game, rng, base)
    return Guarded(Shielded(learner(game.replace(), rng), game), regret_guard)


class Guarded(olframe.Wrapper):
    """Plays as much of ``proposer``'s distribution as ``guard`` allows.

    Forecasts and scores are the proposer's own: the bound covers only the distribution played.
    """

    withheld = ("mistake_bound",)

    def __init__(self, proposer: Any, guard: RegretGuard) -> None:
        super().__init__(proposer)
        self._guard, self._n = guard, guard.game.n
        self._asked: olframe.Items | None = None
        self._played: list[float] = []
        self._anchor: list[float] = []  # the base's distribution, if it is awake

    def predict(self, items: olframe.Items) -> olframe.Floats:
        game = self._guard.game
        query = game.check_query(items)
        played, safe = self.inner.predict(query), self._guard.safe(query)
        self._anchor = [] if safe is None else safe.ravel().tolist()
        if played is None:
            played = uniform(game.shape) if safe is None else safe.copy()
        elif safe is not None:
            share = self._guard.share(
                sum(map(abs, map(sub, played.ravel().tolist(), self._anchor, strict=True)))
            )
            if share < 1:
                played = (1 - share) * safe + share * played
        self._asked, self._played = query, played.ravel().tolist()
        return played

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        game = self._guard.game
        query, payoff = game.check_query(items), payoffs_of(payoff, game.shape)
        if self._asked != query:
            self.predict(query)
        paid = payoff.ravel().tolist()
        earned = math.sumprod(self._played, paid)
        self.inner.update(query, payoff)
        self._asked = None
        self._guard.teach(query, payoff)
        gained = earned - math.sumprod(self._anchor, paid) if self._anchor else 0.0
        self._guard.settle(max(paid) - earned, gained)

    def _accounts(self) -> RegretGuard:
        """The guard, with every round so far settled."""
        return self._guard

    def bound(self) -> float | None:
        return self._accounts().bound()

    def certificate(self) -> float | None:
        return self._accounts().certificate()

    def details(self) -> dict[str, str | float | bool]:
        own = olframe.optional_method(self.inner, "details")
        return joined(own() if own else {}, self._accounts().details())

    def _grow(self, n: int) -> None:
        self.inner.grow(n)
        if n > self._n:
            self._grow_guard(n)
            self._n, self._asked = n, None

    def _grow_guard(self, n: int) -> None:
        self._guard.grow(n)

    def _state(self) -> olframe.State:
        parts = saved.nest("learner", self.inner.state()) | saved.nest("guard", self._guard.state())
        return {"layout": np.array([saved.LAYOUT]), "n": np.array([self._n]), **parts}

    def _restore(self, state: olframe.State) -> None:
        layout, n = saved.records(state, np.dtype([("layout", np.int64), ("n", np.int64)]), 1, 1)[0].item()
        if layout != saved.LAYOUT:
            raise saved.damaged(f"its layout is number {layout}, which needs a newer olframe")
        if n > self._n and hasattr(self, "grow"):
            self._grow(n)
        if n != self._n:
            raise saved.damaged(f"it has {n:,} items, not {self._n:,}")
        guard = self._guard.restored(saved.part("guard", state))
        self.inner.restore(saved.part("learner", state))
        self._guard, self._asked = guard, None


def joined(*parts: Mapping[str, str | float | bool]) -> dict[str, str | float | bool]:
    """The details of all the parts, with their notes in a row."""
    notes = " ".join(str(part["note"]) for part in parts if "note" in part)
    return {key: value for part in parts for key, value in part.items()} | ({"note": notes} if notes else {})
