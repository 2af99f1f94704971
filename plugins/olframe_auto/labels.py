"""The proposer for local games: follow the leader, with the leader found by mean field."""

import math

import numpy as np

import olframe
from olframe_common import saved

_SHARPNESS = 3.0
_SEED = 0.1  # random first credits, as a share of one round's: they break the symmetry between labels


class MeanField:
    """Credits each label of an item with what it would have earned, given beliefs about the other items.

    It plays each item's leading label. An item's beliefs are the softmax of its credits. The guard has
    checked the queries and payoffs.
    """

    def __init__(self, game: olframe.Game, rng: np.random.Generator) -> None:
        olframe.require_memory(8 * game.n * game.k, f"auto with {game.n:,} items of {game.k:,} labels")
        self._shape = game.shape
        self._credits = rng.random((game.n, game.k)) * _SEED * game.k / math.prod(game.shape)

    def predict(self, items: olframe.Items) -> olframe.Floats:
        leading = np.zeros(self._shape)
        leading[*self._credits[list(items)].argmax(axis=1)] = 1
        return leading

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        rows = list(items)
        credits = self._credits[rows]
        beliefs = np.exp(_SHARPNESS * (credits - credits.max(axis=1, keepdims=True)))
        beliefs /= beliefs.sum(axis=1, keepdims=True)
        for place in reversed(range(len(rows))):  # the axes after ``place`` are already averaged away
            earned = payoff
            for belief in beliefs[:place]:
                earned = belief @ earned.reshape(len(belief), -1)
            self._credits[rows[place]] += earned
            payoff = payoff @ beliefs[place]

    def state(self) -> olframe.State:
        return {"credits": self._credits.copy()}

    def restore(self, state: olframe.State) -> None:
        n, k = self._credits.shape
        self._credits = saved.records(state, np.dtype([("credits", np.float64, (k,))]), n, n)["credits"]
