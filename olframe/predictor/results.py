"""Check one result as a user states it."""

import math
import numbers
from typing import Any

import numpy as np

from olframe.errors import InputError

PAYOFFS = np.array([[0.0, 0.0], [1.0, -1.0], [-1.0, 1.0]])
"""The payoff of each outcome: 0 is a draw, +1 the first answer, and -1 (the last row) the second."""


def result_of(outcome: Any, scores: Any) -> tuple[int, tuple[float, float] | None]:
    """The outcome as +1, 0 or -1, and the scores as floats."""
    if isinstance(outcome, bool | np.bool_):
        outcome = 1 if outcome else -1
    if outcome is not None and not (isinstance(outcome, numbers.Real) and outcome in (1, 0, -1)):
        raise InputError(f"an outcome is +1 (first wins, or same side), -1 or 0 (a draw); got {outcome!r}")
    if scores is None:
        if outcome is None:
            raise InputError("give an outcome (+1, -1 or 0), or scores=(first's, second's)")
        return int(outcome), None
    try:
        first, second = (score + 0.0 for score in scores)
        margin = float(first - second)
    except (TypeError, ValueError):
        margin = math.nan
    if not math.isfinite(margin):
        raise InputError(f"scores are two finite numbers, the first item's and the second's; got {scores!r}")
    sign = (margin > 0) - (margin < 0)
    if outcome not in (None, sign):
        raise InputError(f"the outcome {outcome} contradicts the scores {scores!r}")
    return sign, (float(first), float(second))


def days_of(time: Any) -> float:
    """A time on the learners' scale; NaN for None."""
    if time is None:
        return math.nan
    from olframe.data.times import to_days

    return to_days(time)
