"""The proposer for local games: a labeling kept by local search, beside each query's own record."""

from __future__ import annotations

import numpy as np

import olframe


class Labels:
    def __init__(self, game: olframe.Game, rng: np.random.Generator) -> None:
        self._game = game
        self._totals: dict[olframe.Items, olframe.Floats] = {}

    def predict(self, items: olframe.Items) -> olframe.Floats:
        totals = self._totals.get(tuple(items), np.zeros(self._game.shape))
        leaders = totals == totals.max()
        return leaders / leaders.sum()

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        self._totals[tuple(items)] = self._totals.get(tuple(items), 0) + payoff
