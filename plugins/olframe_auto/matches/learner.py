"""Strengths and their uncertainties, read from the filters."""

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto.forecaster import Forecaster
from olframe_auto.matches import filters, kernels
from olframe_common import saved

_PRIOR_ODDS = np.array([each.trust for each in filters.BANK[: filters.ON_RESULTS]])
_OPEN_MIND = 0.03  # the chance that the past has misled: skills that have never changed still may
_MARGIN_SHARE = 0.1  # enough for margins to part equal records, and too little to outweigh results


class Matches(Forecaster):
    """Predicts who wins, from results and, where it is told them, scores, times and the ground."""

    def __init__(self, game: olframe.Game) -> None:
        super().__init__(game, kernels)

    def scores(self, time: float) -> olframe.Floats:
        """Strengths in log-odds, at this time or else the latest."""
        return self._ratings(time)[0]

    def uncertainties(self, time: float) -> olframe.Floats:
        return np.sqrt(self._ratings(time)[1])

    def _ratings(self, time: float) -> olframe.Floats:
        """Means and variances, averaged over the filters on results by how well each has predicted."""
        model = self._learned.models[0]
        odds = _PRIOR_ODDS * np.exp(model["evidence"] - model["evidence"].max())
        blends = np.zeros((2, filters.COUNT))
        blends[:, : filters.ON_RESULTS] = odds / odds.sum()
        blends[1, : filters.ON_RESULTS] += _OPEN_MIND * (_PRIOR_ODDS - odds / odds.sum())
        if model["margins"]:
            blends[0] *= 1 - _MARGIN_SHARE
            blends[0, filters.MARGINS] = _MARGIN_SHARE * filters.PER_MARGIN
        ratings = np.zeros((2, self.n))
        kernels.rate(
            self._learned.models,
            self._learned.items,
            np.zeros(1, kernels.BELIEF),
            self._now(time),
            blends,
            ratings,
        )
        return ratings

    def _check(self, model: NDArray[np.void], held: NDArray[np.void]) -> None:
        if (held["opponents"] >= len(held)).any():
            raise saved.damaged("an opponent is an item that it does not hold")
