"""Student's t intervals. Importing SciPy for them would add half to the rerun of a stored tournament."""

import functools
import math

import numpy as np

from olframe.base.aliases import Floats
from olframe.errors import InputError

CONFIDENCE = 0.95


def _within(angle: float, freedom: int) -> float:
    """P(|t| ≤ √freedom · tan angle): the integral of cos^(freedom-1), reduced by parts to a finite sum."""
    odd, cos = freedom % 2, math.cos(angle)
    powers = np.arange(odd + 2, freedom - 1, 2)
    series = cos**odd * (1 + float(np.cumprod(cos * cos * (powers - 1) / powers).sum())) if freedom > 1 else 0
    return (angle + math.sin(angle) * series) * 2 / math.pi if odd else math.sin(angle) * series


@functools.cache
def critical_value(confidence: float, freedom: int) -> float:
    """The t with P(|T| ≤ t) = ``confidence``.

    >>> round(critical_value(0.95, 9), 4)
    2.2622
    """
    low, high = 0.0, math.pi / 2
    for _ in range(52):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, freedom) < confidence else (low, angle)
    return math.sqrt(freedom) * math.tan(high)


def checked(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise InputError(f"confidence must lie between 0 and 1, such as 0.95; got {confidence!r}")
    return confidence


def margin(samples: Floats, confidence: float) -> Floats:
    """Half the width of the interval for the mean along the last axis, which needs two samples."""
    count = samples.shape[-1]
    return critical_value(confidence, count - 1) * samples.std(axis=-1, ddof=1) / math.sqrt(count)
