"""The ``uniform`` learner: the shortest one to copy."""

import math

import attrs
import numpy as np

from olframe import Floats, Game, Items


@attrs.define
class Uniform:
    """Guesses: every outcome is equally likely."""

    game: Game
    _guess: Floats = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self._guess = np.full(self.game.shape, 1 / math.prod(self.game.shape))

    def predict(self, items: Items) -> Floats:
        return self._guess.copy()

    forecast = predict

    def update(self, items: Items, payoff: Floats) -> None:
        """It learns nothing."""
