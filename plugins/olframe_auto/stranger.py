"""Someone else's learner, whose faults are absorbed and whose hands are kept off the guard's arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

import olframe

_PASSED_ON = ("draw_probability", "scores", "uncertainties", "grow", "state", "restore")
_SUM_TOLERANCE = 1e-6


class Stranger:
    """Answers as ``learner`` does, or None if it raises or gives no distribution.

    It has the same optional methods. ``details`` counts the faults and quotes the first.
    """

    def __init__(self, learner: Any, game: olframe.Game) -> None:
        self._learner, self._shape = learner, game.shape
        self._faults, self._first_fault = 0, ""
        for name in _PASSED_ON:
            if method := olframe.optional_method(learner, name):
                setattr(self, name, method)
        for name in ("forecast", "observe"):
            if olframe.optional_method(learner, name):
                setattr(self, name, getattr(self, f"_{name}"))

    def predict(self, items: olframe.Items) -> olframe.Floats | None:
        return self._attempt("predict", items, read=self._distribution)

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        self._attempt("update", items, payoff.copy())

    def _forecast(self, items: olframe.Items) -> olframe.Floats:
        forecast = self._attempt("forecast", items, read=self._distribution)
        return uniform(self._shape) if forecast is None else forecast

    def _observe(self, facts: olframe.Facts) -> None:
        self._attempt("observe", facts)

    def details(self) -> dict[str, str | float | bool]:
        has_own = olframe.optional_method(self._learner, "details")
        own = (has_own and self._attempt("details", read=dict)) or {}
        if self._faults:
            own["faults"] = self._faults
            own["note"] = (
                f"The guard stood in for {self._faults:,} failed calls of its learner; "
                f"the first was {self._first_fault}."
            )
        return own

    def _attempt(self, method: str, *arguments: Any, read: Any = None) -> Any:
        try:
            answer = getattr(self._learner, method)(*arguments)
            return read(answer) if read else None
        except Exception as error:
            self._faults += 1
            self._first_fault = self._first_fault or f"{method} ({type(error).__name__}: {error!s:.200})"
            return None

    def _distribution(self, answer: Any) -> olframe.Floats:
        values = np.asarray(answer).astype(np.float64, casting="same_kind")
        listed = values.ravel().tolist()
        total = sum(listed)  # a NaN or an infinity fails its comparison
        if not (values.shape == self._shape and abs(total - 1) <= _SUM_TOLERANCE and min(listed) >= 0):
            raise olframe.IllegalMove(f"its answer is no distribution of shape {self._shape}")
        return values / total


def uniform(shape: tuple[int, ...]) -> olframe.Floats:
    ones = np.ones(shape)
    return ones / ones.size
