"""Someone else's learner, whose faults are absorbed and whose hands are kept off the guard's arrays."""

from typing import Any

import numpy as np

import olframe


class Shielded(olframe.Wrapper):
    """Answers as its learner does, or None if that raises or gives no distribution.

    ``details`` counts the faults and quotes the first.
    """

    def __init__(self, learner: Any, game: olframe.Game) -> None:
        super().__init__(learner)
        self._shape, self._faults, self._first_fault = game.shape, 0, ""

    def predict(self, items: olframe.Items) -> olframe.Floats | None:
        return self._attempt("predict", items, read=self._distribution)

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        self._attempt("update", items, np.array(payoff, dtype=np.float64))

    def _forecast(self, items: olframe.Items) -> olframe.Floats:
        forecast = self._attempt("forecast", items, read=self._distribution)
        return uniform(self._shape) if forecast is None else forecast

    def _observe(self, facts: olframe.Facts) -> None:
        self._attempt("observe", facts)

    def details(self) -> dict[str, str | float | bool]:
        own = (olframe.optional_method(self.inner, "details") and self._attempt("details", read=dict)) or {}
        if self._faults:
            own["faults"] = self._faults
            own["note"] = (
                f"The guard stood in for {self._faults:,} failed calls of its learner; "
                f"the first was {self._first_fault}."
            )
        return own

    def _attempt(self, method: str, *arguments: Any, read: Any = None) -> Any:
        try:
            answer = getattr(self.inner, method)(*arguments)
            return read(answer) if read else None
        except Exception as error:
            self._faults += 1
            self._first_fault = self._first_fault or f"{method} ({type(error).__name__}: {error!s:.200})"
            return None

    def _distribution(self, answer: Any) -> olframe.Floats:
        values = olframe.check_distribution(self._shape, answer)
        return np.array(values).reshape(self._shape) / sum(values)


def uniform(shape: tuple[int, ...]) -> olframe.Floats:
    ones = np.ones(shape)
    return ones / ones.size
