"""The ``planted`` Nature."""

import attrs
import numpy as np

import olframe
from olframe import Floats, Ints
from olframe_natures.generated import Generated


@attrs.define(eq=False, slots=False)
class Planted(Generated):
    """Answers by a hidden labeling, wrongly with probability ``noise``.

    A wrong answer pays +1 to one of the other outcomes, drawn uniformly.
    """

    noise: float = 0.1

    def __attrs_post_init__(self) -> None:
        if not 0 <= self.noise <= 1:
            raise olframe.InputError(f"noise is a probability, from 0 to 1; got {self.noise}")
        super().__attrs_post_init__()

    def payoffs(self, items: Ints) -> Floats:
        true = super().payoffs(items).reshape(len(items), -1)
        rounds, outcomes = true.shape
        slip = self.rng.integers(1, outcomes, size=rounds) * (self.rng.random(rounds) < self.noise)
        answer = (true.argmax(axis=1) + slip) % outcomes
        return np.where(np.arange(outcomes) == answer[:, None], 1.0, -1.0).reshape(rounds, *self.game.shape)
