"""Mirror descent on an estimate of the gap between two payoffs, of which it sees one.

A share ε of each prediction is uniform. The payoff seen, divided by its chance and signed by its outcome, has
the gap as its mean. If a round's expected cost is at most bη,

    expected regret ≤ (1 - ε)·weight·(a/η + bηT) + εT
"""

import functools

import numpy as np

import olframe
from olframe import Floats
from olframe_logdet.omd.pairs import BY_KIND
from olframe_logdet.omd.schedules import Planned, Tuning


def expected_cost(shift: Floats, exploration: Floats, eta: Floats, spans: bool) -> Floats:
    """b. ``spans`` says that the lean x runs from -1 to 1, as in max-cut.

    With q = d² - x², a round costs at most ηŝ²q/4, where ŝ is half the estimate. It also costs at most
    κq/d² times that, where κ = 2(-w - ln(1 - w))/w², if w = η·max(d, δ/ε) is below 1. So where the lean spans
    its range, the cost shrinks toward the ends as fast as the mean of ŝ² grows.
    """
    d, kept = 1 + shift, (1 - exploration) ** 2
    if not spans:
        return d * d / (1 - kept) / 4
    w = eta * np.maximum(d, shift / exploration)
    capped = np.clip(w, 1e-4, 0.999)  # a larger w serves too, and a tiny one is lost in rounding
    kappa = np.where(w <= capped, 2 * (-capped - np.log1p(-capped)) / capped**2, np.inf)

    def at(square: Floats | float) -> Floats:
        q = d * d - square
        return q / (1 - kept * square) / 4 * np.minimum(1, kappa * q / (d * d))

    # As a function of x² it is monotone until the two bounds cross, and convex from there on.
    crossing = np.minimum(d * d * (1 - 1 / kappa), 1)
    return np.maximum(np.maximum(at(0.0), at(crossing)), at(1.0))


@functools.lru_cache
def _plan(n: int, rounds: int, low: float, high: float) -> tuple[float, float, float, float]:
    """The shift, exploration and step with the least bound on a grid, and that bound."""
    scale = min(1.0, (n / rounds) ** 0.5)
    shift, exploration, eta = np.ix_(
        np.geomspace(scale / 16, 1, 40), np.geomspace(scale / 16, 0.9, 40), np.geomspace(scale**2 / 4, 4, 100)
    )
    a, b = n * np.log1p(1 / shift), expected_cost(shift, exploration, eta, spans=high - low == 2)
    bound = (1 - exploration) * 2 / (high - low) * (a / eta + b * eta * rounds) + exploration * rounds
    i, j, k = np.unravel_index(bound.argmin(), bound.shape)
    return shift.item(i), exploration.item(j), eta.item(k), float(bound.min())


class Estimating:
    """One :class:`olframe_common.epochs.Epoch` of ``logdet-bandit``."""

    def __init__(self, game: olframe.Game) -> None:
        kind = BY_KIND[game.kind]
        shift, self.exploration, eta, bound = _plan(game.n, game.rounds, *kind.leans(game.n, game.k))
        self.bound: float | None = bound
        self._descent = kind(game, Tuning("logdet-bandit", functools.partial(Planned, eta=eta), shift))

    def advise(self, items: olframe.Items) -> Floats:
        return self._descent.predict(items)

    def learn(self, items: olframe.Items, outcome: int, payoff: float, chance: float) -> None:
        self._descent.descend(items, (-payoff if outcome else payoff) / chance)
