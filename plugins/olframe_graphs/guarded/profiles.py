"""What the labelled vertices of each class are like: their degrees, their neighbours and their places."""

import math
from typing import NamedTuple

import numpy as np

import olframe
from olframe_common.records import record
from olframe_graphs.guarded.cache import Records, Singles, inner
from olframe_graphs.guarded.embedding import DIMENSION

_RIDGE_NOISE = 0.15

_CLASS = record(
    count=np.float64,
    size=np.float64,  # the sum of its vertices' sizes
    links=np.float64,  # the sum of its row of ``mixing``
    fit=(np.float64, DIMENSION),  # the ridge regression of membership on the embedding
    centre=(np.float64, DIMENSION),  # the sum of its vertices' points
    reach=np.float64,  # 1/√(1 + |centre|²)
)
_SHARED = record(
    count=np.float64,
    size=np.float64,
    links=np.float64,
    scatter=np.float64,  # the sum of the squared errors of ``usual_size``
    covariance=(np.float64, (DIMENSION, DIMENSION)),  # of every class's ``fit``
    gain=(np.float64, DIMENSION),
)


class Profiles(NamedTuple):
    classes: Records
    shared: Records
    mixing: olframe.Floats
    """The weight of the edges between the labelled vertices of two classes."""


def new_profiles(classes: int) -> Profiles:
    shared = np.zeros(1, _SHARED)
    shared["covariance"] = np.eye(DIMENSION)
    return Profiles(np.zeros(classes, _CLASS), shared, np.zeros((classes, classes)))


@inner
def along(direction: olframe.Floats, points: Singles, vertex: int) -> float:
    total = 0.0
    for j in range(DIMENSION):
        total += direction[j] * points[vertex, j]
    return total


@inner
def usual_size(own: Records, shared: Records) -> float:
    """A class's mean size, drawn towards that of all by three imagined vertices."""
    return (own["size"] + 3 * shared["size"] / (shared["count"] + 1)) / (own["count"] + 3)


@inner
def enrol(
    profiles: Profiles, points: Singles, vertex: int, size: float, votes: olframe.Floats, label: int
) -> None:
    """Add a vertex, whose labelled neighbours weigh ``votes``. The regression takes an exact Kalman step."""
    classes, shared, own = profiles.classes, profiles.shared[0], profiles.classes[label]
    covariance, gain = shared["covariance"], shared["gain"]
    for i in range(DIMENSION):
        gain[i] = along(covariance[i], points, vertex)
    variance = along(gain, points, vertex) + _RIDGE_NOISE
    for i in range(DIMENSION):
        amount = gain[i] / variance
        for j in range(DIMENSION):
            covariance[i, j] -= amount * gain[j]
    for c in range(len(classes)):
        fit = classes[c]["fit"]
        amount = ((c == label) - along(fit, points, vertex)) / variance
        for j in range(DIMENSION):
            fit[j] += amount * gain[j]
        profiles.mixing[label, c] += votes[c]
        profiles.mixing[c, label] += votes[c]
        classes[c]["links"] += votes[c]
        own["links"] += votes[c]
        shared["links"] += 2 * votes[c]

    square = 1.0
    for j in range(DIMENSION):
        own["centre"][j] += points[vertex, j]
        square += own["centre"][j] ** 2
    own["reach"] = 1 / math.sqrt(square)
    shared["scatter"] += (size - usual_size(own, shared)) ** 2
    own["size"] += size
    own["count"] += 1
    shared["size"] += size
    shared["count"] += 1
