"""A learner under bandit feedback, made of one that must know its horizon."""

import math
import numbers
from collections.abc import Callable
from typing import Protocol

import olframe

_FIRST_PER_ITEM = 32


class Epoch(Protocol):
    """A learner for a known number of rounds, which may trust its arguments."""

    exploration: float
    """The share of each prediction that is uniform."""

    bound: float | None
    """On its expected regret."""

    def advise(self, items: olframe.Items) -> olframe.Floats:
        """The distribution that it would play without exploring."""

    def learn(self, items: olframe.Items, outcome: int, payoff: float, chance: float) -> None:
        """``outcome`` had this ``chance`` of being drawn."""


class Epochs:
    """Plays the horizon as one epoch. If that is hidden or passed, each epoch is twice as long as the last.

    Every epoch starts afresh, and their bounds add up.
    """

    def __init__(self, game: olframe.Game, build: Callable[[olframe.Game], Epoch]) -> None:
        self.game, self._build, self._outcomes = game, build, math.prod(game.shape)
        self._length = self._left = game.rounds or _FIRST_PER_ITEM * game.n
        self._epoch = build(game.replace(rounds=self._length))
        self._bounds = {self._length: self._epoch.bound}  # of the epochs that have begun
        self._asked: olframe.Items | None = None

    def predict(self, items: olframe.Items) -> olframe.Floats:
        query = self.game.check_query(items)
        if not self._left:
            self._epoch = self._build(self.game.replace(rounds=2 * self._length))
            self._length = self._left = 2 * self._length
        exploration = self._epoch.exploration
        self._played = (1 - exploration) * self._epoch.advise(query) + exploration / self._outcomes
        self._asked = query
        return self._played.copy()

    def update_bandit(self, items: olframe.Items, outcome: int, payoff: float) -> None:
        query = self.game.check_query(items)
        if not (isinstance(outcome, numbers.Integral) and 0 <= outcome < self._outcomes):
            raise olframe.InputError(
                f"an outcome is a whole number from 0 to {self._outcomes - 1}; got {outcome!r}"
            )
        if not (isinstance(payoff, numbers.Real) and -1 <= payoff <= 1):
            raise olframe.InputError(f"a payoff is a number within [-1, 1]; got {payoff!r}")
        if self._asked != query:
            self.predict(query)
        self._epoch.learn(query, int(outcome), float(payoff), self._played.item(outcome))
        self._bounds[self._length] = self._epoch.bound
        self._asked, self._left = None, self._left - 1

    def expected_bound(self) -> float | None:
        known = [bound for bound in self._bounds.values() if bound is not None]
        return sum(known) if len(known) == len(self._bounds) else None

    def details(self) -> dict[str, str | float | bool]:
        return {"exploration": self._epoch.exploration}
