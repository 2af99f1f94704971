"""Check one result as a user states it."""

import functools
import math
import re
from contextlib import suppress
from typing import Any

import numpy as np

from olframe.data.times import REAL, to_days
from olframe.data.words import SAMENESS, SIGNS, TRUTH
from olframe.errors import InputError

_remembered_days = functools.lru_cache(maxsize=16, typed=True)(to_days)


def result_of(outcome: Any, scores: Any, game: str) -> tuple[int, tuple[float, float] | None, float]:
    """The outcome as +1, 0 or -1, the scores as floats, and the strength of a rating."""
    if outcome is None and scores is None:
        raise InputError("give an outcome (+1, -1 or 0), or scores=(first's, second's)")
    number = None if outcome is None else _number(outcome, game)
    stated, strength = (None, 1.0) if number is None else ((number > 0) - (number < 0), abs(number) or 1.0)
    if scores is None:
        return stated or 0, None, strength
    try:
        first, second = scores
        first, second = float(first + 0.0), float(second + 0.0)
        margin = first - second
    except OverflowError, TypeError, ValueError:
        margin = math.nan
    if not math.isfinite(margin):
        raise InputError(f"scores are two finite numbers, the first item's and the second's; got {scores!r}")
    sign = (margin > 0) - (margin < 0)
    if stated not in (None, sign):
        raise InputError(f"the outcome {outcome} contradicts the scores {scores!r}")
    return sign, (first, second), strength


def _number(outcome: Any, game: str) -> float:
    """Only max-cut takes any number. Elsewhere 2 could mean the second side, and 0.5 a draw."""
    number = math.nan
    with suppress(OverflowError, ValueError):
        if isinstance(outcome, bool | np.bool_):
            number = 1.0 if outcome else -1.0
        elif isinstance(outcome, str) and game != "gambling":
            number = float((TRUTH | SIGNS | SAMENESS).get(re.sub(r"[\s_]", "", outcome.lower()), outcome))
        elif isinstance(outcome, REAL):
            number = float(outcome)
    if number in (1, 0, -1) or (game == "max-cut" and math.isfinite(number)):
        return number
    rating = ", or a signed rating such as +7" * (game == "max-cut")
    raise InputError(
        f"an outcome is +1 (first wins, or same side), -1 or 0 (a draw){rating}; got {outcome!r}"
    )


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
    except TypeError, ValueError:
        return True
