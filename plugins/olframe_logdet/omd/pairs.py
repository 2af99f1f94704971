"""Mirror descent in the games of two outcomes, where Σ needs only one row per item."""

import abc
import functools
import math
from typing import Any

import numpy as np
from numpy import empty, ndarray

import olframe
from olframe_logdet.omd.descent import Descent
from olframe_logdet.omd.pair_kernels import learn, play, play_and_learn
from olframe_logdet.omd.sigma import Sigma

_CHUNK = 8192
_LONGEST_SUM = 100_000


def gamma(n: int) -> float:
    """A γ such that each ranking's sign matrix is γ·Im X, for a Hermitian X ⪰ 0 with unit diagonal.

    >>> round(gamma(10), 3), round(gamma(100), 3)
    (1.989, 3.453)
    """
    if n > _LONGEST_SUM:  # the mean's limit, rounded up: a larger γ serves too
        return 2 / math.pi * (math.log(4 * n / math.pi) + np.euler_gamma) + 1e-9
    return float(np.abs(1 / np.tan(np.arange(1, 2 * n, 2) * np.pi / (2 * n))).mean())


@functools.cache
def _typed(kernel: Any, unit: complex) -> Any:
    """``play`` or ``learn``, bound to the types of a real or a complex Σ."""
    sigma = Sigma(np.ones((1, 1), type(unit)))
    own = (empty(2),) if kernel is play else (0.0, 0, False)
    return olframe.bind_kernel(kernel, sigma.panels, sigma.pending, 0, 0, 0, unit, 0.0, 0.0, 0.0, *own)


class PairDescent(Descent):
    """Σ starts at (1 + δ)I. As a pair's lean runs over its range, P(first outcome) runs from 0 to 1."""

    _best_shift = 0.4
    _unit: complex = 1.0

    @staticmethod
    @abc.abstractmethod
    def leans(n: int, k: int) -> tuple[float, float]:
        """The least and the greatest lean that a labeling can have."""

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_play": None, "_learn": None}

    def _prior(self, shift: float) -> Sigma:
        return Sigma(np.full((1, 1), 1 + shift, dtype=type(self._unit)))

    def _constants(self, shift: float) -> tuple[int, float]:
        return 1, (1 + shift) ** 2 / 4

    def _weight_at(self, capacity: int) -> float:
        low, high = self.leans(capacity, self.game.k)
        return 2 / (high - low)

    def _begin(self, capacity: int, shift: float | None = None) -> None:
        super()._begin(capacity, shift)
        self._low, self._high = self.leans(capacity, self.game.k)
        self._d = 1 + self._shift
        # Compiled at first use. A cached_property would slow every attribute, and a small round by a third.
        self._play: Any = None
        self._learn: Any = None

    def predict(self, items: olframe.Items) -> olframe.Floats:
        try:
            first, second = items
            i, j = self._rows[first], self._rows[second]
        except KeyError, TypeError, ValueError:
            i = j = 0
        if i == j:
            self._checked(items)
            return np.array([-self._low, self._high]) / (self._high - self._low)  # a new item has no lean
        sigma, prediction = self._sigma, empty(2)
        if self._play is None:
            self._play = _typed(play, self._unit)
        self._play(
            sigma.panels, sigma.pending, sigma.held, i, j, self._unit, self._low, self._high, self._d,
            prediction,
        )  # fmt: skip
        return prediction

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        try:
            one, other = payoff.tolist() if type(payoff) is ndarray else map(float, payoff)
            legal = -1.0 <= one <= 1.0 and -1.0 <= other <= 1.0
        except TypeError, ValueError:
            legal = False
        if not legal:
            raise self._bad_payoff(payoff)
        self.descend(items, one - other)

    def descend(self, items: olframe.Items, gap: float) -> None:
        """Learn that the first outcome paid ``gap`` more than the second. Any number will do."""
        try:
            first, second = items
            i, j = self._rows[first], self._rows[second]
        except KeyError, TypeError, ValueError:
            i = j = 0
        if i == j:
            i, j = self._admit(items)
        sigma = self._sigma
        if self._learn is None:
            self._learn = _typed(learn, self._unit)
        self._costs += self._learn(
            sigma.panels, sigma.pending, sigma.held, i, j, self._unit, self._low, self._high, self._d,
            self._step * gap / 4, sigma.side, sigma.delayed,
        ) / self._step  # fmt: skip
        self._end_rounds(1)

    def _play_rows(self, items: olframe.Ints, payoffs: olframe.Floats, predictions: olframe.Floats) -> None:
        # One call plays each run of rounds in which no item arrives, no batch fills and the step holds.
        for begin in range(0, len(items), _CHUNK):
            chunk, out = items[begin : begin + _CHUNK], predictions[begin:]
            gaps = np.subtract(*payoffs[begin : begin + _CHUNK].T)
            rows, arrivals = self._rows_to_come(chunk)
            t = 0
            while t < len(chunk):
                if t == arrivals[-1]:
                    self._admit(chunk[arrivals.pop()].tolist())
                sigma = self._sigma
                run = int(min(arrivals[-1] - t, sigma.rounds_to_flush(), self._step_ends - self._played))
                run, self._costs = play_and_learn(
                    sigma.panels, sigma.pending, sigma.held, rows[t : t + run], self._unit, self._low,
                    self._high, self._d, gaps[t : t + run], self._step, sigma.side, sigma.delayed,
                    self._costs, self._most_costs, out[t:],
                )  # fmt: skip
                self._end_rounds(run)
                t += run

    def _rows_to_come(self, items: olframe.Ints) -> tuple[olframe.Ints, list[int]]:
        """Each item's row once it is admitted; and the end, then the rounds that bring one, last first."""
        distinct, first, which = np.unique(items.ravel(), return_index=True, return_inverse=True)
        rows = np.array([self._rows.get(item, -1) for item in distinct.tolist()], dtype=np.int64)
        new = np.flatnonzero(rows < 0)
        rows[new[first[new].argsort()]] = self._sigma.side + np.arange(len(new))
        return rows[which].reshape(-1, 2), [len(items), *np.unique(first[new] // 2)[::-1].tolist()]

    def _row(self, row: int) -> olframe.Floats:
        """Each seen item's lean from this one."""
        leans = (self._sigma.rows(row)[0, : self._sigma.side] / self._unit).real
        leans[row] = 0
        return leans

    def _by_item(self, values: olframe.Floats) -> olframe.Floats:
        spread = np.zeros(self._n)
        spread[list(self._rows)] = values
        return spread


class ClustersDescent(PairDescent):
    """Same cluster or different, against partitions into k clusters.

    Renaming the clusters changes no payoff, so the matrix of ``Game.local`` is k - 1 copies of this one,
    beside a part that no prediction reads.
    """

    @staticmethod
    def leans(n: int, k: int) -> tuple[float, float]:
        return -1 / (k - 1), 1.0


class MaxCutDescent(ClustersDescent):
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


class GamblingDescent(PairDescent):
    """First wins or second. Σ is complex, and P(first wins) = (1 + γ·Im z)/2."""

    _unit = 1j

    @staticmethod
    def leans(n: int, k: int) -> tuple[float, float]:
        high = 1 / gamma(n)
        return -high, high

    def scores(self) -> olframe.Floats:
        """Each team's mean lean toward beating the others; 0 if it is unseen."""
        seen = self._sigma.side
        leans = np.array([self._row(row).sum() for row in range(seen)])
        return self._by_item(self._weight * leans / max(seen - 1, 1))


BY_KIND: dict[str, type[PairDescent]] = {
    "max-cut": MaxCutDescent,
    "clusters": ClustersDescent,
    "gambling": GamblingDescent,
}
