"""The simplest use of a graph."""

from typing import Any

import attrs
import numpy as np

import olframe
from olframe_graphs.vertices import VertexLearner


@attrs.define(eq=False)
class Neighbours(VertexLearner):
    """Baseline: the weighted vote of the labelled neighbours, or else the majority so far.

    >>> olframe.play("neighbours", "star-graph:n=10,centre=first").mistakes
    9.5
    """

    _adjacency: Any = attrs.field(init=False, repr=False)
    _majority: int = attrs.field(init=False, default=0)

    def _start(self) -> None:
        self._adjacency = self.game.adjacency

    def _mean(self, vertex: int) -> float:
        vote, weight = neighbours_vote(self._adjacency, self._labels, vertex)
        return float(np.sign(vote if abs(vote) > 1e-12 * weight else self._majority))

    def _learn(self, vertex: int, label: int, payoff: olframe.Floats) -> None:
        self._majority += label


def neighbours_vote(adjacency: Any, labels: Any, vertex: int) -> tuple[float, float]:
    """Σ weight·label over a vertex's labelled neighbours, and their total weight."""
    edges = slice(adjacency.indptr[vertex], adjacency.indptr[vertex + 1])
    votes = adjacency.data[edges] * labels[adjacency.indices[edges]]
    return float(votes.sum()), float(np.abs(votes).sum())
