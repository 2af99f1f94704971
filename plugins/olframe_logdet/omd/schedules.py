"""The steps of mirror descent, whose range is ``a`` and whose round costs at most ``b``·η."""

import math
from collections.abc import Callable

import attrs

from olframe_logdet.steps import Schedule

_FALL = 0.9
_DEAREST_ROUND = 2.0


@attrs.frozen
class Planned(Schedule):
    """η = √(a/bT), for a regret of at most 2√(abT).

    >>> steps = Planned(a=32 * math.log(1 + 1 / 0.4), b=1.4**2 / 4, rounds=3200)
    >>> round(steps.at(1), 4), round(steps.bound() / math.sqrt(32 * 3200), 3)
    (0.1599, 1.567)
    """

    a: float
    b: float
    rounds: int | None
    eta: float | None = None

    @property
    def range(self) -> float:
        return self.a

    def best(self, horizon: float) -> float:
        return math.sqrt(self.a / (self.b * horizon))

    def cost(self, eta: float) -> float:
        return self.b * eta


@attrs.frozen
class Adaptive(Planned):
    """The step follows the costs so far, G. From ``eta`` it falls by a tenth whenever it passes a/G.

    So a/η ≤ max(a/``eta``, G/0.9), and a round adds at most 2ab + (its cost)² to G². No round costs over 2.

    >>> steps = Adaptive(a=80.0, b=0.3, rounds=None)
    >>> [round(steps.at(1, costs), 3) for costs in (0, 31, 33, 1000)]
    [2.5, 2.5, 2.25, 0.077]
    """

    eta: float = 2.5

    def at(self, t: int, costs: float = 0.0) -> float:
        step = self.eta
        while costs >= self.a / step:
            step *= _FALL
        return step

    def holds_below(self, costs: float) -> float:
        return self.a / self.at(0, costs)

    def bound(self, played: int = 0) -> float:
        costs = math.sqrt(2 * self.a * self.b * max(played, self.rounds or 0)) + _DEAREST_ROUND
        return max(self.a / self.eta, costs / _FALL) + costs


@attrs.frozen
class Tuning:
    """What tells one learner of mirror descent from another.

    ``steps`` takes a, b and the horizon. Without a ``shift``, it is the one with the least bound.
    """

    name: str
    steps: Callable[[float, float, int | None], Schedule]
    shift: float | None = None
