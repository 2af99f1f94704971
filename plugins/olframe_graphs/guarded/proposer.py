"""The built-in proposer: a logistic model, learned online, of what the graph says about a vertex.

Its features are a constant, the mean label, the degree, four readings of the label field, and a ridge
regression of the labels on the embedding. It learns how far to trust each, and with which sign, so it also
serves where labels are noisy or neighbours tend to differ.
"""

from __future__ import annotations

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import olframe
from olframe_common.records import record
from olframe_graphs.guarded.cache import Indices, Records, Singles
from olframe_graphs.guarded.embedding import DIMENSION, embed
from olframe_graphs.guarded.field import new_field, read, spread


class VertexFeatures(NamedTuple):
    """A number for each feature."""

    constant: float
    mean_label: float
    degree: float
    field: float
    field_per_mass: float
    neighbours: float
    their_neighbours: float
    embedding: float


_PRIOR = {  # each weight's mean and variance
    "constant": (0.0, 0.5),
    "mean_label": (0.5, 0.2),
    "degree": (0.0, 0.2),
    "field": (1.0, 2.0),
    "field_per_mass": (1.0, 2.0),
    "neighbours": (0.0, 1.0),
    "their_neighbours": (0.0, 2.0),
    "embedding": (2.0, 2.0),
}
_RIDGE_NOISE = 0.3


def _linear_model(size: int, *weights: str) -> Records:
    """One record: vectors of weights with one covariance S, the latest input x, and its gain Sx."""
    vectors = dict.fromkeys((*weights, "x", "gain"), (np.float64, size))
    return np.zeros(1, record(covariance=(np.float64, (size, size)), **vectors))


def _bound(kernel: Any, arrays: tuple[Any, ...], *example: float) -> Any:
    """A kernel that is given these arrays, and then takes numbers like those of ``example``."""
    return partial(olframe.bind_kernel(kernel, *arrays, *example), *arrays)


class Proposer:
    """Forecasts labels on one graph. It draws no random numbers that depend on a seed."""

    def __init__(self, adjacency: Any) -> None:
        n = adjacency.shape[0]
        starts, heads = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int32, copy=False)
        relative = adjacency.data / adjacency.data.max(initial=0)
        relative /= relative.sum() / max(len(relative), 1)
        weights = np.maximum(relative, 1e-12, out=relative).astype(np.float32)
        degrees = np.bincount(heads, relative, n).astype(np.float64)
        degrees[degrees == 0] = 0.5
        graph = starts, heads, weights
        points = embed(starts, heads, weights, degrees)
        rows, ring, schedule = new_field(degrees)
        sizes = np.clip(np.log(degrees) - np.log(degrees).mean(), -4, 4)
        means, variances = zip(*(_PRIOR[name] for name in VertexFeatures._fields), strict=True)
        logistic = _linear_model(len(means), "weights")
        logistic["weights"], logistic["covariance"] = means, np.diag(variances)
        ridge = _linear_model(DIMENSION, "label_fit", "mass_fit")
        ridge["covariance"] = np.eye(DIMENSION)
        self._forecast = _bound(_forecast, (*graph, rows, points, sizes, ridge, logistic), 0, 0.0)
        self._learn = _bound(_learn, (ridge, logistic), 0.5, 1)
        self._spread = _bound(spread, (*graph, rows, ring, schedule), 0, 1)
        self._sum, self._count = 0, 2
        self._vertex, self._probability = -1, 0.5

    def probability(self, vertex: int) -> float:
        """The probability of +1."""
        if vertex != self._vertex:
            self._vertex = vertex
            self._probability = self._forecast(vertex, self._sum / self._count)
        return self._probability

    def learn(self, vertex: int, label: int) -> None:
        self._learn(self.probability(vertex), label)
        self._spread(vertex, label)
        self._sum, self._count, self._vertex = self._sum + label, self._count + 1, -1


@olframe.kernel(fastmath=True)
def _dot(a: olframe.Floats, b: olframe.Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@olframe.kernel(fastmath=True)
def _add(target: olframe.Floats, amount: float, source: olframe.Floats) -> None:
    for j in range(len(target)):
        target[j] += amount * source[j]


@olframe.kernel(fastmath=True)
def _variance(model: Any) -> float:
    """x'Sx, leaving Sx in the model's ``gain``."""
    for i in range(len(model["x"])):
        model["gain"][i] = _dot(model["covariance"][i], model["x"])
    return _dot(model["x"], model["gain"])


@olframe.kernel(fastmath=True)
def _narrow(model: Any, amount: float) -> None:
    """S ← S - amount·(Sx)(Sx)'."""
    for i in range(len(model["x"])):
        _add(model["covariance"][i], -amount * model["gain"][i], model["gain"])


@olframe.kernel(fastmath=True)
def _forecast(
    starts: olframe.Ints,
    heads: Indices,
    weights: Singles,
    rows: Records,
    points: Singles,
    sizes: olframe.Floats,
    ridges: Records,
    logistics: Records,
    vertex: int,
    mean: float,
) -> float:
    """The logistic of w·x, drawn towards ½ by the doubt about w. The features stay for ``_learn``."""
    ridge, logistic = ridges[0], logistics[0]
    for j in range(DIMENSION):
        ridge["x"][j] = points[vertex, j]
    field, field_per_mass, neighbours, their_neighbours = read(starts, heads, weights, rows, vertex, mean)
    features = VertexFeatures(
        constant=1.0,
        mean_label=math.atanh(mean),
        degree=sizes[vertex],
        field=field,
        field_per_mass=field_per_mass,
        neighbours=neighbours,
        their_neighbours=their_neighbours,
        embedding=_dot(ridge["label_fit"], ridge["x"]) - mean * _dot(ridge["mass_fit"], ridge["x"]),
    )
    for j in range(len(features)):
        logistic["x"][j] = features[j]
    score = _dot(logistic["weights"], logistic["x"]) / math.sqrt(1 + math.pi * _variance(logistic) / 8)
    return (1 + math.tanh(score / 2)) / 2


@olframe.kernel(fastmath=True)
def _learn(ridges: Records, logistics: Records, p: float, label: int) -> None:
    """A Kalman step for each model: exact for the ridge, and linearised for the logistic."""
    ridge, logistic = ridges[0], logistics[0]
    variance = _variance(ridge) + _RIDGE_NOISE
    _add(ridge["label_fit"], (label - _dot(ridge["label_fit"], ridge["x"])) / variance, ridge["gain"])
    _add(ridge["mass_fit"], (1 - _dot(ridge["mass_fit"], ridge["x"])) / variance, ridge["gain"])
    _narrow(ridge, 1 / variance)

    doubt = _dot(logistic["x"], logistic["gain"])
    curvature = p * (1 - p) / math.sqrt(1 + math.pi * doubt / 8)
    damping = 1 + curvature * doubt
    _add(logistic["weights"], ((label + 1) / 2 - p) / damping, logistic["gain"])
    _narrow(logistic, curvature / damping)
