"""Check one result as a user states it."""

import functools
import math
from typing import Any

import numpy as np

from olframe.data.times import REAL, to_days
from olframe.errors import InputError

_remembered_days = functools.lru_cache(maxsize=16, typed=True)(to_days)


def result_of(outcome: Any, scores: Any) -> tuple[int, tuple[float, float] | None]:
    """The outcome as +1, 0 or -1, and the scores as floats."""
    if outcome is None:
        if scores is None:
            raise InputError("give an outcome (+1, -1 or 0), or scores=(first's, second's)")
    elif isinstance(outcome, bool | np.bool_):
        outcome = 1 if outcome else -1
    elif not (isinstance(outcome, REAL) and outcome in (1, 0, -1)):
        raise InputError(f"an outcome is +1 (first wins, or same side), -1 or 0 (a draw); got {outcome!r}")
    if scores is None:
        return int(outcome), None
    try:
        first, second = scores
        first, second = float(first + 0.0), float(second + 0.0)
        margin = first - second
    except (OverflowError, TypeError, ValueError):
        margin = math.nan
    if not math.isfinite(margin):
        raise InputError(f"scores are two finite numbers, the first item's and the second's; got {scores!r}")
    sign = (margin > 0) - (margin < 0)
    if outcome not in (None, sign):
        raise InputError(f"the outcome {outcome} contradicts the scores {scores!r}")
    return sign, (first, second)


def days_of(time: Any) -> float:
    """A time on the learners' scale; NaN for None."""
    if time is None:
        return math.nan
    try:
        return _remembered_days(time)
    except TypeError:  # not hashable
        return to_days(time)


def context_of(neutral: Any, time: Any) -> tuple[bool, float]:
    if neutral not in (True, False):
        raise InputError(f"neutral is True or False; got {neutral!r}")
    return bool(neutral), days_of(time)


def is_date(time: Any) -> bool:
    """Whether a valid time is a date, as a Unix time is, and not a plain number."""
    try:
        return isinstance(time, np.datetime64) or float(time) != days_of(time)
    except (TypeError, ValueError):
        return True
