"""Strengths, their uncertainties and the chance of a draw, read from the filters."""

from __future__ import annotations

import math

import numpy as np

import olframe
from olframe_auto.matches import kernels
from olframe_auto.pairwise import Pairwise

_MARGIN_SHARE = 0.3  # enough for margins to part equal records, and too little to outweigh results


class Matches(Pairwise):
    """Predicts who wins, from results and, where it is told them, scores, times and the ground."""

    def __init__(self, game: olframe.Game) -> None:
        super().__init__(game, kernels)

    def draw_probability(self, items: olframe.Items) -> float:
        self._ask(items)
        return 1 / (1 + math.exp(-self._scratch["draw_log_odds"][0]))

    def scores(self) -> olframe.Floats:
        """Strengths in about the units of log-odds. A newcomer's is 0."""
        blend = np.zeros(kernels.FILTERS)
        blend[[kernels.RESULTS, kernels.MARGINS]] = 1 - _MARGIN_SHARE / 2, _MARGIN_SHARE
        held, tide = self._held, self._model["tide"][0] @ blend
        strengths = np.einsum("if,f->i", held["own"], blend) + np.einsum("ic,c->i", held["circle"], tide)
        return self._for_every_item(strengths, 0.0)

    def uncertainties(self) -> olframe.Floats:
        f = kernels.RESULTS
        known = self._held["known"][:, f] / (1 + kernels.DRIFT[f] * self._absences())
        return np.sqrt(kernels.PRIOR[f] * (1 - self._for_every_item(known, 0.0)))
