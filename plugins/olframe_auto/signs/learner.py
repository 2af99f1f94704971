"""Sides and their uncertainties, read from the model of signs."""

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import clock, pairs
from olframe_auto.forecaster import Forecaster
from olframe_auto.signs import features, graph, kernels
from olframe_common import saved

_TIED = 0.01
_DRIFT = 0.01  # the share of an item's edges that a typical gap away makes stale


class Signs(Forecaster):
    """Predicts whether two items are on the same side."""

    def __init__(self, game: olframe.Game) -> None:
        super().__init__(game, kernels)

    def _reach(self, items: olframe.Ints) -> olframe.Ints:
        """A round also moves the neighbours of an item that has few."""
        return np.concatenate([items, self._learned.items["neighbours"][items, : graph.FEW].ravel()])

    def scores(self, time: float) -> olframe.Floats:
        """From -1 to 1: an item's side, and how firmly it is there. The most played item is on the + side."""
        from olframe_auto.signs.sides import leanings

        held = self._learned.held
        if not len(held):
            return np.zeros(self.n)
        sides = leanings(*self._edges(), held["vectors"][:, : graph.RANK])
        return self._for_every_item(0.0 - sides if sides[held["games"].argmax()] < 0 else sides)

    def _edges(self) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]:
        """The pairs that lean one way, each with about the sum of its recent signs."""
        met = pairs.entries(self._learned.slots)
        sums = met["mean"] * ((met["games"] + np.float32(1)) / features.MEAN_UNIT)
        leaning = np.abs(sums) > _TIED
        low, high = pairs.ends(met["key"][leaning])
        return low.astype(np.int32), high.astype(np.int32), sums[leaning]

    def uncertainties(self, time: float) -> olframe.Floats:
        """A heuristic: the standard error of a mean of as many signs as the item has fresh edges."""
        fresh = self._learned.held["games"] / (1 + _DRIFT * self._absences(time))
        return 1 / np.sqrt(1 + self._for_every_item(fresh))

    def _absences(self, time: float) -> olframe.Floats:
        """The typical gaps for which each item has been away, at this time or else the latest."""
        gaps = np.empty(len(self._learned.held))
        clock.absences(self._learned.models, self._learned.held, self._now(time), gaps)
        return gaps

    def _for_every_item(self, held: olframe.Floats) -> olframe.Floats:
        return np.pad(held, (0, self.n - len(held)))

    def _check(self, model: NDArray[np.void], held: NDArray[np.void]) -> None:
        if len(held) and held["neighbours"].max() >= len(held):
            raise saved.damaged("an item has a neighbour that it does not hold")
        if model["directed"][0] != self._learned.models["directed"][0]:
            raise saved.damaged("one of the two is directed and the other is not")
