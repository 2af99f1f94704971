"""The built-in proposer: a softmax, learned online, of what the graph says about a vertex and each class.

It learns how far to trust each feature, and with which sign, so it also serves where labels are noisy or
neighbours tend to differ. It is a heuristic. It learns best from labels in random order.
"""

from typing import NamedTuple

import numpy as np

import olframe
from olframe_graphs.guarded.cache import lean
from olframe_graphs.guarded.features import READINGS, VOTES, describe
from olframe_graphs.guarded.field import Field, new_field, spread
from olframe_graphs.guarded.nearest import Nearest, claim, new_nearest
from olframe_graphs.guarded.profiles import Profiles, enrol, new_profiles
from olframe_graphs.guarded.softmax import Softmax, chance, correct, new_softmax, weigh
from olframe_graphs.guarded.terrain import Terrain

_NO_LABEL = -1


class _Model(NamedTuple):
    terrain: Terrain
    field: Field
    nearest: Nearest
    profiles: Profiles
    softmax: Softmax
    readings: olframe.Floats
    latest: olframe.Ints
    """Holds the vertex that ``readings`` and ``softmax`` describe, or -1."""


class Proposer:
    """Forecasts the classes, numbered from 0, of unlabelled vertices. No seed changes it."""

    def __init__(self, terrain: Terrain, classes: int) -> None:
        self._model = _Model(
            terrain,
            new_field(terrain.degrees, classes),
            new_nearest(len(terrain.degrees)),
            new_profiles(classes),
            new_softmax(classes),
            np.zeros((READINGS, classes)),
            np.full(1, -1, np.int64),
        )
        self._round, self._row = np.zeros((1, 2), np.int64), np.zeros((1, classes))
        self._play = olframe.bind_kernel(_play, self._model, self._round, self._row)

    def forecast(self, vertex: int) -> list[float]:
        """The probability of each class."""
        self._round[0, 0], self._round[0, 1] = vertex, _NO_LABEL
        self._play(self._model, self._round, self._row)
        return self._row.tolist()[0]

    def learn(self, vertex: int, label: int) -> None:
        self._round[0, 0], self._round[0, 1] = vertex, label
        self._play(self._model, self._round, self._row)

    def forecast_many(self, vertices: olframe.Ints) -> olframe.Floats:
        chances = np.empty((len(vertices), self._row.shape[1]))
        self._play(self._model, _rounds(vertices, _NO_LABEL), chances)
        return chances

    def learn_many(self, vertices: olframe.Ints, labels: olframe.Ints) -> None:
        self._play(self._model, _rounds(vertices, labels), self._row)


def _rounds(vertices: olframe.Ints, labels: olframe.Ints | int) -> olframe.Ints:
    rounds = np.empty((len(vertices), 2), np.int64)
    rounds[:, 0], rounds[:, 1] = vertices, labels
    return rounds


@lean
def _play(model: _Model, rounds: olframe.Ints, out: olframe.Floats) -> None:
    """Each round is a vertex and its label, to be learned; without a label its forecast goes to ``out``."""
    terrain, field, nearest, profiles, softmax, readings, latest = model
    classes = len(profiles.classes)
    for at in range(len(rounds)):
        vertex, label, earlier = rounds[at, 0], rounds[at, 1], profiles.shared[0]["count"]
        if vertex != latest[0]:
            describe(terrain, field, nearest, profiles, vertex, readings, softmax.features)
            weigh(softmax)
            latest[0] = vertex
        if label == _NO_LABEL:
            for c in range(classes):
                out[at, c] = chance(softmax, c)
            continue
        # Only labels yet to come say that a class exists, and must not teach the weights to expect one.
        for c in range(classes):
            for k in range(len(softmax.filters)):
                softmax.chances[k, c] *= profiles.classes[c]["count"] > 0
        correct(softmax, label, earlier)
        enrol(profiles, terrain.points, vertex, terrain.sizes[vertex], readings[VOTES], label)
        claim(terrain, nearest, vertex, label, earlier)
        spread(terrain, field, vertex, label)
        latest[0] = -1
