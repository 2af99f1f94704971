"""The ``hedge`` learner: the paper's intractable ideal."""

import itertools
import math
from typing import Any

import attrs
import numpy as np

import olframe
from olframe import Floats, Game, Items
from olframe_common.settings import number_within

MAX_LABELINGS = 2**20
_LARGEST_SHARE = 0.5


@attrs.define(eq=False, slots=False)
class Hedge:
    """Multiplicative weights over all labelings: a yardstick for tiny games.

    With N = kⁿ labelings the step is √(2 ln N / T) and regret is at most √(2T ln N). With a hidden horizon
    round t has step √(ln N / t), and regret is at most 2√(T ln N). A round costs N operations.

    With a ``share`` α it is fixed share: after each round, that share of the weight is spread evenly. Its
    step is then the best for a world that changes in about αT rounds, and never varies.
    """

    game: Game
    share: float = 0.0

    def __attrs_post_init__(self) -> None:
        n, k = self.game.n, self.game.k
        number_within("share", self.share, 0, _LARGEST_SHARE)
        self._log_count = n * math.log(k)
        if n > MAX_LABELINGS.bit_length() or k**n > MAX_LABELINGS:
            raise olframe.TooLarge(f"hedge would need {k}^{n} weights; the limit is {MAX_LABELINGS:,}")
        self._totals = np.zeros(k**n)
        self._rounds = 0

    def _around(self, items: Items) -> list[int]:
        """A shape for the labelings whose odd axes are the labels of the sorted items."""
        self.game.check_query(items)
        ends = [-1, *sorted(items), self.game.n]
        gaps = [self.game.k ** (after - before - 1) for before, after in itertools.pairwise(ends)]
        return [size for gap in gaps for size in (gap, self.game.k)][:-1]

    def _step(self) -> float:
        horizon, share = self.game.rounds, self.share
        if not share:
            return math.sqrt(self._log_count / (horizon / 2 if horizon else self._rounds + 1))
        switching = share * (self._log_count - math.log(share)) - (1 - share) * math.log1p(-share)
        return math.sqrt(2 * (switching + (self._log_count / horizon if horizon else 0)))

    def _weights(self) -> Any:
        return np.exp(self._step() * (self._totals - self._totals.max()))

    def predict(self, items: Items) -> Floats:
        weights = self._weights().reshape(self._around(items))
        marginal = np.einsum(
            weights, range(weights.ndim), [2 * sorted(items).index(item) + 1 for item in items]
        )
        return marginal / marginal.sum()

    def update(self, items: Items, payoff: Floats) -> None:
        totals = self._totals.reshape(self._around(items))
        totals += np.expand_dims(np.transpose(payoff, np.argsort(items)), tuple(range(0, totals.ndim, 2)))
        self._rounds += 1
        if self.share:
            weights = self._weights()
            self._totals = np.log((1 - self.share) * weights + self.share * weights.mean()) / self._step()

    def bound(self) -> float:
        if self.share:
            step, rounds = self._step(), max(self._rounds, self.game.rounds or 0)
            return (self._log_count - rounds * math.log1p(-self.share)) / step + step * rounds / 2
        return math.sqrt(self._log_count * (2 * self.game.rounds if self.game.rounds else 4 * self._rounds))
