"""Any proposer, held to a mistake bound."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

import olframe
from olframe_graphs.vertices import VertexLearner, clip
from olframe_guard.guarded import joined
from olframe_guard.shielded import Shielded

if TYPE_CHECKING:
    from olframe_graphs.guarded.proposer import Proposer
    from olframe_guard.mistakes import MistakeGuard

_BYTES_PER_VERTEX, _BYTES_PER_ARC, _BYTES_PER_VERTEX_AND_CLASS = 400, 40, 12


def _require_memory(adjacency: Any, classes: int) -> None:
    n, arcs = adjacency.shape[0], adjacency.nnz
    size = (_BYTES_PER_VERTEX + _BYTES_PER_VERTEX_AND_CLASS * classes) * n + _BYTES_PER_ARC * arcs
    what = f"rel-guarded on {n:,} vertices, {arcs // 2:,} edges and {classes:,} classes"
    olframe.require_memory(size + 8 * classes**2, what)


@attrs.define(eq=False, slots=False)
class RelGuarded(VertexLearner, olframe.Wrapper):
    """A learned predictor of vertex labels, clipped by a Rel guard: what auto plays on graphs.

    In any order, whatever is proposed, mistakes ≤ log₂n - ½log₂P(labels), for a mixture P of Markov chains
    along a depth-first line. ``learner`` replaces the built-in proposer. The chains stand in where it raises
    or gives no distribution.

    >>> match = olframe.play("rel-guarded", "star-graph:n=101")
    >>> match.mistakes < 4, round(match.mistake_bound, 6)
    (True, 12.959784)
    """

    withheld = ("certificate", "grow", "state", "restore")

    rng: np.random.Generator
    learner: olframe.LearnerFactory | None = None
    _guard: MistakeGuard = attrs.field(init=False, repr=False)
    _proposer: Proposer | None = attrs.field(init=False, repr=False, default=None)
    _played: tuple[int, float, bool] = attrs.field(init=False, repr=False, default=(-1, 0.0, False))
    """The vertex last predicted, its q, and whether the guard moved it."""
    _clipped: int = attrs.field(init=False, repr=False, default=0)

    @staticmethod
    def proposers(adjacency: Any) -> Callable[[int], Proposer]:
        """A maker of fresh built-in proposers on this graph, given the number of classes."""
        from olframe_graphs.guarded.proposer import Proposer
        from olframe_graphs.guarded.terrain import terrain_of

        terrain = functools.cache(lambda: terrain_of(adjacency))

        def make(classes: int) -> Proposer:
            _require_memory(adjacency, classes)
            return Proposer(terrain(), classes)

        return make

    def _start(self) -> None:
        from olframe_guard.mistakes import MistakeGuard

        _require_memory(self.game.adjacency, 2)
        guest: Any = None
        if self.learner is None:
            self._proposer = self.proposers(self.game.adjacency)(2)
        else:
            guest = Shielded(self.learner(self.game.replace(), self.rng), self.game)
        olframe.Wrapper.__init__(self, guest)
        self._guard = MistakeGuard(self.game)

    def _proposal(self, vertex: int) -> float:
        if self._proposer:
            minus, plus = self._proposer.forecast(vertex)
            return (plus > minus) - (plus < minus)
        given = self.inner.predict((vertex,))
        minus, plus = self._guard.chains.step(vertex, 0) if given is None else given
        return clip(plus - minus)

    def _mean(self, vertex: int) -> float:
        proposal = self._proposal(vertex)
        q = self._guard.allowed(vertex, proposal)
        self._played = vertex, q, q != proposal
        return q

    def _learn(self, vertex: int, label: int, payoff: olframe.Floats) -> None:
        if self._played[0] != vertex:
            self._mean(vertex)
        _, q, clipped = self._played
        if self._proposer is None:
            self.inner.update((vertex,), payoff)
        elif label:
            self._proposer.learn(vertex, label > 0)
        self._clipped += clipped
        if label:
            self._guard.settle(vertex, q, label)

    def forecast(self, items: olframe.Items) -> olframe.Floats:
        """The proposer's probabilities or, where it has none, the chains'. No bound covers them."""
        vertex = self._vertex(items)
        if self._proposer:
            return np.array(self._proposer.forecast(vertex))
        own = olframe.optional_method(self.inner, "forecast")
        return own((vertex,)) if own else np.array(self._guard.chains.step(vertex, 0))

    def mistake_bound(self) -> float:
        return self._guard.bound

    def bound(self) -> float | None:
        """This grows in proportion to n. The mistake bound says far more where labels follow the graph."""
        return self._regret(min(self._guard.excess, self.game.rounds or self.game.n))

    def details(self) -> dict[str, str | float | bool]:
        note = (
            "The mistake bound is the guard's, from the label changes along a depth-first line, "
            f"not the lecture's distance + Rel(∅). The guard moved {self._clipped:,} predictions."
        )
        own: dict[str, str | float | bool] = {"method": "chain guard", "clipped": self._clipped, "note": note}
        return joined(self.inner.details() if self.inner else {}, own)
