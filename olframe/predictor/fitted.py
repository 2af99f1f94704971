"""Answer questions about a set of votes from its fit, so that the chances agree with the leaderboard."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.data.contests import is_information
from olframe.predictor.raters import Mixture, Rows

if TYPE_CHECKING:
    from olframe.predictor.votes import Fit

_LEAST_SHARE = 0.25


class Fitted:
    """The questions of a :class:`Mixture`, made to agree with the fit.

    On neutral ground the log-odds are the mean of the fit's and the mixture's, which also knows of rivalries
    and of who meets whom; but they keep the fit's sign, and a share of its size. The mixture says how far the
    ground and side information move them, and how likely a draw is. It alone answers a question that has odds
    or teams, and an event with side information.
    """

    def __init__(self, mixture: Mixture, fit: Fit, seated: Ints) -> None:
        self._mixture, self._fit, self._items = mixture, fit, seated.tolist()

    def _fitted(self, *seats: int) -> float:
        return self._fit.log_odds(*(self._items[seat] if seat < len(self._items) else -1 for seat in seats))

    def _moved(self, chance: float, i: int, j: int) -> float:
        fitted, plain = self._fitted(i, j), self._mixture.chance(i, j, True, math.nan)
        mean, least = (fitted + math.log(plain / (1 - plain))) / 2, _LEAST_SHARE * fitted
        odds = math.exp(mean if (mean - least) * fitted > 0 else least)
        return odds / (odds + (1 - chance) * plain / (chance * (1 - plain)))

    def chance(self, i: int, j: int, neutral: bool, time: float) -> float:
        return self._moved(self._mixture.chance(i, j, neutral, math.nan), i, j)

    def draw_chance(self, i: int, j: int, neutral: bool, time: float) -> float:
        return self._mixture.draw_chance(i, j, neutral, time)

    def ask(self, row: Rows) -> tuple[float, float]:
        win, draw = self._mixture.ask(row)
        if "members" in row or np.isfinite(row.get("odds", np.nan)).any():
            return win, draw
        return self._moved(win, *row["item"]), draw

    def _is_plain(self, row: Rows) -> bool:
        return "members" not in row and not any(map(is_information, row))

    def win_chances(self, row: Rows) -> Floats:
        if len(seats := row["item"]) == 2:
            win = self.ask(row)[0]
            return np.array([win, 1 - win])
        if not self._is_plain(row):
            return self._mixture.win_chances(row)
        best = max(seats, key=lambda seat: self._fitted(seat, len(self._items)))
        chances = np.array(
            [0.5 if seat == best else self.chance(seat, best, True, math.nan) for seat in seats]
        )
        strengths = chances / (1 - chances)
        return strengths / strengths.sum()

    def head_to_head(self, row: Rows) -> Floats:
        if len(seats := row["item"]) == 2:
            win = self.ask(row)[0]
            return np.array([[0.5, win], [1 - win, 0.5]])
        if not self._is_plain(row):
            return self._mixture.head_to_head(row)
        return np.array([[self.chance(i, j, True, math.nan) for j in seats] for i in seats])
