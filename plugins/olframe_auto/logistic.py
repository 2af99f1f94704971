"""Online Bayesian logistic regression: a Gaussian over the weights, moved by one Newton step a round.

For features x, weights of mean w and covariance P, the log-odds have mean z = w·x and variance v = xᵀPx.
The forecast is p = σ(z/√(1 + πv/8)). On the outcome y, with h = p(1 - p),

    w += Px·(y - p)/(1 + hv)        P -= Px·(Px)ᵀ·h/(1 + hv)
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from olframe_auto.compiled import compiled

_SUREST = 30.0


@compiled
def moderated(mean: float, variance: float) -> float:
    """The log-odds of the forecast, when the true log-odds have this mean and variance."""
    return max(-_SUREST, min(_SUREST, mean / math.sqrt(1 + math.pi / 8 * abs(variance))))


@compiled
def newton_step(log_odds: float, variance: float, sign: float) -> tuple[float, float]:
    """(y - p)/(1 + hv) and h/(1 + hv), for the outcome y = (1 + sign)/2."""
    p = 1 / (1 + math.exp(-log_odds))
    h = p * (1 - p)
    damping = 1 / (1 + h * abs(variance))
    return ((1 + sign) / 2 - p) * damping, h * damping


@compiled
def weigh(weights: Any, covariance: Any, x: Any, spread: Any) -> tuple[float, float]:
    """The forecast's log-odds, and v. Leaves Px in ``spread``."""
    count = len(x)
    for a in range(count):
        spread[a] = 0.0
    for a in range(count):
        value = x[a]
        if value != 0:
            for b in range(count):
                spread[b] += covariance[a, b] * value
    mean = variance = 0.0
    for a in range(count):
        mean += weights[a] * x[a]
        variance += spread[a] * x[a]
    return moderated(mean, variance), variance


@compiled
def absorb(weights: Any, covariance: Any, spread: Any, log_odds: float, variance: float, sign: float) -> None:
    """Learn the outcome of what ``weigh`` was last asked. Overwrites ``spread``."""
    step, shrink = newton_step(log_odds, variance, sign)
    count, root = len(spread), math.sqrt(shrink)
    for a in range(count):
        weights[a] += step * spread[a]
        spread[a] *= root
    for a in range(count):
        value = spread[a]
        for b in range(count):
            covariance[a, b] -= value * spread[b]


@compiled
def loosen(covariance: Any, prior: Any, rate: float) -> None:
    """Let each weight drift, by ``rate`` times its prior variance and never beyond it."""
    for a in range(len(prior)):
        if covariance[a, a] < prior[a]:
            covariance[a, a] += rate * prior[a]


def start(model: Any, means: Any, variances: Any, prefix: str = "") -> None:
    model[f"{prefix}weights"], model[f"{prefix}covariance"] = means, np.diag(variances)
