"""Sides, their uncertainties and the chance of a draw, read from the model of signs."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import saved
from olframe_auto.pairwise import Pairwise
from olframe_auto.signs import kernels


class Signs(Pairwise):
    """Predicts whether two items are on the same side."""

    def __init__(self, game: olframe.Game) -> None:
        super().__init__(game, kernels)

    def draw_probability(self, items: olframe.Items) -> float:
        self._ask(items)
        return float((self._model["draws"][0] + 0.1) / (self._model["rounds"][0] + 1))

    def scores(self) -> olframe.Floats:
        vectors = self._held["side"].astype(np.float64)
        return self._for_every_item(vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -1], 0.0)

    def uncertainties(self) -> olframe.Floats:
        return self._for_every_item(1 / np.sqrt(1.0 + self._held["games"]), 1.0)

    def _check(self, model: NDArray[np.void], held: NDArray[np.void]) -> None:
        neighbours = held["neighbours"]
        if len(held) and not -len(held) <= neighbours.min() <= neighbours.max() <= len(held):
            raise saved.damaged("an item has a neighbour that it does not hold")
