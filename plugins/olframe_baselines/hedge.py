"""The ``hedge`` learner: the paper's intractable ideal."""

import itertools
import math

import attrs
import numpy as np

import olframe
from olframe import Floats, Game, Items

MAX_LABELINGS = 2**20


@attrs.define(eq=False, slots=False)
class Hedge:
    """Multiplicative weights over all labelings: a yardstick for tiny games.

    With N = kⁿ labelings the step is √(2 ln N / T) and regret is at most √(2T ln N). With a hidden horizon
    round t has step √(ln N / t), and regret is at most 2√(T ln N). A round costs N operations.
    """

    game: Game

    def __attrs_post_init__(self) -> None:
        n, k = self.game.n, self.game.k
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

    def predict(self, items: Items) -> Floats:
        horizon = self.game.rounds
        step = math.sqrt(self._log_count / (horizon / 2 if horizon else self._rounds + 1))
        weights = np.exp(step * (self._totals - self._totals.max())).reshape(self._around(items))
        marginal = np.einsum(
            weights, range(weights.ndim), [2 * sorted(items).index(item) + 1 for item in items]
        )
        return marginal / marginal.sum()

    def update(self, items: Items, payoff: Floats) -> None:
        totals = self._totals.reshape(self._around(items))
        totals += np.expand_dims(np.transpose(payoff, np.argsort(items)), tuple(range(0, totals.ndim, 2)))
        self._rounds += 1

    def bound(self) -> float:
        return math.sqrt(self._log_count * (2 * self.game.rounds if self.game.rounds else 4 * self._rounds))
