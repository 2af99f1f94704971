"""Online Bayesian logistic regression: a Gaussian over the weights, moved by one Newton step a round.

For features x, weights of mean w and covariance P, the log-odds have mean z = w·x and variance v = xᵀPx.
The forecast is p = σ(z/√(1 + πv/8)). On the outcome y, with h = p(1 - p),

    w += Px·(y - p)/(1 + hv)        P -= Px·(Px)ᵀ·h/(1 + hv)

A *regression* is the record of what has been learned. A *case* is the scratch record of one forecast.
"""

import math
from typing import Any

import numpy as np

from olframe_auto.compiled import compiled
from olframe_auto.features import Features
from olframe_auto.vectors import blend, dot
from olframe_common.records import record

_SUREST = 30.0


def regression(features: Features, **more: Any) -> np.dtype[np.void]:
    """``means`` and ``variances`` are the prior."""
    vector, matrix = ("f8", len(features)), ("f8", (len(features),) * 2)
    return record(means=vector, variances=vector, weights=vector, covariance=matrix, **more)


def case(features: Features) -> np.dtype[np.void]:
    """``spread`` is Px, and ``variance`` is v."""
    return record(x=("f8", len(features)), spread=("f8", len(features)), log_odds="f8", variance="f8")


def start(regression: Any, features: Features) -> None:
    regression["means"] = regression["weights"] = [feature.mean for feature in features]
    regression["variances"] = variances = [feature.variance for feature in features]
    regression["covariance"] = np.diag(variances)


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
def weigh(regression: Any, case: Any) -> tuple[float, float]:
    """The mean and the variance of the log-odds for the features in ``case``."""
    for a in range(len(case.x)):
        case.spread[a] = dot(regression.covariance[a], case.x)
    return dot(regression.weights, case.x), dot(case.spread, case.x)


@compiled
def forecast(regression: Any, case: Any) -> float:
    mean, case.variance = weigh(regression, case)
    case.log_odds = moderated(mean, case.variance)
    return case.log_odds


@compiled
def learn(regression: Any, case: Any, sign: float, drift: float) -> None:
    """Learn the outcome of a case that has just been forecast.

    Each weight then drifts, by ``drift`` times its prior variance and never beyond it.
    """
    step, shrink = newton_step(case.log_odds, case.variance, sign)
    spread, covariance, root = case.spread, regression.covariance, math.sqrt(shrink)
    blend(regression.weights, 1.0, spread, step)
    blend(spread, 0.0, spread, root)
    for a in range(len(spread)):
        blend(covariance[a], 1.0, spread, -spread[a])
    for a in range(len(spread) if drift else 0):
        if covariance[a, a] < regression.variances[a]:
            covariance[a, a] += drift * regression.variances[a]
