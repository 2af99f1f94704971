"""Let the results say how far each weight of a logistic regression may stray from its prior mean.

Most features matter in some sports and not in others, and a wide prior on a useless one costs accuracy. So a
weight's prior variance s is itself unknown: one of a few scales, the wider the less likely. The results are
summed up as a Gaussian likelihood over u = weights - prior means, with the ``information`` Λ and the
``pull`` b. Every few rounds each s is set to stand for its mixture, the others held fixed, and then

    covariance = (Λ + Diag(1/s))⁻¹        u = covariance·b
"""

import math
from typing import Any

from olframe_auto import logistic
from olframe_auto.compiled import compiled
from olframe_auto.features import Features
from olframe_auto.vectors import blend, dot
from olframe_common.inverse import invert

PERIOD = 32
_SCALES, _RATIO = 4, 18.0  # the scales are the nominal variance times 1/ratio, 1, ratio and ratio²
# The log of how much less likely each scale is than the one before. It starts higher, since the likelihood of
# few results is far from Gaussian, and the excess halves in so many rounds.
_RARITY, _EARLY_RARITY, _EARLY_ROUNDS = 0.3, 1.6, 500.0
_FORGOTTEN, _KEENEST = 4.8e-05, 6


def fields(features: int) -> dict[str, Any]:
    """What a regression needs besides. ``priors`` are the variances s, and ``cases`` counts the rounds."""
    vector, matrix = ("f8", features), ("f8", (features, features))
    return {"information": matrix, "pull": vector, "priors": vector, "cases": "i8"}


def start(regression: Any, features: Features) -> None:
    logistic.start(regression, features)
    regression["priors"] = regression["variances"]


@compiled
def learn(regression: Any, case: Any, sign: float, sides: int) -> bool:
    """Learn the outcome of a case that has just been forecast. Returns whether a period has ended.

    A case from a round of many ``sides`` is less noisy than a duel, so fewer need be remembered.
    """
    _note(regression, case, sign)
    logistic.learn(regression, case, sign, 0.0)
    regression.cases += 1
    if regression.cases % PERIOD == 0:
        _reconsider(regression, 1 - PERIOD * _FORGOTTEN * min(sides - 1, _KEENEST))
    return regression.cases % PERIOD == 0


@compiled
def _note(regression: Any, case: Any, sign: float) -> None:
    """Add an outcome to the likelihood, expanded about the weights that forecast it."""
    x, p = case.x, 1 / (1 + math.exp(-case.log_odds))
    shift = dot(regression.weights, x) - dot(regression.means, x)
    blend(regression.pull, 1.0, x, p * (1 - p) * shift + (1 + sign) / 2 - p)
    for a in range(len(x)):
        blend(regression.information[a], 1.0, x, p * (1 - p) * x[a])


@compiled
def wander(regression: Any, a: int, rate: float, work: Any) -> None:
    """Let weight ``a`` drift, by ``rate`` times its prior variance a round."""
    share = 1 / (regression.information[a, a] + 1 / (PERIOD * rate * regression.priors[a]))
    pull = regression.pull[a]
    for b in range(len(work)):
        work[b] = regression.information[a, b]
    blend(regression.pull, 1.0, work, -share * pull)
    for b in range(len(work)):
        blend(regression.information[b], 1.0, work, -share * work[b])


@compiled
def _likely_variance(nominal: float, precision: float, pull: float, rarity: float) -> float:
    """The s at which u has the posterior mean that it has under the mixture, given this likelihood."""
    scale, top, total, weighted = nominal / _RATIO, -math.inf, 0.0, 0.0
    for place in range(_SCALES):
        variance = scale / (1 + scale * precision)
        evidence = (pull * pull * variance - math.log1p(scale * precision)) / 2 - place * rarity
        if evidence > top:
            shrink = math.exp(top - evidence)
            top, total, weighted = evidence, total * shrink, weighted * shrink
        mass = math.exp(evidence - top) * variance
        weighted, total, scale = weighted + mass, total + mass / scale, scale * _RATIO
    return weighted / total


@compiled
def _reconsider(regression: Any, kept: float) -> None:
    count, covariance = len(regression.weights), regression.covariance
    rarity = _RARITY + _EARLY_RARITY / (1 + regression.cases / _EARLY_ROUNDS)
    for a in range(count):
        precision = max(1 / covariance[a, a] - 1 / regression.priors[a], 0.0)
        pull = (regression.weights[a] - regression.means[a]) / covariance[a, a]
        regression.priors[a] = _likely_variance(regression.variances[a], precision, pull, rarity)
        regression.pull[a] *= kept
        for b in range(count):
            regression.information[a, b] *= kept
            covariance[a, b] = regression.information[a, b]
        covariance[a, a] += 1 / regression.priors[a]
    invert(covariance)
    for a in range(count):
        regression.weights[a] = regression.means[a] + dot(covariance[a], regression.pull)
