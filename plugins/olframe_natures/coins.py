"""The ``random`` Nature."""

import attrs
import numpy as np

from olframe import Floats, Ints
from olframe_natures.generated import Generated


@attrs.define(eq=False, slots=False)
class Coins(Generated):
    """Random queries, answered by fair coins.

    Every learner's expected payoff is 0, so regret measures only how well the best labeling fits noise.
    With two outcomes one is paid +1 and the other -1; with more, each tosses its own coin.
    """

    def payoffs(self, items: Ints) -> Floats:
        if self.game.shape == (2,):
            return np.outer(2.0 * self.rng.integers(2, size=len(items)) - 1, [1, -1])
        return 2.0 * self.rng.integers(2, size=(len(items), *self.game.shape)) - 1
