"""The built-in proposer: a logistic model, learned online, of what the graph says about a vertex.

Its features are a constant, the mean label, the degree, four readings of the label field, and a ridge
regression of the labels on the embedding. It learns how far to trust each, and with which sign, so it also
serves where labels are noisy or neighbours tend to differ.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import olframe
from olframe_graphs.guarded.cache import Indices, Singles
from olframe_graphs.guarded.embedding import DIMENSION, embed
from olframe_graphs.guarded.field import new_field, read, spread

_PRIOR = {  # each weight's mean and variance
    "constant": (0.0, 0.5),
    "mean label": (0.5, 0.2),
    "degree": (0.0, 0.2),
    "field": (1.0, 2.0),
    "field per mass": (1.0, 2.0),
    "neighbours": (0.0, 1.0),
    "their neighbours": (0.0, 2.0),
    "embedding": (2.0, 2.0),
}
_SIZE = len(_PRIOR)
_RIDGE_NOISE = 0.3
# Below its covariance, each model keeps a few rows of the same length.
_WEIGHTS, _FEATURES, _GAIN = range(_SIZE, _SIZE + 3)
_LABEL_FIT, _MASS_FIT, _POINT, _RIDGE_GAIN = range(DIMENSION, DIMENSION + 4)
_Row = int | np.int64
"""Constants are passed as int64, or Numba would compile the callee again for each value."""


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
        self._graph = starts, heads, weights
        self._points = embed(starts, heads, weights, degrees)
        self._rows, self._ring, self._schedule = new_field(degrees)
        self._sizes = np.clip(np.log(degrees) - np.log(degrees).mean(), -4, 4)
        means, variances = zip(*_PRIOR.values(), strict=True)
        self._logistic = np.vstack([np.diag(variances), means, np.zeros((2, _SIZE))])
        self._ridge = np.eye(DIMENSION + 4, DIMENSION)
        self._sum, self._count = 0, 2
        self._vertex, self._probability = -1, 0.5

    def probability(self, vertex: int) -> float:
        """The probability of +1."""
        if vertex != self._vertex:
            self._vertex = vertex
            self._probability = _forecast(
                *self._graph, self._rows, self._points, self._sizes, self._ridge, self._logistic,
                vertex, self._sum / self._count,
            )  # fmt: skip
        return self._probability

    def learn(self, vertex: int, label: int) -> None:
        _learn(self._ridge, self._logistic, self.probability(vertex), label)
        spread(*self._graph, self._rows, self._ring, self._schedule, vertex, label)
        self._sum, self._count, self._vertex = self._sum + label, self._count + 1, -1


@olframe.kernel(fastmath=True)
def _dot(model: olframe.Floats, a: _Row, b: _Row) -> float:
    total = 0.0
    for j in range(model.shape[1]):
        total += model[a, j] * model[b, j]
    return total


@olframe.kernel(fastmath=True)
def _add(model: olframe.Floats, to: _Row, amount: float, row: _Row) -> None:
    target, source = model[to], model[row]
    for j in range(len(target)):
        target[j] += amount * source[j]


@olframe.kernel(fastmath=True)
def _variance(model: olframe.Floats, x: _Row, gain: _Row) -> float:
    """x'Sx, leaving Sx in the row ``gain``."""
    for i in range(model.shape[1]):
        model[gain, i] = _dot(model, np.int64(i), x)
    return _dot(model, x, gain)


@olframe.kernel(fastmath=True)
def _forecast(
    starts: olframe.Ints,
    heads: Indices,
    weights: Singles,
    rows: Singles,
    points: Singles,
    sizes: olframe.Floats,
    ridge: olframe.Floats,
    logistic: olframe.Floats,
    vertex: int,
    mean: float,
) -> float:
    """The logistic of w·x, drawn towards ½ by the doubt about w. The features stay for ``_learn``."""
    for j in range(DIMENSION):
        ridge[_POINT, j] = points[vertex, j]
    x = logistic[_FEATURES]
    x[0], x[1], x[2] = 1.0, math.atanh(mean), sizes[vertex]
    x[3], x[4], x[5], x[6] = read(starts, heads, weights, rows, vertex, mean)
    point, features = np.int64(_POINT), np.int64(_FEATURES)
    x[7] = _dot(ridge, np.int64(_LABEL_FIT), point) - mean * _dot(ridge, np.int64(_MASS_FIT), point)
    doubt = _variance(logistic, features, np.int64(_GAIN))
    score = _dot(logistic, np.int64(_WEIGHTS), features) / math.sqrt(1 + math.pi * doubt / 8)
    return (1 + math.tanh(score / 2)) / 2


@olframe.kernel(fastmath=True)
def _learn(ridge: olframe.Floats, logistic: olframe.Floats, p: float, label: int) -> None:
    """A Kalman step for each model: exact for the ridge, and linearised for the logistic."""
    point, gain = np.int64(_POINT), np.int64(_RIDGE_GAIN)
    variance = _variance(ridge, point, gain) + _RIDGE_NOISE
    for fit, target in ((_LABEL_FIT, float(label)), (_MASS_FIT, 1.0)):
        _add(ridge, fit, (target - _dot(ridge, fit, point)) / variance, gain)
    for i in range(DIMENSION):
        _add(ridge, i, -ridge[gain, i] / variance, gain)

    gain = np.int64(_GAIN)
    doubt = _dot(logistic, np.int64(_FEATURES), gain)
    curvature = p * (1 - p) / math.sqrt(1 + math.pi * doubt / 8)
    damping = 1 + curvature * doubt
    _add(logistic, np.int64(_WEIGHTS), ((label + 1) / 2 - p) / damping, gain)
    for i in range(_SIZE):
        _add(logistic, i, -curvature * logistic[gain, i] / damping, gain)
