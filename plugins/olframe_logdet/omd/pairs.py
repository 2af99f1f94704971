"""Mirror descent in the games of two outcomes, where Σ needs only one row per item."""

from __future__ import annotations

import math

import numpy as np
from numpy import empty, ndarray

import olframe

from .descent import Descent
from .pair_kernels import learn, play
from .sigma import Sigma
from .sigma_kernels import bind

_LONGEST_SUM = 100_000


def gamma(n: int) -> float:
    """A γ such that each ranking's sign matrix is γ·Im X, for a Hermitian X ⪰ 0 with unit diagonal.

    >>> round(gamma(10), 3), round(gamma(100), 3)
    (1.989, 3.453)
    """
    if n > _LONGEST_SUM:  # the mean's limit, rounded up: a larger γ serves too
        return 2 / math.pi * (math.log(4 * n / math.pi) + np.euler_gamma) + 1e-9
    return float(np.abs(1 / np.tan(np.arange(1, 2 * n, 2) * np.pi / (2 * n))).mean())


class Pairs(Descent):
    """Σ starts at 2I. As a pair's lean runs from ``_low`` to ``_high``, P(first outcome) runs from 0 to 1."""

    _unit: complex
    _low: float
    _high: float

    def __init__(self, game: olframe.Game, eta: float | None) -> None:
        super().__init__(game, eta)
        self._bind()

    def _bind(self) -> None:
        shared = self._sigma.panels, self._sigma.pending, 0, 0, 0, self._unit, 0.0, 0.0
        self._play, self._learn = bind(play, *shared, empty(2)), bind(learn, *shared, 0.0, 0, False)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in ("_play", "_learn")}

    def __setstate__(self, attributes: dict[str, object]) -> None:
        vars(self).update(attributes)
        self._bind()

    def _prior(self) -> Sigma:
        return Sigma(np.full((1, 1), 2, dtype=type(self._unit)))

    def _set_step(self) -> None:
        super()._set_step()
        self._push = self._step / (2 * self._labels())  # ηG per unit of payoff between the outcomes
        self._cost_scale = (self._labels() - 1) / self._step

    def predict(self, items: olframe.Items) -> olframe.Floats:
        try:
            first, second = items
            i, j = self._rows[first], self._rows[second]
        except (KeyError, TypeError, ValueError):
            i = j = 0
        if i == j:
            self._checked(items)
            return np.array([-self._low, self._high]) / (self._high - self._low)  # a new item has no lean
        sigma, prediction = self._sigma, empty(2)
        self._play(
            sigma.panels, sigma.pending, sigma.held, i, j, self._unit, self._low, self._high, prediction
        )
        return prediction

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        try:
            one, other = payoff.tolist() if type(payoff) is ndarray else map(float, payoff)
            legal = -1.0 <= one <= 1.0 and -1.0 <= other <= 1.0
        except (TypeError, ValueError):
            legal = False
        if not legal:
            raise self._bad_payoff(payoff)
        try:
            first, second = items
            i, j = self._rows[first], self._rows[second]
        except (KeyError, TypeError, ValueError):
            i = j = 0
        if i == j:
            i, j = self._admit(items)
        sigma = self._sigma
        cost = self._learn(
            sigma.panels, sigma.pending, sigma.held, i, j, self._unit, self._low, self._high,
            self._push * (one - other), sigma.side, sigma.delayed,
        )  # fmt: skip
        self._end_round(cost * self._cost_scale)

    def _row(self, row: int) -> olframe.Floats:
        """Each seen item's lean from this one."""
        leans = (self._sigma.rows(row)[0, : self._sigma.side] / self._unit).real
        leans[row] = 0
        return leans

    def _by_item(self, values: olframe.Floats) -> olframe.Floats:
        spread = np.zeros(self._n)
        spread[list(self._rows)] = values
        return spread


class Clusters(Pairs):
    """Same cluster or different, against partitions into k clusters.

    Renaming the clusters changes no payoff, so the matrix of ``Game.local`` is k - 1 copies of this one,
    beside a part that no prediction reads.
    """

    _unit = 1.0

    def _begin(self, capacity: int) -> None:
        self._low, self._high = -1 / (self.game.k - 1), 1.0
        super()._begin(capacity)


class MaxCut(Clusters):
    """Same side or cut."""

    def scores(self) -> olframe.Floats:
        """Each item's mean lean toward one side of a cut that agrees with Σ; 0 if it is unseen.

        The cut is a heuristic: place the item that leans most on those placed, then flip while that gains.
        """
        seen = self._sigma.side
        sides, pull = np.zeros(seen), np.zeros(seen)
        for _ in range(seen):
            row = int(np.where(sides == 0, np.abs(pull), -1).argmax())
            sides[row] = -1 if pull[row] < 0 else 1
            pull += sides[row] * self._row(row)
        while seen and (agreement := sides * pull).min() < -1e-12:
            row = int(agreement.argmin())
            sides[row] *= -1
            pull += 2 * sides[row] * self._row(row)
        return self._by_item(pull / max(seen - 1, 1))


class Gambling(Pairs):
    """First wins or second. Σ is complex, and P(first wins) = (1 + γ·Im z)/2."""

    _unit = 1j

    def _labels(self) -> int:
        return 2

    def _begin(self, capacity: int) -> None:
        self._weight = gamma(capacity)
        self._low, self._high = -1 / self._weight, 1 / self._weight
        super()._begin(capacity)

    def scores(self) -> olframe.Floats:
        """Each team's mean lean toward beating the others; 0 if it is unseen."""
        seen = self._sigma.side
        leans = np.array([self._row(row).sum() for row in range(seen)])
        return self._by_item(self._weight * leans / max(seen - 1, 1))


BY_KIND: dict[str, type[Pairs]] = {"max-cut": MaxCut, "clusters": Clusters, "gambling": Gambling}
