"""A softmax over the classes, whose weights they share, learned by extended Kalman filters.

Sharing is what lets a class with one label be recognised as well as the others have taught. There is a filter
for each prior, and one that takes some labels for noise, so that strong evidence need not mean certainty.
Their forecasts are averaged by Bayes's rule.

A filter's weights are Gaussian, with mean w and covariance S. The best weights change as labels grow dense,
so S drifts back towards the prior's, and the filters' shares towards equality, by a fixed part for each
doubling of the labels.
"""

import math
from typing import NamedTuple

import numpy as np

import olframe
from olframe_common.records import record
from olframe_graphs.guarded.cache import Records, inner
from olframe_graphs.guarded.features import PRIORS, Features

_SIZE = len(PRIORS)
_SHARE = Features._fields.index("share")
_PRIOR, _NOISE = np.array([0, 1, 1]), np.array([0.0, 0.0, 0.3])
"""By filter. Noise flattens a forecast, so the weights behind it are expected to be larger."""
_DRIFT, _DRIFT_OF_SHARES = 0.25, 0.05
_LEAST_SCORE = -30.0
"""Below the best class's, so that no probability is 0."""

_FILTER = record(
    weights=(np.float64, _SIZE),
    covariance=(np.float64, (_SIZE, _SIZE)),
    prior=(np.float64, _SIZE),  # the variances
    contrast=(np.float64, _SIZE),  # a difference x between features
    gain=(np.float64, _SIZE),  # Sx
    caution=np.float64,  # what the latest scores were multiplied by
    share=np.float64,
    noise=np.float64,  # the part of the labels that have nothing to do with the graph
)


class Softmax(NamedTuple):
    filters: Records
    features: olframe.Floats
    """Of the latest vertex, a row for each class."""
    chances: olframe.Floats
    """Of the latest vertex, a row for each filter, before its noise."""


def new_softmax(classes: int) -> Softmax:
    priors = np.array([PRIORS[name] for name in Features._fields]).T
    means, deviations = priors[:, _PRIOR] * (1 + 3 * _NOISE[:, None])
    filters = np.zeros(len(means), _FILTER)
    filters["noise"] = _NOISE
    filters["weights"], filters["prior"], filters["share"] = means, deviations**2, 1 / len(means)
    filters["covariance"] = [np.diag(variances) for variances in filters["prior"]]
    return Softmax(filters, np.zeros((classes, _SIZE)), np.zeros((len(means), classes)))


@inner
def weigh(model: Softmax) -> None:
    """Turn the ``features`` into ``chances``."""
    for k in range(len(model.filters)):
        _weigh(model.filters[k], model.features, model.chances[k])


@inner
def chance(model: Softmax, label: int) -> float:
    total = 0.0
    for k in range(len(model.filters)):
        belief = model.filters[k]
        stray = belief["noise"] * model.features[label, _SHARE]
        total += belief["share"] * ((1 - belief["noise"]) * model.chances[k, label] + stray)
    return total


@inner
def correct(model: Softmax, label: int, earlier: float) -> None:
    """Learn the latest vertex's label. Classes whose ``chances`` were set to 0 take no part."""
    if model.chances[0, label] == 0:
        return
    filters, total = model.filters, 0.0
    for k in range(len(filters)):
        hit = _correct(filters[k], model.features, model.chances[k], label, _DRIFT / (earlier + 20))
        filters[k]["share"] *= hit
        total += filters[k]["share"]
    drift = _DRIFT_OF_SHARES / (earlier + 10)
    for k in range(len(filters)):
        filters[k]["share"] = (1 - drift) * filters[k]["share"] / total + drift / len(filters)


@inner
def _doubt(belief: Records) -> float:
    """x'Sx for the ``contrast`` x, leaving Sx in ``gain``."""
    doubt = 0.0
    for i in range(_SIZE):
        total = 0.0
        for j in range(_SIZE):
            total += belief["covariance"][i, j] * belief["contrast"][j]
        belief["gain"][i] = total
        doubt += total * belief["contrast"][i]
    return doubt


@inner
def _weigh(belief: Records, features: olframe.Floats, chances: olframe.Floats) -> None:
    """The softmax, evened out by the doubt about the best class's lead."""
    best = second = 0
    for c in range(len(chances)):
        score = 0.0
        for j in range(_SIZE):
            score += belief["weights"][j] * features[c, j]
        chances[c] = score
        if score > chances[best]:
            best, second = c, best
        elif second == best or score > chances[second]:
            second = c
    for j in range(_SIZE):
        belief["contrast"][j] = features[best, j] - features[second, j]
    belief["caution"] = 1 / math.sqrt(1 + math.pi * _doubt(belief) / 8)
    top, total = chances[best], 0.0
    for c in range(len(chances)):
        chances[c] = math.exp(max(belief["caution"] * (chances[c] - top), _LEAST_SCORE))
        total += chances[c]
    for c in range(len(chances)):
        chances[c] /= total


@inner
def _correct(
    belief: Records, features: olframe.Floats, chances: olframe.Floats, label: int, drift: float
) -> float:
    """One step on the label against the other classes, each as likely as it seemed. Returns its chance."""
    rest, shares = 0.0, features[label, _SHARE]
    for j in range(_SIZE):
        belief["contrast"][j] = 0.0
    for c in range(len(chances)):
        if c != label and chances[c] > 0:
            shares += features[c, _SHARE]
            rest += chances[c]
            for j in range(_SIZE):
                belief["contrast"][j] += chances[c] * (features[label, j] - features[c, j])
    if rest == 0:
        return 1.0
    for j in range(_SIZE):
        belief["contrast"][j] /= rest
    hit, miss = chances[label] / (rest + chances[label]), rest / (rest + chances[label])
    explained, stray = (1 - belief["noise"]) * hit, belief["noise"] * features[label, _SHARE] / shares
    miss *= explained / (explained + stray)  # a label teaches only as far as it is not noise
    curvature = hit * miss * belief["caution"]
    damping = 1 + curvature * _doubt(belief)
    covariance, gain = belief["covariance"], belief["gain"]
    for i in range(_SIZE):
        belief["weights"][i] += gain[i] * miss / damping
        amount = curvature / damping * gain[i]
        for j in range(_SIZE):
            covariance[i, j] = (1 - drift) * (covariance[i, j] - amount * gain[j])
        covariance[i, i] += drift * belief["prior"][i]
    return explained + stray
