"""Someone else's learner, whose answers are checked and whose hands are kept off the guard's arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

import olframe

OPTIONAL = ("observe", "draw_probability", "scores", "uncertainties", "grow", "state", "restore", "details")
_SUM_TOLERANCE = 1e-6


class Stranger:
    """Answers as ``learner`` does, or None if that is no distribution; has the same optional methods."""

    def __init__(self, learner: Any, game: olframe.Game) -> None:
        self._learner, self._shape = learner, game.shape
        for name in (*OPTIONAL, "update_many"):
            if hasattr(learner, name):
                setattr(self, name, getattr(learner, name))
        if hasattr(learner, "forecast"):
            self.forecast = self._forecast

    def predict(self, items: olframe.Items) -> olframe.Floats | None:
        return self._distribution(self._learner.predict(items))

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        self._learner.update(items, payoff.copy())

    def _forecast(self, items: olframe.Items) -> olframe.Floats:
        forecast = self._distribution(self._learner.forecast(items))
        return uniform(self._shape) if forecast is None else forecast

    def _distribution(self, answer: Any) -> olframe.Floats | None:
        try:
            values = np.asarray(answer).astype(np.float64, casting="same_kind")
        except (TypeError, ValueError):
            return None
        if values.shape != self._shape:
            return None
        listed = values.ravel().tolist()
        total = sum(listed)  # a NaN or an infinity fails the first comparison
        return values / total if abs(total - 1) <= _SUM_TOLERANCE and min(listed) >= 0 else None


def uniform(shape: tuple[int, ...]) -> olframe.Floats:
    ones = np.ones(shape)
    return ones / ones.size
