"""Any proposer, held to a mistake bound."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import attrs
import numpy as np

import olframe
from olframe_graphs.vertices import VertexLearner, clip

if TYPE_CHECKING:
    from olframe_graphs.guarded.chains import Chains

_ROUNDING = 1e-6
"""Slack that is never spent, so that rounding cannot carry the mistakes past the bound."""


@attrs.define(eq=False)
class RelGuarded(VertexLearner):
    """A learned predictor of vertex labels, clipped by a Rel guard: what auto plays on graphs.

    The guard is Rel = ½log₂P(labels so far), for a mixture P of Markov chains along a depth-first line. Its
    slack starts at log₂n, gains -½log₂p(label) in each round and pays for the mistakes. The proposal is
    moved just enough to keep the slack from going below 0, so in any order, whatever is proposed,
    mistakes ≤ log₂n - ½log₂P(labels). ``learner`` replaces the built-in proposer.

    >>> match = olframe.play("rel-guarded", "star-graph:n=101")
    >>> match.mistakes < 5, round(match.mistake_bound, 6)
    (True, 12.959784)
    """

    rng: np.random.Generator
    learner: olframe.LearnerFactory | None = None
    _chains: Chains = attrs.field(init=False, repr=False)
    _inner: olframe.Learner = attrs.field(init=False, repr=False)
    _bound: float = attrs.field(init=False, repr=False)
    _slack: float = attrs.field(init=False, repr=False)
    _q: float = attrs.field(init=False, repr=False, default=0.0)

    def _start(self) -> None:
        from olframe_graphs.guarded.chains import Chains

        self._chains = Chains(self.game.adjacency)
        self._inner = (self.learner or olframe.learner_factory("neighbours"))(self.game.replace(), self.rng)
        self._bound = math.log2(self.game.n)
        self._slack = max(self._bound - _ROUNDING, 0)

    def _mean(self, vertex: int) -> float:
        p = self._inner.predict((vertex,))
        q = clip(p[1] - p[0])
        if self._slack < 1:
            minus, plus = self._chains.step(vertex, 0)
            q = clip(
                min(max(q, 1 - 2 * self._slack + math.log2(plus)), 2 * self._slack - 1 - math.log2(minus))
            )
        self._q = q
        return q

    def _learn(self, vertex: int, label: int) -> None:
        self._inner.update((vertex,), np.array([-label, label], dtype=float))
        if label:
            earned = -math.log2(self._chains.step(vertex, label)[label > 0]) / 2
            self._bound += earned
            self._slack += earned - (1 - self._q * label) / 2

    def mistake_bound(self) -> float:
        return self._bound
