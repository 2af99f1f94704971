"""Sides, their uncertainties and the chance of a draw, read from the model of signs."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import saved
from olframe_auto.pairwise import Pairwise
from olframe_auto.signs import graph, kernels

_SWEEPS = 4
_DRIFT = 0.01  # the share of an item's edges that a typical gap away makes stale


class Signs(Pairwise):
    """Predicts whether two items are on the same side."""

    def __init__(self, game: olframe.Game) -> None:
        super().__init__(game, kernels)

    def draw_probability(self, items: olframe.Items) -> float:
        self._ask(items)
        return float((self._model["draws"][0] + 0.1) / (self._model["rounds"][0] + 1))

    def scores(self) -> olframe.Floats:
        """From -1 to 1: the mean of the sides that an item's neighbours put it on. A newcomer's is 0.

        The votes start from the main axis of the low-rank estimate. The most played item is on the + side.
        """
        held = self._held
        vectors = held["vectors"][:, : graph.RANK].astype(np.float64)
        sides = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -1]
        graph.vote(held, sides, _SWEEPS)
        if len(held) and sides[held["games"].argmax()] < 0:
            sides = 0.0 - sides
        return self._for_every_item(sides, 0.0)

    def uncertainties(self) -> olframe.Floats:
        """A heuristic: the standard error of a mean of as many signs as the item has fresh edges."""
        fresh = self._held["games"] / (1 + _DRIFT * self._absences())
        return 1 / np.sqrt(1 + self._for_every_item(fresh, 0.0))

    def _check(self, model: NDArray[np.void], held: NDArray[np.void]) -> None:
        if len(held) and held["neighbours"].max() >= len(held):
            raise saved.damaged("an item has a neighbour that it does not hold")
        if model["directed"][0] != self._directed:
            raise saved.damaged("one of the two is directed and the other is not")
